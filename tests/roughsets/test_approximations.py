from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import reprolib as rl


def test_pawlaks_flu_table():
    rows = ["n,y,high", "y,n,high", "y,y,very high", "n,y,normal", "y,n,high", "n,y,very high"]
    found = rl.approximate([row.split(",") for row in rows], [1, 1, 1, 0, 0, 1])
    assert (np.flatnonzero(found.lower) + 1).tolist() == [1, 3, 6]
    assert (np.flatnonzero(found.boundary) + 1).tolist() == [2, 5]
    assert found.accuracy == 3 / 5


@pytest.mark.parametrize(
    "values",
    [[0, 1, 2], [-(2**63), 0, 2**63 - 1], ["a", "", None], [0.5, np.nan, 2.0], [True, False]],
)
def test_regions_equal_a_slow_count_ties_included(values):
    random = np.random.default_rng(0)
    for _ in range(30):
        n = random.integers(1, 60)
        picks = random.integers(0, len(values), (n, random.integers(1, 4))).tolist()
        inside = random.random(n) < 0.5
        expected = []
        for row in picks:
            alike = [other == row for other in picks]
            p = Fraction(int(inside[alike].sum()), sum(alike))
            expected.append("POS" if 3 * p >= 2 else "NEG" if 3 * p <= 1 else "BND")
        X = [[values[pick] for pick in row] for row in picks]
        for table in (X, np.array(X), pd.DataFrame(X).astype("category")):
            assert rl.rough_regions(table, inside, rl.Thresholds.ziarko(1 / 3)).tolist() == expected


def test_wide_rows_that_differ_in_one_place_stay_apart():
    X = np.vstack([np.eye(200, dtype=int), np.eye(200, dtype=int)])
    assert rl.equivalence_classes(X).tolist() == [*range(200), *range(200)]


def test_a_number_is_not_its_spelling():
    assert rl.equivalence_classes([[1], ["1"], [1]]).tolist() == [0, 1, 0]


def test_rows_match_by_position_and_are_not_changed():
    X = pd.DataFrame({"a": [3, 3, 4], "b": [0, 0, 1]}, index=[2, 1, 0])
    before = X.copy()
    assert rl.rough_membership(X, pd.Series([True, False, True])).tolist() == [0.5, 0.5, 1]
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize(
    ("X", "inside", "cause"),
    [
        ([[1], [2]], ["flu", "cold"], "True or False"),
        ([[1], [2]], [1, np.nan], "True or False"),
        ([[1], [2]], [True], "1 values for 2 rows"),
        ([[1], [2, 3]], [True, False], "differ in length"),
        ([], [], "no rows"),
    ],
)
def test_bad_input_names_its_cause(X, inside, cause):
    with pytest.raises(ValueError, match=cause):
        rl.rough_regions(X, inside)


def test_whole_weights_are_repeated_rows():
    X, inside, weights = np.array([0, 0, 1, 1, 1]), np.array([1, 0, 1, 0, 0]), [3, 1, 2, 0, 5]
    repeated = rl.rough_membership(X.repeat(weights), inside.repeat(weights))
    assert rl.rough_membership(X, inside, weights).repeat(weights) == pytest.approx(repeated)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1], "negative"),
        ([1, 0], "has weight 0"),
        ([1], "1 values"),
        ([1, np.nan], "NaN"),
    ],
)
def test_weights_that_are_no_measure_are_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        rl.rough_membership(["a", "b"], [True, False], weights)
