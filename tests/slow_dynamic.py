"""Dynamic naive Bayes from its definition, one number at a time, and series to try it on."""

import math

import numpy as np
import pandas as pd

FOUR = {
    "GD": {"density": "gaussian"},
    "GKD": {},
    "SO": {"shape": "shared"},
    "AO": {"shape": "per_attribute"},
}


def series(seed, rows=30, classes=3):
    """Three continuous and two discrete columns with gaps; a class and a category come late."""
    random = np.random.RandomState(seed)
    y = np.cumsum(random.random_sample(rows) < 0.4) % classes
    y[[2 * rows // 3, -2]] = -1
    X = pd.DataFrame(
        {
            "near": random.normal(y),
            "word": random.choice(["a", "b", "c"], rows),
            "whole": random.poisson(2 + y).astype(float),
            "flag": random.normal(y) > 1,
            "skewed": 1000 + 50 * random.exponential(2 + y),
        }
    )
    X.loc[rows // 2 :: 4, "word"] = "late"
    for name in ("near", "word", "skewed"):
        X[name] = X[name].mask(random.random_sample(rows) < 0.2)
    return X, y


def spread(values):
    mean = sum(values) / len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))


def log_normal(x, mean, sd):
    return -(((x - mean) / sd) ** 2) / 2 - math.log(sd * math.sqrt(2 * math.pi))


def log_likelihood(x, column, labels, label, rho):
    """`rho` is None for one Gaussian."""
    known = [value for value in column if value is not None]
    own = [v for v, c in zip(column, labels, strict=True) if c == label and v is not None]
    if x is None or len(set(known)) < 2:
        return 0
    if isinstance(x, str | bool):
        return math.log((own.count(x) + 1) / (len(own) + len(set(known)))) if x in known else 0
    s = spread(known)
    if not own:
        return log_normal(x, sum(known) / len(known), s)
    if rho is None:
        return log_normal(x, sum(own) / len(own), max(spread(own), 0.05 * s))
    logs = [log_normal(x, value, rho * s / math.sqrt(len(own))) for value in own]
    return max(logs) + math.log(sum(math.exp(log - max(logs)) for log in logs) / len(own))


def as_rows(X):
    return X.astype(object).where(X.notna(), None).to_numpy().tolist()


def step(rows, labels, row, belief, rhos, groups=None):
    """The classes' probabilities, given those of the previous class (None at a first row)."""
    classes, last, pairs = sorted(set(labels)), {}, []
    for group, label in zip(groups or [0] * len(labels), labels, strict=True):
        if group in last:
            pairs.append((last[group], label))
        last[group] = label
    logs = {}
    for c in classes:
        prior = (labels.count(c) + 1) / (len(labels) + len(classes))
        if belief is not None:
            prior = sum(
                p * (pairs.count((b, c)) + 1) / (sum(a == b for a, _ in pairs) + len(classes))
                for b, p in belief.items()
            )
        logs[c] = math.log(prior) + sum(
            log_likelihood(x, column, labels, c, rho)
            for x, column, rho in zip(row, zip(*rows, strict=True), rhos, strict=True)
        )
    weights = {c: math.exp(log - max(logs.values())) for c, log in logs.items()}
    return {c: weight / sum(weights.values()) for c, weight in weights.items()}


def tune(rows, labels, continuous, most):
    """The shared shapes and the shapes per attribute, by trying each on every scored row."""

    def errors(ks):
        wrong = 0
        for t in range(max(4, len(rows) - most), len(rows)):
            p = step(rows[:t], labels[:t], rows[t], {labels[t - 1]: 1}, [2 ** (k / 2) for k in ks])
            wrong += next(c for c in p if p[c] >= max(p.values()) * (1 - 1e-12)) != labels[t]
        return wrong

    width = len(rows[0])
    shared = min(range(-6, 11), key=lambda k: (errors([k] * width), abs(k), -k))
    ks = [shared] * width
    for i in continuous:
        ks[i] = min(
            range(-6, 11), key=lambda k: (errors([*ks[:i], k, *ks[i + 1 :]]), abs(k - shared), -k)
        )
    return [2 ** (shared / 2)] * len(continuous), [2 ** (ks[i] / 2) for i in continuous]
