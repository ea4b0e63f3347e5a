"""An ID3 tree as flat arrays, grown and walked a level at a time, without recursion."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.schema import MISSING
from reprolib.trees.splits import GAIN_TOLERANCE, Columns, Nodes, midpoint, run_lengths, run_starts

LEAF = -1
AT_MOST, ABOVE = 0, 1  # the branches of a cut, beside MISSING

_BATCH_ROWS = 2**14  # nodes are split in batches of about this many rows, to bound memory


def _branches(
    codes: Integers, values: Floats, rows: Integers, slots: Integers, thresholds: Floats
) -> Integers:
    """The branch that each row takes at a test of the column in its slot."""
    categories = codes.shape[1]
    if not values.size:
        return _pick(codes, rows, slots).astype(np.intp)
    number = _pick(values, rows, np.maximum(slots - categories, 0))
    side = np.where(np.isnan(number), MISSING, number > thresholds)
    if not categories:
        return side
    return np.where(slots < categories, _pick(codes, rows, np.minimum(slots, categories - 1)), side)


def _pick(table: NDArray[Any], rows: Integers, columns: Integers) -> NDArray[Any]:
    """``table[rows, columns]``, faster for a table that is stored column by column."""
    if table.flags.f_contiguous:
        return table.T.take(columns * len(table) + rows)
    return np.asarray(table[rows, columns])


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in breadth-first order. A branch that no training row took has no node.

    A *slot* numbers the columns as `Schema.encode` returns them: the categories first.
    """

    parent: Integers  # -1 for the root
    branch: Integers  # that leads to the node: a category's code, AT_MOST, ABOVE or MISSING
    counts: Integers  # shape (nodes, classes)
    slot: Integers  # that the node tests, or LEAF
    threshold: Floats  # of a cut; -inf if it only tells known from missing
    slack: Floats  # from the threshold to the nearest training value
    stride: int  # above the number of branches of any test, a missing and an unseen one included

    def reach(self, codes: Integers, values: Floats) -> Integers:
        """The node at which each row stops: a leaf, or a node that has no branch for it."""
        keys = self.parent * self.stride + self.branch % self.stride  # ascending
        reached = np.zeros(len(codes), dtype=np.intp)
        rows = np.arange(len(codes))
        while len(rows := rows[self.slot[reached[rows]] != LEAF]):
            node = reached[rows]
            branch = _branches(codes, values, rows, self.slot[node], self.threshold[node])
            wanted = node * self.stride + branch % self.stride
            child = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            found = keys[child] == wanted
            rows = rows[found]
            reached[rows] = child[found]
        return reached

    def majority(self, nodes: Integers) -> Integers:
        """The commonest class at each node. Its parent settles a tie, and so on up to the root."""
        votes = self.counts[nodes]
        leading = votes == votes.max(axis=1, keepdims=True)
        tied, judge = np.arange(len(nodes)), nodes
        while (unsettled := (leading[tied].sum(axis=1) > 1) & (judge > 0)).any():
            tied, judge = tied[unsettled], self.parent[judge[unsettled]]
            votes = np.where(leading[tied], self.counts[judge], -1)
            leading[tied] = votes == votes.max(axis=1, keepdims=True)
        return np.asarray(leading.argmax(axis=1))


def _batches(nodes: Nodes) -> Iterator[Nodes]:
    edges = np.append(0, nodes.sizes.cumsum())
    for first, last in pairwise([*run_starts(edges[:-1] // _BATCH_ROWS), len(nodes.sizes)]):
        part = slice(edges[first], edges[last])
        yield Nodes(nodes.rows[part], nodes.labels[part], nodes.sizes[first:last])


def _best_tests(columns: Columns, nodes: Nodes, order: Integers) -> tuple[Integers, Floats, Floats]:
    """Each node's slot, threshold and slack. `order` has the slots in the table's order."""
    splits = columns.splits(nodes)
    gain = splits.gain.T[order]
    best = gain.max(axis=0)
    slot = np.where(best > -np.inf, order[(gain >= best - GAIN_TOLERANCE).argmax(axis=0)], LEAF)
    threshold, slack = np.full((2, len(slot)), np.nan)
    categories = len(order) - splits.below.shape[1]
    cuts = np.flatnonzero(slot >= categories)
    below, above = (side[cuts, slot[cuts] - categories] for side in (splits.below, splits.above))
    threshold[cuts], slack[cuts] = midpoint(below, above), above / 2 - below / 2
    return slot, threshold, slack


def grow(
    codes: Integers, values: Floats, labels: Integers, order: Integers, max_depth: int | None
) -> Tree:
    """Split every node until it is pure, is `max_depth` deep, or has rows that are all alike."""
    classes = int(labels.max()) + 1
    stride = int(codes.max(initial=ABOVE)) + 3
    codes = codes.astype(np.min_scalar_type(-stride))  # so that more of them stay in the cache
    columns = Columns(codes, values, classes)
    rows = _stable_order(labels)
    level = Nodes(rows, labels[rows], np.array([len(rows)]))
    parent, branch, first = np.array([-1]), np.array([0]), 0
    levels: list[tuple[Integers, Integers, Integers, Integers, Floats, Floats]] = []
    while count := len(level.sizes):
        counts = np.bincount(level.node * classes + level.labels, minlength=count * classes)
        slot, (threshold, slack) = np.full(count, LEAF), np.full((2, count), np.nan)
        ends = level.sizes.cumsum()
        mixed = level.labels[ends - level.sizes] != level.labels[ends - 1]
        if len(levels) != max_depth and mixed.any():
            rows = level.rows[mixed.repeat(level.sizes)]
            batches = _batches(Nodes(rows, labels[rows], level.sizes[mixed]))
            tests = zip(*(_best_tests(columns, batch, order) for batch in batches), strict=True)
            slot[mixed], threshold[mixed], slack[mixed] = map(np.concatenate, tests)
        levels.append((parent, branch, counts.reshape(count, classes), slot, threshold, slack))

        split = np.flatnonzero(slot != LEAF)
        sizes, rows = level.sizes[split], level.rows[(slot != LEAF).repeat(level.sizes)]
        taken = _branches(
            codes, values, rows, slot[split].repeat(sizes), threshold[split].repeat(sizes)
        )
        keys = np.arange(0, len(split) * stride, stride).repeat(sizes) + taken
        keys[taken == MISSING] += stride
        sorter = _stable_order(keys)  # so each child's rows stay sorted by class
        starts = run_starts(keys[sorter])
        eldest, rows = sorter[starts], rows[sorter]
        parent, branch = first + split[keys[eldest] // stride], taken[eldest]
        level = Nodes(rows, labels[rows], run_lengths(starts, len(rows)))
        first += count
    parent, branch, counts, slot, threshold, slack = map(np.concatenate, zip(*levels, strict=True))
    return Tree(parent, branch, counts, slot, threshold, slack, stride)


def _stable_order(keys: Integers) -> Integers:
    """NumPy sorts keys of one or two bytes by radix, several times faster."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0))).argsort(kind="stable")
