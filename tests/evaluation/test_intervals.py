import numpy as np
import pytest
from scipy import stats

from reprolib.evaluation.intervals import accuracy_gain, interval


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=9)
    found = interval(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)


def test_copies_of_a_result_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=9)
    grouped = interval(np.tile(values, 5), groups=np.tile(np.arange(9), 5))
    assert grouped.margin == pytest.approx(interval(values).margin)


@pytest.mark.parametrize("size", [10, 40, 300])
def test_the_paired_interval_covers_the_true_gain(size):
    cells = np.random.default_rng(0).choice(4, (500, size), p=[0.1, 0.15, 0.05, 0.7])
    gains = [accuracy_gain(row % 2 == 1, row >= 2) for row in cells]
    assert 0.93 < np.mean([gain.low <= 0.1 <= gain.high for gain in gains]) < 0.998


def test_a_few_more_wins_than_losses_prove_nothing():
    ours = np.arange(1000) >= 55
    theirs = (np.arange(1000) < 55) | (np.arange(1000) >= 121)
    assert accuracy_gain(ours, theirs).verdict(matters=0.01) == "inconclusive"
    assert accuracy_gain(ours, ours).verdict(matters=0.01) == "unsupported"
    assert accuracy_gain(ours[:30], ours[:30]).verdict(matters=0.01) == "inconclusive"
