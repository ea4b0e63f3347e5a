"""Learning the Chow-Liu tree, and its marginals, beside pgmpy, pomegranate and pyAgrum.

python benchmarks/scenes.py    what context adds on yeast, and costs where there is none to find
"""

import numpy as np
import pandas as pd
from harness import Job
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reprolib as rl
from reprolib.evaluation.intervals import interval
from reprolib.graphical.belief_propagation import BinaryTree

CLASSES, IMAGES, PEER_IMAGES = 100, 4000, 40


def random_presence(rows, classes):
    random = np.random.RandomState(0)
    parents = np.array([-1, *(random.randint(child) for child in range(1, classes))])
    chance = random.uniform(0.05, 0.95, (classes, 2))
    chance[0] = 0.5
    tree = BinaryTree(parents, np.arange(classes), chance)
    return tree.sample(random.random_sample((rows, classes))).astype(np.int64)


def pgmpy_edges(presence):
    from pgmpy.estimators import TreeSearch

    search = TreeSearch(pd.DataFrame(presence), root_node=0, n_jobs=1)
    return search.estimate(estimator_type="chow-liu", show_progress=False).edges()


def pomegranate_edges(presence):
    import torch
    from pomegranate.bayesian_network import BayesianNetwork

    torch.set_num_threads(1)
    parents = BayesianNetwork(algorithm="chow-liu").fit(presence)._parents
    return [(int(parent), child) for child, some in enumerate(parents) for parent in some]


def pyagrum_marginals(tree, log_ratio):
    import pyagrum

    network, classes = pyagrum.BayesNet(), range(len(tree.parents_))
    for node in classes:
        network.add(f"b{node}", 2)
    for parent, child in tree.edges_:
        network.addArc(parent, child)
    for node, (without, given) in enumerate(tree.conditionals_.tolist()):
        table = [1 - without, without, 1 - given, given]
        network.cpt(node).fillWith(table if tree.parents_[node] >= 0 else table[:2])
    engine, rows = pyagrum.LazyPropagation(network), []
    engine.setNumberOfThreads(1)
    for node in classes:
        engine.addEvidence(node, [1.0, 1.0])
    for ratios in np.exp(log_ratio).tolist():
        for node in classes:
            engine.chgEvidence(node, [1.0, ratios[node]])
        engine.makeInference()
        rows.append([engine.posterior(node)[1] for node in classes])
    return np.array(rows)


def same_edges(ours, theirs):
    extra = set(map(frozenset, theirs)) ^ set(map(frozenset, ours))
    return f"{len(extra)} edges are in one tree only" if extra else "equal"


def same_marginals(ours, theirs):
    gap = np.abs(ours[: len(theirs)] - theirs).max()
    return "equal" if gap < 1e-12 else f"apart by {gap:.1e}"


def jobs():
    presence = random_presence(10_000, CLASSES)
    # The goal is set against pgmpy; pomegranate is the fastest peer, and has only to be beaten.
    for peer, goal, edges in (("pgmpy", 300, pgmpy_edges), ("pomegranate", 1, pomegranate_edges)):
        yield Job(
            "ChowLiuTree.fit, 10,000 x 100",
            peer,
            goal,
            lambda: rl.ChowLiuTree().fit(presence).edges_,
            lambda edges=edges: edges(presence),
            same_edges,
        )
    tree = rl.ChowLiuTree().fit(presence)
    log_ratio = np.random.RandomState(1).normal(0, 2, (IMAGES, CLASSES))
    yield Job(
        "marginals, 100 classes, 4,000 images",
        "pyAgrum",
        500,
        lambda: tree.marginals(log_ratio),
        lambda: pyagrum_marginals(tree, log_ratio[:PEER_IMAGES]),
        same_marginals,
        peer_share=PEER_IMAGES / IMAGES,
    )


def gains(presence, scores, truth, later):
    """For each class, the points of presence AP that each model adds to the scores."""
    before, found = rl.presence_precision(truth, later), {}
    for name, calibrate in (("the source's model", False), ("our default", True)):
        model = rl.TreeContextModel(calibrate=calibrate).fit(presence, scores)
        found[name] = 100 * (rl.presence_precision(truth, model.predict_proba(later)) - before)
    return pd.DataFrame(found)


def on_yeast():
    """Ridge regressions in five folds. A row for each label."""
    X, y = (table.to_numpy() for table in rl.load_dataset("yeast_multilabel"))
    ridge, folds = make_pipeline(StandardScaler(), Ridge(100)), []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        scores = cross_val_predict(ridge, X[train], y[train])
        later = ridge.fit(X[train], y[train]).predict(X[test])
        folds.append(gains(y[train], scores, y[test], later))
    return sum(folds) / len(folds)


def without_context(rows, seeds=30):
    """Fourteen independent labels with independent errors. A row for each seed."""
    means = []
    for random in map(np.random.RandomState, range(seeds)):
        presence = random.rand(rows + 2000, 14) < 0.3
        scores = presence + random.normal(size=presence.shape)
        means.append(gains(presence[:rows], scores[:rows], presence[rows:], scores[rows:]).mean())
    return pd.DataFrame(means)


if __name__ == "__main__":
    results = {"yeast": on_yeast()}
    results |= {f"independent labels, {n} training rows": without_context(n) for n in (30, 400)}
    table = {name: found.apply(lambda c: f"{interval(c):+.2f}") for name, found in results.items()}
    print(pd.DataFrame(table).T.to_markdown(disable_numparse=True))
