"""Class labels and set memberships, matched to rows by position."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reprolib.inputs.arrays import Integers, Mask, keeping_types


def _check_length(values: NDArray[Any], rows: int | None, name: str) -> None:
    if values.ndim != 1:
        raise ValueError(f"{name} must have one value a row; its shape is {values.shape}")
    if rows is not None and len(values) != rows:
        raise ValueError(f"{name} has {len(values)} values for {rows} rows")


def encode_labels(y: ArrayLike, rows: int | None) -> tuple[Integers, NDArray[Any]]:
    """Each row's class as a position, and the sorted classes that occur."""
    labels = np.asarray(keeping_types(y))
    _check_length(labels, rows, "y")
    codes, classes = pd.factorize(labels, sort=True)
    if (codes < 0).any():
        raise ValueError(f"y has a missing label (NaN or None) at row {codes.argmin()}")
    return codes, classes


def as_mask(values: ArrayLike, name: str, rows: int | None = None) -> Mask:
    """A set, given as True or False (or 1 or 0) for each row."""
    mask = np.asarray(values)
    _check_length(mask, rows, name)
    if mask.dtype != bool and (pd.isna(mask).any() or not np.isin(mask, (0, 1)).all()):
        raise ValueError(f"{name} must be True or False for each row, as in y == 'flu'")
    return mask.astype(bool, copy=False)
