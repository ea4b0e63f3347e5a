"""The tuned search of columns with at most 16 values, which need no sorting.

Each value is written as a row of zeros and ones, a byte each. Adding up the rows of a group counts
its values, and one addition of 64-bit words adds eight bytes. `splits` explains f, and the entropy
left by a test.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reprolib.inputs.arrays import Floats, Integers
from reprolib.trees._nodes import GAIN_TOLERANCE, Nodes, entropy_left, n_log_n, run_adder

WIDTHS = (2, 4, 8, 16)  # the bytes of one value
ROW_BYTES = 256  # of all the columns that are counted together

_BYTE = 255
_PACKED_AT_ONCE = 2**16
_F_OF_TWO_BYTES = np.add.outer(n_log_n(_BYTE), n_log_n(_BYTE)).ravel()


def _pack(codes: list[NDArray[Any]], patterns: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """For each row, the patterns of its codes in words. Blank columns fill up the last word."""
    width = patterns.shape[1]
    padded = np.zeros((len(codes) + -len(codes) % max(8 // width, 1), len(codes[0])), np.int8)
    padded[: len(codes)] = codes
    packed = np.empty((*padded.T.shape, width), dtype=np.uint8)
    step = _PACKED_AT_ONCE // len(padded)
    for start in range(0, len(packed), step):
        part = slice(start, start + step)
        patterns.take(padded.T[part], axis=0, out=packed[part], mode="wrap")
    return packed.reshape(len(packed), -1).view(np.uint64)


def _count(packed: NDArray[np.uint64], nodes: Nodes) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sums of the bytes over each node and over each group, in the least type that fits."""
    groups, dtype = nodes.group_starts, np.min_scalar_type(nodes.sizes.max())
    if dtype == np.uint8:
        by_group = run_adder(groups, nodes.rows, len(packed)) @ packed
    else:  # add up in pieces, so that no byte overflows
        pieces = np.sort(np.append(groups, np.arange(0, len(nodes.rows), _BYTE)))
        by_piece = (run_adder(pieces, nodes.rows, len(packed)) @ packed).view(np.uint8)
        add_pieces = run_adder(pieces.searchsorted(groups), np.arange(len(pieces)), len(pieces))
        by_group = add_pieces @ by_piece.astype(dtype).view(np.uint64)
    return (nodes.add_groups @ by_group).view(dtype), by_group.view(dtype)


class FewCategories:
    """Columns of categories. A value has a 1 in its own place, and a missing one in the last."""

    def __init__(self, codes: list[NDArray[Any]], width: int, f: Floats) -> None:
        self._columns, self._width, self._f = len(codes), width, f
        self._packed = _pack(codes, np.eye(width, dtype=np.uint8))

    def _sum_f(self, counts: NDArray[Any]) -> Floats:
        """The sum of f over each column's values."""
        if counts.dtype == np.uint8:
            terms, step = _F_OF_TWO_BYTES.take(counts.view(np.uint16)), self._width // 2
        else:
            terms, step = self._f.take(counts), self._width
        return reduce(np.add, (terms[:, place::step] for place in range(step)))

    def search(self, nodes: Nodes) -> tuple[Floats, int]:
        """The entropy left at each node by each column. Categories have no cut."""
        by_node, by_group = map(self._sum_f, _count(self._packed, nodes))
        left = entropy_left(self._f, nodes, by_node, nodes.add_groups @ by_group)
        return left[:, : self._columns], 0


class FewNumbers:
    """Continuous columns, as ranks from 1, with 0 for a missing value.

    A value of rank r has a 1 in each of the first r places. So place t counts the values that lie
    above a cut after rank t, and place 0 all that are known.
    """

    def __init__(self, ranks: list[NDArray[Any]], width: int, f: Floats) -> None:
        self._columns, self._width, self._f = len(ranks), width, f
        self._packed = _pack(ranks, np.tri(width + 1, width, -1, dtype=np.uint8))

    def _sum_f(self, counts: NDArray[Any], sizes: Integers) -> Floats:
        """The sum of f over the three branches of each cut: at most, above and missing."""
        known = counts[:, :: self._width].repeat(self._width, axis=1)
        terms: Floats = self._f.take(known - counts) + self._f.take(counts)
        if (counts[:, :: self._width] < sizes[:, None]).any():
            terms += self._f.take(sizes[:, None] - known)
        return terms

    def search(self, nodes: Nodes) -> tuple[Floats, Integers]:
        """The entropy left at each node by each column's best cut, and the rank that it follows."""
        by_node, by_group = _count(self._packed, nodes)
        of_branches = self._sum_f(by_node, nodes.sizes)
        of_classes = nodes.add_groups @ self._sum_f(by_group, nodes.group_sizes)
        left = entropy_left(self._f, nodes, of_branches, of_classes)
        left = left.reshape(len(nodes), -1, self._width)[:, : self._columns]
        least = reduce(np.minimum, left.T).T
        enough = least + GAIN_TOLERANCE * nodes.sizes[:, None]
        return least, (left <= enough[:, :, None]).argmax(axis=2)
