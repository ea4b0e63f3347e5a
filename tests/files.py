"""Looking at and damaging files."""

from pathlib import Path

import nbformat


def contents(folder):
    """Every file's bytes, by its path within the folder."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def add_cells(book, *cells, first_tags=()):
    """Put cells, each a source and its tags, before the toy chapter's last."""
    path = book / "notebooks/dice.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[0].metadata.tags = list(first_tags)
    notebook.cells[-1:-1] = [
        nbformat.v4.new_code_cell(source, metadata={"tags": tags}) for source, *tags in cells
    ]
    nbformat.write(notebook, path)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
