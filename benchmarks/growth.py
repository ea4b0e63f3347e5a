"""How time and memory grow with the rows. Draws book/_static/growth.png."""

import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import reprolib as rl
from reprolib.plots.style import canvas, legend_above, line

ROWS = (2_000, 6_000, 20_000, 60_000, 200_000)
LEVELS = [rl.Level(size, 0.8, 0.9, 0.9, 0.1) for size in rl.level_sizes(16)]
JOBS = {
    "sequential_three_way": lambda X, y: rl.sequential_three_way(X, y, LEVELS),
    "sequential classifier": lambda X, y: rl.SequentialThreeWayClassifier().fit(X, y),
    "ID3": lambda X, y: rl.ID3Classifier().fit((4 * X).astype(int), y),
    "Chow-Liu": lambda X, y: rl.ChowLiuTree().fit(X > 0.5),
}


def measure(job, rows: int) -> tuple[float, float]:
    random = np.random.RandomState(0)
    X = random.rand(rows, 16)
    y = X[:, :3].sum(axis=1) + random.normal(0, 0.3, rows) > 1.5
    job(X[:100], y[:100])
    with threadpool_limits(1):
        start = time.process_time()
        job(X, y)
        seconds = time.process_time() - start
    tracemalloc.start()
    job(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


if __name__ == "__main__":
    results = {name: np.array([measure(job, rows) for rows in ROWS]) for name, job in JOBS.items()}
    with canvas(2) as (figure, panels):
        for column, (axes, label) in enumerate(
            zip(panels, ("CPU seconds", "peak MB"), strict=True)
        ):
            for number, (name, values) in enumerate(results.items()):
                axes.plot(ROWS, values[:, column], label=name, **line(number, marker=True))
            axes.set(xscale="log", yscale="log", xlabel="rows", ylabel=label)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:,g}")
                axis.set_minor_formatter("")
        legend_above(figure, panels[0])
    figure.savefig(
        Path(__file__).parents[1] / "book/_static/growth.png", dpi=160, metadata={"Software": None}
    )
    print(pd.DataFrame({name: values[-1] for name, values in results.items()}, ["seconds", "MB"]))
