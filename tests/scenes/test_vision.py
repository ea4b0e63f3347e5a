"""Accuracy on vision data that the repository does not hold."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CHECKS = ROOT.parent / "shared" / "checks"


def benchmark(name, folder, **options):
    if not (CHECKS / folder).is_dir():
        pytest.skip(f"needs ../shared/checks/{folder}, which may not be shipped")
    return runpy.run_path(str(ROOT / "benchmarks" / "vision.py"))[name](CHECKS, **options)


def test_the_tree_improves_presence_on_sun09():
    figures = benchmark("sun09", "sun09", baseline=False)
    assert figures["detector alone"] == pytest.approx(17.2, abs=0.05)
    assert figures["with the tree"] >= 21
    assert {"road", "car", "streetlight"} <= set(figures["under building"])
    assert {"stove", "countertop", "microwave"} <= set(figures["under sink"])


def test_rescoring_does_not_lower_detection_on_voc2007():
    figures = benchmark("voc2007", "voc2007")
    assert figures["detector alone"] == pytest.approx(48, abs=1)
    assert figures["the default model"] >= figures["detector alone"]


def test_a_planted_object_is_found_more_often_than_by_rarity_on_coco():
    figures = benchmark("coco", "coco_val2017", plantings=2)
    assert figures["whole misfit"] > figures["rarest class"] > figures["at random"]
