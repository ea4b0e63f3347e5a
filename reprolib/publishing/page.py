"""What a chapter's notebook calls to read its parameters and show its results.

Everything goes into the notebook's outputs and nothing to disk, so a notebook behaves the same
under ``reprolib run``, plain papermill and JupyterLab.
"""

import inspect
import json
import platform
import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display
from tqdm import tqdm

from reprolib.datasets.catalogue import list_datasets
from reprolib.datasets.sources import load_dataset, options_for
from reprolib.files import sha256, split_options
from reprolib.inputs.arrays import Progress
from reprolib.io.new_rows import read_rows
from reprolib.io.table import read_table
from reprolib.publishing import markup
from reprolib.publishing.attachments import located
from reprolib.publishing.chapters import find_chapter
from reprolib.publishing.ledger import Finding, Ledger, plain
from reprolib.publishing.parameters import injected_names, read_values
from reprolib.publishing.results import FORMAT, LONG_TABLE, NOTE, Columns, as_rows, pack

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
MOST_ROWS, MOST_COLUMNS = 500_000, 5_000  # granules take time in the square of the rows
MOST_CELLS = 100_000_000  # so that a chapter stays within 4 GB
_PACKAGES = ("reprolib", "numpy", "pandas", "scipy", "scikit-learn", "matplotlib", "papermill")
_BAR: dict[str, Any] = {"delay": 1, "leave": False, "bar_format": "{desc} {percentage:.0f}%"}


@contextmanager
def _explaining_options(name: str) -> Iterator[None]:
    """Add to a message that names an option how a chapter's parameter can carry it."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # shown as notes
            yield
    except ValueError as error:
        option = re.search(rf" ({'|'.join(inspect.signature(read_table).parameters)})=", str(error))
        hint = f" (write an option after the name: '{name}?{option[1]}=...')" if option else ""
        raise ValueError(f"{error}{hint}") from None


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{name!r} will name a file: use letters, digits, dots and dashes")


def _plain_column(column: "pd.Series[Any]") -> list[Any]:
    """A column's values in JSON's terms. Only those that may need it are looked at one by one."""
    values = column.to_numpy()
    if isinstance(column.dtype, np.dtype) and values.dtype.kind in "biuf":
        return list(values.tolist() if np.isfinite(values).all() else plain(values))
    values = column.astype(object).where(column.notna(), None).to_numpy()
    return [value if type(value) is str else plain(value) for value in values]


class Page:
    """One run of a chapter. Make it in the first code cell, where the verdict is to stand.

    Outside a notebook a page shows nothing, and still gathers its results.

    Parameters
    ----------
    chapter : str
        The notebook's name, without ``.ipynb``.

    Attributes
    ----------
    parameters : dict
        The values of this run, once `read_parameters` has been called.

    Examples
    --------
    >>> from reprolib.publishing.page import Page
    >>> page = Page("bayes_decision")
    >>> page.say(f"The file is called {page.quote('my_data.csv')}.")
    >>> page.close("Treating the patient costs less on average.")
    >>> page.results()["chapter"]
    'bayes_decision'
    """

    quote = staticmethod(markup.quote)

    def __init__(self, chapter: str) -> None:
        self.chapter = find_chapter(chapter)
        self.parameters: dict[str, Any] = {}
        self._tables: dict[str, Columns] = {}
        self._sources: list[str] = []
        self._block: tuple[str, int] | None = None  # the last output, if it lists claims; its cell
        self._gathered: dict[str, Finding] = {}
        self._tolerances: dict[str, float | None] = {}
        self._changed: list[str] = []
        self._data: dict[str, str] = {}
        self._ledger = Ledger({}, (), self._show_finding)
        self._headline = uuid4().hex
        waiting = "*The verdict appears here once the last cell has run.*"
        self._show("text/markdown", waiting, display_id=self._headline)

    @property
    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """The rows of each table shown so far, by name."""
        return {name: as_rows(columns) for name, columns in self._tables.items()}

    def read_parameters(self, namespace: dict[str, Any]) -> Ledger:
        """Check and convert the notebook's parameters, and open the chapter's ledger.

        Parameters
        ----------
        namespace : dict
            The notebook's ``globals()``. Each parameter in it is replaced by its converted value.

        Returns
        -------
        Ledger
            Where the notebook records what it finds for each claim.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> ledger = page.read_parameters(page.chapter.baseline())
        >>> page.parameters["prior"]
        [0.9, 0.1]
        """
        declared = self.chapter.parameters
        names = [*declared, *injected_names(namespace.get("In", ()))]
        self.parameters = read_values(declared, {name: namespace.get(name) for name in names})
        namespace.update(deepcopy(self.parameters))  # a cell may change its copy
        baseline = self.chapter.baseline()
        self._changed = [name for name, value in self.parameters.items() if value != baseline[name]]
        self._ledger = Ledger(self.chapter.entries, self._changed, self._show_finding)
        return self._ledger

    def locate(self, name: str) -> Path:
        """Find a file that a parameter names, and note its checksum in the results.

        Parameters
        ----------
        name : str
            The path as the user gave it.

        Returns
        -------
        Path
            Where to read the file. In a sweep on a cluster, that is a copy.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.locate(str(page.chapter.path(".ipynb"))).name
        'bayes_decision.ipynb'
        """
        path = Path(located(name)).expanduser()
        if not path.is_file():
            raise ValueError(f"there is no file {name}")
        self._data[name] = sha256(path)
        return path

    def load(self, source: str, target: str | None = None) -> tuple[pd.DataFrame, Any]:
        """Call `load_dataset`, note the checksum in the results, and show what was left out.

        Parameters
        ----------
        source : str
            A name in the catalogue, ``uci:ID`` or a file, with any options after a ``?``.
        target : str, optional
            The column to predict, if it is not the usual one.

        Returns
        -------
        X : DataFrame
            The attributes.
        y : Series or DataFrame
            The target, or the targets.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> X, y = page.load("wine")
        >>> X.shape
        (178, 13)
        """
        name, _ = split_options(source)
        with _explaining_options(name):
            X, y = load_dataset(source.replace(name, located(name), 1), target)
        if len(X) > MOST_ROWS or X.shape[1] > MOST_COLUMNS or X.size > MOST_CELLS:
            raise ValueError(
                f"{name} has {len(X):,} rows and {X.shape[1]:,} attributes, and a chapter takes at "
                f"most {MOST_ROWS:,} and {MOST_COLUMNS:,}, and {MOST_CELLS:,} cells; give it a "
                "sample"
            )
        if name not in self._data and name not in list_datasets().index:
            self.say(markup.account(name, X))
        self._data[name] = X.attrs["sha256"]
        self._sources.append(source)
        return X, y

    def load_classes(
        self, source: str, target: str | None = None
    ) -> "tuple[pd.DataFrame, pd.Series[Any]]":
        """Do as `load` does, for a chapter that needs a single target.

        Parameters
        ----------
        source : str
            A name in the catalogue, ``uci:ID`` or a file, with any options after a ``?``.
        target : str, optional
            The column to predict, if it is not the usual one.

        Returns
        -------
        X : DataFrame
            The attributes.
        y : Series
            The classes.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> X, y = page.load_classes("wine")
        >>> y.nunique()
        3
        """
        X, y = self.load(source, target)
        if y.ndim != 1:
            raise ValueError(
                f"{source} has several targets; choose one, as in '{source}?target={y.columns[0]}'"
            )
        return X, y

    def load_rows(self, source: str, like: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Call `read_rows` on a file that a parameter names, and show its notes.

        Parameters
        ----------
        source : str
            The file, with any options after a ``?``.
        like : DataFrame
            The table whose columns the new rows must have.
        **options
            Passed on to `read_rows`. An option written in `source` takes precedence.

        Returns
        -------
        DataFrame
            The new rows.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> X, y = page.load("wine")
        >>> page.load_rows(str(page.chapter.root / "data" / "wine.csv"), X).shape
        (178, 13)
        """
        name, written = split_options(source)
        with _explaining_options(name):
            rows = read_rows(self.locate(name), like, **options | options_for(read_rows, written))
        for note in rows.attrs["notes"]:
            self.say(f"In {markup.quote(name)}, {markup.quote(note)}.")
        return rows

    def measured(self, name: str) -> Any:
        """Read the figures that a benchmark stored in the book's ``data/measured`` folder.

        Parameters
        ----------
        name : str
            The file's name, without ``.json``.

        Returns
        -------
        object
            What the file holds.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.measured("absent")
        Traceback (most recent call last):
        ValueError: the book has no file data/measured/absent.json
        """
        _check_name(name)
        path = self.chapter.root / "data" / "measured" / f"{name}.json"
        if not path.is_file():
            raise ValueError(f"the book has no file data/measured/{name}.json")
        self._data[f"measured/{name}"] = sha256(path)
        return json.loads(path.read_bytes())

    def textbook(self, *functions: Callable[..., Any]) -> None:
        """Show the source of functions, as it stands in their file.

        In a site built with ``--live``, the reader can edit those of ``reprolib.textbook``.

        Parameters
        ----------
        *functions : callable
            The functions, in the order in which to show them.

        Examples
        --------
        >>> from reprolib.textbook import id3
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.textbook(id3.entropy)
        """
        for module, group in groupby(functions, lambda function: function.__module__):
            code = "\n\n\n".join(inspect.getsource(function).rstrip() for function in group)
            note = {"textbook": module, "code": code}
            self._show("text/markdown", f"````python\n{code}\n````", note)

    def say(self, markdown: str) -> None:
        """Show prose that holds computed values.

        Parameters
        ----------
        markdown : str
            The text. Pass a user's words through `quote` first.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.say(f"The risk in {page.quote('my_data.csv')} is {9 / 11:.3f}.")
        """
        self._show("text/markdown", markdown)

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        *,
        digits: int = 3,
        tolerance: float | None = 0,
        show: int | None = None,
        columns: Sequence[str] | None = None,
        folded: bool = False,
    ) -> None:
        """Show a table and keep it in the results.

        Parameters
        ----------
        name : str
            Its name in the exports. A name such as ``table-4`` also puts the source's number in
            the caption.
        frame : DataFrame
            The table. A named index becomes its first columns.
        caption : str
            Plain text.
        digits : int
            The decimal places on the page and in the LaTeX export. The CSV file keeps them all.
        tolerance : float or None
            ``verify`` compares the table with its snapshot to a relative 1e-9. If another machine
            may not repeat it so closely, give an absolute tolerance, or None for no snapshot.
        show : int, optional
            How many rows the page shows; 1,000 by default. With 0 it only links the file.
        columns : sequence of str, optional
            The columns that the page shows after a named index; all by default. The exports keep
            them all.
        folded : bool
            Whether the reader must open the table to see it.

        Examples
        --------
        >>> import pandas as pd
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.table("risks", pd.DataFrame({"risk": [1.091, 0.818]}), "The risks.")
        >>> page.tables["risks"]
        [{'risk': 1.091}, {'risk': 0.818}]
        """
        _check_name(name)
        keys = frame.index.nlevels if any(frame.index.names) else 0
        flat = frame.reset_index(drop=not keys)
        names = [str(column) for column in flat.columns]
        if len(set(names)) < len(names):
            raise ValueError(f"table {name} has two columns of one name: {names}")
        if absent := [column for column in columns or () if str(column) not in names]:
            raise ValueError(f"table {name} has no column {absent[0]!r}; it has {names}")
        if columns is not None:
            names = list(dict.fromkeys([*names[:keys], *map(str, columns)]))
        self._tables[name] = values = {str(key): _plain_column(flat[key]) for key in flat}
        self._tolerances[name] = tolerance
        show = LONG_TABLE if show is None else show
        if show == 0:
            caption += f" It is in tables/{name}.csv ({len(flat):,} row{'s' * (len(flat) != 1)})."
        elif len(flat) > show:
            caption += f" The first {show:,} of {len(flat):,} rows; tables/{name}.csv has them all."
        grid = markup.table(as_rows(values, show), names, keys, digits) if show else ""
        html = markup.fold(name, caption, grid) if folded else markup.caption(name, caption) + grid
        self._show("text/html", html, {"table": name, "digits": digits})

    def figure(self, name: str, figure: "Figure", caption: str) -> None:
        """Show a figure, and keep it for export as PNG and PDF.

        Parameters
        ----------
        name : str
            Its name in the exports. A name such as ``figure-4`` also puts the source's number in
            the caption.
        figure : matplotlib.figure.Figure
            Chinese labels are drawn in an installed Chinese font.
        caption : str
            Plain text, which is also the picture's alternative text.

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> figure = Figure(figsize=(5, 3))
        >>> lines = figure.subplots().plot([0, 1], [6, 0])
        >>> page.figure("risk", figure, "The risk falls along a line.")
        """
        _check_name(name)
        if not get_ipython():
            return
        from reprolib.publishing.figures import PIXELS_PER_INCH, png_and_pdf  # slow to import

        png, pdf = png_and_pdf(figure)
        # Not IPython's Image, which takes no alternative text in the version that Colab has.
        look = {"width": round(figure.get_figwidth() * PIXELS_PER_INCH), "alt": caption}
        note = {"figure": name, "alt": caption, "pdf": b64encode(pdf).decode()}
        picture = {"image/png": b64encode(png).decode()}
        display(picture, raw=True, metadata={"image/png": look, NOTE: note})
        self._show("text/html", markup.caption(name, caption), {"caption": name})

    def slider(self, name: str, chart: dict[str, Any], caption: str) -> None:
        """Show a chart with sliders.

        Parameters
        ----------
        name : str
            The chart's name.
        chart : dict
            What ``plots.slider`` returned.
        caption : str
            Plain text.

        Examples
        --------
        >>> import pandas as pd
        >>> from reprolib import plots
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> table = pd.DataFrame({"cost": [1, 2], "action": "treat", "risk": [0.8, 1.6]})
        >>> page.slider("cost", plots.slider(table, {"cost": 1}, "action", "risk"), "The risk.")
        """
        html = markup.slider(chart | {"description": caption}) + markup.caption(name, caption)
        self._show("text/html", html, {"slider": name})

    def track(self, items: Iterable[T], label: str) -> Iterable[T]:
        """Iterate, with progress shown if it takes long.

        Parameters
        ----------
        items : iterable
            What to go through.
        label : str
            A word or two on what is being done.

        Returns
        -------
        iterable
            The same items.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> [seed for seed in page.track(range(3), "seeds")]
        [0, 1, 2]
        """
        return tqdm(list(items), desc=label, **_BAR)

    @contextmanager
    def progress(self, label: str) -> Iterator[Progress]:
        """Open a callback for the library's ``progress=`` arguments.

        Parameters
        ----------
        label : str
            A word or two on what is being done.

        Returns
        -------
        context manager
            It gives a function that takes the share of the work that is done.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> with page.progress("fitting") as progress:
        ...     _ = progress(0.5)
        """
        with tqdm(total=100, desc=label, **_BAR) as bar:
            yield lambda share: bar.update(int(100 * share) - bar.n)

    def printed_beside_computed(self) -> None:
        """Show a table of every value that the source prints, beside ours.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.printed_beside_computed()
        """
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
        self._show("text/html", markup.table(rows, columns, 0, 0))

    def results(self) -> dict[str, Any]:
        """Gather the run's results.

        Returns
        -------
        dict
            The contents of ``results.json``.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> list(page.results())
        ['format', 'chapter', 'parameters', 'versions', 'data', 'claims', 'tables']
        """
        return self._results(self.tables)

    def _results(self, tables: dict[str, Any]) -> dict[str, Any]:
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
                    "kind": finding.entry.kind,
                    "printed": finding.entry.printed,
                    "computed": finding.computed,
                    "verdict": finding.verdict,
                }
                for finding in self._ledger.findings.values()
            ],
            "tables": tables,
        }

    def close(self, verdict: str, lead: str = "Our verdict.") -> None:
        """Put the verdict at the top of the page. Only a closed page counts as a run.

        Parameters
        ----------
        verdict : str
            Markdown, which may have several paragraphs, lists and tables.
        lead : str
            The words in bold that open it.

        Examples
        --------
        >>> from reprolib.publishing.page import Page
        >>> page = Page("bayes_decision")
        >>> page.close("Treating the patient costs less on average.")
        """
        results = self._results({name: pack(columns) for name, columns in self._tables.items()})
        counts = markup.ledger_summary(results["claims"])
        if counts and self._changed:
            settings = "; ".join(f"{name} = {self.parameters[name]}" for name in self._changed)
            counts += f" This run departs from the book's settings: {markup.quote(settings)}."
        self._show(
            "text/markdown",
            markup.opening(lead, f"{verdict}\n\n{counts}"),
            {"results": results, "tolerances": self._tolerances, "sources": self._sources},
            display_id=self._headline,
            update=True,
        )

    def _show(
        self, mime: str, content: object, note: dict[str, Any] | None = None, **options: Any
    ) -> None:
        self._block = None
        if get_ipython():
            display({mime: content}, raw=True, metadata={NOTE: note} if note else {}, **options)

    def _show_finding(self, finding: Finding) -> None:
        """Add a claim to the list that this cell showed last, or start a new list."""
        if not (shell := get_ipython()):
            return
        block = self._block
        if block is None or block[1] != shell.execution_count:
            block, self._gathered = (uuid4().hex, shell.execution_count), {}
        self._gathered[finding.id] = finding
        self._show(
            "text/html",
            markup.claims(self.chapter.name, self._gathered.values()),
            {"claims": list(self._gathered)},
            display_id=block[0],
            update=block == self._block,
        )
        self._block = block
