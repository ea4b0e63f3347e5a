import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import reprolib as rl
from reprolib.plots.rules import rule_tree
from reprolib.plots.style import WIDTH
from reprolib.textbook import id3 as textbook
from reprolib.trees import _few_values, _many_values, splits


def random_table(random, rows, kinds, unseen=0):
    """Text columns with so many values, or numbers for a negative kind; some are missing."""
    columns = {}
    for place, kind in enumerate(kinds):
        if kind > 0:
            column = pd.Series(random.randint(kind + unseen, size=rows)).astype(str).astype(object)
        else:
            column = pd.Series(random.randint(-kind, size=rows) / 4 + unseen / 8)
        columns[f"c{place}"] = column.mask(random.random_sample(rows) < random.choice([0, 0.2]))
    return pd.DataFrame(columns)


def answers(column, cut):
    """A column as the textbook takes it: text, with a value of its own for a missing one."""
    text = column if cut is None else column > cut
    return np.where(pd.isna(column), "missing", text.astype(str))


def questions(X):
    """Each column and cut that tells some rows apart, in the order in which ties are won."""
    for name, column in X.items():
        cuts = [None]
        if column.dtype == float:
            known = np.unique(column[~np.isnan(column)])
            cuts = [-np.inf, *((low + high) / 2 for low, high in pairwise(known))]
        yield from ((name, cut) for cut in cuts if len(set(answers(column, cut))) > 1)


def arrays(table):
    return {name: column.to_numpy() for name, column in table.items()}


def meets(condition, column):
    if condition.operator in ("is missing", "is known"):
        return pd.isna(column) == (condition.operator == "is missing")
    if condition.operator == "=":
        return column == condition.value
    return column > condition.value if condition.operator == ">" else column <= condition.value


@pytest.fixture(params=["as they are", "tiny"])
def batches(request, monkeypatch):
    if request.param == "tiny":
        monkeypatch.setattr(splits, "_BATCH_ROWS", 16)
        monkeypatch.setattr(_few_values, "ROW_BYTES", 16)
        monkeypatch.setattr(_many_values, "SORTED_AT_ONCE", 64)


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


@pytest.mark.parametrize("kind", [-40, -17, -16, -3, -1, 1, 2, 3, 7, 15, 16, 200])
def test_information_gain_is_the_textbooks(kind):
    random = np.random.RandomState(abs(kind))
    for rows in (1, 5, 255, 256, 1500):
        table, y = random_table(random, rows, [kind]), random.randint(3, size=rows)
        X = arrays(table)
        gains = [textbook.gain(answers(X["c0"], cut), y) for _, cut in questions(X)]
        best = max(gains, default=0)
        assert rl.information_gain(table["c0"], y) == pytest.approx(best, abs=1e-12)
        assert rl.entropy(y) == pytest.approx(textbook.entropy(y), abs=1e-12)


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


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_on_categories_is_the_textbooks(seed, batches):
    random = np.random.RandomState(seed)
    kinds = random.choice([1, 2, 2, 3, 4, 7, 20], size=random.randint(1, 7))
    rows = random.choice([8, 60, 600], p=[0.2, 0.6, 0.2])
    table, y = random_table(random, rows, kinds), random.randint(random.randint(2, 5), size=rows)
    X = {name: answers(column, None) for name, column in arrays(table).items()}
    root = textbook.id3(X, y, {name: np.unique(X[name]) for name in X}, sorted(set(y)))

    later = pd.concat([table, random_table(random, 200, kinds, unseen=1)])
    expected = [textbook.classify(root, row) for row in later.fillna("missing").to_dict("records")]
    assert rl.ID3Classifier().fit(table, y).predict(later).tolist() == expected


@pytest.mark.parametrize("seed", range(16))
def test_every_node_asks_the_question_of_greatest_textbook_gain(seed, batches):
    random = np.random.RandomState(seed)
    kinds = random.choice([-60, -20, -12, -2, 2, 3, 20], size=random.randint(1, 5))
    rows, depth = (600, 2) if seed % 4 == 0 else (random.choice([8, 50]), None)
    table, y = random_table(random, rows, kinds), random.randint(random.choice([2, 26]), size=rows)
    model = rl.ID3Classifier(max_depth=depth).fit(table, y)
    later = pd.concat([table, random_table(random, 200, kinds, unseen=1)])
    expected = np.empty((len(later), len(model.classes_)))

    def check(rules, level, X, y, arrived):
        counts = (y[:, None] == model.classes_).sum(axis=0)
        expected[arrived] = counts / len(y)  # a child overwrites this for the rows that it takes
        asked = list(questions(X)) if len(set(y)) > 1 and level != depth else []
        if not asked:
            (leaf,) = rules
            assert (len(leaf.conditions), list(leaf.counts.values())) == (level, counts.tolist())
            return
        options = {question: answers(X[question[0]], question[1]) for question in asked}
        name, cut = textbook.best_attribute(options, y, asked)
        branches = {rule.conditions[level] for rule in rules}
        assert len(branches) == len(set(options[name, cut]))
        for branch in branches:
            assert branch.column == name
            assert branch.operator not in ("<=", ">") or branch.value == cut
            taken = meets(branch, X[name])
            check(
                [rule for rule in rules if rule.conditions[level] == branch],
                level + 1,
                {name: column[taken] for name, column in X.items()},
                y[taken],
                arrived & meets(branch, later[name].to_numpy()),
            )

    check(model.rules(), 0, arrays(table), y, np.ones(len(later), dtype=bool))
    shares = model.predict_proba(later)
    assert shares == pytest.approx(expected, abs=1e-8)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(later)).all()


def test_counts_and_sort_keys_do_not_overflow():
    random = np.random.RandomState(0)
    y = random.randint(2, size=140_000)
    X = np.column_stack([y ^ (random.random_sample(len(y)) < 0.01), random.random_sample(len(y))])
    rules = rl.ID3Classifier(max_depth=1).fit(X, y).rules()
    assert [rule.premise for rule in rules] == ["x0 <= 0.5", "x0 > 0.5"]

    # Thousands of nodes, of ranks and of classes need keys of more than 32 bits.
    group, value = np.arange(6000) // 3, random.permutation(6000).astype(float)
    highest = value == value.reshape(-1, 3).max(axis=1).repeat(3)
    X = pd.DataFrame({"group": group.astype(str), "value": value})
    rules = rl.ID3Classifier().fit(X, group % 300 * 2 + highest).rules()
    assert sorted((rule.rows, rule.correct) for rule in rules) == [(1, 1)] * 2000 + [(2, 2)] * 2000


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


@pytest.mark.parametrize("dtype", [int, np.uint8, "Int64", object])
def test_an_unseen_integer_takes_the_nearest_branch(dtype):
    seen = np.array([1, 2, 3, 4, 5, 8, 12]).repeat(3)
    X = pd.DataFrame({"kind": "k", "visits": pd.Series(seen).astype(dtype)})
    model = rl.ID3Classifier().fit(X, np.select([seen == 1, seen == 8, seen == 12], [1, 2, 3]))
    for later, expected in [
        ([0, -5, 6, 7, 10, 11, 13, 10**18], [1, 1, 0, 2, 2, 3, 3, 3]),
        ([1.4, 1.6, 1e300, np.nan], [1, 0, 3, 0]),
        (["13", "8", None], [3, 2, 0]),
    ]:
        assert model.predict(pd.DataFrame({"kind": "k", "visits": later})).tolist() == expected


def test_an_integer_that_one_node_did_not_see_goes_on_down_the_tree():
    rows = [["a", n, k, "no"] for n in range(8) for k in (0, 1)] * 4
    rows += [["b", n, k, "low"] for n in (0, 1, 2) for k in (0, 5)]
    rows += [["b", 4, 0, "high"], ["b", 4, 5, "higher"], ["b", None, 0, "blank"]]
    table = pd.DataFrame(rows, dtype=object)
    model = rl.ID3Classifier().fit(table[[0, 1, 2]], table[3])
    later = pd.DataFrame([["b", 7, 1], ["b", 7, 4], ["b", 3, 5], ["b", None, 9]], dtype=object)
    assert model.predict(later).tolist() == ["high", "higher", "low", "blank"]


def test_integers_that_are_declared_categories_have_no_order():
    X, y = pd.DataFrame({"code": range(8)}), np.arange(8) == 7
    later = pd.DataFrame({"code": [8]})
    assert rl.ID3Classifier().fit(X, y).predict(later)[0]
    assert not rl.ID3Classifier(categorical="all").fit(X, y).predict(later)[0]
    assert not rl.ID3Classifier().fit(X.astype("category"), y).predict(later)[0]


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


@pytest.mark.parametrize(("name", "depth"), [("weather_nominal", 2), ("voting", 2), ("wdbc", 3)])
def test_a_drawing_fits_a_phone_and_no_text_covers_another(name, depth):
    figure = rule_tree(rl.ID3Classifier(depth).fit(*rl.load_dataset(name)).rules())
    figure.draw_without_rendering()
    extents = [text.get_window_extent() for text in figure.axes[0].texts]
    assert figure.get_figwidth() < 1.2 * WIDTH
    assert all(figure.bbox.x0 <= box.x0 and box.x1 <= figure.bbox.x1 for box in extents)
    assert all(box.count_overlaps(extents) == 1 for box in extents)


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
