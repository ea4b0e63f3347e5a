"""Levels of granules, derived from the training rows for the least total cost.

A candidate level reads the first 1, 2, 3, 4, 6, ... tests. Its radius is the median distance to the
1st, 2nd, 4th, ... 64th neighbour, or a wider one that a sparse class needs. Each candidate decides
held-out rows, and ``decisions.planning`` picks a sequence of them, with the alpha of each.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from reprolib.decisions.limits import at_most
from reprolib.decisions.planning import LEVEL_SAVING, Candidate, Offer, plan_levels
from reprolib.decisions.sampling import HeldOut
from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.embedding import Coordinates
from reprolib.roughsets.granules import squared_radius
from reprolib.roughsets.levels import Level
from reprolib.roughsets.votes import Granules, Votes, errors_are_alike

PROBES = 2000  # held-out rows on which the candidates are tried
RADIUS_PROBES = 64
RANKS = (1, 2, 4, 8, 16, 32, 64)
MIN_SIZES = (1, 4)
CAREFUL = 0.4  # the share of a deferral's cost up to which a careful level takes a risk
SHORTLIST = 2
HEAD_START = 2  # in errors
ROWS_A_LEVEL = 4  # a level must save what so many rows cost, since counts are noisy
_LEEWAY = 2e-4  # in squared ranges: well above the rounding of a float32 estimate


@dataclass(frozen=True, eq=False)
class Settings:
    """What the caller chooses."""

    loss: Floats
    defer_cost: float
    supervised: bool
    sigma: float


def _radii(
    coordinates: Coordinates, columns: list[int], codes: Integers, train: Integers, test: Integers
) -> list[float]:
    """Squared radii, from the narrowest granule to the widest."""
    ranks = [rank - 1 for rank in RANKS if rank < len(train) / 3] or [0]

    def distances(rows: Integers, among: Integers, count: int) -> Floats:
        """From each of `rows` to its `count` nearest, in order."""
        parts = [
            np.sort(coordinates.squared_distances(columns, rows, coordinates, part))[:, :count]
            for part in np.array_split(among, 1 + len(among) // 20_000)
        ]
        return np.sort(np.hstack(parts))[:, :count]

    nearest = distances(test[:: 1 + len(test) // RADIUS_PROBES], train, 4 * RANKS[-1])
    radii = list(np.median(nearest[:, ranks], axis=0))
    rarest = np.flatnonzero(codes == np.argmin(np.bincount(codes)))[:RADIUS_PROBES]
    if 1 < len(rarest) < RADIUS_PROBES:
        sparse = distances(rarest, rarest, 9)
        radii += [r for r in np.median(sparse[:, 2::3], axis=0) if r > 2 * radii[-1]]
    # In data on a grid, many pairs lie exactly that far apart, and pairs so near the radius are
    # slow to count. Move it some way towards the next distance that occurs.
    wider = np.unique(radii) * (1 + 1e-6)
    gaps = [np.min(nearest[nearest > squared], initial=np.inf) - squared for squared in wider]
    return sorted(wider + np.minimum(gaps, _LEEWAY) / 2)


def _candidates(
    coordinates: Coordinates, codes: Integers, held_out: HeldOut, offer: Offer, settings: Settings
) -> Iterator[tuple[Level, Candidate]]:
    """The levels that could read the columns of `offer`, and what each does to held-out rows."""
    loss, defer_cost, truth = settings.loss, settings.defer_cost, codes[held_out.rows]
    radii = _radii(coordinates, offer.columns, codes, *held_out.splits[0])
    gammas = [math.exp(-squared / settings.sigma) for squared in radii]
    limits = [squared_radius(gamma, settings.sigma) for gamma in gammas]
    folds = zip(held_out.splits, offer.columns_by_fold, strict=True)
    counts = np.hstack(
        [
            Granules(coordinates, columns, train, codes).around(coordinates, test, limits)
            for (train, test), columns in folds
        ]
    )
    sides = np.zeros(len(truth), dtype=np.intp)  # a level has one alpha for all classes
    for rung, gamma in enumerate(gammas):
        inner = max(rung - 1, 0) if settings.supervised else rung
        votes = Votes(counts[rung], counts[inner])
        by_class = votes.risks(loss)
        chosen, least = by_class.argmin(axis=1), by_class.min(axis=1)
        sizes = votes.sizes[np.arange(len(truth)), chosen]
        most_risks = defer_cost, loss.min() + CAREFUL * (defer_cost - loss.min())
        for most, min_size in product(most_risks, MIN_SIZES):
            within = at_most(by_class, most).sum(axis=1)
            clear = (within == 1 if errors_are_alike(loss) else within > 0) & (sizes >= min_size)
            costs = np.where(clear, loss[chosen, truth], defer_cost)
            between = gammas[inner] if settings.supervised else None
            yield (
                Level(offer.columns, gamma, between, min_size=min_size),
                Candidate(offer.price, np.where(clear, least, np.inf), costs, sides, most),
            )


def _shortlist(
    tried: list[tuple[Level, Candidate]], weights: Floats, settings: Settings
) -> list[tuple[Level, Candidate]]:
    """The candidates that are best if an undecided row goes on to cost little, more, or most."""

    def cost(number: int, share: float) -> float:
        level, least = tried[number][1], settings.loss.min()
        undecided = least + share * (settings.defer_cost - least)
        return float(weights @ np.where(np.isfinite(level.risks), level.costs, undecided))

    best = [
        number
        for share in (0.1, CAREFUL, 1)
        for number in sorted(range(len(tried)), key=lambda number: cost(number, share))[:SHORTLIST]
    ]
    return [tried[number] for number in dict.fromkeys(best)]


def _never_deciding(
    level: Level, like: Candidate, training_rows: int, settings: Settings
) -> tuple[Level, Candidate]:
    """A level that defers every row, for when that is the best that can be done.

    Of many other candidates, one will beat it by luck on a few rows, so it gets a head start.
    """
    rows, cost = len(like.risks), settings.defer_cost
    head_start = min(HEAD_START * float(np.ptp(settings.loss)) / rows, cost / 5)
    silent = replace(like, risks=np.full(rows, np.inf), costs=np.full(rows, cost - head_start))
    return replace(level, min_size=training_rows + 1), silent


def derive_levels(
    coordinates: Coordinates,
    codes: Integers,
    held_out: HeldOut,
    offers: Sequence[Offer],
    settings: Settings,
) -> list[Level]:
    """Levels that read some of `offers`, which are growing sets of columns."""
    tried: list[tuple[Level, Candidate]] = []
    for offer in offers:
        found = list(_candidates(coordinates, codes, held_out, offer, settings))
        if not tried:
            tried.append(_never_deciding(*found[0], len(codes), settings))
        tried += _shortlist(found, held_out.weights, settings)
    levels, candidates = zip(*tried, strict=True)
    saving = max(LEVEL_SAVING, ROWS_A_LEVEL / len(held_out.rows))
    steps = plan_levels(candidates, held_out.weights, 1, level_saving=saving, closing=True)
    least, span = settings.loss.min(), np.ptp(settings.loss) or 1
    alphas = np.clip([1 - (step.limits[0] - least) / span for step in steps], 0, 1).tolist()
    return [
        replace(levels[step.candidate], alpha=alpha)
        for step, alpha in zip(steps, alphas, strict=True)
    ]
