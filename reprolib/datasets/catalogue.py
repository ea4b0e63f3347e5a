"""The data sets that ``data/catalogue.toml`` lists."""

import tomllib
from typing import Any

import pandas as pd

from reprolib.files import book_root, sha256
from reprolib.inputs.roles import ID, TIME
from reprolib.io.table import Column, column_name


def _catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads((book_root() / "data" / "catalogue.toml").read_text(encoding="utf-8"))


def list_datasets() -> pd.DataFrame:
    """The catalogue, indexed by name: each data set's origin, credit, licence and checksum.

    >>> list_datasets().loc["ionosphere", "credit"]
    'Sigillito, Wing, Hutton and Baker 1989'
    """
    entries = _catalogue()
    return pd.DataFrame(list(entries.values()), index=pd.Index(entries, name="name"))


def load(
    name: str, target: Column | None = None
) -> "tuple[pd.DataFrame, pd.Series[Any] | pd.DataFrame]":
    """A data set of the catalogue, once its checksum has been checked."""
    entry = _catalogue()[name]
    path = book_root() / "data" / entry["file"]
    if sha256(path) != entry["sha256"]:
        raise ValueError(f"{path} has changed: its checksum is not the one in catalogue.toml")
    left_out = {entry[key]: why for key, why in {"time": TIME, "id": ID}.items() if key in entry}
    table = pd.read_csv(
        path, index_col=next(iter(left_out), None), keep_default_na=False, na_values=[""]
    )
    label = entry["target"] if target is None else column_name(target, list(table.columns))
    if isinstance(entry["target"], list) and target is not None:
        left_out |= {other: "another target" for other in entry["target"] if other != label}
    X = table.drop(columns=label).drop(columns=list(left_out), errors="ignore")
    X.attrs = {
        "left_out": left_out,
        "notes": [],
        "columns": [*filter(None, table.index.names), *table],
        "target": label,
        "sha256": entry["sha256"],
    }
    return X, table[label]
