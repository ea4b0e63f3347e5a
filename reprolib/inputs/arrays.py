"""Numbers and numeric arrays. Every check names the argument and the place at fault."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Progress = Callable[[float], object]  # is told the share of the work that is done

SUM_TOLERANCE = 1e-6  # admits probabilities that were computed in float32
LARGEST_COORDINATE = 1e150  # squared distances stay finite in float64
CELLS_AT_ONCE = 4_000_000


def row_blocks(rows: int, width: int) -> list[slice]:
    """Runs of rows that are small enough to work on at once."""
    step = max(1, CELLS_AT_ONCE // max(1, width))
    return [slice(start, start + step) for start in range(0, rows, step)]


def refuse(values: NDArray[Any], bad: Mask, rule: str) -> NoReturn:
    """Raise a ValueError that states `rule` and shows the first of `values` that is `bad`."""
    position = np.argwhere(np.atleast_1d(bad))[0]
    value = np.atleast_1d(values)[tuple(position)]
    place = f" at position {position.tolist()}" if values.ndim else ""
    raise ValueError(f"{rule}; found {'NaN' if np.isnan(value) else value}{place}")


def keeping_types(values: Any) -> Any:
    """A list or tuple as an array of objects: NumPy would turn ["a", 1.5] into two strings."""
    return np.array(values, dtype=object) if isinstance(values, list | tuple) else values


def as_floats(
    values: ArrayLike, name: str, ndim: tuple[int, ...], *, finite: bool = True
) -> Floats:
    """`values` as a float64 array with one of the dimensions in `ndim`. May share memory."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        cause = "its rows differ in length" if "sequence" in str(error) else str(error)
        raise ValueError(f"{name} must be an array of numbers, none missing: {cause}") from None
    if array.ndim not in ndim:
        wanted = " or ".join(map(str, ndim))
        raise ValueError(f"{name} must have {wanted} dimension(s); its shape is {array.shape}")
    if finite and not np.isfinite(array).all():
        refuse(array, ~np.isfinite(array), f"{name} must not contain NaN or infinity")
    return array


def as_non_negative(values: ArrayLike, name: str, ndim: tuple[int, ...]) -> Floats:
    """Finite numbers, none below zero."""
    array = as_floats(values, name, ndim)
    if array.size and array.min() < 0:
        refuse(array, array < 0, f"{name} must not be negative")
    return array


def as_distribution(values: ArrayLike, name: str, ndim: tuple[int, ...]) -> Floats:
    """Probabilities that sum to 1 along the last axis."""
    array = as_non_negative(values, name, ndim)
    total = np.asarray(array @ np.ones(array.shape[-1]))
    wrong = np.abs(total - 1) > SUM_TOLERANCE
    if wrong.any():
        refuse(total.round(9), wrong, f"{name} must sum to 1")
    return array


def as_points(X: ArrayLike) -> Floats:
    """A table of objects by numeric attributes, with at least one of each."""
    points = as_floats(X, "X", (2,))
    if points.size == 0:
        raise ValueError(f"X needs at least one row and one column; its shape is {points.shape}")
    if max(points.max(), -points.min()) > LARGEST_COORDINATE:
        rule = f"X must lie within ±{LARGEST_COORDINATE:g}"
        refuse(points, np.abs(points) > LARGEST_COORDINATE, rule)
    return points


def check_fraction(value: object, name: str) -> None:
    """Insist on a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1; found {value!r}")


def check_positive(value: object, name: str) -> None:
    """Insist on a finite number above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number greater than 0; found {value!r}")


def check_count(value: object, name: str, least: int = 1) -> None:
    """Insist on a whole number, at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; found {value!r}")


def min_max_scale(X: ArrayLike) -> Floats:
    """Map each column onto [0, 1]. A constant column becomes 0.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
        Numbers, none missing.

    Returns
    -------
    ndarray of shape (n, d)

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.min_max_scale([[1, 5], [2, 5], [5, 5]]).tolist()
    [[0.0, 0.0], [0.25, 0.0], [1.0, 0.0]]
    """
    points = as_points(X)
    span = np.ptp(points, axis=0)
    return np.asarray((points - points.min(axis=0)) / np.where(span > 0, span, 1))
