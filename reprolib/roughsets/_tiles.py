"""Which pairs of points are near, exactly, one small tile of pairs at a time.

Two points are near when the sum of their squared float64 differences is at most a limit. Working
that out for every pair is slow, so a float32 matrix product estimates a whole tile through
|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and only the pairs whose estimate lies within its rounding
bound of the limit are worked out in full. The estimate changes the speed and never the answer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers, Mask

_RECHECK_VALUES = 2**18  # differences held at once while pairs are worked out in full
_ROUNDING = 2.0**-24  # float32's relative error in one operation
_UNDERFLOW = 2.0**-100  # far above all that a product can lose below float32's smallest number
_EVERYTHING = 1e37  # a limit that float32 can hold, and no estimate reaches


@dataclass(frozen=True)
class Block:
    """Consecutive points, sorted by class."""

    rows: slice
    points: Floats
    codes: Integers
    left: NDArray[np.float32]  # a.left @ b.right estimates the scaled squared distances
    right: NDArray[np.float32]
    largest_norm: float

    @classmethod
    def of(
        cls, rows: slice, points: Floats, codes: Integers, centre: Floats, scale: float
    ) -> "Block":
        """Some `rows` of all the points, prepared for estimates around `centre`."""
        z = (points[rows] - centre) * scale
        norms, ones = np.einsum("ij,ij->i", z, z), np.ones(len(z))
        left = np.column_stack([z, norms, ones]).astype(np.float32)
        right = np.vstack([-2 * z.T, ones, norms]).astype(np.float32)
        return cls(rows, points[rows], codes[rows], left, right, float(norms.max()))

    @cached_property
    def classes(self) -> dict[int, slice]:
        """Where the points of each class are."""
        present, starts = np.unique(self.codes, return_index=True)
        spans = map(slice, starts.tolist(), [*starts[1:].tolist(), len(self.codes)])
        return dict(zip(present.tolist(), spans, strict=True))


def _positions(mask: Mask) -> Integers:
    """``np.flatnonzero`` for a mask that is nearly all False, searched eight values to a byte."""
    runs = np.packbits(mask).view(bool).nonzero()[0]
    if len(runs) == 0:
        return runs
    nearby = (8 * runs[:, None] + np.arange(8)).ravel()
    nearby = nearby[nearby < mask.size]
    return np.asarray(nearby[mask.take(nearby)])


class Tile:
    """All pairs of a point from one block and a point from another."""

    def __init__(self, a: Block, b: Block, scale: float) -> None:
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
        pairs = _positions(unsure)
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
