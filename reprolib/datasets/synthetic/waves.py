"""Good and faulty waves, after the recipe in section 3.1.1 of Xu and Li (2013)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from reprolib.inputs.arrays import (
    Floats,
    Integers,
    as_floats,
    check_count,
    check_fraction,
    check_positive,
)
from reprolib.inputs.names import check_name

Shape = str | Callable[[Floats], ArrayLike]

LARGEST_FAULT = 3  # in tolerances
SHAPES: dict[str, Callable[[Floats], ArrayLike]] = {
    "sine": np.sin,
    "cosine": np.cos,
    "triangle": lambda x: np.abs((2 * x / np.pi - 1) % 4 - 2) - 1,
    "damped": lambda x: np.exp(-x / np.pi) * np.sin(x),
}


def wave_positions(points: int) -> Floats:
    """Where a wave is measured: evenly spaced from 0 to 2 pi, both ends included.

    Parameters
    ----------
    points : int
        The number of positions.

    Returns
    -------
    ndarray of shape (points,)

    Examples
    --------
    >>> from reprolib.datasets.synthetic.waves import wave_positions
    >>> wave_positions(3).round(2).tolist()
    [0.0, 3.14, 6.28]
    """
    return np.linspace(0, 2 * np.pi, points)


def wave_heights(x: Floats, shape: Shape = "sine") -> Floats:
    """The curve at the positions `x`, without any error.

    Parameters
    ----------
    x : ndarray
        The positions.
    shape : str or callable
        As for `make_waves`.

    Returns
    -------
    ndarray, shaped like `x`

    Examples
    --------
    >>> from reprolib.datasets.synthetic.waves import wave_heights, wave_positions
    >>> wave_heights(wave_positions(5), "triangle").tolist()
    [0.0, 1.0, 0.0, -1.0, 0.0]
    """
    if not callable(shape):
        check_name(str(shape), SHAPES, "shape")
        shape = SHAPES[shape]
    heights = as_floats(shape(x.ravel()), "the result of shape", (1,))
    if len(heights) != x.size:
        raise ValueError(f"shape must give a height for each position: {len(heights)} for {x.size}")
    return heights.reshape(x.shape)


def make_waves(
    n: int,
    points: int = 5,
    extra_faults: float = 0.3,
    label_noise: float = 0.0,
    random_state: int | np.random.RandomState | None = 0,
    *,
    tolerance: float = 0.1,
    shape: Shape = "sine",
    amplitude: float = 1.0,
    random_phase: bool = False,
) -> tuple[Floats, Integers]:
    """Measured waves, of class 1 when every point is within `tolerance` of the curve.

    The source gives the curve, the tolerance and that rule; the distributions are ours. A row is
    faulty with probability 0.5, and then has one bad point for certain. Errors are uniform: within
    the tolerance at a good point, and of one to three tolerances, with either sign, at a bad one.

    Parameters
    ----------
    n, points : int
        The number of waves, and of evenly spaced points from 0 to 2 pi on each.
    extra_faults : float
        The probability that each other point of a faulty row is bad too.
    label_noise : float
        The probability that a label is flipped. It leaves `X` as it is.
    random_state : int, RandomState or None
        Give training and test rows different seeds.
    tolerance : float
        In the units of `X`, whatever the amplitude.
    shape : str or callable
        "sine", "cosine", "triangle", "damped", or a function from positions to heights.
    amplitude : float
        Multiplies the curve.
    random_phase : bool
        Start each wave at its own position, uniform from 0 to 2 pi.

    Returns
    -------
    X : ndarray, shape (n, points)
        The measured heights.
    y : ndarray, shape (n,)
        1 for a good wave, and 0 for a faulty one.

    Examples
    --------
    >>> import numpy as np
    >>> import reprolib as rl
    >>> X, y = rl.make_waves(100)
    >>> bool(((np.abs(X - [0, 1, 0, -1, 0]) <= 0.1).all(axis=1) == y).all())
    True
    """
    for name, count in {"n": n, "points": points}.items():
        check_count(count, name)
    check_fraction(extra_faults, "extra_faults")
    check_fraction(label_noise, "label_noise")
    check_positive(tolerance, "tolerance")
    check_positive(amplitude, "amplitude")

    # Every draw is made whatever the options, so that one seed pairs their results.
    random = check_random_state(random_state)
    faulty = random.random_sample(n) < 0.5
    bad = random.random_sample((n, points)) < extra_faults
    bad[np.arange(n), random.randint(points, size=n)] = True
    bad &= faulty[:, None]
    error = random.uniform(-1, 1, (n, points))
    error[bad] = np.copysign(LARGEST_FAULT - (LARGEST_FAULT - 1) * np.abs(error[bad]), error[bad])
    flipped = random.random_sample(n) < label_noise
    phase = random.uniform(0, 2 * np.pi, (n, 1))

    curve = wave_heights(wave_positions(points) + (phase if random_phase else 0), shape)
    return amplitude * curve + tolerance * error, (faulty == flipped).astype(np.intp)
