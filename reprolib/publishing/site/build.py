"""Rendering verified runs and the prose pages with Jupyter Book, in a staging folder.

The pages of ``book/`` become the root of the site, so that its front page is ``index.html``.
"""

import copy
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from reprolib.files import book_root
from reprolib.publishing.chapters import FOLDER
from reprolib.publishing.markup import without_prose
from reprolib.publishing.results import VEGA_LITE, Run, RunFailed, noted
from reprolib.publishing.runs.exports import write_run
from reprolib.publishing.runs.output import Destination
from reprolib.publishing.runs.reuse import RUNS
from reprolib.publishing.site import sliders
from reprolib.publishing.site.generated import (
    api_reference,
    data_credits,
    findings,
    rerun_section,
    scoreboard,
    totals,
)
from reprolib.publishing.site.pdf import print_pdf

_SLIDER_SCRIPT = "_static/sliders.js"


def _as_page(run: Run, printed: bool) -> Any:
    """The executed notebook with what only MyST understands: labels, folds and alt text."""
    page = copy.deepcopy(run.notebook)
    cells = []
    for cell in page.cells:
        if cell.cell_type == "code":
            cell.source = without_prose(cell.source)
        options = cell.metadata.setdefault("mystnb", {})
        if printed and "hide-input" in cell.metadata.get("tags", ()):
            cell.metadata.tags = ["remove-input"]
        if "solution" in cell.metadata.get("tags", ()) and not printed:
            cell.metadata.tags.append("hide-cell")
            options.update(
                code_prompt_show="Show the solution", code_prompt_hide="Hide the solution"
            )
        if descriptions := [note["alt"] for note, _ in noted(cell, "figure")]:
            options["image"] = {"alt": " ".join(descriptions)}
        for _, data in noted(cell, "slider"):
            data["text/html"] = (sliders.still if printed else sliders.live)(data.pop(VEGA_LITE))
        cells.append(cell)
    page.cells = [*cells, nbformat.v4.new_markdown_cell(rerun_section(run, links=not printed))]
    if sliders.has_sliders(run) and not printed:
        page.cells[-1].source += f'\n\n<script defer src="../{_SLIDER_SCRIPT}"></script>\n'

    return page


def _stage(runs: Sequence[Run], source: Path, printed: bool) -> None:
    root = book_root()
    for path in [*(root / "book").rglob("*"), root / "_config.yml", root / "_toc.yml"]:
        if path.is_file() and ".ipynb_checkpoints" not in path.parts:
            # Contents only: an installed book may be read-only, and its copy must not be.
            target = source / path.relative_to(root if path.parent == root else root / "book")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    for folder in (FOLDER, "generated"):
        (source / folder).mkdir(exist_ok=True)
    for run in runs:
        nbformat.write(_as_page(run, printed), source / FOLDER / f"{run.chapter.name}.ipynb")
    parts = {
        "totals": totals(runs),
        "findings": findings(runs),
        "scoreboard": scoreboard(runs, unfolded=printed),
        "data": data_credits(),
        "api": api_reference(),
    }
    for name, text in parts.items():
        (source / "generated" / f"{name}.md").write_text(text, encoding="utf-8")


def _jupyter_book(runs: Sequence[Run], source: Path, builder: str) -> Path:
    """Build with warnings as errors, and return the folder of HTML."""
    _stage(runs, source, printed=builder == "singlehtml")
    command = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    done = subprocess.run(
        [*command, "build", str(source), "-q", "-W", "-n", "--keep-going", "--builder", builder],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    html = source / "_build" / builder
    if done.returncode or not (html / "index.html").is_file():
        complaints = done.stderr.partition("Traceback")[0].strip() or done.stderr.strip()
        raise RunFailed("the site did not render:\n" + complaints.replace(f"{source}/", ""))
    return html


def render_site(runs: Sequence[Run], site: Destination, chromium: str | None = None) -> None:
    """Replace `site` with the book and each chapter's files; with `chromium`, add the PDF."""
    with TemporaryDirectory(prefix="reprolib-") as scratch, site.staging() as staged:
        shutil.copytree(
            _jupyter_book(runs, Path(scratch, "site"), "html"), staged, dirs_exist_ok=True
        )
        if any(map(sliders.has_sliders, runs)):
            (staged / _SLIDER_SCRIPT).write_text(sliders.script(), encoding="utf-8")
        if chromium:
            single = _jupyter_book(runs, Path(scratch, "print"), "singlehtml")
            print_pdf(chromium, single / "index.html", staged / "book.pdf")
        for run in runs:
            write_run(run, staged / RUNS / run.chapter.name)
