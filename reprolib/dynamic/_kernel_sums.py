"""Logarithms of sums of Gaussian kernels, log sum_j exp(-r (x - v_j)^2), in bounded memory.

The rate r is 1 / (2 h^2) for a width h. A direct sum is taken relative to its nearest kernel, so it
keeps its precision however far x lies from every v_j. Many sums over the same centres are read
from a Chebyshev series instead, in linear time: this is a fast Gauss transform. The reference for
both is `reprolib.textbook.dynamic_bayes.log_density`.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.chebyshev import chebpts1, chebvander

from reprolib.inputs.arrays import Floats, Integers

LEAST_LOG = -1e300  # stands for minus infinity, and can still be added and subtracted
_NEGLIGIBLE = 37.0  # exp(-37) is below the rounding error of 1
_FLOOR = -44.0  # an exponent too low to matter; arithmetic is slow where it underflows
_SQUARINGS = 4  # in a row, which take exp(_FLOOR) to just above underflow
_TILE = 2**15  # distances that stay in the processor's cache
_NEIGHBOURS = 48  # queries that share one window of centres
_DEGREE = 15  # of the series within a cell, which is then exact to rounding error
_REACH = 7  # cells; a kernel that is further away is below exp(-49)
_LEAST_MEAN = 1e-6  # of the kernels: a smaller one would show the series' rounding error


def _kernels(excess: Floats, rate: Floats | float, out: Floats) -> Floats:
    """Each kernel relative to the nearest, exp(-rate * excess), written into `out`."""
    np.multiply(excess, -rate, out=out)
    return np.exp(np.maximum(out, _FLOOR, out=out), out=out)


def _squarable(rates: Floats) -> list[bool]:
    """For each step, whether its kernels are to be found as the squares of the next step's.

    The search for shapes halves the rate at each step, and a square costs far less than an exp.
    """
    steps = rates.shape[1]
    doubled = np.abs(rates[:, :-1] - 2 * rates[:, 1:]) <= 1e-14 * rates[:, :-1]
    return [
        (steps - 1 - step) % (_SQUARINGS + 1) > 0 and bool(doubled[:, step].all())
        for step in range(steps)
    ]


def prefix_sums(x: Floats, centres: Floats, visible: Integers, rates: Floats) -> Floats:
    """Each query's sum over its first `visible` centres, at several rates.

    `x` is (attributes, queries); `centres` is (attributes, n), with NaN for a missing one; `rates`
    and the result are (attributes, rates, queries). A sum over no centre is finite but meaningless.
    """
    result, squarable = np.zeros(rates.shape), _squarable(rates)
    centres = centres[:, : visible.max()]
    centres = np.where(np.isnan(centres), np.inf, centres)
    size = max(centres.shape[1], 1)
    height = min(max(_TILE // size, 1), len(visible))
    depth = max(_TILE // (size * height), 1)
    for top in range(0, len(visible), height):
        rows = slice(top, top + height)
        shared, reach = visible[rows].min(), visible[rows].max()
        hidden = np.arange(shared, reach) >= visible[rows, None]
        for left in range(0, len(x) if reach else 0, depth):
            columns = slice(left, left + depth)
            squares = x[columns, rows, None] - centres[columns, None, :reach]
            np.square(squares, out=squares)
            np.copyto(squares[..., shared:], np.inf, where=hidden)
            nearest = squares.min(axis=-1)
            nearest[np.isinf(nearest)] = 0
            squares -= nearest[..., None]
            kernels, ones = np.empty_like(squares), np.ones(reach)
            for step in reversed(range(rates.shape[1])):
                rate = rates[columns, step, rows]
                if squarable[step]:
                    np.square(kernels, out=kernels)
                else:
                    _kernels(squares, rate[..., None], out=kernels)
                result[columns, step, rows] = np.log(kernels @ ones) - rate * nearest
    return result


def _window_sums(x: Floats, centres: Floats, rate: float) -> Floats:
    """The direct sums for sorted `x` over all the sorted `centres`.

    Kernels that together fall below the rounding error of the nearest one are skipped.
    """
    above = centres.searchsorted(x).clip(max=len(centres) - 1)
    below = np.maximum(above - 1, 0)
    nearest = np.minimum((x - centres[below]) ** 2, (x - centres[above]) ** 2)
    reach = np.sqrt(nearest + (_NEGLIGIBLE + np.log(len(centres))) / rate)
    first = np.minimum(centres.searchsorted(x - reach), below)
    last = np.maximum(centres.searchsorted(x + reach), above + 1)

    total = np.empty(len(x))
    height = int(np.clip(2 * _TILE // (last - first).max(), 1, _NEIGHBOURS))
    for top in range(0, len(x), height):
        rows = slice(top, top + height)
        squares = x[rows, None] - centres[first[rows].min() : last[rows].max()]
        np.square(squares, out=squares)
        squares -= nearest[rows, None]
        total[rows] = _kernels(squares, rate, out=squares) @ np.ones(squares.shape[1])
    return np.asarray(np.log(total) - rate * nearest)


def _kernel_coefficients() -> Floats:
    """The kernel between two cells as a Chebyshev series in the places of centre and query.

    There is a row for each (offset of the centre's cell, degree in the centre), and a column for
    each degree in the query. A place within a cell runs from -1 to 1.
    """
    nodes, offsets = chebpts1(_DEGREE + 1), np.arange(-_REACH, _REACH + 1)
    kernel = np.exp(-((offsets[:, None, None] + (nodes[:, None] - nodes) / 2) ** 2))
    interpolate = np.linalg.inv(chebvander(nodes, _DEGREE))
    return np.asarray(interpolate @ kernel @ interpolate.T).reshape(-1, _DEGREE + 1)


_KERNEL = _kernel_coefficients()


def _in_cells(points: Floats) -> tuple[Integers, Floats]:
    """Each point's cell of width 1, and the Chebyshev polynomials at its place in that cell."""
    cells = points.astype(np.intp)
    return cells, np.asarray(chebvander(2 * (points - cells) - 1, _DEGREE), dtype=np.float64)


def _series_sums(x: Floats, centres: Floats) -> Floats:
    """The sums of exp(-(x - v)^2) over the sorted `centres`. No argument is below 0."""
    sources, at_centres = _in_cells(centres)
    targets, at_queries = _in_cells(x)
    occupied, starts = np.unique(sources, return_index=True)
    moments = np.zeros((max(sources[-1], targets.max()) + 1 + 2 * _REACH, _DEGREE + 1))
    moments[occupied + _REACH] = np.add.reduceat(at_centres, starts)
    around = sliding_window_view(moments.ravel(), len(_KERNEL))[:: _DEGREE + 1]
    series = around @ _KERNEL
    return np.asarray(np.einsum("ij,ij->i", series.take(targets, axis=0), at_queries))


def full_sums(x: Floats, centres: Floats, rate: float) -> Floats:
    """The sums for `x` over all the sorted `centres`, of which there is at least one."""
    unit = np.sqrt(rate)  # a cell is 1 / unit wide
    sources = (centres - centres[0]) * unit + _REACH
    totals = np.zeros(len(x))
    if sources[-1] < len(centres):  # with more cells than centres, the direct sums are short
        targets = (x - centres[0]) * unit + _REACH
        totals = _series_sums(targets.clip(0, sources[-1] + _REACH), sources)
    small = totals < _LEAST_MEAN * len(centres)
    logs = np.log(np.where(small, 1, totals))
    if small.any():
        distinct, places = np.unique(x[small], return_inverse=True)
        logs[small] = _window_sums(distinct, centres, rate)[places]
    return np.asarray(logs)
