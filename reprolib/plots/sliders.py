"""Charts with sliders. A slider only picks among rows that were computed before."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from reprolib.plots.style import REGION_COLOURS, line

_DASHES = ("none", "6 3", "6 3 1 3", "2 3")


def _control(label: str, stops: Any, start: float) -> dict[str, Any]:
    steps = np.diff(stops)
    if not len(steps) or not np.allclose(steps, steps[0]):
        raise ValueError(f"the values of {label!r} must be evenly spaced")
    nearest = stops[np.abs(stops - start).argmin()]
    numbers = {"min": stops[0], "max": stops[-1], "step": steps[0], "value": nearest}
    return {"label": label} | {key: float(f"{number:.10g}") for key, number in numbers.items()}


def _ticks(low: float, high: float, *, whole: bool = False) -> list[float]:
    """Round numbers that reach from `low` to `high`."""
    locator = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10], integer=whole)
    return [float(f"{tick:.10g}") for tick in locator.tick_values(low, max(high, low + 1e-6))]


def _rounded(values: Any) -> Any:
    """Nested lists of five significant digits, with None for what cannot be drawn."""
    if isinstance(values, list):
        return [_rounded(value) for value in values]
    return float(f"{values:.5g}") if np.isfinite(values) else None


def slider(
    table: pd.DataFrame,
    controls: Mapping[str, float],
    series: str,
    value: str,
    *,
    along: str | None = None,
    note: str | None = None,
    mark: Literal["bars", "stack", "lines"] = "bars",
) -> dict[str, Any]:
    """A chart with sliders, for ``page.slider``.

    Parameters
    ----------
    table : DataFrame
        A row for each position of the sliders and each series, and for each point of a line.
    controls : mapping of str to float
        The columns that become sliders, each with its first position. Their values must be
        evenly spaced.
    series : str
        The column that names each bar or line.
    value : str
        The column of the numbers to draw.
    along : str, optional
        For lines, the column of the horizontal axis.
    note : str, optional
        A column with a sentence for each position of the sliders.
    mark : {"bars", "stack", "lines"}
        Bars one under another, one bar cut into parts, or lines.

    Returns
    -------
    dict
        The chart's sliders, its axes, and a frame of values for each position.

    Examples
    --------
    >>> import pandas as pd
    >>> from reprolib import plots
    >>> table = pd.DataFrame({"cost": [1, 2, 3], "action": "treat", "risk": [0.8, 1.6, 2.4]})
    >>> plots.slider(table, {"cost": 2}, "action", "risk")["controls"]
    [{'label': 'cost', 'min': 1.0, 'max': 3.0, 'step': 1.0, 'value': 2.0}]
    """
    if (mark == "lines") != (along is not None):
        raise ValueError("give along= for mark='lines', and for no other mark")
    stops = {label: np.unique(table[label].to_numpy(float)) for label in controls}
    places = np.column_stack([stops[label].searchsorted(table[label]) for label in controls])
    positions, first_rows, frame = np.unique(places, axis=0, return_index=True, return_inverse=True)
    which, names = pd.factorize(table[series].astype(str))
    points, point = np.unique(table[along] if along else np.zeros(len(table)), return_inverse=True)

    grid = np.full((len(positions), len(names), len(points)), np.nan)
    grid[frame.ravel(), which, point] = table[value].to_numpy(float)
    drawn = np.nansum(grid, axis=1) if mark == "stack" else grid
    drawn = np.append(drawn[np.isfinite(drawn)], [] if mark == "lines" else [0])
    notes = table[note].fillna("").astype(str).iloc[first_rows] if note else [""] * len(positions)
    frames = _rounded((grid if along else grid[:, :, 0]).tolist())

    chart = {
        "mark": mark,
        "title": value,
        "ticks": _ticks(drawn.min(), drawn.max()),
        "controls": [_control(label, stops[label], start) for label, start in controls.items()],
        "series": [
            {
                "name": name,
                "colour": REGION_COLOURS.get(name, line(number)["color"]),
                "dashes": _DASHES[number % len(_DASHES)],
            }
            for number, name in enumerate(names)
        ],
        "frames": {
            ",".join(map(str, position)): [values, sentence]
            for position, values, sentence in zip(positions, frames, notes, strict=True)
        },
    }
    if along:
        low, high = float(points[0]), float(points[-1])
        ticks = _ticks(low, high, whole=points.dtype.kind in "iu")
        chart["along"], chart["along_title"] = points.tolist(), along
        chart["along_ticks"] = [tick for tick in ticks if low <= tick <= high]
    return chart
