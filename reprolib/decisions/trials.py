"""Trying a model at each candidate level, on held-out rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from reprolib.decisions.bayes import conditional_risk, min_risk_action
from reprolib.decisions.calibration import Pool, class_prior
from reprolib.decisions.default_model import DefaultLearner
from reprolib.decisions.given_model import GivenLearner
from reprolib.decisions.limits import at_most
from reprolib.decisions.planning import Candidate, candidate_sizes
from reprolib.decisions.prices import PriceList
from reprolib.decisions.sampling import HeldOut
from reprolib.inputs.arrays import Floats, Integers

SUFFERED = 1 / 3  # the weight of the loss that a row suffered, beside the loss that was expected
FEW_TESTS, ROWS_A_TEST = 10, 100


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate level, and how its model was calibrated."""

    candidate: Candidate
    columns: list[int]
    pool: Pool
    probabilities: Floats  # of the held-out rows


def stopping(
    size: int, price: float, probabilities: Floats, codes: Integers, loss: Floats, defer_cost: float
) -> Candidate:
    """What stopping costs each row.

    The loss suffered is true but noisy, and the loss expected is steady but trusts the model, so
    the cost is a weighted mean of the two.
    """
    chosen = np.asarray(min_risk_action(probabilities, loss))
    risks = np.asarray(conditional_risk(probabilities, loss)).min(axis=1)
    suffered = np.where(at_most(risks, defer_cost), loss[chosen, codes], defer_cost)
    risks = np.minimum(risks, defer_cost)
    return Candidate(size, price, risks, SUFFERED * suffered + (1 - SUFFERED) * risks, chosen)


def try_levels(
    learner: DefaultLearner | GivenLearner,
    codes: Integers,
    held_out: HeldOut,
    price_list: PriceList,
    order: list[int],
    order_of: Callable[[Integers], list[int]],
    loss: Floats,
    defer_cost: float,
) -> Iterator[Trial]:
    """The free columns, and then growing sets of the tests in `order`.

    Among many tests and few rows, some tests look useful by chance, in the held-out rows too. Each
    fold then finds an order of its own with `order_of`, and spends as much on that one.
    """
    prices, truth = price_list.prices, codes[held_out.rows]
    by_chance = len(prices) > max(FEW_TESTS, len(codes) / ROWS_A_TEST)
    orders = [order_of(train) if by_chance else order for train, _ in held_out.splits]
    most_worth_paying = np.inf
    for size in [0, *candidate_sizes(prices[order])]:
        price, opinions = float(prices[order[:size]].sum()), []
        if price > most_worth_paying:
            return
        for (train, test), own in zip(held_out.splits, orders, strict=True):
            bought = np.abs(np.append(0, prices[own].cumsum()) - price).argmin()
            opinions.append(learner.opinions(train, test, price_list.columns(own[:bought])))
        pooled = np.concatenate(opinions)
        pool = Pool.fit(pooled, truth, held_out.weights, class_prior(codes, len(loss)))
        probabilities = pool.probabilities(pooled)
        candidate = stopping(size, price, probabilities, truth, loss, defer_cost)
        yield Trial(candidate, price_list.columns(order[:size]), pool, probabilities)
        # From here, even a test that removed all doubt could save no row more than its risk.
        saving = candidate.risks.max() - min(loss.min(), defer_cost)
        most_worth_paying = min(most_worth_paying, price + saving)
