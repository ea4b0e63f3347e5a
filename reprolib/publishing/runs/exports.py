"""The files of one run: the executed notebook, results.json, tables and figures."""

import csv
import json
import re
from base64 import b64decode
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any

import nbformat
from tabulate import tabulate

from reprolib.publishing.markup import Rows
from reprolib.publishing.results import LONG_TABLE, Run, noted

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _json_pieces(value: Any, indent: str = "\n") -> Iterator[str]:
    """JSON with a line for each row or claim, which is easy to read and quick to write."""
    deeper = indent + " "
    if isinstance(value, dict) and any(isinstance(item, dict | list) for item in value.values()):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}{deeper}{_encode(str(key))}: "
            yield from _json_pieces(item, deeper)
        yield indent + "}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, item in enumerate(value):
            yield f"{',' if number else '['}{deeper}{_encode(item)}"
        yield indent + "]"
    else:
        yield _encode(value)


def as_json(results: object) -> str:
    """Results, or a list of them, as the text of a JSON file."""
    if isinstance(results, list):
        return "[\n" + ",\n".join(as_json(each).rstrip() for each in results) + "\n]\n"
    return "".join(_json_pieces(results)) + "\n"


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows that have the same keys."""
    text = StringIO()
    lines = [rows[0], *(row.values() for row in rows)] if rows else []
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    path.write_bytes(text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _write_table(stem: Path, rows: Rows) -> None:
    write_csv(Path(f"{stem}.csv"), rows)
    if len(rows) > LONG_TABLE:
        return
    columns = list(rows[0]) if rows else []
    values = [list(row.values()) for row in rows]
    texts = [i for i in range(len(columns)) if any(isinstance(line[i], str) for line in values)]
    latex = tabulate(values, columns, tablefmt="latex_booktabs", disable_numparse=texts)
    latex = re.sub(
        r"(?m)^ *(?=[\[*])", " {}", latex
    )  # or LaTeX reads these as part of the line break
    Path(f"{stem}.tex").write_text(latex + "\n", encoding="utf-8")


def write_run(run: Run, folder: Path) -> None:
    """Fill an empty folder."""
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True)
    nbformat.write(run.notebook, folder / f"{run.chapter.name}.ipynb")
    (folder / "results.json").write_text(as_json(run.results), encoding="utf-8")
    for name, rows in run.results["tables"].items():
        _write_table(folder / "tables" / name, rows)
    for cell in run.notebook.cells:
        for note, data in noted(cell, "figure"):
            (folder / "figures" / f"{note['figure']}.png").write_bytes(b64decode(data["image/png"]))
