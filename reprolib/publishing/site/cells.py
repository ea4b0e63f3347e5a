"""The cells of a run as a reader is to see them, on the site and in the report."""

from collections.abc import Iterable
from typing import Any

from reprolib.publishing.markup import without_prose
from reprolib.publishing.results import tags


def _is_folded(cell: Any) -> bool:
    return cell.cell_type == "code" and "hide-input" in tags(cell)


def shown_cells(cells: Iterable[Any]) -> list[Any]:
    """Drop the cells that show nothing, and join folds of code with nothing between them."""
    shown: list[Any] = []
    for cell in cells:
        if cell.cell_type == "code":
            cell.source = "" if "remove-input" in tags(cell) else without_prose(cell.source)
        if "remove-cell" in tags(cell) or not (cell.source or cell.get("outputs")):
            continue
        above = shown[-1] if shown else None
        if above and _is_folded(above) and not above.outputs and tags(above) == tags(cell):
            cell.source = f"{shown.pop().source}\n\n{cell.source}".strip()
        shown.append(cell)
    return shown
