"""Probabilistic rough sets. Definitions are numbered as in Li and Wang."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def membership(table: Array, in_concept: Array, weights: Array) -> Array:
    """P(X | [x]) for each row x, under the measure `weights` (Definition 3)."""
    p = np.zeros(len(table))
    for x, row in enumerate(table):
        alike = (table == row).all(axis=1)  # the equivalence class [x]
        p[x] = weights[alike & in_concept].sum() / weights[alike].sum()
    return p


def regions(p: Array, alpha: float, beta: float) -> Array:
    """POS from alpha up, NEG from beta down, and BND between (Definition 4)."""
    if beta < alpha:
        return np.where(p >= alpha, "POS", np.where(p <= beta, "NEG", "BND"))
    # With one threshold, the boundary is that single point (section 3, case 2).
    return np.where(p > alpha, "POS", np.where(p < alpha, "NEG", "BND"))


def thresholds(loss: Array) -> tuple[float, float, float]:
    """Alpha, beta and gamma, from the rows accept, defer and reject (section 3)."""
    (l11, l12), (l31, l32), (l21, l22) = loss
    alpha = (l12 - l32) / ((l12 - l32) + (l31 - l11))
    beta = (l32 - l22) / ((l32 - l22) + (l21 - l31))
    gamma = (l12 - l22) / ((l12 - l22) + (l21 - l11))
    return alpha, beta, gamma
