"""Levels derived from training rows, for the least total cost.

A candidate level reads the first 1, 2, 3, 5, 8, ... attributes. Its radius is the median distance
to the 1st, 2nd, 4th, ... 64th neighbour on those attributes. Each candidate decides a sample of the
training rows, each row without its own label, and a local search picks the cheapest sequence.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from reprolib.decisions.losses import DEFERRED
from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.embedding import Coordinates
from reprolib.roughsets._neighbours import Neighbours
from reprolib.roughsets.granules import squared_radius
from reprolib.roughsets.levels import Level
from reprolib.roughsets.votes import Votes

PROBES = 1000  # training rows on which the candidates are tried
RADIUS_PROBES = 64
RANKS = (1, 2, 4, 8, 16, 32, 64)
MIN_SIZES = (1, 4)
MOST_LEVELS = 6
LEVEL_PENALTY = 1.5  # a level must save this many errors on the probes, against overfitting
_LEEWAY = 2e-4  # in squared ranges: well above the rounding of a float32 estimate


@dataclass(frozen=True)
class Settings:
    """What the caller chooses. An error costs 1."""

    defer_cost: float
    attribute_cost: float
    supervised: bool
    sigma: float


def _gammas(points: Floats, probes: Integers, sigma: float) -> list[float]:
    """Similarity thresholds, from the narrowest granule to the widest."""
    ranks = [rank for rank in RANKS if rank < len(points) / 3] or [min(1, len(points) - 1)]
    nearest = []
    for probe in probes[:RADIUS_PROBES]:
        row = cdist(points[[probe]], points, "sqeuclidean")[0]
        nearest.append(np.sort(np.partition(row, ranks[-1])[: ranks[-1] + 1])[ranks])
    radii = np.median(nearest, axis=0) * (1 + 1e-6)
    # In data on a grid, many pairs lie exactly that far apart, and pairs so near the radius are
    # slow to count. Move it some way towards the next distance that occurs.
    gaps = [np.min(row[row > squared], initial=np.inf) - squared for squared in radii]
    return [
        math.exp(-squared / sigma) for squared in np.sort(radii + np.minimum(gaps, _LEEWAY) / 2)
    ]


def _candidates(
    coordinates: Coordinates,
    codes: Integers,
    order: list[int],
    probes: Integers,
    settings: Settings,
) -> Iterator[tuple[Level, Integers]]:
    """Each candidate with its decisions on the probes, in the order that levels must keep."""
    # Chow's threshold, at which a decision just pays, and a more careful one.
    alphas = 1 - 0.4 * settings.defer_cost, 1 - settings.defer_cost
    steps = range(math.ceil(math.log(len(order), 1.5)) + 1)
    for size in sorted({min(len(order), round(1.5**step)) for step in steps}):
        points = coordinates.points(order[:size])
        gammas = _gammas(points, probes, settings.sigma)
        limits = [squared_radius(gamma, settings.sigma) for gamma in gammas]
        counts = Neighbours(points, codes).around(points[probes], limits)
        counts[:, np.arange(len(probes)), codes[probes]] -= 1
        for rung, gamma in enumerate(gammas):
            inner = max(rung - 1, 0) if settings.supervised else rung
            between = gammas[inner] if settings.supervised else None
            votes = Votes(counts[rung], counts[inner])
            for alpha, least in product(alphas, MIN_SIZES):
                level = Level(order[:size], gamma, between, alpha, min_size=least)
                yield level, votes.decision(level)
        if size == 1:  # a level that never decides, for when deferring is the best that can be done
            yield replace(level, min_size=len(points) + 1), np.full(len(probes), DEFERRED)


def _changes(plan: list[int], candidates: int) -> Iterator[list[int]]:
    """Every plan that adds, drops or swaps one level."""
    shorter = [plan[:i] + plan[i + 1 :] for i in range(len(plan))]
    yield from filter(None, shorter)
    for base in [*shorter, plan] if len(plan) < MOST_LEVELS else shorter:
        yield from (sorted([*base, new]) for new in range(candidates) if new not in plan)


def derive_levels(
    coordinates: Coordinates,
    codes: Integers,
    order: list[int],
    shuffled: Integers,
    settings: Settings,
) -> list[Level]:
    """Levels on growing prefixes of `order`. `shuffled` is a random order of the rows."""
    probes = shuffled[:PROBES]
    levels, outcomes = zip(*_candidates(coordinates, codes, order, probes, settings), strict=True)
    names = range(len(coordinates.axes))
    reading = [settings.attribute_cost * len(level.columns(names)) / len(names) for level in levels]

    def as_bits(mask: object) -> int:  # a set of probes, on which Python's integers are quickest
        return int.from_bytes(np.packbits(np.asarray(mask)).tobytes())

    decided = [as_bits(outcome != DEFERRED) for outcome in outcomes]
    wrong = [as_bits((outcome != DEFERRED) & (outcome != codes[probes])) for outcome in outcomes]
    everyone = as_bits(np.ones(len(probes), dtype=bool))

    def cost(plan: list[int]) -> float:
        waiting, total, alpha = everyone, LEVEL_PENALTY * len(plan), 1.0
        for number in plan:
            if levels[number].alpha > alpha:
                return math.inf
            alpha = levels[number].alpha
            total += (waiting & wrong[number]).bit_count()
            total += (waiting & decided[number]).bit_count() * reading[number]
            waiting &= ~decided[number]
        return round(total + waiting.bit_count() * (settings.defer_cost + reading[plan[-1]]), 9)

    plan: list[int] = []
    while True:
        better = min(_changes(plan, len(levels)), key=cost)
        if plan and cost(better) >= cost(plan):
            return [levels[number] for number in plan]
        plan = better
