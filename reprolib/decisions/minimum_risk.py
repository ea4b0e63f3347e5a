"""The minimum-risk rule on top of any classifier's probabilities."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.bayes import conditional_risk, min_risk_action, with_reject
from reprolib.decisions.losses import DEFERRED, Loss, class_losses, decision_table
from reprolib.inputs.arrays import Floats, as_non_negative
from reprolib.inputs.estimators import read_target


class MinimumRiskClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Choose the class of least expected loss, or defer when that is cheaper (eq. 2.3-14).

    The decisions are only as good as the probabilities, so prefer a calibrated `estimator`.
    The first class wins a tie, and deferring loses every tie.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``
        It is cloned, and gets `X` as given. Wrap a fitted one in ``FrozenEstimator``.
    loss : array or DataFrame, shape (classes, classes), optional
        ``loss[decided][true]``; 1 for every error by default. An array follows the sorted
        classes. A DataFrame is matched by class name, and may name further classes.
    defer_cost : float, optional
        What `decide` pays for deferring. Without it nothing is deferred.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = [[0]] * 5, ["well"] * 4 + ["ill"]
    >>> loss = pd.DataFrame([[0, 6], [1, 0]], index=["well", "ill"], columns=["well", "ill"])
    >>> model = MinimumRiskClassifier(DummyClassifier(), loss, defer_cost=0.5).fit(X, y)
    >>> model.predict([[0]]).tolist(), model.decide([[0]])["deferred"].tolist()
    (['ill'], [True])
    """

    def __init__(self, estimator: Any, loss: Loss = None, defer_cost: float | None = None) -> None:
        self.estimator = estimator
        self.loss = loss
        self.defer_cost = defer_cost

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Fit a clone of the estimator, to which `fit_params` are passed."""
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError(f"estimator must have predict_proba, and {self.estimator!r} has not")
        if self.defer_cost is not None:
            as_non_negative(self.defer_cost, "defer_cost", (0,))
        codes, classes = read_target(y, None)
        # scikit-learn takes strings and numbers as labels; anything else goes in as positions.
        foreign = classes.dtype == object and infer_dtype(classes) != "string"
        fitted = clone(self.estimator).fit(X, codes if foreign else classes[codes], **fit_params)
        known = classes if foreign else np.asarray(fitted.classes_)
        self.loss_ = class_losses(self.loss, known)
        self.estimator_, self.classes_ = fitted, known
        return self

    @property
    def n_features_in_(self) -> int:
        """As for the fitted estimator."""
        return int(self.estimator_.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        """As for the fitted estimator."""
        return self.estimator_.feature_names_in_

    def predict_proba(self, X: Any) -> Floats:
        """The estimator's probabilities; shape (n, classes)."""
        check_is_fitted(self)
        return np.asarray(self.estimator_.predict_proba(X))

    def risk(self, X: Any) -> Floats:
        """The expected loss of deciding each class; shape (n, classes)."""
        return conditional_risk(self.predict_proba(X), self.loss_)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of least risk. This never defers."""
        chosen = min_risk_action(self.predict_proba(X), self.loss_)
        return np.asarray(self.classes_[chosen])

    def decide(self, X: Any) -> pd.DataFrame:
        """For each row, ``decision`` (missing when deferred) and ``deferred``."""
        probabilities = self.predict_proba(X)
        loss = self.loss_ if self.defer_cost is None else with_reject(self.loss_, self.defer_cost)
        chosen = np.asarray(min_risk_action(probabilities, loss))
        return decision_table(
            np.where(chosen < len(self.classes_), chosen, DEFERRED), self.classes_, X
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
