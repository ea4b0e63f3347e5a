"""Sliders in a static page: a Vega-Lite chart, the script that runs it, and a still for print."""

import json
from base64 import b64encode
from contextlib import suppress
from html import escape
from importlib.metadata import version
from typing import Any

from reprolib.files import cache_folder, replace_file
from reprolib.publishing.results import Run, noted

_START = """
for (const holder of document.querySelectorAll("div.slider[data-chart]")) {
  window.vegaEmbed(holder, JSON.parse(holder.dataset.chart), {actions: false, renderer: "svg"});
}
"""


def has_sliders(run: Run) -> bool:
    """Whether a run's page needs `script`."""
    return any(any(noted(cell, "slider")) for cell in run.notebook.cells)


def live(chart: dict[str, Any]) -> str:
    """The chart as HTML that `script` brings to life."""
    text = escape(json.dumps(chart), quote=False).replace("'", "&#39;")
    return f"<div class='slider tex2jax_ignore' data-chart='{text}'></div>"


def still(chart: dict[str, Any]) -> str:
    """The chart at its sliders' first positions, as an HTML picture."""
    import vl_convert

    picture = b64encode(vl_convert.vegalite_to_svg(chart | {"width": 620}).encode()).decode()
    positions = "; ".join(f"{p['bind']['name'].strip()} = {p['value']:g}" for p in chart["params"])
    return (
        f'<img src="data:image/svg+xml;base64,{picture}" alt="{escape(chart["description"])}">'
        f"<p><small>The site has sliders here. They stand at: {escape(positions)}.</small></p>"
    )


def script() -> str:
    """Vega, and the lines that start each chart. The wrapper keeps Vega's names to itself."""
    cached = cache_folder() / f"vega-{version('vl-convert-python')}.js"  # bundling takes seconds
    try:
        vega = cached.read_text(encoding="utf-8")
    except OSError:
        import vl_convert

        vega = vl_convert.javascript_bundle()  # type: ignore[call-arg]
        with suppress(OSError):
            replace_file(cached, vega)
    return f"(()=>{{{vega}\n}})();{_START}"
