"""Telling attributes from ids and times, and classes from measurements."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_string_dtype

from reprolib.datasets.values import is_time

ID, TIME, EMPTY = "an id", "a time", "empty"
MOST_CLASSES = 50  # more than this, with few rows in each, and a target is questioned

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(index|row|no\.?|#|uuid|unnamed: 0)$)|[a-z]I[dD]$|编号|序号"
)
_STAMP_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)$|日期")
_PERIOD_NAME = re.compile(r"(?i)^(time|year|quarter|month|week|day|period|时间|年份)$")
_FEW_ROWS = 20


def _unrelated(column: "pd.Series[Any]", table: pd.DataFrame) -> bool:
    others = table.drop(columns=[column.name]).select_dtypes("number").head(2000).rank()
    others = others.loc[:, others.nunique() > 1]
    return not (others.corrwith(column.head(2000).rank()).abs() > 0.5).any()


def why_no_attribute(name: str, table: pd.DataFrame, named: bool) -> str | None:
    """ID, TIME or EMPTY if a column should not be learned from; otherwise None."""
    column = table[name].dropna()
    if column.empty:
        return EMPTY
    if _ID_NAME.search(name):
        return ID
    if is_string_dtype(column):
        values = column.unique()
        if all(map(is_time, values[:200])):
            return TIME
        return ID if len(column) >= _FEW_ROWS and len(values) > 0.95 * len(column) else None
    if _STAMP_NAME.search(name):
        return TIME
    if _PERIOD_NAME.search(name) and (
        column.is_monotonic_increasing or column.is_monotonic_decreasing
    ):
        return TIME
    if name != table.columns[0] or not is_integer_dtype(column) or table.shape[1] == 1:
        return None
    if len(column) >= 10 and (column.diff().iloc[1:] == 1).all():
        return ID
    serial = (
        len(column) >= _FEW_ROWS and column.min() >= 10_000 and column.nunique() > 0.9 * len(column)
    )
    return ID if serial and not named and _unrelated(column, table) else None


def looks_like_classes(column: "pd.Series[Any]") -> bool:
    """Whether the values are few enough, and repeat enough, to be labels."""
    distinct, rows = column.nunique(), column.count()
    if is_float_dtype(column) and (column.dropna() % 1 != 0).any():
        return bool(distinct <= min(10, rows / 3))
    return bool(
        distinct <= max(min(MOST_CLASSES, max(rows / 2, 10)), rows / 10 * is_string_dtype(column))
        or distinct <= rows / 100
    )
