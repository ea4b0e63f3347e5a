"""ID3 beside scikit-learn's entropy tree, on generated and on real tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Job

import reprolib as rl


def _job(name: str, X: np.ndarray, y: np.ndarray, goal: float) -> Job:
    def theirs():
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X, y)

    def compare(ours, peer) -> str:
        # The peer's splits are binary and its ties random, so the trees differ; both must fit
        # every training row.
        differing = np.count_nonzero(ours.predict(X) != peer.predict(X))
        return f"{differing} training rows differ" if differing else "equal on the training rows"

    return Job(
        f"ID3Classifier.fit, {len(X):,} x {X.shape[1]}, {name}",
        "scikit-learn's entropy tree",
        goal,
        lambda: rl.ID3Classifier().fit(X, y),
        theirs,
        compare,
    )


def jobs() -> Iterator[Job]:
    random = np.random.RandomState(0)
    X = random.randint(4, size=(100_000, 20))
    noisy_rule = (X[:, :3].sum(axis=1) > 4) ^ (random.random_sample(len(X)) < 0.1)
    yield _job("4 values, a rule with 10% noise", X, noisy_rule, 5)
    yield _job("4 values, random labels", X, random.randint(2, size=len(X)), 5)

    X = random.random_sample((20_000, 16))
    yield _job("continuous, 26 random classes", X, random.randint(26, size=len(X)), 2)
    for name in ("letter", "magic", "wdbc"):
        table, y = rl.load_dataset(name)
        labels, classes = pd.factorize(y, sort=True)
        yield _job(f"{name} as floats, {len(classes)} classes", table.to_numpy(float), labels, 2)
