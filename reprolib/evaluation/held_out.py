"""Deciding each row with a model that has not seen it."""

import warnings
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline

from reprolib.decisions.losses import class_losses
from reprolib.evaluation.folds import plan_folds
from reprolib.inputs.arrays import Integers, Progress
from reprolib.inputs.holdout import Splits, read_key
from reprolib.inputs.labels import encode_labels


def _last_step(model: Any) -> tuple[Any, str]:
    """The classifier at the end of any pipelines, and the prefix of its arguments."""
    prefix = ""
    while isinstance(model, Pipeline):
        prefix, model = f"{prefix}{model.steps[-1][0]}__", model[-1]
    return model, prefix


def _given_splits(cv: Any, table: Any, codes: Integers, keys: dict[str, Any]) -> Splits:
    """The caller's own folds, which must not break the groups or the times given with them."""
    if hasattr(cv, "split"):
        by_group = "groups" in keys and "Group" in type(cv).__name__
        cv = cv.split(table, codes, keys["groups"]) if by_group else cv.split(table, codes)
    splits = [(np.asarray(train), np.asarray(test)) for train, test in cv]
    for train, test in splits:
        if "groups" in keys and keys["groups"][test].isin(keys["groups"][train]).any():
            raise ValueError("cv splits a group between two folds; pass a number as cv")
        if "times" in keys and keys["times"][train].max() > keys["times"][test].min():
            raise ValueError("cv learns from later times than it tests; pass a number as cv")
    return splits


def _without_ids(table: pd.DataFrame, columns: list[Any]) -> pd.DataFrame:
    """The table with one value throughout each id column, so that a pipeline still finds it."""
    table = table.copy(deep=False)
    for name in columns:
        table[name] = table[name].dropna().iloc[[0] * len(table)].array
    return table


def _decide(model: Any, rows: Any, losses: pd.DataFrame) -> pd.DataFrame:
    """The columns of ``decide``, then the prediction with its probability and its risk."""
    while isinstance(model, Pipeline):  # which hands on predict, but not decide
        rows, model = model[:-1].transform(rows) if len(model) > 1 else rows, model[-1]
    part: pd.DataFrame = model.decide(rows).assign(prediction=model.predict(rows))
    if not hasattr(model, "predict_proba"):
        return part
    chances, known = model.predict_proba(rows), pd.Index(model.classes_)
    named = known.get_indexer(pd.Index(part["prediction"]))
    places = losses.index.get_indexer(known)
    return part.assign(
        probability=chances[np.arange(len(part)), named],
        risk=(chances * losses.to_numpy()[np.ix_(places[named], places)]).sum(axis=1),
    )


def _carry_costs(part: pd.DataFrame, model: Any, losses: pd.DataFrame, width: int) -> pd.DataFrame:
    """Add the model's costs as plain columns, which survive a CSV file."""
    cells = (losses.index.get_indexer(pd.Index(part[name])) for name in ("prediction", "label"))
    costs: dict[str, Any] = {"loss": losses.to_numpy()[tuple(cells)]}
    deferring = getattr(model, "defer_cost_", getattr(model, "defer_cost", None))
    if deferring is not None or hasattr(model, "loss_"):
        costs["defer_cost"] = np.nan if deferring is None else float(deferring)
    if "attributes" in part:
        costs["share_read"] = part["attributes"] / getattr(model, "n_features_in_", width)
    if "price" not in part and hasattr(model, "attribute_cost"):
        costs["attribute_cost"] = float(model.attribute_cost)
    return part.assign(**costs)


def cross_val_decide(
    classifier: Any,
    X: Any,
    y: ArrayLike,
    cv: int | BaseCrossValidator | Splits = 10,
    *,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    random_state: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Decide each row with a clone of `classifier` that was fitted without it.

    Parameters
    ----------
    classifier : estimator with ``decide``, or a pipeline that ends in one
    X : DataFrame or array of shape (n, d)
    y : array of shape (n,)
    cv : int, scikit-learn splitter, or list of (train, test) positions
        A number gives the folds of `safe_folds`, which keep individuals and copies together and
        learn only from the past. A column of a DataFrame that numbers its rows or individuals is
        then hidden from the classifier, with a warning. Folds of your own are used as they are.
    groups, times : array of shape (n,) or str, optional
        Each row's individual and its time, or the name of the column that holds them. They are
        also passed to a classifier whose ``fit`` takes them.
    random_state : int
        The seed of the shuffle.
    progress : callable, optional
        Called with the share of the folds that is done.

    Returns
    -------
    DataFrame
        Indexed by the positions of the tested rows. After the columns of ``decide`` come
        ``prediction`` (the class that is named if deferring is not allowed), its ``probability``
        and ``risk``, ``label`` (the truth) and ``fold``. The classifier's costs follow: ``loss``
        (of the prediction), ``defer_cost``, and where they apply ``share_read`` and
        ``attribute_cost``. ``attrs["safeguards"]`` says in sentences how rows were held out.

    See Also
    --------
    score_decisions, risk_coverage, safe_folds

    Examples
    --------
    >>> import reprolib as rl
    >>> from sklearn.dummy import DummyClassifier
    >>> model = rl.MinimumRiskClassifier(DummyClassifier(), defer_cost=0.3)
    >>> scores = rl.score_decisions(rl.cross_val_decide(model, [[0]] * 4, list("aabb"), cv=2))
    >>> scores["decided"], scores["cost"]
    (0.0, 0.3)
    """
    table = X if isinstance(X, pd.DataFrame | np.ndarray) else pd.DataFrame(X)
    codes, classes = encode_labels(y, len(table))
    classes = pd.Series(classes).infer_objects().to_numpy()
    labels: NDArray[Any] = classes[codes]
    given = {"groups": groups, "times": times}
    given = {name: key for name, key in given.items() if key is not None}
    keys = {name: read_key(key, X, len(table), name) for name, key in given.items()}

    safeguards: list[str] = []
    if isinstance(cv, int | np.integer):
        plan = plan_folds(X, int(cv), random_state, y=codes, **given)
        splits, safeguards = plan.splits, plan.safeguards
        if plan.id_columns and isinstance(table, pd.DataFrame):
            table = _without_ids(table, plan.id_columns)
            note = f"The columns {plan.id_columns} are ids, and were hidden from the classifier."
            warnings.warn(f"{note} To learn from them, pass your own folds as cv.", stacklevel=2)
            safeguards = [*safeguards, note]
    else:
        splits = _given_splits(cv, table, codes, keys)

    template = clone(classifier)
    last, prefix = _last_step(template)
    if not hasattr(last, "decide"):
        raise ValueError(f"{type(last).__name__} has no decide; wrap it in MinimumRiskClassifier")
    losses = pd.DataFrame(class_losses(getattr(last, "loss", None), classes), classes, classes)
    if getattr(last, "loss", None) is not None:
        last.set_params(loss=losses)  # by name, since a fold may lack a class
    wanted = [name for name in keys if name in signature(last.fit).parameters]

    parts = []
    for fold, (train, test) in enumerate(splits, 1):
        options = {prefix + name: keys[name][train] for name in wanted}
        model = clone(template).fit(table.take(train, axis=0), labels[train], **options)
        part = _decide(model, table.take(test, axis=0), losses).set_axis(test)
        part = part.assign(label=labels[test], fold=fold)
        parts.append(_carry_costs(part, _last_step(model)[0], losses, table.shape[1]))
        if progress:
            progress(fold / len(splits))
    decisions: pd.DataFrame = pd.concat(parts).sort_index(kind="stable").rename_axis("row")
    decisions.attrs = {
        "attributes": table.shape[1],
        "classes": classes.tolist(),
        "loss": losses.to_numpy().tolist(),
        "safeguards": safeguards,
    }
    return decisions
