"""The order in which to buy tests: next comes the one that adds most for its price.

What a test adds is judged by a logistic model of the columns bought so far. Its gain is the score
statistic of its terms, less what chance would give: an estimate of the rise in likelihood that
needs no refit. A number's terms let it bend, and interact with the first columns bought.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from reprolib.decisions.committee import explained_by_classes
from reprolib.decisions.encoding import Matrix
from reprolib.decisions.prices import PriceList
from reprolib.decisions.sampling import class_sample
from reprolib.inputs.arrays import Floats, Integers

ROWS = 4000
SHORTLIST = 64  # tests that are compared in full; the others follow by what they show alone
STEPS = 16  # later tests keep the order of their last gains
PARTNERS = 3  # the columns with which later ones may interact
CATEGORIES = 6  # the most that get a term each
LEAST_CURVATURE = 0.02  # so that one row which the model is sure of, wrongly, cannot rule


def _terms(column: Matrix, categories: int, truth: Floats) -> Floats:
    """What a logistic model needs to use one column. The first term is its main one."""
    unknown = np.isnan(column)
    if not categories:
        value = np.clip(np.nan_to_num(column), -3, 3)
        terms = [value, np.abs(value), unknown]
    elif categories <= CATEGORIES:
        terms = [column == category for category in range(categories)][: max(1, categories - 1)]
        terms.append(unknown)
    else:  # the class shares of the row's category, among the rows of the other four fifths
        codes = np.where(unknown, categories, column).astype(np.intp)
        cells = 5 * codes + np.random.RandomState(0).permutation(len(codes)) % 5

        def others(values: Floats) -> Floats:
            return np.asarray(np.bincount(codes, values)[codes] - np.bincount(cells, values)[cells])

        commonest = (truth - truth.mean(axis=0)).T[np.argsort(-truth.sum(axis=0))]
        size = others(np.ones(len(codes))) + 5
        terms = [4 * others(share) / size for share in commonest[:-1][:CATEGORIES]]
    table = np.column_stack(terms).astype(np.float64)
    return np.asarray((table - table.mean(axis=0))[:, np.ptp(table, axis=0) > 0])


def _with_products(terms: Floats, partners: list[Floats]) -> Floats:
    return np.hstack([terms, *(terms[:, :1] * partner for partner in partners)])


def _gains(known: Floats, offers: list[Floats], codes: Integers, weights: Floats) -> Floats:
    """The gain of each offer's terms, given the `known` ones."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(max_iter=30, tol=1e-3).fit(known, codes, weights)
    chances = model.predict_proba(known)
    curvature = np.sqrt(weights * ((chances * (1 - chances)).sum(axis=1) + LEAST_CURVATURE))[
        :, None
    ]
    residuals = weights[:, None] * (np.eye(chances.shape[1])[codes] - chances) / curvature
    known, offered = known * curvature, np.hstack(offers) * curvature

    gram = known.T @ known + np.eye(known.shape[1])
    offered -= known @ np.linalg.solve(gram, known.T @ offered)  # keep only what is new
    noise, gains = np.square(residuals).sum(axis=1), []
    for terms in np.split(offered, np.cumsum([offer.shape[1] for offer in offers])[:-1], axis=1):
        inverse = np.linalg.inv(terms.T @ terms + np.eye(terms.shape[1]))
        slopes = terms.T @ residuals
        by_chance = ((terms @ inverse) * terms).sum(axis=1) @ noise
        gains.append(np.sum(slopes * (inverse @ slopes)) - by_chance)
    return np.array(gains)


def order_tests(
    matrix: Matrix,
    categories: Integers,
    codes: Integers,
    loss: Floats,
    price_list: PriceList,
    seed: int,
) -> list[int]:
    """The tests of `price_list`, first to last, for the rows of an encoded table."""
    rows, _ = class_sample(codes, ROWS, np.random.RandomState(seed))
    present, codes = np.unique(codes[rows], return_inverse=True)
    prices = price_list.prices
    if len(present) < 2 or len(prices) < 2:
        return sorted(range(len(prices)), key=lambda test: prices[test])
    matrix, truth = matrix[rows], np.eye(len(present))[codes]
    stakes = np.sqrt(np.ptp(loss, axis=0)[present])[codes] + 1e-9  # dear classes count for more
    weights = stakes / stakes.mean()

    def terms(columns: list[int]) -> Floats:
        parts = [_terms(matrix[:, column], categories[column], truth) for column in columns]
        return np.hstack([np.empty((len(codes), 0)), *parts])

    # A first look at each column alone, which is all that most columns of a wide table get.
    alone = explained_by_classes(np.nan_to_num(matrix), truth)
    for column in np.flatnonzero(categories).tolist():
        alone[column] = explained_by_classes(terms([column]), truth).sum()

    def best(columns: list[int]) -> list[int]:
        return sorted(columns, key=lambda column: -alone[column])[:SHORTLIST]

    ranked = np.argsort([-alone[test].max() for test in price_list.tests] / prices, kind="stable")
    offers = {test: terms(best(price_list.tests[test])) for test in ranked[:SHORTLIST].tolist()}
    known = np.hstack([np.ones((len(codes), 1)), terms(best(price_list.free))])
    partners = [terms([column])[:, :1] for column in best(price_list.free)[:PARTNERS]]
    order: list[int] = []
    waiting = list(offers)
    while len(waiting) > 1 and len(order) < STEPS:
        offered = [_with_products(offers[test], partners) for test in waiting]
        gains = _gains(known, offered, codes, weights)
        # Of tests that add nothing, the cheapest comes first.
        worth = np.where(gains > 0, gains / prices[waiting], (gains - 1) * prices[waiting])
        places = np.argsort(-worth, kind="stable")
        known = np.hstack([known, offered[places[0]]])
        bought, *waiting = [waiting[place] for place in places]
        partners = [*partners, offers[bought][:, :1]][:PARTNERS]
        order.append(bought)
    return [*order, *waiting, *ranked[SHORTLIST:].tolist()]
