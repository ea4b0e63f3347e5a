"""Links to a run's files, each beside the table or figure that it holds."""

import copy
import re
from base64 import b64encode
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from reprolib.publishing.results import LONG_TABLE, NOTE, Run


def link(path: str, label: str) -> str:
    """An HTML link that saves a file."""
    return f'<a href="{quote(path)}" download>{label}</a>'


def _links(run: Run, note: dict[str, Any], folder: str) -> str:
    if "table" in note:
        stem, formats = f"tables/{note['table']}", {"csv": "CSV", "tex": "LaTeX"}
        if len(run.results["tables"][note["table"]]) > LONG_TABLE:
            del formats["tex"]
    else:
        stem, formats = f"figures/{note['caption']}", {"pdf": "PDF", "png": "PNG"}
    links = (link(f"{folder}{stem}.{suffix}", label) for suffix, label in formats.items())
    return f'<p class="downloads">Download as {" or ".join(links)}</p>'


def cells_with_links(run: Run, folder: str) -> list[Any]:
    """A copy of a run's cells, with links into `folder` under each table and figure."""
    cells: list[Any] = copy.deepcopy(run.notebook.cells)
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        note = output.get("metadata", {}).get(NOTE, {})
        if "table" in note or "caption" in note:
            html = output.data["text/html"]
            end = "</details>" if html.endswith("</details>") else ""
            output.data["text/html"] = html.removesuffix(end) + _links(run, note, folder) + end
    return cells


def write_scripts_for_disk(site: Path) -> None:
    """Store each file that a page offers as a script too, which page.js needs on ``file://``."""
    offered = {
        (page.parent / unquote(unescape(address))).resolve()
        for page in site.rglob("*.html")
        for address in re.findall(
            r'<a(?=[^>]* download[ =>])[^>]* href="([^":]+)"', page.read_text(encoding="utf-8")
        )
    }
    for path in offered:
        if path.is_file() and path.is_relative_to(site.resolve()):
            script = site / "_static" / "downloads" / f"{path.relative_to(site.resolve())}.js"
            script.parent.mkdir(parents=True, exist_ok=True)
            encoded = b64encode(path.read_bytes())
            script.write_bytes(b'document.currentScript.dataset.file = "' + encoded + b'";\n')
