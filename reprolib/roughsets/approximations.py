"""Rough sets on a table of categories.

Rows that agree in every column cannot be told apart: they form an equivalence class [x]. The
rough membership of x in a concept X is P(X | [x]) = P(X and [x]) / P([x]), and a `Thresholds` rule
turns it into a region. The measure P counts rows, unless they are given weights. Definitions are
numbered as in Li and Wang.

Every distinct value is a category here, whatever its type, and a missing value is one more.
For continuous attributes use `granule_counts`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reprolib.decisions.thresholds import Regions, Thresholds
from reprolib.inputs.arrays import Floats, Integers, Mask, as_non_negative
from reprolib.inputs.frames import Table, row_keys
from reprolib.inputs.labels import as_mask

PAWLAK = Thresholds.pawlak()


def equivalence_classes(X: Table) -> Integers:
    """Each row's equivalence class (Definition 3), numbered from 0 in order of appearance.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.equivalence_classes([["y", 1], ["n", 1], ["y", 1], [None, 1]]).tolist()
    [0, 1, 0, 2]
    """
    return pd.factorize(row_keys(X))[0]


def _shares_by_key(
    X: Table, in_concept: ArrayLike, weights: ArrayLike | None
) -> tuple[Integers, Floats]:
    """A key for each row's class, and the concept's share of the class under each key."""
    keys = row_keys(X)
    inside = as_mask(in_concept, "in_concept", len(keys))
    if weights is None:
        return keys, np.bincount(keys, inside) / np.maximum(np.bincount(keys), 1)
    measure = as_non_negative(weights, "weights", (1,))
    if len(measure) != len(keys):
        raise ValueError(f"weights has {len(measure)} values for {len(keys)} rows")
    measure = measure / (measure.max() or 1)  # so that no sum overflows
    total = np.bincount(keys, measure)
    if not total[keys].all():
        raise ValueError(
            f"the equivalence class of row {total[keys].argmin()} has weight 0, so its membership "
            "is undefined; give it some weight, or leave its rows out"
        )
    return keys, np.bincount(keys, measure * inside) / np.where(total > 0, total, 1)


def rough_membership(X: Table, in_concept: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """P(X | [x]): the probability of the concept within each row's equivalence class.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
    in_concept : boolean array of shape (n,)
    weights : array of shape (n,), optional
        The probability measure of Definitions 1 and 3: each row's probability, or any multiple of
        it. Equal by default. Every equivalence class needs some weight.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.rough_membership(["a", "a", "b"], [True, False, True]).tolist()
    [0.5, 0.5, 1.0]
    >>> rl.rough_membership(["a", "a", "b"], [True, False, True], weights=[1, 4, 1]).tolist()
    [0.2, 0.2, 1.0]
    """
    keys, shares = _shares_by_key(X, in_concept, weights)
    return shares.take(keys)


def rough_regions(
    X: Table,
    in_concept: ArrayLike,
    thresholds: Thresholds = PAWLAK,
    weights: ArrayLike | None = None,
) -> Regions:
    """The region, "POS", "BND" or "NEG", of each row. Ties are settled by `Thresholds`.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
    in_concept : boolean array of shape (n,)
    thresholds : Thresholds
        Pawlak's by default; see also `Thresholds.ziarko` and `Thresholds.from_loss`.
    weights : array of shape (n,), optional
        The probability measure of Definitions 1 and 3: each row's probability, or any multiple of
        it. Equal by default. Every equivalence class needs some weight.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.rough_regions(["a", "a", "b", "c"], [True, False, True, False]).tolist()
    ['BND', 'BND', 'POS', 'NEG']
    """
    if not isinstance(thresholds, Thresholds):
        raise ValueError(f"thresholds must be a Thresholds(alpha, beta); found {thresholds!r}")
    keys, shares = _shares_by_key(X, in_concept, weights)
    return thresholds.regions(shares).take(keys)


@dataclass(frozen=True, eq=False)
class Approximation:
    """A concept between its lower and upper approximations.

    Attributes
    ----------
    lower, upper : boolean arrays of shape (n,)
        The rows in POS, and those in POS or BND.

    Examples
    --------
    >>> import reprolib as rl
    >>> found = rl.approximate(["a", "a", "b", "c"], [True, False, True, False])
    >>> found.boundary.tolist(), round(found.accuracy, 2)
    ([True, True, False, False], 0.33)
    """

    lower: Mask
    upper: Mask

    @property
    def boundary(self) -> Mask:
        """The rows left undecided."""
        return self.upper & ~self.lower

    @property
    def accuracy(self) -> float:
        """The size of `lower` over that of `upper`: 1 when there is no boundary."""
        return float(self.lower.sum() / self.upper.sum()) if self.upper.any() else 1.0


def approximate(
    X: Table,
    in_concept: ArrayLike,
    thresholds: Thresholds = PAWLAK,
    weights: ArrayLike | None = None,
) -> Approximation:
    """The lower and upper approximations of a concept (Definition 4).

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
    in_concept : boolean array of shape (n,)
    thresholds : Thresholds
        Pawlak's by default; see also `Thresholds.ziarko` and `Thresholds.from_loss`.
    weights : array of shape (n,), optional
        The probability measure of Definitions 1 and 3: each row's probability, or any multiple of
        it. Equal by default. Every equivalence class needs some weight.

    Returns
    -------
    Approximation

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.approximate(["a", "a", "b", "c"], [True, False, True, False]).upper.tolist()
    [True, True, True, False]
    """
    regions = rough_regions(X, in_concept, thresholds, weights)
    return Approximation(lower=regions == "POS", upper=regions != "NEG")


def misclassification(in_x: ArrayLike, in_y: ArrayLike) -> float:
    """c(X, Y) of Definition 2: the share of X that lies outside Y, and 0 for an empty X.

    Parameters
    ----------
    in_x, in_y : boolean arrays of shape (n,)
        The rows in each of the two sets.

    Returns
    -------
    float

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.misclassification([True, True, False], [True, False, True])
    0.5
    """
    x = as_mask(in_x, "in_x")
    y = as_mask(in_y, "in_y", len(x))
    return float((x & ~y).sum() / max(x.sum(), 1))
