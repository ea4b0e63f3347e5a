"""Points cut into small compact blocks, as the leaves of a k-d tree for each group of points."""

from collections.abc import Iterator

import numpy as np

from reprolib.inputs.arrays import Floats, Integers, Mask

BLOCK = 255  # the most points in a block, so that a count within one fits in a byte
_SAMPLE = 32  # points that choose the axis of a cut
_MARGIN = 1e-9  # far above the relative rounding error of a squared distance


def _leaves(points: Floats, rows: Integers) -> Iterator[Integers]:
    """Halve `rows` along their most spread-out axis until each part is a block."""
    blocks = -(-len(rows) // BLOCK)
    if blocks == 1:
        yield rows
        return
    axis = np.ptp(points[rows[:: max(1, len(rows) // _SAMPLE)]], axis=0).argmax()
    cut = len(rows) * (blocks // 2) // blocks
    rows = rows[points[rows, axis].argpartition(cut)]
    yield from _leaves(points, rows[:cut])
    yield from _leaves(points, rows[cut:])


def _reach(lowest: Floats, highest: Floats, limit: float | Floats) -> tuple[Mask, Mask]:
    """Whether all distances are within `limit`, and failing that whether some may be.

    Along each axis (a row), the differences between the points run from `lowest` to `highest`.
    """
    gap, width = np.maximum(np.maximum(lowest, -highest), 0), np.maximum(highest, -lowest)
    whole = np.einsum("ij,ij->j", width, width) <= limit * (1 - _MARGIN)
    return whole, ~whole & (np.einsum("ij,ij->j", gap, gap) <= limit * (1 + _MARGIN))


class Blocks:
    """Points rearranged block by block. A block holds one group, and the groups come in order."""

    def __init__(self, points: Floats, groups: Integers) -> None:
        order = groups.argsort(kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
        leaves = [leaf for rows in members for leaf in _leaves(points, rows)]
        self.order = np.concatenate(leaves)  # the row that each of our points came from
        self.points = points.take(self.order, axis=0)
        self.sizes = np.array([len(leaf) for leaf in leaves])
        self.starts = self.sizes.cumsum() - self.sizes
        self.block = np.arange(len(leaves)).repeat(self.sizes)  # of each point
        self.low = np.minimum.reduceat(self.points, self.starts)
        self.high = np.maximum.reduceat(self.points, self.starts)

    def __len__(self) -> int:
        return len(self.sizes)

    def span(self, block: int) -> slice:
        """Where the points of a block are."""
        return slice(self.starts[block], self.starts[block] + self.sizes[block])

    def members(self, blocks: Integers) -> Integers:
        """Where the points of several blocks are."""
        sizes = self.sizes[blocks]
        places = (self.starts[blocks] - sizes.cumsum() + sizes).repeat(sizes)
        return np.asarray(places + np.arange(len(places)))

    def reach(self, low: Floats, high: Floats, limit: float | Floats) -> tuple[Mask, Mask]:
        """Which blocks are wholly within `limit` of all of a box, and which may be partly.

        The limit is a squared distance: one for all the blocks, or one for each.
        """
        return _reach((self.low - high).T, (self.high - low).T, limit)

    def reach_points(self, places: Integers, queries: Floats, limit: float) -> tuple[Mask, Mask]:
        """The same for some of our points, and the box round `queries`."""
        axes = np.ascontiguousarray(self.points.take(places, axis=0).T)
        low, high = queries.min(axis=0)[:, None], queries.max(axis=0)[:, None]
        return _reach(axes - high, axes - low, limit)
