"""When to stop measuring: backward induction over levels of priced tests.

``probabilities[i][n][k]`` is the probability that row n has class k, given the tests
of level i. ``prices[i]`` is what level i adds to the bill. Equation numbers are those
of the chapter on priced tests.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


def stopping_risk(
    probabilities: Floats, loss: Floats, defer_cost: float
) -> tuple[Floats, Integers]:
    """Eq. 1: the risk of stopping for each row, and its class of least risk."""
    risks = probabilities @ loss.T
    return np.minimum(risks.min(axis=1), defer_cost), risks.argmin(axis=1)


def best_limit(risk: Floats, going_on: Floats) -> float:
    """Eq. 2: the limit that costs least, if rows stop where their risk is within it."""
    limits = [-np.inf, *np.unique(risk)]
    costs = [np.where(risk <= limit, risk, going_on).sum() for limit in limits]
    return float(limits[np.argmin(costs)])


def backward_induction(
    probabilities: Floats, prices: Floats, loss: Floats, defer_cost: float
) -> tuple[Floats, Floats]:
    """Eq. 3: the limit for each level and class, and what each row costs in all."""
    levels, _, classes = probabilities.shape
    limits = np.full((levels, classes), np.inf)  # at the last level, every row stops
    cost, _ = stopping_risk(probabilities[-1], loss, defer_cost)
    for i in reversed(range(levels - 1)):
        risk, best = stopping_risk(probabilities[i], loss, defer_cost)
        going_on = prices[i + 1] + cost
        for k in range(classes):
            limits[i, k] = best_limit(risk[best == k], going_on[best == k])
        cost = np.where(risk <= limits[i, best], risk, going_on)
    return limits, prices[0] + cost
