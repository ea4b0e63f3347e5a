"""Reading a user's table: attributes, a target, and an account of all that was left out."""

import warnings
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from reprolib.inputs.names import column_position
from reprolib.inputs.roles import ID, TIME, find_roles, index_of
from reprolib.inputs.text import BLANKS
from reprolib.io.formats import open_grid
from reprolib.io.grid import Grid, Layout
from reprolib.io.labels import looks_like_classes
from reprolib.io.values import (
    Style,
    check_finite,
    decimal_marks,
    tidy_numbers,
    typed,
)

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


def style_of(
    grid: Grid, decimal: str | None, missing: Collection[str], habit: str | None = None
) -> Style:
    """How a file writes its values. `habit` is the decimal mark if the file shows none."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; found {decimal!r}")
    marks = decimal_marks(
        {c for cells in grid.columns.values() if cells.dtype == object for c in cells[:50]}
    )
    if habit and not marks:
        marks = {habit}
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
    y = typed(name, cells, grid.lines, style, [], "label")
    if y.isna().all():
        raise ValueError(f"the target {name!r} is empty; name another column with target=")
    if y.isna().any():
        lines, labelled = grid.lines[y.isna()], y.notna().to_numpy()
        note = f"{len(lines)} row(s) without a label were left out, the first on line {lines[0]}"
        warnings.warn(note, stacklevel=4)
        grid.notes.append(note)
        grid.columns = {other: column[labelled] for other, column in grid.columns.items()}
        grid.lines = grid.lines[labelled]
        cells = cells[labelled]
        y = typed(name, cells, grid.lines, style, [], "label")
    if not declared and not looks_like_classes(y):
        sizes = {
            other: len(set(column.tolist()) - BLANKS) for other, column in grid.columns.items()
        }
        likely = [other for other, size in sizes.items() if 1 < size <= min(10, len(y) / 3)]
        hint = f", such as {likely[0]!r}" if likely else ""
        raise ValueError(
            f"the target {name!r} looks continuous, with {y.nunique():,} values in {len(y):,} "
            f"rows; name the class column with target={hint}, or insist with categorical="
        )
    if y.dtype.kind == "f":  # 1.0 is the class 1, but 1.1 and 1.10 can only be names
        whole = pd.Series(tidy_numbers(y.to_numpy()))
        y = (
            typed(name, cells, grid.lines, style, [], "category")
            if whole.dtype.kind == "f"
            else whole
        )
    return y.rename(name)


def _left_out(
    table: pd.DataFrame, y: "pd.Series[Any]", named: bool, kept: set[str], given: dict[str, str]
) -> dict[str, str]:
    """The reason for each column that is no attribute. A role that is `given` is no other's."""
    found = find_roles(table.drop(columns=list(kept), errors="ignore"), y, named)
    return {
        name: f"{why}, but not the one named" if why in given.values() else why
        for name, why in found.items()
    } | given


def from_grid(
    grid: Grid,
    target: Column | None = None,
    *,
    decimal: str | None = None,
    missing: Collection[str] = (),
    categorical: Columns = (),
    keep: Columns = (),
    drop: Columns = (),
    time: Column | None = None,
    group: Column | None = None,
) -> Labelled:
    """The attributes and the target of a grid; see `read_table`."""
    names, all_lines = list(grid.columns), grid.lines
    if len(names) < 2:
        raise ValueError("it has one column, and needs attributes and a target; is sep= right?")
    label = column_name((grid.target or -1) if target is None else target, names)
    categories = _names(categorical, grid) | grid.nominal
    kept, dropped = _names(keep, grid) | _names(categorical, grid), _names(drop, grid)
    style = style_of(grid, decimal, missing)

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
    check_finite(table, grid.lines)
    given = {column_name(c, names): why for c, why in [(time, TIME), (group, ID)] if c is not None}
    if unusable := given.keys() - set(table):
        raise ValueError(
            f"{unusable.pop()!r} is the target or is dropped, and cannot be a time or group"
        )
    left_out = _left_out(table, y, grid.named, kept, given) | dict.fromkeys(
        sorted(dropped), "dropped on request"
    )
    X = table.drop(columns=list(left_out), errors="ignore")
    if X.empty:
        raise ValueError(f"no attribute is left after leaving out {left_out}; name some in keep=")
    if (index := index_of(table, left_out)) is not None:
        X.index = y.index = index
    elif len(grid.lines) < len(all_lines):  # rows keep their numbers when others are left out
        X.index = y.index = pd.Index(all_lines.searchsorted(grid.lines))
    X.attrs = {
        "left_out": left_out,
        "notes": grid.notes,
        "columns": names,
        "target": label,
        "decimal": style.decimal or style.usual_mark,
        "missing": sorted(style.missing),
    }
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
    time: Column | None = None,
    group: Column | None = None,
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
    time, group : column, optional
        The column that orders the rows, and the one that says which rows are one individual's.

    Returns
    -------
    X : DataFrame
        ``X.attrs["left_out"]`` maps each column that is no attribute to the reason, and
        ``X.attrs["notes"]`` lists skipped lines and converted values. Time and id columns
        become the index.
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
            time=time,
            group=group,
        )
