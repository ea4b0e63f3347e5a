import dynamic_examples as slow
import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import reprolib as rl
from reprolib import HierarchicalDynamicNaiveBayes as Tree


def test_a_case_worked_by_hand_in_which_what_is_passed_decides():
    """Both chains read 1 1 1 2 2 2, and the mark is x x y x y y.

    After a 2 the next grade is 1 with probability 1/4; after a 1, with 3/5.
    The part was good, and the mark is x: good 3/5 * 3/5, poor 2/5 * 2/5, so q = (9/13, 4/13).
    p(good | A) = 4/5 and p(good | B) = 1/5, so the factors are 40/65 for A and 25/65 for B.
    The whole was B: A 1/4 * 40, B 3/4 * 25, so p(A) = 8/23, and the grade is B.
    Passing "good" alone: A 1/4 * 4/5, B 3/4 * 1/5, so p(A) = 4/7, and the grade is A.
    """
    X = pd.DataFrame({"mark": list("xxyxyy")})
    grades = pd.DataFrame({"whole": list("AAABBB"), "part": ["good"] * 3 + ["poor"] * 3})
    for passing, p, grade in [("probabilities", 8 / 23, "B"), ("grade", 4 / 7, "A")]:
        model = Tree({"part": ["mark"], "whole": ["part"]}, shape=1.0, passing=passing).fit(
            X, grades
        )
        found = model.assess(X[:1], previous={"part": "good"})
        assert found.probabilities["part"].loc[0].tolist() == pytest.approx([9 / 13, 4 / 13])
        assert found.probabilities["whole"].loc[0].tolist() == pytest.approx([p, 1 - p])
        assert found.grades.loc[0].tolist() == [grade, "good"]
        assert found.overall[0] == model.predict(X[:1], {"part": "good"})[0] == grade


def test_a_deep_tree_equals_the_reference_summed_over_each_childs_grades():
    (X, y), (later, _) = slow.series(0), slow.series(1, 6)
    grades = pd.DataFrame({"top": y, "mid": np.roll(y, 1) % 3, "low": y > 0}).astype(str)
    hierarchy = {"top": ["mid", "skewed"], "mid": ["low", "word"], "low": ["near", "flag"]}
    found = Tree(hierarchy, shape=1.0).fit(X, grades).assess(later)
    table = X.join(grades)

    beliefs = {node: {grades[node].iloc[-1]: 1} for node in hierarchy}
    for t, values in enumerate(slow.as_rows(later)):
        row = dict(zip(later, values, strict=True))
        for node, (child, leaf) in reversed(hierarchy.items()):
            labels, column = list(grades[node]), [r[0] for r in slow.as_rows(table[[child]])]
            p = slow.step(slow.as_rows(table[[leaf]]), labels, [row[leaf]], beliefs[node], [1])
            options = beliefs[child] if child in hierarchy else {row[child]: 1}
            for c in p:
                logs = [slow.log_likelihood(g, column, labels, c, 1) for g in options]
                p[c] *= np.exp(logs) @ list(options.values())
            beliefs[node] = {c: weight / sum(p.values()) for c, weight in p.items()}
            assert dict(found.probabilities[node].loc[t]) == pytest.approx(beliefs[node], abs=1e-9)


def test_new_learners_are_assessed_apart_and_without_looking_ahead():
    X, grades, groups = rl.make_learners(60, missing=0.1)
    model = Tree(shape="per_attribute").fit(X[:240], grades[:240], groups[:240])
    together = model.assess(X[240:], groups=groups[240:])
    alone = model.assess(X[246:249])
    assert list(together.grades) == list(rl.COGNITIVE_HIERARCHY)
    for node, p in alone.probabilities.items():
        pd.testing.assert_frame_equal(p, together.probabilities[node].loc[p.index], atol=1e-9)
    assert ((together.grades == grades[240:]).mean() > 0.5).all()
    assert (
        model.score(X[246:249], grades[246:249]) == (alone.overall == grades["C"][246:249]).mean()
    )


def test_earlier_grades_stand_in_for_training_labels():
    X, grades, groups = rl.make_learners(20, 3)
    early = X.index.get_level_values("term") < 3
    model = Tree().fit(X[early], grades[early], groups[early])
    continued = model.predict_proba(X[~early], groups=groups[~early])
    stated = model.predict_proba(X[~early], grades.groupby("learner").shift()[~early])
    np.testing.assert_allclose(stated, continued)


def test_leaves_may_be_positions_and_unused_columns_are_ignored():
    X, y = slow.series(0)
    X.insert(0, "date", pd.Timestamp("2020-01-01"))
    tree = Tree({"top": [3, "near"]}, categorical=[3]).fit(X, y)
    flat = rl.DynamicNaiveBayes(categorical=["whole"]).fit(X[["whole", "near"]], y)
    np.testing.assert_allclose(tree.predict_proba(X), flat.predict_proba(X[["whole", "near"]]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_follows_scikit_learn():
    check_estimator(
        Tree({"top": [0, 1]}, transitions=False),
        expected_failed_checks={"check_fit2d_1feature": "the hierarchy names a second column"},
    )


@pytest.mark.parametrize(
    ("hierarchy", "cause"),
    [
        ({"C": ["X1"], "X1": ["X111"]}, "node 'X1' .* unknown column 'X111'; did you mean 'X11'"),
        ({"C": ["X1"], "X1": ["X2"], "X2": ["X1"]}, "cycle: 'X1' -> 'X2' -> 'X1'"),
        ({"C": ["C"]}, "cycle"),
        ({"C": ["X11"], "X1": ["X12"]}, "one root"),
        ({"C": ["X1", "X11"], "X1": ["X11"]}, "lists 'X11' 2 times"),
        ({"C": "X11"}, "must be a list"),
        ({"C": []}, "must be a list"),
        ({"C": [{"X1": ["X11"]}]}, "must be a list"),
        ({}, "must map"),
        ({"total": ["X11"]}, "column for the node 'total'"),
    ],
)
def test_a_faulty_hierarchy_is_refused(hierarchy, cause):
    X, grades, _ = rl.make_learners(3)
    with pytest.raises(ValueError, match=cause):
        Tree(hierarchy).fit(X, grades)


def test_faulty_grades_and_settings_are_refused():
    X, grades, _ = rl.make_learners(3)
    for cause, call in {
        "y must be a DataFrame": lambda: Tree().fit(X, grades["C"]),
        "node 'X2' .* missing label": lambda: Tree().fit(X, grades.assign(X2=None)),
        "too few rows": lambda: Tree().fit(X[:1], grades[:1]),
        "did you mean 'grade'": lambda: Tree(passing="grades").fit(X, grades),
        "shape must be a number": lambda: Tree(shape=[1, 2, 3]).fit(X, grades),
        "previous must map": lambda: Tree().fit(X, grades).assess(X, "A"),
        "unknown node": lambda: Tree().fit(X, grades).assess(X, {"X11": "A"}),
    }.items():
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_score_keeps_sequences_apart_and_a_named_shape_is_matched_by_name():
    X, grades, who = rl.make_learners(60, terms=3)
    shape = pd.Series(np.arange(15, 0, -1.0), X.columns)
    flat = rl.DynamicNaiveBayes(shape=shape[::-1]).fit(X, grades["C"], who)
    assert flat.shape_[0] == 15
    for model in (flat, Tree(shape=1.0).fit(X, grades, who)):
        right = model.predict(X, groups=who + 100) == grades["C"]
        assert (
            model.score(X, grades["C"], groups=who + 100)
            == right.mean()
            != model.score(X, grades["C"])
        )


def test_the_default_hierarchy_knows_how_sure_it_is_despite_an_outlier():
    X, grades, who = rl.make_learners(400, random_state=3)
    X.iloc[7, :3] = 9999
    old = who <= 100
    found = Tree().fit(X[old], grades[old], who[old]).assess(X[~old], groups=who[~old])
    gaussian = Tree(density="gaussian").fit(X[old].iloc[8:], grades[old].iloc[8:], who[old][8:])
    right = found.grades == grades[~old]
    assert right["C"].mean() > gaussian.score(X[~old], grades[~old], groups=who[~old]) - 0.03
    for node, p in found.probabilities.items():
        assert p.max(axis=1).mean() == pytest.approx(right[node].mean(), abs=0.06)


def test_the_default_hierarchy_finds_its_groups_in_the_index():
    X, grades, who = rl.make_learners(30, 3)
    model = Tree().fit(X[:60], grades[:60], who[:60])
    assert (model.predict_proba(X[60:]) == model.predict_proba(X[60:], groups=who[60:])).all()
