"""A user's estimator: fitted to some of the rows, and asked for probabilities."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from reprolib.inputs.arrays import Floats, Integers

ROUNDING = 0.01  # probabilities that were computed in float32 may miss a sum of 1 by far less


def check_estimator(estimator: Any) -> None:
    """Insist on a classifier that gives probabilities, or None for the default model."""
    if estimator is not None and not hasattr(estimator, "predict_proba"):
        raise ValueError(f"estimator must have predict_proba, and {estimator!r} has not")


def as_labels(classes: NDArray[Any]) -> NDArray[Any]:
    """The classes as scikit-learn takes them: text and numbers as they are, others by position."""
    foreign = classes.dtype == object and infer_dtype(classes) != "string"
    return np.arange(len(classes)) if foreign else classes


def row_arguments(estimator: Any, groups: Any, times: Any) -> dict[str, Any]:
    """`groups` and `times`, as far as they are given and the estimator's ``fit`` takes them."""
    searches = isinstance(estimator, GridSearchCV | RandomizedSearchCV)
    return {
        name: values
        for name, values in {"groups": groups, "times": times}.items()
        if values is not None
        and (has_fit_parameter(estimator, name) or (searches and name == "groups"))
    }


def fit_rows(
    estimator: Any, X: Any, labels: NDArray[Any], rows: Integers, arguments: dict[str, Any]
) -> Any:
    """A clone fitted to some rows. Arguments that have a value for each row are cut to match."""
    cut = {
        name: _safe_indexing(value, rows) if np.shape(value)[:1] == labels.shape else value
        for name, value in arguments.items()
    }
    return clone(estimator).fit(_safe_indexing(X, rows), labels[rows], **cut)


def class_probabilities(fitted: Any, X: Any, labels: NDArray[Any]) -> Floats:
    """Probabilities in double precision, for each of `labels`: 0 for one that the fit never saw."""
    given = np.asarray(fitted.predict_proba(X), dtype=np.float64)
    total = given.sum(axis=1, keepdims=True)
    rounded = (np.abs(total - 1) < ROUNDING) & (np.abs(total - 1) > 1e-12)
    found = np.zeros((len(given), len(labels)))
    found[:, pd.Index(labels).get_indexer(fitted.classes_)] = given / np.where(rounded, total, 1)
    return found
