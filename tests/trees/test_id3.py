import pickle

import numpy as np
import pandas as pd
import pytest
import slow_trees
from sklearn.utils.estimator_checks import parametrize_with_checks

import reprolib as rl
from reprolib.plots.rules import rule_tree
from reprolib.trees import growth, splits


def random_table(random, rows, kinds, unseen=0):
    """Text columns with so many values, and continuous ones for a kind of 0; some are missing."""
    columns = {}
    for place, kind in enumerate(kinds):
        if kind:
            column = pd.Series(random.randint(kind + unseen, size=rows)).astype(str).astype(object)
        else:
            column = pd.Series(random.randint(12, size=rows) / 4 + unseen / 8)
        columns[f"c{place}"] = column.mask(random.random_sample(rows) < random.choice([0, 0.2]))
    return pd.DataFrame(columns)


def as_rows(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def meets(condition, value):
    if pd.isna(value) or condition.operator in ("is missing", "is known"):
        return condition.operator == ("is missing" if pd.isna(value) else "is known")
    if condition.operator == "=":
        return value == condition.value
    return (value > condition.value) == (condition.operator == ">")


def test_the_weather_table_gives_quinlans_gains_and_tree():
    X, y = rl.load_dataset("weather_nominal")
    assert round(rl.entropy(y), 3) == 0.940
    assert [round(rl.information_gain(X[name], y), 3) for name in X] == [0.247, 0.029, 0.152, 0.048]
    assert str(rl.ID3Classifier().fit(X, y).rules()).splitlines() == [
        "if outlook = overcast then yes (4 of 4)",
        "if outlook = rainy and windy = False then yes (3 of 3)",
        "if outlook = rainy and windy = True then no (2 of 2)",
        "if outlook = sunny and humidity = high then no (3 of 3)",
        "if outlook = sunny and humidity = normal then yes (2 of 2)",
    ]


@pytest.mark.parametrize("kind", [0, 1, 2, 3, 7, 15, 16, 200])
def test_information_gain_is_the_textbooks(kind):
    random = np.random.RandomState(kind)
    for rows in (1, 5, 255, 256, 1500):
        table, y = random_table(random, rows, [kind]), random.randint(3, size=rows).tolist()
        cells = as_rows(table)
        gains = [
            slow_trees.gain([slow_trees.branch(value, cut) for (value,) in cells], y)
            for _, cut in slow_trees.tests(cells, [] if kind else [0])
        ]
        assert rl.information_gain(table["c0"], y) == pytest.approx(
            max(gains, default=0), abs=1e-12
        )


def test_information_gain_takes_any_column():
    y = list("aabb")
    for column in (
        [1, 1, 2, 2],
        np.array(y),
        pd.Categorical(y),
        pd.Series(y, [9, 3, 1, 0]),
        range(4),
    ):
        assert rl.information_gain(column, y) == 1
    assert rl.information_gain([1, 3, 2, 4], y, categorical=False) < 1
    with pytest.raises(ValueError, match="3 values for 4 rows"):
        rl.information_gain(y, y[:3])
    with pytest.raises(ValueError, match="one value a row"):
        rl.information_gain([[1, 2]] * 4, y)
    with pytest.raises(ValueError, match="no labels"):
        rl.entropy([])


@pytest.mark.parametrize("seed", range(40))
def test_the_tree_is_the_textbooks(seed, monkeypatch):
    if seed % 2:  # many batches, banks and blocks
        monkeypatch.setattr(growth, "_BATCH_ROWS", 16)
        monkeypatch.setattr(splits, "_BANK_BYTES", 16)
        monkeypatch.setattr(splits, "_SORTED_AT_ONCE", 64)
    random = np.random.RandomState(seed)
    kinds = random.choice([0, 0, 1, 2, 2, 3, 4, 7, 20], size=random.randint(1, 7))
    rows, depth = random.choice([8, 60, 600], p=[0.2, 0.6, 0.2]), random.choice([None, None, 2])
    X, y = random_table(random, rows, kinds), random.randint(random.randint(2, 5), size=rows)
    model = rl.ID3Classifier(max_depth=depth).fit(X, y)
    root = slow_trees.id3(as_rows(X), y.tolist(), np.flatnonzero(kinds == 0), depth)

    later = pd.concat([X, random_table(random, 200, kinds, unseen=1)])
    ends = [[*slow_trees.path(root, row)][-1] for row in as_rows(later)]
    counts = np.array([[end["counts"][label] for label in model.classes_] for end in ends])
    shares = model.predict_proba(later)
    assert model.predict(later).tolist() == [end["label"] for end in ends]
    assert shares == pytest.approx(counts / counts.sum(axis=1, keepdims=True), abs=1e-8)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(later)).all()

    rules = model.rules()
    assert sum(rule.rows for rule in rules) == rows
    for row, end in zip(X.to_dict("records")[:30], ends, strict=False):
        (rule,) = (r for r in rules if all(meets(c, row[c.column]) for c in r.conditions))
        assert rule.label == end["label"]
        assert {label: n for label, n in rule.counts.items() if n} == end["counts"]


def test_a_gain_of_zero_does_not_stop_growth_and_a_constant_column_is_never_tested():
    X = pd.DataFrame({"same": ["k"] * 4, "a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    rules = rl.ID3Classifier().fit(X, [0, 1, 1, 0]).rules()
    assert {tuple(c.column for c in rule.conditions) for rule in rules} == {("a", "b")}


def test_a_tied_leaf_follows_its_parent():
    for common, rare in ("ab", "ba"):
        model = rl.ID3Classifier().fit([[0], [0], [1]], [common, rare, common])
        assert model.predict([[0]]) == [common]


@pytest.mark.parametrize(
    ("X", "y", "text"),
    [
        ([["a", 1.5]], ["only"], "always only (1 of 1)"),
        ([["a"], ["b"]], [7, 7], "always 7 (2 of 2)"),
        ([[1.0, None]] * 3, [False, True, True], "always True (2 of 3)"),
        ([[np.nan]] * 2, [1, 0], "always 0 (1 of 2)"),
    ],
)
def test_a_table_with_nothing_to_split_gives_one_leaf(X, y, text):
    model = rl.ID3Classifier().fit(X, y)
    assert str(model.rules()) == text
    assert str(model.predict(X)[0]) == text.split()[1]
    assert len(rule_tree(model.rules()).axes[0].texts) == 1


def test_a_tree_deeper_than_pythons_stack_is_grown_read_and_pickled():
    X, y = np.arange(1100.0)[:, None], np.arange(1100) % 2
    model = pickle.loads(pickle.dumps(rl.ID3Classifier().fit(X, y)))
    assert (model.predict(X) == y).all()
    assert max(len(rule.conditions) for rule in model.rules()) > 1000
    with pytest.raises(ValueError, match="max_depth"):
        rule_tree(model.rules())


def test_hundreds_of_columns_are_all_used():
    X, y = np.eye(301, 300, dtype=bool), np.arange(301) == 300
    model = rl.ID3Classifier().fit(X, y)
    assert (model.predict(X) == y).all()
    assert len(model.rules()) == 301


def test_text_stays_text_and_the_table_is_unchanged():
    names = ["it's", 'a "b"', "$x^$", "晴", "nan", "", None]
    X = pd.DataFrame({"o'clock": pd.Categorical(names), "n": pd.array([1, None] * 3 + [1])})
    before = X.copy()
    model = rl.ID3Classifier().fit(X, range(7))
    assert model.predict(X.astype(object)).tolist() == list(range(7))
    assert {rule.conditions[0].value for rule in model.rules()} == set(names)
    figure = rule_tree(model.rules())
    assert {"o'clock", "$x^$", "missing"} <= {text.get_text() for text in figure.axes[0].texts}
    pd.testing.assert_frame_equal(X, before)


def test_integers_are_categories_up_to_a_limit():
    def operator(values, **options):
        model = rl.ID3Classifier(**options).fit(np.arange(values)[:, None], np.arange(values) > 2)
        return model.rules()[0].conditions[0].operator

    assert [operator(10), operator(11)] == ["=", "<="]
    assert [operator(10, categorical=[]), operator(11, categorical="all")] == ["<=", "="]
    assert operator(11, integer_categories=11) == "="


@pytest.mark.parametrize(
    "pair", [(1.0, np.nextafter(1, 2)), (np.nextafter(1, 0), 1.0), (1e308, 1.7e308), (1e9, 1e9 + 1)]
)
def test_a_threshold_separates_close_and_huge_values_even_as_printed(pair):
    X = np.array(pair)[:, None]
    model = rl.ID3Classifier().fit(X, [0, 1])
    assert model.predict(X).tolist() == [0, 1]
    assert pair[0] <= float(model.rules()[0].conditions[0].shown) < pair[1]


def test_the_drawing_has_a_node_for_each_test_and_leaf():
    rules = rl.ID3Classifier().fit(*rl.load_dataset("weather_nominal")).rules()
    boxes = [t.get_text() for t in rule_tree(rules).axes[0].texts if t.get_bbox_patch()]
    assert boxes[:4] == ["outlook", "yes\n4 of 4", "windy", "yes\n3 of 3"]
    assert len(boxes) == 8


@pytest.mark.parametrize("model", [rl.ID3Classifier(), rl.ContextTreeClassifier()], ids=repr)
def test_the_wrong_columns_are_refused(model):
    X = pd.DataFrame({"a": [0.0, 1.0], "b": [1.0, 2.0]})
    model.fit(X, [0, 1])
    for wrong, cause in [
        (X[["a"]], "missing:\n- b"),
        (X[["b", "a"]], "same order"),
        (X.assign(b=["x", "y"]), "numbers"),
        (X.assign(b=[0, np.inf]), "infinity"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.predict(wrong)


@pytest.mark.parametrize(
    "options", [{"max_depth": -1}, {"max_depth": 1.5}, {"integer_categories": None}]
)
def test_a_faulty_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rl.ID3Classifier(**options).fit([[0]], [0])


@parametrize_with_checks([rl.ID3Classifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
