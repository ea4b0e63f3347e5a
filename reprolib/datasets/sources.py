"""One way to name data: a name in the catalogue, ``uci:ID``, or a path.

Options of `read_table` may follow a question mark, as in ``scores.csv?target=0&header=false``.
"""

from collections.abc import Callable
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from reprolib.datasets import catalogue, uci
from reprolib.files import sha256, split_options
from reprolib.inputs.names import check_name
from reprolib.io.table import Column, about, column_name, from_grid, read_table

_LISTS = ("missing", "categorical", "keep", "drop")


def options_for(reader: Callable[..., Any], query: str) -> dict[str, Any]:
    """The text after a question mark, as arguments for `reader`."""
    valid = [name for name, p in signature(reader).parameters.items() if p.default is not p.empty]
    options: dict[str, Any] = {}
    for pair in filter(None, query.split("&")):
        name, _, text = pair.partition("=")
        check_name(name, valid, "option")
        if name in _LISTS:
            options[name] = [unquote(item) for item in text.split(",")]
        elif name == "header" and not text.isdecimal():
            check_name(text.lower(), ("true", "false"), "value of header")
            options[name] = text.lower() == "true"
        else:
            options[name] = int(text) if name == "header" else unquote(text)
    return options


def load_dataset(
    source: str | PathLike[str], target: Column | None = None
) -> "tuple[pd.DataFrame, pd.Series[Any] | pd.DataFrame]":
    """The attributes and the target of a data set in the catalogue, at UCI, or in a file.

    A time or id column becomes the index, and a catalogue entry with several targets gives them
    as a DataFrame. ``X.attrs`` is as for `read_table`, with the file's checksum as ``"sha256"``.
    A UCI data set is downloaded once, into ``$REPROLIB_CACHE`` or the user's cache folder.

    >>> X, y = load_dataset("ionosphere")
    >>> X.shape, sorted(set(y))
    ((351, 34), ['bad', 'good'])
    """
    name, query = split_options(str(source))
    chosen: dict[str, Any] = {} if target is None else {"target": target}
    names = catalogue.list_datasets().index
    if name in names:
        return catalogue.load(name, **options_for(catalogue.load, query) | chosen)
    if name.lower().startswith("uci:"):
        with about(name):
            options, path = options_for(from_grid, query) | chosen, uci.cached_file(name[4:])
            grid, others = uci.open_uci(path, "target" in options)
            label = column_name(options.get("target", grid.target), list(grid.columns))
            unwanted = [other for other in others if other not in (label, *options.get("keep", ()))]
            options["drop"] = [*unwanted, *options.get("drop", ())]
            X, y = from_grid(grid, **options)
        X.attrs["left_out"] |= dict.fromkeys(unwanted, "not a feature, according to UCI")
    else:
        path = Path(name).expanduser()
        if not path.is_file():
            if path.suffix or len(path.parts) > 1:
                raise ValueError(f"there is no file {name}")
            check_name(name, names, "file or data set")
        X, y = read_table(name, **options_for(read_table, query) | chosen)
    X.attrs["sha256"] = sha256(path)
    return X, y
