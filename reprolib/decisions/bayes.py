"""Minimum-error and minimum-risk Bayes decisions, for any states and actions.

With prior P(j), likelihood p(x | j) and a table ``loss[a][j]`` of what action a costs in state j::

    posterior         P(j | x) = p(x | j) P(j) / sum_k p(x | k) P(k)
    conditional risk  R(a | x) = sum_j loss[a][j] P(j | x)
    expected risk     R        = sum_x R(a(x) | x) p(x)

Wherever two inputs have pandas labels, their states are matched by name. Equation numbers are those
of the lecture slides *Advanced Artificial Intelligence*, section 2.3.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reprolib.inputs.arrays import (
    Floats,
    Integers,
    as_distribution,
    as_floats,
    as_non_negative,
    check_count,
    refuse,
)
from reprolib.inputs.states import match_states, state_names

TIE_TOLERANCE = 1e-12


def _check_states(array: Floats, states: int, name: str) -> None:
    if array.shape[-1] != states:
        raise ValueError(
            f"{name} must have one value for each of the {states} states; "
            f"its shape is {array.shape}"
        )


def _as_loss(loss: ArrayLike, states: int) -> Floats:
    table = as_floats(loss, "loss", (2,))
    if table.shape[1] != states or len(table) == 0:
        raise ValueError(
            f"loss must have a row for each action and a column for each of the {states} states; "
            f"its shape is {table.shape}"
        )
    return table


def posterior(prior: ArrayLike, likelihood: ArrayLike, *, log: bool = False) -> Any:
    """The probability of each state after an observation, by Bayes' rule (eq. 2.3-2).

    Parameters
    ----------
    prior : shape (states,)
        Sums to 1.
    likelihood : shape (states,) or (n, states)
        Probability or density of the observation in each state. An observation that is
        impossible in every state is an error.
    log : bool
        `likelihood` holds natural logarithms. Use this when it is a product of many factors.

    Returns
    -------
    ndarray, Series or DataFrame
        Shaped like `likelihood`. If an input names the states, so does the result, in the order
        of `prior` if that has names.

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.posterior([0.9, 0.1], [0.2, 0.4]).round(3).tolist()
    [0.818, 0.182]
    >>> rl.posterior({"well": 0.9, "ill": 0.1}, {"ill": 0.4, "well": 0.2}).round(3).to_dict()
    {'well': 0.818, 'ill': 0.182}
    """
    states, (prior, likelihood) = match_states(prior=prior, likelihood=likelihood)
    weights = as_distribution(prior, "prior", (1,))
    if log:
        evidence = as_floats(likelihood, "likelihood", (1, 2), finite=False)
        if not (evidence < np.inf).all():
            refuse(evidence, ~(evidence < np.inf), "a log-likelihood must not be NaN or +infinity")
    else:
        evidence = as_non_negative(likelihood, "likelihood", (1, 2))
    _check_states(evidence, len(weights), "likelihood")

    # States run down the rows from here on: NumPy reduces long rows much faster than short ones.
    with np.errstate(divide="ignore"):
        joint = np.add(
            (evidence if log else np.log(evidence)).T.reshape(len(weights), -1),
            np.log(weights)[:, None],
            order="C",
        )
    peak = joint.max(axis=0)
    if np.isneginf(peak).any():
        which = f"observation {peak.argmin()}" if evidence.ndim == 2 else "the observation"
        raise ValueError(f"{which} is impossible: prior times likelihood is 0 in every state")
    joint -= peak
    np.exp(joint, out=joint)
    joint /= joint.sum(axis=0)
    result = joint.T.reshape(evidence.shape)
    if states is None:
        return result
    if result.ndim == 1:
        return pd.Series(result, states)
    rows = likelihood.index if isinstance(likelihood, pd.DataFrame) else None
    return pd.DataFrame(result, rows, states)


def conditional_risk(probabilities: ArrayLike, loss: ArrayLike) -> Floats:
    """The expected loss of each action, given the probabilities of the states (eq. 2.3-12).

    Parameters
    ----------
    probabilities : shape (states,) or (n, states)
    loss : shape (actions, states)
        If both are labelled, the columns of `loss` are matched to the states by name.

    Returns
    -------
    ndarray of shape (actions,) or (n, actions)
        The actions are in the order of the rows of `loss`.

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.conditional_risk([0.75, 0.25], [[0, 6], [1, 0]]).tolist()
    [1.5, 0.75]
    """
    p, table = _read_problem(probabilities, loss)
    return p @ table.T


def _read_problem(probabilities: ArrayLike, loss: ArrayLike) -> tuple[Floats, Floats]:
    _, (probabilities, loss) = match_states(probabilities=probabilities, loss=loss)
    p = as_distribution(probabilities, "probabilities", (1, 2))
    return p, _as_loss(loss, p.shape[-1])


def _first_least(risk: Floats, size: Floats) -> int | Integers:
    """The first action, along axis 0, whose risk is least to within the rounding of its `size`."""
    margin = TIE_TOLERANCE / 2 * size
    choice = (risk - margin <= (risk + margin).min(axis=0)).argmax(axis=0)
    return choice if choice.ndim else int(choice)


def min_risk_action(probabilities: ArrayLike, loss: ArrayLike) -> int | Integers:
    """The row of `loss` with the least conditional risk (eq. 2.3-14).

    Risks within a relative 1e-12 tie, and the first such action wins.

    Parameters
    ----------
    probabilities : shape (states,) or (n, states)
    loss : shape (actions, states)
        If both are labelled, the columns of `loss` are matched to the states by name.

    Returns
    -------
    int, or ndarray of shape (n,)
        The position of the action among the rows of `loss`.

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.min_risk_action([9 / 11, 2 / 11], [[0, 6], [1, 0]])
    1
    """
    p, table = _read_problem(probabilities, loss)
    return _first_least(table @ p.T, np.abs(table) @ p.T)


def min_error_action(probabilities: ArrayLike) -> int | Integers:
    """The most probable state (eq. 2.3-3); within a relative 1e-12, the first.

    Parameters
    ----------
    probabilities : shape (states,) or (n, states)

    Returns
    -------
    int, or ndarray of shape (n,)
        The position of the state.

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.min_error_action([9 / 11, 2 / 11])
    0
    """
    p = as_distribution(probabilities, "probabilities", (1, 2))
    return _first_least(-p.T, p.T)


def zero_one_loss(states: int) -> Floats:
    """The loss table under which risk is the probability of error (eq. 2.3-18).

    Parameters
    ----------
    states : int
        The number of states.

    Returns
    -------
    ndarray of shape (states, states)

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.zero_one_loss(2).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    check_count(states, "states")
    return 1 - np.eye(states)


def with_reject(loss: ArrayLike, cost: float) -> Any:
    """Add the action of deferring, which the literature calls the reject option.

    It is the last action, and so loses every tie.

    Parameters
    ----------
    loss : shape (actions, states)
    cost : float
        What deferring costs, whatever the state.

    Returns
    -------
    ndarray or DataFrame of shape (actions + 1, states)
        A table that names its states keeps its labels, and the new row is called "defer".

    Examples
    --------
    >>> import reprolib as rl
    >>> rl.with_reject([[0, 10], [10, 0]], 3).tolist()
    [[0.0, 10.0], [10.0, 0.0], [3.0, 3.0]]
    """
    table = as_floats(loss, "loss", (2,))
    table = np.vstack([table, np.full(table.shape[1], as_floats(cost, "the cost", (0,)))])
    if isinstance(loss, pd.DataFrame) and state_names(loss) is not None:
        return pd.DataFrame(table, [*loss.index, "defer"], loss.columns)
    return table


def expected_risk(
    prior: ArrayLike, likelihood: ArrayLike, loss: ArrayLike, actions: ArrayLike
) -> float:
    """The mean loss of a decision rule over all observations (eq. 2.3-13).

    With `zero_one_loss` this is the mean error (eq. 2.3-4).

    Parameters
    ----------
    prior : shape (states,)
    likelihood : shape (n, states)
        The probability of each of the n possible observations, so each column sums to 1. Cut a
        continuous observation into narrow cells.
    loss : shape (actions, states)
    actions : shape (n,)
        The rule: the row of `loss` that is taken for each observation.

    Returns
    -------
    float

    Examples
    --------
    >>> import reprolib as rl
    >>> round(rl.expected_risk([0.9, 0.1], [[0.8, 0.6], [0.2, 0.4]], [[0, 6], [1, 0]], [0, 1]), 6)
    0.54
    """
    _, (prior, likelihood, loss) = match_states(prior=prior, likelihood=likelihood, loss=loss)
    weights = as_distribution(prior, "prior", (1,))
    mass = as_floats(likelihood, "likelihood", (2,))
    _check_states(mass, len(weights), "likelihood")
    as_distribution(mass.T, "each column of likelihood", (2,))
    table = _as_loss(loss, len(weights))
    rule = np.asarray(actions)
    if (
        rule.shape != (len(mass),)
        or rule.dtype.kind not in "biu"
        or not 0 <= rule.min() <= rule.max() < len(table)
    ):
        raise ValueError(
            f"actions must give a row of loss, from 0 to {len(table) - 1}, "
            f"for each of the {len(mass)} observations"
        )
    return float(np.sum((table.take(rule.astype(np.intp), axis=0) * mass) @ weights))
