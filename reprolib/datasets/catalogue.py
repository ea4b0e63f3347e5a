"""Loading the data sets that ``data/catalogue.toml`` lists."""

import tomllib
from typing import Any

import pandas as pd

from reprolib.files import book_root, sha256
from reprolib.inputs.names import check_name


def _catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads((book_root() / "data" / "catalogue.toml").read_text(encoding="utf-8"))


def list_datasets() -> pd.DataFrame:
    """The catalogue, indexed by name: each data set's origin, credit, licence and checksum.

    >>> list_datasets().loc["ionosphere", "credit"]
    'Sigillito, Wing, Hutton and Baker 1989'
    """
    return pd.DataFrame(list(_catalogue().values()), index=pd.Index(_catalogue(), name="name"))


def load_dataset(name: str) -> "tuple[pd.DataFrame, pd.Series[Any] | pd.DataFrame]":
    """The attributes and the target of a data set in the catalogue.

    A time or id column becomes the index, and several targets come as a DataFrame.
    ``X.attrs["sha256"]`` is the file's checksum, which must be the catalogue's.

    >>> X, y = load_dataset("ionosphere")
    >>> X.shape, sorted(set(y))
    ((351, 34), ['bad', 'good'])
    """
    catalogue = _catalogue()
    check_name(name, catalogue, "data set")
    entry = catalogue[name]
    path = book_root() / "data" / entry["file"]
    if sha256(path) != entry["sha256"]:
        raise ValueError(f"{path} has changed: its checksum is not the one in catalogue.toml")
    table = pd.read_csv(
        path,
        index_col=entry.get("index"),
        keep_default_na=False,
        na_values=[""],
    )
    X = table.drop(columns=entry["target"])
    X.attrs["sha256"] = entry["sha256"]
    return X, table[entry["target"]]
