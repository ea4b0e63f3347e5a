"""The spatial prior: where each class lies, given where its parent does (section 2.1.2).

On the tree of the presence prior, p(L | b) = prod_i p(L_i | L_parent, b_i, b_parent) (eq. 6), with
three cases (section 2.3.2)::

    class and parent present    L_i ~ N(offset_i + slope_i L_parent, noise_i)
    class present, parent not   L_i ~ the Gaussian of the class when it is alone
    class absent                L_i ~ the Gaussian of the class over all images

The two coordinates of L are independent. Arrays here put the class first and the coordinate last:
(classes, images, 2) for locations, and (classes, images) for presence.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.inputs.arrays import Floats, Mask

PRIOR_WEIGHT = 2.0  # imagined images that pull each estimate towards a broader one
LEAST_VARIANCE = 1e-6


class Gaussian(NamedTuple):
    """Independent normal variables."""

    mean: Floats
    variance: Floats

    def log_density(self, location: Floats) -> Floats:
        """Summed over the two coordinates."""
        terms = (location - self.mean) ** 2 / self.variance + np.log(2 * np.pi * self.variance)
        return np.asarray(-0.5 * (terms[..., 0] + terms[..., 1]))


def _moments(values: Floats, prior: Gaussian) -> Gaussian:
    """Over the images that are not NaN, and `PRIOR_WEIGHT` imagined ones from `prior`."""
    weight = np.isfinite(values).sum(axis=1, keepdims=True) + PRIOR_WEIGHT
    mean = (np.nansum(values, axis=1, keepdims=True) + PRIOR_WEIGHT * prior.mean) / weight
    squares = np.nansum((values - mean) ** 2, axis=1, keepdims=True)
    imagined = PRIOR_WEIGHT * (prior.variance + (prior.mean - mean) ** 2)
    return Gaussian(mean, (squares + imagined) / weight)


@dataclass(frozen=True, eq=False)
class SpatialPrior:
    """The three cases for every class. Each array has the shape (classes, 1, 2)."""

    tree: BinaryTree
    slope: Floats
    linked: Gaussian  # the offset and the noise
    alone: Gaussian
    overall: Gaussian

    @classmethod
    def fit(cls, tree: BinaryTree, present: Mask, locations: Floats) -> Self:
        """Estimate from `locations`, which are NaN for a class without a box."""
        seen = locations[np.isfinite(locations[..., 0])]
        pooled = Gaussian(seen.mean(axis=0), np.maximum(seen.var(axis=0), LEAST_VARIANCE))
        overall = _moments(locations, pooled)
        parents = tree.parents
        with_parent = (present[parents] & (parents >= 0)[:, None])[..., None]
        alone = _moments(np.where(with_parent, np.nan, locations), overall)

        paired = with_parent & np.isfinite(locations + locations[parents])
        x, y = np.where(paired, locations[parents], np.nan), np.where(paired, locations, np.nan)
        above = Gaussian(overall.mean[parents], overall.variance[parents])
        of_x, of_y = _moments(x, above), _moments(y, overall)
        products = np.nansum((x - of_x.mean) * (y - of_y.mean), axis=1, keepdims=True)
        products += PRIOR_WEIGHT * (above.mean - of_x.mean) * (overall.mean - of_y.mean)
        covariance = products / (paired.sum(axis=1, keepdims=True) + PRIOR_WEIGHT)
        slope = covariance / of_x.variance
        linked = Gaussian(of_y.mean - slope * of_x.mean, of_y.variance - slope * covariance)
        return cls(tree, slope, linked, alone, overall)

    def solve(self, present: Mask, precision: Floats, weighted: Floats) -> Gaussian:
        """The posterior of each class's location, in one pass up the tree and one down.

        Measurements W with variance v enter as `precision`, the sum of 1 / v, and `weighted`, the
        sum of W / v. For an absent class the result is the posterior that it would have if it
        alone were switched on, which is what its windows must be held against.
        """
        precision, weighted = precision.copy(), weighted.copy()
        sent = np.zeros((2, *precision.shape))
        (offset, noise), on = self.linked, present[..., None]
        steps = self.tree.steps()
        for node, parent in reversed(steps[1:]):
            gain = on[node] * self.slope[node] / (1 + noise[node] * precision[node])
            sent[0, node] = gain * self.slope[node] * precision[node]
            sent[1, node] = gain * (weighted[node] - precision[node] * offset[node])
            precision[parent] += sent[0, node]
            weighted[parent] += sent[1, node]
        for node, parent in steps:
            mean, variance = self.alone.mean[node], self.alone.variance[node]
            if parent >= 0:
                spread = self.slope[node] / (precision[parent] - sent[0, node])
                pull = spread * (weighted[parent] - sent[1, node])
                mean = np.where(on[parent], offset[node] + pull, mean)
                variance = np.where(on[parent], noise[node] + spread * self.slope[node], variance)
            precision[node] += 1 / variance
            weighted[node] += mean / variance
        return Gaussian(weighted / precision, 1 / precision)

    def surprise(self, present: Mask, locations: Floats) -> Floats:
        """log p(L_i) - log p(L_i | the other locations): 0 for a class without a box."""
        known = np.isfinite(locations)
        precision = known / (LEAST_VARIANCE * self.overall.variance)  # all but exact
        weighted = precision * np.nan_to_num(locations)
        others = without(self.solve(present, precision, weighted), precision, weighted)
        return np.nan_to_num(self.overall.log_density(locations) - others.log_density(locations))


def without(posterior: Gaussian, precision: Floats, weighted: Floats) -> Gaussian:
    """`posterior` as it would be without one of its measurements, given as in `solve`."""
    variance = 1 / (1 / posterior.variance - precision)
    return Gaussian((posterior.mean / posterior.variance - weighted) * variance, variance)
