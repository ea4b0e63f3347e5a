"""What a granule of training rows says about a new object, whose label is never read.

The supervised granule depends on the object's class, so each class k is tried as that class::

    p_k = members / (members + rivals)

Members are the rows of class k within the intra-class radius, and rivals the rows of other classes
within the inter-class radius. With equal radii, p_k is simply the share of class k.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reprolib.decisions.losses import DEFERRED
from reprolib.inputs.arrays import Floats, Integers
from reprolib.roughsets.levels import Level


@dataclass(frozen=True, eq=False)
class Votes:
    """Neighbours by class within each radius; both have the shape (objects, classes)."""

    members: Integers
    within_inter: Integers

    @cached_property
    def rivals(self) -> Integers:
        """For each class, the neighbours that speak against it."""
        return np.asarray(self.within_inter.sum(axis=1, keepdims=True) - self.within_inter)

    @cached_property
    def shares(self) -> Floats:
        """p_k, and 0 for a class without members."""
        return np.asarray(self.members / np.maximum(self.members + self.rivals, 1))

    def decision(self, level: Level) -> Integers:
        """The one class that reaches alpha, if its granule is large enough; otherwise DEFERRED."""
        chosen = level.thresholds.sole_positive(self.shares)
        cell = np.arange(len(chosen)), chosen
        members = self.members[cell]
        enough = (members > 0) & (members + self.rivals[cell] >= level.min_size)
        return np.where(enough, chosen, DEFERRED)
