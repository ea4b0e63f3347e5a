"""Entropy and ID3 as a textbook writes them: recursive, and a row at a time."""

from collections import Counter
from itertools import pairwise
from math import inf, log2


def entropy(labels):
    return -sum(n / len(labels) * log2(n / len(labels)) for n in Counter(labels).values())


def gain(branches, labels):
    parts = [[c for b, c in zip(branches, labels, strict=True) if b == v] for v in set(branches)]
    return entropy(labels) - sum(len(part) / len(labels) * entropy(part) for part in parts)


def branch(value, threshold):
    return value if threshold is None or value is None else value > threshold


def tests(rows, continuous):
    """Each (column, threshold) that tells some rows apart, in the order in which ties are won."""
    for column, values in enumerate(zip(*rows, strict=True)):
        cuts = [None]
        if column in continuous:
            known = sorted(set(values) - {None})
            cuts = [-inf, *((a + b) / 2 for a, b in pairwise(known))]
        for cut in cuts:
            if len({branch(value, cut) for value in values}) > 1:
                yield column, cut


def id3(rows, labels, continuous=(), max_depth=None, ranking=None):
    """A node as a dict. A missing value is None; `ranking` has the parent's classes, best first."""
    counts = Counter(labels)
    ranking = sorted(ranking or sorted(counts), key=lambda label: -counts[label])
    node = {"label": ranking[0], "counts": counts, "children": {}, "ambiguous": False}
    if len(counts) == 1 or max_depth == 0:
        return node
    gains = {
        (column, cut): gain([branch(row[column], cut) for row in rows], labels)
        for column, cut in tests(rows, continuous)
    }
    best = [test for test, value in gains.items() if value >= max(gains.values()) - 1e-12]
    if not best:
        return node | {"ambiguous": counts[ranking[0]] == counts[ranking[1]]}
    column, cut = node["test"] = best[0]
    node["ambiguous"] = len(best) > 1 or gains[best[0]] < 1e-6
    for value in {branch(row[column], cut) for row in rows}:
        part = [i for i, row in enumerate(rows) if branch(row[column], cut) == value]
        node["children"][value] = id3(
            [rows[i] for i in part],
            [labels[i] for i in part],
            continuous,
            None if max_depth is None else max_depth - 1,
            ranking,
        )
    return node


def path(node, row):
    """The nodes that a row passes."""
    while node:
        yield node
        column, cut = node.get("test", (0, None))
        node = node["children"].get(branch(row[column], cut))
