"""Any table as points, for the methods that measure distance.

A number is scaled so that its training values span [0, 1], and two different categories lie 1
apart. Far outliers are left out of that span, and stay far away. A missing number stands at the
training median, and moves its row away from complete rows by the column's variance: that is what
ignorance adds to a squared distance on average.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from reprolib.inputs.arrays import Floats, Integers, Mask, as_points, row_blocks
from reprolib.inputs.schema import UNSEEN, Categorical, Schema

MOST_CATEGORIES = 100  # a column's rarer values are treated like unseen ones
FAR = 4  # an outlier lies more than so many times the span of the bulk beyond it
_UNKNOWN = -1

Rows = Integers | slice


def _usual_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest value that is no far outlier.

    The bulk is what is left without the outer 2% of the distinct values, and at least one, at each
    end. So a code such as 9999 is an outlier however many rows have it.
    """
    distinct = np.unique(values)
    if len(distinct) < 3:
        return distinct[0], distinct[-1]
    trim = max(1, len(distinct) // 50)
    low, high = distinct[trim], distinct[-1 - trim]
    # So few values have no bulk of their own, and each end is set against all the others.
    bottom, top = (distinct[0], distinct[-1]) if len(distinct) < 6 else (low, high)
    usual = distinct[
        (low - distinct <= FAR * (top - low)) & (distinct - high <= FAR * (high - bottom))
    ]
    return usual[0], usual[-1]


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The rows of a table, attribute by attribute. A category gets its axes only when asked."""

    rows: int
    numbers: dict[int, Floats]  # by the position of the column
    missing: dict[int, tuple[Mask, float]]  # the rows without a number, and what that adds
    categories: dict[int, tuple[NDArray[np.int8], int]]  # each row's axis, and how many there are

    def width(self, attributes: Sequence[int]) -> int:
        """How many axes `points` gives these attributes."""
        return 1 + sum(self.categories[a][1] if a in self.categories else 1 for a in attributes)

    def doubt(self, attributes: Sequence[int], rows: Rows = slice(None)) -> Floats:
        """The squared distance that the unknown values of each row add."""
        total = np.zeros(self.rows)[rows]
        for attribute in attributes:
            if attribute in self.categories:
                total += 0.5 * (self.categories[attribute][0][rows] == _UNKNOWN)
            elif attribute in self.missing:
                total += self.missing[attribute][0][rows] * self.missing[attribute][1]
        return total

    def _axes(self, attribute: int, rows: Rows) -> Floats:
        if attribute in self.numbers:
            return self.numbers[attribute][rows, None]
        axis, count = self.categories[attribute]
        return np.asarray((axis[rows, None] == np.arange(count)) * np.sqrt(0.5))

    def points(self, attributes: Sequence[int], rows: Rows = slice(None)) -> Floats:
        """Some rows, on some attributes. The last axis is the root of `doubt`."""
        doubt = np.sqrt(self.doubt(attributes, rows))[:, None]
        return np.hstack([*(self._axes(attribute, rows) for attribute in attributes), doubt])

    def squared_distances(
        self, attributes: Sequence[int], rows: Rows, other: Self, other_rows: Rows
    ) -> Floats:
        """Those between the `points` of some rows and of others, without building the points."""
        numbers = [attribute for attribute in attributes if attribute in self.numbers]
        ours, theirs = self.points(numbers, rows), other.points(numbers, other_rows)
        ours[:, -1] = np.sqrt(self.doubt(attributes, rows))
        theirs[:, -1] = np.sqrt(other.doubt(attributes, other_rows))
        # Each known category lies a half from the origin, and two that match cancel out.
        matches = np.zeros((len(ours), len(theirs)), dtype=np.int16)
        our_halves, their_halves = np.zeros(len(ours)), np.zeros(len(theirs))
        for attribute in (attribute for attribute in attributes if attribute in self.categories):
            a, b = self.categories[attribute][0][rows], other.categories[attribute][0][other_rows]
            matches += np.where(a == _UNKNOWN, np.int8(UNSEEN), a)[:, None] == b
            our_halves += 0.5 * (a != _UNKNOWN)
            their_halves += 0.5 * (b != _UNKNOWN)
        apart = our_halves[:, None] + their_halves - matches
        return np.asarray(cdist(ours, theirs, "sqeuclidean") + apart)


@dataclass(frozen=True, eq=False)
class Embedding:
    """What the training rows say about the scale of each attribute."""

    schema: Schema
    low: Floats
    span: Floats
    median: Floats
    variance: Floats
    axes: list[NDArray[np.int8]]  # for each category column, the axis of each code from UNSEEN up

    @classmethod
    def learn(cls, table: pd.DataFrame, categorical: Categorical = None) -> Self:
        """Measure the training rows."""
        schema = Schema.learn(table, categorical)
        codes, values = schema.encode(table)
        scales = np.empty((4, values.shape[1]))
        for slot, column in enumerate(values.T):
            known = column[~np.isnan(column)]
            known = as_points(known[:, None])[:, 0] if len(known) else np.zeros(1)
            low, high = _usual_range(known)
            # An attribute that never varied says nothing, and an infinite span keeps it at 0.
            span = high - low if high > low else np.inf
            scaled = (known[(low <= known) & (known <= high)] - low) / span
            scales[:, slot] = low, span, np.median(scaled), scaled.var()
        axes = []
        for text, names in zip(codes.T, schema.categories.values(), strict=True):
            common = pd.Series(text).value_counts().index[:MOST_CATEGORIES].to_numpy()
            axes.append(np.full(len(names) - UNSEEN, _UNKNOWN, dtype=np.int8))
            axes[-1][common - UNSEEN] = np.arange(len(common))
        lows, spans, medians, variances = scales
        return cls(schema, lows, spans, medians, variances, axes)

    def place(self, table: pd.DataFrame) -> Coordinates:
        """The coordinates of any rows."""
        numbers = np.empty((len(self.low), len(table)))
        text = np.empty((len(self.axes), len(table)), dtype=np.int8)
        for rows in row_blocks(*table.shape):
            codes, values = self.schema.encode(table.iloc[rows])
            with np.errstate(over="ignore"):
                scaled = np.clip((values - self.low) / self.span, -1e6, 1e6)
            # Far out, distances grow as logarithms, so that the rounding of the rest stays small.
            near = np.clip(scaled, -FAR, 1 + FAR)
            numbers[:, rows] = (near + np.arcsinh(scaled - near)).T
            for slot, axes in enumerate(self.axes):
                text[slot, rows] = axes[codes[:, slot] - UNSEEN]

        continuous, missing = self.schema.continuous, {}
        for slot in np.flatnonzero(np.isnan(numbers).any(axis=1)).tolist():
            blank = np.isnan(numbers[slot])
            numbers[slot, blank] = self.median[slot]
            missing[continuous[slot]] = blank, float(self.variance[slot])
        categories = zip(self.schema.categories, text, self.axes, strict=True)
        return Coordinates(
            len(table),
            dict(zip(continuous, numbers, strict=True)),
            missing,
            {position: (axis, int(axes.max()) + 1) for position, axis, axes in categories},
        )
