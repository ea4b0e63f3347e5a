"""Telling attributes from ids and times, and classes from measurements."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_string_dtype

from reprolib.datasets.values import MISSING_NUMBERS, is_clock, is_time

ID, TIME, CLOCK, EMPTY = "an id", "a time", "a time of day", "empty"
MOST_CLASSES = 50  # more numbers than this, with few rows for each, are questioned as a target

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(index|row|no\.|#|uuid|unnamed: 0|subject|patient|participant)$)"
    r"|^No$|[a-z]I[dD]$|[编序学工]号"
)
_STAMP_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp|ts)$|日期")
_PERIOD_NAME = re.compile(r"(?i)^(time|timestamp|year|quarter|month|week|day|period|时间|年份)$")
_FEW_ROWS = 20


def _unrelated(column: "pd.Series[Any]", table: pd.DataFrame) -> bool:
    others = table.drop(columns=[column.name]).select_dtypes("number").head(2000).rank()
    others = others.loc[:, others.nunique() > 1]
    return not (others.corrwith(column.head(2000).rank()).abs() > 0.5).any()


def _of_text(column: "pd.Series[Any]") -> str | None:
    values = [value for value in column.unique() if value not in MISSING_NUMBERS]
    if values and all(map(is_clock, values[:200])):
        return CLOCK
    if values and all(map(is_time, values[:200])):
        return TIME
    return ID if len(column) >= _FEW_ROWS and len(values) > 0.95 * len(column) else None


def why_no_attribute(name: str, table: pd.DataFrame, named: bool) -> str | None:
    """ID, TIME, CLOCK or EMPTY if a column should not be learned from; otherwise None."""
    column = table[name].dropna()
    if column.empty:
        return EMPTY
    if is_string_dtype(column):
        return ID if _ID_NAME.search(name) else _of_text(column)
    if column.dtype.kind not in "iuf":
        return None
    if _ID_NAME.search(name) and (column % 1 == 0).all():
        return ID
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    # A date as a number is a day of Excel's, a 20240131, or a count of seconds: all are large.
    if (_STAMP_NAME.search(name) and column.min() >= 10_000) or (
        _PERIOD_NAME.search(name) and in_order
    ):
        return TIME
    if name != table.columns[0] or not is_integer_dtype(column) or table.shape[1] == 1:
        return None
    counts_up = len(column) >= 10 and (column.diff().iloc[1:] == 1).all()
    if counts_up or (named and name == "column 0" and column.is_unique):  # as pandas writes it
        return ID
    serial = (
        len(column) >= _FEW_ROWS and column.min() >= 10_000 and column.nunique() > 0.9 * len(column)
    )
    return ID if serial and not named and _unrelated(column, table) else None


def looks_like_classes(column: "pd.Series[Any]") -> bool:
    """Whether the values are few enough, and repeat enough, to be labels."""
    distinct, rows = column.nunique(), column.count()
    if is_string_dtype(column):
        return bool(distinct <= max(10, rows / 2))
    if is_float_dtype(column) and (column.dropna() % 1 != 0).any():
        return bool(distinct <= min(10, rows / 3))
    return bool(distinct <= max(10, min(MOST_CLASSES, rows / 8), rows / 100))
