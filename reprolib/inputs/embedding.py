"""Any table as points, for the methods that measure distance.

A number is scaled so that its training values span [0, 1], and two different categories lie 1
apart. A missing number stands at the training median, and moves its row away from complete rows
by the column's variance: that is what ignorance adds to a squared distance on average.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Floats, Integers, as_points
from reprolib.inputs.schema import Categorical, Schema

MOST_CATEGORIES = 100  # a column's rarer values are treated like unseen ones
_FARTHEST = 1e6  # a new value this many ranges away has no neighbours, however much farther it is


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The rows of a table, attribute by attribute."""

    axes: list[Floats]  # for each attribute, shape (rows, its axes)
    doubt: Floats  # shape (rows, attributes): the squared distance that an unknown value adds

    def points(self, attributes: Sequence[int], rows: Integers | slice = slice(None)) -> Floats:
        """Some rows, on some attributes."""
        doubt = self.doubt[rows][:, attributes].sum(axis=1, keepdims=True)
        return np.hstack(
            [*(self.axes[attribute][rows] for attribute in attributes), np.sqrt(doubt)]
        )


@dataclass(frozen=True, eq=False)
class Embedding:
    """What the training rows say about the scale of each attribute."""

    schema: Schema
    low: Floats
    span: Floats
    median: Floats
    variance: Floats
    common: list[Integers]  # for each category column, the codes that have an axis

    @classmethod
    def learn(cls, table: pd.DataFrame, categorical: Categorical = None) -> Self:
        """Measure the training rows."""
        schema = Schema.learn(table, categorical)
        codes, values = schema.encode(table)
        values = np.where(np.isnan(values).all(axis=0), 0, values)
        if values.size:
            as_points(np.nan_to_num(values))
        low = np.nanmin(values, axis=0)
        span = np.nanmax(values, axis=0) - low
        scaled = (values - low) / np.where(span > 0, span, 1)
        common = [
            pd.Series(column).value_counts().index[:MOST_CATEGORIES].to_numpy()
            for column in codes.T
        ]
        # An attribute that never varied says nothing, and an infinite span keeps it at 0.
        span = np.where(span > 0, span, np.inf)
        return cls(
            schema, low, span, np.nanmedian(scaled, axis=0), np.nanvar(scaled, axis=0), common
        )

    def place(self, table: pd.DataFrame) -> Coordinates:
        """The coordinates of any rows."""
        codes, values = self.schema.encode(table)
        axes: dict[int, Floats] = {}
        doubt = np.zeros(table.shape)

        missing = np.isnan(values)
        with np.errstate(over="ignore"):
            scaled = np.clip((values - self.low) / self.span, -_FARTHEST, _FARTHEST)
        scaled = np.where(missing, self.median, scaled)
        doubt[:, self.schema.continuous] = missing * self.variance
        for slot, position in enumerate(self.schema.continuous):
            axes[position] = scaled[:, slot, None]

        for position, column, common in zip(
            self.schema.categories, codes.T, self.common, strict=True
        ):
            matches = column[:, None] == common
            axes[position] = matches * np.sqrt(0.5)
            doubt[:, position] = 0.5 * ~matches.any(axis=1)
        return Coordinates([axes[position] for position in range(table.shape[1])], doubt)
