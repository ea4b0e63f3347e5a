"""The chapter's fixed prose, against its data and its code."""

import numpy as np
import pytest

from notebooks import run_cells
from reprolib.textbook.backward_induction import backward_induction

PATIENTS, ILL = [82, 29, 27, 17, 33, 20, 32, 57], [6, 7, 8, 13, 7, 17, 24, 55]


def test_the_counts_in_the_live_example_are_those_of_the_data():
    page = run_cells("priced_tests", datasets=["heart"], folds=2, price_factor=20)
    cells = page.tables["three-tests"]
    assert [[cell[key] for cell in cells] for key in ("patients", "ill")] == [PATIENTS, ILL]
    source = page.chapter.path(".ipynb").read_text(encoding="utf-8")
    assert str(PATIENTS) in source and str(ILL) in source


@pytest.mark.parametrize(("miss", "cost"), [(1000, 1000 * 34 / 155), (5000, 640), (10_000, 650)])
def test_tests_pay_only_for_a_middling_cost_of_a_miss(miss, cost):
    row = np.repeat(np.arange(8), PATIENTS)
    share = np.divide(ILL, PATIENTS)[row]
    p = np.array([np.bincount(k, share)[k] / np.bincount(k)[k] for k in (row // 4, row // 2, row)])
    prices, loss = np.array([0, 103.9, 100.9]), np.array([[0, miss], [1000, 0]])
    limits, costs = backward_induction(np.stack([1 - p, p], axis=2), prices, loss, 650)
    assert costs[row < 4].mean() == pytest.approx(cost, abs=0.5)
    assert (np.ptp(costs[row < 4]) > 0) == (miss == 5000), limits


@pytest.mark.parametrize("name", ["miss_cost", "defer_cost", "price_factor"])
def test_a_cost_of_nothing_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} must be greater than 0"):
        run_cells("priced_tests", **{name: 0})
