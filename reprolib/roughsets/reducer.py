"""Attribute selection by the approximation quality of neighbourhood granules."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.thresholds import Thresholds
from reprolib.inputs.arrays import Mask, Progress, check_fraction
from reprolib.inputs.embedding import Embedding
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.schema import Categorical
from reprolib.roughsets.granules import granule_counts
from reprolib.roughsets.measures import approximation_quality, conditional_entropy


class NeighborhoodReducer(SelectorMixin, BaseEstimator):
    """Find a reduct: few attributes that leave as many objects certain as all of them do.

    Each step adds the attribute that gives the highest quality, counting an object only in its own
    class's POS. Equal qualities go to the lower unweighted entropy, then to the first column. The
    search stops at the quality of all attributes, and then drops any that have become needless.
    Attributes are scaled by their range. Each step counts granules once for every attribute left.

    Parameters
    ----------
    gamma, sigma : float
        As for `granule_counts`. The default radius is about 0.16 of an attribute's range.
    alpha : float
        The share of its granule that makes an object certain.
    tolerance : float
        How far the reduct's quality may fall short of that of all attributes.
    categorical : list of columns, optional
        Numeric columns that are categories.

    Attributes
    ----------
    order_ : ndarray
        The positions of the chosen columns, in the order of choice.
    quality_ : ndarray
        The quality of the first 1, 2, ... of them.
    full_quality_ : float
        The quality of all attributes.

    Examples
    --------
    >>> X = [[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1]]
    >>> NeighborhoodReducer().fit(X, ["no", "yes", "no", "yes"]).order_.tolist()
    [2]
    """

    def __init__(
        self,
        gamma: float = 0.97,
        *,
        alpha: float = 1.0,
        tolerance: float = 0.0,
        sigma: float = 0.8,
        categorical: Categorical = None,
    ) -> None:
        self.gamma = gamma
        self.alpha = alpha
        self.tolerance = tolerance
        self.sigma = sigma
        self.categorical = categorical

    def fit(self, X: Table, y: Any, progress: Progress | None = None) -> Self:
        """Choose the attributes. `progress` is called with the share of the quality reached."""
        check_fraction(self.gamma, "gamma")
        check_fraction(self.tolerance, "tolerance")
        rule = Thresholds(self.alpha, 0)
        table = read_features(self, X, fitting=True)
        codes, _ = read_target(y, len(table))
        coordinates = Embedding.learn(table, self.categorical).place(table)
        known: dict[frozenset[int], tuple[float, float]] = {}

        def merit(columns: Sequence[int]) -> tuple[float, float]:
            if (key := frozenset(columns)) not in known:
                counts = granule_counts(
                    coordinates.points(sorted(key)), codes, self.gamma, sigma=self.sigma
                )
                entropy = conditional_entropy(counts, codes, weighted=False)
                known[key] = approximation_quality(counts, rule, codes), -round(entropy, 12)
            return known[key]

        everything = range(table.shape[1])
        self.full_quality_ = merit(everything)[0]

        def suffices(columns: Sequence[int]) -> bool:
            return (
                bool(columns) and merit(columns)[0] >= self.full_quality_ - self.tolerance - 1e-12
            )

        order: list[int] = []
        while not suffices(order):
            left = (column for column in everything if column not in order)
            order.append(max(left, key=lambda column: merit([*order, column])))
            if progress:
                progress(min(1.0, merit(order)[0] / max(self.full_quality_, 1e-12)))
        for column in order[::-1]:
            if suffices(rest := [other for other in order if other != column]):
                order = rest
        self.order_ = np.array(order)
        self.quality_ = np.array([merit(order[: size + 1])[0] for size in range(len(order))])
        return self

    def transform(self, X: Table) -> Any:
        """The chosen columns, in their original order. A DataFrame keeps its types."""
        table = read_features(self, X, fitting=False).iloc[:, self.get_support()]
        return table if isinstance(X, pd.DataFrame) else table.infer_objects().to_numpy()

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags
