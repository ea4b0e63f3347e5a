"""Waves that differ from row to row, some with a small fault at a random place."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import check_random_state

from reprolib.inputs.arrays import Floats, Integers, Mask, check_count, check_positive
from reprolib.inputs.names import check_name

_FAULT_POINTS = 3
_FAULT_SIZES = (3, 6)  # in tolerances
_CURVES: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "two sines": lambda x, a, b: np.sin(x + a) + 0.5 * np.sin(3 * x + b),
    "chirp": lambda x, a, b: np.sin(x + x**2 / 8 + a) + 0.5 * np.sin(x / 2 + b),
    "damped": lambda x, a, b: 1.5 * np.exp(-x / 4) * np.sin(2 * x + a) + x / 4 * np.sin(b),
    "triangle": lambda x, a, b: 2 / np.pi * np.arcsin(np.sin(x + a)) + 0.5 * np.sin(2 * x + b),
}


def make_complex_waves(
    n: int,
    points: int = 64,
    random_state: int | np.random.RandomState | None = 0,
    *,
    shape: str = "two sines",
    tolerance: float = 0.1,
) -> tuple[Floats, Integers]:
    """Good and faulty waves, each with two random phases of its own.

    Xu and Li (2013) propose more complex waves and give no recipe, so this one is ours. Each point
    has a uniform error within `tolerance`. A wave is faulty with probability 0.5, and then three
    neighbouring points are moved together, up or down, by three to six tolerances.

    Parameters
    ----------
    n, points : int
        The number of waves, and of evenly spaced points from 0 to 2 pi on each (at least 4).
    random_state : int, RandomState or None
        Give training and test rows different seeds.
    shape : "two sines", "chirp", "damped" or "triangle"
        "two sines" is sin(x + a) + 0.5 sin(3x + b), with the random phases a and b. A chirp
        quickens and a damped wave fades, so neither ends where it began. A triangle has corners.
    tolerance : float
        The largest error at a good point.

    Returns
    -------
    X : ndarray, shape (n, points)
    y : ndarray, shape (n,)
        1 for a good wave and 0 for a faulty one, as in `make_waves`.

    See Also
    --------
    fault_places : Where the faults of these waves lie.

    Examples
    --------
    >>> import reprolib as rl
    >>> X, y = rl.make_complex_waves(6, points=32)
    >>> X.shape, y.tolist()
    ((6, 32), [1, 1, 1, 1, 0, 1])
    """
    check_name(shape, _CURVES, "shape")
    check_positive(tolerance, "tolerance")
    random = check_random_state(random_state)
    moved = fault_places(n, points, random)
    shift = random.choice([-1, 1], (n, 1)) * random.uniform(*_FAULT_SIZES, (n, 1))
    a, b = random.uniform(0, 2 * np.pi, (2, n, 1))
    curves = _CURVES[shape](np.linspace(0, 2 * np.pi, points), a, b)
    errors = random.uniform(-1, 1, (n, points)) + moved * shift
    return curves + tolerance * errors, np.where(moved.any(axis=1), 0, 1)


def fault_places(
    n: int, points: int = 64, random_state: int | np.random.RandomState | None = 0
) -> Mask:
    """The points that `make_complex_waves` moves when it is given the same arguments.

    Parameters
    ----------
    n, points : int
        The number of waves, and of points on each.
    random_state : int, RandomState or None
        The seed that made the waves.

    Returns
    -------
    ndarray of bool, shape (n, points)

    Examples
    --------
    >>> from reprolib.datasets.synthetic.complex_waves import fault_places
    >>> fault_places(6, points=32).sum(axis=1).tolist()
    [0, 0, 0, 0, 3, 0]
    """
    check_count(n, "n")
    check_count(points, "points", _FAULT_POINTS + 1)
    random = check_random_state(random_state)
    faulty = random.random_sample((n, 1)) < 0.5
    from_start = np.arange(points) - random.randint(points - _FAULT_POINTS + 1, size=(n, 1))
    return np.asarray(faulty & (from_start >= 0) & (from_start < _FAULT_POINTS))
