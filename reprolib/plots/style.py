"""One style for every figure: Okabe and Ito's colour-blind-safe colours, and no colour alone."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
GREY = "#666666"
REGION_COLOURS = {"POS": BLUE, "BND": "#cccccc", "NEG": VERMILION}
WIDTH = 5.0  # inches: on a phone 360 pixels wide, lettering of 10.5 points is then 10 pixels high

_COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>"
_KNOWN_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
)
CJK_FONTS = sorted(set(_KNOWN_CJK_FONTS) & set(get_font_names()), key=_KNOWN_CJK_FONTS.index)
_SETTINGS: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *CJK_FONTS],
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "text.parse_math": False,  # a label such as $x$ stays text
}


def line(number: int, *, marker: bool = False) -> dict[str, Any]:
    """The look of a figure's `number`-th series."""
    look = {"color": _COLOURS[number % len(_COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}
    return look | {"marker": _MARKERS[number % len(_MARKERS)]} if marker else look


@contextmanager
def canvas(
    panels: int = 1, *, columns: int = 2, height: float = 3.0
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure and its panels, to draw on within the block. `height` is that of one row."""
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(WIDTH, height * rows), layout="constrained")
        yield figure, [figure.add_subplot(rows, columns, number + 1) for number in range(panels)]


def legend_above(figure: Figure, axes: Axes, least: int = 2) -> None:
    """One legend for the whole figure, where it hides nothing, if it has `least` entries."""
    handles, labels = axes.get_legend_handles_labels()
    if len(handles) < least:
        return
    for columns in range(min(len(handles), 4), 0, -1):  # as many as fit across the figure
        legend = figure.legend(handles, labels, loc="outside upper center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()
