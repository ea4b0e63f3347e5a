"""Wherever both inputs have labels, states and classes are matched by name."""

import numpy as np
import pandas as pd
import pytest

import reprolib as rl
from reprolib.decisions.losses import class_losses

PRIOR = pd.Series({"well": 0.9, "ill": 0.1})
LOSS = pd.DataFrame({"ill": [6, 0], "well": [0, 1]}, index=["send home", "treat"])


def test_the_books_example_in_any_order():
    p = rl.posterior(PRIOR, pd.Series({"ill": 0.4, "well": 0.2}))
    assert p.to_dict() == pytest.approx({"well": 9 / 11, "ill": 2 / 11})
    assert rl.conditional_risk(p, LOSS) == pytest.approx([12 / 11, 9 / 11])
    assert rl.min_risk_action(p, LOSS) == 1
    assert rl.conditional_risk(p, rl.with_reject(LOSS, 1)) == pytest.approx([12 / 11, 9 / 11, 1])


def test_tables_of_observations_are_matched_too():
    likelihood = pd.DataFrame({"ill": [0.6, 0.4], "well": [0.8, 0.2]}, index=["cool", "warm"])
    assert rl.posterior(PRIOR, likelihood).loc["warm", "well"] == pytest.approx(9 / 11)
    assert rl.expected_risk(PRIOR, likelihood, LOSS, [0, 1]) == pytest.approx(0.54)


def test_frequencies_of_numbered_classes_are_matched_to_numbered_columns():
    prior = pd.Series([1] * 9 + [0]).value_counts(normalize=True)
    assert rl.posterior(prior, pd.Series([0.4, 0.2]))[1] == pytest.approx(9 / 11)


def test_other_names_are_refused():
    with pytest.raises(ValueError, match="'sick'"):
        rl.posterior(PRIOR, pd.Series({"sick": 0.4, "well": 0.2}))


def test_named_actions_give_the_same_thresholds_in_any_order():
    loss = pd.DataFrame([[0, 4], [4, 0], [1, 1]], index=["accept", "reject", "defer"])
    assert rl.Thresholds.from_loss(loss) == rl.Thresholds(0.75, 0.25)


@pytest.mark.parametrize("action", ["defer", "ask a colleague"])
def test_a_row_of_losses_is_never_ignored(action):
    loss = pd.DataFrame([[0, 9], [1, 0], [0.1, 0.1]], ["a", "b", action], ["a", "b"])
    for form in (loss, loss.T.to_dict(), loss.to_numpy()):
        with pytest.raises(ValueError, match="defer_cost"):
            class_losses(form, np.array(["a", "b"]))


def test_a_mapping_needs_only_the_errors_that_do_not_cost_one():
    assert class_losses({"b": {"a": 7}}, np.array(["a", "b"])).tolist() == [[0, 1], [7, 0]]
