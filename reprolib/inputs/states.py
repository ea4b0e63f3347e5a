"""Priors, likelihoods and losses whose last axis runs over the same states, matched by name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def state_names(values: Any) -> "pd.Index[Any] | None":
    """The labels of the last axis, if `values` has any beyond pandas' default numbering."""
    names = values.axes[-1] if isinstance(values, pd.Series | pd.DataFrame) else None
    return None if names is None or names.equals(pd.RangeIndex(len(names))) else names


def match_states(**inputs: Any) -> "tuple[pd.Index[Any] | None, list[Any]]":
    """The states' names as the first labelled input has them, and all inputs in that order.

    An input without labels is taken to be in that order already.
    """
    given = {key: pd.Series(v) if isinstance(v, Mapping) else v for key, v in inputs.items()}
    labelled = {k: v for k, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)}
    named = [key for key in labelled if state_names(labelled[key]) is not None]
    if not named:
        return None, list(given.values())
    states = set(labelled[named[0]].axes[-1])
    # The numbers 0, 1, ... are names if another input has them in a different order.
    named = [key for key, v in labelled.items() if key in named or set(v.axes[-1]) == states]
    names = labelled[named[0]].axes[-1]
    for key in named[1:]:
        own = labelled[key].axes[-1]
        if own.equals(names):
            continue
        if set(own) != set(names) or not (own.is_unique and names.is_unique):
            raise ValueError(
                f"{named[0]} has the states {names.tolist()}, but {key} has {own.tolist()}; give "
                "both the same names, once each"
            )
        given[key] = labelled[key].T.iloc[own.get_indexer(names)].T
    return names, list(given.values())
