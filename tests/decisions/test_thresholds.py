from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import reprolib as rl


def exact_region(loss, p):
    """The least risky action, with the source's tie rules, and no thresholds."""
    accept, defer, reject = (inside * p + outside * (1 - p) for inside, outside in loss)
    if defer < min(accept, reject) or accept == defer == reject:
        return "BND"
    return "POS" if accept <= reject else "NEG"


@pytest.mark.parametrize("unit", [1, 0.01, 0.07])
def test_regions_equal_exact_minimum_risk_ties_included(unit):
    in_order = [steps for steps in product(range(5), repeat=3) if steps[0] <= steps[1] < steps[2]]
    grid = sorted({Fraction(k, n) for n in range(1, 9) for k in range(n + 1)})  # has every tie
    for (l11, l31, l21), (l22, l32, l12) in product(in_order, repeat=2):
        loss = [[l11, l12], [l31, l32], [l21, l22]]
        found = rl.Thresholds.from_loss(np.array(loss) * unit).regions(np.array(grid, float))
        assert found.tolist() == [exact_region(loss, p) for p in grid], loss


def test_the_sources_example():
    rule = rl.Thresholds.from_loss([[0.01, 0.15], [0.05, 0.05], [0.15, 0.01]])
    assert (rule.alpha, rule.beta) == (5 / 7, 2 / 7)
    assert rule.regions([0.23, 0.35, 0.74]).tolist() == ["NEG", "BND", "POS"]
    assert rule.regions(0.6) == "BND"


def test_one_threshold_is_enough_exactly_when_the_steps_are_in_proportion():
    for a, b, c, d in product(range(1, 6), range(5), range(5), range(1, 6)):
        rule = rl.Thresholds.from_loss([[0, a + c], [b, c], [b + d, 0]])
        symmetric = rule.defers and abs(rule.alpha + rule.beta - 1) < 1e-12
        assert symmetric == (b * d == a * c and a >= b)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rl.Thresholds.from_loss([[2, 4], [1, 1], [4, 0]]), "l11 <= l31"),
        (lambda: rl.Thresholds.from_loss([[0, 4], [4, 1], [4, 0]]), "l31 < l21"),
        (lambda: rl.Thresholds.from_loss([[0, 4], [1, 1], [4, 2]]), "l22 <= l32"),
        (lambda: rl.Thresholds.from_loss([[0, 4], [1, 4], [4, 0]]), "l32 < l12"),
        (lambda: rl.Thresholds.from_loss([[0, 1, 4], [4, 1, 0]]), "3 rows"),
        (lambda: rl.Thresholds(0.2, 0.8), "out of order"),
        (lambda: rl.Thresholds(np.nan, 0), "alpha must be a number from 0 to 1"),
        (lambda: rl.Thresholds(0.8, 0.2, defers=False), "alpha must equal beta"),
        (lambda: rl.Thresholds.ziarko(0.5), "less than 0.5"),
        (lambda: rl.Thresholds(1, 0).regions([0.5, np.nan]), "NaN"),
        (lambda: rl.Thresholds(1, 0).regions([1.5]), "from 0 to 1"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
