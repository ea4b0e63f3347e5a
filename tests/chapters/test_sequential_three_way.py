"""The chapter's opening example, and its reruns on other tables."""

import numpy as np
import pandas as pd
import pytest

import reprolib as rl
from notebooks import column, run_cells
from reprolib.publishing.chapters import find_chapter

CHAPTER = "sequential_three_way"
SMALL = {"many_classes": "wine", "folds": 2}


def test_the_opening_story_is_what_the_code_computes(capsys):
    cells = find_chapter(CHAPTER).cells
    (live,) = (cell for cell in cells if "live" in cell["metadata"].get("tags", []))
    names = {}
    exec(live["source"], names)
    printed = capsys.readouterr().out
    assert "Unsupervised, level 2: patients 2 3 4 5 6 7" in printed
    assert "regions of all: NEG NEG POS NEG BND BND POS POS" in printed
    assert "Supervised, level 2: patients 3 4 5 6" in printed

    story = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    for row in ("first", "second", "truth"):
        assert " | ".join(map(str, names[row])) in story
    levels = [rl.Level(*row) for row in names["levels"]]
    run = rl.sequential_three_way(names["tests"], names["truth"], levels, concept="ill")
    assert run.region.tolist() == np.where(names["truth"] == "ill", "POS", "NEG").tolist()


@pytest.mark.parametrize("columns", [1, 3])
def test_a_small_table_with_copies_and_a_class_of_one_row(tmp_path, columns):
    table = pd.DataFrame(np.random.default_rng(0).random((15, columns)).round(3)).add_prefix("x")
    table["class"] = np.where(table["x0"] > 0.5, "high", "low")
    table = pd.concat([table, table], ignore_index=True)
    table.loc[0, "class"] = "odd"
    table.to_csv(tmp_path / "t.csv", index=False)
    page = run_cells(CHAPTER, datasets=[str(tmp_path / "t.csv")], concept="smallest", **SMALL)
    assert column(page, "table-2", "concept") == ["odd"]
    assert column(page, "shuffled", "method") == ["unsupervised", "supervised", "guided"]
