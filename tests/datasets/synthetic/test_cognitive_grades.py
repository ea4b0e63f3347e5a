import numpy as np
import pytest

import reprolib as rl


def test_the_seed_decides_the_learners():
    first, again, other = (rl.make_learners(5, random_state=seed) for seed in (1, 1, 2))
    assert first[0].equals(again[0])
    assert first[1].equals(again[1])
    assert not first[0].equals(other[0])


def test_the_learners_follow_the_recipe():
    X, grades, groups = rl.make_learners(5000, 2, persistence=0.6, noise=0.5, missing=0.1)
    assert list(X) == [leaf for part in ("X1", "X2", "X3") for leaf in rl.COGNITIVE_HIERARCHY[part]]
    assert (groups == X.index.get_level_values("learner")).all()
    assert X.isna().to_numpy().mean() == pytest.approx(0.1, abs=0.005)
    for node, letters in {"C": "ABCD", "X1": "ABC", "X2": "ABC", "X3": "ABC"}.items():
        shares = grades[node].value_counts(normalize=True)[list(letters)]
        np.testing.assert_allclose(shares, 1 / len(letters), atol=0.02)
    assert X["X11"].groupby(grades["X1"]).mean().is_monotonic_decreasing

    signal, terms = 1 / (1 + 0.5**2), X["X11"].unstack()
    assert X["X11"].corr(X["X12"]) == pytest.approx(signal, abs=0.03)
    assert X["X11"].corr(X["X31"]) == pytest.approx(0.5 * signal, abs=0.03)
    assert terms[1].corr(terms[2]) == pytest.approx(0.6 * signal, abs=0.03)


@pytest.mark.parametrize(
    ("name", "value"),
    [("learners", 0), ("terms", 1.5), ("persistence", 2), ("noise", -1), ("missing", -0.1)],
)
def test_a_faulty_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        rl.make_learners(**{name: value})
