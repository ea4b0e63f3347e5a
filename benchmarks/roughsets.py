"""Granules beside scikit-learn's radius search, and rough regions beside a pandas groupby."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Job
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors

import reprolib as rl

RULE = rl.Thresholds(0.75, 0.25)


def same(ours: np.ndarray, theirs: np.ndarray) -> str:
    differing = np.count_nonzero(ours != theirs)
    return f"{differing} values differ" if differing else "equal"


def granule_job(rows: int, columns: int, near: float, goal: float, classes: int = 2) -> Job:
    random = np.random.RandomState(0)
    X, y = random.rand(rows, columns), random.randint(classes, size=rows)
    squared = np.quantile(pdist(X[:1000], "sqeuclidean"), near)

    def by_search() -> np.ndarray:
        search = NearestNeighbors(radius=np.sqrt(squared * (1 + 1e-9)), algorithm="brute").fit(X)
        found = search.radius_neighbors(X, return_distance=False)
        return np.array([np.bincount(y[members], minlength=classes) for members in found])

    def by_trees() -> np.ndarray:
        trees, radius = (KDTree(X[y == k]) for k in range(classes)), np.sqrt(squared * (1 + 1e-9))
        return np.column_stack([t.query_ball_point(X, radius, return_length=True) for t in trees])

    peer, theirs = ("SciPy's KDTree", by_trees) if columns < 5 else ("scikit-learn", by_search)
    name = f"granule_counts, {rows:,} x {columns}, {near:.0%} of pairs near, {classes} classes"
    gamma = np.exp(-squared / 0.8)
    return Job(name, peer, goal, lambda: rl.granule_counts(X, y, gamma), theirs, same)


def region_job(kind: str, table: pd.DataFrame, goal: float) -> Job:
    inside = np.random.RandomState(1).rand(len(table)) < 0.5

    def theirs() -> np.ndarray:
        p = pd.Series(inside).groupby([table[name] for name in table], sort=False).transform("mean")
        return np.array(["NEG", "BND", "POS"])[
            (p > RULE.beta).to_numpy(int) + (p >= RULE.alpha).to_numpy()
        ]

    name = f"rough_regions, {len(table):,} x {table.shape[1]}, 4 {kind}"
    return Job(name, "pandas", goal, lambda: rl.rough_regions(table, inside, RULE), theirs, same)


def jobs() -> Iterator[Job]:
    for near, goal in ((0.01, 5), (0.25, 20)):
        for columns in (16, 34):
            yield granule_job(20_000, columns, near, goal)
    codes = pd.DataFrame(np.random.RandomState(0).randint(4, size=(1_000_000, 8)))
    yield region_job("integers", codes, 2)
    yield region_job("strings", codes.apply(lambda column: column.map(dict(enumerate("abcd")))), 1)

    yield granule_job(20_000, 16, 0.01, 2, classes=26)
    yield granule_job(20_000, 2, 0.01, 2)
    yield granule_job(5_000, 500, 0.01, 2)
    yield granule_job(300, 16, 0.05, 2)
