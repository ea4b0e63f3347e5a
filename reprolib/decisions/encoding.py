"""Any table as one matrix of numbers, learned without looking at the classes.

A number is centred on its median, divided by its spread and passed through asinh, which is nearly
a straight line in the middle and a logarithm in the tails, so that one far value does no harm. A
missing number is NaN. A category becomes its rank by frequency, and a missing one is a category
like any other. Rare and unseen categories are NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reprolib.inputs.arrays import CELLS_AT_ONCE, Floats, Integers, row_blocks
from reprolib.inputs.schema import UNSEEN, Categorical, Schema

Matrix = NDArray[np.float32]

MOST_CATEGORIES = 1000


def _centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and the distance from it that 4 in 5 of its other values keep."""

    def quantile(columns: Floats, share: float) -> Floats:
        known = (~np.isnan(columns)).sum(axis=0)
        place = (share * np.maximum(known - 1, 0)).astype(np.intp)
        return np.asarray(np.sort(columns, axis=0)[place, np.arange(columns.shape[1])])

    centre = np.nan_to_num(quantile(values, 0.5))
    distance = np.abs(values - centre)
    spread = quantile(np.where(distance > 0, distance, np.nan), 0.8)
    return centre, np.nan_to_num(spread, nan=1.0)


@dataclass(frozen=True, eq=False)
class Encoder:
    """What the training rows say about each column."""

    schema: Schema
    centre: Floats
    spread: Floats
    ranks: list[Matrix]  # for each column of categories, the rank of each code, from UNSEEN up

    @classmethod
    def learn(cls, table: pd.DataFrame, categorical: Categorical = None) -> Self:
        """Measure the training rows, or an even sample of very many."""
        schema = Schema.learn(table, categorical)
        codes, values = schema.encode(table.iloc[:: 1 + table.size // CELLS_AT_ONCE])
        ranks = []
        for column, known in zip(codes.T, schema.categories.values(), strict=True):
            counts = np.bincount(column - UNSEEN, minlength=len(known) - UNSEEN)
            rank = np.argsort(-counts, kind="stable").argsort()
            common = (counts > 1) & (rank < MOST_CATEGORIES)
            ranks.append(np.where(common, rank, np.nan).astype(np.float32))
        return cls(schema, *_centre_and_spread(values), ranks)

    def of_columns(self, columns: Sequence[int]) -> Self:
        """The encoder for a table that has only these columns."""
        old = self.schema
        text = {place: column for place, column in enumerate(columns) if column in old.categories}
        schema = Schema(
            [old.names[column] for column in columns],
            {place: old.categories[column] for place, column in text.items()},
        )
        slots = np.searchsorted(old.continuous, [columns[place] for place in schema.continuous])
        ranks = dict(zip(old.categories, self.ranks, strict=True))
        kept = [ranks[column] for column in text.values()]
        return type(self)(schema, self.centre[slots], self.spread[slots], kept)

    @property
    def categories(self) -> Integers:
        """How many categories each column has; 0 for a column of numbers."""
        sizes = np.zeros(len(self.schema.names), dtype=np.intp)
        sizes[list(self.schema.categories)] = [max(1, np.isfinite(r).sum()) for r in self.ranks]
        return sizes

    def encode(self, table: pd.DataFrame) -> Matrix:
        """The matrix of any rows, with the columns of `table`."""
        matrix = np.empty(table.shape, dtype=np.float32)
        for rows in row_blocks(*table.shape):
            codes, values = self.schema.encode(table.iloc[rows])
            with np.errstate(over="ignore"):
                scaled = np.clip((values - self.centre) / self.spread, -1e6, 1e6)
            matrix[rows, self.schema.continuous] = np.arcsinh(scaled)
            for slot, position in enumerate(self.schema.categories):
                matrix[rows, position] = self.ranks[slot][codes[:, slot] - UNSEEN]
        return matrix
