"""A fitted tree as rules, one for each leaf, and the probabilities at its leaves."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Floats, Integers

Operator = Literal["=", "<=", ">", "in", "outside", "is missing", "is known"]

_CASTING_VOTE = 1e-9


def class_shares(counts: Integers, winners: Integers) -> Floats:
    """Each row of `counts` as shares. In a tie its winner leads by 1e-9, so argmax finds it."""
    votes, places = counts.astype(np.float64), (np.arange(len(counts)), winners)
    tied = (counts == counts[places][:, None]).sum(axis=1) > 1
    votes[places] += tied * _CASTING_VOTE * np.maximum(counts.sum(axis=1), 1)
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def column_label(name: Hashable) -> str:
    """A column's name, or x0, x1, ... for a column that has only a position."""
    return f"x{name}" if isinstance(name, int) else str(name)


def short_number(value: float, slack: float) -> str:
    """`value` to four digits, or to as many more as keep it within a tenth of `slack`.

    >>> short_number(1 / 3, 0.1), short_number(20240101.5, 0.5)
    ('0.3333', '20240101.5')
    """
    texts = (f"{value:.{digits}g}" for digits in range(4, 17))
    close = (text for text in texts if abs(float(text) - value) <= slack / 10)
    return repr(float(next(close, value))).removesuffix(".0")


@dataclass(frozen=True)
class Condition:
    """One test on the way to a leaf.

    `column` is the column's name, or its position in an array, which is printed as x0, x1, ...
    `value` is a category for "=", the exact threshold for "<=" and ">", the ends of a closed
    interval for "in" and "outside", and otherwise None. `shown` is the value as it is printed.
    """

    column: Hashable
    operator: Operator
    value: Any = None
    shown: str = field(default="", repr=False, compare=False)

    @property
    def test(self) -> str:
        """The condition without its column, as on the edge of a drawn tree."""
        return f"{self.operator} {self.shown}" if self.shown else self.operator

    def __str__(self) -> str:
        return f"{column_label(self.column)} {self.test}"


@dataclass(frozen=True)
class Rule:
    """A leaf: the `conditions` from the root down, and the class `label` that it predicts.

    `counts` has, for every class, the number of training rows that meet all the conditions.
    """

    conditions: tuple[Condition, ...]
    label: Any
    counts: dict[Any, int]

    @property
    def rows(self) -> int:
        """How many training rows the rule covers."""
        return sum(self.counts.values())

    @property
    def correct(self) -> int:
        """How many of them have its label."""
        return self.counts[self.label]

    @property
    def premise(self) -> str:
        """The conditions as text; "always" for a tree that is one leaf."""
        return " and ".join(map(str, self.conditions)) or "always"

    def __str__(self) -> str:
        premise = f"if {self.premise} then" if self.conditions else self.premise
        return f"{premise} {self.label} ({self.correct} of {self.rows})"


class Rules(tuple[Rule, ...]):
    """A tuple of `Rule`, in the order of the leaves. Printing it gives a line for each."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, numbered from 1, with columns conditions, class, rows, correct."""
        return pd.DataFrame(
            [(rule.premise, rule.label, rule.rows, rule.correct) for rule in self],
            pd.RangeIndex(1, len(self) + 1, name="rule"),
            ["conditions", "class", "rows", "correct"],
        )
