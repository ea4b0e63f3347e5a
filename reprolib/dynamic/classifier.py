"""The dynamic naive Bayes classifier of Li, Wang and Du (2011).

The classes form a Markov chain, and a row's attributes depend only on its class::

    p(c[t] | c[t-1], x[t])  is proportional to  p(c[t] | c[t-1]) prod_i p(x_i[t] | c[t])   (eq. 1)

The prediction is the most probable class (eq. 2).
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score

from reprolib.decisions.bayes import min_error_action
from reprolib.dynamic.history import BLOCK, History
from reprolib.dynamic.sequences import Sequences, filter_forward, read_previous
from reprolib.dynamic.tuning import FIRST_SCORED, SHAPES, Tuner, scored_from
from reprolib.inputs.arrays import Floats, Integers, as_floats, check_count, refuse
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.names import check_name
from reprolib.inputs.schema import Categorical, Schema

Density = Literal["kernel", "gaussian"]
Tuning = Literal["shared", "per_attribute"]


@dataclass(frozen=True)
class Training:
    """A model's settings and its labelled rows, checked and encoded."""

    schema: Schema
    classes: NDArray[Any]
    sequences: Sequences
    history: History
    shapes: Floats  # (continuous attributes, 1), or (1, shapes on offer) when they are to be tuned
    tuned: bool

    @property
    def least_rows(self) -> int:
        """A transition needs two rows, and tuning needs a row to score."""
        return FIRST_SCORED + 1 if self.tuned else 2

    @classmethod
    def read(
        cls, model: "DynamicNaiveBayes", table: pd.DataFrame, y: Any, groups: ArrayLike | None
    ) -> Self:
        """Check everything but the number of rows."""
        check_name(model.density, ("kernel", "gaussian"), "density")
        check_count(model.tuning_rows, "tuning_rows")
        if not isinstance(model.transitions, bool | np.bool_):
            raise ValueError(f"transitions must be True or False; found {model.transitions!r}")
        labels, classes = read_target(y, len(table))
        sequences = Sequences.read(groups, len(table))
        schema = Schema.learn(table, model.categorical)
        kernel = model.density == "kernel"
        tuned = kernel and isinstance(model.shape, str)
        shapes = _read_shapes(model.shape, schema)
        previous = sequences.previous(labels) if model.transitions else np.full(len(labels), -1)
        history = History(*schema.encode(table), labels, previous, kernel=kernel)
        return cls(schema, classes, sequences, history, SHAPES[None] if tuned else shapes, tuned)


def _read_shapes(shape: Any, schema: Schema) -> Floats:
    continuous = schema.continuous
    if isinstance(shape, str):
        check_name(shape, ("shared", "per_attribute"), "shape")
        shape = 1.0
    if isinstance(shape, pd.Series) and not isinstance(shape.index, pd.RangeIndex):
        wanted = [schema.names[position] for position in continuous]
        if absent := [name for name in wanted if name not in shape.index]:
            raise ValueError(f"shape has no value for the column(s) {absent}")
        shape = shape.reindex(wanted)
    given = as_floats(shape, "shape", (0, 1), finite=False)
    if given.shape == (len(schema.names),):
        given = given[continuous]
    elif given.ndim and len(given) != len(continuous):
        raise ValueError(
            f"shape must have a value for each of the {len(schema.names)} columns, or for each of "
            f"the {len(continuous)} continuous ones; found {len(given)}"
        )
    if not (valid := np.isfinite(given) & (given > 0)).all():
        refuse(given, ~valid, "shape must be finite and greater than 0")
    return np.full(len(continuous), given)[:, None]


class DynamicNaiveBayes(ClassifierMixin, BaseEstimator):
    """Naive Bayes for rows in time order, with the previous class in place of the prior.

    One is added to every count of transitions and categories. A missing value, an unseen category
    and a constant attribute contribute nothing. Of equally probable classes, the first wins.

    Parameters
    ----------
    density : "kernel" or "gaussian"
        For a continuous attribute: a Gaussian kernel on each of the class's N training values
        (eq. 3), or one Gaussian for the class (the source's GD).
    shape : float, array, "shared" or "per_attribute"
        The kernels' width is ``shape * s / sqrt(N)``, where s is the attribute's standard
        deviation. 1 is the source's GKD. An array has a value for each column, or for each
        continuous one; a Series is matched by name. "shared" (SO) and "per_attribute" (AO) tune
        it from 1/8 to 32, by rolling error on the training rows from the fifth on. A Gaussian
        density ignores it.
    categorical : names, positions, a mask or "all"
        Numeric columns that are categories. Text, boolean and categorical columns always are.
    tuning_rows : int
        Tuning scores at most this many of the last training rows.
    transitions : bool
        False gives static naive Bayes with the same densities.

    Attributes
    ----------
    classes_ : shape (classes,)
    class_prior_ : shape (classes,)
        The classes' frequencies, from which a new sequence starts.
    transition_ : shape (classes, classes)
        ``transition_[a, b]`` is the probability that class b follows class a.
    shape_ : shape (columns,)
        The shapes in use; NaN for a column without kernels.
    category_probabilities_ : dict
        For the position of each discrete column, p(value | class) with a row for each value.

    Examples
    --------
    >>> X, y = [[1.0], [1.4], [0.8], [3.0], [3.3], [2.7]], ["low"] * 3 + ["high"] * 3
    >>> model = DynamicNaiveBayes().fit(X, y)
    >>> model.predict([[2.0], [1.1]]).tolist()
    ['high', 'low']
    >>> model.predict([[2.0]], previous="low").tolist()
    ['low']
    """

    def __init__(
        self,
        density: Density = "kernel",
        shape: ArrayLike | Tuning = 1.0,
        categorical: Categorical = None,
        tuning_rows: int = 200,
        transitions: bool = True,
    ) -> None:
        self.density = density
        self.shape = shape
        self.categorical = categorical
        self.tuning_rows = tuning_rows
        self.transitions = transitions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def fit(self, X: Table, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from rows in time order.

        `groups` names each row's sequence, such as its learner. No transition is counted from one
        sequence to another, and their rows may be interleaved.
        """
        table = read_features(self, X, fitting=True)
        training, rows = Training.read(self, table, y, groups), len(table)
        if rows < training.least_rows:
            raise ValueError(
                f"too few rows: {'tuning the shape' if training.tuned else 'fitting'} needs at "
                f"least {training.least_rows}; found {rows} sample(s)"
            )
        history, schema = training.history, training.schema
        self._schema, self._densities, self._known = schema, history.densities, np.array([rows])

        self._shapes = training.shapes
        if training.tuned:
            terms = history.terms(scored_from(rows, self.tuning_rows), rows, training.shapes)
            tuner = Tuner(terms, per_attribute=self.shape == "per_attribute")
            self._shapes = SHAPES[tuner.steps(slice(None)), None]
        self.shape_ = np.full(table.shape[1], np.nan)
        if self.density == "kernel":
            self.shape_[schema.continuous] = self._shapes[:, 0]

        self.classes_ = training.classes
        each = np.arange(history.classes) if self.transitions else np.full(history.classes, -1)
        priors = history.chain.probabilities(np.append(each, -1), self._known).T
        self.transition_, self.class_prior_ = priors[:-1], priors[-1]
        ends = history.labels[training.sequences.last].tolist()
        self._ends: dict[Hashable, int] = dict(zip(training.sequences.names, ends, strict=True))
        if len(ends) == 1:
            self._ends[None] = ends[0]

        self._log_tables, self.category_probabilities_ = [], {}
        for counts, (place, values) in zip(
            history.categories, schema.categories.items(), strict=True
        ):
            logs = counts.log_probabilities(np.arange(len(values)), self._known)
            self.category_probabilities_[place] = pd.DataFrame(
                np.exp(logs.T), values, self.classes_
            )
            # The codes of an unseen and a missing value, -2 and -1, pick the padding.
            self._log_tables.append(np.pad(logs, ((0, 0), (0, 2))))
        return self

    def log_likelihoods(self, X: Table) -> Floats:
        """Log p(x_i | c), shape (rows, columns, classes); 0 where a value contributes nothing."""
        table = read_features(self, X, fitting=False)
        return self._log_likelihoods(*self._schema.encode(table)).transpose(2, 0, 1)

    def _log_likelihoods(self, codes: Integers, values: Floats) -> Floats:
        logs = np.empty((len(self._schema.names), len(self.classes_), len(values)))
        continuous = self._densities.log_densities(values, self._known, self._shapes)
        logs[self._schema.continuous] = continuous[:, 0]
        for slot, place in enumerate(self._schema.categories):
            logs[place] = self._log_tables[slot].take(codes[:, slot], axis=1)
        return logs

    def predict_proba(
        self,
        X: Table,
        previous: Any = None,
        groups: ArrayLike | None = None,
        *,
        log_evidence: ArrayLike | None = None,
    ) -> Floats:
        """The probability of each class, for rows in time order. No row depends on a later one.

        Where the previous class is unknown, the previous row's probabilities stand in for it.

        Parameters
        ----------
        X : shape (rows, columns)
        previous : a class, or shape (rows,)
            The class before the first row of each sequence, or before every row, with None or NaN
            where it is unknown. A first row without one follows its sequence's last training label.
        groups : shape (rows,)
            Each row's sequence. One that `fit` did not see starts from `class_prior_`. Without
            `groups`, the rows continue the training sequence if there was only one, and otherwise
            form a new one.
        log_evidence : shape (rows, classes)
            The log-likelihood of further evidence, which is independent of X given the class.

        Returns
        -------
        ndarray, shape (rows, classes)
        """
        table = read_features(self, X, fitting=False)
        sequences = Sequences.read(groups, len(table))
        stated = read_previous(previous, sequences, self.classes_)
        opening = stated[sequences.first]
        ends = [self._ends.get(name, -1) for name in sequences.names]
        stated[sequences.first] = np.where(opening < 0, ends, opening)

        total = self._total_log_likelihood(table)
        if log_evidence is not None:
            further = as_floats(log_evidence, "log_evidence", (2,))
            if further.shape != total.shape:
                raise ValueError(f"log_evidence must have shape {total.shape}, not {further.shape}")
            total += further
        return filter_forward(
            np.exp(total - total.max(axis=1, keepdims=True)),
            np.vstack([self.transition_, self.class_prior_])[stated],
            np.where((stated < 0) & self.transitions, sequences.before, -1),
            self.transition_,
        )

    def _total_log_likelihood(self, table: pd.DataFrame) -> Floats:
        codes, values = self._schema.encode(table)
        total = np.empty((len(table), len(self.classes_)))
        height = max(BLOCK // (table.shape[1] * len(self.classes_)), 1)
        for top in range(0, len(table), height):
            rows = slice(top, top + height)
            logs = self._log_likelihoods(codes[rows], values[rows])
            logs -= logs.max(axis=1, keepdims=True)  # or one far outlier would round the rest away
            total[rows] = logs.sum(axis=0).T
        return total

    def predict(
        self, X: Table, previous: Any = None, groups: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The most probable class of each row (eq. 2). Arguments are those of `predict_proba`."""
        choice = min_error_action(self.predict_proba(X, previous, groups))
        return np.asarray(self.classes_[choice])

    def score(
        self,
        X: Table,
        y: Any,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """The accuracy of `predict`. Without `groups`, all the rows count as one sequence."""
        return float(accuracy_score(y, self.predict(X, groups=groups), sample_weight=sample_weight))
