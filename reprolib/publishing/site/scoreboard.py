"""Counting verdicts: each statement of a source once, by kind, and the other entries apart."""

from collections import Counter
from collections.abc import Iterable, Sequence

from reprolib.publishing.chapters import FOLDER, Chapter
from reprolib.publishing.ledger import COUNTED_KINDS, KINDS, VERDICTS, Kind, Verdict
from reprolib.publishing.markup import (
    AGAINST,
    KIND_NAMES,
    badge,
    brief,
    claim_anchor,
    kind_label,
    myst_table,
    quote,
    tally,
)
from reprolib.publishing.results import Run, noted


def count_verdicts(chapters: Iterable[Chapter]) -> dict[Kind, Counter[Verdict]]:
    """How often the ledgers expect each verdict, by kind. A build passes only if they are right."""
    counts: dict[Kind, Counter[Verdict]] = {kind: Counter() for kind in KINDS}
    for chapter in chapters:
        for entry in chapter.entries.values():
            counts[entry.kind][entry.expect] += 1
    return counts


def _statements(counts: dict[Kind, Counter[Verdict]]) -> Counter[Verdict]:
    return sum((counts[kind] for kind in COUNTED_KINDS), Counter())


def _plural(kind: Kind) -> str:
    return KIND_NAMES[kind][1].capitalize()


def readme_table(chapters: Iterable[Chapter]) -> str:
    """The counts as a plain Markdown table, which the README must contain."""
    counts = count_verdicts(chapters)
    rows = {_plural(kind): counts[kind] for kind in COUNTED_KINDS}
    rows["**The sources' statements**"] = _statements(counts)
    rows |= {f"Not counted: {KIND_NAMES[k][1]}": counts[k] for k in KINDS if k not in COUNTED_KINDS}
    verdicts = [verdict for verdict in VERDICTS if any(row[verdict] for row in rows.values())]
    lines = [["Kind", *verdicts], ["---"] * (len(verdicts) + 1)]
    lines += [[name, *(str(row[verdict]) for verdict in verdicts)] for name, row in rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def totals(chapters: Sequence[Chapter]) -> str:
    """The front page's tables: the sources' statements by kind and by chapter, then the rest."""

    def table(heading: str, rows: dict[str, Counter[Verdict]]) -> str:
        lines = [[name, str(n.total()), tally(n.elements())] for name, n in rows.items() if n]
        return myst_table("totals", [heading, "Number", "Verdicts"], lines) if lines else ""

    counts = count_verdicts(chapters)
    by_kind = {_plural(kind): counts[kind] for kind in COUNTED_KINDS}
    by_chapter = {
        f"[{quote(chapter.title)}](/{FOLDER}/{chapter.name}.ipynb)": _statements(
            count_verdicts([chapter])
        )
        for chapter in chapters
    }
    apart = {_plural(kind): counts[kind] for kind in KINDS if kind not in COUNTED_KINDS}
    return "\n".join(
        [
            table("The sources' statements", by_kind | {"**All**": _statements(counts)}),
            table("The same, by chapter", by_chapter),
            table("Not counted above", apart),
        ]
    )


def _claim_link(run: Run, key: str, printed: bool) -> str:
    page = "" if printed else f"{FOLDER}/{run.chapter.name}.html"
    entry = run.chapter.entries[key]
    return f'<a href="{page}#{claim_anchor(run.chapter.name, key)}">{quote(entry.claim)}</a>'


def _rows(run: Run, kinds: Sequence[Kind], printed: bool) -> Iterable[list[str]]:
    for claim in run.results["claims"]:
        entry, found = run.chapter.entries[claim["id"]], quote(brief(claim["computed"]))
        if entry.kind not in kinds:
            continue
        if entry.printed is not None:
            found = f"printed {quote(entry.printed)}; computed {found}"
        elif entry.benchmark:
            found += f" ([how it was measured]({entry.benchmark}))"
        elif claim["verdict"] == "uncheckable" and not isinstance(claim["computed"], str):
            found = "nothing to compare with"
        place = f"<small>({quote(entry.where)})</small>"
        link = _claim_link(run, claim["id"], printed)
        yield [
            f"{link} {place}",
            found,
            f"{badge(claim['verdict'])}<br>{KIND_NAMES[entry.kind][0]}",
        ]


def every_claim(runs: Iterable[Run], *, printed: bool) -> str:
    """Every claim, linked to its place in its chapter, in a fold for each chapter."""
    groups = {
        "The source's statement": COUNTED_KINDS,
        "Not counted": [kind for kind in KINDS if kind not in COUNTED_KINDS],
    }
    folds = []
    for run in (run for run in runs if run.results["claims"]):
        tables = [
            myst_table("scoreboard", [heading, "What we found", "Verdict"], rows)
            for heading, kinds in groups.items()
            if (rows := list(_rows(run, kinds, printed)))
        ]
        heading = f"::::{{dropdown}} {quote(run.chapter.title)}" + "\n:open:" * printed
        folds.append("\n\n".join([heading, *tables, "::::\n"]))
    return "\n".join(folds)


def findings(runs: Iterable[Run], *, printed: bool) -> str:
    """Each chapter's verdict, and its claims that did not hold or were not settled."""
    parts = []
    for run in (run for run in runs if run.results["claims"]):
        (opening,) = (data for cell in run.notebook.cells for _, data in noted(cell, "results"))
        parts += [f"### {quote(run.chapter.title)}", opening["text/markdown"]]
        for heading, counted in (("Of the source's statements:", True), ("Not counted:", False)):
            lines = [
                f"- {badge(claim['verdict'])} {_claim_link(run, claim['id'], printed)}"
                + kind_label(claim["kind"])
                for claim in run.results["claims"]
                if claim["verdict"] in (*AGAINST, "inconclusive")
                and (claim["kind"] in COUNTED_KINDS) == counted
            ]
            parts += [heading, "\n".join(lines)] if lines else []
    return "\n\n".join(parts) + "\n"
