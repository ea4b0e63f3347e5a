"""ID3 beside scikit-learn's entropy tree."""

from collections.abc import Iterator

import numpy as np
from harness import Job

import reprolib as rl

ROWS, COLUMNS, VALUES = 100_000, 20, 4


def _job(name: str, X: np.ndarray, y: np.ndarray) -> Job:
    def theirs():
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X, y)

    def compare(ours, peer) -> str:
        # The peer's splits are binary, so the trees differ; both must fit every training row.
        differing = np.count_nonzero(ours.predict(X) != peer.predict(X))
        return f"{differing} training rows differ" if differing else "equal on the training rows"

    return Job(
        f"ID3Classifier.fit, {ROWS:,} x {COLUMNS}, {VALUES} values, {name}",
        "scikit-learn's entropy tree",
        5,
        lambda: rl.ID3Classifier().fit(X, y),
        theirs,
        compare,
    )


def jobs() -> Iterator[Job]:
    random = np.random.RandomState(0)
    X = random.randint(VALUES, size=(ROWS, COLUMNS))
    rule = X[:, :3].sum(axis=1) > 4
    yield _job("a rule with 10% noise", X, rule ^ (random.random_sample(ROWS) < 0.1))
    yield _job("random labels", X, random.randint(2, size=ROWS))
