"""Classes over time: the network of a dynamic classifier, and its beliefs step by step."""

from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reprolib.plots.style import BLUE, GREY, canvas, legend_above


def time_slices(label: str, attributes: Sequence[str], times: Sequence[str]) -> Figure:
    """A chain of classes, one for each of `times`, each above its attributes."""
    offsets = (np.arange(len(attributes)) + 0.5) / len(attributes) * 0.9 - 0.45
    with canvas(height=2.0) as (figure, (axes,)):

        def node(text: str, place: tuple[float, float], fill: str) -> None:
            box = {"boxstyle": "round,pad=0.35", "facecolor": fill, "edgecolor": GREY, "lw": 0.6}
            axes.text(*place, text, ha="center", va="center", size=9, bbox=box)

        def arrow(tail: tuple[float, float], head: tuple[float, float], colour: str) -> None:
            look = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", head, tail, arrowprops=look)

        for step, time in enumerate(times):
            node(f"{label}[{time}]", (step, 1), "#eef4f9")
            if step:
                arrow((step - 0.86, 1), (step - 0.14, 1), BLUE)
            for offset, name in zip(offsets, attributes, strict=True):
                node(f"{name}\n[{time}]", (step + offset, 0), "white")
                arrow((step + offset / 8, 0.88), (step + offset, 0.19), GREY)
        axes.set(xlim=(-0.5, len(times) - 0.5), ylim=(-0.25, 1.15))
        axes.set_axis_off()
    return figure


def belief_panels(panels: Mapping[str, pd.DataFrame], truth: Mapping[str, Sequence[str]]) -> Figure:
    """In a panel for each table, its columns as stacked probabilities, the first on top.

    The true class of each step is written above its bar.
    """
    names = list(dict.fromkeys(name for table in panels.values() for name in table))
    shades = matplotlib.colormaps["viridis"](np.linspace(0.1, 0.95, len(names)))
    with canvas(len(panels), height=2.4) as (figure, grid):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            below = 1 - table.cumsum(axis=1)
            for name in table:
                colour = shades[names.index(name)]
                axes.bar(table.index, table[name], bottom=below[name], color=colour, label=name)
            for step, label in zip(table.index, truth[title], strict=True):
                axes.text(step, 1.02, label, ha="center", va="bottom", size=9)
            axes.set(title=title, xlabel=table.index.name, xticks=table.index, ylim=(0, 1.14))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend_above(figure, grid[0])
    return figure
