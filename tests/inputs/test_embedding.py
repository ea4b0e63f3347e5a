import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import reprolib as rl
from reprolib.inputs.embedding import Embedding
from reprolib.roughsets import votes


def scaled(values):
    table = pd.DataFrame({"x": values}, dtype=float)
    return Embedding.learn(table).place(table).points([0])[:, 0]


@pytest.mark.parametrize("name", ["wdbc", "ionosphere", "sonar", "wine"])
def test_data_without_far_outliers_keep_their_min_max_scale(name):
    X, _ = rl.load_dataset(name)
    points = Embedding.learn(X).place(X).points(range(X.shape[1]))
    assert (points[:, :-1] == rl.min_max_scale(X)).all()


@pytest.mark.parametrize("bulk", [[0, 1], [1, 2, 3], np.linspace(5, 7, 300)])
@pytest.mark.parametrize("far", [[9999], [-1e30], [9999] * 100])
def test_far_outliers_are_left_out_of_the_scale_and_stay_far(bulk, far):
    found = scaled([*bulk, *far])
    assert (found[: len(bulk)].min(), found[: len(bulk)].max()) == (0, 1)
    assert (np.abs(found[len(bulk) :]) > 4).all()


def test_distances_and_counts_from_codes_equal_those_from_points(monkeypatch):
    random = np.random.RandomState(0)
    table = pd.DataFrame(
        {
            "many": random.randint(0, 150, 500).astype(str),
            "few": random.choice(["a", "b", None], 500),
            "size": np.where(random.rand(500) < 0.2, np.nan, random.rand(500)),
        }
    )
    embedding, columns = Embedding.learn(table[:300]), [0, 2, 1]
    old, new = embedding.place(table[:300]), embedding.place(table[300:])
    squared = cdist(new.points(columns), old.points(columns), "sqeuclidean")
    assert new.squared_distances(columns, slice(None), old, slice(None)) == pytest.approx(squared)
    codes, limits = random.randint(0, 3, 300), [0.3, 1.2]
    expected = [(squared <= limit) @ np.eye(3)[codes] for limit in limits]
    for most in 0, 1000:
        monkeypatch.setattr(votes, "MOST_TEXT_AXES", most)
        granules = votes.Granules(old, columns, np.arange(300), codes)
        assert (granules.around(new, np.arange(200), limits) == expected).all()
