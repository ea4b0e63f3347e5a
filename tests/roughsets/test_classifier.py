from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from slow_granules import slow_counts

import reprolib as rl


@pytest.mark.parametrize("estimator", [rl.SequentialThreeWayClassifier(), rl.NeighborhoodReducer()])
def test_it_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator, on_skip=None)


def slow_decision(train, y, row, levels):
    for number, level in enumerate(levels, 1):
        similarity = np.exp(-((train - row)[:, : level.attributes] ** 2).sum(axis=1) / 0.8)
        winners = []
        for k in range(3):
            members = int(((similarity >= level.gamma_intra) & (y == k)).sum())
            size = members + int(((similarity >= level.gamma_inter) & (y != k)).sum())
            if members and Fraction(members, size) >= Fraction(level.alpha):
                winners.append((k, size))
        if len(winners) == 1 and winners[0][1] >= level.min_size:
            return winners[0][0], number
    return -1, len(levels)


def test_decisions_equal_a_slow_reference_and_explain_shows_their_counts():
    random = np.random.default_rng(0)
    levels = [
        rl.Level(1, 0.97, 0.99, alpha=0.875, min_size=3),
        rl.Level(2, 0.9, 0.9, alpha=0.75),
        rl.Level(3, 0.85, 0.93, alpha=0.5, min_size=2),
    ]
    reached = set()
    for _ in range(10):
        train = np.vstack([random.integers(0, 6, (40, 3)), [[0] * 3, [5] * 3]]) / 5
        y, new = np.arange(42) % 3, random.integers(-1, 7, (40, 3)) / 5
        model = rl.SequentialThreeWayClassifier(levels).fit(train * 7 + 100, y)
        found = model.decide(new * 7 + 100)
        expected = [slow_decision(train, y, row, levels) for row in new]
        assert list(zip(found["decision"].fillna(-1), found["level"], strict=True)) == expected
        reached |= set(expected)

        decided = found[~found["deferred"]]
        assert (model.predict(new * 7 + 100)[decided.index] == decided["decision"]).all()
        why = model.explain(new * 7 + 100).query("decided")
        assert (
            why[["row", "class", "level"]].values.tolist()
            == decided[["decision", "level"]].reset_index().values.tolist()
        )
        assert (why["members"] / (why["members"] + why["rivals"]) >= why["alpha"]).all()
    assert {(-1, 3), (0, 2), (0, 3)} <= reached


@pytest.mark.parametrize("supervised", [False, True])
def test_shuffled_labels_are_predicted_at_chance(supervised):
    X = np.random.default_rng(0).random((600, 4))
    y = np.random.default_rng(1).permutation(np.arange(600) % 2)
    held_out = rl.cross_val_decide(rl.SequentialThreeWayClassifier(supervised=supervised), X, y, 3)
    assert abs((held_out["prediction"] == y).mean() - 0.5) < 3 * 0.5 / np.sqrt(600)
    assert held_out["deferred"].mean() > 0.8


def test_derived_levels_read_the_useful_attribute_and_defer_what_is_unknown():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "noise": random.random(200),
            "town": random.choice(["x", "y", None], 200),
            "size": random.random(200),
        }
    )
    model = rl.SequentialThreeWayClassifier().fit(X, X["size"] > 0.3)
    new = pd.DataFrame({"noise": 0.5, "town": "new", "size": [0.1, 0.9, np.nan, 1e300]})
    decisions = model.decide(new)
    assert decisions["deferred"].tolist() == [False, False, True, True]
    assert decisions["decision"][:2].tolist() == [False, True]
    assert decisions["attributes"][:2].tolist() == [1, 1]
    assert model.decide(new[1:2]).equals(decisions[1:2])  # other new rows have no say


def test_the_reduct_equals_a_slow_greedy_search_and_can_feed_the_levels():
    random = np.random.default_rng(0)
    X = rl.min_max_scale(random.random((80, 5)))
    y = (X[:, 3] > 0.5) ^ (X[:, 1] > 0.7)

    def quality(columns):
        return (slow_counts(X[:, columns], y, 0.97).min(axis=1) == 0).mean()

    reducer = rl.NeighborhoodReducer(tolerance=0.1).fit(X, y)
    order = reducer.order_.tolist()
    assert reducer.quality_.tolist() == [quality(order[: n + 1]) for n in range(len(order))]
    assert quality(order) >= quality([0, 1, 2, 3, 4]) - 0.1
    assert all(
        quality([c for c in order if c != spare]) < reducer.full_quality_ - 0.1 for spare in order
    )
    assert set(order[:2]) == {1, 3}
    assert quality(order[:3]) == max(quality([1, 3, third]) for third in (0, 2, 4))

    model = rl.SequentialThreeWayClassifier([rl.Level(2, 0.9)], order=reducer).fit(X, y)
    assert model.levels_[0].attributes == tuple(order[:2])


def test_the_reducer_hands_text_columns_on_in_a_pipeline():
    X, y = rl.load_dataset("weather_nominal")
    pipeline = make_pipeline(
        rl.NeighborhoodReducer(), rl.SequentialThreeWayClassifier([rl.Level(3, 0.97)])
    )
    assert pipeline.fit(X, y).score(X, y) == 1
    assert pipeline[0].transform(X).shape == (14, 3)


def test_a_pipeline_can_be_cross_validated_and_free_deferrals_defer_everything():
    X = np.random.default_rng(0).random((200, 3))
    y = X[:, 0] + X[:, 1] * np.random.default_rng(1).normal(size=200) > 0.5
    model = make_pipeline(rl.NeighborhoodReducer(), rl.SequentialThreeWayClassifier(defer_cost=0))
    scores = rl.score_decisions(rl.cross_val_decide(model, X, y, 2), defer_cost=0, attribute_cost=0)
    assert scores["cost"] < 0.02


def test_columns_in_another_order_are_refused_even_if_their_names_are_numbers():
    X = pd.DataFrame(np.eye(3))
    with pytest.raises(ValueError, match="another order"):
        rl.SequentialThreeWayClassifier().fit(X, [0, 1, 1]).predict(X[[2, 1, 0]])
