"""Series to try dynamic naive Bayes on, and the textbook code applied to their mixed columns."""

import numpy as np
import pandas as pd

from reprolib.textbook import dynamic_bayes as textbook

FOUR = {
    "GD": {"density": "gaussian"},
    "GKD": {"shape": 1.0},
    "SO": {"shape": "shared"},
    "AO": {"shape": "per_attribute"},
}
FIVE = FOUR | {"default": {}}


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


def as_rows(X):
    return X.astype(object).where(X.notna(), None).to_numpy().tolist()


def log_likelihood(x, column, labels, label, rho):
    """The textbook's density, with the library's rules for categories and missing values."""
    known = [value for value in column if value is not None]
    own = [v for v, c in zip(column, labels, strict=True) if c == label and v is not None]
    if x is None or len(set(known)) < 2:
        return 0
    if isinstance(x, str | bool):
        return np.log((own.count(x) + 1) / (len(own) + len(set(known)))) if x in known else 0
    return textbook.log_density(x, np.array(own or known), np.std(known), rho if own else None)


def step(rows, labels, row, belief, rhos, groups=None):
    """The classes' probabilities, given those of the previous class (None at a first row)."""
    classes, sizes = np.unique(labels, return_counts=True)
    prior = (sizes + 1) / (sizes + 1).sum()
    if belief is not None:
        labels, groups = np.array(labels), np.array(groups or [0] * len(labels))
        own = [labels[groups == group] for group in np.unique(groups)]
        pairs = np.concatenate([c[:-1] for c in own]), np.concatenate([c[1:] for c in own])
        prior = sum(p * textbook.transition(*pairs, b, classes) for b, p in belief.items())
    logs = np.log(prior)
    for x, column, rho in zip(row, zip(*rows, strict=True), rhos, strict=True):
        logs += [log_likelihood(x, column, labels, c, rho) for c in classes]
    return dict(zip(classes.tolist(), np.exp(logs - np.logaddexp.reduce(logs)), strict=True))
