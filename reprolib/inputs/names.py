"""Checking a name against the valid ones."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches
from numbers import Integral


def check_name(name: object, valid: Collection[object], kind: str) -> None:
    """Raise a ValueError that offers the nearest valid name, unless `name` is valid.

    >>> check_name("sigam", ["sigma", "datasets"], "parameter")
    Traceback (most recent call last):
    ValueError: unknown parameter 'sigam'; did you mean 'sigma'?
    """
    if name in valid:
        return
    spelled = {str(option).lower(): option for option in valid}
    nearest = get_close_matches(str(name).lower(), spelled, n=1, cutoff=0)
    hint = f"did you mean {spelled[nearest[0]]!r}?" if nearest else "there are none"
    raise ValueError(f"unknown {kind} {name!r}; {hint}")


def column_position(column: Hashable, names: Sequence[Hashable]) -> int:
    """The position of a column, given by position or by its name among `names`."""
    if isinstance(column, Integral) and not isinstance(column, bool):
        if not 0 <= int(column) < len(names):
            raise ValueError(f"column {column} is out of range: there are {len(names)} columns")
        return int(column)
    if not isinstance(column, str):
        raise ValueError(f"a column must be given by position or name; found {column!r}")
    check_name(column, names, "column")
    if names.count(column) > 1:
        raise ValueError(f"several columns are named {column!r}; give a position")
    return names.index(column)
