"""The parts of the site's pages that are generated: the scoreboard and the data credits."""

from collections.abc import Iterable, Sequence

from reprolib.datasets.catalogue import list_datasets
from reprolib.publishing.chapters import FOLDER
from reprolib.publishing.markup import badge, brief, quote, tally
from reprolib.publishing.results import Run


def claim_label(run: Run, claim: str) -> str:
    """The cross-reference label of the cell that computes a claim."""
    return f"{run.chapter.name}-{claim}"


def _table(kind: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return f":::{{table}}\n:class: {kind}\n:align: left\n\n{lines}\n:::\n"


def _link(run: Run) -> str:
    return f"[{quote(run.chapter.title)}](/{FOLDER}/{run.chapter.name}.ipynb)"


def _claims(run: Run) -> Iterable[list[str]]:
    for claim in run.results["claims"]:
        entry = run.chapter.entries[claim["id"]]
        link = f"[{quote(entry.claim)}](#{claim_label(run, claim['id'])})"
        if entry.printed is not None:
            found = quote(f"printed {entry.printed}; computed {brief(claim['computed'])}")
        elif entry.benchmark:
            found = f"[measured apart from the book]({entry.benchmark})"
        elif claim["verdict"] == "uncheckable":
            found = "missing from our copy"
        else:
            found = quote(brief(claim["computed"]))
        yield [f"{link} <small>({quote(entry.where)})</small>", found, badge(claim["verdict"])]


def scoreboard(runs: Iterable[Run]) -> str:
    """The totals of each chapter, then every claim, linked to the cell that computes it."""
    judged = [run for run in runs if run.results["claims"]]
    totals = [[_link(run), tally(c["verdict"] for c in run.results["claims"])] for run in judged]
    parts = ["## Scoreboard\n", _table("totals", ["Chapter", "Verdicts"], totals)]
    for run in judged:
        parts.append(f"### {quote(run.chapter.title)}\n")
        parts.append(_table("scoreboard", ["Claim", "What we found", "Verdict"], _claims(run)))
    return "\n".join(parts)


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
