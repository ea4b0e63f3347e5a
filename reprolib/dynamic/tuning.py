"""Choosing the kernels' shapes by rolling error (eq. 4).

The shapes on offer are rho = 2^(k/2) for k = -6 ... 10. The shared shape (SO) is the one with the
fewest errors. Shapes per attribute (AO) start from it, and are improved one attribute at a time,
in one pass from the left. A tie goes to the k nearest the current one (0 at first), then to the
larger.
"""

import numpy as np

from reprolib.decisions.bayes import TIE_TOLERANCE
from reprolib.dynamic.history import Terms
from reprolib.inputs.arrays import Floats, Integers, Mask

SHAPES = 2.0 ** (np.arange(-6, 11) / 2)
FIRST_SCORED = 4  # the fifth row

_STEPS = np.arange(len(SHAPES))
_UNIT = int(SHAPES.searchsorted(1))
# For each current step, what to add to the steps' error counts to break ties. All are below 1.
_RELUCTANCE = np.abs(_STEPS - _STEPS[:, None] - 0.25) / len(SHAPES)


def scored_from(stop: int, most: int) -> int:
    """The first of the rows before `stop` that tuning scores, when it scores at most `most`."""
    return max(FIRST_SCORED, stop - most)


def _wrong(lead: Floats) -> Mask:
    return np.asarray((lead < 0).any(axis=-2))


def _best(wrong: Mask, current: int) -> int:
    return int((wrong.sum(axis=1) + _RELUCTANCE[current]).argmin())


class Tuner:
    """Tunes on any stretch of the rows of `terms`, which hold a density for each of `SHAPES`.

    It keeps the true class's lead over each class, in logarithms. A row is wrong if a lead is
    negative, and the leads are offset so that ties fall as in `min_error_action`.
    """

    def __init__(self, terms: Terms, *, per_attribute: bool) -> None:
        truth, rows = terms.labels, np.arange(len(terms.labels))
        own = terms.fixed[truth, rows]
        new = np.isinf(own)  # the first row of a class is wrong at every shape
        earlier = np.arange(len(terms.fixed))[:, None] < truth
        offset = np.where(earlier, -TIE_TOLERANCE, TIE_TOLERANCE)
        self._fixed = np.where(new, -np.inf, np.where(new, 0, own) - terms.fixed + offset)
        self._shaped = np.subtract(terms.shaped[:, :, None, truth, rows], terms.shaped, order="C")
        self._shared = _wrong(self._fixed + self._shaped.sum(axis=0))
        self._per_attribute = per_attribute

    def steps(self, rows: slice) -> Integers:
        """For each attribute, the position in `SHAPES` that scoring `rows` picks."""
        shared = _best(self._shared[:, rows], _UNIT)
        steps = np.full(len(self._shaped), shared)
        if self._per_attribute:
            # Only sums, since taking an outlier's huge term out again would wipe out the rest.
            waiting = self._shaped[:0:-1, shared, :, rows].cumsum(axis=0)[::-1]
            settled = self._fixed[:, rows]
            for attribute, lead in enumerate(self._shaped[..., rows]):
                others = settled + waiting[attribute] if attribute < len(waiting) else settled
                steps[attribute] = step = _best(_wrong(others + lead), shared)
                settled = settled + lead[step]
        return steps
