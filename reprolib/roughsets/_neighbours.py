"""Exact counts of each point's neighbours by class, in memory that grows only with the points.

The points of each class are cut into compact blocks. Two blocks whose bounding boxes are wholly
near, or wholly far, are counted without looking at their points, which saves most of the work when
there are few attributes. With very few, single points are tried against a box in the same way.
What is left is compared pair by pair, a tile at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from reprolib.inputs.arrays import Floats, Integers, Mask, Progress
from reprolib.roughsets._blocks import BLOCK, Blocks
from reprolib.roughsets._tiles import Tiles

TILE = 3000  # about this many points meet a block at once, which takes 3 MB in float32
FEW_AXES = 6  # with more, a box settles too few single points to pay for trying them
_PAIRS_A_BLOCK = 2e5  # as many can be compared in the time that it takes to start on a block
_THREADED_PAIRS = 5e7  # fewer are counted sooner than threads start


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
    """Labelled points, prepared for counting. Limits are squared distances.

    `codes` are the classes that are counted, and `guide` those that choose a pair's limit.
    """

    def __init__(self, points: Floats, codes: Integers, guide: Integers | None = None) -> None:
        guide = codes if guide is None else guide
        self._blocks = blocks = Blocks(points, codes * (guide.max() + 1) + guide)
        self._tiles = Tiles(blocks.points)
        first = blocks.order[blocks.starts]
        self._codes, self._guide = codes[first], guide[first]  # of each block
        self._classes = int(codes.max()) + 1

    def _sizes(self, blocks: Mask) -> Integers:
        """How many points of each class some blocks hold."""
        sizes = np.bincount(self._codes[blocks], self._blocks.sizes[blocks], self._classes)
        return sizes.astype(np.intp)

    def _compare(
        self, queries: Floats, blocks: Integers, limit: float
    ) -> tuple[Integers, Integers, NDArray[np.uint8]]:
        """Compare a block of queries with the points of some of our blocks.

        The result is the queries' counts, shape (classes, queries); the places of those points;
        and how many queries are near each of them.
        """
        places = self._blocks.members(blocks)
        if queries.shape[1] > FEW_AXES:
            by_class, by_place = self._compare_pairs(queries, places, limit)
            return by_class, places, by_place
        whole, partly = self._blocks.reach_points(places, queries, limit)
        sure = np.bincount(self._codes[self._blocks.block[places[whole]]], minlength=self._classes)
        by_class, by_place = sure[:, None], whole * np.uint8(len(queries))
        if partly.any():
            found, by_place[partly] = self._compare_pairs(queries, places[partly], limit)
            by_class = by_class + found
        return by_class, places, by_place

    def _compare_pairs(
        self, queries: Floats, places: Integers, limit: float
    ) -> tuple[Integers, NDArray[np.uint8]]:
        """The counts of `_compare`, from every query paired with each of the ascending `places`."""
        block = self._blocks.block[places]
        offsets = np.append(0, np.flatnonzero(block[1:] != block[:-1]) + 1)
        blocks = block[offsets]
        by_block = np.empty((len(queries), len(blocks)), dtype=np.uint8)
        by_place = np.empty(len(places), dtype=np.uint8)
        # A tile is a run of whole blocks, from `first` up to `last`.
        cuts = (np.flatnonzero(np.diff(offsets // TILE)) + 1).tolist()
        runs, ends = list(pairwise([0, *cuts, len(blocks)])), [*offsets.tolist(), len(places)]
        tiles = [places[ends[first] : ends[last]] for first, last in runs]
        for (first, last), near in zip(runs, self._tiles.near(queries, tiles, limit), strict=True):
            ones, starts = near.view(np.uint8), offsets[first:last] - ends[first]
            by_block[:, first:last] = np.add.reduceat(ones, starts, axis=1, dtype=np.uint8)
            by_place[ends[first] : ends[last]] = ones.sum(axis=0, dtype=np.uint8)
        present, starts = np.unique(self._codes[blocks], return_index=True)
        by_class = np.zeros((self._classes, len(queries)), dtype=np.intp)
        by_class[present] = np.add.reduceat(by_block.T, starts, dtype=np.intp)
        return by_class, by_place

    def among(self, intra: float, inter: float, progress: Progress | None = None) -> Integers:
        """For each point, how many of each class are near it; shape (n, classes).

        `intra` is the limit for two points with the same guide, and `inter` for the other pairs.
        """
        blocks, n, adding = self._blocks, len(self._blocks.order), Lock()
        result = np.empty((n, self._classes), dtype=np.intp)
        if intra == inter and n * n < _PAIRS_A_BLOCK * (len(blocks) - 2 - n // BLOCK):
            # Many small classes make many small blocks. Meeting each pair twice is then quicker.
            result[blocks.order] = self.around(blocks.points, [intra])[0]
            if progress:
                progress(1.0)
            return result
        counts = np.zeros((self._classes, n), dtype=np.intp)

        def count(b: int) -> float:
            rows, limits = blocks.span(b), np.where(self._guide == self._guide[b], intra, inter)
            whole, partly = blocks.reach(blocks.low[b], blocks.high[b], limits)
            with adding:
                counts[:, rows] += self._sizes(whole)[:, None]
            partly[b + 1 :] = False  # the relation is symmetric: one comparison serves both blocks
            for limit in set(limits[partly].tolist()):
                others = np.flatnonzero(partly & (limits == limit))
                by_class, places, by_place = self._compare(blocks.points[rows], others, limit)
                earlier = slice(places.searchsorted(rows.start))
                with adding:
                    counts[:, rows] += by_class
                    counts[self._codes[b]][places[earlier]] += by_place[earlier]
            return float(rows.stop / n) ** 2

        with _mapper(n * n / 2) as spread:
            for share in spread(count, range(len(blocks))):
                if progress:
                    progress(share)
        result[blocks.order] = counts.T
        return result

    def around(self, queries: Floats, limits: Sequence[float]) -> Integers:
        """The same for unlabelled `queries`, at each limit; shape (limits, queries, classes).

        Queries may lie up to 1e15 times as far from the centre as the points do.
        """
        counts = np.zeros((len(limits), len(queries), self._classes), dtype=np.intp)
        if not len(queries):
            return counts
        asked = Blocks(queries, np.zeros(len(queries), dtype=np.intp))

        def count(b: int) -> None:
            points, rows = asked.points[asked.span(b)], asked.order[asked.span(b)]
            for at_limit, limit in zip(counts, limits, strict=True):
                whole, partly = self._blocks.reach(asked.low[b], asked.high[b], limit)
                at_limit[rows] = self._sizes(whole)
                if partly.any():
                    at_limit[rows] += self._compare(points, np.flatnonzero(partly), limit)[0].T

        with _mapper(len(queries) * len(self._blocks.order)) as spread:
            list(spread(count, range(len(asked))))
        return counts
