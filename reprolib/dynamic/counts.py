"""Probabilities from counts, with one added to each.

Every estimate takes `known`: for each query, how many rows from the top it may learn from. Only
the classes and the categories of those rows take part, so later rows have no effect.
"""

import numpy as np

from reprolib.inputs.arrays import Floats, Integers


class PairCounts:
    """How often each class came with each value. A negative value is missing.

    `values` is one column, or has shape (columns, rows) if no two columns share a value.
    """

    def __init__(self, values: Integers, labels: Integers, classes: int) -> None:
        self._stride = len(labels) + 1
        self._classes = np.arange(classes)[:, None]
        keys = (values * classes + labels) * self._stride + np.arange(len(labels))
        self._keys = np.sort(keys[values >= 0])

    def __call__(self, values: Integers, known: Integers) -> Integers:
        """The counts of `values`, shape (..., classes, queries); 0 for a missing one."""
        low = (values[..., None, :] * len(self._classes) + self._classes) * self._stride
        return np.asarray(self._keys.searchsorted(low + known) - self._keys.searchsorted(low))


class Chain:
    """p(c[t] | c[t-1]), given each row's class and the class before it (-1 for none)."""

    def __init__(self, previous: Integers, labels: Integers, classes: int) -> None:
        self._steps = PairCounts(previous, labels, classes)
        self._sizes = PairCounts(np.zeros_like(labels), labels, classes)

    def probabilities(self, previous: Integers, known: Integers) -> Floats:
        """Shape (classes, queries). Without a previous class, the classes' frequencies.

        >>> chain = Chain(np.array([-1, 0, 0, 0]), np.array([0, 0, 0, 1]), 2)
        >>> chain.probabilities(np.array([0, 0]), np.array([3, 4])).T.tolist()
        [[1.0, 0.0], [0.6, 0.4]]
        """
        sizes = self._sizes(np.zeros_like(known), known)
        counts = np.where(previous < 0, sizes, self._steps(previous, known)) + (sizes > 0)
        return np.asarray(counts / counts.sum(axis=0))


class Categories:
    """p(x | c) for one discrete attribute."""

    def __init__(self, codes: Integers, labels: Integers, classes: int) -> None:
        self._pairs = PairCounts(codes, labels, classes)
        self._sizes = PairCounts(np.minimum(codes, 0), labels, classes)
        values, first = np.unique(codes, return_index=True)
        self._arrivals = np.sort(first[values >= 0])

    def log_probabilities(self, codes: Integers, known: Integers) -> Floats:
        """Shape (classes, queries); 0 for a value that is missing or has not occurred."""
        counts = self._pairs(codes, known)
        totals = self._sizes(np.zeros_like(known), known) + self._arrivals.searchsorted(known)
        return np.where(counts.any(axis=0), np.log((counts + 1) / np.maximum(totals, 1)), 0.0)
