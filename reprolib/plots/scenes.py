"""Scenes as labelled boxes, and trees of classes with the signs of their edges."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from reprolib.graphical.chow_liu import ChowLiuTree
from reprolib.plots.style import BLUE, GREY, VERMILION, canvas, legend_above
from reprolib.plots.trees import tree

_LOOKS = {True: (BLUE, "-", "correct"), False: (VERMILION, "--", "false")}


def signed_tree(fitted: ChowLiuTree) -> Figure:
    """A fitted tree, with positive and negative edges told apart."""
    labels = [str(name) for name in fitted.classes_]
    return tree(fitted.parents_.tolist(), labels, signs=fitted.signs_.tolist())


def scene_panels(panels: Mapping[str, pd.DataFrame], aspect: float = 4 / 3) -> Figure:
    """A panel for each tidy table of boxes in one image. A column ``correct`` sets their look."""
    with canvas(len(panels), height=3.1) as (figure, grid):
        for axes, (title, table) in zip(grid, panels.items(), strict=True):
            written: list[tuple[float, float]] = []
            for box in table.to_dict("records"):
                x, y, w, h = (box[k] / box["image_height"] for k in ("x", "y", "width", "height"))
                colour, dashes, _ = _LOOKS[box["correct"]]
                axes.add_patch(Rectangle((x, y), w, h, fill=False, ec=colour, ls=dashes, lw=1.3))
                left, top = min(max(x, 0) + 0.012, aspect - 0.22), min(max(y, 0) + 0.012, 0.94)
                while any(abs(left - a) < 0.22 and abs(top - b) < 0.055 for a, b in written):
                    top += 0.02
                written.append((left, top))
                paper = {"facecolor": "white", "alpha": 0.8, "lw": 0, "pad": 0.6}
                axes.text(left, top, box["class"], color=colour, size=8.5, va="top", bbox=paper)
            axes.set(title=title, xlim=(0, aspect), ylim=(1, 0), xticks=[], yticks=[], aspect=1)
            axes.spines[:].set(visible=True, color=GREY)
        for colour, dashes, meaning in _LOOKS.values():
            grid[0].plot([], [], dashes, color=colour, label=meaning)
        legend_above(figure, grid[0])
    return figure
