import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import reprolib as rl
from reprolib.roughsets import reducer as module
from reprolib.textbook import granules as textbook


def signal(seed, rows, columns, gap):
    """Noise, but for the last column, where the classes lie `gap` deviations apart."""
    random = np.random.RandomState(seed)
    y, X = (random.rand(rows) < 0.5).astype(int), random.randn(rows, columns)
    X[:, -1] += gap * y
    return X, y


def test_it_is_a_scikit_learn_estimator():
    check_estimator(rl.NeighborhoodReducer(), on_skip=None)


def test_a_reduct_keeps_the_quality_and_has_no_attribute_to_spare():
    X = rl.min_max_scale(np.random.default_rng(0).random((80, 5)))
    y = (X[:, 3] > 0.5) ^ (X[:, 1] > 0.7)

    def quality(columns):
        near = textbook.relation(X[:, columns], y, 0.97, 0.97, 0.8)
        return textbook.approximation_quality(near, y, 1)

    reducer = rl.NeighborhoodReducer(tolerance=0.1).fit(X, y)
    order = reducer.order_.tolist()
    assert reducer.quality_.tolist() == [quality(order[: n + 1]) for n in range(len(order))]
    enough = quality([0, 1, 2, 3, 4]) - 0.1
    assert quality(order) >= enough
    assert all(quality([c for c in order if c != spare]) < enough for spare in order)
    assert set(order[:2]) == {1, 3}
    assert quality(order[:3]) == max(quality([1, 3, third]) for third in (0, 2, 4))


def test_text_columns_are_handed_on_as_they_came():
    X, y = rl.load_dataset("weather_nominal")
    kept = rl.NeighborhoodReducer().fit_transform(X, y)
    assert kept.shape == (14, 3)
    pd.testing.assert_frame_equal(kept, X[kept.columns])


@pytest.mark.parametrize(
    ("seed", "rows", "columns", "gap", "place", "value"),
    [
        (0, 400, 15, 6, -1, 9999),
        (1, 150, 6, 3, -1, -1e9),
        (2, 400, 15, 1, 3, 9999),  # in a column of noise, where it is certain by being alone
        (3, 700, 8, 1.5, 0, 99),
    ],
)
def test_one_outlier_does_not_make_it_choose_noise(seed, rows, columns, gap, place, value):
    X, y = signal(seed, rows, columns, gap)
    X[0, place] = value
    assert rl.NeighborhoodReducer().fit(X, y).order_[0] == columns - 1


@pytest.mark.parametrize("radius", [0.1, 0.15, 0.3])
def test_a_radius_is_the_gamma_of_that_distance(radius):
    X, y = rl.load_dataset("wine")
    by_radius = rl.NeighborhoodReducer(radius=radius).fit(X, y)
    by_gamma = rl.NeighborhoodReducer(np.exp(-(radius**2) / 0.5), sigma=0.5).fit(X, y)
    assert by_radius.order_.tolist() == by_gamma.order_.tolist()
    assert by_gamma.radius_ == pytest.approx(radius)
    assert by_radius.quality_[-1] == by_radius.full_quality_ > 0.9


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"gamma": 0.15}, r"quality of 0 at a radius of 1.23.*radius=0.15"),
        ({"radius": 5}, "quality of 0 .* smaller radius"),
        ({"gamma": 0.9, "radius": 0.1}, "not both"),
        ({"radius": -1}, "radius must be"),
        ({"radius": np.nan}, "radius must be"),
        ({"gamma": 2}, "gamma must be"),
    ],
)
def test_a_size_of_granule_that_cannot_work_is_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        rl.NeighborhoodReducer(**settings).fit(*rl.load_dataset("wine"))


def test_a_quality_near_zero_is_not_returned_in_silence():
    X, y = np.r_[np.linspace(0, 0.1, 99), 0.4][:, None], np.arange(100) % 2
    with pytest.warns(UserWarning, match="quality of 0.01 .* not a distance"):
        rl.NeighborhoodReducer(0.9).fit(X, y)


def test_the_default_radius_shrinks_on_a_crowded_table():
    random = np.random.default_rng(0)
    X = random.random((1500, 2))
    y = (X[:, 0] > 0.5) ^ (random.random(1500) < 0.25)
    reducer = rl.NeighborhoodReducer().fit(X, y)
    assert reducer.radius_ < 0.1
    assert reducer.quality_[-1] >= 0.05
    assert reducer.order_[0] == 0


def test_when_no_radius_helps_every_attribute_is_kept_with_a_warning():
    X = pd.DataFrame({"a": list("uuvv") * 2, "b": list("xxxxyyyy")})
    with pytest.warns(UserWarning, match="lower alpha. Every attribute is kept"):
        assert rl.NeighborhoodReducer().fit(X, [0, 1] * 4).order_.tolist() == [0, 1]


def test_no_tolerance_admits_a_reduct_of_quality_zero():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert rl.NeighborhoodReducer(tolerance=1).fit(X, [0, 1, 1, 0]).quality_.tolist() == [0, 1]


@pytest.mark.parametrize("alpha", [1, 0.8])
def test_copies_of_rows_change_nothing(alpha):
    X, y = signal(0, 200, 8, 2)
    rows = np.r_[np.arange(200), np.arange(70).repeat(5)]
    once, again = (rl.NeighborhoodReducer(alpha=alpha).fit(X[r], y[r]) for r in (rows[:200], rows))
    assert again.order_.tolist() == once.order_.tolist()
    assert again.quality_.tolist() == once.quality_.tolist()


def test_a_shortlist_that_runs_out_is_drawn_again(monkeypatch):
    monkeypatch.setattr(module, "SHORTLIST", 2)
    reducer = rl.NeighborhoodReducer().fit(*signal(0, 150, 30, 2))
    assert reducer.order_[0] == 29
    assert len(reducer.order_) > 2
    assert reducer.quality_[-1] == reducer.full_quality_ == 1
