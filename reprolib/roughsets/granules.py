"""Supervised and unsupervised neighbourhood granules (Wang, Yang and Yang, Definitions 2 and 4).

The similarity of two objects is G = exp(-d^2 / sigma), d their Euclidean distance. The granule of
x holds the objects of its own class with G >= gamma_intra and those of other classes with
G >= gamma_inter. Equal thresholds give the unsupervised granule, which reads no label.
"""

import math

from numpy.typing import ArrayLike

from reprolib.inputs.arrays import Integers, Progress, as_points, check_fraction, check_positive
from reprolib.inputs.labels import encode_labels
from reprolib.roughsets._neighbours import Neighbours

RADIUS_TOLERANCE = 1e-9


def squared_radius(gamma: float, sigma: float, name: str = "gamma") -> float:
    """The largest squared distance at which the similarity reaches `gamma`."""
    check_positive(sigma, "sigma")
    check_fraction(gamma, name)
    return -float(sigma) * math.log(gamma) * (1 + RADIUS_TOLERANCE) if gamma else math.inf


def encode_guide(guide: ArrayLike, rows: int) -> Integers:
    """The labels that choose the radius, as integers."""
    try:
        return encode_labels(guide, rows)[0]
    except ValueError:
        raise ValueError(
            f"guide must have one label for each of the {rows} rows, with none missing"
        ) from None


def granule_counts(
    X: ArrayLike,
    y: ArrayLike,
    gamma_intra: float,
    gamma_inter: float | None = None,
    sigma: float = 0.8,
    *,
    guide: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Integers:
    """How many objects of each class lie in each object's granule (eqs 1 and 9).

    The test is d^2 <= -sigma ln(gamma) (1 + 1e-9), so a pair exactly on the radius is inside,
    and an object is always its own neighbour. No n x n matrix is built.

    Parameters
    ----------
    X : array of shape (n, d)
        Used as given; see `min_max_scale`.
    y : array of shape (n,)
        Labels of any type.
    gamma_intra, gamma_inter : float, from 0 to 1
        The least similarity within a class and between classes. Without `gamma_inter` the
        granule is unsupervised.
    sigma : float, greater than 0
        The kernel's width.
    guide : array of shape (n,), optional
        The labels that choose the radius, such as predicted classes or clusters: two objects
        with the same one are held to `gamma_intra`. By default `y`. It is always `y` that is
        counted, and without `gamma_inter` the guide has no effect.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    ndarray, shape (n, classes)
        Columns follow the sorted classes.

    See Also
    --------
    sequential_three_way : Decides objects by their granules, level by level.

    Examples
    --------
    >>> import reprolib as rl
    >>> X, y = [[0.0], [0.1], [0.4]], ["A", "B", "B"]
    >>> rl.granule_counts(X, y, 0.7, 0.9).tolist()
    [[1, 1], [1, 2], [0, 2]]
    >>> rl.granule_counts(X, y, 0.7, 0.9, guide=["A", "A", "B"]).tolist()
    [[1, 1], [1, 1], [0, 1]]
    """
    intra = squared_radius(gamma_intra, sigma, "gamma_intra")
    inter = intra if gamma_inter is None else squared_radius(gamma_inter, sigma, "gamma_inter")
    points = as_points(X)
    codes, _ = encode_labels(y, len(points))
    guides = codes if guide is None else encode_guide(guide, len(points))
    return Neighbours(points, codes, guides).among(intra, inter, progress)
