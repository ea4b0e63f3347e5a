"""Dynamic naive Bayes: kernel densities beside SciPy's, and rolling beside refitting.

python benchmarks/dynamic.py    the default's accuracy and calibration, beside its rivals
"""

import numpy as np
import pandas as pd
from harness import Job
from scipy.stats import gaussian_kde
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB

import reprolib as rl
from reprolib.evaluation.intervals import interval

PEER_QUERIES = 2200  # SciPy's time is proportional to the queries, so it is timed on this many
CHECKED = 200  # queries whose log densities are compared


def series(rows, columns, seed=0):
    """Two classes that change one time in five, and normal attributes that shift with them."""
    random = np.random.RandomState(seed)
    y = np.cumsum(random.random_sample(rows) < 0.2) % 2
    return random.normal(size=(rows, columns)) + 0.5 * y[:, None], y


def real(name):
    X, y = rl.load_dataset(name)
    return X.to_numpy(float), pd.factorize(y, sort=True)[0]


def kernel_job(name, X, y, shape, goal):
    """Train on the even rows and predict the odd ones. SciPy is timed on the densities alone."""
    train, labels, test = X[::2], y[::2], X[1::2]
    model = rl.DynamicNaiveBayes(shape=shape).fit(train, labels)
    peers = [
        [
            gaussian_kde(values, shape * scale / np.sqrt(len(values)) / values.std(ddof=1))
            for values, scale in zip(train[labels == label].T, train.std(axis=0), strict=True)
        ]
        for label in model.classes_
    ]

    def theirs():
        columns = test[:PEER_QUERIES].T
        return [[kde.pdf(x) for kde, x in zip(row, columns, strict=True)] for row in peers]

    def compare(_ours, _theirs):
        step = len(test) // CHECKED
        columns = test[::step].T
        logs = [[kde.logpdf(x) for kde, x in zip(row, columns, strict=True)] for row in peers]
        gap = np.abs(model.log_likelihoods(test)[::step] - np.transpose(logs)).max()
        return "equal" if gap < 1e-9 else f"differ by {gap:.1e}"

    share = min(PEER_QUERIES / len(test), 1)
    return Job(
        name, "SciPy gaussian_kde", goal, lambda: model.predict_proba(test), theirs, compare, share
    )


def rolling_job(name, model, X, y, start=20, refits=25):
    """Refitting is timed and checked on some evenly spaced rows."""
    rows = np.linspace(start, len(X) - 1, refits).astype(int)

    def refit():
        return [clone(model).fit(X[:t], y[:t]).predict(X[t : t + 1])[0] for t in rows]

    def compare(ours, theirs):
        different = (ours[rows - start] != theirs).sum()
        return f"{different} labels differ" if different else "equal"

    return Job(
        f"rolling_predictions, {name}",
        "refitting at each step",
        10,
        lambda: rl.rolling_predictions(model, X, y, start),
        refit,
        compare,
        refits / (len(X) - start),
    )


def jobs():
    name, seattle = "kernel predict_proba", real("seattle_wet_days")
    yield kernel_job(f"{name}, 2,200 x 2,200 x 8, narrow", *series(4400, 8), 1.0, 2)
    yield kernel_job(f"{name}, 2,200 x 2,200 x 8, wide", *series(4400, 8), 8.0, 10)
    yield kernel_job(f"{name}, 20,000 x 20,000 x 8, wide", *series(40_000, 8), 16.0, 100)
    yield kernel_job(f"{name}, Seattle, 731 x 730 x 3, wide", *seattle, 8.0, 2)
    yield kernel_job(f"{name}, magic, 9,510 x 9,510 x 10, wide", *real("magic"), 16.0, 10)
    tuned, default = rl.DynamicNaiveBayes(shape="per_attribute"), rl.DynamicNaiveBayes()
    yield rolling_job("AO, 300 x 8", tuned, *series(300, 8))
    yield rolling_job("AO, Seattle, 1,461 x 3", tuned, *seattle)
    yield rolling_job("default, Seattle, 1,461 x 3", default, *seattle)
    yield rolling_job("default, 20,000 x 8", default, *series(20_000, 8), refits=10)


def generated(kind, seed):
    """Training and test rows of coin-toss classes, which only the last column reveals."""
    rows, columns, gap = {"2,000 x 50": (2000, 50, 2), "100 x 200": (100, 200, 2)}.get(
        kind, (1000, 4, 3)
    )
    random = np.random.RandomState(100 + seed)
    y, X = random.randint(2, size=rows + 1000), random.normal(size=(rows + 1000, columns))
    X[:, -1] += gap * y
    if kind == "one 9999":
        X[random.randint(rows), -1] = 9999
    X = np.exp(2 * X) if kind == "long tails" else X
    return X[:rows], y[:rows], X[rows:], y[rows:]


def quality(p, truth):
    accuracy = (p.argmax(axis=1) == truth).mean()
    return {
        "accuracy": accuracy,
        "confidence less accuracy": p.max(axis=1).mean() - accuracy,
        "log loss": log_loss(truth, p),
    }


def qualities():
    """Generated tables over ten seeds, and the second halves of real series."""
    models = {
        "default": rl.DynamicNaiveBayes(),
        "GKD": rl.DynamicNaiveBayes(shape=1.0),
        "GaussianNB": GaussianNB(),
    }
    for kind in ("2,000 x 50", "100 x 200", "one 9999", "long tails"):
        cases = [generated(kind, seed) for seed in range(10)]
        for name, model in models.items():
            found = pd.DataFrame(
                quality(model.fit(X, y).predict_proba(later), truth) for X, y, later, truth in cases
            )
            yield {"data": kind, "model": name} | {k: f"{interval(found[k]):.3f}" for k in found}
    for kind in ("us_recessions_quarterly", "seattle_wet_days"):
        X, y = real(kind)
        half = len(y) // 2
        for name, model in models.items():
            found = quality(model.fit(X[:half], y[:half]).predict_proba(X[half:]), y[half:])
            yield {"data": kind, "model": name} | {k: f"{v:.3f}" for k, v in found.items()}


if __name__ == "__main__":
    print(pd.DataFrame(qualities()).to_markdown(index=False, disable_numparse=True))
