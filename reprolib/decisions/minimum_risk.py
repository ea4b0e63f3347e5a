"""The minimum-risk rule on top of any classifier's probabilities."""

import math
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.bayes import conditional_risk, min_risk_action
from reprolib.decisions.default_model import DefaultModel
from reprolib.decisions.given_model import (
    as_labels,
    check_estimator,
    class_probabilities,
    fit_rows,
    held_out_probabilities,
    row_arguments,
)
from reprolib.decisions.limits import decide_or_defer, limit_for_error, limit_for_share, rows_needed
from reprolib.decisions.losses import Loss, class_losses, decision_table
from reprolib.decisions.sampling import FOLDS, HeldOut, find_folds
from reprolib.inputs.arrays import Floats, Integers, as_non_negative, check_fraction
from reprolib.inputs.estimators import read_target
from reprolib.inputs.holdout import related_rows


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
        if self.estimator is None:  # its classes are known, so a wrong loss table need not wait
            class_losses(self.loss, classes)

        if self.max_error is None:
            fitted = clone(estimator).fit(X, labels[codes], **arguments)
        else:
            train, set_aside = find_folds(X, codes, 3, groups, times, self.random_state)[-1]
            fitted = fit_rows(estimator, X, labels[codes], train, arguments)
        truth = labels[codes]
        if labels is classes and (self.max_error is None or isinstance(fitted, FrozenEstimator)):
            labels = classes = np.asarray(fitted.classes_)  # a frozen one may have more than y
        self.loss_ = class_losses(self.loss, classes)
        self.estimator_, self.classes_, self._labels = fitted, classes, labels

        limited = self.max_deferred is not None or self.max_error is not None
        if self.defer_cost is not None:
            self.defer_cost_: float | None = float(self.defer_cost)
            self.risk_limit_ = self.defer_cost_
        else:
            self.defer_cost_, self.risk_limit_ = 0.0 if limited else None, math.inf
        if self.max_error is not None:
            who = related_rows(X, codes, groups)[set_aside]
            self.risk_limit_ = self._limit_for_error(X, truth, set_aside, who, self.max_error)
        elif self.max_deferred is not None:
            if self.estimator is None:
                held_out, chances = fitted.held_out_, fitted.held_out_probabilities_
            else:
                splits = find_folds(X, codes, FOLDS, groups, times, self.random_state)
                held_out = HeldOut.of(splits, codes, self.random_state)
                chances = held_out_probabilities(
                    estimator, X, truth, labels, held_out.splits, arguments
                )
            least = self._limit_for_share(X, chances, held_out, self.max_deferred)
            self.risk_limit_ = least if self.defer_cost is None else max(least, self.risk_limit_)
        return self

    def _limit_for_share(self, X: Any, chances: Floats, held_out: HeldOut, share: float) -> float:
        """The least limit that defers at most `share` of the held-out rows.

        It must do so for the final model too. Many rows may share one risk, which that model puts
        a little higher than the folds did.
        """
        risks = conditional_risk(chances, self.loss_), self.risk(_safe_indexing(X, held_out.rows))
        return max(limit_for_share(risk.min(axis=1), held_out.weights, share) for risk in risks)

    def _limit_for_error(
        self, X: Any, truth: NDArray[Any], rows: Integers, who: Integers, max_error: float
    ) -> float:
        """The limit that the set-aside `rows` vouch for. Of related rows, one is heard."""
        chances = self.predict_proba(_safe_indexing(X, rows))
        risks = conditional_risk(chances, self.loss_).min(axis=1)
        wrong = self._labels[min_risk_action(chances, self.loss_)] != truth[rows]
        least = -math.inf
        if self.max_deferred is not None:
            least = limit_for_share(risks, np.ones(len(rows)), self.max_deferred)
        shuffled = np.random.RandomState(self.random_state).permutation(len(rows))
        heard = shuffled[np.unique(who[shuffled], return_index=True)[1]]
        most = max(least, self.risk_limit_)
        limit = limit_for_error(risks[heard], wrong[heard], max_error, least, most)
        if limit is not None:
            return limit
        if self.max_deferred is not None and self.max_deferred < 1:
            decided = heard[risks[heard] <= least]
            raise ValueError(
                f"max_deferred={self.max_deferred:g} and max_error={max_error:g} cannot both be "
                f"met: with that share deferred, {wrong[decided].sum()} of {len(decided)} held-out "
                f"decisions were wrong, which does not show an error below {max_error:g} with 95% "
                "confidence; raise one of the limits, or give more rows"
            )
        warnings.warn(
            f"every row will be deferred, because {len(heard)} held-out rows do not show an error "
            f"below max_error={max_error:g} with 95% confidence (that takes at least "
            f"{rows_needed(max_error)} right decisions); raise it, or give more rows",
            stacklevel=3,
        )
        return -math.inf

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the estimator was fitted to.

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.MinimumRiskClassifier().fit(*rl.load_dataset("heart")).n_features_in_
        13
        """
        return int(self.estimator_.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        """The names of the columns that the estimator was fitted to.

        Examples
        --------
        >>> import reprolib as rl
        >>> rl.MinimumRiskClassifier().fit(*rl.load_dataset("heart")).feature_names_in_[0]
        'age'
        """
        return self.estimator_.feature_names_in_

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows, classes)

        Examples
        --------
        >>> import reprolib as rl
        >>> X, y = rl.load_dataset("heart")
        >>> model = rl.MinimumRiskClassifier(defer_cost=0.25).fit(X[3:], y[3:])
        >>> model.predict_proba(X[:3]).shape
        (3, 2)
        """
        check_is_fitted(self)
        return class_probabilities(self.estimator_, X, self._labels)

    def risk(self, X: Any) -> Floats:
        """The expected loss of deciding each class.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows, classes)

        Examples
        --------
        >>> import reprolib as rl
        >>> X, y = rl.load_dataset("heart")
        >>> model = rl.MinimumRiskClassifier(defer_cost=0.25).fit(X[3:], y[3:])
        >>> model.risk(X[1:2]).round().tolist()
        [[1.0, 0.0]]
        """
        return np.asarray(conditional_risk(self.predict_proba(X), self.loss_))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of least risk. This never defers.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows,)

        Examples
        --------
        >>> import reprolib as rl
        >>> X, y = rl.load_dataset("heart")
        >>> model = rl.MinimumRiskClassifier(defer_cost=0.25).fit(X[3:], y[3:])
        >>> model.predict(X[1:2]).tolist()
        ['present']
        """
        chosen = min_risk_action(self.predict_proba(X), self.loss_)
        return np.asarray(self.classes_[chosen])

    def decide(self, X: Any) -> pd.DataFrame:
        """The class of least risk, or a deferral where that risk is above ``risk_limit_``.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        DataFrame, indexed like `X`
            The columns are ``decision``, which is missing for a deferred row, and ``deferred``.

        Examples
        --------
        >>> import reprolib as rl
        >>> X, y = rl.load_dataset("heart")
        >>> model = rl.MinimumRiskClassifier(defer_cost=0.25).fit(X[3:], y[3:])
        >>> model.decide(X[1:2])
          decision  deferred
        1  present     False
        """
        chosen, _ = decide_or_defer(self.predict_proba(X), self.loss_, self.risk_limit_)
        return decision_table(chosen, self.classes_, X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._estimator()).input_tags
        return tags
