import numpy as np
import pytest
from scipy.stats import gaussian_kde

import reprolib as rl
from reprolib.textbook import dynamic_bayes as textbook


def test_the_kernel_density_is_scipys():
    values = np.random.RandomState(0).normal(size=16)
    expected = gaussian_kde(values, 0.75 / values.std(ddof=1)).logpdf(0.3)[0]
    assert textbook.log_density(0.3, values, s=1.5, rho=2) == pytest.approx(expected)


def test_transitions_are_counts_plus_one():
    y = np.array(list("aaabba"))
    assert textbook.transition(y[:-1], y[1:], "a", np.unique(y)).tolist() == [3 / 5, 2 / 5]


@pytest.mark.parametrize("seed", range(3))
def test_the_library_has_the_same_errors_and_finds_the_same_shapes(seed):
    random = np.random.RandomState(seed)
    y = np.cumsum(random.random_sample(16) < 0.4) % 3
    X = random.normal(y[:, None], 1.5, (16, 3))

    def error(shapes):
        return textbook.rolling_error(X, y, 5, shapes)

    found = rl.rolling_predictions(rl.DynamicNaiveBayes("gaussian"), X, y, 4)
    assert (found != y[4:]).mean() == error([None] * 3)
    searches = {"shared": textbook.shared_search, "per_attribute": textbook.per_attribute_search}
    for name, search in searches.items():
        shapes = 2 ** (search(error, 3) / 2)
        model = rl.DynamicNaiveBayes(shape=name).fit(X, y)
        np.testing.assert_allclose(model.shape_, shapes)
        expected = textbook.posterior(X, y, X[0] + 0.5, shapes)
        np.testing.assert_allclose(model.predict_proba(X[:1] + 0.5)[0], expected, atol=1e-9)
