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
from reprolib.publishing.exports import write_run
from reprolib.publishing.generated import claim_label, data_credits, scoreboard
from reprolib.publishing.markup import without_prose
from reprolib.publishing.output import Destination
from reprolib.publishing.results import Run, RunFailed, noted
from reprolib.publishing.reuse import RUNS


def _as_page(run: Run) -> Any:
    """The executed notebook with what only MyST understands: labels, folds and alt text."""
    page = copy.deepcopy(run.notebook)
    cells = []
    labelled: set[str] = set()
    for cell in page.cells:
        claims = {note["claim"] for note, _ in noted(cell, "claim")} - labelled
        if claims:
            labelled |= claims
            labels = "\n".join(f"({claim_label(run, claim)})=" for claim in sorted(claims))
            cells.append(nbformat.v4.new_markdown_cell(labels))
        if cell.cell_type == "code":
            cell.source = without_prose(cell.source)
        options = cell.metadata.setdefault("mystnb", {})
        if "solution" in cell.metadata.get("tags", ()):
            cell.metadata.tags.append("hide-cell")
            options.update(
                code_prompt_show="Show the solution", code_prompt_hide="Hide the solution"
            )
        if descriptions := [note["alt"] for note, _ in noted(cell, "figure")]:
            options["image"] = {"alt": " ".join(descriptions)}
        cells.append(cell)
    page.cells = cells
    return page


def _stage(runs: Sequence[Run], source: Path) -> None:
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
        nbformat.write(_as_page(run), source / FOLDER / f"{run.chapter.name}.ipynb")
    (source / "generated" / "scoreboard.md").write_text(scoreboard(runs), encoding="utf-8")
    (source / "generated" / "data.md").write_text(data_credits(), encoding="utf-8")


def _jupyter_book(source: Path) -> Path:
    """Build with warnings as errors, and return the folder of HTML."""
    command = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    done = subprocess.run(
        [*command, "build", str(source), "-q", "-W", "-n", "--keep-going"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    html = source / "_build" / "html"
    if done.returncode or not (html / "index.html").is_file():
        complaints = done.stderr.partition("Traceback")[0].strip() or done.stderr.strip()
        raise RunFailed("the site did not render:\n" + complaints.replace(f"{source}/", ""))
    return html


def render_site(runs: Sequence[Run], site: Destination) -> None:
    """Replace `site` with the book, each chapter's files beside it under ``runs/``."""
    with TemporaryDirectory(prefix="reprolib-") as scratch, site.staging() as staged:
        _stage(runs, Path(scratch))
        shutil.copytree(_jupyter_book(Path(scratch)), staged, dirs_exist_ok=True)
        for run in runs:
            write_run(run, staged / RUNS / run.chapter.name)
