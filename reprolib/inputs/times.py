"""Recognising the column that says when each row was recorded, and putting its values in order."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from reprolib.inputs.arrays import Integers
from reprolib.inputs.text import MISSING_NUMBERS, is_clock, is_time

TIME, CLOCK, DATE = "a time", "a time of day", "a date that does not order the rows"

_STAMP_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp|ts)$|日期")
_PERIOD_NAME = re.compile(r"(?i)^(time|timestamp|year|quarter|month|week|day|period|时间|年份)$")
_BIRTH_NAME = re.compile(r"(?i)birth|born|dob|出生|生日")
_TIME_KINDS = ("datetime64", "datetime", "date", "period")
_SAMPLE = 200


def _is_personal(name: str, column: "pd.Series[Any]") -> bool:
    """Whether dates are scattered over a lifetime in no order, as dates of birth are."""
    sample = column.iloc[:: max(1, len(column) // _SAMPLE)].astype(str)
    years = np.array([int(year[0]) for text in sample if (year := re.search(r"\d{4}", text))])
    if _BIRTH_NAME.search(name):
        return not len(years) or bool(np.ptp(years) > 2)
    if name == "None" or _STAMP_NAME.search(name) or _PERIOD_NAME.search(name):
        return False
    if not len(years) or np.ptp(years) < 25:
        return False
    monthly = sample.str.replace(r"\d{4}", "", regex=True).nunique() <= 13
    return bool(abs(np.corrcoef(np.arange(len(years)), years)[0, 1]) < 0.5 and not monthly)


def time_role(name: str, dtype: Any, table: pd.DataFrame, position: int) -> str | None:
    """TIME, CLOCK or DATE for a column of `table` that holds such values; otherwise None."""
    if dtype.kind in "iuf" and not (_STAMP_NAME.search(name) or _PERIOD_NAME.search(name)):
        return None
    column = table.iloc[:, position]
    if (
        isinstance(first := next(iter(column.iloc[:1]), None), str)
        and first.isalpha()
        and (first not in MISSING_NUMBERS)
    ):
        return None  # most columns of text
    column = column.dropna()
    if dtype.kind in "iuf":
        # A date as a number is a day of Excel's, a 20240131, or a count of seconds: all are large.
        if _STAMP_NAME.search(name) and column.min() >= 10_000:
            return DATE if _BIRTH_NAME.search(name) else TIME
        in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
        return TIME if _PERIOD_NAME.search(name) and in_order else None
    if infer_dtype(column.iloc[:_SAMPLE]) not in _TIME_KINDS:
        seen = column.iloc[: 25 * _SAMPLE].astype(str).unique()[:_SAMPLE]
        texts = [text for text in seen if text not in MISSING_NUMBERS]
        if not texts or not all(map(is_time, texts)):
            return None
        if all(map(is_clock, texts)):
            return CLOCK
    return DATE if _is_personal(name, column) else TIME


def _sort_keys(times: "pd.Index[Any]") -> Any:
    """Values that sort as the times do. Ambiguous dates are read so that the file is in order."""
    if isinstance(times, pd.CategoricalIndex):
        if not all(is_time(str(time)) for time in times.categories[:_SAMPLE]):
            return times.codes
        times = times.astype(times.categories.dtype)
    if infer_dtype(times) != "string":
        return times
    if times.str.match(r"\d{4}").all():  # the year comes first, so the order is that of the numbers
        return times.str.replace(r"\d+", lambda digits: digits[0].zfill(6), regex=True)
    readings = [
        pd.to_datetime(times, format="mixed", dayfirst=first, errors="coerce", utc=True)
        for first in (True, False)
    ]
    for reading in readings:
        if reading.is_monotonic_increasing or reading.is_monotonic_decreasing:
            return reading
    possible = r"(?:1[3-9]|[23]\d)"  # as a day, but not as a month
    day_first = times.str.match(rf"{possible}[-/.]").any()
    month_first = times.str.match(rf"\d\d?[-/.]{possible}[-/.]").any()
    if readings[0].hasnans or not (day_first or month_first or readings[0].equals(readings[1])):
        raise ValueError(
            f"the order of the times in {times.name!r} is unclear; sort the rows by time, write "
            "dates year first, or leave the column out with drop="
        )
    return readings[0 if day_first else 1]


def rank_times(
    times: "Sequence[pd.Index[Any]]", clocks: "Sequence[pd.Index[Any]]" = ()
) -> Integers | None:
    """Each row's time as a rank from 0, from columns of dates and of times of day."""
    keys = []
    for column in times:
        if column.hasnans or column.isin(MISSING_NUMBERS).any():
            raise ValueError(
                f"the time {column.name!r} is missing in some rows; fill it in, name another "
                "column with time=, or leave it out with drop="
            )
        local, distinct = pd.factorize(column)
        keys.append(pd.factorize(_sort_keys(distinct.rename(column.name)), sort=True)[0][local])
    # Several columns are no problem if they agree, as a year and a date do.
    if keys and (np.diff(np.array(keys)[:, np.lexsort(keys)]) < 0).any():
        raise ValueError(
            f"any of {[t.name for t in times]} may order the rows; name one with time="
        )
    for clock in clocks[:1]:
        hours = pd.to_datetime(clock.astype(str), format="mixed", errors="coerce", utc=True)
        if times or hours.is_monotonic_increasing:
            keys.append(pd.factorize(hours, sort=True)[0])
    if not keys:
        return None
    return np.asarray(pd.DataFrame(np.array(keys).T).groupby([*range(len(keys))]).ngroup())
