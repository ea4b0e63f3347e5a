"""Which pairs of points are near, exactly, one small tile of pairs at a time.

Two points are near when the sum of their squared float64 differences is at most a limit. Working
that out for every pair is slow, so a float32 matrix product estimates a whole tile through
|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and only the pairs whose estimate lies within its rounding
bound of the limit are worked out in full. The estimate changes the speed and never the answer.
"""

import numpy as np

from reprolib.inputs.arrays import Floats, Integers, Mask

_RECHECK_VALUES = 2**18  # differences held at once while pairs are worked out in full
_ROUNDING = 2.0**-24  # float32's relative error in one operation
_UNDERFLOW = 2.0**-100  # far above all that a product can lose below float32's smallest number
_EVERYTHING = 1e37  # a limit that float32 can hold, and no estimate reaches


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
        self._terms = np.column_stack([b, self._norms, np.ones(len(b))]).astype(np.float32)

    def near(self, queries: Floats, chosen: Integers, limit: float) -> Mask:
        """Which pairs of a query (a row) and a `chosen` point (a column) are within `limit`."""
        a = (queries - self._centre) * self._scale
        norms, scaled = np.einsum("ij,ij->i", a, a), min(limit * self._scale**2, _EVERYTHING)
        # A dot product of m terms is off by at most mu / (1 - mu) times the sum of their sizes
        # (Higham 2002, section 3.1), and that sum is at most 2 (|a|^2 + |b|^2) + limit + slack.
        # Here m = d + 2; six more roundings cover the conversions to float32.
        mu = (a.shape[1] + 8) * _ROUNDING
        sizes = 2 * (norms.max() + self._norms[chosen].max()) + scaled
        slack = mu / (1 - 2 * mu) * sizes + _UNDERFLOW
        terms = np.column_stack([-2 * a, np.ones(len(a)), norms - scaled + slack])
        excess = terms.astype(np.float32) @ self._terms.take(chosen, axis=0).T

        # A pair is surely near if its excess is at most 0, and surely far if it is above twice the
        # slack. Read as unsigned integers, positive floats keep their order and negative ones come
        # last, so a single comparison finds the pairs in between.
        near: Mask = excess <= 0
        bits, doubt = excess.view(np.uint32), np.float32(2 * slack).view(np.uint32)
        rows = np.flatnonzero(bits.min(axis=1) <= doubt)
        pairs = np.flatnonzero(bits[rows] <= doubt)
        step = max(1, _RECHECK_VALUES // a.shape[1])
        for start in range(0, len(pairs), step):
            i, j = np.divmod(pairs[start : start + step], len(chosen))
            differences = queries[rows[i]] - self._points[chosen[j]]
            near[rows[i], j] = np.square(differences).sum(axis=1) <= limit
        return near
