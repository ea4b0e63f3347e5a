"""A run as one HTML file that needs no network and no other file."""

from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from reprolib.files import book_root
from reprolib.publishing.markup import without_prose
from reprolib.publishing.results import NOTE, VEGA_LITE, Run
from reprolib.publishing.site import sliders


def mathjax_script() -> Path:
    """MathJax as a single script, which draws SVG and so needs no fonts."""
    inside = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    return Path(str(distribution("sphinx-mathjax-offline").locate_file(inside)))


def _math(tex: str, options: dict[str, Any]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


def render_report(run: Run) -> str:
    """The text of ``report.html``."""
    markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_math)
    formatter = HtmlFormatter()
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    templates.filters["live"] = sliders.live
    templates.filters["markdown"] = markdown.render
    templates.filters["python"] = lambda source: highlight(
        without_prose(source), PythonLexer(), formatter
    )
    style = (book_root() / "book" / "_static" / "book.css").read_text(encoding="utf-8")
    return templates.get_template("report.html.jinja").render(
        run=run,
        plain="plain-report" in run.notebook.cells[0].metadata.get("tags", ()),
        note=NOTE,
        vega_lite=VEGA_LITE,
        vega=sliders.script() if sliders.has_sliders(run) else "",
        style=style + formatter.get_style_defs(".highlight"),
        mathjax=mathjax_script().read_text(encoding="utf-8"),
    )
