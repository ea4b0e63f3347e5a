"""The chapter's opening example, which its prose quotes and three computations must agree on."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import reprolib as rl
from notebooks import column, run_cells
from reprolib.textbook.dynamic_bayes import posterior


def test_the_worked_example_agrees_with_the_textbook_code_and_the_library():
    small = tomllib.loads(Path(__file__).with_name("dynamic_bayes.toml").read_text())["small"]
    page = run_cells("dynamic_bayes", **small)
    X = np.column_stack([column(page, "terms", name) for name in ("test", "homework")])
    y, by_hand = np.array(column(page, "terms", "grade")), column(page, "worked", "probability")
    assert posterior(X, y, np.array([54, 5]), [1, 1]) == pytest.approx(by_hand)
    model = rl.DynamicNaiveBayes(shape=1.0).fit(X, y)
    assert model.predict_proba([[54, 5]])[0] == pytest.approx(by_hand)

    prose = " ".join(cell["source"] for cell in page.chapter.cells)
    assert f"{X[:, 0].std():.2f}, divided by" in prose
    assert f"which makes {X[:, 0].std() / np.sqrt(5):.2f}" in prose
