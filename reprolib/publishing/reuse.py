"""Reusing a chapter's run from the last build, when nothing that could change it has changed."""

import hashlib
import json
import platform
import sys
from importlib.metadata import distributions

import nbformat

from reprolib.files import PACKAGE, PACKAGED_BOOK, book_root, sha256
from reprolib.publishing.chapters import Chapter
from reprolib.publishing.output import Destination
from reprolib.publishing.results import NOTE, Run
from reprolib.publishing.running import run_chapter

RUNS = "runs"  # the site's folder of executed notebooks, results, tables and figures


def fingerprint(chapter: Chapter) -> str:
    """A hash of the library, data, versions, and a chapter's notebook, ledger and snapshot.

    The parameters of a build are the notebook's defaults, so they are in it too.
    """
    root = book_root()
    groups = {
        PACKAGE: [path for path in PACKAGE.rglob("*.py") if PACKAGED_BOOK not in path.parents],
        root / "data": list((root / "data").rglob("*")),
        root: list(chapter.path("").parent.glob(f"{chapter.name}.*")),
    }
    files = [
        {path.relative_to(base).as_posix(): sha256(path) for path in paths if path.is_file()}
        for base, paths in groups.items()
    ]
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    state = [files, packages, sys.version, platform.machine()]
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


def reuse_or_run(chapter: Chapter, site: Destination) -> tuple[Run, bool]:
    """A run with default parameters, and whether it came from the earlier `site`."""
    current = fingerprint(chapter)
    if stored := site.read_intact(f"{RUNS}/{chapter.name}/{chapter.name}.ipynb"):
        notebook = nbformat.reads(stored.decode(), as_version=4)
        if notebook.metadata.get(NOTE, {}).get("fingerprint") == current:
            return Run.of(chapter, notebook), True
    run = run_chapter(chapter, {})
    if fingerprint(chapter) == current:  # nothing was edited while it ran
        run.notebook.metadata[NOTE] = {"fingerprint": current}
    return run, False
