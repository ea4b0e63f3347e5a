"""Text that stands for a missing value, a date or a time of day."""

import re

BLANKS = frozenset({"", "?"})
#: Missing among numbers. Among words, "NA" or "None" may be a real value, and stays one.
MISSING_NUMBERS = frozenset(
    {"NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "\\N"}
    | {"-", "–", "—", "."}
)

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|(?:19|20)\d\d[-/年]\d\d?月?"
    rf"|\d{{4}}[ -]?Q[1-4]|(?:\d\d?[ -])?{_MONTH}[ -](?:\d\d?,? )?\d\d(?:\d\d)?"
)
_TIME = re.compile(rf"(?:{_DAY})(?:,?[ T]{_CLOCK})?|{_CLOCK}", re.IGNORECASE)


def is_time(text: str) -> bool:
    """Whether `text` is a date or a time of day."""
    return bool(_TIME.fullmatch(text))


def is_clock(text: str) -> bool:
    """Whether `text` is a time of day without a date."""
    return bool(re.fullmatch(_CLOCK, text, re.IGNORECASE))
