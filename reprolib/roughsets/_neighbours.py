"""Exact counts of each point's neighbours by class, in memory that grows only with the points.

Points are sorted by class and then along their most spread-out axis, and cut into blocks. Two
blocks whose bounding boxes are too far apart are never compared, which saves most of the work when
there are few attributes.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from reprolib.inputs.arrays import Floats, Integers, Mask, Progress
from reprolib.roughsets._tiles import Block, Tile

TILE = 504  # a float32 tile of pairs is 1 MB, and half a side's count fits in a byte
_BYTE = 252
_THREADED_PAIRS = 5e7  # fewer are counted sooner than threads start


def _down(near: Mask) -> NDArray[Any]:
    """The number of near pairs in each column. Bytes add up fastest, so go in runs that fit one."""
    ones = near.view(np.uint8)
    total: NDArray[Any] = np.add.reduce(ones[:_BYTE], axis=0, dtype=np.uint8)
    if len(ones) > _BYTE:
        total = np.add(total, np.add.reduce(ones[_BYTE:], axis=0, dtype=np.uint8), dtype=np.uint16)
    return total


def _across(near: Mask) -> NDArray[Any]:
    """The number of near pairs in each row."""
    if near.shape[1] % 8 or not near.flags.c_contiguous:
        return np.asarray(np.add.reduce(near.view(np.uint8), axis=1, dtype=np.uint16))
    eight_sums = np.einsum("ij->i", near.view(np.uint64)).view(np.uint8)  # a word adds eight bytes
    return np.asarray(eight_sums.reshape(-1, 8) @ np.ones(8, np.float32), dtype=np.uint16)


@contextmanager
def _mapper(pairs: float) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` on the threads that BLAS would have used, which a sweep or the user may limit."""
    blas = ThreadpoolController().select(user_api="blas") if pairs > _THREADED_PAIRS else None
    threads = min((library["num_threads"] for library in blas.info()), default=1) if blas else 1
    if blas is None or threads == 1:
        yield map
        return
    with blas.limit(limits=1):
        pool = ThreadPoolExecutor(min(threads, 4))  # more would only wait for the interpreter
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


class Neighbours:
    """Labelled points, prepared for counting. Limits are squared distances."""

    def __init__(self, points: Floats, codes: Integers) -> None:
        sample = points[:: max(1, len(points) // 255)]
        self._classes, self._axis = int(codes.max()) + 1, int(sample.std(axis=0).argmax())
        # Rounding grows with the distance from the origin, so move that to the bulk of the data.
        self._centre = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2]
        self._scale = 1 / max(float(np.abs(points - self._centre).max()), 1.0)
        self._places, self._blocks = self._split(points, codes)
        self._low = np.array([block.points.min(axis=0) for block in self._blocks])
        self._high = np.array([block.points.max(axis=0) for block in self._blocks])

    def _split(self, points: Floats, codes: Integers) -> tuple[Integers, list[Block]]:
        """Each point's place in the blocks, and the blocks."""
        order = np.lexsort([points[:, self._axis], codes])
        points, codes = points[order], codes[order]
        spans = (slice(start, start + TILE) for start in range(0, len(points), TILE))
        return order.argsort(), [
            Block.of(rows, points, codes, self._centre, self._scale) for rows in spans
        ]

    def _reached(self, block: Block, limit: float) -> list[Block]:
        """Our blocks that may hold a point within `limit` of one in `block`."""
        if len(self._blocks) == 1:
            return self._blocks
        gaps = np.maximum(
            self._low - block.points.max(axis=0), block.points.min(axis=0) - self._high
        )
        least = np.square(np.maximum(gaps, 0)).sum(axis=1)
        return [self._blocks[number] for number in np.flatnonzero(least <= limit * (1 + 1e-9))]

    def among(self, intra: float, inter: float, progress: Progress | None = None) -> Integers:
        """For each point, how many of each class are near it; shape (n, classes).

        `intra` is the limit within a class, and `inter` the limit between classes.
        """
        n, adding = len(self._places), Lock()
        counts = np.zeros((self._classes, n), dtype=np.intp)

        def count(b: Block) -> float:
            sums = []
            for a in self._reached(b, max(intra, inter)):
                if a.rows.start <= b.rows.start:  # the relation is symmetric: a tile serves both
                    near = Tile(a, b, self._scale).related(intra, inter)
                    sums += [(code, b.rows, _down(near[rows])) for code, rows in a.classes.items()]
                    if a is not b:
                        sums += [
                            (code, a.rows, _across(near[:, span]))
                            for code, span in b.classes.items()
                        ]
            with adding:
                for code, rows, found in sums:
                    counts[code, rows] += found
            return float(min(b.rows.stop / n, 1) ** 2)

        with _mapper(n * n / 2) as spread:
            for share in spread(count, self._blocks):
                if progress:
                    progress(share)
        return counts.T[self._places]

    def around(self, queries: Floats, limits: Sequence[float]) -> Integers:
        """The same for unlabelled `queries`, at each limit; shape (limits, queries, classes).

        Queries may lie up to 1e15 times as far from the centre as the points do.
        """
        counts = np.zeros((len(limits), self._classes, len(queries)), dtype=np.intp)
        places, blocks = self._split(queries, np.zeros(len(queries), dtype=np.intp))

        def count(b: Block) -> None:
            for a in self._reached(b, max(limits)):
                tile = Tile(a, b, self._scale)
                for at_limit, limit in zip(counts, limits, strict=True):
                    near = tile.within(limit)
                    for code, rows in a.classes.items():
                        at_limit[code, b.rows] += _down(near[rows])

        with _mapper(len(queries) * len(self._places)) as spread:
            list(spread(count, blocks))
        return counts.transpose(0, 2, 1)[:, places]
