"""Telling attributes from ids and times, and classes from measurements."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_integer_dtype, is_string_dtype

from reprolib.inputs.text import MISSING_NUMBERS, is_clock, is_time

ID, TIME, CLOCK, EMPTY = "an id", "a time", "a time of day", "empty"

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


def _role(name: str, table: pd.DataFrame, named: bool) -> str | None:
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


def find_roles(table: pd.DataFrame, y: "pd.Series[Any]", named: bool = True) -> dict[str, str]:
    """The role of each column that should not be learned from."""
    roles = {str(name): _role(str(name), table, named) for name in table}
    return {name: role for name, role in roles.items() if role}


def index_of(table: pd.DataFrame, roles: dict[str, str]) -> "pd.Index[Any] | None":
    """The id and time columns of `table` as an index, or None if `roles` names none."""
    keys = [name for name, role in roles.items() if role in (TIME, CLOCK, ID) and name in table]
    return table.set_index(keys).index if keys else None
