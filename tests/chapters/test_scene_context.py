"""The numbers that the chapter works out by hand, against the library."""

import json
from pathlib import Path

import numpy as np
import pytest

import reprolib as rl

NOTEBOOK = Path(__file__).resolve().parents[2] / "notebooks" / "scene_context.ipynb"
CELLS = json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]
PROSE = " ".join(
    word
    for cell in CELLS
    if cell["cell_type"] == "markdown"
    for word in "".join(cell["source"]).split()
)
TREE = rl.ChowLiuTree().fit([[1, 1, 0]] * 6 + [[1, 0, 0]] * 2 + [[0, 0, 1]] * 9 + [[0, 0, 0]] * 3)


def test_the_prose_has_the_trees_information_and_tables():
    for value in (*TREE.mutual_information_[np.triu_indices(3, 1)], *TREE.conditionals_.ravel()):
        assert f"{value:.3f}" in PROSE


@pytest.mark.parametrize(
    ("ratios", "sentence"),
    [
        ([1, 3, 1], "faucet alone gets {:.2f}"),
        ([50, 3, 1], "{:.2f} beside a clear sink"),
        ([1, 3, 50], "{:.2f} beside a clear road"),
    ],
)
def test_the_prose_has_the_faucets_probabilities(ratios, sentence):
    assert sentence.format(TREE.marginals(np.log(ratios))[1]) in PROSE
