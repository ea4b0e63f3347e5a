"""Growing an ID3 tree: the nine steps of `textbook.id3`, for a whole level of nodes at once."""

import numpy as np

from reprolib.inputs.arrays import Floats, Integers, Mask
from reprolib.inputs.schema import MISSING
from reprolib.trees._nodes import Nodes
from reprolib.trees.splits import SplitSearch, Tests
from reprolib.trees.tree import LEAF, Tree, branches_taken


def grow(
    codes: Integers, values: Floats, labels: Integers, order: Integers, max_depth: int | None
) -> Tree:
    """Split every node until it is pure, is `max_depth` deep, or has rows that are all alike.

    `SplitSearch` explains `codes`, `values` and `order`.
    """
    codes = codes.astype(np.min_scalar_type(-codes.max(initial=0) - 2))  # to stay in the cache
    search, classes = SplitSearch(codes, values, order), int(labels.max()) + 1
    level, parent, branch = Nodes.root(labels), np.array([-1]), np.array([0])
    levels: list[tuple[Integers, Integers, Integers, Integers, Floats, Floats]] = []
    nodes_above = 0
    while len(level):
        tests = _choose_tests(search, level, ~level.pure() & (len(levels) != max_depth))
        levels.append((parent, branch, level.class_counts(classes), *tests))

        children, parent, branch = _split(level, tests, codes, values)
        parent += nodes_above
        nodes_above += len(level)
        level = children
    return Tree(*map(np.concatenate, zip(*levels, strict=True)))


def _choose_tests(search: SplitSearch, level: Nodes, growing: Mask) -> Tests:
    """The best test for the nodes that are `growing`, and LEAF for the others (steps 2 to 4)."""
    slot, (threshold, slack) = np.full(len(level), LEAF), np.full((2, len(level)), np.nan)
    if growing.any():
        slot[growing], threshold[growing], slack[growing] = search.best_tests(level.select(growing))
    return Tests(slot, threshold, slack)


def _split(
    level: Nodes, tests: Tests, codes: Integers, values: Floats
) -> tuple[Nodes, Integers, Integers]:
    """The next level, with each child's parent in this one and its branch (steps 5 to 7)."""
    inner = tests.slot != LEAF
    parents = level.select(inner)
    slots, thresholds = (part[inner].repeat(parents.sizes) for part in tests[:2])
    taken = branches_taken(codes, values, parents.rows, slots, thresholds)
    children, first_rows = parents.divide(
        np.where(taken == MISSING, taken.max(initial=0) + 1, taken)
    )
    return children, np.flatnonzero(inner)[parents.node[first_rows]], taken[first_rows]
