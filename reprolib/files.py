"""Where the book's files are: pages, notebooks, ledgers, data and configuration."""

import os
from hashlib import file_digest
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
PACKAGED_BOOK = PACKAGE / "_book"


def book_root() -> Path:
    """The folder that holds ``_toc.yml``, ``book/``, ``notebooks/`` and ``data/``.

    That is ``$REPROLIB_BOOK`` if set, the copy inside an installed wheel, or the checkout.
    """
    default = PACKAGED_BOOK if PACKAGED_BOOK.is_dir() else PACKAGE.parent
    root = Path(os.environ.get("REPROLIB_BOOK") or default).resolve()
    if not (root / "_toc.yml").is_file():
        raise ValueError(f"{root} is not a book: it has no _toc.yml (is REPROLIB_BOOK right?)")
    return root


def sha256(path: Path) -> str:
    """The checksum of a file, in hexadecimal."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
