"""Made-up street and kitchen scenes, with a known tree, a noisy detector and a gist."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_random_state

from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.inputs.arrays import Floats, Integers, as_non_negative, check_count
from reprolib.scenes.annotated import Scenes, presence_of

# A class's parent, and its chance without and with that parent. Then, in metres: its height, its
# width, how far its centre is above the camera, and its usual distance. Parents come first.
WORLD = pd.DataFrame.from_dict(
    {
        "building": (None, 0.50, 0.50, 10.0, 9.0, 3.4, 22.0),
        "sky": ("building", 0.05, 0.80, 12.0, 50.0, 17.0, 50.0),
        "tree": ("sky", 0.05, 0.55, 6.0, 4.0, 1.4, 18.0),
        "road": ("building", 0.03, 0.75, 2.0, 12.0, -2.6, 11.0),
        "car": ("road", 0.03, 0.70, 1.5, 3.5, -0.9, 11.0),
        "bus": ("car", 0.02, 0.35, 3.0, 8.0, -0.1, 15.0),
        "streetlight": ("road", 0.03, 0.45, 5.0, 1.0, 0.9, 14.0),
        "person": ("road", 0.12, 0.55, 1.7, 0.6, -0.8, 8.0),
        "sink": ("building", 0.80, 0.02, 0.25, 0.6, -0.3, 2.0),
        "faucet": ("sink", 0.02, 0.75, 0.25, 0.2, -0.05, 2.0),
        "cupboard": ("sink", 0.04, 0.70, 0.7, 1.0, 0.55, 2.5),
        "countertop": ("sink", 0.03, 0.70, 0.3, 1.8, -0.5, 2.0),
        "bottle": ("countertop", 0.05, 0.50, 0.3, 0.1, -0.2, 1.8),
        "microwave": ("countertop", 0.02, 0.40, 0.3, 0.5, -0.15, 2.2),
        "stove": ("sink", 0.03, 0.55, 0.8, 0.6, -0.6, 2.4),
        "pot": ("stove", 0.03, 0.55, 0.2, 0.3, -0.1, 2.2),
    },
    orient="index",
    columns=["parent", "without", "with", "height", "width", "above", "distance"],
).rename_axis("class")

_ASPECT = 4 / 3  # of an image
_OWN, _LINKED, _INSTANCE = (0.1, 0.25), (0.02, 0.08), (0.01, 0.04)  # sd of elevation, log distance
_SECOND_INSTANCE, _RECALL, _FALSE_WINDOWS = 0.2, 0.9, 2
_GIST = ["building", "sky", "road", "sink", "cupboard", "countertop"]


def _table(image: Integers, label: Integers, centre: Floats, size: Floats) -> pd.DataFrame:
    x, y = (centre - size / 2).T
    return pd.DataFrame({"image": image, "class": WORLD.index[label]}).assign(
        x=x, y=y, width=size[:, 0], height=size[:, 1], image_height=1.0
    )


def make_scenes(n: int, *, separation: float = 2.0, random_state: Any = 0) -> Scenes:
    """Generate `n` annotated scenes of the 16 classes in `WORLD`.

    Presence follows the tree in `WORLD`. A class shares its parent's departure from the usual
    elevation and distance, if the parent is there, and one in five has a second instance.

    The detector finds nine objects in ten, a little out of place, and adds two false windows of
    every class, anywhere and from a third to three times the usual size. Scores are normal with
    unit variance, and those of real objects are higher by `separation`. The gist is the presence
    of six large things, each under noise of unit variance.

    Parameters
    ----------
    n : int
        The number of scenes.
    separation : float, default 2.0
        How much higher the detector scores real objects, in standard deviations.
    random_state : int, RandomState or None, default 0
        The seed.

    Returns
    -------
    Scenes
        With presence, boxes, windows, gist and heights.

    Examples
    --------
    >>> import reprolib as rl
    >>> scenes = rl.make_scenes(100)
    >>> scenes.presence.shape, scenes.gist.shape, list(scenes.windows)
    ((100, 16), (100, 6), ['image', 'class', 'x', 'y', 'width', 'height', 'image_height', 'score'])
    """
    check_count(n, "n", 1)
    as_non_negative(separation, "separation", (0,))
    random, classes = check_random_state(random_state), len(WORLD)
    parents = WORLD.index.get_indexer(pd.Index(WORLD["parent"]))
    tree = BinaryTree(parents, np.arange(classes), WORLD[["without", "with"]].to_numpy())
    present = tree.sample(random.random_sample((n, classes)))

    departure = random.standard_normal((n, classes, 2))
    for node, parent in tree.steps():
        linked = present[:, [parent]] & (parent >= 0)
        own = departure[:, node]
        departure[:, node] = np.where(linked, departure[:, parent] + own * _LINKED, own * _OWN)

    instances = present * (1 + (random.random_sample(present.shape) < _SECOND_INSTANCE))
    image, label = np.divmod(np.repeat(np.arange(present.size), instances.ravel()), classes)
    rise, recede = (departure[image, label] + random.normal(0, _INSTANCE, (len(image), 2))).T
    extent, usual = WORLD[["width", "height"]].to_numpy(), WORLD["distance"].to_numpy()
    distance = usual[label] * np.exp(recede)
    above = WORLD["above"].to_numpy()[label] + rise * usual[label]
    centre = np.column_stack(
        [random.uniform(0.15, _ASPECT - 0.15, len(image)), 0.5 - above / distance]
    )
    size = extent[label] / distance[:, None]
    boxes = _table(image, label, centre, size)

    seen = random.random_sample(len(image)) < _RECALL
    shift, stretch = random.normal(0, 0.05, (2, *size.shape))
    hits = _table(image, label, centre + shift * size, size * np.exp(stretch))[seen]
    image, label = np.divmod(np.repeat(np.arange(present.size), _FALSE_WINDOWS), classes)
    scale = 3 ** random.uniform(-1, 1, len(image)) / usual[label]
    centre = random.random_sample((len(image), 2)) * (_ASPECT, 1)
    windows = pd.concat([hits, _table(image, label, centre, extent[label] * scale[:, None])])
    real = np.arange(len(windows)) < len(hits)
    windows["score"] = random.standard_normal(len(windows)) + separation * real
    windows = windows.sort_values(["image", "score"], ascending=[True, False], ignore_index=True)

    presence = presence_of(boxes, pd.RangeIndex(n, name="image"), WORLD.index)
    gist = presence[_GIST] + random.standard_normal((n, len(_GIST)))
    gist.columns = pd.Index([f"g{number + 1}" for number in range(len(_GIST))])
    return Scenes(presence, boxes, windows, gist, dict(WORLD["height"]))
