"""Tables with a row for each image and a column for each class."""

from typing import Any

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Floats, Mask, as_floats
from reprolib.inputs.frames import Table


def as_presence(table: pd.DataFrame) -> Mask:
    """Which classes each image holds. Every value must be 0 or 1."""
    values = table.to_numpy()
    if values.dtype == bool:
        return values
    if values.dtype.kind not in "iuf":
        values = np.where(pd.isna(values), np.nan, values.astype(object))
    present: Mask = values == 1
    wrong = ~present & (values != 0)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        found = values[row, column]
        raise ValueError(
            "presence must be 0 or 1 (or False or True), never NaN or a count; found "
            f"{repr(found) if isinstance(found, str) else found} "
            f"in row {row} of column {table.columns.tolist()[column]!r}"
        )
    return present


def in_order(values: Table, columns: "pd.Index[Any]", name: str) -> Table:
    """`values` with its columns as in `columns`.

    A DataFrame that uses those names is matched by name, and anything else by position.
    """
    if not isinstance(values, pd.DataFrame) or values.columns.equals(columns):
        return values
    ours, theirs = (
        {str(n).strip().casefold() for n in names} for names in (columns, values.columns)
    )
    if isinstance(values.columns, pd.RangeIndex) or not ours & theirs:
        return values
    odd = columns.symmetric_difference(values.columns, sort=False)
    if len(odd):
        raise ValueError(f"the columns of {name} differ from the fitted ones in {odd.tolist()[:5]}")
    return values[columns]


def as_columns(
    values: Table, columns: "pd.Index[Any]", name: str, *, finite: bool = True
) -> Floats:
    """Numbers of shape (images, columns), matched as by `in_order`."""
    array = as_floats(in_order(values, columns, name), name, (2,), finite=finite)
    if array.shape[1] != len(columns):
        raise ValueError(f"{name} must have {len(columns)} columns; its shape is {array.shape}")
    return array
