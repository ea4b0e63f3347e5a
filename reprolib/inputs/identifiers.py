"""Telling a column that names rows or individuals from one that measures them.

The values decide, and a column's name only tips the balance. Issued numbers avoid each other,
where measurements would collide. And rows that share an individual's id are alike, while rows with
the next id are strangers; with an age or a dose, the next value is as good as the same one.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import infer_dtype

from reprolib.inputs.arrays import Floats, Integers

_SAYS_ID = re.compile(r"(?i:(^|[\W_])(uu)?id$|^id[\W_])|[a-z]I[dD]$|[编序学工]号")
_SAYS_PERSON = re.compile(r"(?i)^(subject|patient|participant)$")
_SAYS_NUMBER = re.compile(
    r"(?i:^(index|row|#|unnamed: 0|column 0)$|(^|[\W_])(no|nr|number|key|ref)\.?$)|[a-z]N(o|umber)$"
)
_SAYS_KIND = re.compile(r"(?i)type|kind|categor|class|status|level|grade|类")

_FEW_ROWS = 20  # in a shorter table, values that never repeat prove nothing
_SAMPLE = 5000  # rows on which likeness is measured
_WITNESSES = 20  # other columns in which it is measured
_EDGE = 40  # in a wide table, only so many columns at either end are examined unless named as ids


@dataclass(frozen=True)
class Likeness:
    """How much more two rows agree when they share a value: 0 is no more, and 1 is wholly."""

    labels: float  # in their class, compared with any two rows
    labels_beyond_order: float  # the same, compared with rows of neighbouring values
    attributes: float  # in their other attributes, compared with rows of neighbouring values


def _excess(same: Floats, other: Floats, scale: float) -> float:
    """How far pairs of one value differ less than `other` pairs, or 0 if chance explains it."""
    saved = (other - same).reshape(len(same), -1).mean(axis=1)
    clear = saved.mean() > 3.5 * saved.std() / np.sqrt(len(saved))
    return float(saved.mean() / scale) if clear and len(saved) >= 10 and scale else 0.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column of text or whole numbers, which may be an id."""

    name: str
    codes: Integers  # each row's value as its place among the sorted values, or -1 if missing
    values: "pd.Index[Any]"

    @property
    def rows(self) -> int:
        """The number of rows that have a value."""
        return int((self.codes >= 0).sum())

    @cached_property
    def _numbers(self) -> Floats | None:
        return self.values.to_numpy(float) if self.values.dtype.kind in "iuf" else None

    @cached_property
    def _is_words(self) -> bool:
        return self._numbers is None and not all(re.search(r"\d", v) for v in self.values[:50])

    @property
    def _is_age_like(self) -> bool:
        """Small numbers that do not count from 1, as ages and percentages are."""
        return self._numbers is not None and self._numbers[0] != 1 and self._numbers[-1] <= 120

    @property
    def _has_no_gap(self) -> bool:
        return self._numbers is not None and bool((np.diff(self._numbers) == 1).all())

    @property
    def _is_long_code(self) -> bool:
        """Numbers of five or more digits, all of one length, that are not round like prices."""
        numbers = self._numbers
        if numbers is None or numbers[0] < 10_000:
            return False
        one_length = len(f"{numbers[0]:.0f}") == len(f"{numbers[-1]:.0f}")
        return one_length and bool(np.isin(numbers % 10, (0, 9)).mean() < 0.5)

    @property
    def _is_sorted(self) -> bool:
        steps = np.diff(self.codes[self.codes >= 0])
        return bool((steps >= 0).all() or (steps <= 0).all())

    @cached_property
    def _expected_collisions(self) -> float:
        """How many values would coincide, if measurements were crowded as closely as these."""
        if self._numbers is None or len(self._numbers) < 2:
            return 0.0
        gaps = np.diff(self._numbers)
        reach = 5 * max(np.gcd.reduce(gaps.clip(max=2**53).astype(np.int64)), 1)
        within = self._numbers.searchsorted(self._numbers + reach, side="right")
        return float((within - np.arange(1, len(within) + 1)).sum() / 10)

    @property
    def is_named_as_id(self) -> bool:
        """Whether the name speaks for an id. That of a kind, such as product_type_id, does not."""
        person = _SAYS_PERSON.search(self.name) and not self._is_words
        # "patientid" and "paid" end alike, so there the values must look issued as well.
        joined = self.name.lower().endswith("id") and (self._has_no_gap or self._is_long_code)
        says_id = joined or _SAYS_ID.search(self.name)
        return bool(person or (says_id and not _SAYS_KIND.search(self.name)))

    def numbers_rows(self, *, first: bool, named: bool) -> bool:
        """Whether nearly every row has a value of its own, which was issued and not measured."""
        rows, repeats = self.rows, self.rows - len(self.values)
        if repeats > rows / 10:
            return False
        if self.is_named_as_id or (named and _SAYS_NUMBER.search(self.name) and not repeats):
            return True
        if self._numbers is None:
            return rows >= _FEW_ROWS and repeats < rows / 20
        if rows < 10 or (self._is_age_like and self._numbers[0] != 0):
            return False
        if self._expected_collisions >= 7 + 5 * repeats:
            return True
        gaps = np.diff(self._numbers)
        even = np.quantile(gaps, 0.9) <= 2.5 * np.median(gaps)  # a sorted measurement has tails
        if self._is_sorted and not repeats and (first or rows >= _FEW_ROWS) and even:
            return True
        return first and not named and rows >= _FEW_ROWS and self._numbers[0] >= 10_000

    def likeness(self, labels: Integers, others: pd.DataFrame) -> Likeness:
        """Compare rows of one value with rows of the next value, and with any rows."""
        random = np.random.RandomState(0)
        rows = random.permutation(np.flatnonzero(self.codes >= 0))
        rows = rows[self.codes[rows].argsort(kind="stable")]
        codes = self.codes[rows]
        starts = codes.searchsorted(np.arange(len(self.values) + 1))
        left = random.permutation(np.flatnonzero(codes[:-1] == codes[1:]))[:_SAMPLE]
        following = np.where(codes[left] + 1 < len(self.values), codes[left] + 1, codes[left] - 1)
        neighbour = random.randint(starts[following], starts[following + 1])
        pairs = rows[[left, left + 1, neighbour, random.randint(len(rows), size=len(left))]]

        same, beside, anyone = (labels[pairs[1:]] != labels[pairs[0]]).astype(float)
        # Ranks ignore units and outliers. Rows of one class are alike anyway, so take that out.
        ranks = pd.DataFrame(others.to_numpy(float)[pairs.ravel()]).rank(pct=True).fillna(0.5)
        ranks -= ranks.groupby(labels[pairs.ravel()]).transform("mean")
        places = ranks.to_numpy().reshape(4, len(left), -1)
        near, far, usual = np.abs(places[1:] - places[0])
        return Likeness(
            _excess(same, anyone, anyone.mean()),
            _excess(same, beside, anyone.mean()),
            _excess(near, far, usual.mean()) if usual.size else 0.0,
        )

    def names_individuals(self, alike: Likeness) -> bool:
        """Whether rows that share a value are one individual's."""
        count, rows_each = len(self.values), self.rows / len(self.values)
        if self.is_named_as_id:
            many = count >= 10 and (rows_each <= 30 or alike.labels > 0 or alike.attributes > 0)
            return many or rows_each <= 3 or (count >= 4 and alike.attributes >= 0.15)
        if _SAYS_KIND.search(self.name):
            return count >= 30 and alike.attributes >= 0.25 and alike.labels >= 0.8
        if self._is_words:  # towns and products are categories with many rows each
            twice_alike = alike.attributes >= 0.25 and alike.labels >= 0.5 and rows_each <= count
            return count >= 20 and (twice_alike or (alike.labels >= 0.8 and rows_each <= 10))
        if count >= 10 and alike.attributes >= 0.25 and alike.labels >= 0.3:
            return True
        counts_up = self._is_sorted and self._expected_collisions > count / 5
        issued = self._is_long_code or (counts_up and not self._is_age_like)
        one_class = alike.labels_beyond_order >= 0.5 or (issued and alike.labels >= 0.8)
        return count >= 20 and rows_each <= 50 and one_class

    def may_measure(self, alike: Likeness) -> bool:
        """Whether this may be something that an individual keeps, such as an age or an income."""
        if self._numbers is None or self.is_named_as_id or self._is_long_code:
            return False
        if self._is_age_like:
            return not (self._has_no_gap and alike.labels >= 0.9)
        return self._expected_collisions < len(self.values) / 5 and not self._is_sorted


def is_named_as_id(name: str) -> bool:
    """Whether a name alone suggests an id."""
    return name.lower().endswith("id") or bool(_SAYS_ID.search(name) or _SAYS_PERSON.search(name))


def _is_whole(values: ExtensionArray) -> bool:
    numbers = values.to_numpy(float, na_value=np.nan)
    return not (np.isinf(numbers).any() or (np.abs(numbers - numbers.round()) > 0).any())


def _deserves_a_look(sample: ExtensionArray, labels: Integers) -> bool:
    """Whether values hardly repeat in a sample of rows, or mostly bring their class with them."""
    codes, values = sample.factorize()
    if len(values) < 10 or len(values) > 0.9 * (codes >= 0).sum():
        return len(values) >= 10
    codes = codes.astype(np.min_scalar_type(-len(values)))  # short integers sort much faster
    order = codes.argsort(kind="stable")[(codes < 0).sum() :]
    same = np.diff(codes[order]) == 0
    by_chance = 1 - np.square(np.bincount(labels) / len(labels)).sum()
    return bool((np.diff(labels[order])[same] != 0).mean() < 0.8 * by_chance)


def candidates(table: pd.DataFrame, labels: Integers) -> dict[int, Candidate]:
    """The columns that could be ids, by position."""
    found, (rows, width) = {}, table.shape
    # So many rows hold some dozens of pairs of one individual, however the table is ordered.
    size = min(rows, max(1000, int(12 * rows**0.5)))
    sample = np.random.default_rng(0).choice(rows, size, replace=False)
    for position, name in enumerate(map(str, table.columns)):
        if _EDGE <= position < width - _EDGE and not _SAYS_ID.search(name):
            continue
        column = table.iloc[:, position]
        cells = column.array
        if column.dtype.kind == "f" and not (_is_whole(cells[:50]) and _is_whole(cells)):
            continue
        if not (
            rows < _FEW_ROWS
            or is_named_as_id(name)
            or _deserves_a_look(cells[sample], labels[sample])
        ):
            continue
        codes, values = pd.factorize(column)
        if isinstance(values, pd.CategoricalIndex):
            values = values.astype(values.categories.dtype)
        if len(values) >= 2 and infer_dtype(values) in ("integer", "floating", "string"):
            values = values.infer_objects()
            if values.dtype.kind in "iuf" or len(values) < 0.9 * rows:  # sorting text is slow
                order = values.argsort()
                codes, values = np.append(order.argsort(), -1)[codes], values[order]
            found[position] = Candidate(name, codes, values)
    return found


def find_individuals(
    table: pd.DataFrame, labels: Integers, repeating: dict[int, Candidate]
) -> dict[int, bool]:
    """The positions of the columns that say whose row it is, and whether each is surely an id.

    Of the columns that are not named as ids, only the most telling counts: whatever else stays
    the same for an individual, such as an age, tells individuals apart as well.
    """
    tried = {
        position: column
        for position, column in repeating.items()
        if len(column.values) >= (3 if column.is_named_as_id else 10)
        and len(column.values) < column.rows * (1 if column.is_named_as_id else 0.9)
    }
    if not tried:
        return {}
    witnesses = pd.DataFrame(
        {
            position: column if column.dtype.kind in "iuf" else pd.factorize(column)[0]
            for position in range(min(table.shape[1], _WITNESSES))
            for column in [table.iloc[:, position].reset_index(drop=True)]
        }
    ).astype(float)
    named, unnamed = {}, []
    for position, column in tried.items():
        alike = column.likeness(labels, witnesses.drop(columns=position, errors="ignore"))
        if not column.names_individuals(alike):
            continue
        if column.is_named_as_id:
            named[position] = True
        else:
            sure = not column.may_measure(alike)
            unnamed.append((sure, round(alike.labels + alike.attributes, 1), -position))
    if named or not unnamed:
        return named
    sure, _, position = max(unnamed)
    return {-position: sure}
