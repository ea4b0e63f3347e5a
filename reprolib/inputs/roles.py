"""Telling attributes from the columns that say who a row is about, or when."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Integers
from reprolib.inputs.identifiers import candidates, find_individuals, is_named_as_id
from reprolib.inputs.times import CLOCK as CLOCK
from reprolib.inputs.times import TIME as TIME
from reprolib.inputs.times import rank_times, time_role

ID, EMPTY = "an id", "empty"
TRAIT = "constant for each individual"  # an attribute, by which folds must still be grouped


def judge_columns(table: pd.DataFrame, labels: Integers, named: bool = True) -> dict[int, str]:
    """The role of each column that is no plain attribute, by position.

    `labels` holds each row's class as a number, and `named` says that the names are the user's.
    """
    blank = np.flatnonzero(table.iloc[:1].isna().to_numpy()).tolist()
    roles = {place: EMPTY for place in blank if not table.iloc[:, place].count()}
    for position, (name, dtype) in enumerate(table.dtypes.items()):
        if position not in roles and (role := time_role(str(name), dtype, table, position)):
            roles[position] = role
    possible = {p: found for p, found in candidates(table, labels).items() if p not in roles}
    for position, column in possible.items():
        alone = table.shape[1] == 1 and not column.is_named_as_id
        if not alone and column.numbers_rows(first=position == 0, named=named):
            roles[position] = ID
    repeating = {place: found for place, found in possible.items() if place not in roles}
    for position, sure in find_individuals(table, labels, repeating).items():
        if table.shape[1] > 1:
            roles[position] = ID if sure else TRAIT
    return dict(sorted(roles.items()))


def find_roles(table: pd.DataFrame, y: "pd.Series[Any]", named: bool = True) -> dict[str, str]:
    """The role of each column that should not be learned from, by name."""
    roles = judge_columns(table, pd.factorize(np.asarray(y))[0], named)
    return {str(table.columns[place]): role for place, role in roles.items() if role != TRAIT}


def index_of(table: pd.DataFrame, roles: dict[str, str]) -> "pd.Index[Any] | None":
    """The id and time columns of `table` as an index, or None if `roles` names none.

    pandas and scikit-learn keep an index where they drop ``attrs``, so `index_roles` must be able
    to tell the roles from the index alone. A time that does not look like one, such as a column
    of plain numbers, therefore becomes an ordered categorical.
    """
    keys = [name for name, role in roles.items() if role in (TIME, CLOCK, ID) and name in table]
    if not keys:
        return None
    columns = table[keys]
    for position, (name, dtype) in enumerate(columns.dtypes.items()):
        if roles[str(name)] == TIME and time_role(str(name), dtype, columns, position) != TIME:
            columns = columns.assign(**{str(name): pd.Categorical(columns[name], ordered=True)})
    return columns.set_index(keys).index


def index_roles(X: pd.DataFrame) -> "list[tuple[str, pd.Index[Any]]]":
    """The levels of the index that hold ids or times and have several values, with their roles."""
    if isinstance(X.index, pd.RangeIndex) and X.index.name is None:
        return []
    stated: dict[Hashable, str] = X.attrs.get("left_out", {})
    levels = pd.DataFrame({n: X.index.get_level_values(n) for n in range(X.index.nlevels)})
    levels.columns = pd.Index(map(str, X.index.names))
    roles = {}
    for position, (name, dtype) in enumerate(zip(X.index.names, levels.dtypes, strict=True)):
        ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
        by_values = TIME if ordered else time_role(str(name), dtype, levels, position)
        roles[position] = stated.get(name) or by_values
    # Of the other levels, those named as ids count, or else the first: (patient, visit) is common.
    others = [place for place, role in roles.items() if not role and X.index.names[place]]
    repeating = [place for place in others if not levels.iloc[:, place].is_unique]
    named = [place for place in repeating if is_named_as_id(levels.columns[place])]
    roles |= dict.fromkeys(named or repeating[:1], ID)
    found = ((role, X.index.get_level_values(place)) for place, role in roles.items() if role)
    return [(role, level) for role, level in found if level.nunique() > 1]


def index_times(X: pd.DataFrame) -> Integers | None:
    """Each row's time as a rank from 0, if the index holds times."""
    keys = index_roles(X)
    return rank_times(*([key for role, key in keys if role == wanted] for wanted in (TIME, CLOCK)))
