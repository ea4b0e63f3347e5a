"""Printing a page to PDF with the user's Chromium."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from pypdf import PdfReader

from reprolib.publishing.results import RunFailed
from reprolib.publishing.site.front_matter import numbered

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "msedge",
)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
    "--virtual-time-budget=60000",  # lets MathJax finish
)
_TIMEOUT = 600


def find_chromium() -> str:
    """The path of a Chromium on PATH."""
    if found := next(filter(None, map(shutil.which, _NAMES)), None):
        return found
    raise ValueError(f"--pdf needs Chromium or Chrome on PATH, as one of: {', '.join(_NAMES)}")


def print_book(chromium: str, page: Path, target: Path) -> None:
    """Print `page` to `target` twice: the first print tells the contents their page numbers."""
    _print(chromium, page, target)
    draft = PdfReader(target)
    numbers = {
        unquote(str(anchor)).removeprefix("/"): (draft.get_destination_page_number(place) or 0) + 1
        for anchor, place in draft.named_destinations.items()
        if "document-" in anchor or anchor == "/opening"
    }
    target.unlink()
    page.write_text(numbered(page.read_text(encoding="utf-8"), numbers), encoding="utf-8")
    _print(chromium, page, target)


def _print(chromium: str, page: Path, target: Path) -> None:
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # where Chromium's sandbox cannot start
    with TemporaryDirectory(prefix="reprolib-", ignore_cleanup_errors=True) as profile:
        command = [chromium, *_FLAGS, *["--no-sandbox"] * as_root, f"--user-data-dir={profile}"]
        try:
            done = subprocess.run(
                [*command, f"--print-to-pdf={target}", page.as_uri()],
                capture_output=True,
                errors="replace",
                timeout=_TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise RunFailed(f"Chromium did not finish the PDF in {_TIMEOUT} seconds") from None
    if not target.is_file():
        raise RunFailed(f"Chromium did not print the PDF: {done.stderr.strip()[-300:]}")
