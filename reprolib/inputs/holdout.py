"""Which rows may be learned from when others are held out.

A model must not be tried on a copy of a row that it has learned from, on another row of the same
individual, or on the past of its training rows. The estimators' inner validation and the folds of
``evaluation`` share this one account.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components

from reprolib.inputs.arrays import Integers
from reprolib.inputs.copies import find_copies
from reprolib.inputs.frames import Table, without_attrs
from reprolib.inputs.roles import ID, TRAIT, index_roles, judge_columns
from reprolib.inputs.times import CLOCK, TIME, rank_times

Splits = list[tuple[Integers, Integers]]  # the training and the test positions of each fold

_PARTS_OF_A_BLOCK = 3  # of its individuals, so that the others' past is left to learn from


def deal_folds(codes: Integers, groups: Integers, folds: int, random_state: int = 0) -> Splits:
    """Shuffled folds, each with its share of every class, that keep each group together.

    Groups are dealt like cards, class by class. Unlike scikit-learn's StratifiedGroupKFold, this
    takes classes of one row, and a million groups. There are fewer folds if there are fewer groups.
    """
    _, first, who = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort([np.random.RandomState(random_state).permutation(len(first)), codes[first]])
    fold = (order.argsort() % folds)[who]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]


def read_key(given: Any, X: Any, rows: int, name: str) -> "pd.Index[Any]":
    """`groups` or `times`: a value for each row, or the name of a column or an index level."""
    if isinstance(given, str) and isinstance(X, pd.DataFrame):
        if given not in (*X.columns, *X.index.names):
            raise ValueError(f"{name} names {given!r}, which is no column or index level of X")
        given = X[given] if given in X.columns else X.index.get_level_values(given)
    if np.shape(given) != (rows,):
        raise ValueError(f"{name} must have one value for each of the {rows} rows")
    key: pd.Index[Any] = pd.Index(given, name=getattr(given, "name", None) or name)
    if key.hasnans:
        raise ValueError(f"{name} has a missing value at row {key.isna().argmax()}")
    return key


@dataclass(frozen=True, eq=False)
class Dependence:
    """What ties the rows of a table to each other."""

    rows: int
    individuals: "pd.Index[Any] | None"  # whose row each is
    copies: Integers | None  # a number that the copies of a row share
    times: "list[pd.Index[Any]]"
    clocks: "list[pd.Index[Any]]"
    id_columns: list[Hashable]  # ids that stand among the attributes

    @classmethod
    def find(
        cls,
        X: Table,
        codes: Integers,
        folds: int,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Look at the index, the columns and the repeats. `groups` and `times` override them."""
        keys = index_roles(X) if isinstance(X, pd.DataFrame) else []
        flat = np.ndim(X) <= 2 and not issparse(X)
        table = without_attrs(pd.DataFrame(X if flat else None, copy=False))  # type: ignore[arg-type]
        roles = judge_columns(table, codes) if flat else {}
        if not isinstance(X, pd.DataFrame):  # an array's columns are attributes, whatever they hold
            roles = {place: TRAIT for place, role in roles.items() if role in (TRAIT, ID)}
        elif "left_out" in X.attrs:  # and so is a column that the reader was told to keep
            kept = set(X.attrs.get("columns", ())) - set(X.attrs["left_out"])
            roles = {p: r for p, r in roles.items() if r == TRAIT or table.columns[p] not in kept}
        if isinstance(groups, str) and groups in table.columns:
            roles[list(table.columns).index(groups)] = ID
        keys += [(role, pd.Index(table.iloc[:, place])) for place, role in roles.items()]

        def having(*wanted: str) -> "list[pd.Index[Any]]":
            return [key for role, key in keys if role in wanted and key.nunique() > 1]

        ids = [key for key in having(ID) if not key.dropna().is_unique]
        ids = ids or [key for key in having(TRAIT) if not key.dropna().is_unique]
        # Of several ids, the coarsest is safest, if it has a value for each fold.
        who = min(ids, key=lambda key: (key.nunique() < folds, key.nunique()), default=None)
        attributes = [p for p in range(table.shape[1]) if roles.get(p, TRAIT) == TRAIT]
        return cls(
            len(codes),
            who if groups is None else read_key(groups, X, len(codes), "groups"),
            find_copies(table.iloc[:, attributes] if roles else table) if attributes else None,
            having(TIME) if times is None else [read_key(times, X, len(codes), "times")],
            having(CLOCK) if times is None else [],
            [table.columns[place] for place, role in roles.items() if role == ID],
        )

    def related(self) -> Integers:
        """A number for each row, shared by an individual's rows and by the copies of any."""
        alone = np.arange(self.rows)
        if self.individuals is None:
            return alone if self.copies is None else self.copies
        who = pd.factorize(self.individuals)[0]
        who = np.where(who < 0, who.max() + 1 + alone, who)  # rows without an id are strangers
        if self.copies is not None:
            start = who.max() + 1
            links = coo_array((alone + 1, (who, start + self.copies)), (start + self.rows,) * 2)
            joined = connected_components(links, directed=False)[1][who]
            if np.bincount(joined).max() <= self.rows / 2:  # or nothing would be left to learn from
                who = joined
        return pd.factorize(who)[0]

    def ranks(self) -> Integers | None:
        """Each row's time as a rank from 0, if the rows have times."""
        return rank_times(self.times, self.clocks)

    def splits(self, codes: Integers, folds: int, random_state: int) -> Splits:
        """Folds that respect all of this. There may be none."""
        who, ranks = self.related(), self.ranks()
        if ranks is None or not ranks.any():
            splits = deal_folds(codes, who, folds, random_state)
        else:
            count = min(folds, int(ranks.max()))
            size = (ranks.max() + 1) // (count + 1)
            parts = 1 if self.individuals is None else _PARTS_OF_A_BLOCK
            splits = []
            for start in ranks.max() + 1 - size * np.arange(count, 0, -1):
                for _, part in deal_folds(codes, who, parts, random_state):
                    test = part[(start <= ranks[part]) & (ranks[part] < start + size)]
                    train = np.flatnonzero((ranks < start) & ~np.isin(who, who[test]))
                    splits.append((train, test))
        return [(train, test) for train, test in splits if len(train) and len(test)]


def related_rows(X: Table, codes: Integers, groups: ArrayLike | None = None) -> Integers:
    """A number from 0 for each row, the same for rows that must be held out together."""
    found = Dependence.find(X, codes, 2, groups)
    who = found.related()
    return who if who.any() else Dependence(found.rows, None, found.copies, [], [], []).related()


def inner_folds(
    X: Table,
    codes: Integers,
    folds: int,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    random_state: int = 0,
) -> Splits:
    """Folds for an estimator's own choices. With times, the earliest rows are in no test part.

    A fit must not fail because its rows have one individual, or times in no clear order. Such a
    safeguard is given up, and the others are kept. A single row gives no folds.
    """
    found = Dependence.find(X, codes, folds, groups, times)
    with suppress(ValueError):
        if splits := found.splits(codes, folds, random_state):
            return splits
    for individuals in (found.individuals, None):
        simpler = Dependence(found.rows, individuals, found.copies, [], [], [])
        if splits := simpler.splits(codes, folds, random_state):
            break
    return splits
