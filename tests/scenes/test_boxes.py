import numpy as np
import pandas as pd
import pytest
from scene_examples import tidy

from reprolib.evaluation.average_precision import (
    correct_windows,
    detection_precision,
    presence_precision,
)
from reprolib.evaluation.out_of_context import found_first
from reprolib.scenes.boxes import Boxes


def test_locations_follow_equation_5_and_take_the_median():
    table = tidy([(0, "man", 7, 10, 5, 20), (0, "man", 0, 50, 5, 50), (0, "man", 0, 0, 5, 100)])
    boxes = Boxes.read(table, pd.RangeIndex(2), pd.Index(["man"]), "boxes")
    expected = [[0.3 * 8.5, np.log(8.5)], [-0.25 * 3.4, np.log(3.4)], [0, np.log(1.7)]]
    np.testing.assert_allclose(boxes.locations(np.array([1.7])), expected)
    medians = boxes.median_locations(np.array([1.7]), 2)
    np.testing.assert_allclose(medians, [[[0, np.log(3.4)], [np.nan, np.nan]]])


def test_each_box_is_found_once_by_its_best_scored_window():
    boxes = tidy([(0, "a", 0, 0, 10, 10), (1, "a", 30, 30, 10, 10), (1, "b", 0, 0, 10, 10)])
    windows = tidy(
        [
            (0, "a", 0, 0, 10, 10, 0.5),  # a repeat
            (0, "a", 1, 0, 10, 10, 0.9),
            (1, "a", 0, 0, 10, 10, 0.8),  # on another class
            (1, "a", 30, 30, 10, 5, 0.4),  # an overlap of exactly a half
            (2, "b", 0, 0, 10, 10, 0.7),  # in another image
            (1, "c", 0, 0, 10, 10, 0.7),
        ]
    )
    assert correct_windows(boxes, windows).tolist() == [False, True, False, True, False, False]
    assert detection_precision(boxes, windows).to_dict() == pytest.approx({"a": 8.5 / 11, "b": 0})


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_equals_its_definition_with_ties(seed):
    random = np.random.RandomState(seed)
    truth, scores = random.permutation(30) < 10, random.randint(8, size=30)
    points = [(truth[scores >= t].sum(), truth[scores >= t].mean()) for t in set(scores)]
    expected = np.mean([max(p for hits, p in points if hits >= k) for k in range(11)])
    found = presence_precision(np.c_[truth, 0 * truth], np.c_[scores, scores])
    np.testing.assert_allclose(found, [expected, np.nan])


def test_classes_that_tie_for_first_share_the_credit():
    ranking = pd.DataFrame({"image": [1, 1, 2, 2], "class": list("abab"), "rarity": [1, 1, 2, 1]})
    ranking = ranking.assign(company=[0, 5, 0, 5], misfit=[0, 9, 9, 0])
    shares = found_first(ranking, pd.Series({1: "b", 2: "a"}))
    assert shares.mean().tolist() == [0.5, 0.75, 0.5, 0.5, 1]
