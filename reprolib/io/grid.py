"""From the raw cells of a file to named columns: title rows, the header and ragged lines."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reprolib.inputs.text import BLANKS, MISSING_NUMBERS, is_time
from reprolib.io.values import is_number

Line = tuple[int, list[str]]  # a line's number in the file, and its cells
_TITLE_LINES = 30  # how far down the header may be
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|合计|总计)[:：]?")  # noqa: RUF001
_VOTERS = 40  # columns, beside the last, that decide whether the first line is a header
_GLANCE = 15  # values that decide whether a column holds numbers
_SAMPLE = 2000  # lines that decide whether the first is a header


@dataclass(frozen=True)
class Layout:
    """What the user says about a file; see `read_table`."""

    header: bool | int | None = None
    sep: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    expected: Collection[object] = ()  # names that would give the header away
    header_if_unclear: bool | None = None  # None: ask the user


@dataclass
class Grid:
    """A table as the file holds it."""

    columns: dict[str, NDArray[Any]]  # of text, unless the format stores numbers as numbers
    lines: NDArray[Any]  # each row's line in the file, for messages
    named: bool = True  # whether the names are the file's own
    nominal: set[str] = field(default_factory=set)  # columns that the file declares categories
    target: str | None = None  # the column that the file declares the target
    point_is_doubtful: bool = False  # whether 1.234 may well mean a thousand and more
    notes: list[str] = field(default_factory=list)


def unique_names(given: Sequence[str]) -> list[str]:
    """`given`, with blanks named by position and repeats numbered."""
    names: dict[str, None] = {}
    for position, text in enumerate(given):
        name = stem = text.strip() or f"column {position}"
        copy = 1
        while name in names:
            name = f"{stem} ({(copy := copy + 1)})"
        names[name] = None
    return list(names)


def _filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def _looks_like_header(first: list[str], body: list[list[str]]) -> bool | None:
    """Each column votes on whether its first cell is a name or one more value. None: unclear."""
    numbered = first[1:] if first[0] == "" else first
    if len(first) > 2 and numbered[:-1] == [str(position) for position in range(len(numbered) - 1)]:
        # So pandas names the columns of an array. It is data only if the other rows are like it.
        fractions = any("." in cell for cells in body[:20] for cell in cells[:-1])
        if numbered is not first or fractions or all(cells[-1] != first[-1] for cells in body):
            return True
    columns = zip_longest(*(cells[:_VOTERS] + cells[_VOTERS:][-1:] for cells in body), fillvalue="")
    misfits = strangers = repeats = fits = 0
    for cell, column in zip(
        map(str.strip, first[:_VOTERS] + first[_VOTERS:][-1:]), columns, strict=False
    ):
        values = [value for value in map(str.strip, column) if value not in BLANKS]
        measured = [is_number(value) or is_time(value) for value in values[:_GLANCE]]
        if cell in BLANKS | MISSING_NUMBERS or not values:
            continue
        if 2 * sum(measured) > len(measured):
            fitting = is_number(cell) or is_time(cell) or cell in values
            fits, misfits = fits + fitting, misfits + (not fitting)
        elif cell in values:
            repeats += 1
        elif len(set(values)) < len(values):  # values repeat here, yet the first never does
            strangers += 1
    if repeats > misfits + strangers:
        return None if misfits else False
    if misfits:
        return None if repeats and fits > misfits else True
    if strangers > repeats:
        return None if fits else True
    return False if fits or repeats else None


def _titles(lines: list[Line], width: int) -> int:
    """How many lines at the top are too short or too empty to belong to the table."""
    usual = np.median([_filled(cells) for _, cells in lines[: 4 * _TITLE_LINES]])
    for position, (_, cells) in enumerate(lines[:_TITLE_LINES]):
        sparse = _filled(cells) < min(usual - 1, width / 2) or _filled(cells) == 1 < usual
        worded = any(re.search(r"[^\W\d]{2}", cell) for cell in cells[:2])
        comment = cells[0].startswith(("# ", "% ")) and len(cells) != width
        if not (comment or len(cells) < width - 1 or (sparse and worded and cells[0].strip())):
            return position
    return 0


def from_lines(lines: list[Line], layout: Layout) -> Grid:
    """Find the table in the non-blank `lines`."""
    header = layout.header
    if not lines:
        raise ValueError("it holds no table")
    width = Counter(len(cells) for _, cells in reversed(lines)).most_common(1)[0][0]
    if isinstance(header, int) and not isinstance(header, bool):
        start, header = sum(number <= header for number, _ in lines), True
    else:
        start = _titles(lines, width)
    notes = [f"line {number} was taken for a title" for number, _ in lines[:start]]
    lines = lines[start:]
    while len(lines) > 1 and len(lines[-1][1]) == 1 < width and " " in lines[-1][1][0].strip():
        notes.append(f"line {lines.pop()[0]} was taken for a footnote")
    if (
        len(lines) > 2
        and _TOTAL.fullmatch(lines[-1][1][0].strip())
        and not any(cells[0] == lines[-1][1][0] for _, cells in lines[:-1])
    ):
        notes.append(f"line {lines.pop()[0]} was taken for a total")
    if not lines:
        raise ValueError("header is beyond the last line")

    number, first = lines[0]
    body = [cells for _, cells in lines[1:_SAMPLE]]
    if len(first) == width - 1 and header is not False:
        # R leaves the column of row names unnamed; some programs end each row with a separator.
        first = ["", *first] if any(cells[-1].strip() for cells in body) else [*first, ""]
    if header is None:
        expected = {str(name).casefold() for name in layout.expected if name is not None}
        known = any(cell.strip().casefold() in expected for cell in first if not is_number(cell))
        header = known or _looks_like_header(first, [cells for cells in body if cells != first])
    if header is None:
        header = layout.header_if_unclear
    if header is None:
        raise ValueError(
            f"line {number} may be a header or a row of data; pass header=True or header=False"
        )
    rows = lines[1:] if header else lines
    if not rows:
        raise ValueError("it has a header but no rows")
    for number, cells in [(lines[0][0], first), *rows] if header else rows:
        if len(cells) < width or (len(cells) > width and _filled(cells[width:])):
            raise ValueError(
                f"line {number} has {len(cells)} fields where most have {width}; mend that line, "
                "or pass sep= for the separator or header= for the header's line, counted from 0"
            )
        del cells[width:]
    if header and (again := next((n for n, cells in rows if cells == first), None)):
        raise ValueError(f"line {again} repeats the header; remove it, or pass header=False")

    table = np.array([cells for _, cells in rows], dtype=object)
    kept = [
        j for j in range(width) if (header and first[j].strip()) or any(map(str.strip, table[:, j]))
    ]
    names = unique_names([first[j] if header else "" for j in kept])
    columns = dict(zip(names, (table[:, j] for j in kept), strict=True))
    return Grid(columns, np.array([number for number, _ in rows]), bool(header), notes=notes)


def from_frame(table: pd.DataFrame, **details: Any) -> Grid:
    """A table that a library has already parsed. Its rows are numbered from 1."""
    if table.empty:
        raise ValueError("it holds no rows")
    names = unique_names([str(name) for name in table.columns])
    columns = {
        name: column.to_numpy()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        else column.astype(object).where(column.notna(), "").map(str).to_numpy(object)
        for name, (_, column) in zip(names, table.items(), strict=True)
    }
    return Grid(columns, np.arange(1, len(table) + 1), **details)
