"""Data sets from the UCI Machine Learning Repository, by id, kept in a local cache."""

import json
import socket
from http.client import HTTPException
from pathlib import Path
from typing import Any

from reprolib.files import cache_folder, replace_file
from reprolib.io.delimited import split
from reprolib.io.formats import check_size
from reprolib.io.grid import Grid, Layout, from_lines

TIMEOUT = 30  # seconds of silence after which the server is given up


def _download(number: int) -> dict[str, Any]:
    import ucimlrepo

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT)  # ucimlrepo has no time-out of its own
    try:
        reply = ucimlrepo.fetch_ucirepo(id=number)
    except ucimlrepo.fetch.DatasetNotFoundError as error:
        raise ValueError(f"UCI has no table of this id, or its download failed ({error})") from None
    except (OSError, HTTPException, ValueError, KeyError) as error:
        raise ValueError(
            f"it is not in the local cache, and UCI cannot be reached or gave no valid reply "
            f"({error}); download the file and give its path instead"
        ) from None
    finally:
        socket.setdefaulttimeout(before)
    variables = reply.variables.reindex(columns=["name", "role", "type"]).astype(str).fillna("")
    return {
        "variables": variables.to_dict("records"),
        "csv": reply.data.original.to_csv(index=False),
    }


def cached_file(text: str) -> Path:
    """The cached copy of the data set with the id `text`, downloaded if need be."""
    if not text.isdecimal():
        raise ValueError("a UCI id is a whole number, as in uci:52")
    path = cache_folder() / f"uci-{int(text)}.json"
    if not path.exists():
        replace_file(path, json.dumps(_download(int(text))))
    return path


def open_uci(path: Path, target_given: bool) -> tuple[Grid, list[str]]:
    """A cached data set, and the columns that UCI calls neither feature nor target."""
    check_size(path.stat().st_size)
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        raise ValueError(f"its cached copy is damaged; delete {path}") from None
    grid = from_lines(list(split(stored["csv"], ",")), Layout(header=True))
    variables = [variable for variable in stored["variables"] if variable["name"] in grid.columns]
    targets = [variable["name"] for variable in variables if variable["role"] == "Target"]
    if len(targets) != 1 and not target_given:
        raise ValueError(f"UCI lists the targets {targets}; name one column with target=")
    grid.target = targets[0] if len(targets) == 1 else None
    grid.nominal = {variable["name"] for variable in variables if variable["type"] == "Categorical"}
    for name in targets:  # Adult's labels come with and without a full stop
        labels = set(grid.columns[name])
        for label in (label for label in labels if f"{label}." in labels):
            grid.columns[name][grid.columns[name] == f"{label}."] = label
            grid.notes.append(f"the label {label + '.'!r} was read as {label!r}")
    return grid, [variable["name"] for variable in variables if variable["role"] != "Feature"]
