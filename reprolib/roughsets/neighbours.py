"""Exact counts of each point's neighbours by class, one small tile of pairs at a time.

Two points are near when the sum of their squared float64 differences is at most a limit. Working
that out for every pair is slow, so a float32 matrix product estimates a whole tile through
|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and only the pairs whose estimate lies within its rounding
bound of the limit are worked out in full. The estimate changes the speed and never the answer.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers, Mask

TILE = 512  # a float32 tile of pairs is 1 MB, and stays in cache
_RECHECK_VALUES = 2**18  # differences held at once while pairs are worked out in full
_ROUNDING = 2.0**-24  # float32's relative error in one operation
_UNDERFLOW = 2.0**-100  # far above all that a product can lose below float32's smallest number

Progress = Callable[[float], object]


@dataclass(frozen=True)
class _Block:
    """Up to TILE consecutive points, sorted by class."""

    rows: slice
    points: Floats
    codes: Integers
    left: NDArray[np.float32]  # a.left @ b.right estimates the scaled squared distances
    right: NDArray[np.float32]
    largest_norm: float
    classes: list[tuple[int, slice]]  # each class present, and where its points are


def _blocks(points: Floats, codes: Integers) -> tuple[list[_Block], float]:
    """The blocks, and the factor by which their estimates scale a squared distance."""
    # Rounding grows with the distance from the origin, so move that to the bulk of the data.
    centred = points - np.median(points[:: max(1, len(points) // 255)], axis=0)
    scale = 1 / max(centred.max(), -centred.min(), 1e-100)
    blocks = []
    for start in range(0, len(points), TILE):
        rows = slice(start, start + TILE)
        z = centred[rows] * scale
        norms, ones = np.einsum("ij,ij->i", z, z), np.ones(len(z))
        left = np.column_stack([z, norms, ones]).astype(np.float32)
        right = np.vstack([-2 * z.T, ones, norms]).astype(np.float32)
        present, starts = np.unique(codes[rows], return_index=True)
        spans = map(slice, starts.tolist(), [*starts[1:].tolist(), len(z)])
        classes = list(zip(present.tolist(), spans, strict=True))
        blocks.append(_Block(rows, points[rows], codes[rows], left, right, norms.max(), classes))
    return blocks, float(scale) ** 2


def _within(
    a: Floats, b: Floats, estimate: NDArray[np.float32], limit: float, scale: float, error: float
) -> Mask:
    """Which pairs of `a` and `b` are near, given estimates that are off by at most `error`."""
    # Scaled coordinates lie in [-1, 1]: a limit above 4d admits every pair, and may overflow.
    scaled = min(limit * scale, 8.0 * a.shape[1])
    slack = error + 4 * _ROUNDING * scaled  # the comparison rounds the limit to float32
    near = estimate <= scaled - slack
    unsure = estimate <= scaled + slack
    unsure ^= near
    pairs = np.flatnonzero(unsure)
    step = max(1, _RECHECK_VALUES // a.shape[1])
    for start in range(0, len(pairs), step):
        i, j = np.divmod(pairs[start : start + step], len(b))
        near[i, j] = np.square(a[i] - b[j]).sum(axis=1) <= limit
    return near


def _near(a: _Block, b: _Block, intra: float, inter: float, scale: float) -> Mask:
    """The tile of the neighbourhood relation between two blocks."""
    # A dot product of m terms is off by at most mu / (1 - mu) times the sum of their sizes
    # (Higham 2002, section 3.1), and that sum is at most 2 (|a|^2 + |b|^2). Here m = d + 2;
    # six more roundings cover the conversion of the operands to float32.
    mu = (a.points.shape[1] + 8) * _ROUNDING
    error = float(2 * mu / (1 - mu) * (a.largest_norm + b.largest_norm) + _UNDERFLOW)
    estimate = a.left @ b.right
    if intra == inter or a.codes[0] == b.codes[-1]:  # the second: all of one class
        return _within(a.points, b.points, estimate, intra, scale, error)
    near = _within(a.points, b.points, estimate, inter, scale, error)
    spans = dict(b.classes)
    for code, rows in a.classes:
        if columns := spans.get(code):
            near[rows, columns] = _within(
                a.points[rows], b.points[columns], estimate[rows, columns], intra, scale, error
            )
    return near


def count_neighbours(
    points: Floats, codes: Integers, intra: float, inter: float, progress: Progress | None
) -> Integers:
    """For each point, how many points of each class are near it; shape (n, classes).

    `intra` and `inter` are the largest squared distances within a class and between classes.
    """
    order = np.argsort(codes, kind="stable")
    blocks, scale = _blocks(points[order], codes[order])
    counts = np.zeros((codes.max() + 1, len(points)), dtype=np.intp)
    for done, b in enumerate(blocks, 1):
        for a in blocks[:done]:  # the relation is symmetric: one tile serves both blocks
            near = _near(a, b, intra, inter, scale).view(np.uint8)
            for code, rows in a.classes:
                counts[code, b.rows] += near[rows].sum(axis=0, dtype=np.uint16)
            if a is not b:
                for code, columns in b.classes:
                    counts[code, a.rows] += near[:, columns].sum(axis=1, dtype=np.uint16)
        if progress:
            progress(done * (done + 1) / (len(blocks) * (len(blocks) + 1)))
    return counts.T[np.argsort(order)]
