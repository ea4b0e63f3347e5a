"""Trees, drawn from left to right so that long labels and many leaves stay readable."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from reprolib.plots.style import BLUE, GREY, VERMILION, canvas, legend_above

_EDGES = {0: (GREY, "-", None), 1: (BLUE, "-", "positive"), -1: (VERMILION, "--", "negative")}


def _layout(parents: Sequence[int]) -> tuple[list[int], list[float]]:
    """Each node's depth and height: leaves on consecutive lines, a parent amid its children."""
    children: dict[int, list[int]] = {node: [] for node in range(-1, len(parents))}
    for node, parent in enumerate(parents):
        children[parent].append(node)
    depth, height = [0] * len(parents), [0.0] * len(parents)
    visited, waiting, leaves = [], children[-1][::-1], 0
    while waiting:
        visited.append(node := waiting.pop())
        waiting += children[node][::-1]
        depth[node] = 0 if parents[node] < 0 else depth[parents[node]] + 1
        if not children[node]:
            height[node], leaves = leaves, leaves + 1
    for node in reversed(visited):
        if children[node]:
            height[node] = (height[children[node][0]] + height[children[node][-1]]) / 2
    return depth, height


def tree(
    parents: Sequence[int],
    labels: Sequence[str],
    edge_labels: Sequence[str] | None = None,
    signs: Sequence[int] | None = None,
) -> Figure:
    """Draw a tree, given for each node its parent's position (-1 for the root) and its label.

    `edge_labels` and `signs` (1, -1 or 0) describe the edge that leads to each node.
    """
    depth, height = _layout(parents)
    lines = max(label.count("\n") + 1 for label in labels)
    inches = min(0.6 + (0.12 + 0.17 * lines) * (max(height) + 1), 60)
    with canvas(height=inches) as (figure, (axes,)):
        size = 9 if max(depth) < 6 else 7.5
        in_legend = set()
        for node, parent in enumerate(parents):
            x, y = depth[node], height[node]
            box = {
                "boxstyle": "round,pad=0.25",
                "facecolor": "#eef4f9",
                "edgecolor": GREY,
                "lw": 0.6,
            }
            axes.text(x, y, labels[node], ha="center", va="center", size=size, bbox=box)
            if parent < 0:
                continue
            sign = int(signs[node]) if signs is not None else 0
            colour, dashes, meaning = _EDGES[sign]
            label = None if sign in in_legend else meaning
            in_legend.add(sign)
            axes.plot([x - 1, x - 1], [height[parent], y], color=GREY, lw=0.8)
            axes.plot(
                [x - 1, x], [y, y], dashes, color=colour, lw=1.6 if sign else 0.8, label=label
            )
            if edge_labels is not None:
                axes.text(
                    x - 0.5,
                    y - 0.06,
                    edge_labels[node],
                    ha="center",
                    va="bottom",
                    size=size - 1,
                    color=GREY,
                )
        axes.set(xlim=(-0.45, max(depth) + 0.45), ylim=(max(height) + 0.6, -0.7))
        axes.set_axis_off()
        legend_above(figure, axes, least=1)
    return figure
