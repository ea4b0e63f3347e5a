"""Estimated densities above the values that they were estimated from."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from reprolib.plots.style import canvas, legend_above, line


def density_panels(
    panels: Mapping[str, pd.DataFrame], values: ArrayLike, labels: ArrayLike
) -> Figure:
    """In a panel for each table, a density for each class (column), with its `values` below."""
    with canvas(len(panels), height=2.3) as (figure, grid):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            gap = 0.07 * table.to_numpy().max()
            for number, (name, density) in enumerate(table.items()):
                look = line(number)
                axes.plot(table.index, density, label=str(name), **look)
                own = np.asarray(values)[np.asarray(labels) == name]
                axes.plot(own, np.full(len(own), -gap * (number + 1)), "|", color=look["color"])
            axes.set(title=title, xlabel=table.index.name, ylabel="density", xmargin=0)
            axes.set_yticks([tick for tick in axes.get_yticks()[:-1] if tick >= 0])
        legend_above(figure, grid[0])
    return figure
