"""One object's granule among labelled points in the plane."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from reprolib.plots.style import canvas, legend_above, line


def granules(
    points: ArrayLike,
    labels: ArrayLike,
    centre: int,
    panels: Mapping[str, tuple[ArrayLike, Mapping[str, float]]],
) -> Figure:
    """Draw one object's granule in the plane, in a panel for each way of forming it.

    Parameters
    ----------
    points : array of shape (n, 2)
        The objects.
    labels : array of shape (n,)
        Their classes.
    centre : int
        The position of the object whose granule is drawn.
    panels : mapping
        From each panel's title to the granule's members (a mask) and its radii by name.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from reprolib.plots.neighbourhoods import granules
    >>> panels = {"near": ([True, True, False], {"radius": 1.5})}
    >>> len(granules([[0, 0], [1, 0], [2, 1]], ["A", "A", "B"], 0, panels).axes)
    1
    """
    xy, classes = np.asarray(points), np.asarray(labels)
    with canvas(len(panels), height=2.7) as (figure, grid):
        for axes, (title, (members, radii)) in zip(grid, panels.items(), strict=True):
            inside = np.asarray(members)
            for number, name in enumerate(np.unique(classes)):
                look = line(number, marker=True)
                look.update(linestyle="none", markersize=4)
                axes.plot(*xy[(classes == name) & inside].T, label=f"class {name}", **look)
                axes.plot(
                    *xy[(classes == name) & ~inside].T, markerfacecolor="none", alpha=0.5, **look
                )
            axes.plot(*xy[centre], "k*", markersize=13, mec="white", label="the object", zorder=3)
            # The circles are named in the legend, where no point can lie under a name.
            turn = np.linspace(0, 2 * np.pi, 200)
            for number, (name, radius) in enumerate(radii.items()):
                circle = xy[centre, :, None] + radius * np.array([np.cos(turn), np.sin(turn)])
                dashes = line(number)["linestyle"]
                axes.plot(*circle, color="k", linestyle=dashes, lw=1, label=name, zorder=1)
            axes.set(title=title, aspect="equal", xticks=[], yticks=[], frame_on=False)
        legend_above(figure, max(grid, key=lambda axes: len(axes.lines)))
    return figure
