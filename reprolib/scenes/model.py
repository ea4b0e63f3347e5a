"""The whole tree context model (section 2): priors on presence and location, and measurements."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.bayes import min_error_action
from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.graphical.chow_liu import ChowLiuTree
from reprolib.inputs.arrays import Floats, Integers, Mask, as_floats, check_count, check_positive
from reprolib.inputs.frames import Table
from reprolib.inputs.names import check_name
from reprolib.inputs.presence import as_columns, in_order
from reprolib.scenes.boxes import Boxes, check_table
from reprolib.scenes.inference import Trust, alternate
from reprolib.scenes.measurements import GistModel, ScoreModel, WindowModel
from reprolib.scenes.spatial import SpatialPrior


@dataclass(frozen=True, eq=False)
class SceneBeliefs:
    """What the model makes of some images."""

    presence: pd.DataFrame  # the probability of each class, by image
    windows: pd.DataFrame | None  # the table given, with the probability that each is correct


def _images(given: Any, tables: Mapping[str, Table | None]) -> "pd.Index[Any]":
    """The labels of the rows that all `tables` share: those given, or else the first index."""
    rows = {name: table for name, table in tables.items() if table is not None}
    labels = [table.index for table in rows.values() if isinstance(table, pd.DataFrame)]
    lengths = {name: len(np.asarray(table)) for name, table in rows.items()}
    if given is not None:
        labels.insert(0, pd.Index(given if is_list_like(given) else [given]))
        lengths["images"] = len(labels[0])
    if len(set(lengths.values())) > 1:
        raise ValueError(f"every input needs one row for each image, but the rows are {lengths}")
    return labels[0] if labels else pd.RangeIndex(max(lengths.values(), default=0))


class TreeContextModel(BaseEstimator):
    """Corrects the scores of separate classifiers or detectors by the rest of the scene.

    It works from one score for each image and class, from a detector's windows, from a gist
    vector, or from any mixture. They count as independent evidence, so do not pass both windows
    and scores that were taken from them. Rows of `presence`, `scores` and `gist` are matched by
    position. Boxes and windows are tidy tables with the columns ``image``, ``class``, ``x``, ``y``
    (left and top), ``width``, ``height``, ``image_height`` and, for windows, ``score``; their
    ``image`` refers to the index of the other tables.

    Parameters
    ----------
    root, smoothing : as for `ChowLiuTree`
    heights : dict, optional
        The real height of some classes, such as ``{"person": 1.7}``; 1 for the others.
    rounds : int
        Rounds of inference on the windows' locations. With 0, location plays no part.
    cooccurrence : bool
        If False, classes are present independently, which shows what the tree adds.
    calibrate : bool
        With windows, weight each part of the model by how far the training images bear it out.
        This is our addition. Without it the source's model overrates a real detector's windows.
    overlap : float
        The intersection over union from which a training window is correct.

    Unless the model is calibrated, `rounds` and `cooccurrence` may be changed without a new fit.

    Attributes
    ----------
    classes_ : the names of the columns of `presence`, or their positions
    tree_ : the fitted `ChowLiuTree`

    Examples
    --------
    Two classes that always come together. A clear sighting of one lifts the other.

    >>> presence = [[1, 1], [0, 0]] * 20
    >>> scores = [[2, 1], [-2, 0], [3, 0], [-3, -1]] * 10
    >>> model = TreeContextModel().fit(presence, scores)
    >>> model.predict_proba([[3, 0], [-3, 0]]).round(2).tolist()
    [[0.96, 0.94], [0.04, 0.06]]
    """

    def __init__(
        self,
        root: Hashable = 0,
        smoothing: float = 0.5,
        heights: Mapping[Any, float] | None = None,
        rounds: int = 3,
        cooccurrence: bool = True,
        calibrate: bool = True,
        overlap: float = 0.5,
    ) -> None:
        self.root = root
        self.smoothing = smoothing
        self.heights = heights
        self.rounds = rounds
        self.cooccurrence = cooccurrence
        self.calibrate = calibrate
        self.overlap = overlap

    def fit(
        self,
        presence: Table,
        scores: Table | None = None,
        *,
        boxes: pd.DataFrame | None = None,
        windows: pd.DataFrame | None = None,
        gist: Table | None = None,
    ) -> Self:
        """Learn from annotated images (section 2.3).

        Scores and windows should come from images that the classifiers were not trained on, such
        as out-of-fold scores; otherwise the model trusts them too much. Scores that all lie from 0
        to 1 are read as probabilities.

        Parameters
        ----------
        presence : shape (images, classes), 0 and 1
        scores : shape (images, classes), optional
        boxes : tidy table of the true objects, optional
        windows : tidy table of a detector's output, optional; needs `boxes`
        gist : shape (images, features), optional
        """
        check_count(self.rounds, "rounds", 0)
        check_positive(self.overlap, "overlap")
        if windows is not None and boxes is None:
            raise ValueError("windows need boxes, which tell the correct ones from the false")
        tree = ChowLiuTree(self.root, self.smoothing).fit(presence)
        present, classes = tree.read_presence(presence), pd.Index(tree.classes_)
        if not classes.is_unique:
            raise ValueError(f"presence has two columns named {classes[classes.duplicated()][0]!r}")
        heights = self._read_heights(classes)

        by_score = by_gist = by_window = spatial = features = trust = None
        log_ratio = np.zeros(present.shape)
        values = None if scores is None else as_columns(scores, classes, "scores")
        vectors = None if gist is None else as_floats(gist, "gist", (2,))
        images = _images(None, {"presence": presence, "scores": scores, "gist": gist})
        ordered = None if scores is None else in_order(scores, classes, "scores")
        if values is not None:
            by_score = ScoreModel.fit(values, present)
            log_ratio += by_score.log_ratio(values)
        if vectors is not None:
            by_gist = GistModel.fit(vectors, present)
            log_ratio += by_gist.log_ratio(vectors)
            features = (gist if isinstance(gist, pd.DataFrame) else pd.DataFrame(vectors)).columns
        if boxes is not None:
            truth = _read_truth(boxes, images, classes, present)
            if not len(truth.label):
                raise ValueError("boxes has no rows; leave it out to fit without locations")
            locations = truth.median_locations(heights, len(images))
            spatial = SpatialPrior.fit(tree.distribution_, present.T, locations)
        if windows is not None:
            found = Boxes.read(windows, images, classes, "windows", scored=True)
            found = found.take(_known(found, windows, classes, "windows"))
            correct = found.correct(truth, self.overlap)
            if not correct.any():
                raise ValueError(
                    f"no window overlaps a box of its class by {self.overlap}; "
                    "do both tables give x, y, width and height in the same way?"
                )
            by_window = WindowModel.fit(found, correct, present, heights, locations)
            if self.calibrate and spatial is not None:
                prior, places = self._prior(tree), found.locations(heights)
                stages = alternate(prior, spatial, by_window, found, places, log_ratio, self.rounds)
                trust = Trust.fit(stages, present, correct)

        self.tree_, self.classes_, self.heights_ = tree, tree.classes_, heights
        self.spatial_, self.gist_features_, self.trust_ = spatial, features, trust
        self.score_features_ = ordered.columns if isinstance(ordered, pd.DataFrame) else classes
        self.score_model_, self.gist_model_, self.window_model_ = by_score, by_gist, by_window
        return self

    def infer(
        self,
        scores: Table | None = None,
        *,
        windows: pd.DataFrame | None = None,
        gist: Table | None = None,
        images: ArrayLike | None = None,
    ) -> SceneBeliefs:
        """The probability of each class in each image, and of each window being correct.

        Give any of the measurements that `fit` saw. `images` labels the rows; by default they are
        the index of `scores` or `gist`, or else the images in `windows`. The windows come back in
        their order, with a column ``probability``. One of a class that is not among `classes_` is
        judged by its score alone, with a warning.
        """
        check_is_fitted(self)
        check_count(self.rounds, "rounds", 0)
        classes, evidence = pd.Index(self.classes_), []
        if scores is not None:
            if self.score_model_ is None:
                raise _unfitted("scores")
            values = as_columns(scores, self.score_features_, "scores")
            evidence.append(self.score_model_.log_ratio(values))
        if gist is not None:
            if self.gist_model_ is None or self.gist_features_ is None:
                raise _unfitted("gist")
            vectors = as_columns(gist, self.gist_features_, "gist")
            evidence.append(self.gist_model_.log_ratio(vectors))
        index = _images(images, {"scores": scores, "gist": gist})
        if images is None and not evidence:
            if windows is None:
                raise ValueError("give scores, windows or gist to infer from")
            index = pd.Index(check_table(windows, "windows", scored=True)["image"]).unique()
        log_ratio = sum(evidence, np.zeros((len(index), len(classes))))
        tree = self._prior(self.tree_)
        if windows is None:
            return SceneBeliefs(pd.DataFrame(tree.marginals(log_ratio), index, classes), None)

        if self.window_model_ is None or self.spatial_ is None:
            raise _unfitted("windows")
        found = Boxes.read(windows, index, classes, "windows", scored=True)
        known, probability = _known(found, windows, classes, "windows"), np.empty(len(windows))
        probability[~known] = expit(self.window_model_.log_odds(found.take(~known))[0])
        found = found.take(known)
        places = found.locations(self.heights_)
        stages = alternate(
            tree, self.spatial_, self.window_model_, found, places, log_ratio, self.rounds
        )
        trust = self.trust_ if self.calibrate else None
        presence, probability[known] = trust.weigh(stages) if trust else stages.beliefs[-1]
        rescored = windows.assign(probability=probability)
        return SceneBeliefs(pd.DataFrame(presence, index, classes), rescored)

    def predict_proba(
        self,
        scores: Table | None = None,
        *,
        windows: pd.DataFrame | None = None,
        gist: Table | None = None,
        images: ArrayLike | None = None,
    ) -> Floats:
        """The presence probabilities of `infer`, as an array of shape (images, classes).

        With windows alone, `images` is required: an image without windows needs its row too.
        """
        if scores is None and gist is None and images is None and windows is not None:
            raise ValueError("with windows alone, pass images= to say which rows you want")
        beliefs = self.infer(scores, windows=windows, gist=gist, images=images)
        return beliefs.presence.to_numpy(copy=True)

    def predict(self, scores: Table | None = None, **measurements: Any) -> Integers:
        """0 or 1 for each entry of `predict_proba`, by minimum error. A tie is absent."""
        p = self.predict_proba(scores, **measurements)
        both = np.column_stack([1 - p.ravel(), p.ravel()])
        return np.reshape(min_error_action(both), p.shape)

    def out_of_context(self, presence: Table, boxes: pd.DataFrame | None = None) -> pd.DataFrame:
        """Rank the classes that each image holds by how badly they fit the rest of it.

        The ``misfit`` is the log of how much likelier the scene becomes when the class is cut off
        from the tree and explained as an intruder: one of the K classes, all equally likely, lying
        where that class usually does. It is the sum of three columns:

        - ``rarity``: log (1 / K) - log p(b_i = 1)
        - ``company``: log p(b_i = 1) - log p(b_i = 1 | the other classes)
        - ``place``: log p(L_i) - log p(L_i | the other locations), or 0 without `boxes`

        Returns
        -------
        DataFrame
            A row for each image and class in it, by image and then by ``rank``, which is 1 for the
            worst fit. Among equals the earlier class comes first.
        """
        check_is_fitted(self)
        present, classes = self.tree_.read_presence(presence), pd.Index(self.classes_)
        images = (
            presence.index if isinstance(presence, pd.DataFrame) else pd.RangeIndex(len(present))
        )
        row, label = np.nonzero(present)
        tree, place = self._prior(self.tree_), np.zeros(len(row))
        if boxes is not None:
            if self.spatial_ is None:
                raise _unfitted("boxes")
            truth = _read_truth(boxes, images, classes, present)
            locations = truth.median_locations(self.heights_, len(images))
            place = self.spatial_.surprise(present.T, locations)[label, row]
        usual = np.log(tree.frequencies())[label]
        rarity = -np.log(len(classes)) - usual
        company = usual - log_expit(tree.log_odds_given_rest(present)[row, label])
        misfit = rarity + company + place
        table = pd.DataFrame({"image": images[row], "class": classes[label]}).assign(
            rarity=rarity, company=company, place=place, misfit=misfit
        )
        table = table.iloc[np.lexsort((-misfit.round(9), row))].reset_index(drop=True)
        return table.assign(rank=np.arange(len(row)) - np.searchsorted(row, row) + 1)

    def _prior(self, tree: ChowLiuTree) -> BinaryTree:
        return tree.distribution_ if self.cooccurrence else tree.distribution_.without_edges()

    def _read_heights(self, classes: "pd.Index[Any]") -> Floats:
        if not isinstance(self.heights, Mapping | None):
            raise ValueError(f"heights must be a dict from class to height; found {self.heights!r}")
        given = self.heights or {}
        for name, height in given.items():
            check_name(name, classes, "class in heights")
            check_positive(height, f"the height of {name!r}")
        return np.array([given.get(name, 1) for name in classes], dtype=np.float64)


def _unfitted(name: str) -> ValueError:
    return ValueError(f"the model was fitted without {name}; pass {name}= to fit first")


def _known(boxes: Boxes, table: pd.DataFrame, classes: "pd.Index[Any]", name: str) -> Mask:
    """The rows whose class the model has. Others get a warning, or an error if they are all."""
    known = boxes.label >= 0
    if not known.all():
        strangers = table["class"][~known].drop_duplicates().tolist()[:5]
        message = f"{name} has classes that are not columns of presence, such as {strangers}"
        if not known.any() and len(strangers) > 1:
            raise ValueError(f"{message}; its columns begin {classes.tolist()[:5]}")
        warnings.warn(f"{message}; the context model leaves them out", stacklevel=3)
    return known


def _read_truth(
    table: pd.DataFrame, images: "pd.Index[Any]", classes: "pd.Index[Any]", present: Mask
) -> Boxes:
    """True boxes, which must agree with `present`. A present class may lack a box."""
    boxes = Boxes.read(table, images, classes, "boxes")
    boxes = boxes.take(_known(boxes, table, classes, "boxes"))
    if (absent := ~present[boxes.image, boxes.label]).any():
        row = absent.argmax()
        image, name = images.tolist()[boxes.image[row]], classes.tolist()[boxes.label[row]]
        raise ValueError(f"boxes has a {name!r} in image {image!r}, where presence is 0")
    return boxes
