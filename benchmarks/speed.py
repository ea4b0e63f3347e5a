"""Each job beside its fastest peer. Prints a Markdown table.

python benchmarks/speed.py [WORD]    only the jobs whose names have WORD
"""

import sys

import dynamic
import pandas as pd
import roughsets
import scenes
import trees
import waves
from harness import measure

if __name__ == "__main__":
    rows = []
    for module in (roughsets, trees, scenes, dynamic, waves):
        for job in module.jobs():
            if all(word in job.name for word in sys.argv[1:]):
                print(job.name, file=sys.stderr)
                try:
                    rows.append(measure(job))
                except ImportError as error:
                    print(f"  skipped: {error}", file=sys.stderr)
    table = pd.DataFrame(rows)
    table["goal"] = [
        f"{goal:g}" + " (not met)" * bool(ratio < goal)
        for goal, ratio in table[["goal", "ratio"]].to_numpy()
    ]
    print(table.to_markdown(index=False, floatfmt=("", "", ".3g", ".3g", ",.1f")))
