"""Scenes as labelled boxes, trees of classes with signed edges, and scores with intervals."""

from collections.abc import Hashable, Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from reprolib.plots.style import BLUE, GREY, ORANGE, SKY, VERMILION, canvas, legend_above
from reprolib.plots.trees import tree

_LOOKS = {True: (BLUE, "-", "correct"), False: (VERMILION, "--", "false")}


def signed_tree(edges: pd.DataFrame, top: Hashable | None = None) -> Figure:
    """A tree of classes, with positive and negative edges told apart.

    Parameters
    ----------
    edges : DataFrame
        The ``parent``, ``child`` and ``sign`` of each edge, from the root down, as
        `ChowLiuTree.edge_table` gives them.
    top : str, optional
        Draw only this class and those below it.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.plots.scenes import signed_tree
    >>> edges = rl.ChowLiuTree().fit(rl.make_scenes(500).presence).edge_table()
    >>> figure = signed_tree(edges, top="sink")
    """
    names, parents, signs = [edges["parent"].iloc[0] if top is None else top], [-1], [0]
    for parent, child, sign in zip(edges["parent"], edges["child"], edges["sign"], strict=True):
        if parent in names:
            parents.append(names.index(parent))
            names.append(child)
            signs.append(sign)
    return tree(parents, [str(name) for name in names], signs=signs)


def interval_bars(table: pd.DataFrame, label: str) -> Figure:
    """A bar for each row, with its interval and its value.

    Parameters
    ----------
    table : DataFrame
        The columns ``mean`` and ``margin``, which is half the width of the interval. The index
        names the bars.
    label : str
        What the bars measure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib.plots.scenes import interval_bars
    >>> gains = pd.DataFrame({"mean": [2.0, -1.0], "margin": [0.5, 0.4]}, ["tree", "gist"])
    >>> figure = interval_bars(gains, "gain")
    """
    with canvas(height=0.7 + 0.33 * len(table)) as (figure, (axes,)):
        colours = [SKY if mean >= 0 else ORANGE for mean in table["mean"]]
        bars = axes.barh(
            table.index.astype(str), table["mean"], 0.6, xerr=table["margin"], color=colours
        )
        axes.bar_label(bars, [f"{mean:.1f}".replace("-", "−") for mean in table["mean"]], padding=4)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.margins(x=0.25)
        axes.invert_yaxis()
        axes.set_xlabel(label)
    return figure


def scene_panels(panels: Mapping[str, pd.DataFrame], aspect: float = 4 / 3) -> Figure:
    """A panel of labelled boxes for each of some images.

    Parameters
    ----------
    panels : dict
        From a title to the tidy table of one image's boxes. Its column ``correct`` sets their look.
    aspect : float, default 4 / 3
        The width of an image over its height.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.plots.scenes import scene_panels
    >>> figure = scene_panels({"a scene": rl.make_scenes(1).boxes.assign(correct=True)})
    """
    with canvas(len(panels), columns=1, height=3.2) as (figure, grid):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            written: list[tuple[float, float]] = []
            for box in table.to_dict("records"):
                x, y, w, h = (box[k] / box["image_height"] for k in ("x", "y", "width", "height"))
                colour, dashes, _ = _LOOKS[box["correct"]]
                axes.add_patch(Rectangle((x, y), w, h, fill=False, ec=colour, ls=dashes, lw=1.3))
                left, top = min(max(x, 0) + 0.012, aspect - 0.33), min(max(y, 0) + 0.012, 0.94)
                while any(abs(left - a) < 0.33 and abs(top - b) < 0.06 for a, b in written):
                    top += 0.02
                written.append((left, top))
                paper = {"facecolor": "white", "lw": 0, "pad": 0.6}
                axes.text(left, top, box["class"], color=colour, size=9.5, va="top", bbox=paper)
            axes.set(title=title, xlim=(0, aspect), ylim=(1, 0), xticks=[], yticks=[], aspect=1)
            axes.spines[:].set(visible=True, color=GREY)
        for colour, dashes, meaning in _LOOKS.values():
            grid[0].plot([], [], dashes, color=colour, label=meaning)
        legend_above(figure, grid[0])
    return figure
