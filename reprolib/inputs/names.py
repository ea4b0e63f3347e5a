"""Checking a name against the valid ones."""

from collections.abc import Collection
from difflib import get_close_matches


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
