"""A table as a LaTeX ``tabular``, with the digits that its page shows."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from tabulate import tabulate

from reprolib.files import split_options
from reprolib.publishing.markup import Rows, cell_text, is_numeric

_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
_SYMBOLS = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in _GREEK
} | {"≤": "le", "≥": "ge", "≈": "approx", "∞": "infty", "±": "pm", "|": "vert"}
_FOR_PDFLATEX = str.maketrans({"−": "$-$"} | {s: f"$\\{name}$" for s, name in _SYMBOLS.items()})


def short_names(sources: list[str]) -> dict[str, str]:
    """Each data set by its file's name alone, with as much more as it takes to tell two apart."""
    choices = {}
    for source in sources:
        file, options = split_options(source)
        path = PureWindowsPath(file.removesuffix(".gz"))  # this takes either kind of slash
        stem = file if file.startswith("uci:") else path.stem
        choices[source] = (stem, f"{path.parent.name} {stem} {options}".strip(), source)
    return {
        source: next(
            name
            for rank, name in enumerate(names)
            if sum(other[rank] == name for other in choices.values()) == 1
        )
        for source, names in choices.items()
    }


def tabular(rows: Rows, digits: int, names: Mapping[str, str]) -> str:
    """`rows` for the package ``booktabs``. `names` gives a data set's name for its path."""
    paths = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)")

    def text(value: Any) -> str:
        return " ".join(paths.sub(lambda path: names[path[0]], cell_text(value, digits)).split())

    columns = list(rows[0]) if rows else []
    latex = tabulate(
        [[text(value) for value in row.values()] for row in rows],
        [text(column) for column in columns],
        tablefmt="latex_booktabs",
        disable_numparse=True,
        colalign=["right" if is_numeric(rows, column) else "left" for column in columns],
    )
    # LaTeX would read a row's leading bracket or star as part of the line break before it.
    return re.sub(r"(?m)^ *(?=[\[*])", " {}", latex).translate(_FOR_PDFLATEX) + "\n"
