"""Telling a column of classes from a column of measurements."""

from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_string_dtype

MOST_CLASSES = 50  # more numbers than this, with few rows for each, are questioned as a target


def looks_like_classes(column: "pd.Series[Any]") -> bool:
    """Whether the values are few enough, and repeat enough, to be labels."""
    distinct, rows = column.nunique(), column.count()
    if is_string_dtype(column):
        return bool(distinct <= max(10, rows / 2))
    if is_float_dtype(column) and (column.dropna() % 1 != 0).any():
        return bool(distinct <= min(10, rows / 3))
    return bool(distinct <= max(10, min(MOST_CLASSES, rows / 8), rows / 100))
