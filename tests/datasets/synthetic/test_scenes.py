import numpy as np
import pandas as pd
import pytest

import reprolib as rl
from reprolib.datasets.synthetic.scenes import WORLD
from reprolib.evaluation.average_precision import correct_windows
from reprolib.scenes.annotated import presence_of


def test_scenes_follow_their_recipe():
    scenes = rl.make_scenes(4000, separation=3)
    edges = rl.ChowLiuTree("building").fit(scenes.presence).edge_table().set_index("child")
    assert edges["parent"].to_dict() == WORLD["parent"].dropna().to_dict()
    np.testing.assert_allclose(edges["with parent"], WORLD["with"][edges.index], atol=0.04)
    correct = correct_windows(scenes.boxes, scenes.windows)
    assert correct.sum() / len(scenes.boxes) == pytest.approx(0.9, abs=0.02)
    means = scenes.windows.groupby(correct)["score"].mean()
    assert means.tolist() == pytest.approx([0, 3], abs=0.05)


def test_a_seed_fixes_the_scenes():
    first, same, other = (rl.make_scenes(5, random_state=seed).windows for seed in (1, 1, 2))
    assert first.equals(same) and not first.equals(other)


def test_a_split_parts_every_table_by_image():
    scenes = rl.make_scenes(21)
    halves = scenes.split()
    assert sorted(pd.concat([half.presence for half in halves]).index) == list(range(21))
    assert sum(len(half.boxes) for half in halves) == len(scenes.boxes)
    for half in halves:
        assert set(half.windows["image"]) == set(half.gist.index) == set(half.presence.index)


def test_one_box_in_each_image_gets_a_class_that_was_absent():
    scenes = rl.make_scenes(60)
    changed, planted = scenes.with_intruders()
    before = scenes.take((scenes.presence.sum(axis=1) >= 2).to_numpy())
    swapped = changed.boxes[changed.boxes["class"] != before.boxes["class"]]
    assert list(zip(swapped["image"], swapped["class"], strict=True)) == list(planted.items())
    assert not any(scenes.presence.loc[image, name] for image, name in planted.items())
    assert changed.presence.equals(presence_of(changed.boxes, planted.index, WORLD.index))


@pytest.mark.parametrize("arguments", [{"n": 0}, {"n": 2.5}, {"n": 3, "separation": -1}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=f"^{list(arguments)[-1]} must"):
        rl.make_scenes(**arguments)
