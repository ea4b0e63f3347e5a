"""Running a chapter's cells in this process, which is far quicker than starting a kernel."""

import json
from functools import cache

from reprolib.publishing.chapters import find_chapter


@cache
def _run(chapter, values):
    namespace = {}
    for cell in find_chapter(chapter).cells:
        if cell["cell_type"] == "code":
            exec(cell["source"], namespace)
            if "parameters" in cell["metadata"].get("tags", []):
                namespace.update(json.loads(values))
    return namespace["page"]


def run_cells(chapter, **values):
    """The chapter's Page after a run with these parameters."""
    return _run(chapter, json.dumps(values, sort_keys=True))


def column(page, table, name):
    return [row[name] for row in page.tables[table]]


def claims(page):
    return {claim["id"]: claim for claim in page.results()["claims"]}
