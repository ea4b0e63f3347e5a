"""Reading unlabelled rows in the way that a training table was read."""

import warnings
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from reprolib.inputs.roles import EMPTY
from reprolib.inputs.text import MISSING_NUMBERS
from reprolib.io.formats import open_grid
from reprolib.io.grid import Grid, Layout
from reprolib.io.table import about, style_of
from reprolib.io.values import Style, check_finite, is_number, typed


def _name_columns(grid: Grid, like: pd.DataFrame) -> None:
    """Give the grid's columns the training table's names."""
    wanted = [str(name) for name in like.columns]
    original = like.attrs.get("columns", wanted)
    if grid.named:
        spelled = {name.casefold(): name for name in original if name not in grid.columns}
        names = [spelled.get(name.casefold(), name) for name in grid.columns]
    else:
        unlabelled = [name for name in original if name != like.attrs.get("target")]
        filled = [name for name in unlabelled if like.attrs.get("left_out", {}).get(name) != EMPTY]
        layouts = (wanted, filled, unlabelled, original)
        names = next((names for names in layouts if len(names) == len(grid.columns)), [])
        if not names:
            raise ValueError(f"it has no header and {len(grid.columns)} columns, not {len(wanted)}")
    grid.columns = dict(zip(names, grid.columns.values(), strict=True))
    if absent := [name for name in wanted if name not in grid.columns]:
        raise ValueError(f"it lacks the column(s) {absent}")


def _column_like(model: "pd.Series[Any]", grid: Grid, style: Style) -> "pd.Series[Any]":
    name, kind = str(model.name), infer_dtype(model)
    column = typed(
        name, grid.columns[name], grid.lines, style, [], "category" if kind == "string" else "any"
    )
    if kind == "boolean":
        column = column.map(lambda value: bool(value) if value in (0, 1) else value)
    if kind in ("string", "boolean"):
        if unseen := sorted(map(str, set(column.dropna()) - set(model.dropna()))):
            grid.notes.append(f"column {name!r} has values that training did not: {unseen[:5]}")
    elif not is_numeric_dtype(column):  # leading zeros, or nothing but markers, or a real fault
        for line, text in zip(grid.lines, column, strict=True):
            if isinstance(text, str) and not is_number(text) and text not in MISSING_NUMBERS:
                raise ValueError(f"column {name!r} must hold numbers, but line {line} has {text!r}")
        column = pd.to_numeric(column, errors="coerce")
    return column


def read_rows(
    path: str | PathLike[str],
    like: pd.DataFrame,
    *,
    header: bool | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    missing: Collection[str] = (),
) -> pd.DataFrame:
    """Read unlabelled rows with the columns and types of `like`, a result of `read_table`.

    Columns are matched by name, or by position if the file has no header. Further columns are
    ignored. The options are those of `read_table`. The markers of missing values carry over from
    `like`, and so does its decimal mark unless this file shows another. Skipped lines and
    categories that `like` lacks give a warning, and are listed in ``attrs["notes"]``.
    """
    layout = Layout(header, sep, encoding, sheet, list(like.columns), header_if_unclear=False)
    markers = [
        *([missing] if isinstance(missing, str) else missing),
        *like.attrs.get("missing", ()),
    ]
    with about(path):
        grid = open_grid(Path(path).expanduser(), layout)
        _name_columns(grid, like)
        style = style_of(grid, decimal, markers, like.attrs.get("decimal"))
        rows = pd.DataFrame(
            {name: _column_like(model, grid, style) for name, model in like.items()}
        )
        check_finite(rows, grid.lines)
    if keys := {name: grid.columns[str(name)] for name in like.index.names if name in grid.columns}:
        rows.index = pd.DataFrame(keys).set_index(list(keys)).index
    rows.attrs["notes"] = grid.notes
    for note in grid.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return rows
