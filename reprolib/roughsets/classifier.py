"""Sequential three-way decisions for objects whose class is unknown. The rule is ours."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state

from reprolib.decisions.bayes import min_error_action
from reprolib.decisions.losses import DEFERRED, decision_table
from reprolib.inputs.arrays import Floats, Integers, as_non_negative, check_fraction, check_positive
from reprolib.inputs.embedding import Coordinates, Embedding
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.schema import Categorical
from reprolib.roughsets._neighbours import Neighbours
from reprolib.roughsets.granules import squared_radius
from reprolib.roughsets.levels import Level, check_levels
from reprolib.roughsets.planning import Settings, derive_levels
from reprolib.roughsets.ranking import rank_attributes
from reprolib.roughsets.votes import Votes


class SequentialThreeWayClassifier(ClassifierMixin, BaseEstimator):
    """Decide each new row at the first level whose granule is clear, or defer it.

    A row's granule is drawn from all the training rows. It decides when exactly one class reaches
    the level's alpha; otherwise the row goes on to the next level, and is deferred after the last.
    Attributes are scaled by their training range; categories and missing values are welcome.

    Parameters
    ----------
    levels : list of Level, optional
        By default they are derived from the training rows, for the least total cost: 1 for an
        error, `defer_cost` for a deferral, and `attribute_cost` times the share of attributes read.
    defer_cost, attribute_cost : float
        The costs for which levels are derived.
    supervised : bool
        Whether derived levels ask other classes to be nearer than the class on trial.
    order : list of columns, or a `NeighborhoodReducer`, optional
        The attributes that levels may read, first to last. By default derived levels rank all of
        them, and given levels count from the first column.
    sigma : float
        The kernel's width.
    categorical : list of columns, optional
        Numeric columns that are categories.
    random_state : int
        Picks the training rows on which levels are tried, if there are many.

    Attributes
    ----------
    levels_ : list of Level
        The levels in use, each with its columns' positions.

    Examples
    --------
    >>> model = SequentialThreeWayClassifier([Level(1, 0.95, alpha=0.9)])
    >>> model = model.fit([[0], [1], [9], [10]], ["low", "low", "high", "high"])
    >>> model.decide([[0.5], [5.1]])
      decision  deferred  level  attributes
    0      low     False      1           1
    1      NaN      True      1           1
    >>> model.predict([[5.1]]).tolist()
    ['high']
    """

    def __init__(
        self,
        levels: Sequence[Level] | None = None,
        *,
        defer_cost: float = 0.25,
        attribute_cost: float = 0.1,
        supervised: bool = False,
        order: Any = None,
        sigma: float = 0.8,
        categorical: Categorical = None,
        random_state: Any = 0,
    ) -> None:
        self.levels = levels
        self.defer_cost = defer_cost
        self.attribute_cost = attribute_cost
        self.supervised = supervised
        self.order = order
        self.sigma = sigma
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: Table, y: Any) -> Self:
        """Scale and keep the training rows, and derive the levels unless they are given."""
        check_positive(self.sigma, "sigma")
        check_fraction(self.defer_cost, "defer_cost")
        as_non_negative(self.attribute_cost, "attribute_cost", (0,))
        table = read_features(self, X, fitting=True)
        codes, classes = read_target(y, len(table))
        embedding = Embedding.learn(table, self.categorical)
        coordinates, names = embedding.place(table), embedding.schema.names

        order = self._given_order(table, codes, names)
        if self.levels is None:
            shuffled = check_random_state(self.random_state).permutation(len(table))
            settings = Settings(self.defer_cost, self.attribute_cost, self.supervised, self.sigma)
            order = order or rank_attributes(coordinates, codes, shuffled)
            self.levels_ = derive_levels(coordinates, codes, order, shuffled, settings)
        else:
            check_levels(self.levels)
            self.levels_ = [level.resolved(names, order) for level in self.levels]

        self.classes_, self._embedding, self._codes = classes, embedding, codes
        self._columns = [tuple(level.columns(names)) for level in self.levels_]
        self._neighbours = {
            read: Neighbours(coordinates.points(read), codes) for read in set(self._columns)
        }
        self._last_points = coordinates.points(self._columns[-1])
        return self

    def _given_order(
        self, table: pd.DataFrame, codes: Integers, names: list[Hashable]
    ) -> list[int] | None:
        if self.order is None:
            return None
        order = (
            clone(self.order).fit(table, codes).order_ if hasattr(self.order, "fit") else self.order
        )
        return Level(list(order), 1).columns(names)

    def _place(self, X: Table) -> Coordinates:
        table = read_features(self, X, fitting=False)
        return self._embedding.place(table)

    def _walk(self, coordinates: Coordinates) -> Iterator[tuple[int, Integers, Votes, Integers]]:
        """For each level reached: its position, its rows, and their votes and decisions."""
        rows = np.arange(len(coordinates.doubt))
        for number, (level, read) in enumerate(zip(self.levels_, self._columns, strict=True)):
            gammas = [g for g in (level.gamma_intra, level.gamma_inter) if g is not None]
            limits = [squared_radius(gamma, self.sigma) for gamma in gammas]
            counts = self._neighbours[read].around(coordinates.points(read, rows), limits)
            votes = Votes(counts[0], counts[-1])
            chosen = votes.decision(level)
            yield number, rows, votes, chosen
            rows = rows[chosen == DEFERRED]
            if not len(rows):
                return

    def _attributes_read(self) -> Integers:
        return np.array(
            [len(set().union(*self._columns[: n + 1])) for n in range(len(self._columns))]
        )

    def decide(self, X: Table) -> pd.DataFrame:
        """For each row: ``decision`` (missing when deferred), ``deferred``, the ``level`` that
        saw it last, counted from 1, and how many ``attributes`` had been read by then."""
        coordinates = self._place(X)
        decisions, last = np.zeros((2, len(coordinates.doubt)), dtype=np.intp)
        for number, rows, _, chosen in self._walk(coordinates):
            decisions[rows], last[rows] = chosen, number
        table = decision_table(decisions, self.classes_, X)
        return table.assign(level=last + 1, attributes=self._attributes_read()[last])

    def explain(self, X: Table) -> pd.DataFrame:
        """The counts behind `decide`: a line for each row (by position), level reached and class.

        ``members`` are the class's training rows in the granule and ``rivals`` those of other
        classes. A class is ``decided`` if it alone has a ``share`` of at least ``alpha``, with at
        least ``min_size`` members and rivals together.
        """
        parts, classes = [], np.arange(len(getattr(self, "classes_", ())))
        for number, rows, votes, chosen in self._walk(self._place(X)):
            columns = {
                "row": np.repeat(rows, len(classes)),
                "level": number + 1,
                "attributes": self._attributes_read()[number],
                "class": np.tile(self.classes_, len(rows)),
                "members": votes.members.ravel(),
                "rivals": votes.rivals.ravel(),
                "share": votes.shares.ravel(),
                "alpha": self.levels_[number].alpha,
                "min_size": self.levels_[number].min_size,
                "decided": (chosen[:, None] == classes).ravel(),
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)

    def predict_proba(self, X: Table) -> Floats:
        """The shares at the last level where the row had neighbours, scaled to sum to 1.

        A row that never had any takes the class of the nearest training row. These are counts in
        a small granule, not calibrated probabilities.
        """
        coordinates = self._place(X)
        shares = np.zeros((len(coordinates.doubt), len(self.classes_)))
        for _, rows, votes, _ in self._walk(coordinates):
            informed = votes.members.any(axis=1)
            shares[rows[informed]] = votes.shares[informed]
        if len(alone := np.flatnonzero(~shares.any(axis=1))):
            nearest = pairwise_distances_argmin(
                coordinates.points(self._columns[-1], alone), self._last_points
            )
            shares[alone, self._codes[nearest]] = 1
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: Table) -> NDArray[Any]:
        """The decision, or for a deferred row the best guess. This never defers."""
        chosen = min_error_action(self.predict_proba(X))
        return np.asarray(self.classes_[chosen])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
