"""The candidate densities of a continuous attribute, which the default classifier averages.

In order, they are:

- a bell curve for each class, with one variance for all, on values clipped to Tukey's fences,
  without those far beyond them;
- the same curve on the normal scores of the values' ranks, which suit long tails;
- those two with a variance for each class;
- a histogram of the ranks, which suits several humps and heaps of equal values.

A bell curve is Student's t, so that no single value is overwhelming evidence. Each density is
known only up to a factor that all classes share, which is all that Bayes' rule needs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from reprolib.dynamic.counts import PairCounts
from reprolib.inputs.arrays import Floats, Integers

CANDIDATES = 5
_KNOTS = 100  # quantiles of each class, among which values are ranked
_FENCE = 3.0  # interquartile ranges beyond a quartile: Tukey's "far out"
_FREEDOM = 20  # the degrees of freedom of Student's t
_POOLED_ROWS = 4  # the weight of the pooled variance in a class's own


def _quantiles(ordered: Floats, levels: Floats) -> Floats:
    """Order statistics of each row of `ordered`, which is sorted with its NaNs last."""
    count = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, (levels * count).astype(np.intp), axis=1)


@dataclass(frozen=True)
class Scales:
    """How values become clipped values, normal scores and bins. Attributes run down the rows."""

    knots: Floats  # sorted values to rank among, with NaN last
    low: Floats  # the fences, each of shape (attributes, 1)
    high: Floats
    centre: Floats  # the mean and standard deviation of the clipped knots
    spread: Floats
    bins: int

    @classmethod
    def learn(cls, columns: Floats, labels: Integers) -> Self:
        """From each class's quantiles, so that a rare class is not taken for outliers."""
        parts, lows, highs = [], [], []
        for label in np.unique(labels):
            ordered = np.sort(columns[:, labels == label], axis=1)
            size = min(ordered.shape[1], _KNOTS)
            parts.append(_quantiles(ordered, (np.arange(size) + 0.5) / size))
            lower, upper = _quantiles(ordered, np.array([0.25, 0.75])).T
            lows.append(lower - _FENCE * (upper - lower))
            highs.append(upper + _FENCE * (upper - lower))
        knots = np.sort(np.hstack(parts), axis=1)
        low = np.nan_to_num(np.fmin.reduce(lows))[:, None]
        high = np.nan_to_num(np.fmax.reduce(highs))[:, None]
        clipped = np.where(np.isnan(knots), (low + high) / 2, knots.clip(low, high))
        centre, spread = clipped.mean(axis=1, keepdims=True), clipped.std(axis=1, keepdims=True)
        spread[(low == high) | (spread == 0)] = np.nan
        return cls(knots, low, high, centre, spread, round(2 * len(labels) ** (1 / 3)))

    def apply(self, columns: Floats) -> tuple[Floats, Integers]:
        """Clipped values and normal scores, shape (2, attributes, rows), and each value's bin.

        No two attributes share a bin. A value that is missing, or that belongs to a constant
        attribute, has NaN for both and the bin -1.
        """
        ranks = np.full(columns.shape, np.nan)
        for rank, column, knots in zip(ranks, columns, self.knots, strict=True):
            knots = knots[: knots.searchsorted(np.nan)]
            if len(knots) and knots[0] < knots[-1]:
                rank[:] = knots.searchsorted(column) + knots.searchsorted(column, "right") + 1
                rank /= 2 * len(knots) + 2
        ranks[np.isnan(columns)] = np.nan
        clipped = (columns.clip(self.low, self.high) - self.centre) / self.spread
        reach = _FENCE * (self.high - self.low)  # a value beyond this is a code or a slip
        clipped[(columns < self.low - reach) | (columns > self.high + reach)] = np.nan
        bins = np.floor(ranks * self.bins) + self.bins * np.arange(len(columns))[:, None]
        return np.stack([clipped, ndtri(ranks)]), np.nan_to_num(bins, nan=-1).astype(np.intp)


def _moments(scaled: Floats, labels: Integers, classes: int, known: Integers) -> Floats:
    """Counts, sums and sums of squares, shape (3, 2, attributes, classes, len(known))."""
    moments = np.zeros((3, *scaled.shape[:2], classes, len(known)))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        own, visible = scaled[..., members], members.searchsorted(known)
        present = ~np.isnan(own)
        own[~present] = 0
        for power, terms in enumerate([present, own, own**2]):
            moments[power, :, :, label] = terms.cumsum(axis=-1)[..., visible - 1] * (visible > 0)
    return moments


def _log_student(x: Floats, mean: Floats, variance: Floats) -> Floats:
    tail = np.log1p((x - mean) ** 2 / (_FREEDOM * variance))
    return np.asarray(-0.5 * np.log(variance) - (_FREEDOM + 1) / 2 * tail)


def _log_densities(scaled: Floats, moments: Floats, in_bin: Integers, bins: int) -> Floats:
    """Shape (candidates, attributes, classes, queries), from the counts in each query's bin."""
    count, total, squares = moments
    mean = total / np.maximum(count, 1)
    scatter, freedom = (squares - total * mean).clip(0), (count - 1).clip(0)
    # One imagined row of variance 1 keeps the pooled variance above 0.
    pooled = (scatter.sum(axis=2, keepdims=True) + 1) / (freedom.sum(axis=2, keepdims=True) + 1)
    own = (scatter + _POOLED_ROWS * pooled) / (freedom + _POOLED_ROWS)

    logs = np.zeros((CANDIDATES, *in_bin.shape))
    for places, variance in [(slice(0, 2), pooled), (slice(2, 4), own)]:
        # A mean of few values is itself uncertain. A class with none takes the whole scale.
        variance = np.where(count > 0, variance * (1 + 1 / np.maximum(count, 1)), 1)
        logs[places] = _log_student(scaled[:, :, None], mean, variance)
    sizes = count[1]
    share = (in_bin.sum(axis=1, keepdims=True) + 1) / (sizes.sum(axis=1, keepdims=True) + bins)
    histogram = np.log((in_bin + bins * share) / (sizes + bins))
    logs[4] = np.where(np.isnan(scaled[1, :, None]), 0, histogram)
    logs[np.isnan(logs)] = 0
    return logs


def rolling_log_densities(
    scales: Scales, columns: Floats, labels: Integers, classes: int, rows: Integers
) -> Floats:
    """Shape (candidates, attributes, classes, rows): each of `rows` under the rows before it."""
    scaled, bins = scales.apply(columns)
    in_bin = PairCounts(bins, labels, classes)(bins[:, rows], rows)
    moments = _moments(scaled, labels, classes, rows)
    return _log_densities(scaled[..., rows], moments, in_bin, scales.bins)


class Candidates:
    """The densities of all the rows of `columns`, shape (attributes, rows), for new values."""

    def __init__(self, scales: Scales, columns: Floats, labels: Integers, classes: int) -> None:
        scaled, bins = scales.apply(columns)
        self._scales = scales
        self._moments = _moments(scaled, labels, classes, np.array([len(labels)]))
        cells = (bins * classes + labels)[bins >= 0]
        size = len(columns) * scales.bins * classes
        self._counts = np.bincount(cells, minlength=size).reshape(-1, classes)

    def log_densities(self, columns: Floats) -> Floats:
        """Shape (candidates, attributes, classes, queries)."""
        scaled, bins = self._scales.apply(columns)
        in_bin = np.ascontiguousarray(self._counts[bins].transpose(0, 2, 1))
        return _log_densities(scaled, self._moments, in_bin, self._scales.bins)
