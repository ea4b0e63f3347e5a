"""One object's granule among labelled points in the plane."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from reprolib.plots.style import canvas, legend_above, line


def granules(
    points: ArrayLike,
    labels: ArrayLike,
    centre: int,
    panels: Mapping[str, tuple[ArrayLike, Mapping[str, float]]],
) -> Figure:
    """A panel for each granule of the object `centre`: its members (a mask) and its radii."""
    xy, classes = np.asarray(points), np.asarray(labels)
    with canvas(len(panels), height=3.9) as (figure, grid):
        for axes, (title, (members, radii)) in zip(grid, panels.items(), strict=True):
            inside = np.asarray(members)
            for number, name in enumerate(np.unique(classes)):
                look = line(number, marker=True)
                look["linestyle"] = "none"
                axes.plot(*xy[(classes == name) & inside].T, label=f"class {name}", **look)
                axes.plot(
                    *xy[(classes == name) & ~inside].T, markerfacecolor="none", alpha=0.5, **look
                )
            axes.plot(*xy[centre], "k*", markersize=13, label="the object")
            for number, (name, radius) in enumerate(radii.items()):
                axes.add_patch(
                    Circle(xy[centre], radius, fill=False, linestyle=line(number)["linestyle"])
                )
                axes.text(
                    xy[centre, 0],
                    xy[centre, 1] + radius,
                    name,
                    ha="center",
                    va="center",
                    size=9,
                    backgroundcolor="white",
                )
            axes.set(title=title, aspect="equal", xticks=[], yticks=[], frame_on=False)
        legend_above(figure, grid[0])
    return figure
