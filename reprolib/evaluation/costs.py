"""What held-out decisions cost."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reprolib.decisions.losses import Loss, class_losses
from reprolib.inputs.arrays import Floats, Mask, as_non_negative
from reprolib.inputs.labels import as_mask, encode_labels

# For decisions that carry no costs: the defaults of SequentialThreeWayClassifier.
DEFER_COST, ATTRIBUTE_COST = 0.25, 0.1


def _need(decisions: pd.DataFrame, column: str, remedy: str = "") -> "pd.Series[Any]":
    if column not in decisions:
        raise ValueError(f"the decisions lack the column {column!r}, which cross_val_decide gives")
    if (missing := decisions[column].isna().to_numpy()).any():
        raise ValueError(f"the column {column!r} is blank in row {missing.argmax()}{remedy}")
    return decisions[column]


def _deferred(decisions: pd.DataFrame) -> Mask:
    if decisions.empty:
        raise ValueError("there are no decisions to score")
    return as_mask(_need(decisions, "deferred"), "the column 'deferred'")


def _named_classes(decisions: pd.DataFrame) -> NDArray[Any]:
    """Each row's decision, or where it has none, its prediction. A deferred row may lack both."""
    named = np.full(len(decisions), None, dtype=object)
    for column in ("prediction", "decision"):
        if column in decisions:
            named = np.where(decisions[column].notna(), decisions[column].to_numpy(object), named)
    if (lacking := pd.isna(named) & ~_deferred(decisions)).any():
        raise ValueError(f"row {lacking.argmax()} is not deferred, yet has no 'decision'")
    labels = _need(decisions, "label").to_numpy(object)
    named = np.where(pd.isna(named), labels, named)
    # A CSV file can retype one column and not the other, as when blanks turn 1 into 1.0.
    spelled = {str(label): label for label in pd.unique(labels)}
    known = set(spelled.values())
    codes, distinct = pd.factorize(named)
    retyped = [
        name if name in known else spelled.get(str(name).removesuffix(".0"), name)
        for name in distinct
    ]
    return np.array(retyped, dtype=object)[codes]


def _losses(decisions: pd.DataFrame, named: NDArray[Any], loss: Loss) -> Floats:
    """The loss of naming those classes, under `loss` or else under the classifier's own."""
    codes, classes = encode_labels(np.append(named, decisions["label"].to_numpy(object)), None)
    cells = tuple(codes.reshape(2, -1))
    if "classes" in decisions.attrs and set(classes) <= set(decisions.attrs["classes"]):
        everyone = np.array(decisions.attrs["classes"], dtype=object)  # some may be in no fold
        table = class_losses(decisions.attrs["loss"] if loss is None else loss, everyone)
        loss = pd.DataFrame(table, everyone, everyone)
    if loss is not None or "loss" not in decisions:
        return np.asarray(class_losses(loss, classes)[cells])
    carried = _need(decisions, "loss", "; pass loss=").astype(float)
    if (carried.groupby(list(cells)).nunique() > 1).any() or (
        "prediction" in decisions and (named != decisions["prediction"].to_numpy(object)).any()
    ):
        raise ValueError("the column 'loss' does not fit these decisions; pass loss=")
    return np.asarray(carried)


def _rate(decisions: pd.DataFrame, name: str, given: float | None, default: float) -> Any:
    """A cost as the caller gives it, as the decisions carry it, or else its default."""
    if given is not None:
        return as_non_negative(given, name, (0,))
    return decisions[name].to_numpy(float) if name in decisions else default


def _share_read(decisions: pd.DataFrame) -> Floats:
    if "share_read" in decisions:
        return _need(decisions, "share_read").to_numpy(float)
    if "attributes" not in decisions:
        return np.ones(len(decisions))
    if "attributes" not in decisions.attrs:
        raise ValueError(
            "the decisions lack the column 'share_read': add it, as the column 'attributes' over "
            "the number of attributes in the table"
        )
    return np.asarray(decisions["attributes"] / decisions.attrs["attributes"])


def row_costs(
    decisions: pd.DataFrame,
    loss: Loss = None,
    defer_cost: float | None = None,
    attribute_cost: float | None = None,
) -> "pd.Series[float]":
    """What each decision cost. The difference of two rules' costs gives a paired interval.

    Parameters
    ----------
    decisions, loss, defer_cost, attribute_cost
        As for `score_decisions`.

    Returns
    -------
    Series
        Indexed like `decisions`.

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib.evaluation.costs import row_costs
    >>> rows = pd.DataFrame({"decision": ["a", None], "deferred": [False, True], "label": "b"})
    >>> row_costs(rows, [[0, 5], [1, 0]], defer_cost=2).tolist()
    [5.0, 2.0]
    """
    deferred = _deferred(decisions)
    deferring = _rate(decisions, "defer_cost", defer_cost, DEFER_COST)
    costs = np.where(deferred, deferring, _losses(decisions, _named_classes(decisions), loss))
    if np.isnan(costs).any():
        raise ValueError("some rows are deferred, but carry no cost for that; pass defer_cost=")
    counted = "attributes" in decisions and "price" not in decisions
    reading = _rate(decisions, "attribute_cost", attribute_cost, ATTRIBUTE_COST * counted)
    if np.any(reading):
        costs += reading * _share_read(decisions)
    if "price" in decisions:
        costs += _need(decisions, "price").to_numpy(float)
    return pd.Series(costs, decisions.index, name="cost")


def score_decisions(
    decisions: pd.DataFrame,
    loss: Loss = None,
    defer_cost: float | None = None,
    attribute_cost: float | None = None,
) -> dict[str, float]:
    """Summarise held-out decisions, by default at the costs that made them.

    Parameters
    ----------
    decisions : DataFrame
        A result of `cross_val_decide`, which may have been saved as CSV and read again. A table of
        your own needs the columns ``decision``, ``deferred`` and ``label``.
    loss : array, DataFrame or mapping, optional
        As for `MinimumRiskClassifier`. If the decisions carry none, every error costs 1.
    defer_cost : float, optional
        The cost of a deferral. If the decisions carry none, it is 0.25.
    attribute_cost : float, optional
        The cost of reading all attributes, charged for the share that was read. A classifier that
        puts no price on reading pays nothing. The ``price`` of a row's tests is always charged.

    Returns
    -------
    dict
        The share ``decided``, the ``accuracy`` of those decisions, the mean share of
        ``attributes`` read, and the mean ``cost``.

    Examples
    --------
    >>> import pandas as pd
    >>> import reprolib as rl
    >>> rows = pd.DataFrame({"decision": ["a", None], "deferred": [False, True], "label": "a"})
    >>> rl.score_decisions(rows, defer_cost=3)
    {'decided': 0.5, 'accuracy': 1.0, 'attributes': 1.0, 'cost': 1.5}
    """
    costs, decided = row_costs(decisions, loss, defer_cost, attribute_cost), ~_deferred(decisions)
    right = _named_classes(decisions) == decisions["label"].to_numpy(object)
    return {
        "decided": float(decided.mean()),
        "accuracy": float(right[decided].mean()) if decided.any() else np.nan,
        "attributes": float(_share_read(decisions).mean()),
        "cost": float(costs.mean()),
    }


def risk_coverage(
    decisions: pd.DataFrame, coverage: ArrayLike, loss: Loss = None
) -> "pd.Series[float]":
    """The mean loss when only the least risky rows are decided.

    Rows of equal risk count equally, so their order has no effect.

    Parameters
    ----------
    decisions : DataFrame
        A result of `cross_val_decide`, with its columns ``prediction`` and ``risk``.
    coverage : array of shape (k,)
        The shares of the rows to decide.
    loss : array, DataFrame or mapping, optional
        By default, the loss that made the decisions.

    Returns
    -------
    Series of shape (k,)
        Indexed by coverage.

    Examples
    --------
    >>> import pandas as pd
    >>> import reprolib as rl
    >>> rows = pd.DataFrame({"prediction": "a", "label": ["a", "b"], "risk": [0.1, 0.4]})
    >>> rl.risk_coverage(rows, [0.5, 1]).tolist()
    [0.0, 0.5]
    """
    shares = as_non_negative(coverage, "coverage", (1,))
    risks = _need(decisions, "risk").round(12).to_numpy()
    forced = decisions.assign(decision=_need(decisions, "prediction"), deferred=False)
    steps = pd.Series(_losses(forced, _named_classes(forced), loss)).groupby(risks)
    rows, total = (np.append(0, part.cumsum()) for part in (steps.size(), steps.sum()))
    decided = np.clip(shares * len(decisions), 1, len(decisions))
    return pd.Series(np.interp(decided, rows, total) / decided, pd.Index(shares, name="coverage"))
