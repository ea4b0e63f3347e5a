"""Trying a model at each candidate level, on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reprolib.decisions.bayes import conditional_risk, min_risk_action
from reprolib.decisions.calibration import Pool, class_prior
from reprolib.decisions.default_model import DefaultLearner
from reprolib.decisions.given_model import GivenLearner
from reprolib.decisions.limits import at_most
from reprolib.decisions.planning import Candidate, Offer
from reprolib.decisions.sampling import HeldOut
from reprolib.inputs.arrays import Floats, Integers

SUFFERED = 1 / 3  # the weight of the loss that a row suffered, beside the loss that was expected


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate level, and how its model was calibrated."""

    candidate: Candidate
    columns: list[int]
    pool: Pool
    probabilities: Floats  # of the held-out rows


def stopping(
    price: float, probabilities: Floats, codes: Integers, loss: Floats, defer_cost: float
) -> Candidate:
    """What stopping costs each row.

    The loss suffered is true but noisy, and the loss expected is steady but trusts the model, so
    the cost is a weighted mean of the two.
    """
    chosen = np.asarray(min_risk_action(probabilities, loss))
    risks = np.asarray(conditional_risk(probabilities, loss)).min(axis=1)
    suffered = np.where(at_most(risks, defer_cost), loss[chosen, codes], defer_cost)
    risks = np.minimum(risks, defer_cost)
    return Candidate(price, risks, SUFFERED * suffered + (1 - SUFFERED) * risks, chosen)


def try_levels(
    learner: DefaultLearner | GivenLearner,
    codes: Integers,
    held_out: HeldOut,
    offers: list[Offer],
    loss: Floats,
    defer_cost: float,
) -> Iterator[Trial]:
    """Each offer in turn, up to the first that no row could want."""
    truth, most_worth_paying = codes[held_out.rows], np.inf
    for offer in offers:
        if offer.price > most_worth_paying:
            return
        folds = zip(held_out.splits, offer.columns_by_fold, strict=True)
        pooled = np.concatenate([learner.opinions(*split, columns) for split, columns in folds])
        pool = Pool.fit(pooled, truth, held_out.weights, class_prior(codes, len(loss)))
        probabilities = pool.probabilities(pooled)
        candidate = stopping(offer.price, probabilities, truth, loss, defer_cost)
        yield Trial(candidate, offer.columns, pool, probabilities)
        # From here, even a test that removed all doubt could save no row more than its risk.
        saving = candidate.risks.max() - min(loss.min(), defer_cost)
        most_worth_paying = min(most_worth_paying, offer.price + saving)
