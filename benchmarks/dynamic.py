"""Dynamic naive Bayes: kernel densities beside SciPy's, and rolling beside refitting."""

import numpy as np
from harness import Job
from scipy.stats import gaussian_kde
from sklearn.base import clone

import reprolib as rl


def series(rows, columns, seed=0):
    """Two classes that change one time in five, and normal attributes that shift with them."""
    random = np.random.RandomState(seed)
    y = np.cumsum(random.random_sample(rows) < 0.2) % 2
    return random.normal(size=(rows, columns)) + 0.5 * y[:, None], y


def kernel_job(name, shape, goal):
    """SciPy is timed on the densities alone, at its default bandwidth, and checked at ours."""
    X, y = series(4000, 10)
    train, labels, test = X[:2000], y[:2000], X[2000:]
    model = rl.DynamicNaiveBayes(shape=shape).fit(train, labels)
    samples = [train[labels == label].T for label in (0, 1)]
    peers = [[gaussian_kde(values) for values in sample] for sample in samples]

    def theirs():
        return [[kde.pdf(x) for kde, x in zip(row, test.T, strict=True)] for row in peers]

    def compare(ours, _):
        logs = np.zeros((len(test), 2))
        for label, sample in enumerate(samples):
            for values, scale, x in zip(sample, train.std(axis=0), test.T, strict=True):
                width = shape * scale / np.sqrt(len(values))
                logs[:, label] += gaussian_kde(values, width / values.std(ddof=1)).logpdf(x)
        belief, gap = np.eye(2)[labels[-1]], 0.0
        for row, log in zip(ours, logs, strict=True):
            belief = rl.posterior(belief @ model.transition_, log, log=True)
            gap = max(gap, np.abs(row - belief).max())
        return "equal" if gap < 1e-9 else f"differ by {gap:.1e}"

    return Job(name, "SciPy gaussian_kde", goal, lambda: model.predict_proba(test), theirs, compare)


def rolling_job(rows=300, columns=8, start=10):
    X, y = series(rows, columns)
    model = rl.DynamicNaiveBayes(shape="per_attribute")

    def refit():
        return [clone(model).fit(X[:t], y[:t]).predict(X[t : t + 1])[0] for t in range(start, rows)]

    def compare(ours, theirs):
        different = (ours != theirs).sum()
        return f"{different} labels differ" if different else "equal"

    return Job(
        f"rolling_predictions, AO, {rows} x {columns}",
        "refitting at each step",
        10,
        lambda: rl.rolling_predictions(model, X, y, start),
        refit,
        compare,
    )


def jobs():
    yield kernel_job("kernel predict_proba, 2,000 x 2,000 x 10", 1.0, 2)
    yield kernel_job("the same, kernels as wide as SciPy's (shape 8)", 8.0, 2)
    yield rolling_job()
