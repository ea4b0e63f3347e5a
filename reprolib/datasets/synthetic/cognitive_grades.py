"""Simulated learners for the cognitive hierarchy. The recipe is ours, not the source's."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reprolib.dynamic.hierarchy import COGNITIVE_HIERARCHY
from reprolib.inputs.arrays import Floats, check_count, check_fraction, check_positive

_CORRELATION = 0.5  # between the levels of two parts
_RATED = ("X27", "X28")  # the family and social incentives are ratings, not scores
_THIRDS = (-0.43, 0.43)  # of a standard normal distribution
_QUARTERS = (-0.674, 0.0, 0.674)


def _cut(level: Floats, cuts: tuple[float, ...], names: list[str]) -> NDArray[Any]:
    return np.asarray(np.array(names)[np.digitize(level, cuts)])


def make_learners(
    learners: int = 100,
    terms: int = 6,
    *,
    persistence: float = 0.9,
    noise: float = 1.0,
    missing: float = 0.0,
    random_state: int | None = 0,
) -> tuple[pd.DataFrame, pd.DataFrame, NDArray[Any]]:
    """Indicators and grades for `COGNITIVE_HIERARCHY`: a row for each learner in each term.

    Each of the three parts has a hidden standard normal level, and any two correlate at 0.5. A
    part's grade, A to C, is the third in which its level lies. The overall grade, A to D, is the
    quarter in which the sum of the levels lies. An indicator is its part's level plus normal noise,
    as a score around 60; X27 and X28 are rated low, medium or high instead.

    Parameters
    ----------
    learners, terms : int
        The number of learners, and of terms for each.
    persistence : float
        The correlation of a level from one term to the next.
    noise : float
        The standard deviation of an indicator's noise.
    missing : float
        The chance that an indicator is missing.
    random_state : int or None
        The seed.

    Returns
    -------
    X, grades : DataFrame
        The indicators and the true grades, indexed by learner and term, both counted from 1.
    groups : ndarray
        Each row's learner.

    Examples
    --------
    >>> import reprolib as rl
    >>> X, grades, groups = rl.make_learners(2, 3)
    >>> X.shape, list(grades), groups.tolist()
    ((6, 15), ['C', 'X1', 'X2', 'X3'], [1, 1, 1, 2, 2, 2])
    """
    for name, count in {"learners": learners, "terms": terms}.items():
        check_count(count, name)
    check_fraction(persistence, "persistence")
    check_fraction(missing, "missing")
    check_positive(noise, "noise")
    random = np.random.RandomState(random_state)
    parts = [str(part) for part in COGNITIVE_HIERARCHY["C"]]

    levels = np.sqrt(_CORRELATION) * random.normal(size=(learners, terms, 1))
    levels = levels + np.sqrt(1 - _CORRELATION) * random.normal(size=(learners, terms, len(parts)))
    for term in range(1, terms):
        levels[:, term] *= np.sqrt(1 - persistence**2)
        levels[:, term] += persistence * levels[:, term - 1]
    levels = levels.reshape(-1, len(parts))

    spread = np.sqrt(len(parts) * (1 + (len(parts) - 1) * _CORRELATION))
    grades, columns = {"C": _cut(levels.sum(axis=1) / spread, _QUARTERS, list("DCBA"))}, {}
    for part, level in zip(parts, levels.T, strict=True):
        grades[part] = _cut(level, _THIRDS, list("CBA"))
        for indicator in COGNITIVE_HIERARCHY[part]:
            reading = (level + noise * random.normal(size=len(level))) / np.hypot(1, noise)
            rating = _cut(reading, _THIRDS, ["low", "medium", "high"])
            columns[indicator] = rating if indicator in _RATED else (60 + 12 * reading).round(1)

    index = pd.MultiIndex.from_product(
        [range(1, learners + 1), range(1, terms + 1)], names=["learner", "term"]
    )
    X = pd.DataFrame(columns, index)
    X = X.mask(random.random_sample(X.shape) < missing)
    return X, pd.DataFrame(grades, index), np.repeat(np.arange(1, learners + 1), terms)
