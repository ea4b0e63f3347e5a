"""Measured waves, and the intervals that a context tree learns from them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reprolib.inputs.arrays import Floats, Integers, Mask
from reprolib.plots.style import BLUE, GREY, VERMILION, canvas, legend_above

_TICKS = {"xticks": np.linspace(0, 2 * np.pi, 5), "xticklabels": ["0", "π/2", "π", "3π/2", "2π"]}


def _curve(axes: Axes, curve: "pd.Series[float]", tolerance: float) -> None:
    x, height = curve.index.to_numpy(), curve.to_numpy()
    axes.fill_between(
        x, height - tolerance, height + tolerance, color=GREY, alpha=0.25, lw=0, label="tolerance"
    )
    axes.set(xlabel="x", ylabel="height", **_TICKS)


def wave_examples(
    curve: "pd.Series[float]",
    tolerance: float,
    x: Floats,
    panels: Mapping[str, tuple[Floats, Mask]],
) -> Figure:
    """Some waves, each in a panel with the band in which a good point lies.

    Parameters
    ----------
    curve : Series
        The true heights, indexed by position.
    tolerance : float
        The half-width of the band around the curve.
    x : array of shape (d,)
        The positions at which the waves were measured.
    panels : mapping
        From a title to a wave's heights, and whether each of them is out of tolerance.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from reprolib.plots.waves import wave_examples
    >>> x = np.linspace(0, 2 * np.pi, 5)
    >>> wave = np.array([0, 1.2, 0, -1, 0])
    >>> len(wave_examples(pd.Series(np.sin(x), x), 0.1, x, {"faulty": (wave, wave > 1.1)}).axes)
    1
    """
    with canvas(len(panels), height=2.2) as (figure, grid):
        for axes, (title, (heights, bad)) in zip(grid, panels.items(), strict=True):
            _curve(axes, curve, tolerance)
            axes.plot(x[~bad], heights[~bad], "o", color=BLUE, label="good point")
            axes.plot(x[bad], heights[bad], "X", color=VERMILION, ms=8, label="bad point")
            axes.set(title=title)
        legend_above(figure, grid[0])
    return figure


def chain_over_wave(
    curve: "pd.Series[float]",
    tolerance: float,
    x: Floats,
    X: Floats,
    y: Integers,
    intervals: Floats,
) -> Figure:
    """The intervals of a context tree, beside the waves that they were learned from.

    The curve is taken away from every height, so that errors can be seen. A bar that runs off the
    panel is open on that side.

    Parameters
    ----------
    curve : Series
        The true heights, indexed by position.
    tolerance : float
        The half-width of the band around the curve.
    x : array of shape (d,)
        The positions at which the waves were measured.
    X, y : arrays of shape (n, d) and (n,)
        The waves, and 1 for a good one or 0 for a faulty one.
    intervals : array of shape (d, 2)
        The lower and upper edge of each node.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import reprolib as rl
    >>> from reprolib.plots.waves import chain_over_wave
    >>> x, (X, y) = np.linspace(0, 2 * np.pi, 5), rl.make_waves(50)
    >>> intervals = rl.ContextTreeClassifier().fit(X, y).intervals_
    >>> chain_over_wave(pd.Series(np.sin(x), x), 0.1, x, X, y, intervals).axes[0].get_ylabel()
    'height minus the curve'
    """
    centre = np.interp(x, curve.index.to_numpy(), curve.to_numpy())
    step = 2 * np.pi / max(len(x), 8) / 4
    spread = np.linspace(0.9, 1.9, len(X))[:, None] * step
    with canvas() as (figure, (axes,)):
        _curve(axes, 0 * curve, tolerance)
        for label, side, mark, colour, name in (
            (1, -1, "o", BLUE, "good waves"),
            (0, 1, "x", VERMILION, "faulty waves"),
        ):
            across, up = (x + side * spread)[y == label], (X - centre)[y == label]
            size = 4 if len(X) <= 20 else 2.5
            axes.plot(across.ravel(), up.ravel(), mark, color=colour, ms=size, label=name)
        limits = axes.get_ylim()
        low, high = np.clip(intervals.T - centre, limits[0] - 1, limits[1] + 1)
        axes.bar(x, high - low, step / 2, low, color="black", label="learned interval")
        axes.set(ylim=limits, ylabel="height minus the curve")
        legend_above(figure, axes)
    return figure
