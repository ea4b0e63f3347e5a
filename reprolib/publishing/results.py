"""An executed notebook, and the results that its outputs carry."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reprolib.publishing.chapters import Chapter

FORMAT = 1  # of results.json
NOTE = "reprolib"  # the key under which `Page` describes an output, in the output's metadata
LONG_TABLE = 1000  # a table with more rows is data, not something to print

Columns = dict[str, list[Any]]


class RunFailed(Exception):
    """A notebook did not run to its end. `refusal` is the message of a cell's ValueError."""

    def __init__(self, message: str, refusal: str | None = None) -> None:
        super().__init__(message)
        self.refusal = refusal


def as_rows(columns: Columns, limit: int | None = None) -> list[dict[str, Any]]:
    """A table, or its first `limit` rows, as ``results.json`` holds it."""
    lines = islice(zip(*columns.values(), strict=True), limit)
    return [dict(zip(columns, line, strict=True)) for line in lines]


def pack(columns: Columns) -> list[dict[str, Any]] | str:
    """A table as a notebook carries it: its rows, or one compressed text if it is long.

    Jupyter checks and copies every object in a notebook, which takes minutes for a million.
    """
    if all(len(column) <= LONG_TABLE for column in columns.values()):
        return as_rows(columns)
    return b64encode(zlib.compress(json.dumps(columns).encode(), 1)).decode()


def _unpack(table: list[dict[str, Any]] | str) -> list[dict[str, Any]]:
    if isinstance(table, str):
        return as_rows(json.loads(zlib.decompress(b64decode(table))))
    return table


def tags(cell: Mapping[str, Any]) -> list[str]:
    """A cell's tags."""
    return list(cell["metadata"].get("tags", ()))


def noted(cell: Mapping[str, Any], key: str) -> Iterator[tuple[dict[str, Any], Any]]:
    """The note and the data of each of a cell's outputs whose note has `key`."""
    for output in cell.get("outputs", ()):
        note = output.get("metadata", {}).get(NOTE, {})
        if key in note:
            yield note, output["data"]


@dataclass(frozen=True)
class Run:
    """A chapter that ran to its end."""

    chapter: Chapter
    notebook: Any  # an nbformat.NotebookNode
    results: dict[str, Any]
    tolerances: dict[str, float | None]
    reused: bool = False  # taken from an earlier build

    @classmethod
    def of(cls, chapter: Chapter, notebook: Any) -> "Run":
        """Take the results from an executed notebook."""
        for cell in notebook.cells:
            for note, _ in noted(cell, "results"):
                tables = {name: _unpack(table) for name, table in note["results"]["tables"].items()}
                results = {**note["results"], "tables": tables}
                return cls(chapter, notebook, results, note["tolerances"])
        raise RunFailed(f"{chapter.name} ended without calling page.close()")
