"""Text files whose fields are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
from collections import Counter
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from itertools import islice

from charset_normalizer import from_bytes

from reprolib.io.grid import Line

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
_SEPARATORS = "\t;|,\N{FULLWIDTH COMMA}"  # of two that fit equally well, the first
_SAMPLE = 300
_REMEMBERED = 200_000


def decode(data: bytes, encoding: str | None) -> str:
    """The text of a file."""
    try:
        text = (
            data.decode(encoding)
            if encoding
            else min(
                from_bytes(data, cp_isolation=_ENCODINGS, threshold=1),
                # Best first, but bytes are not valid UTF-8 by accident, however odd the words look.
                key=lambda match: "utf_8" not in match.could_be_from_charset,
                default=None,
            )
        )
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"it cannot be read with encoding={encoding!r}: {error}") from None
    if text is None or "\0" in str(text):
        raise ValueError("it is not text in a common encoding; if it is text, pass encoding=")
    return str(text).removeprefix("\ufeff")


def split(text: str, sep: str, *, strict: bool = True) -> Iterator[Line]:
    """The lines that are not blank. The separator " " is any run of spaces and tabs."""
    source = TextIOWrapper(BytesIO(text.encode()), "utf-8")  # a quarter the size of a StringIO
    lines = (line.strip().replace("\t", " ") for line in source) if sep == " " else source
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)
    start = 1
    seen: dict[str, str] = {}  # equal cells share one string, which saves most of the memory
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, list(map(seen.setdefault, cells, cells))
            if len(seen) > _REMEMBERED:
                seen.clear()
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start} has a faulty quotation ({error})") from None


def _fit(text: str, sep: str) -> tuple[float, int]:
    """How many lines have the most usual number of fields, as a share, and that number."""
    widths = [len(cells) for _, cells in islice(split(text, sep, strict=False), _SAMPLE)]
    if not widths:
        return 0, 0
    usual = Counter(reversed(widths)).most_common(1)[0][0]
    widths = widths[min(widths.index(usual), len(widths) // 2) :]  # titles have no say
    return (widths.count(usual) / len(widths) if usual > 1 else 0), usual


def find_separator(text: str) -> str:
    """The separator that cuts the lines into the most even number of fields."""
    sample = text[:120_000]  # less than the longest field that the csv module takes
    sample = sample if len(text) == len(sample) else sample.rpartition("\n")[0] or sample
    fits = {sep: _fit(sample, sep) for sep in _SEPARATORS}
    best = max(fits, key=lambda sep: fits[sep][0])
    spaces = _fit(sample, " ")
    doubled_tabs = best == "\t" and spaces[0] > fits[best][0] and spaces[1] <= fits[best][1]
    return " " if doubled_tabs or (spaces[0] and not fits[best][0]) else best
