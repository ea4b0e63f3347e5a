"""From a column of text to numbers or categories, without guessing where it matters."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reprolib.inputs.text import BLANKS, MISSING_NUMBERS

_UNIT = re.compile(r"^([+-]?)([$€£¥]) ?|\s?([$€£¥%])$")
_STYLES = {
    mark: re.compile(
        rf"""[+-]? (?: (?i: inf | infinity )
            | (?: (?: [0-9]+ | [1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+ ) (?: [{mark}][0-9]* )?
                | [{mark}][0-9]+ ) (?: [eE][+-]?[0-9]+ )? )""",
        re.VERBOSE,
    )
    for mark, group in (".,", ",.")
}
_LEADING_ZERO = re.compile(r"\n *0[0-9]")
_ORDINARY = re.compile(r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")  # most numbers: a quick test
_EXACT_INTEGERS = 2**53


def _bare(text: str) -> str:
    """A number's text without its unit, and with ordinary spaces, digits and minus."""
    return _UNIT.sub(r"\1", unicodedata.normalize("NFKC", text).strip().replace("−", "-"))


def _without_zeros(text: str) -> str:
    """So that -999.0 is the marker -999."""
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", text)


def _readings(text: str) -> set[str]:
    """The decimal marks under which `text` is a number."""
    if _ORDINARY.fullmatch(text):
        return {"."}
    bare = _bare(text)
    return {mark for mark, style in _STYLES.items() if style.fullmatch(bare)}


def is_number(text: str) -> bool:
    """Whether `text` is a number, in either style."""
    return bool(_readings(text))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some text proves to be decimal, as 1,5 does and 1,500 does not."""
    return {mark for marks in map(_readings, texts) if len(marks) == 1 for mark in marks}


def tidy_numbers(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as integers."""
    whole = (
        values.dtype.kind == "f"
        and (np.abs(values) < _EXACT_INTEGERS).all()
        and (values % 1 == 0).all()
    )
    return values.astype(np.int64) if whole else values


@dataclass(frozen=True)
class Style:
    """How one file writes its values."""

    decimal: str | None  # as the user gives it
    usual_mark: str | None  # as the file as a whole shows it
    point_is_doubtful: bool
    missing: Collection[str]


def _plain_numbers(cells: NDArray[Any], style: Style) -> NDArray[Any] | None:
    """The quick way, for a column of nothing but ordinary numbers."""
    if style.missing or (style.decimal or style.usual_mark) != ".":
        return None
    text = "\n" + "\n".join(cells)
    whole = not any(sign in text for sign in ".eE")
    if text.encode().translate(None, b"-+0123456789.eE \n") or (
        whole and _LEADING_ZERO.search(text)
    ):
        return None
    try:
        return cells.astype(np.int64 if whole else np.float64)
    except (ValueError, OverflowError):
        return None


def _decimal_mark(name: str, numbers: list[str], style: Style) -> str:
    shown = decimal_marks(numbers)
    if len(shown) == 2 and not style.decimal:
        raise ValueError(f"column {name!r} mixes decimal points and decimal commas; mend it")
    mark = style.decimal or next(iter(shown), style.usual_mark)
    doubtful = (n for n in numbers if "," in n or ("." in n and style.point_is_doubtful))
    if mark is None and (example := next(doubtful, None)):
        raise ValueError(
            f"in column {name!r}, {example} may have a decimal or a thousands mark; "
            "pass decimal='.' or decimal=','"
        )
    return mark or "."


def _as_numbers(numbers: list[str], mark: str) -> dict[str, int | float]:
    spelling = str.maketrans({**dict.fromkeys(".,' "), mark: "."})
    plain = {text: _bare(text).translate(spelling) for text in numbers}
    return {
        text: int(number) if re.fullmatch(r"[+-]?\d{1,18}", number) else float(number)
        for text, number in plain.items()
    }


def check_finite(table: pd.DataFrame, lines: NDArray[Any]) -> None:
    """Refuse an infinite number, and say where it is."""
    for name, column in table.select_dtypes("float").items():
        if (infinite := np.isinf(column.to_numpy())).any():
            raise ValueError(
                f"column {name!r} has infinity on line {lines[infinite.argmax()]}; mend it, or "
                "name that value in missing="
            )


def typed(
    name: str, cells: NDArray[Any], lines: NDArray[Any], style: Style, notes: list[str], kind: str
) -> "pd.Series[Any]":
    """A column with its type. `kind` is "category", "label" (words may join numbers) or "any"."""
    if cells.dtype != object and (kind == "category" or style.missing):
        cells = np.array([f"{value:.15g}" if value == value else "" for value in cells], object)
    if cells.dtype != object:
        return pd.Series(cells)
    if kind != "category" and (quick := _plain_numbers(cells, style)) is not None:
        return pd.Series(quick)

    codes, raw = pd.factorize(cells)
    texts = [text.strip() for text in raw]
    absent = BLANKS | {_without_zeros(marker) for marker in style.missing}
    present = [
        text for text in texts if (_without_zeros(text) if style.missing else text) not in absent
    ]

    def column(meaning: dict[str, Any]) -> "pd.Series[Any]":
        values = pd.Series([meaning.get(text, np.nan) for text in texts])
        return values.take(codes).reset_index(drop=True)

    words = {text: text for text in present}
    if kind == "category":
        return column(words)
    if present and {text.lower() for text in present} <= {"true", "false"}:
        return column({text: text.lower() == "true" for text in present})
    numbers = [text for text in present if is_number(text)]
    if not numbers:
        return column(words)
    if any(re.fullmatch(r"0\d+", text) for text in numbers) and all(map(str.isdigit, numbers)):
        notes.append(f"column {name!r} is kept as text, because of its leading zeros")
        return column(words)

    mark = _decimal_mark(name, numbers, style) if len(numbers) > len(present) / 2 else "."
    numbers = [text for text in numbers if mark in _readings(text)]
    odd = set(present) - set(numbers) - MISSING_NUMBERS
    if not odd:
        units = {unit for text in numbers for unit in "$€£¥%" if unit in text}
        if len(units) > 1 or (units == {"%"} and not all("%" in text for text in numbers)):
            raise ValueError(f"column {name!r} mixes units ({' '.join(sorted(units))}); mend it")
        notes += [f"the sign {unit} was dropped from column {name!r}" for unit in units]
        if markers := sorted(MISSING_NUMBERS.intersection(present)):
            notes.append(f"in column {name!r}, {', '.join(markers)} was read as missing")
        return column(_as_numbers(numbers, mark))

    is_odd = np.array([text in odd for text in texts])[codes]
    if kind != "label" and (is_odd.mean() <= 0.1 or (is_odd.mean() < 0.5 and len(numbers) > 12)):
        row = is_odd.argmax()
        raise ValueError(
            f"column {name!r} holds numbers, but line {lines[row]} has {texts[codes[row]]!r}; "
            "mend it, or name that value in missing= or the column in categorical="
        )
    notes.append(f"column {name!r} is kept as text, because it mixes numbers and words")
    return column(words)
