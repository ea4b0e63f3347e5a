"""Annotations and detector results in COCO's two JSON formats."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reprolib.inputs.arrays import as_floats
from reprolib.scenes.annotated import Scenes, presence_of
from reprolib.scenes.boxes import check_table


def _without_outline(record: dict[str, Any]) -> dict[str, Any]:
    """Outlines are most of a large file, so only whether there was one is kept."""
    if "segmentation" in record:
        record["segmentation"] = bool(record["segmentation"])
    return record


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes(), object_hook=_without_outline)
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def _records(records: Any, fields: list[str], place: str) -> pd.DataFrame:
    if not isinstance(records, list):
        raise ValueError(f"{place} must be a list of objects with the fields {fields}")
    for number, record in enumerate(records):
        for name in fields:
            if not isinstance(record, dict) or record.get(name) is None:
                raise ValueError(f"{place}: entry {number} has no {name!r}")
    return pd.DataFrame(records, columns=fields)


def _by_id(records: Any, field: str, place: str) -> "pd.Series[Any]":
    values = _records(records, ["id", field], place).set_index("id")[field]
    if values.empty:
        raise ValueError(f"{place} is empty")
    if not values.index.is_unique:
        raise ValueError(f"{place}: two have the id {values.index[values.index.duplicated()][0]}")
    return values


def _tidy(
    records: Any, extra: list[str], heights: "pd.Series[Any]", names: "pd.Series[Any]", place: str
) -> pd.DataFrame:
    """A tidy table, with a row for each record."""
    entries = [r for r in records if isinstance(r, dict)] if isinstance(records, list) else []
    if any(r.get("segmentation") for r in entries) and not any(r.get("bbox") for r in entries):
        raise ValueError(
            f"{place} has masks (segmentation) but no boxes (bbox); use the detector's box "
            "results, or add each mask's box with pycocotools.mask.toBbox"
        )
    given = _records(records, ["image_id", "category_id", "bbox", *extra], place)
    for key, known in (("image_id", heights), ("category_id", names)):
        if (unknown := ~given[key].isin(known.index)).any():
            row = int(unknown.argmax())
            raise ValueError(f"{place}: entry {row} has the unknown {key} {records[row][key]!r}")
    boxes = [[0, 0, 0, 0] if box == [] else box for box in given["bbox"]]
    for row, box in enumerate(boxes):
        if not isinstance(box, list) or len(box) != 4:
            raise ValueError(f"{place}: the bbox of entry {row} is not [x, y, width, height]")
    corners = as_floats(boxes or np.empty((0, 4)), f"{place}: bbox", (2,))
    return pd.DataFrame(
        {"image": given["image_id"], "class": given["category_id"].map(names)}
        | dict(zip(["x", "y", "width", "height"], corners.T, strict=True))
        | {"image_height": given["image_id"].map(heights)}
        | {name: given[name] for name in extra}
    )


def read_coco(
    annotations: str | PathLike[str],
    detections: str | PathLike[str] | None = None,
    *,
    skip_empty: bool = False,
) -> Scenes:
    """Read a COCO annotation file and, optionally, a file of detection results for its images.

    Parameters
    ----------
    annotations : path
        An object with ``images`` (``id``, ``height``), ``categories`` (``id``, ``name``) and
        ``annotations`` (``image_id``, ``category_id``, ``bbox``).
    detections : path, optional
        A list of objects with ``image_id``, ``category_id``, ``bbox`` and ``score``.
    skip_empty : bool
        Leave out boxes and windows that are ``[]`` or lack width or height, which are otherwise
        an error.

    Returns
    -------
    Scenes
        ``presence`` has every image and category in the file's order, by id and by name; categories
        that share a name get their id added to it. A crowd (``iscrowd``) or a skipped box makes its
        class present, but is not in ``boxes``.

    Examples
    --------
    >>> import json
    >>> from pathlib import Path
    >>> from tempfile import mkdtemp
    >>> import reprolib as rl
    >>> content = {
    ...     "images": [{"id": 1, "height": 480}, {"id": 2, "height": 480}],
    ...     "categories": [{"id": 5, "name": "cup"}],
    ...     "annotations": [{"image_id": 2, "category_id": 5, "bbox": [10, 20, 30, 40]}],
    ... }
    >>> path = Path(mkdtemp()) / "annotations.json"
    >>> _ = path.write_text(json.dumps(content))
    >>> rl.read_coco(path).presence["cup"].tolist()
    [0, 1]
    """
    path = Path(annotations).expanduser()
    content = _load(path)
    if not isinstance(content, dict):
        raise ValueError(f"{path} has no images or categories; detection results go second")
    heights = _by_id(content.get("images"), "height", f"{path}, images")
    names = _by_id(content.get("categories"), "name", f"{path}, categories").astype(str)
    names = names.mask(names.duplicated(keep=False), names + " (" + names.index.astype(str) + ")")

    def checked(table: pd.DataFrame, place: Path) -> pd.DataFrame:
        empty = (table[["width", "height"]] <= 0).any(axis=1)
        if empty.any() and not skip_empty:
            raise ValueError(
                f"{place}: entry {empty.idxmax()} has a box that is empty, or whose width or "
                "height is not above 0; skip_empty=True leaves such boxes out"
            )
        return check_table(
            table[~empty].reset_index(drop=True), str(place), scored="score" in table
        )

    records = content.get("annotations", [])
    objects = _tidy(records, [], heights, names, f"{path}, annotations")
    presence = presence_of(objects, heights.index.rename("image"), pd.Index(names, name="class"))
    single = np.array([not record.get("iscrowd") for record in records], dtype=bool)
    boxes = checked(objects[single], path)
    if detections is None:
        return Scenes(presence, boxes)
    path = Path(detections).expanduser()
    windows = _tidy(_load(path), ["score"], heights, names, str(path))
    return Scenes(presence, boxes, checked(windows, path))
