"""A classifier's rules, drawn as the tree that they came from."""

from collections.abc import Iterable

from matplotlib.figure import Figure

from reprolib.plots.trees import tree
from reprolib.trees.rules import Condition, Rule, column_label

MOST_LEAVES = 200
_LETTER, _WIDEST = 0.075, 40  # in inches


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
            labels[node] = column_label(condition.column)
            if (node, condition) not in children:
                children[node, condition] = len(parents)
                parents.append(node)
                labels.append("")
                edges.append(condition.test.removeprefix("= ").removeprefix("is "))
            node = children[node, condition]
        labels[node] = f"{rule.label}\n{rule.correct} of {rule.rows}"

    figure = tree(parents, labels, edges)
    # Widen the figure until each edge's text fits beside the node that it leads to.
    letters = max(
        len(edge) + max(map(len, label.split("\n")))
        for edge, label in zip(edges, labels, strict=True)
    )
    levels = 1 + max(len(rule.conditions) for rule in leaves)
    figure.set_figwidth(max(figure.get_figwidth(), min(levels * letters * _LETTER, _WIDEST)))
    return figure
