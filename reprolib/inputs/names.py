"""Checking a name against the valid ones."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches
from numbers import Integral

_MOST_LISTED = 30


def check_name(name: object, valid: Collection[object], kind: str) -> None:
    """Raise a ValueError unless `name` is valid. It offers a close name, or else lists them all.

    >>> from reprolib.inputs.names import check_name
    >>> check_name("sigam", ["sigma", "datasets"], "parameter")
    Traceback (most recent call last):
    ValueError: unknown parameter 'sigam'; did you mean 'sigma'?
    >>> check_name("width", ["sigma", "datasets"], "parameter")
    Traceback (most recent call last):
    ValueError: unknown parameter 'width'; the choices are 'sigma', 'datasets'
    """
    if name in valid:
        return
    spelled = {str(option).lower(): option for option in valid}
    if close := get_close_matches(str(name).lower(), spelled, n=1, cutoff=0.7):
        raise ValueError(f"unknown {kind} {name!r}; did you mean {spelled[close[0]]!r}?")
    listed = ", ".join(map(repr, list(valid)[:_MOST_LISTED]))
    more = f" and {len(valid) - _MOST_LISTED:,} more" if len(valid) > _MOST_LISTED else ""
    hint = f"the choices are {listed}{more}" if listed else "there are none"
    raise ValueError(f"unknown {kind} {name!r}; {hint}")


def column_position(column: Hashable, names: Sequence[Hashable]) -> int:
    """The position of a column, given its name or a position, which may be negative or text."""
    if isinstance(column, str) and column not in names and column.removeprefix("-").isdecimal():
        column = int(column)
    if isinstance(column, Integral) and not isinstance(column, bool):
        if not -len(names) <= int(column) < len(names):
            raise ValueError(f"column {column} is out of range: there are {len(names)} columns")
        return int(column) % len(names)
    if not isinstance(column, str):
        raise ValueError(f"a column must be given by position or name; found {column!r}")
    check_name(column, names, "column")
    if names.count(column) > 1:
        raise ValueError(f"several columns are named {column!r}; give a position")
    return names.index(column)
