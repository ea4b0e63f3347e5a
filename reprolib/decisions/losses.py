"""Losses and decisions as labelled tables."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reprolib.decisions.bayes import zero_one_loss
from reprolib.inputs.arrays import Floats, Integers, as_floats

Loss = pd.DataFrame | ArrayLike | None
DEFERRED = -1  # in place of a class's position


def class_losses(loss: Loss, classes: NDArray[Any]) -> Floats:
    """``loss[decided][true]`` in the order of `classes`; a DataFrame is matched by class name."""
    names = classes.tolist()
    if loss is None:
        return zero_one_loss(len(names))
    if isinstance(loss, pd.DataFrame):
        for side, labels in {"row": loss.index, "column": loss.columns}.items():
            for name in names:
                if list(labels).count(name) != 1:
                    raise ValueError(
                        f"loss must have one {side} for the class {name!r}; it has {list(labels)}"
                    )
        loss = loss.iloc[
            [*map(list(loss.index).index, names)], [*map(list(loss.columns).index, names)]
        ]
    table = as_floats(loss, "loss", (2,))
    if table.shape != (len(names), len(names)):
        raise ValueError(
            f"loss must have a row and a column for each of the classes {names}; its shape is "
            f"{table.shape} (the cost of deferring is defer_cost)"
        )
    return table


def decision_table(chosen: Integers, classes: NDArray[Any], X: object) -> pd.DataFrame:
    """The columns ``decision`` and ``deferred``, indexed like `X`. A deferral has no label."""
    labels = pd.Series(classes)
    if labels.dtype.kind in "biu":  # these types cannot hold a missing value as they are
        labels = labels.convert_dtypes()
    decisions = labels.array.take(np.asarray(chosen), allow_fill=True)
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    return pd.DataFrame({"decision": decisions, "deferred": chosen == DEFERRED}, index)
