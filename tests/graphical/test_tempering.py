import numpy as np
import pytest

from reprolib.graphical.tempering import Tempering


@pytest.mark.parametrize("exaggeration", [0.2, 30, 5000])
def test_exaggerated_evidence_is_weighted_back(exaggeration):
    random = np.random.RandomState(0)
    prior = np.array([0.6, 0.3, 0.1])
    codes = random.choice(3, 5000, p=prior)
    log_likelihood = -(((codes + random.randn(5000))[:, None] - np.arange(3)) ** 2) / 2
    exact = prior * np.exp(log_likelihood)
    exact /= exact.sum(axis=1, keepdims=True)
    tempering = Tempering.fit(exaggeration * log_likelihood, codes, prior)
    assert np.abs(tempering(exaggeration * log_likelihood) - exact).mean() < 0.015


def test_without_held_out_rows_the_choice_is_that_of_bayes_rule():
    tempering = Tempering.fit(np.empty((0, 2)), np.empty(0, int), np.array([0.8, 0.2]))
    assert tempering(np.log([[1, 3.9], [1, 4.1]])).argmax(axis=1).tolist() == [0, 1]
