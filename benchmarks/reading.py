"""`read_table` beside `pandas.read_csv`, which parses a file and checks nothing.

python benchmarks/reading.py    the time and the peak memory of both, as a Markdown table
"""

import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from harness import Job, measure

import reprolib as rl

WORDS = np.array(["north", "south", "east", "west", "centre", "abroad"])
SHAPES = [
    *(
        (rows, 16, kind)
        for rows in (20_000, 150_000)
        for kind in ("clean", "2% blanks", "half text, 2% blanks", "whole numbers")
    ),
    (20_000, 2, "clean"),
    (200, 5_000, "clean"),
]


def make_table(rows: int, columns: int, kind: str) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, columns)).round(4)).add_prefix("x")
    if "half text" in kind:
        table = table.assign(**{name: random.choice(WORDS, rows) for name in table.columns[::2]})
    if "2% blanks" in kind:
        table = table.mask(random.random(table.shape) < 0.02)
    if kind == "whole numbers":
        table = (100 * table).round().astype(int)
    return table.assign(label=random.choice(["yes", "no"], rows))


def files() -> Iterator[tuple[str, Path]]:
    """Each generated file, which lasts until the next is asked for."""
    with TemporaryDirectory() as folder:
        for rows, columns, kind in SHAPES:
            make_table(rows, columns, kind).to_csv(path := Path(folder) / "table.csv", index=False)
            yield f"read_table, {rows:,} x {columns:,}, {kind}", path


def compare(ours: Any, theirs: pd.DataFrame) -> str:
    X, y = ours
    return "equal" if pd.concat([X, y], axis=1).equals(theirs) else "different"


def job(name: str, path: Path) -> Job:
    ours, theirs = lambda: rl.read_table(path), lambda: pd.read_csv(path)
    return Job(name, "pandas.read_csv", 0.5, ours, theirs, compare)


def jobs() -> Iterator[Job]:
    return (job(name, path) for name, path in files())


def peak_bytes(call: Callable[[], Any]) -> int:
    """The most that Python and NumPy hold during the call. The parser's own buffer is not seen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    rows = []
    for name, path in files():
        both, size = job(name, path), path.stat().st_size
        times = measure(both)
        rows.append(
            {
                "file": name.removeprefix("read_table, "),
                "MB": size / 1e6,
                "read_table (ms)": 1000 * times["ours (s)"],
                "times read_csv's": 1 / times["ratio"],
                "memory / file": peak_bytes(both.ours) / size,
                "read_csv's memory / file": peak_bytes(both.theirs) / size,
                "results": times["results"],
            }
        )
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".1f"))
