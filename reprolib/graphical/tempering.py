"""Probabilities from log-likelihoods that are too sure of themselves.

A model that takes correlated coefficients as independent counts the same evidence many times.
scikit-learn's calibrators need their own refits of the model; this one takes the held-out
log-likelihoods that the choice of the model has already produced.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from reprolib.inputs.arrays import Floats, Integers

_KNEE = 3.0  # log-odds beyond about this grow only logarithmically: Gaussian tails are too thin
_LOG_WEIGHT_SD = 2.0  # of the prior that keeps the weight near 1 when few rows are held out


def _below_best(scores: Floats) -> Floats:
    return np.asarray(scores - scores.max(axis=1, keepdims=True))


def _soften(gaps: Floats) -> Floats:
    return _KNEE * np.arcsinh(gaps / _KNEE)


@dataclass(frozen=True, eq=False)
class Tempering:
    """Bayes' rule with a weight on the log-likelihoods and a shift of each class's log-prior."""

    weight: float
    shifts: Floats  # the log-priors included
    loss: float  # the held-out log loss, summed, plus the penalty

    @classmethod
    def fit(cls, log_likelihood: Floats, codes: Integers, prior: Floats) -> Self:
        """The least log loss on held-out rows. With no rows, the weight is 1 and nothing shifts."""
        evidence, rows = _below_best(log_likelihood), np.arange(len(codes))

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            log_weight, shifts = parameters[0], parameters[1:]
            weighted = np.exp(log_weight) * evidence
            gaps = _below_best(weighted + np.log(prior) + shifts)
            log_p = log_softmax(_soften(gaps), axis=1)
            slope = np.exp(log_p)
            slope[rows, codes] -= 1
            slope /= np.hypot(1, gaps / _KNEE)
            slope[rows, gaps.argmax(axis=1)] -= slope.sum(axis=1)
            pull = np.append(log_weight / _LOG_WEIGHT_SD**2, shifts)
            gradient = np.append((slope * weighted).sum(), slope.sum(axis=0)) + pull
            return parameters @ pull / 2 - log_p[rows, codes].sum(), gradient

        start = np.zeros(len(prior) + 1)
        start[0] = -np.log1p(-np.median(evidence.min(axis=1))) if len(rows) else 0
        bounds = [(-30, 30)] * len(start)
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds)
        return cls(float(np.exp(best.x[0])), np.log(prior) + best.x[1:], float(best.fun))

    def __call__(self, log_likelihood: Floats) -> Floats:
        gaps = _below_best(self.weight * _below_best(log_likelihood) + self.shifts)
        return np.asarray(np.exp(log_softmax(_soften(gaps), axis=1)))
