"""Folds that leak neither the future nor an individual's other rows."""

from typing import Any

import numpy as np
import pandas as pd

from reprolib.datasets.roles import ID, TIME
from reprolib.inputs.arrays import Integers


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
    if any(reading.is_monotonic_increasing for reading in readings):
        return pd.RangeIndex(len(text)).to_numpy()
    if any(reading.is_monotonic_decreasing for reading in readings):
        return -pd.RangeIndex(len(text)).to_numpy()
    possible = r"(?:1[3-9]|[23]\d)"  # as a day, but not as a month
    day_first = text.str.match(rf"{possible}[-/.]").any()
    month_first = text.str.match(rf"\d\d?[-/.]{possible}[-/.]").any()
    if readings[0].hasnans or not (day_first or month_first or readings[0].equals(readings[1])):
        raise ValueError(
            f"the order of the times in {times.name!r} is unclear; sort the rows by time, write "
            "dates year first, or leave the column out with drop="
        )
    return readings[0 if day_first else 1].to_numpy()


def time_ranks(X: pd.DataFrame) -> Integers | None:
    """Each row's time as a rank from 0, if the table had a time column."""
    if X.attrs.get("left_out", {}).get(X.index.name) != TIME:
        return None
    if X.index.hasnans:
        raise ValueError(
            f"the time {X.index.name!r} is missing in some rows; fill it in, or use drop="
        )
    return np.asarray(pd.factorize(_sort_keys(X.index), sort=True)[0])


def safe_folds(X: pd.DataFrame, folds: int, random_state: int = 0) -> Any:
    """A ``cv`` argument for `cross_val_decide` that suits a table from `read_table`.

    If the table had a time column, each fold is decided from earlier times alone, and the earliest
    rows are only learned from. If it had an id that repeats, an id's rows share a fold. Otherwise
    the result is just `folds`, which means shuffled, stratified folds.

    >>> from reprolib import load_dataset
    >>> years, _ = load_dataset("ts19_us_interwar")
    >>> [(len(train), len(test)) for train, test in safe_folds(years, 3)]
    [(7, 4), (11, 4), (15, 4)]
    """
    from sklearn.model_selection import GroupKFold, TimeSeriesSplit

    role = X.attrs.get("left_out", {}).get(X.index.name)
    if role not in (TIME, ID) or (role == ID and X.index.is_unique):
        return folds
    ranks = time_ranks(X)
    groups = pd.factorize(X.index, use_na_sentinel=False)[0] if ranks is None else ranks
    if not 2 <= folds <= groups.max():
        raise ValueError(
            f"the number of folds must be from 2 to {groups.max()}, given the values of "
            f"{X.index.name!r}; lower it, or leave that column out with drop="
        )
    if role == ID:
        return list(
            GroupKFold(folds, shuffle=True, random_state=random_state).split(X, groups=groups)
        )
    return [
        ((groups < test[0]).nonzero()[0], ((groups >= test[0]) & (groups <= test[-1])).nonzero()[0])
        for _, test in TimeSeriesSplit(folds).split(range(groups.max() + 1))
    ]
