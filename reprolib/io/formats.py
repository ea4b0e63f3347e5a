"""Opening a file of any format that we read, as a `Grid`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import arff
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook

from reprolib.inputs.frames import cell_text
from reprolib.inputs.names import check_name
from reprolib.io.delimited import decode, find_separator, split
from reprolib.io.grid import Grid, Layout, from_frame, from_lines
from reprolib.io.values import tidy_numbers

LARGEST_FILE = 500_000_000  # bytes, after unpacking
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def check_size(size: int) -> None:
    """Refuse a file that would exhaust memory."""
    if size > LARGEST_FILE:
        raise ValueError(
            f"it holds {size / 1e6:,.0f} MB, and the limit is {LARGEST_FILE / 1e6:.0f} MB"
        )


def _one_of(parts: Collection[str], wanted: str | None, kind: str) -> str:
    if wanted is None and len(parts) != 1:
        raise ValueError(
            f"it has the {kind}s {list(parts)}; name one with sheet="
            if parts
            else "it holds no table"
        )
    name = wanted or next(iter(parts))
    check_name(name, parts, kind)
    return name


def _workbook(path: Path, layout: Layout) -> Grid:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            check_size(sum(part.file_size for part in archive.infolist()))
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from None
    sheet = sheets[_one_of([name for name in sheets if sheets[name].height], layout.sheet, "sheet")]
    rows = enumerate(
        ([*map(cell_text, row)] for row in sheet.to_python()), (sheet.start or (0,))[0] + 1
    )
    return from_lines([line for line in rows if any(map(str.strip, line[1]))], layout)


def _matlab_array(value: Any) -> NDArray[Any] | None:
    """A variable as a numeric matrix, or as a vector of numbers or of text."""
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value).squeeze()
    if array.ndim in (1, 2) and array.dtype.kind in "biuf":
        return array.astype(float)
    if array.ndim == 1 and array.dtype.kind in "UO":
        return np.array(["".join(map(str, np.ravel(cell))).strip() for cell in array], dtype=object)
    return None


def _matlab(path: Path, layout: Layout) -> Grid:
    """One matrix, with its labels among its columns or in a vector beside it."""
    from scipy.io import matlab

    try:
        check_size(sum(8 * int(np.prod(shape)) for _, shape, _ in matlab.whosmat(path)))
        stored = {name: value for name, value in matlab.loadmat(path).items() if name[:2] != "__"}
    except NotImplementedError:
        raise ValueError("it is in MATLAB's format 7.3; save it again with -v7") from None
    except (matlab.MatReadError, OSError, IndexError, TypeError) as error:
        raise ValueError(f"it is not a readable MATLAB file ({error})") from None
    arrays = {name: array for name in stored if (array := _matlab_array(stored[name])) is not None}
    chosen = _one_of([name for name in arrays if arrays[name].ndim == 2], layout.sheet, "variable")
    matrix, notes = arrays[chosen], []

    def labels_for(rows: int) -> list[str]:
        fitting = [
            name
            for name, array in arrays.items()
            if array.shape == (rows,) and len(set(array)) < rows
        ]
        return [name for name in fitting if name in layout.expected] or fitting

    if not labels_for(len(matrix)) and labels_for(matrix.shape[1]):
        matrix = matrix.T
        notes.append(f"{chosen} was transposed, to fit its labels")
    if len(labels := labels_for(len(matrix))) > 1:
        raise ValueError(f"any of {labels} may be the labels; name one with target=")
    notes += [
        f"the variable {name} was not used" for name in stored if name not in (chosen, *labels)
    ]
    columns = {f"column {j}": column for j, column in enumerate(matrix.T)} | {
        name: arrays[name] for name in labels
    }
    table = pd.DataFrame({name: tidy_numbers(column) for name, column in columns.items()})
    return from_frame(table, named=False, notes=notes)


def _arff(text: str) -> Grid:
    """ARFF, and KEEL's dialect of it, which adds ranges and the roles of columns."""
    head, marker, body = re.split(
        r"(?im)^(\s*@data)", "\n".join(text.splitlines()) + "\n@data", maxsplit=1
    )
    output = re.search(r"(?im)^\s*@outputs?\s+([^,\n]*\S)\s*$", head)
    head = re.sub(r"(?im)^\s*@(inputs?|outputs?)\b.*$", "", head)
    attribute = r"""(?im)^\s*(@attribute)\s+('[^']*'|"[^"]*"|[^\s{]+)\s*"""
    head = re.sub(attribute + r"(?:real|integer|numeric)\b.*$", r"\1 \2 numeric", head)
    head = re.sub(attribute + r"date\b.*$", r"\1 \2 string", head)
    head = re.sub(attribute + r"(\{.*?\})[ \t]*(?:%.*)?$", r"\1 \2 \3", head)
    try:
        parsed = arff.loads(head + marker + body.removesuffix("@data").replace("<null>", "?"))
    except arff.ArffException as error:
        raise ValueError(f"it is not valid ARFF or KEEL: {error}") from None
    kinds = dict(parsed["attributes"])
    table = pd.DataFrame(parsed["data"], columns=list(kinds))
    for name in (name for name, kind in kinds.items() if kind == "NUMERIC"):
        table[name] = tidy_numbers(table[name].to_numpy(float))
    nominal = {name for name, kind in kinds.items() if isinstance(kind, list)}
    return from_frame(table, nominal=nominal, target=output[1] if output else None)


def open_grid(path: Path, layout: Layout) -> Grid:
    """Read a file. Workbooks and MATLAB files are known by their suffix, the rest by content."""
    check_size(path.stat().st_size)
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook(path, layout)
    if path.suffix.lower() == ".mat":
        return _matlab(path, layout)
    text = decode(path.read_bytes(), layout.encoding)
    if re.match(r"(?i)(?:\s|%.*+)*+@relation\s", text):
        return _arff(text)
    sep = "\t" if layout.sep == "\\t" else layout.sep or find_separator(text)
    if len(sep) != 1:
        raise ValueError(f"sep must be one character; found {sep!r}")
    grid = from_lines(list(split(text, sep)), layout)
    grid.point_is_doubtful = sep == ";"
    return grid
