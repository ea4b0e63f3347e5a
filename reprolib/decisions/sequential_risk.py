"""Sequential decisions with priced tests: measure for as long as that pays. The rule is ours."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from reprolib.decisions.advice import partial_rows
from reprolib.decisions.bayes import conditional_risk, min_risk_action
from reprolib.decisions.calibration import class_prior
from reprolib.decisions.default_model import DefaultLearner, DefaultModel, PooledModel
from reprolib.decisions.given_model import GivenLearner, GivenModel, check_estimator, row_arguments
from reprolib.decisions.limits import at_most, decide_or_defer, probability_thresholds
from reprolib.decisions.losses import DEFERRED, Loss, class_losses, decision_table
from reprolib.decisions.ordering import order_tests
from reprolib.decisions.planning import make_offers, plan_levels
from reprolib.decisions.prices import PriceList, Prices
from reprolib.decisions.sampling import FOLDS, HeldOut, find_folds
from reprolib.decisions.trials import try_levels
from reprolib.inputs.arrays import Floats, Integers, Mask, as_non_negative
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table

ENOUGH_ROWS = 2500  # held out, after which further folds are skipped
ROWS_A_TEST = 100  # with fewer, the order of the tests is held out too


@dataclass(frozen=True, eq=False)
class _Level:
    columns: list[int]  # all that have been read by then
    price: float  # of them all
    model: PooledModel | GivenModel | None  # None gives every row the prior
    limits: Floats  # by the class of least risk: the greatest risk at which a row stops


class SequentialRiskClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Buy tests level by level, and stop as soon as the next would cost more than it saves.

    Tests are ordered by what they add for their price, and growing sets of them are the levels.
    Each level has a calibrated model. Backward induction on held-out rows finds the risk at which
    a row should stop there, to be decided or deferred. A column that a row has not paid for is
    never read. Without prices this decides as `MinimumRiskClassifier` does.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, optional
        By default, the calibrated model of `MinimumRiskClassifier`. Your own is cloned for each
        level and gets that level's columns only, so it must not ask for others by name.
    loss : array, DataFrame or dict of dicts, optional
        ``loss[decided][true]``, as for `MinimumRiskClassifier`.
    defer_cost : float, optional
        What a deferral costs, on top of the tests done. Without it nothing is deferred.
    prices : dict, optional
        The price of each test, in the units of the loss. A key is a column, or a tuple of the
        columns that one test yields. Other columns are free.
    random_state : int
        Seeds the default model, and the choice of held-out rows.

    Attributes
    ----------
    classes_, loss_, defer_cost_
        As for `MinimumRiskClassifier`.
    levels_ : DataFrame, indexed by level from 1
        The ``columns`` that each level adds, and the ``price`` of all tests up to it. With two
        classes, a row is decided for the second class where its probability is at least ``alpha``,
        and for the first where it is at most ``beta``. NaN means never.
    risk_limits_ : ndarray, shape (levels, classes)
        A row stops at a level if its risk of stopping is at most the limit of its best class.
    candidates_ : DataFrame
        Each level that was tried: all its ``columns``, their ``price``, and the mean total ``cost``
        on held-out rows if every row stopped there. It is empty without prices.

    See Also
    --------
    MinimumRiskClassifier : The rule for one level.
    SequentialThreeWayClassifier : The same planning, with granules in place of a model.

    Examples
    --------
    >>> import reprolib as rl
    >>> X, y = rl.load_dataset("heart")
    >>> prices = {"restecg": 15.5, ("exang", "oldpeak", "slope"): 89.3, "ca": 100.9}
    >>> model = rl.SequentialRiskClassifier(None, [[0, 5000], [1000, 0]], 600, prices)
    >>> list(model.fit(X[:250], y[:250]).decide(X[250:]))
    ['decision', 'deferred', 'level', 'price']
    """

    def __init__(
        self,
        estimator: Any = None,
        loss: Loss = None,
        defer_cost: float | None = None,
        prices: Prices = None,
        *,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.defer_cost = defer_cost
        self.prices = prices
        self.random_state = random_state

    def fit(self, X: Table, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Order the tests, plan the levels, and fit a model for each.

        Parameters
        ----------
        X : table, shape (rows, columns)
            Rows for which the tests were done. A blank is a test that gave no result.
        y : shape (rows,)
            The class of each row.
        groups, times : shape (rows,), optional
            As for `MinimumRiskClassifier.fit`.

        Returns
        -------
        self

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y).levels_
               columns  price  alpha  beta
        level
        1      (scan,)    0.1    0.5   0.5
        """
        check_estimator(self.estimator)
        if self.defer_cost is not None:
            as_non_negative(self.defer_cost, "defer_cost", (0,))
        table = read_features(self, X, fitting=True)
        codes, classes = read_target(y, len(table))
        names: list[Hashable] = list(table.columns)
        price_list = PriceList.read(self.prices, names)
        self.loss_ = class_losses(self.loss, classes)
        self.defer_cost_ = None if self.defer_cost is None else float(self.defer_cost)
        self._names, self._prior = names, class_prior(codes, len(classes))
        self._always_filled = table.notna().all().to_numpy(copy=True)
        self._always_filled[price_list.free] = False

        given = None
        if self.estimator is not None:
            arguments = row_arguments(self.estimator, groups, times)
            named = isinstance(X, pd.DataFrame)
            given = GivenLearner(self.estimator, table, named, codes, classes, arguments)
        if price_list.tests:
            splits = find_folds(X, codes, FOLDS, groups, times, self.random_state)
            held_out = HeldOut.of(splits, codes, self.random_state, ENOUGH_ROWS)
            self._plan(table, codes, held_out, price_list, given)
        else:
            model = (
                given.model(price_list.free, None)
                if given
                else DefaultModel(self.random_state).fit(X, codes, groups, times).model_
            )
            self._levels = [_Level(price_list.free, 0.0, model, np.full(len(classes), np.inf))]
            self.candidates_ = pd.DataFrame(columns=["columns", "price", "cost"])
        self.classes_ = classes
        self.risk_limits_ = np.array([level.limits for level in self._levels])
        self.levels_ = self._describe()
        return self

    @property
    def _defer_cost(self) -> float:
        return math.inf if self.defer_cost_ is None else self.defer_cost_

    def _named(self, columns: list[int]) -> tuple[Any, ...]:
        return tuple(self._names[column] for column in columns)

    def _plan(
        self,
        table: pd.DataFrame,
        codes: Integers,
        held_out: HeldOut,
        price_list: PriceList,
        given: GivenLearner | None,
    ) -> None:
        default, loss = DefaultLearner(table, codes, self.random_state), self.loss_

        def order_of(rows: Integers) -> list[int]:
            encoded = default.matrix[rows], default.categories
            return order_tests(*encoded, codes[rows], loss, price_list, self.random_state)

        learner = given or default
        offers = make_offers(price_list, order_of, len(codes), held_out, ROWS_A_TEST)
        trials = list(try_levels(learner, codes, held_out, offers, loss, self._defer_cost))
        candidates = [trial.candidate for trial in trials]
        self._levels = []
        for step in plan_levels(candidates, held_out.weights, len(loss)):
            trial = trials[step.candidate]
            model = learner.model(trial.columns, trial.pool) if trial.columns else None
            self._levels.append(_Level(trial.columns, trial.candidate.price, model, step.limits))
        self.candidates_ = pd.DataFrame(
            {
                "columns": [self._named(trial.columns) for trial in trials],
                "price": [c.price for c in candidates],
                "cost": [
                    c.price + np.average(c.costs, weights=held_out.weights) for c in candidates
                ],
            }
        )

    def _added(self, number: int) -> list[int]:
        """The columns that a level adds to those before it."""
        return self._levels[number].columns[
            len(self._levels[number - 1].columns) if number else 0 :
        ]

    def _describe(self) -> pd.DataFrame:
        numbers = range(len(self._levels))
        levels = pd.DataFrame(
            {
                "columns": [self._named(self._added(number)) for number in numbers],
                "price": [level.price for level in self._levels],
            },
            pd.RangeIndex(1, len(numbers) + 1, name="level"),
        )
        if len(self.loss_) != 2:
            return levels
        limits = np.minimum(self.risk_limits_, self._defer_cost)
        alpha, beta = probability_thresholds(limits, self.loss_)
        return levels.assign(alpha=alpha, beta=beta)

    def _walk(
        self, table: pd.DataFrame, measured: Mask | None = None
    ) -> Iterator[tuple[int, Integers, Floats, Mask]]:
        """For each level reached: its position, its rows, their probabilities, and which stop.

        A row is dropped at the first level for which it has not been `measured`.
        """
        rows = np.arange(len(table))
        for number, level in enumerate(self._levels):
            if measured is not None:
                rows = rows[measured[rows][:, level.columns].all(axis=1)]
            if not len(rows):
                return
            if level.model is None:
                probabilities = np.tile(self._prior, (len(rows), 1))
            else:
                probabilities = level.model.predict_proba(table.iloc[rows, level.columns])
            risks = np.minimum(self._risks(probabilities).min(axis=1), self._defer_cost)
            stops = at_most(risks, level.limits[min_risk_action(probabilities, self.loss_)])
            yield number, rows, probabilities, stops
            rows = rows[~stops]

    def _risks(self, probabilities: Floats) -> Floats:
        return np.asarray(conditional_risk(probabilities, self.loss_))

    def _outcome(
        self, table: pd.DataFrame, measured: Mask | None = None
    ) -> tuple[Integers, Floats, Mask]:
        """For each row: how many levels saw it, its last probabilities, and whether it stopped."""
        levels, stopped = np.zeros(len(table), dtype=np.intp), np.zeros(len(table), dtype=bool)
        last = np.tile(self._prior, (len(table), 1))
        for number, rows, probabilities, stops in self._walk(table, measured):
            levels[rows], last[rows], stopped[rows] = number + 1, probabilities, stops
        return levels, last, stopped

    def decide(self, X: Table) -> pd.DataFrame:
        """Take each row through the levels, reading only what it pays for.

        Parameters
        ----------
        X : table, shape (rows, columns)
            To work with rows whose tests are not all done, use `advise`.

        Returns
        -------
        DataFrame, indexed like `X`
            ``decision`` (missing when deferred), ``deferred``, the ``level`` at which the row
            stopped, counted from 1, and the ``price`` of its tests.

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.decide(X[:2])
          decision  deferred  level  price
        0     well     False      1    0.1
        1      ill     False      1    0.1
        """
        levels, probabilities, _ = self._outcome(read_features(self, X, fitting=False))
        chosen, _ = decide_or_defer(probabilities, self.loss_, self._defer_cost)
        prices = np.array([level.price for level in self._levels])
        return decision_table(chosen, self.classes_, X).assign(
            level=levels, price=prices[levels - 1]
        )

    def advise(self, X: Table, measured: Any = None) -> pd.DataFrame:
        """Say what to do next with each row: decide, defer, or measure more.

        Parameters
        ----------
        X : table, shape (rows, columns)
            A DataFrame may lack the columns that have not been measured.
        measured : table of booleans, optional
            Which cells have been measured; no other is read. By default, the columns that `X` has.
            A blank there is a test that gave no result if training had such blanks, and otherwise
            a test not yet done. Give ``X.notna()`` if every blank is a test not yet done.

        Returns
        -------
        DataFrame, indexed like `X`
            The ``action`` is "decide", "defer" or "measure". ``decision`` is missing unless it is
            "decide". ``next`` is the tuple of the columns to measure, and is otherwise empty.
            ``risk`` is the expected loss of the best class, on the levels completed so far.

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.advise(pd.DataFrame({"scan": [1, None]}))[["action", "decision", "next"]]
            action decision     next
        0   decide      ill       ()
        1  measure      NaN  (scan,)
        """
        check_is_fitted(self)
        table, done = partial_rows(X, measured, self._names, self._always_filled)
        levels, probabilities, stopped = self._outcome(table, done)
        chosen, risks = decide_or_defer(probabilities, self.loss_, self._defer_cost)
        wanted: list[Any] = [()] * len(table)
        for row in np.flatnonzero(~stopped):
            columns = self._levels[levels[row]].columns
            wanted[row] = self._named([column for column in columns if not done[row, column]])
        advice = decision_table(np.where(stopped, chosen, DEFERRED), self.classes_, X)
        advice = advice.assign(action=_actions(chosen, stopped), next=wanted, risk=risks)
        return advice[["action", "decision", "next", "risk"]]

    def explain(self, X: Table) -> pd.DataFrame:
        """The steps behind `decide`.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        DataFrame, with a line for each row and each level that it reached
            The ``row`` by position, the ``level``, the ``price`` paid by then, the ``values`` read
            at that level as a dict, ``probability CLASS`` and ``risk CLASS`` for each class, the
            ``limit`` up to which the row stops, the ``action`` and the ``decision``.

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.explain(X[:1])[["row", "level", "values", "action", "decision"]]
           row  level       values  action decision
        0    0      1  {'scan': 0}  decide     well
        """
        table, parts = read_features(self, X, fitting=False), []
        for number, rows, probabilities, stops in self._walk(table):
            level, added = self._levels[number], self._added(number)
            chosen, _ = decide_or_defer(probabilities, self.loss_, self._defer_cost)
            read = table.iloc[rows, added].to_dict("records") if added else [{} for _ in rows]
            lines = {"row": rows, "level": number + 1, "price": level.price, "values": read}
            for kind, values in (
                ("probability", probabilities),
                ("risk", self._risks(probabilities)),
            ):
                lines |= {f"{kind} {c}": v for c, v in zip(self.classes_, values.T, strict=True)}
            decided = decision_table(np.where(stops, chosen, DEFERRED), self.classes_, None)
            lines["limit"] = level.limits[min_risk_action(probabilities, self.loss_)]
            lines |= {"action": _actions(chosen, stops), "decision": decided["decision"]}
            parts.append(pd.DataFrame(lines))
        return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each class, at the level where each row stops.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows, classes)

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.predict_proba(X[:2]).round().tolist()
        [[0.0, 1.0], [1.0, 0.0]]
        """
        return self._outcome(read_features(self, X, fitting=False))[1]

    def risk(self, X: Table) -> Floats:
        """The expected loss of deciding each class where each row stops, without the prices.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows, classes)

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.risk(X[:2]).round().tolist()
        [[1.0, 0.0], [0.0, 1.0]]
        """
        return self._risks(self.predict_proba(X))

    def predict(self, X: Table) -> NDArray[Any]:
        """The class of least risk where each row stops. This never defers.

        Parameters
        ----------
        X : table, shape (rows, columns)

        Returns
        -------
        ndarray, shape (rows,)

        Examples
        --------
        >>> import pandas as pd
        >>> import reprolib as rl
        >>> X, y = pd.DataFrame({"scan": [0, 1] * 30}), ["well", "ill"] * 30
        >>> model = rl.SequentialRiskClassifier(prices={"scan": 0.1}).fit(X, y)
        >>> model.predict(X[:2]).tolist()
        ['well', 'ill']
        """
        chosen = min_risk_action(self.predict_proba(X), self.loss_)
        return np.asarray(self.classes_[chosen])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inner = get_tags(DefaultModel() if self.estimator is None else self.estimator)
        tags.input_tags = replace(inner.input_tags, sparse=False, string=True)
        return tags


def _actions(chosen: Integers, stops: Mask) -> NDArray[np.str_]:
    return np.where(stops, np.where(chosen == DEFERRED, "defer", "decide"), "measure")
