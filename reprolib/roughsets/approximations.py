"""Rough sets on a table of categories.

Rows that agree in every column cannot be told apart: they form an equivalence class [x]. The
rough membership of x in a concept X is P(X | [x]) = |X and [x]| / |[x]|, and a `Thresholds` rule
turns it into a region. Definitions are numbered as in Li and Wang.

Every distinct value is a category here, whatever its type, and a missing value is one more.
For continuous attributes use `granule_counts`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reprolib.decisions.thresholds import Regions, Thresholds
from reprolib.inputs.arrays import Floats, Integers, Mask
from reprolib.inputs.frames import Table, row_keys
from reprolib.inputs.labels import as_mask

PAWLAK = Thresholds.pawlak()


def equivalence_classes(X: Table) -> Integers:
    """Each row's equivalence class (Definition 3), numbered from 0 in order of appearance.

    >>> equivalence_classes([["y", 1], ["n", 1], ["y", 1], [None, 1]]).tolist()
    [0, 1, 0, 2]
    """
    return pd.factorize(row_keys(X))[0]


def _shares_by_key(X: Table, in_concept: ArrayLike) -> tuple[Integers, Floats]:
    """A key for each row's class, and the concept's share of the class under each key."""
    keys = row_keys(X)
    inside = as_mask(in_concept, "in_concept", len(keys))
    return keys, np.bincount(keys, weights=inside) / np.maximum(np.bincount(keys), 1)


def rough_membership(X: Table, in_concept: ArrayLike) -> Floats:
    """P(X | [x]) for each row of `X`, shape (n, d); `in_concept` is a mask of shape (n,).

    >>> rough_membership(["a", "a", "b"], [True, False, True]).tolist()
    [0.5, 0.5, 1.0]
    """
    keys, shares = _shares_by_key(X, in_concept)
    return shares.take(keys)


def rough_regions(X: Table, in_concept: ArrayLike, thresholds: Thresholds = PAWLAK) -> Regions:
    """The region, "POS", "BND" or "NEG", of each row. Ties are settled by `Thresholds`.

    Parameters
    ----------
    X : DataFrame or array, shape (n, d)
    in_concept : boolean mask, shape (n,)
    thresholds : Thresholds
        Pawlak's by default; see also `Thresholds.ziarko` and `Thresholds.from_loss`.

    Examples
    --------
    >>> rough_regions(["a", "a", "b", "c"], [True, False, True, False]).tolist()
    ['BND', 'BND', 'POS', 'NEG']
    """
    if not isinstance(thresholds, Thresholds):
        raise ValueError(f"thresholds must be a Thresholds(alpha, beta); found {thresholds!r}")
    keys, shares = _shares_by_key(X, in_concept)
    return thresholds.regions(shares).take(keys)


@dataclass(frozen=True, eq=False)
class Approximation:
    """A concept between its lower (POS) and upper (POS or BND) approximations, as row masks."""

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


def approximate(X: Table, in_concept: ArrayLike, thresholds: Thresholds = PAWLAK) -> Approximation:
    """The lower and upper approximations (Definition 4). Arguments as for `rough_regions`.

    >>> approximate(["a", "a", "b", "c"], [True, False, True, False]).upper.tolist()
    [True, True, True, False]
    """
    regions = rough_regions(X, in_concept, thresholds)
    return Approximation(lower=regions == "POS", upper=regions != "NEG")


def misclassification(in_x: ArrayLike, in_y: ArrayLike) -> float:
    """c(X, Y) of Definition 2: the share of X that lies outside Y, and 0 for an empty X.

    >>> misclassification([True, True, False], [True, False, True])
    0.5
    """
    x = as_mask(in_x, "in_x")
    y = as_mask(in_y, "in_y", len(x))
    return float((x & ~y).sum() / max(x.sum(), 1))
