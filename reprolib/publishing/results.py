"""An executed notebook, and the results that its outputs carry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from reprolib.publishing.chapters import Chapter

FORMAT = 1  # of results.json
NOTE = "reprolib"  # the key under which `Page` describes an output, in the output's metadata
VEGA_LITE = "application/vnd.vegalite.v5+json"


class RunFailed(Exception):
    """A notebook did not run to its end. `refusal` is the message of a cell's ValueError."""

    def __init__(self, message: str, refusal: str | None = None) -> None:
        super().__init__(message)
        self.refusal = refusal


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
                return cls(chapter, notebook, note["results"], note["tolerances"])
        raise RunFailed(f"{chapter.name} ended without calling page.close()")
