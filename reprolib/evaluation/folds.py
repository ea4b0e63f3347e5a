"""Folds that leak neither the future nor an individual's other rows."""

from typing import Any

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Integers, check_count
from reprolib.inputs.roles import CLOCK, ID, TIME
from reprolib.inputs.text import MISSING_NUMBERS

_PARTS_OF_A_BLOCK = 3  # of its individuals, so that the others' past is left to learn from


def _sort_keys(times: "pd.Index[Any]") -> Any:
    """Values that sort as the times do. Ambiguous dates are read so that the file is in order."""
    if times.dtype.kind in "iufM":
        return times.to_numpy()
    text = times.astype(str)
    if text.str.match(r"\d{4}").all():  # the year comes first, so the order is that of the numbers
        return text.str.replace(r"\d+", lambda digits: digits[0].zfill(6), regex=True).to_numpy()
    readings = [
        pd.to_datetime(text, format="mixed", dayfirst=first, errors="coerce", utc=True)
        for first in (True, False)
    ]
    for reading in readings:
        if reading.is_monotonic_increasing or reading.is_monotonic_decreasing:
            return reading.to_numpy()
    possible = r"(?:1[3-9]|[23]\d)"  # as a day, but not as a month
    day_first = text.str.match(rf"{possible}[-/.]").any()
    month_first = text.str.match(rf"\d\d?[-/.]{possible}[-/.]").any()
    if readings[0].hasnans or not (day_first or month_first or readings[0].equals(readings[1])):
        raise ValueError(
            f"the order of the times in {times.name!r} is unclear; sort the rows by time, write "
            "dates year first, or leave the column out with drop="
        )
    return readings[0 if day_first else 1].to_numpy()


def _keys(X: pd.DataFrame, role: str) -> "list[pd.Index[Any]]":
    """The levels of the index that have this role, and more than one value."""
    roles = X.attrs.get("left_out", {})
    levels = (
        X.index.get_level_values(n)
        for n, name in enumerate(X.index.names)
        if roles.get(name) == role
    )
    return [level for level in levels if level.nunique() > 1]


def time_ranks(X: pd.DataFrame) -> Integers | None:
    """Each row's time as a rank from 0, if the table had a time column."""
    times, clocks = _keys(X, TIME), _keys(X, CLOCK)[:1]
    for column in times:
        if column.hasnans or column.isin(MISSING_NUMBERS).any():
            raise ValueError(
                f"the time {column.name!r} is missing in some rows; fill it in, name another "
                "column with time=, or leave it out with drop="
            )
    keys = [pd.factorize(_sort_keys(column), sort=True)[0] for column in times]
    # Several columns are no problem if they agree, as a year and a date do.
    order = np.lexsort(keys) if keys else np.arange(len(X))
    if any((np.diff(key[order]) < 0).any() for key in keys):
        raise ValueError(
            f"any of {[t.name for t in times]} may order the rows; name one with time="
        )
    for clock in clocks:
        hours = pd.to_datetime(clock, format="mixed", errors="coerce", utc=True)
        if times or hours.is_monotonic_increasing:
            keys.append(pd.factorize(hours, sort=True)[0])
    return (
        np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel() if keys else None
    )


def individuals(X: pd.DataFrame, folds: int) -> "pd.Index[Any] | None":
    """The id column that repeats; of several, the coarsest that has a value for each fold."""
    repeating = [column for column in _keys(X, ID) if not column.is_unique]
    return min(repeating, key=lambda ids: (ids.nunique() < folds, ids.nunique()), default=None)


def safe_folds(X: pd.DataFrame, folds: int, random_state: int = 0) -> Any:
    """A ``cv`` argument for `cross_val_decide` that suits a table from `read_table`.

    If the table had a time column, rows are decided from earlier times alone, and the earliest
    are only learned from. If it had an id that repeats, no row is decided by a model that has
    seen its id. Otherwise the result is just `folds`, which means shuffled, stratified folds.

    >>> from reprolib import load_dataset
    >>> years, _ = load_dataset("ts19_us_interwar")
    >>> [(len(train), len(test)) for train, test in safe_folds(years, 3)]
    [(7, 4), (11, 4), (15, 4)]
    """
    check_count(folds, "the number of folds", 2)
    times, ids = time_ranks(X), individuals(X, folds)
    if times is None and ids is None:
        return folds
    everyone = np.ones(len(X), dtype=bool)
    splits = [(everyone, everyone)]
    if times is not None:
        count = min(folds, int(times.max()))
        size = (times.max() + 1) // (count + 1)
        starts = times.max() + 1 - size * np.arange(count, 0, -1)
        splits = [(times < start, (start <= times) & (times < start + size)) for start in starts]
    if ids is not None:
        who, known = pd.factorize(ids, use_na_sentinel=False)
        parts = folds if times is None else _PARTS_OF_A_BLOCK
        dealt = np.random.RandomState(random_state).permutation(len(known))[who] % parts
        tests = [(train, test & (dealt == part)) for train, test in splits for part in range(parts)]
        splits = [(train & ~np.isin(who, who[test]), test) for train, test in tests]
    usable = [
        (train.nonzero()[0], test.nonzero()[0])
        for train, test in splits
        if train.any() and test.any()
    ]
    if not usable:
        raise ValueError(f"no rows can be held out by {X.index.names}; leave one out with drop=")
    return usable
