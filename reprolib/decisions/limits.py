"""Limits on deferring: how many rows may be deferred, and how often a decision may be wrong.

Both become one number, the greatest risk at which a row is still decided.
"""

import math

import numpy as np
from scipy.stats import binom

from reprolib.inputs.arrays import Floats, Mask

CONFIDENCE = 0.95
CUTS = 20


def limit_for_share(risks: Floats, weights: Floats, max_deferred: float) -> float:
    """The least risk that at most the share `max_deferred` of the rows exceed."""
    if max_deferred in (0, 1):
        return math.inf if max_deferred == 0 else -math.inf
    return float(np.quantile(risks, 1 - max_deferred, weights=weights, method="inverted_cdf"))


def rows_needed(max_error: float) -> int:
    """The fewest decisions, all of them right, that show the error to be below `max_error`."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-max_error))


def limit_for_error(
    risks: Floats, wrong: Mask, max_error: float, least: float, most: float
) -> float | None:
    """The greatest limit, from `least` to `most`, that is shown to keep the error in bounds.

    The rows must be independent, and new to the model. Limits are tried from the strictest up, each
    by an exact binomial test. The 5% chance of a false promise is shared evenly among them, and a
    limit that passes hands its share on to the next (the fallback procedure of Wiens, 2003). The
    result is None if no limit passes.
    """
    order = np.argsort(risks, kind="stable")
    risks, errors = risks[order], np.append(0, wrong[order].cumsum())
    fewest, all_allowed = np.searchsorted(risks, [least, most], side="right")
    fewest = max(fewest, rows_needed(max_error))
    if fewest > all_allowed:
        return None
    sizes = np.linspace(fewest, all_allowed, CUTS).round().astype(np.intp)
    limits = np.unique(np.where(sizes == all_allowed, most, np.maximum(risks[sizes - 1], least)))
    decided = np.searchsorted(risks, limits, side="right")
    chances = binom.cdf(errors[decided], decided, max_error)
    best, allowance = None, 0.0
    for limit, chance in zip(limits, chances, strict=True):
        allowance += (1 - CONFIDENCE) / len(limits)
        if chance <= allowance:
            best = float(limit)
        else:
            allowance = 0.0
    return best
