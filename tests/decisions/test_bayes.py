from fractions import Fraction

import numpy as np
import pytest

import reprolib as rl


def exact_risks(prior, likelihood, loss):
    joint = [p * int(x) for p, x in zip(prior, likelihood, strict=True)]
    return [sum(j * int(c) for j, c in zip(joint, row, strict=True)) / sum(joint) for row in loss]


def test_risks_and_decisions_equal_exact_arithmetic_ties_included():
    random, ties = np.random.default_rng(0), 0
    for _ in range(1500):
        states, actions = random.integers(1, 5, 2)
        weights = random.integers(1, 4, states)
        prior = [Fraction(int(w), int(weights.sum())) for w in weights]
        likelihood = random.integers(1, 4, states)
        loss = random.integers(-1, 3, (actions, states))
        risks = exact_risks(prior, likelihood, loss)
        ties += risks.count(min(risks)) > 1

        p = rl.posterior(weights / weights.sum(), likelihood / 7)
        assert rl.conditional_risk(p, loss) == pytest.approx(np.array(risks, float), abs=1e-13)
        assert rl.min_risk_action(p, loss / 10) == risks.index(min(risks))
        assert rl.min_error_action(p) == (weights * likelihood).argmax()
    assert ties > 100


def test_a_batch_is_its_rows_one_by_one():
    random = np.random.default_rng(1)
    prior, likelihood, loss = [0.2, 0.3, 0.5], random.random((40, 3)), random.random((4, 3))
    batch = rl.posterior(prior, likelihood)
    assert batch == pytest.approx(np.array([rl.posterior(prior, row) for row in likelihood]))
    assert rl.min_risk_action(batch, loss).tolist() == [rl.min_risk_action(p, loss) for p in batch]


def test_elkans_costs_cut_at_one_sixth():
    p = np.array([1 / 6 - 1e-9, 1 / 6, 1 / 6 + 1e-9])
    assert rl.min_risk_action(np.c_[1 - p, p], [[0, 5], [1, 0]]).tolist() == [0, 0, 1]


def test_chows_rule_rejects_between_three_and_seven_tenths():
    p = np.array([0.3, 0.301, 0.699, 0.7])
    loss = rl.with_reject(10 * rl.zero_one_loss(2), 3)
    assert rl.min_risk_action(np.c_[1 - p, p], loss).tolist() == [0, 2, 2, 1]


def test_a_huge_loss_elsewhere_does_not_make_a_tie():
    assert rl.min_risk_action([0.5, 0.5], [[2, 2], [1, 1], [1e20, 1e20]]) == 1


def test_extreme_likelihoods_keep_their_ratio():
    assert rl.posterior([0.5, 0.5], [5e-324, 1.5e-323]) == pytest.approx([0.25, 0.75])
    assert rl.posterior([0.5, 0.5], [1e308, 1e308]) == pytest.approx([0.5, 0.5])
    logs = [-5000, -5000 + np.log(3), -np.inf]
    assert rl.posterior([0.25, 0.25, 0.5], logs, log=True) == pytest.approx([0.25, 0.75, 0])


def test_expected_risk_is_the_double_sum():
    random = np.random.default_rng(2)
    prior, mass = random.dirichlet([1] * 3), random.dirichlet([1] * 6, 3).T
    loss, rule = random.random((4, 3)), random.integers(0, 4, 6)
    slow = sum(prior[j] * mass[x, j] * loss[rule[x], j] for x in range(6) for j in range(3))
    assert rl.expected_risk(prior, mass, loss, rule) == pytest.approx(slow)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rl.posterior([0.9, 0.2], [1, 1]), "prior must sum to 1; found 1.1"),
        (lambda: rl.posterior([1.1, -0.1], [1, 1]), "prior must not be negative"),
        (lambda: rl.posterior([0.5, 0.5], [1, np.nan]), "likelihood must not contain NaN"),
        (lambda: rl.posterior([0.5, 0.5], [1, np.nan], log=True), "NaN"),
        (lambda: rl.posterior([0.5, 0.5], [1, 1, 1]), "each of the 2 states"),
        (lambda: rl.posterior([1, 0], [[1, 1], [0, 1]]), "observation 1 is impossible"),
        (lambda: rl.conditional_risk([0.5, 0.5], [[0, 1, 2]]), "loss must have a row"),
        (lambda: rl.conditional_risk([0.5, 0.5], [[0, 1], [2]]), "rows differ in length"),
        (lambda: rl.min_risk_action([0.5, 0.5], [[0, np.inf]]), "loss must not contain"),
        (lambda: rl.min_risk_action([0.5, 0.6], [[0, 1]]), "must sum to 1"),
        (lambda: rl.expected_risk([1], [[0.5], [0.4]], [[1]], [0, 0]), "each column"),
        (lambda: rl.expected_risk([1], [[0.5], [0.5]], [[1]], [0, -1]), "actions must"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
