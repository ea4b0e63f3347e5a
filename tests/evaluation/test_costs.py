"""Decisions are scored at the costs that made them, also after a trip through a file."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reprolib as rl

RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(0, 2, 240)
X = RANDOM.normal(size=(240, 4)) + Y[:, None] * [1, 0.5, 0, 0]
LOSS = np.array([[0, 10], [6, 0]])


def reloaded(rows):
    return pd.read_csv(StringIO(rows.to_csv()))


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"], [False, True], ["1", "2+"]])
def test_decisions_carry_their_costs(labels):
    model = rl.MinimumRiskClassifier(LogisticRegression(), LOSS, defer_cost=2)
    rows = rl.cross_val_decide(model, X, np.array(labels)[Y], cv=3)
    named = (rows["prediction"] == labels[1]).astype(int)
    right = np.where(rows["deferred"], 2, LOSS[named, Y]).mean()
    assert 0.1 < rows["deferred"].mean() < 0.9
    for table in (rows, reloaded(rows)):
        assert rl.score_decisions(table)["cost"] == pytest.approx(right)
        assert rl.risk_coverage(table, [1])[1] == pytest.approx(LOSS[named, Y].mean())
        two_way = rl.score_decisions(table.assign(deferred=False))
        assert two_way["cost"] == pytest.approx(LOSS[named, Y].mean())


def test_sequential_decisions_pay_for_what_they_read():
    model = rl.SequentialThreeWayClassifier(defer_cost=0.3, attribute_cost=0.2)
    rows = rl.cross_val_decide(model, X, Y, cv=3)
    wrong = rows["prediction"] != Y
    right = np.where(rows["deferred"], 0.3, wrong).mean() + 0.2 * rows["attributes"].mean() / 4
    for table in (rows, reloaded(rows)):
        assert rl.score_decisions(table)["cost"] == pytest.approx(right)
        assert rl.risk_coverage(table, [1])[1] == pytest.approx(wrong.mean())


def test_the_decision_is_scored_and_not_the_prediction():
    model = rl.MinimumRiskClassifier(LogisticRegression(), LOSS)
    overruled = rl.cross_val_decide(model, X, Y, cv=3).assign(decision=0)
    assert rl.score_decisions(overruled)["cost"] == pytest.approx(10 * Y.mean())
    assert rl.score_decisions(overruled)["accuracy"] == pytest.approx(1 - Y.mean())
    with pytest.raises(ValueError, match="pass loss="):
        rl.score_decisions(reloaded(overruled))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": None}, "'label'"),
        ({"decision": None}, "not deferred"),
        ({"attributes": 2}, "'share_read'"),
        ({"deferred": True, "defer_cost": np.nan}, "pass defer_cost="),
    ],
)
def test_what_is_missing_is_named(change, cause):
    rows = pd.DataFrame({"decision": ["a", "b"], "deferred": False, "label": "a"})
    with pytest.raises(ValueError, match=cause):
        rl.score_decisions(rows.assign(**change))
    with pytest.raises(ValueError, match="'risk'"):
        rl.risk_coverage(rows, [0.5])
