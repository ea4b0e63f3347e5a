"""Folds that leak neither the future, nor an individual's other rows, nor copies of a row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reprolib.inputs.arrays import Integers, check_count
from reprolib.inputs.frames import Table
from reprolib.inputs.holdout import Dependence, Splits
from reprolib.inputs.labels import encode_labels


@dataclass(frozen=True, eq=False)
class FoldPlan:
    """Folds, with the reasons for them.

    Attributes
    ----------
    splits : list of (train, test)
        The positions of each fold's rows.
    groups : ndarray of shape (n,)
        A number that rows share if they are held out together. Pass it to `interval`.
    safeguards : list of str
        A sentence for each safeguard in use. Plain shuffled folds have none.
    id_columns : list
        The columns of X that are ids, and should not be learned from.

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.evaluation.folds import plan_folds
    >>> plan_folds(rl.load_dataset("wine")[0], 5).safeguards
    []
    """

    splits: Splits
    groups: Integers
    safeguards: list[str]
    id_columns: list[Any]


def plan_folds(
    X: Table,
    folds: int,
    random_state: int = 0,
    *,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> FoldPlan:
    """The folds of `safe_folds`, with an account of the safeguards that they use.

    Parameters
    ----------
    X, folds, random_state, y, groups, times
        As for `safe_folds`.

    Returns
    -------
    FoldPlan

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.evaluation.folds import plan_folds
    >>> X, y = rl.load_dataset("ts19_us_interwar")
    >>> print(*plan_folds(X, 3, y=y).safeguards)
    Rows are decided from earlier values of 'year' alone, so the earliest get no decision.
    """
    rows = np.shape(X)[0]
    check_count(folds, "the number of folds", 2)
    codes = np.zeros(rows, dtype=np.intp) if y is None else encode_labels(y, rows)[0]
    found = Dependence.find(X, codes, folds, groups, times)
    safeguards = []
    if found.ranks() is not None:
        name = [*found.times, *found.clocks][0].name or "the index"
        safeguards.append(
            f"Rows are decided from earlier values of {name!r} alone, so the earliest get no "
            "decision."
        )
    if found.individuals is not None:
        safeguards.append(
            f"Rows with the same {found.individuals.name!r} count as one individual's, and are "
            "held out together."
        )
    if found.copies is not None:
        safeguards.append(
            f"{rows - found.copies.max() - 1:,} rows repeat another more exactly than chance "
            "explains, and are held out together with it."
        )
    if not safeguards and folds > rows:
        raise ValueError(f"the number of folds must be from 2 to {rows}; found {folds}")
    if not (splits := found.splits(codes, folds, random_state)):
        raise ValueError(
            f"no rows can be held out under these safeguards. {' '.join(safeguards)} Name other "
            "columns with group= and time=, or leave one out with drop="
        )
    return FoldPlan(splits, found.related(), safeguards, found.id_columns)


def safe_folds(
    X: Table,
    folds: int,
    random_state: int = 0,
    *,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> Any:
    """A ``cv`` argument, for `cross_val_decide` or scikit-learn, that does not leak.

    If the rows have times, each is decided from earlier times alone, and the earliest are only
    learned from. An individual's rows are held out together, and so are copies of a row, unless
    chance explains them. Ids and times are looked for in the index, where `read_table` puts them,
    and among the columns.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
    folds : int
        The number of folds. There are fewer if there are fewer individuals or times.
    random_state : int
        The seed of the shuffle.
    y : array of shape (n,), optional
        The labels. They balance the folds, and help to recognise an id among the columns.
    groups, times : array of shape (n,) or str, optional
        Each row's individual and its time, or the name of the column that holds them. They
        replace what would be found.

    Returns
    -------
    list of (train, test), or int
        Each fold's positions. A table that needs no safeguard gives just `folds`, which means
        shuffled, stratified folds.

    See Also
    --------
    reprolib.evaluation.folds.plan_folds : The same folds, with the reasons for them.

    Examples
    --------
    >>> import reprolib as rl
    >>> years, _ = rl.load_dataset("ts19_us_interwar")
    >>> [(len(train), len(test)) for train, test in rl.safe_folds(years, 3)]
    [(7, 4), (11, 4), (15, 4)]
    """
    plan = plan_folds(X, folds, random_state, y=y, groups=groups, times=times)
    return plan.splits if plan.safeguards else folds


def _dependence(X: pd.DataFrame, folds: int) -> Dependence:
    return Dependence.find(X, np.zeros(len(X), dtype=np.intp), folds)


def time_ranks(X: pd.DataFrame) -> Integers | None:
    """Each row's place in time.

    Parameters
    ----------
    X : DataFrame

    Returns
    -------
    ndarray of shape (n,), or None
        Ranks from 0, equal for equal times. None if the table has no times.

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.evaluation.folds import time_ranks
    >>> time_ranks(rl.load_dataset("ts19_us_interwar")[0][2::-1]).tolist()
    [2, 1, 0]
    """
    return _dependence(X, 2).ranks()


def individuals(X: pd.DataFrame, folds: int) -> "pd.Index[Any] | None":
    """Whose row each row is.

    Parameters
    ----------
    X : DataFrame
    folds : int
        Of several ids, the coarsest that has this many values is taken.

    Returns
    -------
    Index or None
        The id that repeats, if there is one.

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib.evaluation.folds import individuals
    >>> X = pd.DataFrame({"patient": ["Ann", "Ann", "Bo"], "heat": [36.5, 37.2, 39.1]})
    >>> individuals(X.set_index("patient"), 2).tolist()
    ['Ann', 'Ann', 'Bo']
    """
    return _dependence(X, folds).individuals
