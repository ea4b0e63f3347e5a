"""Three ways to choose the intervals of a context tree.

Each takes `points`, shape (d, n), with a row for each node, and a mask of the `good` examples, and
gives the closed interval of each node as an array of shape (d, 2).
"""

import numpy as np

from reprolib.inputs.arrays import Floats, Integers, Mask
from reprolib.trees._nodes import GAIN_TOLERANCE, run_starts
from reprolib.trees.gain import gain_of_counts
from reprolib.trees.splits import midpoint

WIDENING = 3  # in mean gaps between the good values


def inside(points: Floats, intervals: Floats) -> Mask:
    """Whether each node's interval holds each example, shape (d, n)."""
    return (intervals[:, :1] <= points) & (points <= intervals[:, 1:])


def chain_gain(hits: Integers, false_hits: Integers, good: Mask) -> Floats:
    """The gain of accepting so many good and other examples; 0 if that favours the others."""
    goods = np.count_nonzero(good)
    others = len(good) - goods
    accepted = np.stack([hits, false_hits], axis=-1)
    gain = gain_of_counts(np.stack([accepted, np.array([goods, others]) - accepted], axis=-2))
    return np.where(hits * others > false_hits * goods, gain, 0.0)


def _to_midpoints(values: Floats, low: float, high: float, nth: int = 1) -> tuple[float, float]:
    """Move each edge half way to the `nth` value outside, or to infinity if there is none."""

    def upwards(values: Floats, edge: float) -> float:
        outside = values[values > edge]
        if len(outside) < nth:
            return np.inf
        return float(midpoint(edge, np.partition(outside, nth - 1)[nth - 1]))

    return -upwards(-values, -low), upwards(values, high)


def pure_chain(points: Floats, good: Mask) -> Floats:
    """At each node in turn, the best interval that keeps every good example.

    With those kept, the gain grows with each other example shut out, so the best interval is the
    span of the good values. Only the examples that reach a node place its edges.
    """
    intervals, reach = np.empty((len(points), 2)), np.ones(len(good), dtype=bool)
    for node, values in enumerate(points):
        low, high = values[good].min(), values[good].max()
        intervals[node] = _to_midpoints(values[reach], low, high)
        reach &= (low <= values) & (values <= high)
    return intervals


def parent_slopes(points: Floats, good: Mask) -> Floats:
    """The least-squares slope of each point on the one before, over the good examples.

    It is 0 for the first point, and after a point that does not vary.
    """
    shifted = points[:, good] - points[:, good.argmax(), None]  # a constant becomes exactly 0
    centred = shifted - shifted.mean(axis=1, keepdims=True)
    spread, together = (centred[:-1] ** 2).sum(axis=1), (centred[:-1] * centred[1:]).sum(axis=1)
    return np.append(0.0, together / np.where(spread > 0, spread, np.inf))


def best_interval(values: Floats, labels: Mask, good: Mask) -> tuple[float, float, float]:
    """The ends and gain of the best interval of sorted `values`, of which `labels` are good.

    All the other examples of `good` count as rejected. The gain is convex in the numbers of good
    and other examples accepted, so it peaks at a corner of their convex hull. Each corner is the
    interval of greatest weighted sum, which one pass finds; trying all pairs of ends would take
    quadratic time. Of equal gains, the fewest examples win.
    """
    edges = np.append(run_starts(values), len(values))
    hits = np.append(0, labels.cumsum())[edges]
    false_hits = edges - hits
    corners = [(0, 0, 0, 0), (int(hits[-1]), int(false_hits[-1]), 0, len(edges) - 1)]
    sides = [(corners[0], corners[1])]
    while sides:
        near, far = sides.pop()
        reward, cost = far[1] - near[1], far[0] - near[0]
        score = reward * hits - cost * false_hits
        rise = score - np.minimum.accumulate(score)
        stop = int(rise.argmax())
        if rise[stop] > reward * near[0] - cost * near[1]:
            start = int(score[:stop].argmin())
            accepted = int(hits[stop] - hits[start]), int(false_hits[stop] - false_hits[start])
            corners.append(corner := (*accepted, start, stop))
            sides += [(near, corner), (corner, far)]
    table = np.array(sorted(corners[1:]))
    gains = chain_gain(table[:, 0], table[:, 1], good)
    best = (gains >= gains.max() - GAIN_TOLERANCE).argmax()
    part = slice(edges[table[best, 2]], edges[table[best, 3]])
    low, high = values[part][labels[part]][[0, -1]]
    return low, high, gains[best]


def refined_chain(points: Floats, good: Mask) -> Floats:
    """Start from the spans of the good values, and choose each node's interval again in turn.

    A choice maximises the gain of the whole chain over all examples. Rounds end when one adds no
    gain, and the intervals are then widened.
    """
    intervals = np.column_stack([points[:, good].min(axis=1), points[:, good].max(axis=1)])
    passes = inside(points, intervals)
    failures = (~passes).sum(axis=0)
    orders = points.argsort(axis=1)
    before, gain = -1.0, 0.0
    while gain > before + GAIN_TOLERANCE:
        before = gain
        for node, (values, order) in enumerate(zip(points, orders, strict=True)):
            failures -= ~passes[node]
            rows = order[failures[order] == 0]
            low, high, gain = best_interval(values[rows], good[rows], good)
            intervals[node], passes[node] = (low, high), (low <= values) & (values <= high)
            failures += ~passes[node]
    return _widened(points, good, intervals)


def _widened(points: Floats, good: Mask, intervals: Floats) -> Floats:
    """Move each edge out by `WIDENING` mean gaps between the accepted good values.

    A sample's span falls short of its source's. But an outlier or a long tail inflates the mean
    gap, so an edge stops half way to the third example that its node alone rejects. A span of one
    value has no gaps, and moves out to the midpoints.
    """
    passes = inside(points, intervals)
    failures = (~passes).sum(axis=0)
    gaps = max(int(np.count_nonzero(good & (failures == 0))) - 1, 1)
    widened = np.empty_like(intervals)
    for node, (low, high) in enumerate(intervals):
        if margin := WIDENING * (high - low) / gaps:
            lowest, highest = _to_midpoints(points[node, failures == 1], low, high, nth=3)
            widened[node] = max(low - margin, lowest), min(high + margin, highest)
        else:
            widened[node] = _to_midpoints(points[node], low, high)
    return widened
