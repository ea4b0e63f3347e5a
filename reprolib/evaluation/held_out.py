"""Judging a classifier that may defer, on rows that it has not seen."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from reprolib.decisions.losses import Loss, class_losses
from reprolib.inputs.arrays import Floats, Integers, Progress, as_non_negative
from reprolib.inputs.labels import encode_labels


def _splits(cv: Any, X: Any, codes: Integers, seed: int) -> list[tuple[Integers, Integers]]:
    if not isinstance(cv, int | np.integer):
        return list(cv.split(X, codes) if hasattr(cv, "split") else cv)
    if not 2 <= cv <= len(codes):
        raise ValueError(f"the number of folds must be from 2 to {len(codes)}; found {cv}")
    # Dealt like cards, class by class. Unlike StratifiedKFold, this takes classes of one row.
    order = np.lexsort([np.random.RandomState(seed).permutation(len(codes)), codes])
    tests = [np.sort(order[fold::cv]) for fold in range(cv)]
    return [(np.setdiff1d(order, test), test) for test in tests]


def cross_val_decide(
    classifier: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = 10,
    *,
    random_state: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Decide each row with a clone of `classifier` that was fitted without it.

    The classifier, or the last step of a pipeline, must have ``decide``.

    `cv` is a number of shuffled, stratified folds, a scikit-learn splitter, or a list of
    (train, test) positions. Rows in time order need a splitter such as ``TimeSeriesSplit``.

    The result is indexed by the positions of the tested rows. It has the columns of ``decide``,
    then ``prediction``, ``label`` (the truth), ``fold``, and ``risk`` if the classifier has one.

    >>> from sklearn.dummy import DummyClassifier
    >>> from reprolib import MinimumRiskClassifier
    >>> model = MinimumRiskClassifier(DummyClassifier(), defer_cost=0.25)
    >>> scores = score_decisions(cross_val_decide(model, np.zeros((4, 1)), list("aabb"), cv=2))
    >>> scores["decided"], scores["cost"]
    (0.0, 0.35)
    """
    table = X if isinstance(X, pd.DataFrame | np.ndarray) else pd.DataFrame(X)
    codes, classes = encode_labels(y, len(table))
    labels = pd.Series(classes[codes]).infer_objects().to_numpy()
    splits, parts = _splits(cv, table, codes, random_state), []
    for fold, (train, test) in enumerate(splits, 1):
        model = clone(classifier).fit(table.take(train, axis=0), labels[train])
        rows = table.take(test, axis=0)
        while isinstance(model, Pipeline):  # which hands on predict, but not decide
            rows, model = model[:-1].transform(rows) if len(model) > 1 else rows, model[-1]
        part = model.decide(rows).set_axis(test)
        part = part.assign(prediction=model.predict(rows), label=labels[test], fold=fold)
        parts.append(
            part.assign(risk=model.risk(rows).min(axis=1)) if hasattr(model, "risk") else part
        )
        if progress:
            progress(fold / len(splits))
    decisions: pd.DataFrame = pd.concat(parts).sort_index(kind="stable").rename_axis("row")
    decisions.attrs["attributes"] = table.shape[1]
    return decisions


def _losses(decisions: pd.DataFrame, loss: Loss) -> Floats:
    """The loss of each row's prediction."""
    both = np.concatenate([decisions[name].to_numpy(object) for name in ("prediction", "label")])
    codes, classes = encode_labels(both, None)
    return np.asarray(class_losses(loss, classes)[tuple(codes.reshape(2, -1))])


def risk_coverage(
    decisions: pd.DataFrame, coverage: ArrayLike, loss: Loss = None
) -> "pd.Series[float]":
    """The mean loss when only the least risky rows are decided, at each share in `coverage`.

    `decisions` comes from `cross_val_decide` on a `MinimumRiskClassifier`. Rows of equal risk
    count equally, so their order has no effect.
    """
    shares = as_non_negative(coverage, "coverage", (1,))
    steps = pd.Series(_losses(decisions, loss)).groupby(decisions["risk"].round(12).to_numpy())
    rows, total = (np.append(0, part.cumsum()) for part in (steps.size(), steps.sum()))
    decided = np.clip(shares * len(decisions), 1, len(decisions))
    return pd.Series(np.interp(decided, rows, total) / decided, pd.Index(shares, name="coverage"))


def score_decisions(
    decisions: pd.DataFrame,
    loss: Loss = None,
    defer_cost: float = 0.25,
    attribute_cost: float = 0.1,
) -> dict[str, float]:
    """Summarise a result of `cross_val_decide`.

    Returns the share ``decided``, the ``accuracy`` of those decisions, the mean share of
    ``attributes`` read, and the mean ``cost``: the loss of a decision or `defer_cost`, plus
    `attribute_cost` times the share of attributes. `loss` is as for `MinimumRiskClassifier`.
    """
    deferred = decisions["deferred"].to_numpy(bool)
    read = (
        decisions["attributes"].mean() / decisions.attrs["attributes"]
        if "attributes" in decisions
        else 1
    )
    losses = np.where(deferred, defer_cost, _losses(decisions, loss))
    right = (decisions["prediction"] == decisions["label"]).to_numpy()
    return {
        "decided": float(1 - deferred.mean()),
        "accuracy": np.nan if deferred.all() else float(right[~deferred].mean()),
        "attributes": float(read),
        "cost": float(losses.mean() + attribute_cost * read),
    }
