"""Which pairs of points are near, exactly, one small tile of pairs at a time.

Two points are near when the sum of their squared float64 differences is at most a limit. Working
that out for every pair is slow, so a float32 matrix product estimates a whole tile through
|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and only the pairs whose estimate lies within its rounding
bound of the limit are worked out in full. The estimate changes the speed and never the answer.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers, Mask

_RECHECK_VALUES = 2**18  # differences held at once while pairs are worked out in full
_ROUNDING = 2.0**-24  # float32's relative error in one operation
_UNDERFLOW = 2.0**-100  # far above all that a product can lose below float32's smallest number
_EVERYTHING = 1e37  # a limit that float32 can hold, and no estimate reaches


def _between_zero_and(
    bound: float, values: NDArray[np.float32], batch: int
) -> Iterator[tuple[Integers, Integers]]:
    """The rows and columns of the few values from 0 to `bound`, in batches."""
    # Read as unsigned integers, positive floats keep their order and negative ones come last.
    bits, top = values.view(np.uint32), np.float32(bound).view(np.uint32)
    rows = np.flatnonzero(bits.min(axis=1) <= top)
    found = np.flatnonzero(bits[rows] <= top)
    for start in range(0, len(found), batch):
        i, j = np.divmod(found[start : start + batch], values.shape[1])
        yield rows[i], j


class Tiles:
    """Points, prepared for comparison with a few others at a time."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        # Rounding grows with the distance from the origin, so move that to the bulk of the data.
        sample = points[:: max(1, len(points) // 63)]
        self._centre = np.sort(sample, axis=0)[len(sample) // 2]
        b = points - self._centre
        self._scale = 1 / max(float(b.max()), -float(b.min()), 1.0)
        b *= self._scale
        self._norms = np.einsum("ij,ij->i", b, b)
        self._terms = np.ones((len(b), b.shape[1] + 2), dtype=np.float32)
        self._terms[:, :-2], self._terms[:, -2] = b, self._norms

    def near(self, queries: Floats, tiles: Sequence[Integers], limit: float) -> Iterator[Mask]:
        """For each tile's points (columns), which are within `limit` of each query (a row)."""
        a = (queries - self._centre) * self._scale
        norms, scaled = np.einsum("ij,ij->i", a, a), min(limit * self._scale**2, _EVERYTHING)
        terms = np.ones((len(a), a.shape[1] + 2), dtype=np.float32)
        terms[:, :-2] = -2 * a
        # A dot product of m terms is off by at most mu / (1 - mu) times the sum of their sizes
        # (Higham 2002, section 3.1), and that sum is at most 2 (|a|^2 + |b|^2) + limit + slack.
        # Here m = d + 2; six more roundings cover the conversions to float32.
        mu, largest = (a.shape[1] + 8) * _ROUNDING, norms.max()
        # Fresh memory for each tile can take longer than the arithmetic.
        memory = np.empty(len(a) * max(map(len, tiles)), dtype=np.float32)
        for chosen in tiles:
            sizes = 2 * (largest + self._norms[chosen].max()) + scaled
            slack = mu / (1 - 2 * mu) * sizes + _UNDERFLOW
            terms[:, -1] = norms - (scaled - slack)
            # By how much each squared distance exceeds the limit less the slack. A pair is surely
            # near if that is at most 0, and surely far if it is above twice the slack.
            excess = memory[: len(a) * len(chosen)].reshape(len(a), -1)
            np.matmul(terms, self._terms.take(chosen, axis=0).T, out=excess)
            near = excess <= 0
            for i, j in _between_zero_and(2 * slack, excess, max(1, _RECHECK_VALUES // a.shape[1])):
                near[i, j] = np.square(queries[i] - self._points[chosen[j]]).sum(axis=1) <= limit
            yield near
