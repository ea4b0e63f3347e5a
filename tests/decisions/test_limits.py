import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import reprolib as rl
from reprolib.decisions.limits import limit_for_error, probability_thresholds


def rows(seed, count, gap=2):
    random = np.random.RandomState(seed)
    y = random.randint(0, 2, count)
    return random.randn(count, 2) + np.outer(y, [gap, 0]), y


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
@pytest.mark.parametrize("defer_cost", [None, 0.05])
def test_the_share_deferred_is_what_reviewers_can_take(estimator, defer_cost):
    model = rl.MinimumRiskClassifier(estimator, None, defer_cost, 0.15).fit(*rows(0, 1000))
    assert 0.11 < model.decide(rows(1, 3000)[0])["deferred"].mean() < 0.18
    assert model.defer_cost_ == (defer_cost or 0)


def test_a_limit_that_does_not_bind_changes_nothing_and_zero_forbids_deferring():
    def limit(share):
        model = rl.MinimumRiskClassifier(LogisticRegression(), None, 0.4, share)
        return model.fit(*rows(0, 300)).risk_limit_

    assert (limit(0.9), limit(0)) == (0.4, np.inf)


def test_rows_that_share_one_risk_do_not_overrun_the_limit():
    for seed in range(5):
        random = np.random.RandomState(seed)
        X = pd.DataFrame({"kind": random.choice(["a", "b"], 300)})
        y = random.rand(300) < np.where(X["kind"] == "a", 0.4, 0.05)
        assert not rl.MinimumRiskClassifier(max_deferred=0.2).fit(X, y).decide(X)["deferred"].any()


def test_the_bound_on_the_error_is_broken_at_most_one_time_in_twenty():
    # A row of risk r is wrong with the chance r, so the error up to a limit is half of it.
    random, limits = np.random.RandomState(0), []
    for _ in range(400):
        risks = random.rand(2000) / 2
        limits.append(limit_for_error(risks, random.rand(2000) < risks, 0.1, -np.inf, np.inf) or 0)
    assert np.mean(np.array(limits) > 0.2) <= 0.05
    assert np.median(limits) > 0.12


def test_a_model_that_memorises_cannot_vouch_for_itself_through_copies():
    X, y = rows(0, 200, gap=0)
    model = rl.MinimumRiskClassifier(KNeighborsClassifier(1), max_error=0.3)
    with pytest.warns(UserWarning, match="every row will be deferred"):
        model.fit(np.tile(X, (4, 1)), np.tile(y, 4))
    assert model.decide(X)["deferred"].all()


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_both_limits_are_met_or_refused(estimator):
    (X, y), (later, truth) = rows(0, 3000), rows(1, 4000)
    model = rl.MinimumRiskClassifier(estimator, max_deferred=0.6, max_error=0.08).fit(X, y)
    decided = ~model.decide(later)["deferred"].to_numpy()
    assert decided.mean() > 0.5
    assert (model.predict(later) != truth)[decided].mean() < 0.08
    with pytest.raises(ValueError, match="cannot both be met"):
        model.set_params(max_deferred=0.05).fit(X, y)


def test_a_class_may_be_missing_from_the_rows_that_are_learned_from():
    X, y = rows(0, 300, gap=6)
    y[:3] = [2, 3, 4]  # one of these lands in each fold
    for limit in [{"max_error": 0.2}, {"max_deferred": 0.1}]:
        model = rl.MinimumRiskClassifier(LogisticRegression(), 1 - np.eye(5), **limit)
        assert model.fit(X, y, sample_weight=np.ones(300)).predict_proba(X).shape == (300, 5)


@pytest.mark.parametrize("bad", [{"max_deferred": 15}, {"max_error": 0}, {"max_error": "1%"}])
def test_a_bad_limit_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        rl.MinimumRiskClassifier(**bad).fit(*rows(0, 20))


def test_limits_on_the_risk_are_the_thresholds_of_a_three_way_decision():
    alpha, beta = probability_thresholds(np.array([[1.0, 1.0]]), np.array([[0, 10], [4, 0]]))
    rule = rl.Thresholds.from_loss([[0, 4], [1, 1], [10, 0]])
    assert (alpha[0], beta[0]) == pytest.approx((rule.alpha, rule.beta))


def test_single_precision_probabilities():
    X, y = rl.load_dataset("wdbc")
    X = X.astype("float32")
    ours = rl.MinimumRiskClassifier(GaussianNB()).fit(X, y).predict(X)
    assert (ours == GaussianNB().fit(X, y).predict(X)).all()
