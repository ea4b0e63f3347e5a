"""Exact counts of each point's neighbours by class, one small tile of pairs at a time.

Two points are near when the sum of their squared float64 differences is at most a limit. Working
that out for every pair is slow, so a float32 matrix product estimates a whole tile through
|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and only the pairs whose estimate lies within its rounding
bound of the limit are worked out in full. The estimate changes the speed and never the answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers, Mask

TILE = 512  # a float32 tile of pairs is 1 MB, and stays in cache
_RECHECK_VALUES = 2**18  # differences held at once while pairs are worked out in full
_ROUNDING = 2.0**-24  # float32's relative error in one operation
_UNDERFLOW = 2.0**-100  # far above all that a product can lose below float32's smallest number
_EVERYTHING = 1e37  # a limit that float32 can hold, and no estimate reaches

Progress = Callable[[float], object]


@dataclass(frozen=True)
class _Block:
    """Consecutive points, sorted by class."""

    rows: slice
    points: Floats
    codes: Integers
    left: NDArray[np.float32]  # a.left @ b.right estimates the scaled squared distances
    right: NDArray[np.float32]
    largest_norm: float

    @cached_property
    def classes(self) -> dict[int, slice]:
        """Where the points of each class are."""
        present, starts = np.unique(self.codes, return_index=True)
        spans = map(slice, starts.tolist(), [*starts[1:].tolist(), len(self.codes)])
        return dict(zip(present.tolist(), spans, strict=True))


class _Tile:
    """All pairs of a point from one block and a point from another."""

    def __init__(self, a: _Block, b: _Block, scale: float) -> None:
        self.a, self.b, self.scale = a, b, scale
        self.estimate = a.left @ b.right
        # A dot product of m terms is off by at most mu / (1 - mu) times the sum of their sizes
        # (Higham 2002, section 3.1), and that sum is at most 2 (|a|^2 + |b|^2). Here m = d + 2;
        # six more roundings cover the conversion of the operands to float32.
        mu = (a.points.shape[1] + 8) * _ROUNDING
        self.error = 2 * mu / (1 - mu) * (a.largest_norm + b.largest_norm) + _UNDERFLOW

    def within(self, limit: float, rows: slice = slice(None), columns: slice = slice(None)) -> Mask:
        """Which pairs have a squared distance of at most `limit`."""
        estimate, a, b = self.estimate[rows, columns], self.a.points[rows], self.b.points[columns]
        scaled = min(limit * self.scale**2, _EVERYTHING)
        slack = self.error + 4 * _ROUNDING * scaled  # the comparison rounds the limit to float32
        near: Mask = estimate <= scaled - slack
        unsure = estimate <= scaled + slack
        unsure ^= near
        pairs = np.flatnonzero(unsure)
        step = max(1, _RECHECK_VALUES // a.shape[1])
        for start in range(0, len(pairs), step):
            i, j = np.divmod(pairs[start : start + step], len(b))
            near[i, j] = np.square(a[i] - b[j]).sum(axis=1) <= limit
        return near

    def related(self, intra: float, inter: float) -> Mask:
        """`within`, with one limit for pairs of the same class and another for the rest."""
        if intra == inter or self.a.codes[0] == self.b.codes[-1]:  # the second: all of one class
            return self.within(intra)
        near = self.within(inter)
        for code in self.a.classes.keys() & self.b.classes.keys():
            both = self.a.classes[code], self.b.classes[code]
            near[both] = self.within(intra, *both)
        return near


def _add(counts: Integers, near: Mask, members: _Block) -> None:
    """Add to `counts` (classes by columns) the members of each class that are near each column."""
    for code, rows in members.classes.items():
        counts[code] += near[rows].view(np.uint8).sum(axis=0, dtype=np.uint16)


class Neighbours:
    """Labelled points, prepared for counting. Limits are squared distances."""

    def __init__(self, points: Floats, codes: Integers) -> None:
        self._order = np.argsort(codes, kind="stable")
        self._classes = int(codes.max()) + 1
        # Rounding grows with the distance from the origin, so move that to the bulk of the data.
        self._centre = np.median(points[:: max(1, len(points) // 255)], axis=0)
        self._scale = 1 / max(float(np.abs(points - self._centre).max()), 1.0)
        self._blocks = self._split(points[self._order], codes[self._order])

    def _split(self, points: Floats, codes: Integers) -> list[_Block]:
        blocks = []
        for start in range(0, len(points), TILE):
            rows = slice(start, start + TILE)
            z = (points[rows] - self._centre) * self._scale
            norms, ones = np.einsum("ij,ij->i", z, z), np.ones(len(z))
            left = np.column_stack([z, norms, ones]).astype(np.float32)
            right = np.vstack([-2 * z.T, ones, norms]).astype(np.float32)
            blocks.append(_Block(rows, points[rows], codes[rows], left, right, float(norms.max())))
        return blocks

    def among(self, intra: float, inter: float, progress: Progress | None = None) -> Integers:
        """For each point, how many of each class are near it; shape (n, classes).

        `intra` is the limit within a class, and `inter` the limit between classes.
        """
        blocks = self._blocks
        counts = np.zeros((self._classes, len(self._order)), dtype=np.intp)
        for done, b in enumerate(blocks, 1):
            for a in blocks[:done]:  # the relation is symmetric: one tile serves both blocks
                near = _Tile(a, b, self._scale).related(intra, inter)
                _add(counts[:, b.rows], near, a)
                if a is not b:
                    _add(counts[:, a.rows], near.T, b)
            if progress:
                progress(done * (done + 1) / (len(blocks) * (len(blocks) + 1)))
        return counts.T[np.argsort(self._order)]

    def around(self, queries: Floats, limits: Sequence[float]) -> Integers:
        """The same for unlabelled `queries`, at each limit; shape (limits, queries, classes).

        Queries may lie up to 1e15 times as far from the centre as the points do.
        """
        counts = np.zeros((len(limits), self._classes, len(queries)), dtype=np.intp)
        for b in self._split(queries, np.zeros(len(queries), dtype=np.intp)):
            for a in self._blocks:
                tile = _Tile(a, b, self._scale)
                for at_limit, limit in zip(counts, limits, strict=True):
                    _add(at_limit[:, b.rows], tile.within(limit), a)
        return counts.transpose(0, 2, 1)
