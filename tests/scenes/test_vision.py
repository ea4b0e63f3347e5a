"""Accuracy on vision data that the repository does not hold."""

import json
import runpy
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
CHECKS = ROOT.parent / "shared" / "checks"


def stored(name):
    return json.loads((ROOT / "data" / "measured" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "folder"), [("sun09", "sun09"), ("voc2007", "voc2007"), ("coco", "coco_val2017")]
)
def test_the_stored_figures_have_not_drifted(name, folder):
    if not (CHECKS / folder).is_dir():
        pytest.skip(f"needs ../shared/checks/{folder}, which may not be shipped")
    now, then = runpy.run_path(str(ROOT / "benchmarks" / "vision.py"))[name](CHECKS), stored(name)
    assert now.pop("edges", None) == then.pop("edges", None)
    assert now.pop("seconds", {}).keys() == then.pop("seconds", {}).keys()
    now, then = (pd.json_normalize(figures).iloc[0].to_dict() for figures in (now, then))
    assert now == pytest.approx(then, abs=0.05), "store them again with benchmarks/vision.py"


def test_the_stored_figures_meet_the_goals():
    assert stored("sun09")["scores"]["our default"]["mean"] >= 24.5
    assert stored("sun09")["scores"]["the source's model"]["mean"] >= 21
    assert stored("voc2007")["gains"]["our default"]["mean"] >= 0
    assert stored("coco")["differences"]["misfit over rarity"]["mean"] > 0
