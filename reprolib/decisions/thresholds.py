"""Accept, defer or reject by two thresholds on a probability.

Li and Wang index a loss by action (1 accept, 2 reject, 3 defer) and state (1 in the concept,
2 outside it). Our tables have the rows accept, defer, reject::

    [[l11, l12],        alpha = (l12 - l32) / ((l12 - l32) + (l31 - l11))
     [l31, l32],        beta  = (l32 - l22) / ((l32 - l22) + (l21 - l31))
     [l21, l22]]        gamma = (l12 - l22) / ((l12 - l22) + (l21 - l11))

Accepting and deferring are equally risky at alpha, deferring and rejecting at beta, and accepting
and rejecting at gamma.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reprolib.decisions.bayes import TIE_TOLERANCE
from reprolib.inputs.arrays import Integers, as_floats, check_fraction, refuse

REGIONS = ("POS", "BND", "NEG")
_ACTIONS = ("accept", "defer", "reject")
Regions = NDArray[np.str_]


def _ordered_losses(loss: ArrayLike) -> list[Fraction]:
    """The six losses, row by row, as the exact decimals that were typed."""
    if isinstance(loss, pd.DataFrame) and set(loss.index) == set(_ACTIONS):
        loss = loss.loc[list(_ACTIONS)]
    table = as_floats(loss, "loss", (2,))
    if table.shape != (3, 2):
        raise ValueError(
            "loss must have 3 rows (accept, defer, reject) and 2 columns (in X, not in X); "
            f"its shape is {table.shape}"
        )
    l11, l12, l31, l32, l21, l22 = losses = table.ravel().tolist()
    for holds, rule, left, right in [
        (l11 <= l31, "l11 <= l31: in X, accepting must cost no more than deferring", l11, l31),
        (l31 < l21, "l31 < l21: in X, deferring must cost less than rejecting", l31, l21),
        (l22 <= l32, "l22 <= l32: outside X, rejecting must cost no more than deferring", l22, l32),
        (l32 < l12, "l32 < l12: outside X, deferring must cost less than accepting", l32, l12),
    ]:
        if not holds:
            raise ValueError(
                f"loss is out of order, breaking {rule}; found {left:g} and {right:g} "
                "(the rows are accept, defer, reject)"
            )
    return [Fraction(str(value)) for value in losses]


@dataclass(frozen=True)
class Thresholds:
    """A three-way decision rule, with 0 <= beta <= alpha <= 1.

    ================================  ==========  ================  =========
    case                              POS         BND               NEG
    ================================  ==========  ================  =========
    beta < alpha                      p >= alpha  beta < p < alpha  p <= beta
    beta = alpha                      p > alpha   p = alpha         p < alpha
    beta = alpha and not ``defers``   p >= alpha  never             p < alpha
    ================================  ==========  ================  =========

    Numbers within 1e-12 of each other count as equal.

    Parameters
    ----------
    alpha : float
        The least probability at which an object is accepted.
    beta : float
        The greatest probability at which it is rejected.
    defers : bool
        False for a rule with one threshold, which has no boundary.

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.Thresholds(0.75, 0.25).regions([0.25, 0.5, 0.75]).tolist()
    ['NEG', 'BND', 'POS']
    """

    alpha: float
    beta: float
    defers: bool = True

    def __post_init__(self) -> None:
        check_fraction(self.alpha, "alpha")
        check_fraction(self.beta, "beta")
        if self.beta > self.alpha + TIE_TOLERANCE:
            raise ValueError(
                f"thresholds out of order: beta ({self.beta}) must not exceed alpha ({self.alpha})"
            )
        if not self.defers and self.alpha > self.beta + TIE_TOLERANCE:
            raise ValueError("a rule that never defers has one threshold: alpha must equal beta")

    @classmethod
    def from_loss(cls, loss: ArrayLike) -> Self:
        """The minimum-risk rule for `loss`: rows accept, defer, reject; columns in X, not in X.

        If the formulas give alpha < beta, deferring is never best: both thresholds become gamma
        and `defers` is False.

        Parameters
        ----------
        loss : shape (3, 2)
            A DataFrame whose rows are named "accept", "defer" and "reject" may have any order.

        Returns
        -------
        Thresholds

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.Thresholds.from_loss([[0, 4], [1, 1], [4, 0]])
        Thresholds(alpha=0.75, beta=0.25, defers=True)
        >>> rl.Thresholds.from_loss([[0, 4], [3, 3], [4, 0]])
        Thresholds(alpha=0.5, beta=0.5, defers=False)
        """
        l11, l12, l31, l32, l21, l22 = _ordered_losses(loss)
        alpha = float((l12 - l32) / ((l12 - l32) + (l31 - l11)))
        beta = float((l32 - l22) / ((l32 - l22) + (l21 - l31)))
        if alpha > beta + TIE_TOLERANCE:
            return cls(alpha, beta)
        gamma = float((l12 - l22) / ((l12 - l22) + (l21 - l11)))
        return cls(gamma, gamma, defers=alpha >= beta - TIE_TOLERANCE)

    @classmethod
    def pawlak(cls) -> Self:
        """Pawlak's rule, which decides only what is certain.

        Returns
        -------
        Thresholds

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.Thresholds.pawlak()
        Thresholds(alpha=1.0, beta=0.0, defers=True)
        """
        return cls(1.0, 0.0)

    @classmethod
    def ziarko(cls, error: float) -> Self:
        """Ziarko's variable-precision rule, which admits a share `error` of misclassified objects.

        This is the one-parameter model of Li and Wang's Definition 4, with alpha = 1 - error.

        Parameters
        ----------
        error : float
            From 0 to less than 0.5.

        Returns
        -------
        Thresholds

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.Thresholds.ziarko(0.25)
        Thresholds(alpha=0.75, beta=0.25, defers=True)
        """
        check_fraction(error, "Ziarko's error")
        if error >= 0.5:
            raise ValueError(f"Ziarko's error must be less than 0.5; found {error}")
        return cls(1 - error, error)

    def regions(self, probabilities: ArrayLike) -> Regions:
        """The region, "POS", "BND" or "NEG", of each probability, in the shape given.

        Parameters
        ----------
        probabilities : float or array

        Returns
        -------
        ndarray of str

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.Thresholds(0.7, 0.3).regions([0.1, 0.5]).tolist()
        ['NEG', 'BND']
        """
        return np.array(REGIONS).take(self._positions(probabilities))

    def sole_positive(self, shares: ArrayLike) -> Integers:
        """For each row of `shares`, the one column that is in POS; -1 if none is, or several are.

        Parameters
        ----------
        shares : shape (n, classes)

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.Thresholds(0.75, 0).sole_positive([[0.1, 0.8], [0.5, 0.5], [1, 1]]).tolist()
        [1, -1, -1]
        """
        positive = self._positions(shares) == 0
        return np.where(positive.sum(axis=-1) == 1, positive.argmax(axis=-1), -1)

    def _positions(self, probabilities: ArrayLike) -> NDArray[np.int8]:
        p = as_floats(probabilities, "probabilities", (0, 1, 2))
        outside = (p < -TIE_TOLERANCE) | (p > 1 + TIE_TOLERANCE)
        if outside.any():
            refuse(p, outside, "probabilities must lie from 0 to 1")
        reaches_alpha = p >= self.alpha - TIE_TOLERANCE
        exceeds_beta = p > self.beta + TIE_TOLERANCE
        if not self.defers:
            exceeds_beta = reaches_alpha
        # Both tests pass in POS and neither in NEG. One alone passes in BND, whether that is an
        # interval or the single point alpha = beta.
        return 2 - reaches_alpha.astype(np.int8) - exceeds_beta
