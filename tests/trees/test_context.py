from itertools import combinations_with_replacement

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import reprolib as rl
from reprolib.evaluation.baselines import STRENGTHS, simple_cart
from reprolib.inputs.holdout import deal_folds, related_rows
from reprolib.textbook import context_chain, id3
from reprolib.trees.chains import best_interval

METHODS = ["chain", "parent", "refined"]


def mean_accuracy(fit, rows, label_noise=0.0, **wave):
    return np.mean(
        [
            fit(*rl.make_waves(rows, label_noise=label_noise, random_state=seed, **wave)).score(
                *rl.make_waves(2000, random_state=1000 + seed, **wave)
            )
            for seed in range(30)
        ]
    )


@pytest.mark.parametrize("points", [5, 7, 11])
@pytest.mark.parametrize(
    ("rows", "noise", "floor"),
    [(100, 0, 0.97), (800, 0, 0.99), (100, 0.05, 0.96), (800, 0.05, 0.985)],
)
def test_the_refined_chain_is_accurate(points, rows, noise, floor):
    assert mean_accuracy(rl.ContextTreeClassifier().fit, rows, noise, points=points) >= floor


@pytest.mark.parametrize("points", [5, 7, 11])
def test_the_refined_chain_makes_a_quarter_of_carts_errors(points):
    refined = 1 - mean_accuracy(rl.ContextTreeClassifier().fit, 100, points=points)
    assert refined <= (1 - mean_accuracy(simple_cart, 100, points=points)) / 4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "wave",
    [{"shape": "damped"}, {"shape": np.exp, "amplitude": 1e3, "tolerance": 7}, {"tolerance": 1e-6}],
)
def test_the_curve_its_scale_and_the_tolerance_change_no_prediction(method, wave):
    def predictions(**options):
        X, y = rl.make_waves(100, 7, label_noise=0.05, **options)
        later, _ = rl.make_waves(500, 7, random_state=1, **options)
        return rl.ContextTreeClassifier(method).fit(X, y).predict(later)

    assert (predictions(**wave) == predictions()).all()


@pytest.mark.parametrize("seed", range(40))
def test_the_best_interval_is_the_best_of_all(seed):
    random = np.random.RandomState(seed)
    values = np.sort(random.randint(25, size=40)).astype(float)
    labels = random.random_sample(40) < random.uniform(0.3, 0.9)
    good = np.append(labels, random.random_sample(10) < 0.2)

    def gain(low, high):
        accepted = np.append((low <= values) & (values <= high), [False] * 10)
        favours_good = good[accepted].mean() > good.mean()
        return id3.gain(accepted, good) if favours_good else 0

    low, high, found = best_interval(values, labels, good)
    best = max(gain(*ends) for ends in combinations_with_replacement(np.unique(values), 2))
    assert [found, gain(low, high)] == pytest.approx([best, best], abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_chain_takes_the_best_interval_that_keeps_every_good_row(seed):
    X, y = rl.make_waves(40, label_noise=0.1, random_state=seed)
    model = rl.ContextTreeClassifier("chain", pos_label=1).fit(X, y)
    for node, learned in enumerate(model.intervals_):
        values = X[:, node]
        edges = [-np.inf, *np.convolve(np.sort(values), [0.5, 0.5], "valid"), np.inf]
        within = {
            (low, high): (low < values) & (values < high)
            for low, high in combinations_with_replacement(edges, 2)
        }
        allowed = [ends for ends, kept in within.items() if kept[y == 1].all()]
        best = max(allowed, key=lambda ends: id3.gain(within[ends], y))
        assert learned == pytest.approx(best)
        assert model.counts_[node].tolist() == [np.sum(~within[best]), 0]
        X, y = X[within[best]], y[within[best]]


@pytest.mark.parametrize("method", ["chain", "parent"])
@pytest.mark.parametrize("seed", range(8))
def test_the_chain_is_the_textbooks(method, seed):
    X, y = rl.make_waves(20 + 30 * seed, 2 + seed, label_noise=seed % 2 / 20, random_state=seed)
    later, _ = rl.make_waves(500, 2 + seed, random_state=100)
    model = rl.ContextTreeClassifier(method, pos_label=1).fit(X, y)
    slopes = context_chain.parent_slopes(X, y == 1) * (method == "parent")
    intervals = context_chain.fit_chain(context_chain.residuals(X, slopes), y == 1)
    assert model.intervals_ == pytest.approx(intervals)
    accepted = context_chain.accepts(intervals, context_chain.residuals(later, slopes))
    assert (model.predict(later) == accepted).all()


@pytest.mark.parametrize("pos_label", [None, 1])
@pytest.mark.parametrize("spoiled", ["by outliers", "by long tails"])
@pytest.mark.parametrize("rows", [100, 1000])
def test_widening_does_not_swallow_the_other_class(rows, spoiled, pos_label):
    random = np.random.RandomState(rows)
    y, X = random.randint(2, size=rows + 1000), random.randn(rows + 1000, 3)
    X[:, -1] += 4 * y
    if spoiled == "by outliers":
        X[y.argmax(), -1], X[y.argmin(), -1] = 9999, -9999
    else:
        X = np.exp(2 * X)
    model = rl.ContextTreeClassifier(pos_label=pos_label).fit(X[:rows], y[:rows])
    assert model.score(X[rows:], y[rows:]) > 0.88


def test_refining_drops_a_wrong_label_and_widens_by_three_mean_gaps():
    X = np.array([0, 1, 2, 3, 4, 20, 21, 22, 23, -20.0])[:, None]
    y = [1, 1, 1, 1, 1, 0, 0, 0, 1, 0]
    assert rl.ContextTreeClassifier(pos_label=1).fit(X, y).intervals_.tolist() == [[-3, 7]]


def test_the_parent_reading_sees_a_fault_that_only_the_point_before_reveals():
    random = np.random.RandomState(0)
    first, y = random.uniform(-5, 5, 400), random.randint(2, size=400)
    X = np.column_stack(
        [first, 2 * first + random.uniform(-0.1, 0.1, 400) + (y == 0) * random.choice([-1, 1], 400)]
    )
    parent, chain = (rl.ContextTreeClassifier(m).fit(X[:200], y[:200]) for m in ("parent", "chain"))
    assert parent.slopes_ == pytest.approx([0, np.polyfit(*X[:200][y[:200] == 1].T, 1)[0]])
    assert parent.score(X[200:], y[200:]) > 0.95 > 0.7 > chain.score(X[200:], y[200:])
    assert parent.rules()[-1].conditions[-1].column == f"x1 - {parent.slopes_[1]:.6g} * x0"


@pytest.mark.parametrize("method", METHODS)
def test_renaming_the_labels_changes_nothing(method):
    halves = np.arange(8.0)[:, None], np.arange(8) // 4  # either class fits equally well
    for X, y in (rl.make_waves(100), rl.make_waves(30, label_noise=0.4), halves):
        later = np.vstack([X, X * 1.1 - 0.6, X + 0.03])
        expected = rl.ContextTreeClassifier(method).fit(X, y).predict(later)
        for names in map(np.array, (["z", "a"], [True, False], [-1, 5])):
            model = rl.ContextTreeClassifier(method).fit(X, names[y])
            assert (model.predict(later) == names[expected]).all()


def test_pos_label_overrides_the_choice_of_the_good_class():
    X, y = rl.make_waves(100)
    assert rl.ContextTreeClassifier().fit(X, y).pos_label_ == 1
    assert rl.ContextTreeClassifier(pos_label=0).fit(X, y).pos_label_ == 0


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_and_rules_count_the_training_rows(method):
    X, y = rl.make_waves(300, label_noise=0.05)
    model = rl.ContextTreeClassifier(method).fit(X, y)
    accepted, rules = model.predict(X) == 1, model.rules()
    expected = np.where(accepted, y[accepted].mean(), y[~accepted].mean())
    assert model.predict_proba(X)[:, 1] == pytest.approx(expected)
    assert (rules[-1].label, rules[-1].rows) == (1, accepted.sum())
    assert sum(rule.correct for rule in rules) == np.sum(accepted == y)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables_give_sensible_models(method):
    model = rl.ContextTreeClassifier(method)
    X, y = rl.make_waves(100)
    for rows in (X[:1], X):
        model.fit(rows, ["good"] * len(rows))
        assert set(model.predict(X + 9)) == {"good"}
        assert str(model.rules()) == f"always good ({len(rows)} of {len(rows)})"
    assert model.fit(np.ones((3, 2)), [0, 1, 1]).predict([[1, 1], [5, 5]]).tolist() == [1, 1]
    assert model.fit([[0], [1]], [1, 0]).predict([[0.1], [0.9]]).tolist() == [1, 0]

    expected = model.fit(X, y).predict(X + 0.01)
    padded = np.column_stack([np.full(100, 0.1), X])
    assert (model.fit(padded, y).predict(padded + 0.01) == expected).all()


def test_faulty_input_is_refused_with_its_cause():
    X, y = rl.make_waves(20)
    holed = X.copy()
    holed[3, 2] = np.nan
    for call, cause in [
        (lambda: rl.ContextTreeClassifier().fit(holed, y), r"NaN at position \[3, 2\]"),
        (lambda: rl.ContextTreeClassifier().fit(X, y).predict(holed), "NaN"),
        (lambda: rl.ContextTreeClassifier().fit(X, y).predict(X[:, :4]), "expecting 5 features"),
        (lambda: rl.ContextTreeClassifier().fit(X, np.arange(20) % 3), "3 classes"),
        (lambda: rl.ContextTreeClassifier("chains").fit(X, y), "did you mean 'chain'"),
        (lambda: rl.ContextTreeClassifier(pos_label=2).fit(X, y), "pos_label 2"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("seed", range(4))
def test_simple_cart_prunes_as_a_grid_search_would(seed):
    X, y = rl.make_waves(150 * (seed + 1), label_noise=0.05 * seed, random_state=seed)
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=0)
    folds = deal_folds(y, related_rows(X, y), 5)
    search = GridSearchCV(tree, {"ccp_alpha": STRENGTHS}, cv=folds).fit(X, y)
    assert simple_cart(X, y).ccp_alpha == search.best_params_["ccp_alpha"]


def test_copies_of_rows_do_not_stop_simple_cart_from_pruning():
    X, y = rl.make_waves(300, label_noise=0.15)
    tripled = simple_cart(np.tile(X, (3, 1)), np.tile(y, 3))
    assert tripled.get_n_leaves() <= 2 * simple_cart(X, y).get_n_leaves()


@parametrize_with_checks([rl.ContextTreeClassifier(method) for method in METHODS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
