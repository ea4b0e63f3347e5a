"""Charts with sliders, as Vega-Lite. A slider only picks among rows that were computed before."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from reprolib.plots.style import REGION_COLOURS, line

_DASHES = ([1, 0], [6, 3], [6, 3, 1, 3], [1, 3])


def _slider(
    field: str, label: str, values: "pd.Series[Any]", start: float
) -> tuple[dict[str, Any], str]:
    stops = np.unique(values).astype(float)
    steps = np.diff(stops)
    if not len(steps) or not np.allclose(steps, steps[0]):
        raise ValueError(f"the values of {label!r} must be evenly spaced")
    low, high, step = (round(float(number), 10) for number in (stops[0], stops[-1], steps[0]))
    bind = {"input": "range", "min": low, "max": high, "step": step, "name": f"{label} "}
    value = round(float(stops[np.abs(stops - start).argmin()]), 10)
    return {
        "name": field,
        "value": value,
        "bind": bind,
    }, f"abs(datum.{field} - {field}) < {step / 2}"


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
    """A chart of the column `value` for each of the `series`, in a tidy `table`.

    Each of the `controls` is a column of evenly spaced numbers, with its slider's first position.
    Lines run `along` a column. The column `note` holds a sentence for each position.
    """
    # Fixed field names keep a user's column names out of Vega's expressions.
    fields = {f"c{n}": label for n, label in enumerate(controls)}
    columns = {**fields, "series": series, "value": value, "along": along, "note": note}
    data = pd.DataFrame({field: table[name].to_numpy() for field, name in columns.items() if name})
    params, tests = zip(
        *(_slider(f, label, table[label], controls[label]) for f, label in fields.items()),
        strict=True,
    )

    names = [str(name) for name in data["series"].unique()]
    colours = [REGION_COLOURS.get(name, line(n)["color"]) for n, name in enumerate(names)]
    legend = None if mark == "bars" else {"orient": "bottom", "title": None, "columns": 3}
    colour = {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": names, "range": colours},
        "legend": legend,
    }
    totals = data.groupby(list(fields))["value"].sum() if mark == "stack" else data["value"]
    reach = [float(totals.min() if mark == "lines" else min(0, totals.min())), float(totals.max())]
    amount = {
        "field": "value",
        "type": "quantitative",
        "title": value,
        "scale": {"domain": reach, "nice": True},
    }
    encoding: dict[str, Any] = {"color": colour}
    if mark == "lines":
        dashes = {"domain": names, "range": [_DASHES[n % len(_DASHES)] for n in range(len(names))]}
        whole = {"tickMinStep": 1, "format": "d"} if data["along"].dtype.kind == "i" else {}
        encoding["x"] = {
            "field": "along",
            "type": "quantitative",
            "title": along,
            "scale": {"zero": False, "nice": False},
            "axis": whole,
        }
        encoding |= {"y": amount, "strokeDash": colour | {"scale": dashes}}
    elif mark == "stack":
        data["order"] = data["series"].map(names.index)
        encoding |= {"x": amount, "order": {"field": "order", "type": "quantitative"}}
    else:
        encoding |= {
            "x": amount,
            "y": {"field": "series", "type": "nominal", "title": None, "scale": {"domain": names}},
        }

    layers: list[dict[str, Any]] = [
        {"mark": "line" if mark == "lines" else "bar", "encoding": encoding}
    ]
    if note:
        layers.append(
            {
                "transform": [{"aggregate": [], "groupby": ["note"]}],
                "mark": {
                    "type": "text",
                    "align": "left",
                    "baseline": "bottom",
                    "fontSize": 13,
                    "dy": -8,
                },
                "encoding": {"text": {"field": "note"}, "x": {"value": 0}, "y": {"value": 0}},
            }
        )
    numbers = {field: "number" for field in data if field not in ("series", "note")}
    return {
        "width": "container",
        "height": {"lines": 260, "stack": 150}.get(mark, 75 + 26 * len(names)),
        "autosize": {"type": "fit", "contains": "padding"},
        "background": "white",
        "config": {
            "axis": {
                "tickCount": 6,
                "labelFontSize": 12,
                "titleFontSize": 12,
                "titleFontWeight": "normal",
            },
            "legend": {"labelFontSize": 12},
        },
        "data": {
            "values": data.to_csv(index=False, float_format="%.5g", lineterminator="\n"),
            "format": {"type": "csv", "parse": numbers},
        },
        "params": list(params),
        "transform": [{"filter": " && ".join(tests)}],
        "layer": layers,
    }
