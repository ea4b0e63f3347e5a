"""Rendering verified runs and the prose pages with Jupyter Book, in a staging folder.

The pages of ``book/`` become the root of the site, so that its front page is ``index.html``.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml

from reprolib.files import book_root
from reprolib.publishing.chapters import FOLDER
from reprolib.publishing.markup import ASSETS
from reprolib.publishing.results import Run, RunFailed
from reprolib.publishing.runs.exports import write_run
from reprolib.publishing.runs.output import Destination
from reprolib.publishing.runs.reuse import RUNS
from reprolib.publishing.site import scoreboard
from reprolib.publishing.site.api import api_reference
from reprolib.publishing.site.chapter_page import Edition, chapter_page
from reprolib.publishing.site.credits import data_credits
from reprolib.publishing.site.downloads import write_scripts_for_disk
from reprolib.publishing.site.front_matter import chapters_on_top, front_matter
from reprolib.publishing.site.launch import Repository
from reprolib.publishing.site.live import Runtime
from reprolib.publishing.site.pdf import print_book

_ARTICLE = '<article class="bd-article">'


def _read_yaml(name: str) -> Any:
    return yaml.safe_load((book_root() / name).read_bytes())


def _stage(runs: Sequence[Run], source: Path, edition: Edition) -> None:
    root, printed = book_root(), edition.printed
    for path in [*(root / "book").rglob("*"), root / "_toc.yml"]:
        if path.is_file() and ".ipynb_checkpoints" not in path.parts:
            # Contents only: an installed book may be read-only, and its copy must not be.
            target = source / path.relative_to(root if path.parent == root else root / "book")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    for folder in (FOLDER, "generated", "_static"):
        (source / folder).mkdir(exist_ok=True)
    for name in ("page.css", "page.js"):  # Jupyter Book adds all of _static to every page
        shutil.copyfile(ASSETS / name, source / "_static" / name)

    config, address = _read_yaml("_config.yml"), ""
    if edition.repository:
        address = f"<p>The source of this book is at {edition.repository.link}.</p>"
        html = config.setdefault("html", {})
        html["extra_footer"] = html.get("extra_footer", "") + address
    (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")

    for run in runs:
        nbformat.write(chapter_page(run, edition), source / FOLDER / f"{run.chapter.name}.ipynb")
    parts = {
        "totals": scoreboard.totals([run.chapter for run in runs]),
        "findings": scoreboard.findings(runs, printed=printed),
        "scoreboard": scoreboard.every_claim(runs, printed=printed),
        "repository": address,
        "data": data_credits(),
        "api": api_reference(printed=printed),
    }
    for name, text in parts.items():
        (source / "generated" / f"{name}.md").write_text(text, encoding="utf-8")


def _jupyter_book(runs: Sequence[Run], source: Path, edition: Edition) -> Path:
    """Build with warnings as errors, and return the folder of HTML."""
    _stage(runs, source, edition)
    builder = "singlehtml" if edition.printed else "html"
    command = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    done = subprocess.run(
        [*command, "build", str(source), "-q", "-W", "-n", "--keep-going", "--builder", builder],
        env=os.environ | {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    html = source / "_build" / builder
    if done.returncode or not (html / "index.html").is_file():
        complaints = done.stderr.partition("Traceback")[0].strip() or done.stderr.strip()
        lines = dict.fromkeys(complaints.replace(f"{source}{os.sep}", "").splitlines())
        raise RunFailed("\n".join(["the site did not render:", *lines]))
    return html


def _printable_page(runs: Sequence[Run], source: Path, repository: Repository | None) -> Path:
    """The whole book as one HTML page, with a title page and a table of contents."""
    path = _jupyter_book(runs, source, Edition(printed=True, repository=repository)) / "index.html"
    page, address = path.read_text(encoding="utf-8"), repository.link if repository else ""
    start = front_matter(_read_yaml("_config.yml"), _read_yaml("_toc.yml"), page, address)
    path.write_text(chapters_on_top(page).replace(_ARTICLE, _ARTICLE + start, 1), encoding="utf-8")
    return path


def render_site(
    runs: Sequence[Run],
    site: Destination,
    *,
    chromium: str | None = None,
    runtime: Runtime | None = None,
    repository: Repository | None = None,
) -> None:
    """Replace `site` with the book and each chapter's files.

    `chromium` adds the PDF, `runtime` Python in the page, and `repository` the launch buttons.
    """
    with TemporaryDirectory(prefix="reprolib-") as scratch, site.staging() as staged:
        edition = Edition(live=runtime is not None, repository=repository)
        html = _jupyter_book(runs, Path(scratch, "site"), edition)
        shutil.copytree(html, staged, dirs_exist_ok=True)
        (staged / ".nojekyll").touch()  # or GitHub Pages may leave out _static
        for run in runs:
            write_run(run, staged / RUNS / run.chapter.name)
            if repository:
                repository.write_colab_notebook(run.chapter, staged / "colab")
        write_scripts_for_disk(staged)
        if runtime:
            runtime.copy_into(staged)
        if chromium:
            page = _printable_page(runs, Path(scratch, "print"), repository)
            print_book(chromium, page, staged / "book.pdf")
