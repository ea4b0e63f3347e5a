"""Tests: the columns that are bought together, and what they cost."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Floats
from reprolib.inputs.names import column_position

Prices = Mapping[Any, float] | None


def _position(column: Hashable, names: list[Hashable], places: dict[Hashable, int]) -> int:
    try:
        return places[column] if column in places else column_position(column, names)
    except ValueError as error:
        raise ValueError(f"prices: {error}") from None


@dataclass(frozen=True, eq=False)
class PriceList:
    """The free columns and the tests, with columns by position."""

    free: list[int]
    tests: list[list[int]]
    prices: Floats

    @classmethod
    def read(cls, prices: Prices, names: list[Hashable]) -> Self:
        """Check a user's prices. A key is a column, or a tuple of the columns of one test."""
        if not isinstance(prices, Mapping | pd.Series | None):
            raise ValueError(f"prices must be a dict from columns to prices; found {prices!r}")
        priced: dict[tuple[int, ...], float] = {}
        seen: set[int] = set()
        uses = Counter(names)
        places = {name: place for place, name in enumerate(names) if uses[name] == 1}
        for key, price in () if prices is None else prices.items():
            if not isinstance(price, Real) or not 0 <= float(price) < math.inf:
                raise ValueError(
                    f"the price of {key!r} must be a finite number and not negative; "
                    f"found {price!r}"
                )
            several = isinstance(key, tuple) and key not in names
            test = tuple(_position(column, names, places) for column in (key if several else [key]))
            for column in test:
                if column in seen:
                    raise ValueError(f"prices has the column {names[column]!r} twice")
                seen.add(column)
            if price > 0 and test:
                priced[test] = float(price)
        tests = sorted(priced)
        free = sorted(set(range(len(names))).difference(*tests))
        return cls(free, [list(test) for test in tests], np.array([priced[t] for t in tests]))

    def columns(self, tests: Sequence[int]) -> list[int]:
        """The columns that are known after `tests`, in the order of reading."""
        return self.free + [column for test in tests for column in self.tests[test]]

    def price(self, columns: Sequence[int]) -> float:
        """What the tests cost that yield any of `columns`."""
        read = set(columns)
        return float(self.prices[[not read.isdisjoint(test) for test in self.tests]].sum())
