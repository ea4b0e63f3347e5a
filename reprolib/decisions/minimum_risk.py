"""The minimum-risk rule on top of any classifier's probabilities."""

import math
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.bayes import conditional_risk, min_risk_action
from reprolib.decisions.default_model import DefaultModel
from reprolib.decisions.given_model import (
    as_labels,
    check_estimator,
    class_probabilities,
    fit_rows,
    row_arguments,
)
from reprolib.decisions.limits import limit_for_error, limit_for_share, rows_needed
from reprolib.decisions.losses import DEFERRED, Loss, class_losses, decision_table
from reprolib.decisions.planning import within
from reprolib.decisions.sampling import FOLDS, HeldOut
from reprolib.inputs.arrays import Floats, Integers, as_non_negative, check_fraction
from reprolib.inputs.estimators import read_target
from reprolib.inputs.frames import as_table
from reprolib.inputs.holdout import inner_folds, related_rows


class MinimumRiskClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Choose the class of least expected loss, or defer when that is cheaper (eq. 2.3-14).

    The first class wins a tie, and deferring loses every tie. Each row is decided on its own.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, optional
        By default, extra trees, boosted trees and logistic regression, pooled and calibrated on
        held-out rows. That model takes text, missing values and rare classes as they come. Your
        own estimator is cloned, gets `X` as given, and has its probabilities taken at their word.
        Wrap a fitted one in ``FrozenEstimator``.
    loss : array, DataFrame or dict of dicts, optional
        ``loss[decided][true]``; 1 for every error by default. An array follows the sorted
        classes, and the others are matched by class name.
    defer_cost : float, optional
        What `decide` pays for deferring. Without it, and without a limit, nothing is deferred.
    max_deferred : float, optional
        The share of rows that reviewers can take. The risk at which a row is deferred is raised
        until the share of held-out rows fits, so the share of new rows is near it and may be a
        little above. Given alone, it defers that share: the riskiest rows.
    max_error : float, optional
        A bound on the share of errors among the decided rows, which holds with 95% confidence for
        rows that are drawn like the training rows. A third of the training rows are set aside to
        show it, and the model never learns from them. If they cannot show it, every row is
        deferred, with a warning; if `max_deferred` forbids that, `fit` raises a ValueError.
    random_state : int
        Seeds the default model, and the choice of held-out rows.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes.
    estimator_ : classifier
        The fitted model.
    loss_ : ndarray, shape (classes, classes)
        ``loss[decided][true]`` in the order of ``classes_``.
    defer_cost_ : float or None
        What a deferral costs: 0 if only limits ask for deferrals, and None if nothing does.
    risk_limit_ : float
        A row is deferred if its least risk is above this. Without limits it is `defer_cost`.

    See Also
    --------
    SequentialRiskClassifier : The same rule, when columns must be paid for.

    Examples
    --------
    >>> import reprolib as rl
    >>> X, y = rl.load_dataset("heart")
    >>> loss = [[0, 5], [1, 0]]  # deciding "absent" costs 5 when disease is present
    >>> model = rl.MinimumRiskClassifier(loss=loss, defer_cost=0.4, max_deferred=0.15)
    >>> decisions = model.fit(X[:200], y[:200]).decide(X[200:])
    >>> list(decisions), model.risk_limit_ > 0.4
    (['decision', 'deferred'], True)
    """

    def __init__(
        self,
        estimator: Any = None,
        loss: Loss = None,
        defer_cost: float | None = None,
        max_deferred: float | None = None,
        max_error: float | None = None,
        *,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.defer_cost = defer_cost
        self.max_deferred = max_deferred
        self.max_error = max_error
        self.random_state = random_state

    def _estimator(self) -> Any:
        return DefaultModel(self.random_state) if self.estimator is None else self.estimator

    def _check_settings(self) -> None:
        check_estimator(self.estimator)
        if self.defer_cost is not None:
            as_non_negative(self.defer_cost, "defer_cost", (0,))
        if self.max_deferred is not None:
            check_fraction(self.max_deferred, "max_deferred")
        if self.max_error is not None:
            check_fraction(self.max_error, "max_error")
            if self.max_error in (0, 1):
                raise ValueError(f"max_error must be above 0 and below 1; found {self.max_error}")

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None, **fit_params: Any) -> Self:
        """Fit a clone of the estimator, and find the risk above which rows are deferred.

        Parameters
        ----------
        X : table, shape (rows, columns)
        y : shape (rows,)
            The class of each row.
        groups, times : shape (rows,), optional
            Whose row each is, and when it was recorded. Wherever rows are held out, a group stays
            together, and no model is tried on rows that are older than its own.
        **fit_params
            Passed to the estimator's ``fit``.

        Returns
        -------
        self

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.MinimumRiskClassifier().fit(*rl.load_dataset("heart")).classes_.tolist()
        ['absent', 'present']
        """
        self._check_settings()
        estimator = self._estimator()
        codes, classes = read_target(y, None)
        labels = as_labels(classes)
        arguments = fit_params | row_arguments(estimator, groups, times)
        if self.estimator is None:  # its classes are known, so a wrong table need not wait
            class_losses(self.loss, classes)

        if self.max_error is None:
            fitted = clone(estimator).fit(X, labels[codes], **arguments)
        else:
            table = _comparable(X, len(codes))
            splits = inner_folds(table, codes, 3, groups, times, self.random_state)
            train, test = HeldOut.of(splits[-1:], codes, self.random_state).splits[0][0], splits[-1][1]
            fitted = fit_rows(estimator, X, labels[codes], train, arguments)
        if not set(fitted.classes_) < set(labels) and labels is classes:
            labels = classes = np.asarray(fitted.classes_)  # a frozen estimator keeps its own
        self.loss_ = class_losses(self.loss, classes)
        self.estimator_, self.classes_, self._labels = fitted, classes, labels
        return self
