"""Holding rows out so that no model is tried on a copy of a row that it has learned from."""

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import Integers
from reprolib.inputs.frames import Table, row_keys

Splits = list[tuple[Integers, Integers]]  # the training and the test positions of each fold


def related_rows(X: Table, codes: Integers) -> Integers:
    """A number for each row, the same for rows that must be held out together."""
    return pd.factorize(row_keys(X))[0]


def deal_folds(codes: Integers, groups: Integers, folds: int, random_state: int = 0) -> Splits:
    """Shuffled folds, each with its share of every class, that keep each group together.

    Groups are dealt like cards, class by class. Unlike scikit-learn's StratifiedGroupKFold, this
    takes classes of one row, and a million groups. There are fewer folds if there are fewer groups.
    """
    _, first, who = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort([np.random.RandomState(random_state).permutation(len(first)), codes[first]])
    fold = (order.argsort() % folds)[who]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]
