"""No fold learns from the future, or from the individual that it decides."""

import numpy as np
import pandas as pd
import pytest

import reprolib as rl

RANDOM = np.random.default_rng(0)
WHEN = pd.date_range("2020-01-01", periods=120, freq="12h")[RANDOM.permutation(120)]
WHO = RANDOM.integers(0, 12, 120)


def splits_of(tmp_path, columns, **options):
    pd.DataFrame(columns | {"x": 1.5, "class": ["a", "b"] * 60}).to_csv(tmp_path / "t.csv")
    splits = rl.safe_folds(rl.read_table(tmp_path / "t.csv", **options)[0], 4)
    tested = np.concatenate([test for _, test in splits])
    assert len(set(tested)) == len(tested) > 90
    return splits


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"])
def test_folds_learn_only_from_earlier_times_in_any_order_of_rows(tmp_path, form):
    splits = splits_of(tmp_path, {"hour": WHEN.strftime("%H:%M"), "date": WHEN.strftime(form)})
    assert all(WHEN[train].max() < WHEN[test].min() for train, test in splits)


@pytest.mark.parametrize(("name", "options"), [("patient_id", {}), ("ward", {"group": "ward"})])
def test_an_individuals_rows_stay_together_whatever_other_ids_there_are(tmp_path, name, options):
    splits = splits_of(tmp_path, {"id": range(120), name: WHO}, **options)
    assert all(not set(WHO[train]) & set(WHO[test]) for train, test in splits)


def test_times_and_individuals_are_both_respected(tmp_path):
    for train, test in splits_of(tmp_path, {"patient_id": WHO, "seen": WHEN}):
        assert WHEN[train].max() < WHEN[test].min()
        assert not set(WHO[train]) & set(WHO[test])


def test_two_times_that_disagree_need_a_choice(tmp_path):
    columns = {"born": WHEN[::-1], "seen": WHEN}
    with pytest.raises(ValueError, match="name one with time="):
        splits_of(tmp_path, columns)
    assert all(WHEN[a].max() < WHEN[b].min() for a, b in splits_of(tmp_path, columns, time="seen"))
