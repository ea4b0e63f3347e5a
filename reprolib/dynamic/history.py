"""Labelled rows in time order, and what the rows before each one say about it."""

from dataclasses import dataclass

import numpy as np

from reprolib.dynamic.counts import Categories, Chain
from reprolib.dynamic.densities import Densities
from reprolib.inputs.arrays import Floats, Integers

BLOCK = 2**21  # log densities to hold at a time


@dataclass(frozen=True)
class Terms:
    """The logarithms of the factors of eq. 2 for some rows, each learned from the rows before."""

    fixed: Floats  # (classes, rows): transition and categories; -inf for a class not yet seen
    shaped: Floats  # (continuous attributes, shapes, classes, rows), less the largest class's
    labels: Integers  # the true classes


class History:
    """Encoded rows. `previous` is the class before each row, or -1 where there is none."""

    def __init__(
        self,
        codes: Integers,
        values: Floats,
        labels: Integers,
        previous: Integers,
        *,
        kernel: bool,
    ) -> None:
        self.codes, self.values = codes, values.copy()
        self.labels, self.previous = labels, previous
        self.classes = int(labels.max()) + 1
        self.chain = Chain(previous, labels, self.classes)
        self.categories = [Categories(column, labels, self.classes) for column in codes.T]
        self.densities = Densities(values, labels, self.classes, kernel=kernel)

    def terms(self, start: int, stop: int, shapes: Floats) -> Terms:
        """The terms of the rows from `start`, at least 1, to before `stop`."""
        rows = np.arange(start, stop)
        with np.errstate(divide="ignore"):
            fixed = np.log(self.chain.probabilities(self.previous[rows], rows))
        seen = np.isfinite(fixed)
        for attribute, codes in zip(self.categories, self.codes[rows].T, strict=True):
            fixed += attribute.log_probabilities(codes, rows)
        shaped = self.densities.log_densities(self.values[rows], rows, shapes)
        shaped -= shaped.max(axis=2, keepdims=True, where=seen, initial=-np.inf)
        return Terms(fixed, shaped, self.labels[rows])
