"""Samples of a large table that keep its rare classes, and the rows that are held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.holdout import Splits

FOLDS = 5
ENOUGH_ROWS, ENOUGH_OF_A_CLASS = 8000, 100  # held out, after which further folds are skipped
MOST_ROWS = 20_000


def class_sample(
    codes: Integers, size: int, random: np.random.RandomState
) -> tuple[Integers, Floats]:
    """About `size` rows, and how many rows each stands for.

    Every class gives the same share of its rows, but a rare class gives more, or all.
    """
    if len(codes) <= size:
        return np.arange(len(codes)), np.ones(len(codes))
    counts = np.bincount(codes)
    least = max(1, size // (4 * np.count_nonzero(counts)))
    taken = np.minimum(counts, np.maximum(counts * size // len(codes), least))
    shuffled = random.permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    place = np.arange(len(codes)) - np.repeat(counts.cumsum() - counts, counts)
    rows = np.sort(by_class[place < np.repeat(taken, counts)])
    return rows, counts[codes[rows]] / taken[codes[rows]]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The folds of an inner validation. Results have a line for each of `rows`."""

    splits: Splits
    rows: Integers  # the test parts, one after another
    weights: Floats  # how many rows of the table each stands for

    @classmethod
    def of(cls, splits: Splits, codes: Integers, seed: int) -> Self:
        """As much of `splits` as is needed, from the last fold back: all, for a small table."""
        counts = np.bincount(codes)
        wanted, found = np.minimum(counts, ENOUGH_OF_A_CLASS), np.zeros_like(counts)
        used: Splits = []
        for train, test in reversed(splits):
            if len(train) and (found.sum() < ENOUGH_ROWS or (found < wanted).any()):
                used.append((train, test))
                found += np.bincount(codes[test], minlength=len(counts))
        if not used:
            raise ValueError(
                "no row can be held out to check the model: X has 1 sample, or all its rows are "
                "of one group"
            )
        tested = np.concatenate([test for _, test in used])
        kept, weights = class_sample(codes[tested], MOST_ROWS, np.random.RandomState(seed))
        rows = tested[kept]
        used = [(train, test[np.isin(test, rows)]) for train, test in used]
        return cls([(train, test) for train, test in used if len(test)], rows, weights)
