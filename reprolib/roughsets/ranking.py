"""An order of attributes for the levels to read: each next one helps most, given the others."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from reprolib.inputs.arrays import Integers
from reprolib.inputs.embedding import Coordinates

NEIGHBOURS = 10
PROBES, REFERENCES = 300, 1000  # the rows whose neighbours are judged, and those searched
SHORTLIST = 32  # attributes tried at each step after the first
STEPS = 16  # later attributes keep the order of their last scores


def rank_attributes(coordinates: Coordinates, codes: Integers, shuffled: Integers) -> list[int]:
    """Greedily raise the share of a row's nearest neighbours that have its class.

    `shuffled` is a random order of the rows. Equal scores go to the first column.
    """
    sample, width = shuffled[:REFERENCES], len(coordinates.axes)
    probes = min(PROBES, len(sample))
    k = min(NEIGHBOURS, len(sample) // 4 + 1) - 1
    agree = codes[sample[:probes], None] == codes[sample]

    @lru_cache(2 * SHORTLIST)
    def distances(attribute: int) -> NDArray[np.float32]:
        points = coordinates.points([attribute], sample)
        return np.asarray(cdist(points[:probes], points, "sqeuclidean"), dtype=np.float32)

    def purity(squared: NDArray[np.float32]) -> float:
        near = squared <= np.partition(squared, k, axis=1)[:, k, None] * 1.0001  # ties are in
        agreeing, all_near = (
            m.view(np.uint8).sum(axis=1, dtype=np.uint16) for m in (near & agree, near)
        )
        return round(float(np.mean(agreeing / all_near)), 12)

    so_far = np.zeros(agree.shape, dtype=np.float32)
    np.fill_diagonal(so_far, np.inf)  # a row is not its own evidence
    order: list[int] = []
    waiting = list(range(width))
    while len(waiting) > 1 and len(order) < STEPS:
        tried = waiting[:SHORTLIST] if order else waiting
        tried.sort(key=lambda attribute: (-purity(so_far + distances(attribute)), attribute))
        waiting = tried[1:] + waiting[len(tried) :]
        order.append(tried[0])
        so_far += distances(tried[0])
    return order + waiting
