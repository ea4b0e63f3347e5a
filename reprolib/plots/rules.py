"""A classifier's rules, drawn as the tree that they came from."""

from collections.abc import Iterable
from textwrap import fill

from matplotlib.figure import Figure

from reprolib.plots.trees import tree
from reprolib.trees.rules import Condition, Rule, column_label

MOST_LEAVES = 200
_LINE = 16  # a longer name is wrapped, lest it hide the edge beside it


def rule_tree(rules: Iterable[Rule]) -> Figure:
    """Draw ``model.rules()``: columns at the nodes, tests on the edges, classes at the leaves."""
    leaves = list(rules)
    if len(leaves) > MOST_LEAVES:
        raise ValueError(
            f"{len(leaves):,} leaves are too many to draw, and {MOST_LEAVES} is the limit; "
            "fit with a smaller max_depth"
        )
    parents, labels, edges = [-1], [""], [""]
    children: dict[tuple[int, Condition], int] = {}
    for rule in leaves:
        node = 0
        for condition in rule.conditions:
            name = column_label(condition.column)
            labels[node] = fill(name, max(_LINE, len(name) * 2 // 3))
            if (node, condition) not in children:
                children[node, condition] = len(parents)
                parents.append(node)
                labels.append("")
                edges.append(condition.test.removeprefix("= ").removeprefix("is "))
            node = children[node, condition]
        labels[node] = f"{rule.label}\n{rule.correct} of {rule.rows}"
    return tree(parents, labels, edges)
