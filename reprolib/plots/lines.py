"""Functions of one variable: densities, posteriors and risks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from reprolib.plots.style import GREY, canvas, legend_above, line


def _draw(axes: Axes, table: pd.DataFrame, ylabel: str, marks: Mapping[str, float]) -> None:
    for number, (name, values) in enumerate(table.items()):
        axes.plot(table.index, values, label=str(name), **line(number))
    axes.set(xlabel=table.index.name, ylabel=ylabel, xmargin=0)
    for number, (text, x) in enumerate(sorted(marks.items(), key=lambda mark: mark[1])):
        axes.axvline(x, color=GREY, linewidth=0.8, linestyle=":")
        side = "center" if len(marks) == 1 else "left" if number % 2 else "right"
        axes.text(
            x,
            1.01,
            f" {text} ",
            transform=axes.get_xaxis_transform(),
            ha=side,
            va="bottom",
            color=GREY,
        )


def curves(table: pd.DataFrame, ylabel: str, marks: Mapping[str, float] | None = None) -> Figure:
    """Each column of `table` against its index.

    Parameters
    ----------
    table : DataFrame
        The name of its index labels the horizontal axis.
    ylabel : str
    marks : mapping, optional
        A text for each place on the horizontal axis that gets a dotted line.

    Returns
    -------
    Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib import plots
    >>> risks = pd.DataFrame({"treat": [1, 0], "wait": [0, 6]}, pd.Index([0, 1], name="p"))
    >>> figure = plots.curves(risks, "risk", {"tie": 1 / 7})
    """
    with canvas() as (figure, (axes,)):
        _draw(axes, table, ylabel, marks or {})
        legend_above(figure, axes)
    return figure


def least_curve(
    risks: pd.DataFrame, chosen: ArrayLike, ylabel: str, marks: Mapping[str, float] | None = None
) -> Figure:
    """`curves`, with the area under the chosen curve shaded.

    Parameters
    ----------
    risks : DataFrame
    chosen : array of shape (rows,)
        For each row, the position of the column that is chosen there.
    ylabel : str
    marks : mapping, optional
        A text for each place on the horizontal axis that gets a dotted line.

    Returns
    -------
    Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib import plots
    >>> risks = pd.DataFrame({"treat": [1, 0], "wait": [0, 6]}, pd.Index([0, 1], name="p"))
    >>> figure = plots.least_curve(risks, [1, 0], "risk")
    """
    with canvas() as (figure, (axes,)):
        _draw(axes, risks, ylabel, marks or {})
        lowest = risks.min(axis=1)
        if lowest.min() >= 0 and 0 < 4 * lowest.max() < risks.max(axis=None):
            axes.set_ylim(0, 4 * lowest.max())  # keep the crossings in view
        for number, (_, values) in enumerate(risks.items()):
            where = (np.asarray(chosen) == number).tolist()
            axes.fill_between(
                risks.index,
                values,
                where=where,
                color=line(number)["color"],
                alpha=0.2,
                linewidth=0,
            )
        legend_above(figure, axes)
    return figure
