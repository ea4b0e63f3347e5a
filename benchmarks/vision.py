"""The accuracy of the tree context model on three vision data sets, which we may not ship.

    python benchmarks/vision.py FOLDER [sun09] [voc2007] [coco]

FOLDER holds ``sun09``, ``voc2007`` and ``coco_val2017``; each reader below names its files.
Nothing is fitted on the images that are scored, and the model runs at its defaults.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import reprolib as rl
from reprolib.evaluation.average_precision import detection_precision, presence_precision
from reprolib.evaluation.intervals import interval
from reprolib.evaluation.out_of_context import found_first
from reprolib.scenes.annotated import Scenes, presence_of
from reprolib.scenes.measurements import CLIP

CORNERS = ["x", "y", "right", "bottom"]


def with_sizes(table):
    return table.assign(width=table["right"] - table["x"], height=table["bottom"] - table["y"])


def read_sun09(folder, part):
    """Presence, and the probability of each class's best window, for "train" or "test"."""
    names = (folder / "SUN09names.txt").read_text().strip().strip(",").split(",")
    return [
        pd.read_csv(folder / f"SUN09{part}_{kind}.csv", names=names)
        for kind in ("presence", "detect_maxprob")
    ]


def read_voc(folder):
    """The test images, with a detector's windows in the format of the VOC challenge."""
    scenes = rl.read_coco(folder / "pascal_test2007.json")
    windows = pd.concat(
        pd.read_csv(
            folder / "detections" / f"comp4_det_test_{name}.txt",
            sep=" ",
            names=["image", "score", *CORNERS],
        ).assign(**{"class": name})
        for name in scenes.presence
    ).reset_index(drop=True)
    # The challenge counts pixels from 1 and includes both ends; the annotations count from 0.
    windows[["x", "y"]] -= 1
    heights = scenes.boxes.groupby("image")["image_height"].first()
    windows["image_height"] = windows["image"].map(heights)
    return replace(scenes, windows=with_sizes(windows))


def read_coco_lists(folder):
    """COCO's validation images from lists of boxes, less the few that round to no area."""
    names = pd.Index((folder / "coco.names").read_text().splitlines())
    images = pd.Index(Path(p).stem for p in (folder / "val2017_order.txt").read_text().split())
    heights = pd.Series(np.loadtxt(folder / "val2017.shapes")[:, 1], images)
    rows = [
        (Path(path).stem, *map(int, box.split(",")))
        for path, *found in map(str.split, (folder / "val2017_boxes.txt").read_text().splitlines())
        for box in found
    ]
    boxes = with_sizes(pd.DataFrame(rows, columns=["image", *CORNERS, "class"]))
    boxes["class"], boxes["image_height"] = names[boxes["class"]], boxes["image"].map(heights)
    boxes = boxes[(boxes["width"] > 0) & (boxes["height"] > 0)]
    return Scenes(presence_of(boxes, images, names), boxes)


def sun09(folder, baseline=True):
    """Mean presence AP in percent, and the tree with the sky as its root."""
    (presence, scores), (truth, later) = (
        read_sun09(folder / "sun09", p) for p in ("train", "test")
    )
    start = time.process_time()
    tree = rl.ChowLiuTree(root="sky").fit(presence)
    seconds = time.process_time() - start
    model = rl.TreeContextModel().fit(presence, scores)
    rankings = {"detector alone": later, "with the tree": model.predict_proba(later)}
    if baseline:
        X, X_later = (logit(s.clip(CLIP, 1 - CLIP).to_numpy()) for s in (scores, later))
        scale = StandardScaler().fit(X).transform
        fits = (LogisticRegression(C=0.01).fit(scale(X), presence[name]) for name in presence)
        rankings["logistic regression on all scores"] = np.column_stack(
            [fit.decision_function(scale(X_later)) for fit in fits]
        )
    precision = pd.DataFrame({k: presence_precision(truth, v) for k, v in rankings.items()})
    return (100 * precision.mean()).to_dict() | {
        "classes that gain": int((precision["with the tree"] > precision["detector alone"]).sum()),
        "seconds to learn the tree": seconds,
        **{f"under {name}": list(tree.descendants(name)) for name in ("building", "sink")},
    }


def voc2007(folder):
    """Detection mAP in percent on a random half of the images, fitted on the other half."""
    train, test = read_voc(folder / "voc2007").split(0)
    before = detection_precision(test.boxes, test.windows)
    figures = {"detector alone": 100 * before.mean()}
    for name, settings in {
        "uncalibrated, without context": {"calibrate": False, "cooccurrence": False, "rounds": 0},
        "uncalibrated, with co-occurrence": {"calibrate": False, "rounds": 0},
        "uncalibrated, with location too": {"calibrate": False},
        "the default model": {},
    }.items():
        model = rl.TreeContextModel(**settings)
        model.fit(train.presence, boxes=train.boxes, windows=train.windows)
        windows = model.infer(windows=test.windows).windows
        after = detection_precision(test.boxes, windows, by="probability")
        figures[name] = 100 * after.mean()
    return figures | {"its change, over the classes": f"{interval(100 * (after - before)):+.2f}"}


def coco(folder, plantings=10):
    """How often, in percent, a planted class ranks first in a held-out half of the images."""
    train, test = read_coco_lists(folder / "coco_val2017").split(0)
    model = rl.TreeContextModel().fit(train.presence, boxes=train.boxes)
    shares = []
    for seed in range(plantings):
        changed, planted = test.with_intruders(seed)
        shares.append(found_first(model.out_of_context(changed.presence, changed.boxes), planted))
    table = 100 * pd.DataFrame(shares)
    gain = interval(table["whole misfit"] - table["rarest class"])
    return {"images": len(planted), **table.mean(), "gain over the rarest": f"{gain:+.2f}"}


def main():
    jobs = {job.__name__: job for job in (sun09, voc2007, coco)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(jobs)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(jobs):
        parser.error(f"unknown data sets {sorted(unknown)}; choose from {list(jobs)}")
    for name in arguments.names or jobs:
        try:
            figures = jobs[name](arguments.folder)
        except FileNotFoundError as error:
            parser.error(f"{name} needs {error.filename}")
        print(name)
        for label, value in figures.items():
            text = ", ".join(value) if isinstance(value, list) else value
            print(f"  {label}: {text:.4g}" if isinstance(text, float) else f"  {label}: {text}")


if __name__ == "__main__":
    main()
