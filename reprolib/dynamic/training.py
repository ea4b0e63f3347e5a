"""A dynamic classifier's settings and its labelled rows, checked and encoded."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reprolib.dynamic.densities import Densities
from reprolib.dynamic.history import History
from reprolib.dynamic.keys import group_level, read_groups, read_times
from reprolib.dynamic.sequences import Sequences
from reprolib.dynamic.tuning import FIRST_SCORED, SHAPES
from reprolib.inputs.arrays import Floats, Integers, as_floats, check_count, refuse
from reprolib.inputs.estimators import read_features, read_target
from reprolib.inputs.frames import Table
from reprolib.inputs.names import check_name
from reprolib.inputs.schema import Schema

Density = Literal["auto", "kernel", "gaussian"]
Tuning = Literal["shared", "per_attribute"]


def is_default(model: Any) -> bool:
    """Whether `model` asks for our averaged densities, and not for one of the source's four."""
    return bool(model.density == "auto" and model.shape is None)


@dataclass(frozen=True)
class Training:
    """The rows are in time order, which need not be the order in which they were given."""

    table: pd.DataFrame
    schema: Schema
    classes: NDArray[Any]
    sequences: Sequences
    level: Hashable | None  # the level of the index that names the sequences
    reordered: bool
    history: History
    densities: Densities | None  # the source's; None for the default
    shapes: Floats  # (continuous attributes, 1), or (1, shapes on offer) when they are to be tuned
    tuned: bool

    @property
    def least_rows(self) -> int:
        """A transition needs two rows, and tuning needs a row to score."""
        return FIRST_SCORED + 1 if self.tuned else 2

    @property
    def all_rows(self) -> Integers:
        """The `known` of an estimate that learns from every row."""
        return np.array([len(self.table)])

    @classmethod
    def read(cls, model: Any, X: Table, y: Any, groups: ArrayLike | None) -> Self:
        """Check everything but the number of rows, and note X's columns on `model`."""
        table = read_features(model, X, fitting=True)
        check_name(model.density, ("auto", "kernel", "gaussian"), "density")
        check_count(model.tuning_rows, "tuning_rows")
        if not isinstance(model.transitions, bool | np.bool_):
            raise ValueError(f"transitions must be True or False; found {model.transitions!r}")
        labels, classes = read_target(y, len(table))

        default = is_default(model)
        level, times = (group_level(X, groups), read_times(X)) if default else (None, None)
        groups = read_groups(X, groups, level)
        sequences = Sequences.read(groups, len(table), times)
        reordered = not sequences.in_table_order
        if reordered and times is not None:
            order = times.argsort(kind="stable")
            table, labels = table.iloc[order], labels[order]
            groups = None if groups is None else np.asarray(groups, dtype=object)[order]
            sequences = Sequences.read(groups, len(table))

        schema = Schema.learn(table, model.categorical)
        previous = sequences.previous(labels) if model.transitions else np.full(len(labels), -1)
        history = History(*schema.encode(table), labels, previous)
        kernel, shapes = model.density != "gaussian", _read_shapes(model.shape, schema)
        tuned = kernel and isinstance(model.shape, str)
        return cls(
            table,
            schema,
            classes,
            sequences,
            level,
            reordered,
            history,
            None if default else Densities(history.values, labels, len(classes), kernel=kernel),
            SHAPES[None] if tuned else shapes,
            tuned,
        )


def _read_shapes(shape: Any, schema: Schema) -> Floats:
    continuous = schema.continuous
    if isinstance(shape, str):
        check_name(shape, ("shared", "per_attribute"), "shape")
    if shape is None or isinstance(shape, str):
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
