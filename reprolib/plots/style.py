"""One style for every figure: Okabe and Ito's colour-blind-safe colours, and no colour alone."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

BLUE = "#0072b2"
VERMILION = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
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
# The installed fonts that have Chinese characters.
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
    """The look of one series in a figure.

    Parameters
    ----------
    number : int
        Which series it is, counted from 0.
    marker : bool
        Whether to mark its points.

    Returns
    -------
    dict
        Keyword arguments for ``Axes.plot``.

    Examples
    --------
    >>> from reprolib.plots.style import line
    >>> line(1)
    {'color': '#d55e00', 'linestyle': '--'}
    """
    look = {"color": _COLOURS[number % len(_COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}
    return look | {"marker": _MARKERS[number % len(_MARKERS)]} if marker else look


@contextmanager
def canvas(
    panels: int = 1, *, columns: int = 2, height: float = 3.0
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Open a figure in the book's style, to draw on within the block.

    Parameters
    ----------
    panels : int
        How many panels it has.
    columns : int
        How many stand side by side.
    height : float
        The height of one row, in inches.

    Returns
    -------
    context manager
        It gives the figure and the list of its panels.

    Examples
    --------
    >>> from reprolib.plots.style import canvas
    >>> with canvas(3) as (figure, panels):
    ...     lines = panels[0].plot([0, 1], [6, 0])
    >>> figure.get_size_inches().tolist()
    [5.0, 6.0]
    """
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(WIDTH, height * rows), layout="constrained")
        yield figure, [figure.add_subplot(rows, columns, number + 1) for number in range(panels)]


def legend_above(figure: Figure, axes: Axes, least: int = 2) -> None:
    """Put one legend above the whole figure, where it hides nothing.

    Parameters
    ----------
    figure : Figure
        A figure from `canvas`.
    axes : Axes
        The panel whose labels to list.
    least : int
        With fewer entries than this, there is no legend.

    Examples
    --------
    >>> from reprolib.plots.style import canvas, legend_above
    >>> with canvas() as (figure, (axes,)):
    ...     lines = axes.plot([[0, 1], [6, 0]], label=["wait", "treat"])
    ...     legend_above(figure, axes)
    >>> len(figure.legends)
    1
    """
    handles, labels = axes.get_legend_handles_labels()
    if len(handles) < least:
        return
    for columns in range(min(len(handles), 4), 0, -1):  # as many as fit across the figure
        legend = figure.legend(handles, labels, loc="outside upper center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()
