"""Small multiples: a panel for each data set or method."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reprolib.plots.style import REGION_COLOURS, canvas, legend_above, line


def line_panels(
    panels: Mapping[str, pd.DataFrame],
    ylabel: str,
    margins: Mapping[str, pd.DataFrame] | None = None,
) -> Figure:
    """In a panel for each table, its columns against its index. Blank cells are left out.

    `margins`, shaped like `panels`, holds the half-widths of bands to draw around the lines.
    """
    with canvas(len(panels), height=2.5 if len(panels) > 2 else 3.1) as (figure, grid):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            for number, (name, values) in enumerate(table.items()):
                look = line(number, marker=True)
                axes.plot(table.index, values, label=str(name), **look)
                if margins:
                    half = margins[title][name]
                    low, high = values - half, values + half
                    axes.fill_between(table.index, low, high, color=look["color"], alpha=0.18, lw=0)
            axes.set(title=title, xlabel=table.index.name, ylabel=ylabel, xticks=table.index)
        legend_above(figure, grid[0])
    return figure


def region_panels(panels: Mapping[str, pd.DataFrame], columns: int = 2) -> Figure:
    """In a panel for each table, its columns POS, BND and NEG as stacked shares."""
    with canvas(len(panels), columns=columns, height=1.9 if len(panels) > columns else 3.0) as (
        figure,
        grid,
    ):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            shares = table[list(REGION_COLOURS)].dropna()
            below = shares.cumsum(axis=1) - shares
            for region, colour in REGION_COLOURS.items():
                axes.bar(
                    shares.index, shares[region], bottom=below[region], color=colour, label=region
                )
            reach = (table.index.min() - 0.6, table.index.max() + 0.6)
            axes.set(title=title, xlabel=table.index.name, xlim=reach, ylim=(0, 1))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend_above(figure, grid[0])
    return figure
