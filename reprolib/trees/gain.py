"""Entropy and information gain, in bits (Xu and Li 2013, eqs 1-3).

For a set S with a share p_i of its rows in class i, and S_v its rows with value v in column A::

    Entropy(S) = -sum_i p_i log2 p_i
    Gain(S, A) = Entropy(S) - sum_v |S_v| / |S| Entropy(S_v)
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reprolib.inputs.frames import as_table
from reprolib.inputs.labels import encode_labels
from reprolib.inputs.schema import Schema
from reprolib.trees.splits import Columns, Nodes, n_log_n


def disorder(*counts: Any) -> Any:
    """The entropy of a set times its size, from the count of each class. Counts may be arrays."""
    return n_log_n(np.asarray(sum(counts))) - n_log_n(np.asarray(counts)).sum(axis=0)


def entropy(y: ArrayLike) -> float:
    """The entropy of the labels `y`, shape (n,) (eq. 2).

    >>> entropy(["yes", "no"]), round(entropy(["yes"] * 9 + ["no"] * 5), 3)
    (1.0, 0.94)
    """
    codes, _ = encode_labels(y, None)
    if not len(codes):
        raise ValueError("y has no labels")
    return float(disorder(*np.bincount(codes)) / len(codes))


def information_gain(column: ArrayLike, y: ArrayLike, *, categorical: bool | None = None) -> float:
    """How far knowing `column` lowers the entropy of `y`, both of shape (n,) (eq. 3).

    A column of floats is cut at its best threshold, and any other, integers included, makes a
    branch for each value; `categorical` overrides that for numbers. Missing values are a branch.

    >>> information_gain(["sun", "sun", "rain", None], ["go", "go", "stay", "stay"])
    1.0
    >>> heat, y = [5.0, 15.0, 20.0, 35.0], ["stay", "go", "go", "stay"]
    >>> round(information_gain(heat, y), 3), information_gain(heat, y, categorical=True)
    (0.311, 1.0)
    """
    table = as_table(
        pd.DataFrame({"column": column}) if isinstance(column, pd.Categorical) else column
    )
    if table.shape[1] != 1:
        raise ValueError(f"column must have one value a row; its shape is {table.shape}")
    labels, classes = encode_labels(y, len(table))
    chosen = None if categorical is None else [0] if categorical else []
    codes, values = Schema.learn(table, chosen, len(table)).encode(table)
    rows = labels.argsort(kind="stable")
    root = Nodes(rows, labels[rows], np.array([len(rows)]))
    return max(0.0, float(Columns(codes, values, len(classes)).splits(root).gain[0, 0]))
