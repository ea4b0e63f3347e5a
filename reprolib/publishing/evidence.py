"""How results over seeds become verdicts: a mean with its 95% interval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from reprolib.inputs.arrays import as_floats


@dataclass(frozen=True)
class Interval:
    """A mean, give or take `margin`. Formatting it shows both, as in ``f"{gain:.3f}"``."""

    mean: float
    margin: float

    @property
    def positive(self) -> bool:
        """Whether the whole interval lies above zero: our test of "beats" and "rises"."""
        return self.mean - self.margin > 0

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {self.margin:{spec.lstrip('+')}}"


def interval(values: ArrayLike) -> Interval:
    """Student's 95% interval for the mean. To compare on paired seeds, pass the differences.

    >>> gain = interval([1, 2, 3])
    >>> f"{gain:+.2f}", gain.positive
    ('+2.00 ± 2.48', False)
    """
    sample = as_floats(values, "the results", (1,))
    if len(sample) < 2:
        raise ValueError("an interval needs the results of at least two seeds")
    error = sample.std(ddof=1) / np.sqrt(len(sample))
    return Interval(float(sample.mean()), float(stdtrit(len(sample) - 1, 0.975) * error))
