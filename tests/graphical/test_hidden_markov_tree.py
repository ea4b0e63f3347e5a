import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.utils.estimator_checks import parametrize_with_checks

import reprolib as rl
from reprolib.datasets.synthetic.complex_waves import fault_places, make_complex_waves

Model = rl.HiddenMarkovTreeClassifier
X, y = make_complex_waves(400, random_state=3)
NEW, TRUTH = make_complex_waves(2000, random_state=4)


@pytest.fixture(scope="module")
def model():
    return Model().fit(X, y)


@parametrize_with_checks([Model(max_iter=3)])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    # Most of the checks use fewer than four columns.
    monkeypatch.setattr("reprolib.graphical.hidden_markov_tree._FEWEST_POINTS", 1)
    check(estimator)


@pytest.mark.parametrize("sharing", ["node", "scale"])
@pytest.mark.parametrize("points", [4, 6, 8])
def test_the_attributes_give_the_likelihoods_and_states_by_enumeration(points, sharing):
    random = np.random.RandomState(points)
    waves, labels = random.standard_t(2, (60, points)), random.randint(3, size=60)
    fitted = Model("db2", sharing, calibrate=False).fit(waves, labels)
    nodes = np.arange(len(fitted.parents_))
    states = np.array(list(product([0, 1], repeat=len(nodes))))
    w, likelihoods = fitted.coefficients(waves)[0], []
    for k in range(3):
        chance = fitted.transitions_[k, nodes, states[:, fitted.parents_]]
        density = norm.pdf(w, fitted.means_[k], np.sqrt(fitted.variances_[k, nodes, states]))
        joint = (np.where(states, chance, 1 - chance) * density).prod(axis=1)
        likelihoods.append(joint.sum())
        assert fitted.hidden_states(waves, k)[0] == pytest.approx(joint @ states / joint.sum())
    assert fitted.log_likelihood(waves)[0] == pytest.approx(np.log(likelihoods))
    joint = fitted.class_prior_ * likelihoods
    assert fitted.predict_proba(waves)[0] == pytest.approx(joint / joint.sum())


def test_the_default_is_accurate_and_calibrated_on_complex_waves(model):
    right, sure = model.predict(NEW) == TRUTH, model.predict_proba(NEW).max(axis=1)
    assert right.mean() >= 0.92
    assert sure.mean() == pytest.approx(right.mean(), abs=0.025)
    assert all(np.diff(objective).min() > 0 for objective in model.objectives_)


@pytest.mark.parametrize(("shape", "points"), [("chirp", 77), ("damped", 128), ("triangle", 90)])
def test_the_default_holds_on_other_waves(shape, points):
    fitted = Model().fit(*make_complex_waves(400, points, 5, shape=shape))
    assert fitted.score(*make_complex_waves(1000, points, 6, shape=shape)) >= 0.92


@pytest.mark.parametrize(("factor", "offset"), [(1e-300, 0), (-1e307, 0), (250, 1e8)])
def test_units_do_not_matter(model, factor, offset):
    fitted = Model().fit(factor * X + offset, y)
    expected = model.predict_proba(NEW)
    assert fitted.predict_proba(factor * NEW + offset) == pytest.approx(expected, abs=1e-3)


def test_a_wild_reading_does_not_spoil_the_fit():
    wild = X.copy()
    wild[y.argmin(), 5], wild[y.argmax(), 40] = 9999, -1e308
    assert Model().fit(wild, y).score(NEW, TRUTH) >= 0.92


@pytest.mark.parametrize("size", [3, -9999, 1e308])
def test_a_fault_far_larger_than_any_seen_is_still_a_fault(model, size):
    assert not model.predict(NEW[TRUTH == 1][:64] + size * np.eye(64)).any()


def test_large_states_lie_over_the_fault(model):
    finest = model.levels_ == model.levels_.max()
    lit = model.hidden_states(NEW[TRUTH == 0], label=0)[:, finest]
    found = model.spans_[finest][lit.argmax(axis=1)].mean(axis=1)
    centres = fault_places(2000, random_state=4)[TRUTH == 0].argmax(axis=1) + 1.5
    assert np.mean(np.abs(found - centres) <= 3) > 0.9


def test_states_are_those_of_the_predicted_class(model):
    by_class = np.array([model.hidden_states(NEW[:20], label) for label in (0, 1)])
    expected = by_class[model.predict(NEW[:20]), range(20)]
    assert model.hidden_states(NEW[:20]) == pytest.approx(expected)


def test_aligned_waves_of_many_classes_get_parameters_by_node():
    random = np.random.RandomState(0)
    labels = random.randint(6, size=600)
    waves = random.randn(600, 30) + 3 * (np.arange(30) // 5 == labels[:, None])
    names = np.array(list("fedcba"))[labels]
    fitted = Model().fit(waves[:300], names[:300])
    assert fitted.sharing_ == "node" and fitted.score(waves[300:], names[300:]) > 0.97


@pytest.mark.parametrize("height", [0, 7.3, 1e200])
def test_equal_constant_waves_give_the_shares_of_the_classes(height):
    fitted = Model().fit(np.full((40, 9), height), [0] * 30 + [1] * 10)
    new = np.vstack([np.full(9, height), np.arange(9)])
    assert fitted.predict_proba(new)[:, 0] == pytest.approx(0.75, abs=0.02)


def test_constant_waves_are_told_apart_by_height_and_from_varying_ones():
    heights = np.repeat([1.0, 5.0], 10)
    fitted = Model().fit(np.tile(heights[:, None], 12), heights)
    assert fitted.predict([[1.2] * 12, [4.9] * 12]).tolist() == [1, 5]
    mixed, labels = np.vstack([np.zeros((60, 64)), X[:20]]), ["flat"] * 60 + ["wave"] * 20
    new = np.vstack([np.zeros(64), NEW[:9]])
    assert Model().fit(mixed, labels).predict(new).tolist() == ["flat"] + ["wave"] * 9


def test_a_class_of_one_row_is_learned_and_harms_no_other():
    odd = 3 * (-1.0) ** np.arange(64)
    fitted = Model().fit(np.vstack([X, odd]), [*y, 2])
    assert fitted.predict([odd + 0.01]).tolist() == [2]
    assert fitted.score(NEW, TRUTH) >= 0.92


def test_one_row_or_one_row_a_class_is_enough():
    assert Model().fit(X[:1], ["a"]).predict_proba(NEW[:2]).tolist() == [[1], [1]]
    assert Model().fit(X[:3], list("abc")).predict(X[:3]).tolist() == list("abc")


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_copies_and_groups_do_not_make_it_sure_of_coin_tosses(jitter):
    random = np.random.RandomState(0)
    who = np.tile(np.arange(60), 5)
    waves = random.randn(60, 64)[who] + jitter * random.randn(300, 64)
    fitted = Model().fit(waves, random.randint(2, size=60)[who], groups=who if jitter else None)
    assert fitted.validation_["accuracy"].max() < 0.75
    assert fitted.predict_proba(random.randn(200, 64)).max(axis=1).mean() < 0.7


def test_groups_may_be_a_level_of_the_index():
    table = pd.DataFrame(X[:90], pd.Index(np.arange(90) // 10, name="who"))
    by_name, by_value = (Model().fit(table, y[:90], groups=g) for g in ("who", table.index))
    assert by_name.validation_.equals(by_value.validation_)
    assert not by_name.validation_.equals(Model().fit(X[:90], y[:90]).validation_)


def test_with_times_only_the_past_is_learned_from():
    random = np.random.RandomState(0)
    labels, times = random.randint(2, size=400), np.arange(400)
    waves = random.randn(400, 16)
    waves[range(400), times // 100 * 4] += 10 * labels  # the mark of class 1 keeps moving
    shuffled, in_order = (Model("haar", "node").fit(waves, labels, times=t) for t in (None, times))
    assert in_order.validation_["accuracy"].item() < shuffled.validation_["accuracy"].item() - 0.1


def test_it_decides_under_unequal_losses_and_defers_the_doubtful(model):
    loss = np.array([[0, 1], [10, 0]])
    careful = rl.MinimumRiskClassifier(Model(), loss).fit(X, y).predict(NEW)
    assert loss[careful, TRUTH].mean() < loss[model.predict(NEW), TRUTH].mean()
    deferred = rl.MinimumRiskClassifier(Model(), defer_cost=0.1).fit(X, y).decide(NEW)["deferred"]
    wrong = model.predict(NEW) != TRUTH
    assert 0 < deferred.mean() < 0.3 and wrong[~deferred].mean() < 0.6 * wrong.mean()


def test_it_pickles_reports_progress_and_leaves_its_input_alone():
    table, shares = pd.DataFrame(X[:50]).add_prefix("t"), []
    fitted = Model().fit(table, y[:50], progress=shares.append)
    assert (table.to_numpy() == make_complex_waves(400, random_state=3)[0][:50]).all()
    assert shares == sorted(shares) and shares[-1] == 1
    assert (pickle.loads(pickle.dumps(fitted)).predict(table) == fitted.predict(table)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.predict(NEW[:, :60]), "60 features.*64"),
        (lambda m: m.predict(np.where(np.arange(64) == 7, np.nan, NEW[:2])), r"NaN.*\[0, 7\]"),
        (lambda m: m.hidden_states(NEW, label="faulty"), "unknown class"),
        (lambda m: Model().fit(X[:, :3], y), "at least 4 points"),
        (lambda m: Model().fit(pd.DataFrame(X).assign(kind="a").rename(columns=str), y), "numbers"),
        (lambda m: Model().fit(X, y, groups=[1, 2]), "groups"),
        (lambda m: Model().fit(pd.DataFrame(X).assign(who=1), y, groups="who"), "set_index"),
        (lambda m: Model("morl").fit(X, y), "unknown wavelet"),
        (lambda m: Model(sharing="level").fit(X, y), "unknown sharing"),
        (lambda m: Model(max_iter=0).fit(X, y), "max_iter"),
    ],
)
def test_bad_input_gets_a_clear_error(model, call, message):
    with pytest.raises(ValueError, match=message):
        call(model)
