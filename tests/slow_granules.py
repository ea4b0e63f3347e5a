"""Granules straight from the definition, as an n x n matrix."""

import numpy as np


def slow_counts(X, y, intra, inter=None, sigma=0.8):
    X, y = np.asarray(X, float), np.asarray(y)
    gamma = np.where(y[:, None] == y, intra, intra if inter is None else inter)
    with np.errstate(divide="ignore"):
        near = ((X[:, None] - X) ** 2).sum(axis=2) <= -sigma * np.log(gamma) * (1 + 1e-9)
    return np.column_stack([near[:, y == label].sum(axis=1) for label in np.unique(y)])
