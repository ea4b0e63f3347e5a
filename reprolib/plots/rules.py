"""A classifier's rules, drawn as the tree that they came from."""

from collections.abc import Iterable

from matplotlib.figure import Figure

from reprolib.plots.trees import tree
from reprolib.trees.rules import Condition, Rule, column_label

MOST_LEAVES = 200


def rule_tree(rules: Iterable[Rule]) -> Figure:
    """Draw a fitted tree: columns at the nodes, tests on the edges, classes at the leaves.

    Parameters
    ----------
    rules : iterable of Rule
        The result of a classifier's ``rules()``, with at most `MOST_LEAVES` rules.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.plots.rules import rule_tree
    >>> model = rl.ID3Classifier().fit(*rl.load_dataset("weather_nominal"))
    >>> rule_tree(model.rules()).axes[0].texts[0].get_text()
    'outlook'
    """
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
    return tree(parents, labels, edges)
