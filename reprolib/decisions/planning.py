"""The planning of levels: how many tests each reads, and at what risk a row stops there.

Both sequential classifiers plan here. They offer candidate levels, each tried on held-out rows, and
backward induction picks a sequence of them. ``textbook.backward_induction`` has the plain form.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reprolib.decisions.limits import at_most
from reprolib.decisions.prices import PriceList
from reprolib.decisions.sampling import HeldOut
from reprolib.inputs.arrays import Floats, Integers

MOST_CANDIDATES = 10
LEVEL_SAVING, SMOOTHING = 0.001, 3.0
FEW_TESTS = 10
GROWTH = 1.3  # a level costs at least so many times the one before it


def candidate_sizes(prices: Floats) -> list[int]:
    """How many tests each candidate level has bought, given their prices in the order of buying.

    A level ends where the total has grown enough, and before a test that would double it.
    """
    totals, growth = prices.cumsum(), GROWTH
    while True:
        sizes: list[int] = []
        for size, total in enumerate(totals[:-1], 1):
            grown = not sizes or total >= growth * totals[sizes[-1] - 1]
            if grown or totals[size] >= max(2, growth) * total:
                sizes.append(size)
        if len(sizes) < MOST_CANDIDATES:
            return [*sizes, len(prices)] if len(prices) else []
        growth *= 1.05


@dataclass(frozen=True, eq=False)
class Offer:
    """The columns that a level could read, and those on which each fold is to try it."""

    columns: list[int]
    price: float
    columns_by_fold: list[list[int]]


def make_offers(
    price_list: PriceList,
    order_of: Callable[[Integers], list[int]],
    rows: int,
    held_out: HeldOut,
    rows_a_test: int,
) -> list[Offer]:
    """The free columns alone, and then with growing sets of tests.

    `order_of` orders the tests on some of the training rows. Among many tests and few rows, some
    tests look useful by chance, in the held-out rows too. So with fewer than `rows_a_test` rows for
    each test, every fold finds an order of its own, and spends as much on that one.
    """
    prices, order = price_list.prices, order_of(np.arange(rows))
    by_chance = len(prices) > max(FEW_TESTS, rows / rows_a_test)
    orders = [order_of(train) if by_chance else order for train, _ in held_out.splits]
    offers = []
    for size in [0, *candidate_sizes(prices[order])]:
        price = float(prices[order[:size]].sum())
        sizes = [np.abs(prices[own].cumsum() - price).argmin() + 1 if size else 0 for own in orders]
        by_fold = [price_list.columns(own[:n]) for own, n in zip(orders, sizes, strict=True)]
        offers.append(Offer(price_list.columns(order[:size]), price, by_fold))
    return offers


@dataclass(frozen=True, eq=False)
class Candidate:
    """A level that could be used, with what it makes of each held-out row."""

    price: float  # of all the tests bought by then
    risks: Floats  # r_i, the risk of stopping here; infinite for a row that must go on
    costs: Floats  # what stopping here costs, without the price
    sides: Integers  # rows on one side share a limit on the risk; a side is usually a class
    most_risk: float = np.inf  # the greatest limit that it may have


@dataclass(frozen=True, eq=False)
class Step:
    """A level of a plan. A row stops here if its risk is at most the limit of its side."""

    candidate: int
    limits: Floats


def _best_limit(risks: Floats, savings: Floats, smoothing: float) -> float:
    """The limit that saves most, if the rows at or below it stop. `risks` are sorted.

    The very best limit is partly luck. With `smoothing`, each limit gets a weight that falls by e
    for every `smoothing` typical savings that it loses, and the weighted median is taken.
    """
    risks, savings = risks[np.isfinite(risks)], savings[np.isfinite(risks)]
    if not len(risks):
        return -np.inf
    # How many rows may stop: equal risks cannot be parted.
    counts = np.append(0, np.flatnonzero(np.diff(risks, append=np.inf) > 0) + 1)
    saved = np.append(0, savings.cumsum())[counts]
    count, reach = counts[saved.argmax()], max(10, round(len(risks) ** 0.5))
    noise = smoothing * np.sqrt(np.square(savings[max(0, count - reach) : count + reach]).mean())
    if noise > 0:
        support = np.exp((saved - saved.max()) / noise).cumsum()
        count = counts[np.searchsorted(support, support[-1] / 2)]
    return float(risks[count - 1 : count + 1].mean()) if count else -np.inf


def plan_levels(
    candidates: Sequence[Candidate],
    weights: Floats,
    sides: int,
    *,
    level_saving: float = LEVEL_SAVING,
    smoothing: float = SMOOTHING,
    closing: bool = False,
) -> list[Step]:
    """The cheapest sequence of levels that backward induction finds.

    `candidates` are in order of price, and each row stands for `weights` rows. A level must save
    the share `level_saving` of what the best single level costs. With `closing`, no limit is above
    that of the next level.
    """
    single = min(float(weights @ (level.price + np.abs(level.costs))) for level in candidates)
    level_cost = level_saving * single
    least_cost = min(0.0, *(level.costs.min() for level in candidates))
    plans: dict[int, list[Step]] = {}  # the best plan that starts with each candidate
    costs: dict[int, Floats] = {}  # what it costs each row, with the prices

    def total(plan: list[Step], cost: Floats) -> float:
        return float(weights @ cost + level_cost * len(plan))

    for number, here in reversed(list(enumerate(candidates))):
        stopping = here.price + here.costs
        order = np.argsort(here.risks, kind="stable")
        by_side = [order[here.sides[order] == side] for side in range(sides)]
        options = [([Step(number, np.full(sides, here.most_risk))], stopping)]
        for later, plan in plans.items():
            savings = weights * (costs[later] - stopping)
            limits = np.array([_best_limit(here.risks[r], savings[r], smoothing) for r in by_side])
            # No result can repay a price that is above the risk.
            limits = np.maximum(limits, least_cost + candidates[later].price - here.price)
            limits = np.minimum(limits, plan[0].limits if closing else np.inf)
            limits = np.minimum(limits, here.most_risk)
            stops = at_most(here.risks, limits[here.sides])
            options.append(([Step(number, limits), *plan], np.where(stops, stopping, costs[later])))
        plans[number], costs[number] = min(options, key=lambda option: total(*option))
    return plans[min(sorted(plans), key=lambda first: total(plans[first], costs[first]))]
