"""How far the default classifier believes each density, each attribute, and the past. This is ours.

Naive Bayes is too sure of itself when a density has the wrong form, when attributes are noise, and
when they repeat each other. So the latest training rows are predicted, each from the rows before
it, and every choice is averaged by the probability that it gave their true classes. This is
Bayesian model averaging on prequential scores. The choices are:

- the share of each of an attribute's candidate densities;
- whether the attribute is relevant at all, given how rare relevant attributes seem to be;
- one power for the whole product of densities, which is the inverse of a temperature.

The previous class often repeats what the attributes say, as yesterday's rain repeats the season. So
the same rows then choose how far the transitions are shrunk towards the classes' frequencies, and
how much of its belief the filter carries from one row to the next.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from reprolib.dynamic.candidates import CANDIDATES, Candidates, Scales, rolling_log_densities
from reprolib.dynamic.densities import by_attribute
from reprolib.dynamic.history import BLOCK, History
from reprolib.dynamic.sequences import Sequences, filter_forward
from reprolib.inputs.arrays import Floats, Integers
from reprolib.inputs.copies import find_copies

_SCORED_IN_A_CLASS, _SCORED_IN_ALL = 1000, 4000
_LOG_ODDS = np.log(0.2 * 8.0 ** np.arange(4))  # on offer, that an attribute is noise
_LOG2_POWERS = np.arange(-28, 5) / 4  # on offer, for the product of densities
_LOG_PRIOR = -np.abs(_LOG2_POWERS)[:, None] - np.arange(len(_LOG_ODDS))  # favours naive Bayes
_SHARES = np.array([0, 0.25, 0.5, 0.65, 0.8, 0.9, 1])  # on offer, for the chain
_CHAIN_ROWS = 1000  # that choose among them


def checkpoints(labels: Integers) -> list[int]:
    """The numbers of rows at which weights are learned afresh: when a class has grown by a quarter.

    A model takes its weights from its last checkpoint, and its counts and moments from all its
    rows. Rolling evaluation can then equal refitting without learning weights at every row.
    """
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    found = [0]
    while due := [
        int(rows[place]) + 1
        for rows in members
        if (place := rows.searchsorted(found[-1]) * 5 // 4) < len(rows)
    ]:
        found.append(min(due))
    return found[1:]


def _scored_rows(table: pd.DataFrame, labels: Integers) -> Integers:
    """The latest rows of each class, without its first quarter or any copy of an earlier row."""
    copies = find_copies(table)
    fresh = np.arange(len(table)) if copies is None else np.unique(copies, return_index=True)[1]
    members = [np.sort(fresh[labels[fresh] == label]) for label in np.unique(labels)]
    most = min(_SCORED_IN_A_CLASS, _SCORED_IN_ALL // len(members) + 1)
    return np.sort(np.concatenate([rows[max(1, len(rows) // 4) :][-most:] for rows in members]))


def _log_probability(scores: Floats, truth: Integers) -> Floats:
    """The log probability of each true class, from log scores of shape (..., classes, rows)."""
    scores = scores - scores.max(axis=-2, keepdims=True)
    return np.asarray(scores[..., truth, np.arange(len(truth))] - np.log(np.exp(scores).sum(-2)))


def _best_share(log_probabilities: Floats) -> float:
    """From the true classes' log probabilities (shares, rows). The whole chain has a head start."""
    return float(_SHARES[np.argmax(log_probabilities.sum(axis=1) + (_SHARES == 1))])


class _Trial:
    """Scores attributes on some rows, and adds up the evidence that they gave about each row.

    The weights for a row come from the scores before it. Otherwise the luckiest of many noise
    attributes would be chosen, and then be judged on the very rows that made it lucky.
    """

    def __init__(self, history: History, rows: Integers) -> None:
        self._truth = history.labels[rows]
        seen = np.isfinite(history.log_priors(rows))
        sizes = np.bincount(self._truth, minlength=history.classes)[:, None] + 1
        self._log_prior = np.where(seen, np.log(sizes), -np.inf)
        self._without_attribute = _log_probability(self._log_prior, self._truth)
        self._evidence = np.zeros((len(_LOG_ODDS), *seen.shape))

    def add(self, logs: Floats) -> tuple[Floats, Floats]:
        """The candidates' shares, and each attribute's log Bayes factor against being noise.

        `logs` has shape (candidates, attributes, classes, rows).
        """
        gains = _log_probability(logs + self._log_prior, self._truth) - self._without_attribute
        so_far = np.insert(gains.cumsum(axis=-1), 0, 0, axis=-1)
        best = so_far.max(axis=0)
        shares = np.exp(so_far - best)
        log_factor = best + np.log(shares.mean(axis=0))
        shares /= shares.sum(axis=0)
        averaged = np.einsum("kar,kacr->acr", shares[..., :-1], logs)
        relevance = expit(log_factor[:, :-1] - _LOG_ODDS[:, None, None])
        self._evidence += np.einsum("oar,acr->ocr", relevance, averaged)
        return shares[..., -1].copy(), log_factor[:, -1].copy()

    def calibrate(self) -> tuple[float, float, Floats]:
        """The power, the log odds of noise, and the rows' evidence (classes, rows) under them."""
        scores = [
            _log_probability(power * self._evidence + self._log_prior, self._truth).sum(axis=-1)
            for power in 2**_LOG2_POWERS
        ]
        belief = softmax(scores + _LOG_PRIOR)
        power, of_odds = 2 ** (belief.sum(axis=1) @ _LOG2_POWERS), belief.sum(axis=0)
        return power, of_odds @ _LOG_ODDS, power * np.tensordot(of_odds, self._evidence, 1)


@dataclass(frozen=True)
class Weights:
    """What the rows up to a checkpoint say about the attributes."""

    blocks: list[tuple[slice, Scales]]  # the continuous attributes, a few at a time
    shares: Floats  # (candidates, continuous attributes); each column sums to 1
    continuous: Floats  # the power of each continuous attribute's density
    discrete: Floats  # the same for each discrete attribute
    chain: float  # the share of the transitions in the prior; the frequencies have the rest
    scored: Integers  # the latest rows that were predicted
    evidence: Floats  # (classes, scored rows): their weighted log-likelihoods

    @classmethod
    def learn(cls, history: History, table: pd.DataFrame, checkpoint: int) -> Self:
        """From the first `checkpoint` rows of `table`, which `history` encodes."""
        labels = history.labels[:checkpoint]
        rows = _scored_rows(table.iloc[:checkpoint], labels)
        trial, attributes = _Trial(history, rows), history.values.shape[1]

        blocks, shares, factors = [], np.empty((CANDIDATES, attributes)), np.empty(attributes)
        width = max(BLOCK // (CANDIDATES * history.classes * checkpoint), 1)
        for left in range(0, attributes, width):
            part = slice(left, left + width)
            columns = by_attribute(history.values[:checkpoint, part])
            scales = Scales.learn(columns, labels)
            logs = rolling_log_densities(scales, columns, labels, history.classes, rows)
            shares[:, part], factors[part] = trial.add(logs)
            blocks.append((part, scales))
        discrete = np.empty(len(history.categories))
        for slot, counts in enumerate(history.categories):
            logs = counts.log_probabilities(history.codes[rows, slot], rows)
            discrete[slot] = trial.add(logs[None, None])[1].item()

        power, odds, evidence = trial.calibrate()
        continuous, discrete = power * expit(factors - odds), power * expit(discrete - odds)
        rows, evidence = rows[-_CHAIN_ROWS:], evidence[:, -_CHAIN_ROWS:]
        priors = history.log_priors(rows, _SHARES[:, None, None])
        chain = _best_share(_log_probability(priors + evidence, labels[rows]))
        return cls(blocks, shares, continuous, discrete, chain, rows, evidence)

    def rolling_log_scores(self, history: History, rows: Integers) -> Floats:
        """The logarithm of the weighted eq. 2, shape (rows, classes), from each row's past."""
        scores = history.log_priors(rows, self.chain) + history.log_categories(rows, self.discrete)
        values, labels = history.values[: rows[-1] + 1], history.labels[: rows[-1] + 1]
        for part, scales in self.blocks:
            columns = by_attribute(values[:, part])
            logs = rolling_log_densities(scales, columns, labels, history.classes, rows)
            scores += np.einsum("ka,kacr->cr", self.shares[:, part] * self.continuous[part], logs)
        return scores.T

    def memory(
        self, labels: Integers, groups: Integers, transition: Floats, prior: Floats
    ) -> float:
        """The share of its belief that the filter should carry on; the rest goes back to `prior`.

        Attributes that drift slowly repeat their evidence from row to row, and a filter that kept
        all of it would count it many times. A table that is sorted by class shows nothing about
        sequences, so it earns no memory.
        """
        in_runs = np.count_nonzero(np.diff(labels)) < len(prior)
        if in_runs or not len(rows := self.scored):
            return 0.0
        likelihood = softmax(self.evidence.T, axis=1)
        sequences, beliefs = Sequences.read(groups[rows], len(rows)), []
        for share in _SHARES:
            fading = share * transition + (1 - share) * prior
            belief = filter_forward(likelihood, prior, sequences.before, fading, sequences.order)
            beliefs.append(belief[np.arange(len(rows)), labels[rows]])
        return _best_share(np.log(np.maximum(beliefs, np.finfo(float).tiny)))


class AveragedDensities:
    """The default's densities, learned from all the rows of `history`."""

    def __init__(self, history: History, weights: Weights) -> None:
        self._shares, self._classes, self._blocks = weights.shares, history.classes, []
        for part, scales in weights.blocks:
            columns = by_attribute(history.values[:, part])
            self._blocks.append((part, Candidates(scales, columns, history.labels, self._classes)))

    def log_densities(self, values: Floats) -> Floats:
        """The mean of the candidates' log densities, shape (attributes, classes, rows)."""
        result = np.empty((values.shape[1], self._classes, len(values)))
        for part, candidates in self._blocks:
            logs = candidates.log_densities(by_attribute(values[:, part]))
            result[part] = np.einsum("ka,kacr->acr", self._shares[:, part], logs)
        return result
