"""Bayes decisions for one observation. Equation numbers are those of the slides."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def posterior(prior: Array, likelihood: Array) -> Array:
    """Bayes' rule (eq. 2.3-2). Both arrays have one value for each state."""
    joint = likelihood * prior
    return joint / float(joint.sum())


def min_error_action(probabilities: Array) -> int:
    """The most probable state (eq. 2.3-3). The first wins a tie."""
    return int(probabilities.argmax())


def conditional_risk(probabilities: Array, loss: Array) -> Array:
    """Each action's average loss (eq. 2.3-12), from loss[action, state]."""
    return loss @ probabilities


def min_risk_action(probabilities: Array, loss: Array) -> int:
    """The action of least conditional risk (eq. 2.3-14). The first wins a tie."""
    return int(conditional_risk(probabilities, loss).argmin())
