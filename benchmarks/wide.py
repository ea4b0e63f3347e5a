"""CPU seconds of the public names on inputs of many shapes. Prints a Markdown table."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import best_time

import reprolib as rl


def table(rows: int, columns: int, classes: int = 2, values: int | None = None, text: bool = False):
    random = np.random.RandomState(0)
    X = random.rand(rows, columns)
    signal = X[:, :3].mean(axis=1) + random.normal(0, 0.03, rows)
    frame = pd.DataFrame(np.floor(X * values) if values else X).add_prefix("x")
    return frame.map("v{:.0f}".format) if text else frame, pd.qcut(signal, classes, labels=False)


SHAPES = {
    "200 x 10": table(200, 10),
    "20,000 x 16, 26 classes": table(20_000, 16, 26),
    "20,000 x 2": table(20_000, 2),
    "20,000 x 6, duplicates": table(20_000, 6, values=3),
    "20,000 x 10, text": table(20_000, 10, values=4, text=True),
    "1,000 x 500": table(1_000, 500),
}


def calls(X: pd.DataFrame, y: np.ndarray, folder: Path) -> Iterator[tuple[str, Callable]]:
    X.assign(label=y).to_csv(folder / "table.csv", index=False)
    yield "read_table", lambda: rl.read_table(folder / "table.csv")
    yield "(pandas.read_csv)", lambda: pd.read_csv(folder / "table.csv")
    yield "rough_regions", lambda: rl.rough_regions(X, y == 0)
    if X.dtypes.iloc[0].kind == "f":
        sizes, scaled = rl.level_sizes(X.shape[1]), rl.min_max_scale(X)
        levels = [rl.Level(size, 0.8, 0.9, 0.9, 0.1) for size in sizes]
        yield "sequential_three_way", lambda: rl.sequential_three_way(scaled, y, levels)
    yield (
        "NeighborhoodReducer.fit, 1,000 rows",
        lambda: rl.NeighborhoodReducer().fit(X[:1000], y[:1000]),
    )
    for model in (rl.SequentialThreeWayClassifier(), rl.ID3Classifier(), rl.DynamicNaiveBayes()):
        yield f"{type(model).__name__}.fit", lambda model=model: model.fit(X, y)
        yield f"{type(model).__name__}.predict", lambda model=model: model.predict(X)
        yield f"{type(model).__name__}.predict, one row", lambda model=model: model.predict(X[:1])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        times = {
            shape: {name: best_time(call)[0] for name, call in calls(X, y, Path(scratch))}
            for shape, (X, y) in SHAPES.items()
        }
    print(
        pd.DataFrame(times)
        .map("{:.2g}".format, na_action="ignore")
        .fillna("")
        .to_markdown(disable_numparse=True)
    )
