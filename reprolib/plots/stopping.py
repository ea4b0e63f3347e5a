"""What a sequential rule does at each level: its thresholds, and the flow of rows through it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reprolib.plots.style import BLUE, GREY, VERMILION, canvas, legend_above

_PALE, _THICKNESS = "#e2e2e2", 0.3
_LOOKS: dict[str, dict[str, Any]] = {
    "clear": {"color": BLUE},
    "measure": {"color": _PALE},
    "defer": {"facecolor": "white", "edgecolor": GREY, "hatch": "/////", "linewidth": 0},
    "treat": {"color": VERMILION},
}
_DONE = {"clear": "cleared", "measure": "go on", "defer": "deferred", "treat": "treated"}


def _frame(figure: Figure, axes: Axes, titles: Sequence[str]) -> None:
    """Put a title over each level's bar, and the four actions in a legend."""
    for place, title in enumerate(titles):
        top = place - _THICKNESS / 2 - 0.03
        axes.text(0, top, title, va="bottom", size=10, transform=axes.get_yaxis_transform())
    for action, look in _LOOKS.items():
        axes.fill_between([], [], label=action, **look)
    axes.set(yticks=[], ylim=(len(titles) - 0.45, -0.55))
    axes.spines["left"].set_visible(False)
    legend_above(figure, axes)


def threshold_bands(actions: pd.DataFrame) -> Figure:
    """Draw a bar for each level, coloured by what is done at each probability of illness.

    Parameters
    ----------
    actions : DataFrame
        A column for each level, under its title. The index holds rising probabilities between 0
        and 1, and a cell is "clear", "measure", "defer" or "treat".

    Returns
    -------
    Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib.plots.stopping import threshold_bands
    >>> actions = pd.DataFrame({"scan": ["clear", "defer", "treat"]}, [0.1, 0.5, 0.9])
    >>> figure = threshold_bands(actions)
    """
    p = actions.index.to_numpy(float)
    with canvas(height=0.9 + 0.66 * actions.shape[1]) as (figure, (axes,)):
        for place, column in enumerate(actions.to_numpy().T):
            starts = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
            edges = np.append(p[starts], p[-1])
            for action, left, right in zip(column[starts], edges, edges[1:], strict=False):
                axes.barh(place, right - left, _THICKNESS, left, **_LOOKS[action])
            below = place + _THICKNESS / 2 + 0.03
            if len(starts) > 1 and column[0] == "clear":
                axes.text(edges[1], below, f"{edges[1]:.2g} ", ha="right", va="top", size=9.5)
            if len(starts) > 1 and column[-1] == "treat":
                axes.text(edges[-2], below, f" {edges[-2]:.2g}", ha="left", va="top", size=9.5)
        axes.set_xscale("logit")
        ticks = [0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
        axes.set(xlim=(p[0], p[-1]), xlabel="probability of illness, stretched at both ends")
        _frame(figure, axes, list(actions.columns))
    return figure


def patient_flow(counts: pd.DataFrame) -> Figure:
    """Draw a bar for the patients at each level, under those whom the level before sent on.

    Parameters
    ----------
    counts : DataFrame
        A row for each level, under its title, with the columns "clear", "measure", "defer" and
        "treat".

    Returns
    -------
    Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib.plots.stopping import patient_flow
    >>> counts = {"clear": [5, 2], "measure": [4, 0], "defer": [0, 1], "treat": [1, 1]}
    >>> figure = patient_flow(pd.DataFrame(counts, ["questions", "scan"]))
    """
    with canvas(height=0.9 + 0.74 * len(counts)) as (figure, (axes,)):
        start = 0
        for place, sizes in enumerate(counts[list(_LOOKS)].to_numpy()):
            lefts = start + sizes.cumsum() - sizes
            for look, size, left in zip(_LOOKS.values(), sizes, lefts, strict=True):
                axes.barh(place, size, _THICKNESS, left, **look)
            start = lefts[1]
            axes.barh(place + 0.5, sizes[1], 1 - _THICKNESS, start, color=_PALE, alpha=0.45)
            told = (f"{n:,} {done}" for n, done in zip(sizes, _DONE.values(), strict=True) if n)
            axes.text(0, place + _THICKNESS / 2 + 0.04, ", ".join(told), va="top", size=9.5)
        axes.set(xlim=(0, counts.iloc[0].sum()), xlabel="patients")
        _frame(figure, axes, list(counts.index))
    return figure
