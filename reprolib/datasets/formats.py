"""Opening a file of any format that we read, as a `Grid`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import arff
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from reprolib.datasets.delimited import decode, find_separator, split
from reprolib.datasets.grid import Grid, Layout, from_frame, from_lines
from reprolib.datasets.values import tidy_numbers
from reprolib.inputs.names import check_name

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


def _cell_text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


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
        ([*map(_cell_text, row)] for row in sheet.to_python()), (sheet.start or (0,))[0] + 1
    )
    return from_lines([line for line in rows if any(map(str.strip, line[1]))], layout)


def _matlab(path: Path, layout: Layout) -> Grid:
    from scipy.io import matlab

    try:
        check_size(sum(8 * int(np.prod(shape)) for _, shape, _ in matlab.whosmat(path)))
        stored = matlab.loadmat(path)
    except NotImplementedError:
        raise ValueError("it is in MATLAB's format 7.3; save it again with -v7") from None
    except (matlab.MatReadError, OSError, IndexError, TypeError) as error:
        raise ValueError(f"it is not a readable MATLAB file ({error})") from None
    dense = {
        name: value.toarray() if hasattr(value, "toarray") else value
        for name, value in stored.items()
    }
    arrays = {
        name: value
        for name, value in dense.items()
        if isinstance(value, np.ndarray)
        and value.ndim == 2
        and value.size > 1
        and value.dtype.kind in "biuf"
    }
    vectors = {name: value.ravel() for name, value in arrays.items() if 1 in value.shape}
    matrices = [name for name in arrays if name not in vectors] or list(arrays)
    matrix = arrays[_one_of(matrices, layout.sheet, "variable")]
    table = pd.DataFrame(
        {f"column {j}": tidy_numbers(column.astype(float)) for j, column in enumerate(matrix.T)}
    )
    labels = {
        name: tidy_numbers(v.astype(float))
        for name, v in vectors.items()
        if len(v) == len(table) and name not in matrices
    }
    if len(labels) > 1 and not any(name in layout.expected for name in labels):
        raise ValueError(f"any of {list(labels)} may be the labels; name one with target=")
    labels = {name: v for name, v in labels.items() if len(labels) == 1 or name in layout.expected}
    return from_frame(table.assign(**labels), named=False)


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
    sep = {"\\t": "\t", None: None}.get(layout.sep, layout.sep) or find_separator(text)
    if len(sep) != 1:
        raise ValueError(f"sep must be one character; found {sep!r}")
    grid = from_lines(list(split(text, sep)), layout)
    grid.point_is_doubtful = sep == ";"
    return grid
