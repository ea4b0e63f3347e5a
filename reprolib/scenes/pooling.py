"""Pooling the tree with a regression on all the measurements. This is ours.

The tree takes each score to err on its own, and hears one class speak of another only along its
edges. Real scores share their errors, and a detector that mistakes vans for cars says much about
vans. A regression of each class on all the scores learns both, but needs more images than the tree.

So there are three opinions of each class: its own measurements alone, the tree, and the regression.
The pool is a weighted mean of their log-odds, with the weights that do best on held-out training
images. Unless it does clearly better there, the class's own measurements get all the weight.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import StandardScaler

from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.graphical.chow_liu import ChowLiuTree
from reprolib.inputs.arrays import Floats, Integers, Mask
from reprolib.inputs.frames import row_keys
from reprolib.inputs.holdout import Splits, deal_folds, related_rows
from reprolib.scenes.measurements import fit_each_class, log_odds_of

FOLDS = 5
LANDMARKS = 300  # training images that stand for the kinds of scene
PENALTIES = 10.0 ** np.arange(0, 5.1, 0.5)  # of ridge regression, on standardised features


def _alone(tree: BinaryTree, log_ratio: Floats) -> Floats:
    """The log-odds of each class from its own measurements."""
    return np.asarray(logit(tree.frequencies()) + log_ratio)


def _tree_change(tree: BinaryTree, log_ratio: Floats) -> Floats:
    """How far the tree's edges move each log-odds."""
    return log_odds_of(tree.marginals(log_ratio)) - log_odds_of(expit(_alone(tree, log_ratio)))


def _ridge_path(features: Floats, present: Mask) -> Floats:
    """The ridge weights at each of `PENALTIES`, shape (penalties, features, classes)."""
    centred = features - features.mean(axis=0)
    wide = centred.shape[1] > len(centred)  # decompose the smaller of the two Gram matrices
    values, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    target = present - present.mean(axis=0)
    left, right = (centred.T @ vectors, target) if wide else (vectors, centred.T @ target)
    return np.asarray(left @ (vectors.T @ right / np.add.outer(PENALTIES, values)[..., None]))


def _cross_validated_ridge(features: Floats, present: Mask, folds: Splits) -> tuple[Floats, Floats]:
    """The weights at the best penalty, and that penalty's predictions for held-out rows.

    The best predictions are those that correlate most with presence. Their scale does not matter,
    because a logistic curve turns them into probabilities afterwards.
    """
    target = StandardScaler().fit_transform(present)
    paths = [_ridge_path(features[train], present[train]) for train, _ in folds]
    products, squares = np.zeros((2, len(PENALTIES), present.shape[1]))
    for path, (_, test) in zip(paths, folds, strict=True):
        held = features[test]
        for step, weights in enumerate(path):
            predicted = held @ weights
            products[step] += np.einsum("ij,ij->j", predicted, target[test])
            squares[step] += np.einsum("ij,ij->j", predicted, predicted)
    best = (products / np.sqrt(np.maximum(squares, 1e-300))).sum(axis=1).argmax()
    predicted = np.empty(present.shape)
    for path, (_, test) in zip(paths, folds, strict=True):
        predicted[test] = features[test] @ path[best]
    return np.mean([path[best] for path in paths], axis=0), predicted


def _best_mean(opinions: Floats, outcome: Mask) -> Floats:
    """The shares, which sum to 1, that give the rows of log-odds the least log loss together."""
    against = np.where(outcome, -opinions, opinions)

    def loss(shares: Floats) -> tuple[float, Floats]:
        wrong = shares @ against
        return np.logaddexp(0, wrong).mean(), against @ expit(wrong) / len(wrong)

    count = len(opinions)
    best = minimize(
        loss,
        np.full(count, 1 / count),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        tol=1e-10,
    )
    return np.asarray(best.x)


def _beats_the_first(opinions: Floats, shares: Floats, present: Mask, related: Integers) -> bool:
    """Whether the pool's log loss is below the first opinion's by two standard errors.

    `opinions` has the shape (opinions, images, classes). Related images count as one.
    """
    against = np.where(present, -opinions, opinions)
    saved = np.logaddexp(0, against[0]) - np.logaddexp(0, np.tensordot(shares, against, axes=1))
    by_group = np.bincount(np.unique(related, return_inverse=True)[1], saved.sum(axis=1))
    return bool(by_group.mean() > 2 * by_group.std(ddof=1) / np.sqrt(len(by_group)))


class _Features:
    """What the regression sees: the standardised measurements, and the kind of scene.

    The kind of scene is the image's likeness, by a Gaussian kernel, to each of the landmarks.
    Measurements are held within their training range, so that one wild score cannot carry every
    other class with it.
    """

    def __init__(self, measured: Floats) -> None:
        self.limits = measured.min(axis=0), measured.max(axis=0)
        self.scaler = StandardScaler().fit(measured)
        self.kernel = Nystroem(n_components=min(LANDMARKS, len(measured)), random_state=0)
        self.centre = self.kernel.fit_transform(self.scaler.transform(measured)).mean(axis=0)

    def __call__(self, measured: Floats) -> Floats:
        standard = self.scaler.transform(measured.clip(*self.limits))
        # The kernel's columns together are at most 1 long, and must keep up with the others.
        likeness = 3 * np.sqrt(standard.shape[1]) * (self.kernel.transform(standard) - self.centre)
        return np.hstack([standard, likeness])


@dataclass(frozen=True, eq=False)
class OpinionPool:
    """The regression, and the shares of the three opinions.

    `measured` holds the scores, as log-odds, and the gist. `log_ratio` is their evidence for each
    class.
    """

    tree: BinaryTree
    features: _Features
    ridge: Floats  # (features, classes)
    curves: Floats  # (classes, 2): from the regression's output to a log-ratio
    shares: Floats  # of the class's own measurements, the tree and the regression

    @classmethod
    def fit(
        cls, fitted: ChowLiuTree, measured: Floats, log_ratio: Floats, present: Mask
    ) -> Self | None:
        """None if all the images are copies of one, so that nothing can be held out."""
        scenes = np.unique(row_keys(present), return_inverse=True)[1]
        related = related_rows(measured, scenes)
        folds = deal_folds(scenes, related, FOLDS)
        if len(folds) < 2:
            return None
        tree, features = fitted.distribution_, _Features(measured)
        ridge, predicted = _cross_validated_ridge(features(measured), present, folds)
        curves = fit_each_class(predicted, present)
        curves[curves[:, 1] < 0] = 0  # a regression that points the wrong way has learned nothing

        by_tree = log_ratio.copy()
        for train, test in folds:
            other = clone(fitted).set_params(root=0).fit(present[train]).distribution_
            by_tree[test] += _tree_change(other, log_ratio[test])
        by_regression = curves[:, 0] + curves[:, 1] * predicted
        opinions = np.array([_alone(tree, ratio) for ratio in (log_ratio, by_tree, by_regression)])
        shares = _best_mean(opinions.reshape(len(opinions), -1), present.ravel())
        if not _beats_the_first(opinions, shares, present, related):
            shares = np.array([1.0, 0.0, 0.0])
        return cls(tree, features, ridge, curves, shares)

    def probabilities(self, measured: Floats, log_ratio: Floats) -> Floats:
        """The pooled probability of each class in each image."""
        by_regression = self.curves[:, 0] + self.curves[:, 1] * (
            self.features(measured) @ self.ridge
        )
        by_tree = log_ratio + _tree_change(self.tree, log_ratio)
        pooled = np.tensordot(self.shares, [log_ratio, by_tree, by_regression], axes=1)
        return np.asarray(expit(_alone(self.tree, pooled)))
