"""Where the book's files are, and what the layers above share for handling files."""

import os
import re
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = Path(__file__).resolve().parent
PACKAGED_BOOK = PACKAGE / "_book"
STAGING = ".reprolib-staging-"  # starts the name of a folder of files that are not yet whole


def book_root() -> Path:
    """The folder that holds ``_toc.yml``, ``book/``, ``notebooks/`` and ``data/``.

    That is ``$REPROLIB_BOOK`` if set, the copy inside an installed wheel, or the checkout.
    """
    default = PACKAGED_BOOK if PACKAGED_BOOK.is_dir() else PACKAGE.parent
    root = Path(os.environ.get("REPROLIB_BOOK") or default).resolve()
    if not (root / "_toc.yml").is_file():
        raise ValueError(f"{root} is not a book: it has no _toc.yml (is REPROLIB_BOOK right?)")
    return root


def cache_folder() -> Path:
    """Where to keep what can be fetched or made again: ``$REPROLIB_CACHE``, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("REPROLIB_CACHE") or user_cache_path("reprolib"))


def sha256(path: Path) -> str:
    """The checksum of a file, in hexadecimal."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def replace_file(path: Path, text: str) -> None:
    """Write a file in one step: a reader finds the old text or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=STAGING, dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)


def split_options(source: str) -> tuple[str, str]:
    """``FILE?OPTIONS`` as its two parts."""
    found = re.fullmatch(r"(.+?)\?(\w+=.*)", source)
    return (found[1], found[2]) if found else (source, "")
