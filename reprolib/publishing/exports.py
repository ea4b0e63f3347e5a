"""The files of one run: the executed notebook, results.json, tables and figures."""

import csv
import json
from base64 import b64decode
from pathlib import Path
from typing import Any

import nbformat
from tabulate import tabulate

from reprolib.publishing.markup import Rows
from reprolib.publishing.results import Run, noted


def as_json(results: object) -> str:
    """Results as the text of a JSON file."""
    return json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value


def _write_table(stem: Path, rows: Rows) -> None:
    columns = list(rows[0]) if rows else []
    values = [[row[column] for column in columns] for row in rows]
    with Path(f"{stem}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(_inert, line) for line in [columns, *values])
    texts = [i for i in range(len(columns)) if any(isinstance(line[i], str) for line in values)]
    latex = tabulate(values, columns, tablefmt="latex_booktabs", disable_numparse=texts)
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
