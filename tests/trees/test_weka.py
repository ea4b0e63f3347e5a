"""Cross-checks against Weka 3.6, as Debian packages it. WEKA_JAR names another copy."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reprolib as rl
from reprolib.evaluation.baselines import simple_cart
from reprolib.evaluation.intervals import interval
from reprolib.textbook.id3 import gain

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))

pytestmark = pytest.mark.skipif(
    not (JAR.is_file() and shutil.which("java")), reason="needs Weka: apt-get install weka"
)


def weka(learner, X, y, training_rows, folder):
    """Weka's predictions, as text, for the rows after the training rows; "?" where it has none."""
    table = pd.DataFrame(X).assign(label=np.asarray(y).astype(str))
    header = "@relation table\n"
    for place, (_, column) in enumerate(table.items()):
        kind = "numeric" if column.dtype == float else "{" + ",".join(sorted(set(column))) + "}"
        header += f"@attribute a{place} {kind}\n"
    for name, part in {"train": table[:training_rows], "test": table[training_rows:]}.items():
        (folder / f"{name}.arff").write_text(
            f"{header}@data\n{part.to_csv(header=False, index=False)}"
        )
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", JAR, f"weka.classifiers.trees.{learner}"]
    command += ["-t", "train.arff", "-T", "test.arff", "-p", "0"]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    lines = [line.split() for line in output.splitlines() if line.strip()[:1].isdigit()]
    return np.array([fields[2].split(":")[-1] for fields in lines])


def nominal(name):
    random = np.random.RandomState(0)
    if name == "random":
        X = random.randint(3, size=(1500, 5))
        return X.astype(str), (
            (X[:, 0] + X[:, 1] * X[:, 2] + (random.rand(1500) < 0.2)) % 3
        ).astype(str)
    X, y = rl.load_dataset(name)
    rows = random.permutation(np.flatnonzero(X.notna().all(axis=1)))
    return X.to_numpy(str)[rows], y.str[:3].to_numpy(str)[rows]  # Weka prints labels cut short


def meets_no_tie(X, y, row):
    """Whether the row's path is free of ties and of zero gains, which Weka treats otherwise."""
    while len(set(y)) > 1:
        if (X[0] == X).all():
            counts = np.sort(np.unique(y, return_counts=True)[1])
            return counts[-1] > counts[-2]
        gains = np.array([gain(column, y) for column in X.T])
        if gains.max() < 1e-6 or np.sum(gains >= gains.max() - 1e-12) > 1:
            return False
        same = X[:, gains.argmax()] == row[gains.argmax()]
        X, y = X[same], y[same]
    return True


@pytest.mark.parametrize("name", ["tic_tac_toe", "voting", "random"])
def test_id3_predicts_as_wekas_does(name, tmp_path):
    X, y = nominal(name)
    split = 2 * len(X) // 3
    theirs = weka("Id3", X, y, split, tmp_path)
    ours = rl.ID3Classifier().fit(X[:split], y[:split]).predict(X[split:])

    clear = [meets_no_tie(X[:split], y[:split], row) for row in X[split:]]
    compared = (theirs != "?") & clear
    assert compared.sum() >= 30
    assert (ours == theirs)[compared].all()


def test_our_cart_is_within_noise_of_wekas(tmp_path):
    differences = []
    for seed in range(8):
        X, y = rl.make_waves(2100, random_state=seed)
        theirs = np.mean(weka("SimpleCart", X, y, 100, tmp_path).astype(int) == y[100:])
        differences.append(simple_cart(X[:100], y[:100]).score(X[100:], y[100:]) - theirs)
    gap = interval(differences)
    assert abs(gap.mean) <= gap.margin < 0.05
