"""A collection of annotated images, whose tables are split and changed together."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_random_state


def presence_of(
    boxes: pd.DataFrame, images: "pd.Index[Any]", classes: "pd.Index[Any]"
) -> pd.DataFrame:
    """The table of 0 and 1 that says which classes have a box in which images."""
    present = np.zeros((len(images), len(classes)), dtype=np.int8)
    cell = (
        images.get_indexer(pd.Index(boxes["image"])),
        classes.get_indexer(pd.Index(boxes["class"])),
    )
    if (np.concatenate(cell) < 0).any():
        raise ValueError("every box must belong to one of the images and one of the classes")
    present[cell] = 1
    return pd.DataFrame(present, images, classes)


@dataclass(frozen=True, eq=False, repr=False)
class Scenes:
    """The tables that `TreeContextModel` takes."""

    presence: pd.DataFrame  # 0 and 1, with a row for each image and a column for each class
    boxes: pd.DataFrame
    windows: pd.DataFrame | None = None
    gist: pd.DataFrame | None = None
    heights: dict[str, float] = field(default_factory=dict)  # of the classes, where known

    def __repr__(self) -> str:
        images, classes = self.presence.shape
        windows = 0 if self.windows is None else len(self.windows)
        boxes = len(self.boxes)
        return f"<Scenes: {images} images, {classes} classes, {boxes} boxes, {windows} windows>"

    def take(self, rows: Any) -> Self:
        """The images at some positions, given as a slice, a list or a mask."""
        presence = self.presence.iloc[rows]

        def within(table: pd.DataFrame) -> pd.DataFrame:
            return table[table["image"].isin(presence.index)].reset_index(drop=True)

        return replace(
            self,
            presence=presence,
            boxes=within(self.boxes),
            windows=None if self.windows is None else within(self.windows),
            gist=None if self.gist is None else self.gist.iloc[rows],
        )

    def split(self, random_state: Any = 0) -> tuple[Self, Self]:
        """Two random halves of the images."""
        first = check_random_state(random_state).permutation(len(self.presence)) % 2 == 0
        return self.take(first), self.take(~first)

    def with_intruders(self, random_state: Any = 0) -> "tuple[Self, pd.Series[Any]]":
        """Give one random box in each image a random class that the image does not hold.

        Returns the changed scenes, and the planted class by image. Only images with two classes or
        more are kept, since elsewhere there may be nothing to choose between.
        """
        random = check_random_state(random_state)
        held = self.presence.sum(axis=1)
        boxed = self.presence.index.isin(self.boxes["image"])
        kept = self.take(((held >= 2) & (held < self.presence.shape[1])).to_numpy() & boxed)
        images, classes, boxes = kept.presence.index, kept.presence.columns, kept.boxes.copy()
        draws = random.random_sample(kept.presence.shape) * (kept.presence.to_numpy() == 0)
        planted = pd.Series(classes[draws.argmax(axis=1)], images, name="class")
        chosen = boxes.iloc[random.permutation(len(boxes))].drop_duplicates("image")
        boxes.loc[chosen.index, "class"] = planted.loc[chosen["image"]].to_numpy()
        unboxed = kept.presence.astype(np.int8) - presence_of(kept.boxes, images, classes)
        presence = presence_of(boxes, images, classes) + unboxed
        return replace(kept, presence=presence, boxes=boxes), planted
