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
    """A panel for each wave, given as its heights at `x` and whether each is out of tolerance."""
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
    """Each node's interval, shape (d, 2), beside the waves `X` that it was learned from.

    The upper panel has heights; the lower one magnifies it, by taking the curve away.
    """
    centre = np.interp(x, curve.index.to_numpy(), curve.to_numpy())
    step = 2 * np.pi / max(len(x), 8) / 4
    spread = np.linspace(0.6, 1.6, len(X))[:, None] * step
    with canvas(2, columns=1, height=2.7) as (figure, grid):
        for axes, shown, level in zip(grid, (curve, 0 * curve), (0 * centre, centre), strict=True):
            _curve(axes, shown, tolerance)
            for label, side, mark, colour, name in (
                (1, -1, ".", BLUE, "good waves"),
                (0, 1, "x", VERMILION, "faulty waves"),
            ):
                across, up = (x + side * spread)[y == label], (X - level)[y == label]
                axes.plot(across.ravel(), up.ravel(), mark, color=colour, ms=3, mew=0.7, label=name)
            limits = axes.get_ylim()
            low, high = np.clip(intervals.T - level, limits[0] - 1, limits[1] + 1)
            axes.bar(x, high - low, step / 2, low, color="black", label="learned interval")
            axes.set(ylim=limits)
        grid[1].set(ylabel="height minus the curve")
        legend_above(figure, grid[0])
    return figure
