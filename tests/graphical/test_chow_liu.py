import numpy as np
import pandas as pd
import pytest
from scene_examples import all_scenes, full_tables, random_tree
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import softmax
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import reprolib as rl
from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.inputs.arrays import as_floats
from reprolib.textbook import chow_liu, sum_product


def draw(seed, size=6, rows=200):
    random = np.random.RandomState(seed)
    return random_tree(random, size).sample(random.random_sample((rows, size))).astype(int)


def undirected(tree):
    return set(map(frozenset, tree.edges_))


@pytest.mark.parametrize("seed", range(16))
def test_inference_equals_enumeration(seed):
    size = 1 + seed % 8
    tree = rl.ChowLiuTree(root=seed % size).fit(draw(seed, size))
    scenes, joint = all_scenes(tree.distribution_)
    log_ratio = np.random.RandomState(seed).normal(0, [[0.5], [3], [30], [1e4]] * 5, (20, size))
    posterior = softmax(np.log(joint) + log_ratio @ scenes.T, axis=1)
    np.testing.assert_allclose(tree.marginals(log_ratio), posterior @ scenes, rtol=0, atol=1e-11)
    np.testing.assert_array_equal(tree.map(log_ratio), scenes[posterior.argmax(axis=1)])
    np.testing.assert_allclose(tree.score_samples(scenes), np.log(joint))
    assert joint.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(4))
def test_the_tree_is_the_maximum_spanning_tree_of_mutual_information(seed):
    X = draw(seed, 7)
    information = np.array([[mutual_info_score(a, b) for a in X.T] for b in X.T])
    tree = rl.ChowLiuTree().fit(X)
    np.testing.assert_allclose(tree.mutual_information_, information, atol=1e-12)
    best = minimum_spanning_tree(np.triu(1 - information, 1))
    assert undirected(tree) == set(map(frozenset, zip(*best.nonzero(), strict=True)))


@pytest.mark.parametrize("seed", range(4))
def test_the_tuned_code_equals_the_textbook(seed):
    X, log_ratio = draw(seed, 20, 500), np.random.RandomState(seed).normal(0, 3, 20)
    tree = rl.ChowLiuTree(root=seed, smoothing=1 + seed).fit(X)
    information = chow_liu.mutual_information(X)
    parents = chow_liu.spanning_tree(information, root=seed)
    tables = chow_liu.conditionals(X, parents, smoothing=1 + seed)
    likelihood = np.column_stack([np.ones(20), np.exp(log_ratio)])
    np.testing.assert_allclose(tree.mutual_information_, information, atol=1e-12)
    np.testing.assert_array_equal(tree.parents_, parents)
    np.testing.assert_allclose(full_tables(tree.conditionals_), tables)
    expected = sum_product.marginals(parents, tables, likelihood)[:, 1]
    np.testing.assert_allclose(tree.marginals(log_ratio), expected)


def test_counts_are_smoothed_and_span_several_blocks():
    X = np.repeat([[1, 1], [1, 0], [0, 0]], [30_000, 10_001, 7], axis=0)
    root = 40_002 / 40_010
    expected = [[root, root], [0.5 / 8, 30_000.5 / 40_002]]
    np.testing.assert_allclose(rl.ChowLiuTree().fit(X).conditionals_, expected, rtol=1e-14)


def test_the_root_changes_neither_edges_nor_probabilities_even_among_ties():
    X = draw(0, 3)[:, [0, 1, 2, 0, 0, 1]]
    trees = [rl.ChowLiuTree(root).fit(X) for root in range(6)]
    for root, tree in enumerate(trees):
        assert tree.edges_[0][0] == root
        assert undirected(tree) == undirected(trees[0])
        np.testing.assert_allclose(tree.score_samples(draw(1)), trees[0].score_samples(draw(1)))


@pytest.mark.parametrize("value", [0, 1])
def test_a_constant_column_is_a_leaf_and_displaces_no_edge(value):
    X = draw(3)
    tree = rl.ChowLiuTree().fit(np.column_stack([np.full(len(X), value), X]))
    real = {frozenset(node - 1 for node in edge) for edge in tree.edges_ if 0 not in edge}
    assert len(tree.edges_) == 6
    assert real == undirected(rl.ChowLiuTree().fit(X))
    assert tree.marginals(np.zeros(7))[0] == pytest.approx(value, abs=0.01)


def test_all_constant_columns_still_span():
    assert rl.ChowLiuTree().fit([[0, 1, 0]]).edges_ == [(0, 1), (0, 2)]


def test_a_chain_of_2000_classes():
    size = 2000
    chance = np.tile([0.1, 0.9], (size, 1))
    chance[0] = 0.5
    chain = BinaryTree(np.arange(size) - 1, np.arange(size), chance)
    tree = rl.ChowLiuTree().fit(chain.sample(np.random.RandomState(0).rand(1500, size)))
    assert tree.edges_ == [(node, node + 1) for node in range(size - 1)]

    evidence = np.zeros((2, size))
    evidence[0, -1], evidence[1] = np.inf, np.resize([1e4, -1e4], size)
    np.testing.assert_allclose(
        chain.marginals(evidence)[0, ::-1], 0.5 + 0.5 * 0.8 ** np.arange(size)
    )
    np.testing.assert_array_equal(tree.marginals(evidence)[1], evidence[1] > 0)
    np.testing.assert_array_equal(tree.map(evidence)[1], evidence[1] > 0)


def test_samples_follow_the_distribution():
    tree = rl.ChowLiuTree(root=2).fit(draw(5, 4))
    shares = np.bincount(tree.sample(100_000, random_state=0) @ [8, 4, 2, 1], minlength=16) / 1e5
    np.testing.assert_allclose(shares, all_scenes(tree.distribution_)[1], atol=0.005)


def test_a_large_batch_equals_its_rows():
    tree, evidence = rl.ChowLiuTree().fit(draw(0)), np.random.RandomState(0).normal(size=(9, 6))
    rows = np.tile([tree.marginals(row) for row in evidence], (1000, 1))
    np.testing.assert_allclose(tree.marginals(np.tile(evidence, (1000, 1))), rows, rtol=1e-13)


def test_a_tie_is_absent():
    assert rl.ChowLiuTree().fit([[0], [1]]).map([0]).tolist() == [0]


def test_names_signs_and_columns_in_another_order():
    table = pd.DataFrame(
        [[1, 1, 0]] * 5 + [[0, 1, 0]] * 3 + [[0, 0, 1]] * 8, columns=["tap", "sink", "road"]
    )
    table.loc[15, "tap"] = 1
    tree = rl.ChowLiuTree(root="road").fit(table.astype("boolean"))
    edges = tree.edge_table()[["parent", "child", "sign"]].to_numpy().tolist()
    assert edges == [["road", "sink", -1], ["sink", "tap", 1]]
    assert list(tree.descendants("road")) == ["tap", "sink"]
    evidence = pd.DataFrame({"road": [1.0], "tap": [2.0], "sink": [3.0]})
    np.testing.assert_array_equal(tree.marginals(evidence), tree.marginals([[2, 3, 1]]))
    assert tree.score(table[["road", "tap", "sink"]]) == tree.score(table)
    with pytest.raises(ValueError, match="raod"):
        tree.marginals(evidence.rename(columns={"road": "raod"}))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda t: t.fit([[0, 1], [2, 0]]), "0 or 1.*found 2 in row 1 of column 0"),
        (lambda t: t.fit(pd.DataFrame({"a": [0.0, None]})), "nan in row 1 of column 'a'"),
        (lambda t: t.fit(pd.DataFrame({"a": [1, None]}, dtype="Int8")), "0 or 1"),
        (lambda t: t.fit([["yes", "no"]]), "found 'yes'"),
        (lambda t: t.set_params(root=5).fit([[0, 1]]), "out of range"),
        (lambda t: t.set_params(smoothing=0).fit([[0, 1]]), "smoothing"),
        (lambda t: t.set_params(smoothing=1e-30).fit([[0, 1]]), "lost in rounding"),
        (lambda t: t.marginals([[0, 0, 0]]), "must have 2 columns"),
        (lambda t: t.map([0, np.nan]), "NaN"),
        (lambda t: t.sample(-1), "n_samples"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(rl.ChowLiuTree().fit([[0, 1], [1, 0]]))


def test_a_grid_search_scores_by_likelihood():
    search = GridSearchCV(rl.ChowLiuTree(), {"smoothing": [1000, 0.5]}).fit(draw(0))
    assert search.best_params_ == {"smoothing": 0.5}


def test_scikit_learns_checks(monkeypatch):
    # The checks feed real numbers, which the tree refuses; here they are cut into 0 and 1.
    def cut(table):
        return as_floats(table.to_numpy().astype(float), "X", (2,)) > 0.5

    monkeypatch.setattr("reprolib.graphical.chow_liu.as_presence", cut)
    check_estimator(rl.ChowLiuTree(), on_skip=None)


def test_evidence_under_almost_the_right_names_is_not_matched_by_position():
    tree = rl.ChowLiuTree().fit(pd.DataFrame({"cat": [0, 1], "dog": [1, 0]}))
    with pytest.raises(ValueError, match="differ from the fitted"):
        tree.marginals(pd.DataFrame([{"Dog": 5.0, "Cat": -5.0}]))
