"""What a chapter's notebook calls to read its parameters and show its results.

Everything goes into the notebook's outputs and nothing to disk, so a notebook behaves the same
under ``reprolib run``, plain papermill and JupyterLab.
"""

import platform
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from io import BytesIO
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import Image, display
from tqdm import tqdm

from reprolib.datasets.catalogue import load_dataset
from reprolib.publishing import markup
from reprolib.publishing.chapters import find_chapter
from reprolib.publishing.ledger import Finding, Ledger, plain
from reprolib.publishing.parameters import injected_names, read_values
from reprolib.publishing.results import FORMAT, NOTE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
_PACKAGES = ("reprolib", "numpy", "pandas", "matplotlib", "papermill")
_DPI = 180  # shown at half size, for sharp lines on dense screens
_BAR: dict[str, Any] = {"delay": 1, "leave": False, "bar_format": "{desc} {percentage:.0f}%"}


def _show(mime: str, content: str, note: dict[str, Any] | None = None, **options: Any) -> None:
    if get_ipython():
        display({mime: content}, raw=True, metadata={NOTE: note} if note else {}, **options)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{name!r} will name a file: use letters, digits, dots and dashes")


class Page:
    """One run of a chapter. Make it in the first code cell, where the verdict is to stand."""

    quote = staticmethod(markup.quote)

    def __init__(self, chapter: str) -> None:
        self.chapter = find_chapter(chapter)
        self.parameters: dict[str, Any] = {}
        self.tables: dict[str, list[dict[str, Any]]] = {}
        self.figures: dict[str, Figure] = {}
        self._tolerances: dict[str, float] = {}
        self._data: dict[str, str] = {}
        self._ledger = Ledger({}, (), self._show_finding)
        self._headline = uuid4().hex
        waiting = "*The verdict appears here once the last cell has run.*"
        _show("text/markdown", waiting, display_id=self._headline)

    def read_parameters(self, namespace: dict[str, Any]) -> Ledger:
        """Check and convert the parameters in ``globals()``, and open the chapter's ledger."""
        declared = self.chapter.parameters
        names = [*declared, *injected_names(namespace.get("In", ()))]
        self.parameters = read_values(declared, {name: namespace.get(name) for name in names})
        namespace.update(read_values(declared, self.parameters))  # copies, for cells to use
        baseline = self.chapter.baseline()
        changed = [name for name, value in self.parameters.items() if value != baseline[name]]
        self._ledger = Ledger(self.chapter.entries, changed, self._show_finding)
        return self._ledger

    def load(self, name: str) -> tuple[pd.DataFrame, Any]:
        """`load_dataset`, with the file's checksum noted in the results."""
        X, y = load_dataset(name)
        self._data[name] = X.attrs["sha256"]
        return X, y

    def say(self, markdown: str) -> None:
        """Show prose that holds computed values. Pass a user's text through `quote`."""
        _show("text/markdown", markdown)

    def table(
        self, name: str, frame: pd.DataFrame, caption: str, *, digits: int = 3, tolerance: float = 0
    ) -> None:
        """Show a table and keep it in the results. A named index becomes its first columns.

        `verify` compares it with its snapshot to a relative 1e-9. A table that another machine
        may not repeat so closely states an absolute `tolerance`.
        """
        _check_name(name)
        keys = frame.index.nlevels if any(frame.index.names) else 0
        flat = frame.reset_index(drop=not keys).astype(object)
        columns = [str(column) for column in flat.columns]
        if len(set(columns)) < len(columns):
            raise ValueError(f"table {name} has two columns of one name: {columns}")
        values = plain(flat.where(flat.notna(), None).to_numpy())
        self.tables[name] = rows = [dict(zip(columns, row, strict=True)) for row in values]
        self._tolerances[name] = tolerance
        _show(
            "text/html", markup.caption(name, caption) + markup.table(rows, columns, keys, digits)
        )

    def figure(self, name: str, figure: "Figure", caption: str) -> None:
        """Show a figure. The caption is also its alternative text."""
        _check_name(name)
        self.figures[name] = figure
        if get_ipython():
            png = BytesIO()
            figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
            image = Image(
                png.getvalue(), width=round(figure.get_figwidth() * _DPI / 2), alt=caption
            )
            display(image, metadata={NOTE: {"figure": name, "alt": caption}})
            _show("text/html", markup.caption(name, caption))

    def track(self, items: Iterable[T], label: str) -> Iterable[T]:
        """Iterate, with progress shown if it takes long."""
        return tqdm(list(items), desc=label, **_BAR)

    @contextmanager
    def progress(self, label: str) -> Iterator[Callable[[float], object]]:
        """A callback for the library's ``progress=`` arguments."""
        with tqdm(total=100, desc=label, **_BAR) as bar:
            yield lambda share: bar.update(int(100 * share) - bar.n)

    def printed_beside_computed(self) -> None:
        """Show every value that the source prints beside ours."""
        columns = ["claim", "printed", "computed", "verdict"]
        rows = [
            dict(
                zip(
                    columns,
                    (f.entry.claim, f.entry.printed, markup.brief(f.computed), f.verdict),
                    strict=True,
                )
            )
            for f in self._ledger.findings.values()
            if f.entry.printed is not None
        ]
        _show("text/html", markup.table(rows, columns, 0, 0))

    def results(self) -> dict[str, Any]:
        """The contents of ``results.json``."""
        return {
            "format": FORMAT,
            "chapter": self.chapter.name,
            "parameters": self.parameters,
            "versions": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
            "data": self._data,
            "claims": [
                {
                    "id": finding.id,
                    "where": finding.entry.where,
                    "printed": finding.entry.printed,
                    "computed": finding.computed,
                    "verdict": finding.verdict,
                }
                for finding in self._ledger.findings.values()
            ],
            "tables": self.tables,
        }

    def close(self, verdict: str) -> None:
        """Put `verdict` (Markdown) at the top of the page. Only a closed page counts as a run."""
        counts = markup.tally(finding.verdict for finding in self._ledger.findings.values())
        ledger = f"\n>\n> The ledger: {counts}." if counts else ""
        _show(
            "text/markdown",
            f"> **Our verdict.** {verdict}{ledger}",
            {"results": self.results(), "tolerances": self._tolerances},
            display_id=self._headline,
            update=True,
        )

    @staticmethod
    def _show_finding(finding: Finding) -> None:
        _show("text/html", markup.claim(finding), {"claim": finding.id})
