"""SequentialThreeWayClassifier() beside 5-NN with a reject threshold, held out in 10 folds.

python benchmarks/held_out.py [DATA]...
"""

import sys

import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import reprolib as rl

DATA = ["ionosphere", "wdbc", "sonar", "wine", "magic", "letter"]


def compare(name: str) -> dict[str, float]:
    X, y = rl.load_dataset(name)
    row = rl.score_decisions(rl.cross_val_decide(rl.SequentialThreeWayClassifier(), X, y))
    for label, scaler in {"range": MinMaxScaler(), "z-score": StandardScaler()}.items():
        peer = rl.MinimumRiskClassifier(
            make_pipeline(scaler, KNeighborsClassifier(5)), defer_cost=0.25
        )
        decisions = rl.cross_val_decide(peer, X, y)
        row[f"5-NN cost, {label}"] = rl.score_decisions(decisions, attribute_cost=0.1)["cost"]
        row[f"5-NN accuracy at our coverage, {label}"] = (
            1 - rl.risk_coverage(decisions, [row["decided"]]).iloc[0]
        )
    return row


if __name__ == "__main__":
    table = pd.DataFrame({name: compare(name) for name in sys.argv[1:] or DATA})
    print(table.assign(mean=table.mean(axis=1)).round(3).to_markdown())
