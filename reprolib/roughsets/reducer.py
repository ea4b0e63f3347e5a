"""Attribute selection by the approximation quality of neighbourhood granules."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.thresholds import Thresholds
from reprolib.inputs.arrays import Integers, Mask, Progress, check_fraction, check_positive
from reprolib.inputs.copies import find_copies
from reprolib.inputs.embedding import Embedding
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.schema import Categorical
from reprolib.roughsets._neighbours import Neighbours
from reprolib.roughsets.granules import RADIUS_TOLERANCE, squared_radius
from reprolib.roughsets.measures import approximation_quality, conditional_entropy

DEFAULT_GAMMA = 0.97
STRAY_QUALITY = 0.05  # outliers and long tails can make this share of objects certain by isolation
SHORTLIST = 200  # attributes that a step tries, unless none of them helps
_HALVINGS = 10  # of the default radius

Score = Callable[[Iterable[int]], tuple[float, float]]  # the quality and entropy of some columns


def _without_copies(table: pd.DataFrame, codes: Integers) -> tuple[pd.DataFrame, Integers]:
    """Each record once, so that none can vouch for itself. Repeats that chance explains stay."""
    copies = find_copies(table)
    if copies is None:
        return table, codes
    first = ~pd.Index(copies * (codes.max() + 1) + codes).duplicated()
    return table.iloc[first], codes[first]


def _find_reduct(
    score: Score, attributes: int, target: float, progress: Progress | None
) -> list[int]:
    """Add the best attribute until the quality reaches `target`, then drop the needless ones."""

    def merit(columns: Sequence[int]) -> tuple[float, float]:
        quality, entropy = score(columns)
        return max(quality, min(STRAY_QUALITY, target)), -entropy

    def ranked(columns: Iterable[int]) -> list[int]:
        left = sorted(set(columns) - set(order))
        return sorted(left, key=lambda column: merit([*order, column]), reverse=True)

    def suffices(columns: Sequence[int]) -> bool:
        return bool(columns) and score(columns)[0] >= target

    order: list[int] = []
    shortlist: list[int] = []
    while not suffices(order):
        shortlist = ranked(shortlist)
        if not shortlist or merit([*order, shortlist[0]]) <= merit(order):
            shortlist = ranked(range(attributes))[:SHORTLIST]
        order.append(shortlist[0])
        if progress:
            progress(min(1.0, score(order)[0] / target))
    for column in order[::-1]:
        if suffices(rest := [other for other in order if other != column]):
            order = rest
    return order


class NeighborhoodReducer(SelectorMixin, BaseEstimator):
    """Find a reduct: few attributes that leave as many objects certain as all of them do.

    Each step adds the attribute that gives the highest quality, counting an object only in its own
    class's POS. Equal qualities go to the lower unweighted entropy, then to the first column. All
    qualities under 0.05 count as equal, since a few stray values can give that much. The search
    stops at the quality of all attributes, and then drops any that have become needless.

    Attributes are scaled by their range, without far outliers, and copies of a record count once.
    In a table of more than 200 attributes, later steps try the 200 that did best at the first, and
    look at the others again only when none of those helps.

    Parameters
    ----------
    gamma : float, optional
        The least *similarity* of two neighbours, as for `granule_counts`: the higher it is, the
        smaller the granules. Give this or `radius`. With neither it is 0.97, which is a radius of
        0.156, and that is halved for as long as all attributes have a quality under 0.05.
    radius : float, optional
        The largest *distance* between two neighbours, where each attribute spans 0 to 1. This is
        the field's usual parameter, often called delta, and often about 0.15.
    alpha : float
        The share of its granule that makes an object certain.
    tolerance : float
        How far the reduct's quality may fall short of that of all attributes.
    sigma : float
        The kernel's width, which turns `gamma` into a radius.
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
    radius_ : float
        The radius that was used.

    See Also
    --------
    approximation_quality : The measure that a reduct preserves.

    Examples
    --------
    >>> import reprolib as rl
    >>> X = [[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1]]
    >>> rl.NeighborhoodReducer(radius=0.15).fit(X, ["no", "yes", "no", "yes"]).order_.tolist()
    [2]
    """

    def __init__(
        self,
        gamma: float | None = None,
        *,
        radius: float | None = None,
        alpha: float = 1.0,
        tolerance: float = 0.0,
        sigma: float = 0.8,
        categorical: Categorical = None,
    ) -> None:
        self.gamma = gamma
        self.radius = radius
        self.alpha = alpha
        self.tolerance = tolerance
        self.sigma = sigma
        self.categorical = categorical

    def _limits(self) -> list[float]:
        """The squared radii to try."""
        if self.radius is not None and self.gamma is not None:
            raise ValueError("give gamma or radius, not both: each sets the size of the granules")
        if self.radius is not None:
            check_positive(self.radius, "radius")
            return [float(self.radius) * float(self.radius) * (1 + RADIUS_TOLERANCE)]
        if self.gamma is not None:
            return [squared_radius(self.gamma, self.sigma)]
        return [squared_radius(DEFAULT_GAMMA, self.sigma) / 4**k for k in range(_HALVINGS + 1)]

    def _report_low_quality(self) -> None:
        """Refuse a size of granule that makes no object certain, and warn if few are."""
        found = (
            f"all attributes together have a quality of {self.full_quality_:.2g} at a radius of "
            f"{self.radius_:.3g}, so a reduct would say nothing about most objects"
        )
        if self.gamma is None and self.radius is None:
            kept = "" if self.full_quality_ else " Every attribute is kept."
            message = f"{found}, and no smaller radius is enough; try a lower alpha.{kept}"
        elif self.gamma is None:
            message = f"{found}; try a smaller radius or a lower alpha"
        else:
            message = (
                f"{found}. gamma={self.gamma} is a similarity, not a distance: raise it, lower "
                "alpha, or give the distance instead, as in radius=0.15"
            )
        if not self.full_quality_ and (self.gamma, self.radius) != (None, None):
            raise ValueError(message)
        warnings.warn(message, stacklevel=3)

    def fit(self, X: Table, y: Any, progress: Progress | None = None) -> Self:
        """Choose the attributes.

        Parameters
        ----------
        X : DataFrame or array of shape (n, d)
            Numbers or text, with missing values as they come.
        y : array of shape (n,)
            The classes.
        progress : callable, optional
            Called with the share of the quality that has been reached.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If the `gamma` or `radius` that was given leaves no object certain.

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.NeighborhoodReducer().fit([[0, 5], [1, 5]], ["no", "yes"]).quality_.tolist()
        [1.0]
        """
        limits, rule = self._limits(), Thresholds(self.alpha, 0)
        check_fraction(self.tolerance, "tolerance")
        table = read_features(self, X, fitting=True)
        table, codes = _without_copies(table, read_target(y, len(table))[0])
        coordinates = Embedding.learn(table, self.categorical).place(table)
        everything = tuple(range(table.shape[1]))

        @cache
        def measure(columns: tuple[int, ...], limit: float) -> tuple[float, float]:
            counts = Neighbours(coordinates.points(columns), codes).among(limit, limit)
            entropy = conditional_entropy(counts, codes, weighted=False)
            return approximation_quality(counts, rule, codes), round(entropy, 12)

        fine = (limit for limit in limits if measure(everything, limit)[0] >= STRAY_QUALITY)
        limit = next(fine, limits[0])

        def score(columns: Iterable[int]) -> tuple[float, float]:
            return measure(tuple(sorted(columns)), limit)

        self.radius_ = math.sqrt(limit / (1 + RADIUS_TOLERANCE))
        self.full_quality_ = score(everything)[0]
        if self.full_quality_ < STRAY_QUALITY:
            self._report_low_quality()
        # However large the tolerance, a reduct must make some object certain.
        target = max(self.full_quality_ - self.tolerance - 1e-12, 1e-12)
        order = list(everything)
        if self.full_quality_:
            order = _find_reduct(score, len(everything), target, progress)
        self.order_ = np.array(order)
        self.quality_ = np.array([score(order[: size + 1])[0] for size in range(len(order))])
        return self

    def transform(self, X: Table) -> Any:
        """Keep the chosen columns, in their original order.

        Parameters
        ----------
        X : DataFrame or array of shape (n, d)

        Returns
        -------
        DataFrame or ndarray
            A DataFrame, with its types, if `X` is one.

        Examples
        --------
        >>> import reprolib as rl
        >>> reducer = rl.NeighborhoodReducer().fit([[0, 5], [1, 5]], ["no", "yes"])
        >>> reducer.transform([[3, 4]]).tolist()
        [[3]]
        """
        table = read_features(self, X, fitting=False).iloc[:, self.get_support()]
        return table if isinstance(X, pd.DataFrame) else table.infer_objects().to_numpy()

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags
