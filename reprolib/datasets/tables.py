"""Reading a user's table: attributes, a target, and an account of all that was left out."""

import warnings
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from reprolib.datasets.formats import open_grid
from reprolib.datasets.grid import Grid, Layout
from reprolib.datasets.roles import EMPTY, ID, TIME, looks_like_classes, why_no_attribute
from reprolib.datasets.values import (
    BLANKS,
    MISSING_NUMBERS,
    Style,
    decimal_marks,
    is_number,
    tidy_numbers,
    typed,
)
from reprolib.inputs.names import column_position

Column = str | int
Columns = Collection[Column] | Column
Labelled = tuple[pd.DataFrame, "pd.Series[Any]"]


@contextmanager
def about(source: object) -> Iterator[None]:
    """Name `source` in any complaint."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def column_name(column: Hashable, names: list[str]) -> str:
    """A column's name, given that or a position, which may be negative or written as text."""
    if isinstance(column, str) and column not in names and column.removeprefix("-").isdecimal():
        column = int(column)
    if isinstance(column, int) and -len(names) <= column < 0:
        column += len(names)
    return names[column_position(column, names)]


def _names(columns: Columns, grid: Grid) -> set[str]:
    given = [columns] if isinstance(columns, str | int) else columns
    return {column_name(column, list(grid.columns)) for column in given}


def _style(grid: Grid, decimal: str | None, missing: Collection[str]) -> Style:
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; found {decimal!r}")
    marks = decimal_marks(
        {c for cells in grid.columns.values() if cells.dtype == object for c in cells[:50]}
    )
    if (
        not marks
        and not grid.point_is_doubtful
        and not any("," in "".join(c) for c in grid.columns.values() if c.dtype == object)
    ):
        marks = {"."}
    markers = {missing} if isinstance(missing, str) else set(map(str, missing))
    return Style(decimal, marks.pop() if len(marks) == 1 else None, grid.point_is_doubtful, markers)


def _read_target(grid: Grid, name: str, style: Style, declared: bool) -> "pd.Series[Any]":
    """The labels. Rows without one leave the grid, and are noted."""
    cells = grid.columns.pop(name)
    y = typed(name, cells, grid.lines, style, [], "label").rename(name)
    if y.isna().all():
        raise ValueError(f"the target {name!r} is empty; name another column with target=")
    if y.isna().any():
        lines, labelled = grid.lines[y.isna()], y.notna().to_numpy()
        note = f"{len(lines)} row(s) without a label were left out, the first on line {lines[0]}"
        warnings.warn(note, stacklevel=4)
        grid.notes.append(note)
        grid.columns = {other: column[labelled] for other, column in grid.columns.items()}
        grid.lines = grid.lines[labelled]
        y = typed(name, cells[labelled], grid.lines, style, [], "label").rename(name)
    if not declared and not looks_like_classes(y):
        heads = {n: set(c.tolist()) - BLANKS for n, c in grid.columns.items()}
        likely = [(j, n) for j, n in enumerate(heads) if 1 < len(heads[n]) <= min(10, len(y) / 3)]
        hint = f", such as {likely[0][1]!r}" if likely else ""
        raise ValueError(
            f"the target {name!r} looks continuous, with {y.nunique():,} values in {len(y):,} "
            f"rows; name the class column with target={hint}, or insist with categorical="
        )
    if y.dtype.kind == "f":  # 1.0 is the class 1, and 0.5 can only be a name
        y = pd.Series(tidy_numbers(y.to_numpy()), name=name)
    return y.astype(str) if y.dtype.kind == "f" else y


def from_grid(
    grid: Grid,
    target: Column | None = None,
    *,
    decimal: str | None = None,
    missing: Collection[str] = (),
    categorical: Columns = (),
    keep: Columns = (),
    drop: Columns = (),
) -> Labelled:
    """The attributes and the target of a grid; see `read_table`."""
    names = list(grid.columns)
    if len(names) < 2:
        raise ValueError("it has one column, and needs attributes and a target; is sep= right?")
    label = column_name((grid.target or -1) if target is None else target, names)
    categories = _names(categorical, grid) | grid.nominal
    kept, dropped = _names(keep, grid) | _names(categorical, grid), _names(drop, grid)
    style = _style(grid, decimal, missing)

    y = _read_target(grid, label, style, label in categories)
    table = pd.DataFrame(
        {
            name: typed(
                name,
                cells,
                grid.lines,
                style,
                grid.notes,
                "category" if name in categories else "any",
            )
            for name, cells in grid.columns.items()
            if name not in dropped
        }
    )
    reasons = {
        name: why_no_attribute(str(name), table, grid.named) for name in table if name not in kept
    }
    left_out = {name: why for name, why in reasons.items() if why} | dict.fromkeys(
        sorted(dropped), "dropped on request"
    )
    X = table.drop(columns=list(left_out), errors="ignore")
    if X.empty:
        raise ValueError(f"no attribute is left after leaving out {left_out}; name some in keep=")
    if index := next(
        (name for why in (TIME, ID) for name in left_out if left_out[name] == why), None
    ):
        X.index = y.index = pd.Index(table[index])
    X.attrs = {"left_out": left_out, "notes": grid.notes, "columns": names, "target": label}
    return X, y


def read_table(
    path: str | PathLike[str],
    target: Column | None = None,
    *,
    header: bool | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    missing: Collection[str] = (),
    categorical: Columns = (),
    keep: Columns = (),
    drop: Columns = (),
) -> Labelled:
    """Read a classification table from CSV, TSV, UCI ``.data``, ARFF, KEEL, Excel or MATLAB.

    The layout is detected. Where a file is ambiguous, a ValueError names the option that settles
    it. A column is given by name or by position, counted from 0. The limit is 500 MB.

    Parameters
    ----------
    path : path
    target : column, optional
        The last column by default, or the one that a KEEL file names.
    header : bool or int, optional
        Whether there is a header, or its line, counted from 0.
    sep, encoding, decimal : str, optional
        The separator (" " for any run of spaces and tabs), text encoding and decimal mark.
    sheet : str, optional
        The sheet of a workbook, or the variable of a MATLAB file.
    missing : list of str
        Further markers of a missing value, beside a blank, ``?``, and ``NA`` among numbers.
    categorical, keep, drop : lists of columns
        Columns to read as text; to keep although they look like ids or times; to leave out.

    Returns
    -------
    X : DataFrame
        ``X.attrs["left_out"]`` maps each column that is no attribute to the reason, and
        ``X.attrs["notes"]`` lists skipped lines and converted values. A time or id column
        becomes the index.
    y : Series
    """
    layout = Layout(header, sep, encoding, sheet, [target])
    with about(path):
        grid = open_grid(Path(path).expanduser(), layout)
        return from_grid(
            grid,
            target,
            decimal=decimal,
            missing=missing,
            categorical=categorical,
            keep=keep,
            drop=drop,
        )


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
    ignored. The options are those of `read_table`.
    """
    wanted = [str(name) for name in like.columns]
    original = like.attrs.get("columns", wanted)
    with about(path):
        grid = open_grid(
            Path(path).expanduser(), Layout(header, sep, encoding, sheet, wanted, False)
        )
        if not grid.named:
            unlabelled = [name for name in original if name != like.attrs.get("target")]
            filled = [
                name for name in unlabelled if like.attrs.get("left_out", {}).get(name) != EMPTY
            ]
            fits = [
                names
                for names in (wanted, filled, unlabelled, original)
                if len(names) == len(grid.columns)
            ]
            if not fits:
                raise ValueError(
                    f"it has no header and {len(grid.columns)} columns, not {len(wanted)}"
                )
            grid.columns = dict(zip(fits[0], grid.columns.values(), strict=True))
        if absent := [name for name in wanted if name not in grid.columns]:
            raise ValueError(f"it lacks the column(s) {absent}")
        style, columns = _style(grid, decimal, missing), {}
        for name, (_, model) in zip(wanted, like.items(), strict=True):
            kind = infer_dtype(model)
            column = typed(
                name,
                grid.columns[name],
                grid.lines,
                style,
                [],
                "category" if kind == "string" else "any",
            )
            if kind in ("floating", "integer") and not is_numeric_dtype(column):
                odd = column.map(
                    lambda text: (
                        isinstance(text, str)
                        and not is_number(text)
                        and text not in MISSING_NUMBERS
                    )
                )
                if odd.any():
                    raise ValueError(
                        f"column {name!r} must hold numbers, but line {grid.lines[odd.argmax()]} has {column[odd.argmax()]!r}"
                    )
                column = pd.to_numeric(column, errors="coerce")  # leading zeros, or only markers
            columns[name] = column
        rows = pd.DataFrame(columns)
        if like.index.name in grid.columns:
            rows.index = pd.Index(grid.columns[str(like.index.name)], name=like.index.name)
        return rows
