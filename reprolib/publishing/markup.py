"""Tables and verdicts as HTML and Markdown. Whatever text goes in stays text."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from typing import Any

from reprolib.publishing.ledger import VERDICTS, Finding

Rows = Sequence[Mapping[str, Any]]


def quote(text: object) -> str:
    r"""`text` as Markdown that shows it unchanged, on one line.

    >>> print(quote("a_b <i>$x$"))
    a\_b \<i\>\$x\$
    """
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def without_prose(source: str) -> str:
    r"""A cell's code less its top-level ``page.say`` calls, whose text the output shows.

    >>> without_prose("x = 1\npage.say(f'x is {x}')")
    'x = 1'
    """
    lines = source.splitlines()
    with suppress(SyntaxError):  # IPython's magics
        for node in reversed(ast.parse(source).body):
            if lines[node.lineno - 1].startswith("page.say("):
                del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines).strip() or source


def account(name: str, X: Any) -> str:
    """Markdown on what was read from a user's data, and what was left out."""
    points = [
        f"the column {column!r} was left out: it is {why}"
        for column, why in X.attrs["left_out"].items()
    ]
    if points:
        points.append("to keep a column as an attribute, name it with the option keep=")
    return (
        f"From {quote(name)} we read {len(X):,} rows and {X.shape[1]:,} attributes, "
        f"with the target **{quote(X.attrs['target'])}**.\n\n"
    ) + "".join(
        f"- {quote(point[0].upper() + point[1:])}.\n" for point in [*points, *X.attrs["notes"]]
    )


def brief(value: Any) -> str:
    """A computed value, short enough for a sentence."""
    if isinstance(value, list):
        return ", ".join("blank" if item is None else brief(item) for item in value) or "none"
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)


def badge(verdict: str | None) -> str:
    """A verdict as a label. Its colour only repeats the word."""
    return f'<strong class="verdict {verdict or "missing"}">{verdict or "no value"}</strong>'


def tally(verdicts: Iterable[str | None]) -> str:
    """How often each verdict occurs, as labels."""
    counts = Counter(verdicts)
    return ", ".join(f"{counts[v]}&nbsp;{badge(v)}" for v in (*VERDICTS, None) if counts[v])


def caption(name: str, text: str) -> str:
    """A caption, led by the source's number where `name` has one, as ``table-2.3-1`` has."""
    numbered = re.fullmatch(r"(table|figure)-(\d[\d.-]*)(?:-[a-z].*)?", name)
    number = f"<strong>{numbered[1].title()} {numbered[2]}.</strong> " if numbered else ""
    return f'<p class="exhibit-caption tex2jax_ignore">{number}{escape(text)}</p>'


def claim(finding: Finding) -> str:
    """A claim with its verdict, evidence, assumptions and note."""
    entry, values = finding.entry, []
    unprinted_table = entry.printed is None and isinstance(finding.computed, list)
    if entry.printed is not None:
        values.append(f"Printed: {entry.printed}.")
    if finding.computed is not None and not unprinted_table:
        values.append(f"Computed: {brief(finding.computed)}.")
    if (
        finding.verdict != finding.outcome
        and entry.printed is None
        and entry.expect != "uncheckable"
    ):
        values.append(f"With this run's parameters it is {finding.outcome}.")
    remarks = [] if finding.verdict == "not-applicable" else [entry.assumptions, entry.note]
    lines = [
        f"{badge(finding.verdict)} {escape(entry.claim)} <small>({escape(entry.where)})</small>",
        escape(" ".join(values)),
        f"<small>{escape(' '.join(remarks).strip())}</small>" if any(remarks) else "",
    ]
    return f'<p class="claim tex2jax_ignore">{"<br>".join(filter(None, lines))}</p>'


def table(rows: Rows, columns: Sequence[str], keys: int, digits: int) -> str:
    """`rows` as HTML. In the first `keys` columns, a repeat of the row above is left blank."""
    numeric = {
        name: all(isinstance(row[name], int | float | None) for row in rows) for name in columns
    }

    def cell(tag: str, name: str, value: Any) -> str:
        text = f"{value:.{digits}f}" if isinstance(value, float) else brief(value)
        return f'<{tag} class="{"number" if numeric[name] else "text"}">{escape(text)}</{tag}>'

    lines, above = [], None
    for row in rows:
        cells, repeats = [], above is not None
        for position, name in enumerate(columns):
            repeats = (
                repeats and position < keys - 1 and above is not None and row[name] == above[name]
            )
            cells.append(cell("td", name, None if repeats else row[name]))
        lines.append(f"<tr>{''.join(cells)}</tr>")
        above = row
    head = "".join(cell("th", name, name) for name in columns)
    return (
        f'<div class="exhibit tex2jax_ignore"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )
