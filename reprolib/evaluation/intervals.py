"""Means and paired differences with their 95% intervals, and the verdicts that they allow."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from reprolib.inputs.arrays import as_floats, check_positive
from reprolib.inputs.labels import as_mask, encode_labels


@dataclass(frozen=True)
class Interval:
    """An estimate, give or take the half-width of its 95% confidence interval.

    Parameters
    ----------
    mean : float
        The estimate.
    margin : float
        Half the width of the interval.

    Examples
    --------
    >>> from reprolib.evaluation.intervals import Interval
    >>> f"{Interval(0.05, 0.02):+.2f}"
    '+0.05 ± 0.02'
    """

    mean: float
    margin: float

    @property
    def low(self) -> float:
        """The lower end of the interval."""
        return self.mean - self.margin

    @property
    def high(self) -> float:
        """The upper end of the interval."""
        return self.mean + self.margin

    @property
    def positive(self) -> bool:
        """Whether the whole interval lies above zero."""
        return self.low > 0

    def verdict(self, matters: float) -> Literal["supported", "unsupported", "inconclusive"]:
        """Judge the claim that this gain is above zero.

        Parameters
        ----------
        matters : float
            The smallest gain that would matter. Choose it before you see the result.

        Returns
        -------
        str
            "supported" if the interval lies above zero, "unsupported" if it lies below `matters`
            without doing so, and otherwise "inconclusive".

        Examples
        --------
        >>> from reprolib.evaluation.intervals import Interval
        >>> [Interval(mean, 0.02).verdict(matters=0.01) for mean in (0.05, 0.0, -0.015)]
        ['supported', 'inconclusive', 'unsupported']
        """
        check_positive(matters, "the gain that matters")
        if self.positive:
            return "supported"
        return "unsupported" if self.high < matters else "inconclusive"

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {self.margin:{spec.lstrip('+')}}"


def interval(values: ArrayLike, groups: ArrayLike | None = None) -> Interval:
    """Student's 95% interval for a mean. For a paired comparison, pass the differences.

    Parameters
    ----------
    values : array of shape (n,)
        One result for each seed, data set or row.
    groups : array of shape (n,), optional
        The individual that each value belongs to. Values of one individual are not independent,
        so the standard error is then taken between individuals.

    Returns
    -------
    Interval

    Examples
    --------
    >>> from reprolib.evaluation.intervals import interval
    >>> gain = interval([1, 2, 3])
    >>> f"{gain:+.2f}", gain.positive
    ('+2.00 ± 2.48', False)
    """
    sample = as_floats(values, "the results", (1,))
    who = np.arange(len(sample)) if groups is None else encode_labels(groups, len(sample))[0]
    count = len(np.unique(who))
    if count < 2:
        raise ValueError("an interval needs the results of at least two seeds, rows or groups")
    residuals = np.bincount(who, sample - sample.mean())
    error = np.sqrt(residuals @ residuals * count / (count - 1)) / len(sample)
    return Interval(float(sample.mean()), float(stdtrit(count - 1, 0.975) * error))


def accuracy_gain(right: ArrayLike, rival_right: ArrayLike) -> Interval:
    """How much more accurate one method is than a rival on the same predictions.

    Each prediction counts once. The margin is Agresti and Min's (2005), widened to be centred on
    the observed gain. Unlike Student's, it does not shrink to nothing when two methods agree on a
    few rows.

    Parameters
    ----------
    right, rival_right : boolean arrays of shape (n,)
        Whether each method got each prediction right.

    Returns
    -------
    Interval

    Examples
    --------
    >>> from reprolib.evaluation.intervals import accuracy_gain
    >>> f"{accuracy_gain([True] * 9 + [False], [True] * 6 + [False] * 4):+.2f}"
    '+0.30 ± 0.34'
    """
    ours = as_mask(right, "right")
    theirs = as_mask(rival_right, "rival_right", len(ours))
    if not len(ours):
        raise ValueError("an interval needs at least one prediction")
    wins, losses = (ours & ~theirs).sum(), (theirs & ~ours).sum()
    size = len(ours) + 2  # half a prediction is added to each cell of the 2 x 2 table
    error = np.sqrt(wins + losses + 1 - (wins - losses) ** 2 / size) / size
    gain = (wins - losses) / len(ours)
    return Interval(float(gain), float(ndtri(0.975) * error + abs(gain - (wins - losses) / size)))
