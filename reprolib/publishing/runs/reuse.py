"""Reusing a chapter's run from the last build, when nothing that could change it has changed."""

import hashlib
import json
import platform
import sys
from dataclasses import replace
from importlib.metadata import distributions
from typing import Any

import nbformat

from reprolib.files import PACKAGE, PACKAGED_BOOK, sha256
from reprolib.publishing.chapters import Chapter
from reprolib.publishing.results import NOTE, Run
from reprolib.publishing.runs.execution import run_chapter
from reprolib.publishing.runs.output import Destination

RUNS = "runs"  # the site's folder of executed notebooks, results, tables and figures


def digest(state: object) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


def library_digest() -> str:
    """A hash of reprolib's own code, whichever line endings its checkout has."""
    # The stub binds the public names, and the sliders' script is stored in executed notebooks.
    code = (path for ending in ("py", "pyi", "js") for path in PACKAGE.rglob(f"*.{ending}"))
    paths = (path for path in code if PACKAGED_BOOK not in path.parents)
    return digest({p.relative_to(PACKAGE).as_posix(): p.read_text(encoding="utf-8") for p in paths})


def fingerprint(chapter: Chapter) -> str:
    """A hash of the library, data, versions, and a chapter's notebook, ledger and snapshot.

    The default parameters stand in the notebook, so they are in it too.
    """
    files = {name: sha256(path) for name, path in chapter.inputs().items()}
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    return digest([library_digest(), files, packages, sys.version, platform.machine()])


def reuse_or_run(chapter: Chapter, site: Destination, **options: Any) -> Run:
    """A run with default parameters, from the earlier `site` if that is still good."""
    current = fingerprint(chapter)
    if stored := site.read_intact(f"{RUNS}/{chapter.name}/{chapter.name}.ipynb"):
        notebook = nbformat.reads(stored.decode(), as_version=4)
        if notebook.metadata.get(NOTE, {}).get("fingerprint") == current:
            return replace(Run.of(chapter, notebook), reused=True)
    run = run_chapter(chapter, {}, **options)
    if fingerprint(chapter) == current:  # nothing was edited while it ran
        run.notebook.metadata[NOTE] = {"fingerprint": current}
    return run
