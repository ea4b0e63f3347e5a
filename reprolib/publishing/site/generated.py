"""The parts of the site's pages that are generated: scoreboard, downloads, credits and API."""

import inspect
from collections.abc import Iterable, Sequence

import reprolib
from reprolib.datasets.catalogue import list_datasets
from reprolib.publishing.chapters import FOLDER
from reprolib.publishing.markup import badge, brief, claim_anchor, quote, tally
from reprolib.publishing.results import Run, noted
from reprolib.publishing.runs.reuse import RUNS


def _table(kind: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return f":::{{table}}\n:class: {kind}\n:align: left\n\n{lines}\n:::\n"


def _link(run: Run) -> str:
    return f"[{quote(run.chapter.title)}](/{FOLDER}/{run.chapter.name}.ipynb)"


def _claims(run: Run) -> Iterable[list[str]]:
    for claim in run.results["claims"]:
        entry = run.chapter.entries[claim["id"]]
        anchor = claim_anchor(run.chapter.name, claim["id"])
        link = f'<a href="{FOLDER}/{run.chapter.name}.html#{anchor}">{quote(entry.claim)}</a>'
        if entry.printed is not None:
            found = quote(f"printed {entry.printed}; computed {brief(claim['computed'])}")
        elif entry.benchmark:
            found = f"[measured apart from the book]({entry.benchmark})"
        elif claim["verdict"] == "uncheckable":
            found = "nothing to compare with"
        else:
            found = quote(brief(claim["computed"]))
        yield [f"{link} <small>({quote(entry.where)})</small>", found, badge(claim["verdict"])]


def totals(runs: Iterable[Run]) -> str:
    """How often each chapter reaches each verdict."""
    rows = [
        [_link(run), tally(c["verdict"] for c in run.results["claims"])]
        for run in runs
        if run.results["claims"]
    ]
    return _table("totals", ["Chapter", "Verdicts"], rows)


def scoreboard(runs: Iterable[Run], *, unfolded: bool) -> str:
    """Every claim, linked to the cell that computes it, in a fold for each chapter."""
    header = ["Claim", "What we found", "Verdict"]
    tables = {
        run.chapter.title: _table("scoreboard", header, _claims(run))
        for run in runs
        if run.results["claims"]
    }
    option = ":open:\n" if unfolded else ""
    return "\n".join(f"::::{{dropdown}} {quote(t)}\n{option}\n{tables[t]}::::\n" for t in tables)


def findings(runs: Iterable[Run]) -> str:
    """Each chapter's verdict, and its claims that did not come out as the source has them."""
    parts = []
    for run in (run for run in runs if run.results["claims"]):
        (headline,) = (
            data["text/markdown"]
            for cell in run.notebook.cells
            for _, data in noted(cell, "results")
        )
        parts += [f"### {quote(run.chapter.title)}\n", f"{headline}\n"]
        for claim, (link, _, verdict) in zip(run.results["claims"], _claims(run), strict=True):
            if claim["verdict"] in ("differs", "unsupported", "refuted"):
                parts.append(f"- {verdict} {link}")
        parts.append("")
    return "\n".join(parts)


def rerun_section(run: Run, *, links: bool) -> str:
    """The end of a chapter's page: the command that reruns it, and its files."""
    name = run.chapter.name
    text = (
        f"## Rerun this chapter\n\n```bash\nreprolib list {name}    # its parameters\n"
        f"reprolib run {name}     # change one with -p NAME VALUE\n```\n\n"
    )

    def link(path: str, label: str) -> str:
        return f'<a href="../{RUNS}/{name}/{path}" download>{label}</a>'

    tables = ", ".join(link(f"tables/{table}.csv", table) for table in run.results["tables"])
    files = f"{link(f'{name}.ipynb', 'the notebook')} or {link('results.json', 'results.json')}"
    return text + (f"<p>Download {files}, or a table as CSV: {tables}.</p>" if links else "")


def api_reference() -> str:
    """Directives that document every public name from its docstring, by package."""
    parts: dict[str, list[str]] = {}
    for name in reprolib.__all__:  # type: ignore[attr-defined]
        thing = getattr(reprolib, name)
        if inspect.isclass(thing):
            directive = f".. autoclass:: reprolib.{name}\n   :members:\n"
        elif inspect.isfunction(thing):
            directive = f".. autofunction:: reprolib.{name}\n"
        else:
            continue
        parts.setdefault(thing.__module__.split(".")[1], []).append(directive)
    return "\n".join(
        f"## {package.title()}\n\n```{{eval-rst}}\n" + "\n".join(parts[package]) + "```\n"
        for package in sorted(parts)
    )


def data_credits() -> str:
    """The catalogue, for readers."""
    rows = [
        [
            f"`{name}`<br>{quote(entry['about'])}",
            quote(f"{entry['credit']}. {entry['origin']}."),
            quote(entry["licence"]),
        ]
        for name, entry in list_datasets().iterrows()
    ]
    return _table("credits", ["Data set", "Credit and origin", "Terms"], rows)
