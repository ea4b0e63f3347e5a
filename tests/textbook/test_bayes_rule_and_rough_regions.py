"""The tuned Bayes rule and rough regions agree with their textbook forms."""

import numpy as np
import pytest

import reprolib as rl
from reprolib.textbook import bayes_rule, rough_regions


@pytest.mark.parametrize("seed", range(20))
def test_the_bayes_rule(seed):
    random = np.random.default_rng(seed)
    states, actions = random.integers(1, 6, 2)
    prior, likelihood = random.dirichlet(np.ones(states)), random.random(states)
    loss = random.normal(size=(actions, states))
    p = bayes_rule.posterior(prior, likelihood)
    assert rl.posterior(prior, likelihood) == pytest.approx(p)
    assert rl.conditional_risk(p, loss) == pytest.approx(bayes_rule.conditional_risk(p, loss))
    assert rl.min_risk_action(p, loss) == bayes_rule.min_risk_action(p, loss)
    assert rl.min_error_action(p) == bayes_rule.min_error_action(p)


@pytest.mark.parametrize("seed", range(20))
def test_rough_regions_under_any_measure(seed):
    random = np.random.default_rng(seed)
    table, inside = random.integers(0, 3, (60, 2)), random.random(60) < 0.5
    weights = random.random(60)
    loss = np.array([[0, 10], [0, 0], [10, 0]]) + random.random((3, 2)) * [[0], [4], [0]]
    alpha, beta, _ = rough_regions.thresholds(loss)
    rule, p = rl.Thresholds.from_loss(loss), rough_regions.membership(table, inside, weights)
    assert (rule.alpha, rule.beta) == pytest.approx((alpha, beta))
    assert rl.rough_membership(table, inside, weights) == pytest.approx(p)
    expected = rough_regions.regions(p, alpha, beta)
    assert (rl.rough_regions(table, inside, rule, weights) == expected).all()
    assert (rl.approximate(table, inside, rule, weights).lower == (expected == "POS")).all()
