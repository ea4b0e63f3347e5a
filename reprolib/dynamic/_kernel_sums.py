"""Logarithms of sums of Gaussian kernels, log sum_j exp(-r (x - v_j)^2), in bounded memory.

The rate r is 1 / (2 h^2) for a width h. Each sum is taken relative to its nearest kernel, so it
keeps its precision however far x lies from every v_j.
"""

import numpy as np

from reprolib.inputs.arrays import Floats, Integers

LEAST_LOG = -1e300  # stands for minus infinity, and can still be added and subtracted
_NEGLIGIBLE = 37.0  # exp(-37) is below the rounding error of 1
_FLOOR = -100.0  # exp is slow where it underflows
_TILE = 2**15  # distances that stay in the processor's cache
_NEIGHBOURS = 48  # queries that share one window of centres


def _relative_sum(excess: Floats, rate: Floats | float, work: Floats) -> Floats:
    """The sum of exp(-rate * excess) along the last axis. `work` is overwritten."""
    np.multiply(excess, -rate, out=work)
    work[work < _FLOOR] = _FLOOR
    return np.asarray(np.exp(work, out=work) @ np.ones(work.shape[-1]))


def prefix_sums(x: Floats, centres: Floats, visible: Integers, rates: Floats) -> Floats:
    """Each query's sum over its first `visible` centres, at several rates.

    `x` is (attributes, queries); `centres` is (attributes, n), with NaN for a missing one; `rates`
    and the result are (attributes, rates, queries). A sum over no centre is finite but meaningless.
    """
    result = np.zeros(rates.shape)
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
            work = np.empty_like(squares)
            for step in range(rates.shape[1]):
                rate = rates[columns, step, rows]
                total = _relative_sum(squares, rate[..., None], work)
                result[columns, step, rows] = np.log(total) - rate * nearest
    return result


def window_sums(x: Floats, centres: Floats, rate: float) -> Floats:
    """The sums for sorted `x` over all the sorted `centres`, of which there is at least one.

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
        total[rows] = _relative_sum(squares, rate, squares)
    return np.asarray(np.log(total) - rate * nearest)
