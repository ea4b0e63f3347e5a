"""The information gain of every column at many nodes at once.

With f(n) = n log2 n, a set of n rows of which n_k are in class k has

    n * entropy = f(n) - sum_k f(n_k),

its *disorder* below. So gains need only counts and a table of f. Columns of few categories are
counted by adding up one-hot rows; all others by sorting.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.schema import MISSING

GAIN_TOLERANCE = 1e-12  # gains that are this close are equal

_WIDTHS = (2, 4, 8, 16)  # the bytes of one one-hot value
_BANK_BYTES = 256  # of a one-hot row: more columns make another bank
_BYTE = 255
_SORTED_AT_ONCE = 2**16


def n_log_n(counts: NDArray[Any]) -> Floats:
    """f(n) for each count, with f(0) = 0."""
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


_OF_TWO_BYTES = np.add.outer(*[n_log_n(np.arange(_BYTE + 1))] * 2).ravel()


def run_starts(values: NDArray[Any]) -> Integers:
    """Where each run of equal values begins."""
    new = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=new[1:])
    return new.nonzero()[0]


def run_lengths(starts: Integers, total: int) -> Integers:
    """The lengths of runs that begin at `starts` and fill `total` places."""
    return np.asarray(np.concatenate([starts[1:], [total]]) - starts)


def midpoint(low: Any, high: Any) -> Floats:
    """Half way from `low` to `high`; `low` itself if no float lies between them."""
    middle = low / 2 + high / 2
    return np.asarray(np.where(middle < high, middle, low))


def _adder(starts: Integers, total: int) -> Any:
    """The matrix that adds up runs of rows: far faster than `np.add.reduceat` on short runs."""
    edges = np.append(starts, total).astype(np.int32)
    entries = np.ones(total, dtype=np.uint8), np.arange(total, dtype=np.int32), edges
    return csr_array(entries, shape=(len(starts), total))


@dataclass(frozen=True, eq=False)
class Nodes:
    """Some nodes' rows, sorted by node and then by class. No node is empty."""

    rows: Integers
    labels: Integers  # of those rows
    sizes: Integers

    @cached_property
    def node(self) -> Integers:
        """The node of each row, counted from 0."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def groups(self) -> Integers:
        """Where each group, the rows of one class in one node, begins."""
        return run_starts(self.node * (self.labels.max() + 1) + self.labels)

    @cached_property
    def first_groups(self) -> Integers:
        """Where each node begins among the groups."""
        return run_starts(self.node[self.groups])


@dataclass(frozen=True, eq=False)
class Splits:
    """For each node and column: the gain, -inf if the node's rows all agree in the column.

    A continuous column is cut between the values `below` and `above`, which have a place for each
    such column. `below` is -inf if it is only split into known and missing values.
    """

    gain: Floats
    below: Floats
    above: Floats


class Columns:
    """A training table, laid out for counting.

    `codes` and `values` are those of `Schema.encode`. Columns are numbered in that order: the
    categories first.
    """

    def __init__(self, codes: Integers, values: Floats, classes: int) -> None:
        self._codes, self._classes = codes.T, classes
        self._f = n_log_n(np.arange(len(codes) + 1))

        widths = codes.max(axis=0).astype(np.intp) + 1 + (codes.min(axis=0) == MISSING)
        kinds = np.searchsorted(_WIDTHS, widths)
        self._wide = np.flatnonzero(kinds == len(_WIDTHS))
        self._banks = [
            (columns, width, self._one_hot(columns, width))
            for kind, width in enumerate(_WIDTHS)
            for columns in _blocks(np.flatnonzero(kinds == kind), _BANK_BYTES // width)
        ]

        # Rank 0 is a missing value; -inf stands in for it.
        self._ranks = np.empty(values.T.shape, dtype=np.intp)
        self._ranked = np.full((values.shape[1], len(values) + 1), -np.inf)
        for slot, column in enumerate(values.T):
            distinct, rank = np.unique(column, return_inverse=True)
            self._ranked[slot, 1 : len(distinct) + 1] = distinct
            self._ranks[slot] = np.where(np.isnan(column), 0, rank + 1)

    def _one_hot(self, columns: Integers, width: int) -> NDArray[np.uint64]:
        """A byte for each value of each column, a missing one last, packed eight to a word."""
        small = np.zeros((-(-len(columns) * width // 8) * 8 // width, len(self._f) - 1), np.int8)
        for place, column in enumerate(columns):
            small[place] = self._codes[column]
        hot = np.empty((*small.T.shape, width), dtype=np.uint8)
        step = _SORTED_AT_ONCE // len(small)
        for start in range(0, len(hot), step):
            part = slice(start, start + step)
            np.eye(width, dtype=np.uint8).take(small.T[part], axis=0, out=hot[part], mode="wrap")
        return hot.reshape(len(hot), -1).view(np.uint64)

    def splits(self, nodes: Nodes) -> Splits:
        """The best split of each node by each column."""
        f, count, categories = self._f, len(nodes.sizes), len(self._codes)
        after = np.empty((count, categories + len(self._ranks)))
        below, above = np.empty((2, count, len(self._ranks)))
        for columns, width, hot in self._banks:
            after[:, columns] = self._by_adding(nodes, width, hot)[:, : len(columns)]
        step = max(_SORTED_AT_ONCE // len(nodes.rows), 1)
        for columns in _blocks(self._wide, step):
            after[:, columns] = self._by_sorting(nodes, columns)
        for slots in _blocks(np.arange(len(self._ranks)), step):
            after[:, categories + slots], low, high = self._by_cutting(nodes, slots)
            below[:, slots], above[:, slots] = self._ranked[slots, low], self._ranked[slots, high]

        in_groups = f[run_lengths(nodes.groups, len(nodes.rows))]
        before = f[nodes.sizes] - np.add.reduceat(in_groups, nodes.first_groups)
        return Splits((before[:, None] - after) / nodes.sizes[:, None], below, above)

    def _disorder(self, sizes: Integers, of_values: Floats, of_cells: Floats) -> Floats:
        """From the sums of f over values and over (value, class); infinite for a single value."""
        # Splitting off even one row lowers the sum over values by 2 or more.
        return np.where(of_values > self._f[sizes, None] - 1, np.inf, of_values - of_cells)

    def _by_adding(self, nodes: Nodes, width: int, hot: NDArray[np.uint64]) -> Floats:
        """The disorder left by narrow columns. One addition of words counts eight values."""
        words = hot.take(nodes.rows, axis=0)
        by_node = _adder(nodes.first_groups, len(nodes.groups))
        if nodes.sizes.max() <= _BYTE:
            cells = _adder(nodes.groups, len(words)) @ words
            cells, values = cells.view(np.uint16), (by_node @ cells).view(np.uint16)
            table, terms = _OF_TWO_BYTES, width // 2
        else:  # add up in pieces, so that no byte overflows
            pieces = np.union1d(nodes.groups, np.arange(0, len(words), _BYTE))
            parts = (_adder(pieces, len(words)) @ words).view(np.uint8)
            cells = np.add.reduceat(parts, pieces.searchsorted(nodes.groups), dtype=np.intp)
            values = by_node @ cells
            table, terms = self._f, width

        def by_column(counts: NDArray[Any]) -> Floats:
            summands = table.take(counts)
            return reduce(np.add, (summands[:, term::terms] for term in range(terms)))

        return self._disorder(nodes.sizes, by_column(values), by_node @ by_column(cells))

    def _cells(self, nodes: Nodes, codes: Integers) -> tuple[Integers, ...]:
        """The (column, node, code, class) that occur, in order, with how many rows each has.

        Column and node come as one number, the *test*, which runs through the nodes first.
        """
        count, span = len(nodes.sizes), int(codes.max()) + 1
        tests = np.arange(0, len(codes) * count, count)[:, None] + nodes.node
        keys = ((tests * span + codes) * self._classes + nodes.labels).ravel()
        keys.sort()
        starts = run_starts(keys)
        cells = keys[starts]
        values = cells // self._classes
        tests = values // span
        labels, sizes = cells - values * self._classes, run_lengths(starts, len(keys))
        return tests, run_starts(values), values - tests * span, labels, sizes

    def _by_sorting(self, nodes: Nodes, columns: Integers) -> Floats:
        """The disorder left by columns of many categories."""
        codes = self._codes[columns[:, None], nodes.rows].astype(np.intp) - MISSING
        tests, values, _, _, sizes = self._cells(nodes, codes)

        def total(test: Integers, counts: Integers) -> Floats:
            return np.add.reduceat(self._f[counts], run_starts(test)).reshape(len(columns), -1).T

        of_values = total(tests[values], np.add.reduceat(sizes, values))
        return self._disorder(nodes.sizes, of_values, total(tests, sizes))

    def _by_cutting(self, nodes: Nodes, slots: Integers) -> tuple[Floats, Integers, Integers]:
        """The disorder left by the best cut of continuous columns, and the ranks beside it."""
        block = self._ranks[slots[0] : slots[-1] + 1].take(nodes.rows, axis=1)
        tests, values, ranks, labels, sizes = self._cells(nodes, block)
        ranks, firsts = ranks[values], run_starts(tests[values])
        lengths, ends = run_lengths(firsts, len(values)), np.append(values[1:], len(sizes)) - 1
        lasts, missing = firsts + lengths - 1, ranks[firsts] == 0

        def of_branches(counts: Integers) -> Floats:
            """The sum of f over the three branches, for a cut after each value."""
            running = counts.cumsum()[ends]
            start = np.append(0, running[lasts[:-1]])
            known = np.where(missing, running[firsts], start)
            left, right = running - known.repeat(lengths), running[lasts].repeat(lengths) - running
            absent = self._f[known - start].repeat(lengths)
            return np.asarray(self._f[left] + self._f[right] + absent)

        disorder = of_branches(sizes)
        for label in np.flatnonzero(np.bincount(labels)):
            disorder -= of_branches(sizes * (labels == label))
        disorder[lasts] = np.inf
        least = np.minimum.reduceat(disorder, firsts)
        enough = least + GAIN_TOLERANCE * np.tile(nodes.sizes, len(slots))
        good = np.flatnonzero(disorder <= enough.repeat(lengths))
        cuts = good[good.searchsorted(firsts)]
        low, high = ranks[cuts], ranks[np.minimum(cuts + 1, lasts)]
        shape = len(slots), -1
        return least.reshape(shape).T, low.reshape(shape).T, high.reshape(shape).T


def _blocks(items: Integers, size: int) -> Iterator[Integers]:
    return (items[start : start + size] for start in range(0, len(items), size))
