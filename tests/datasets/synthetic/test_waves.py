import numpy as np
import pytest
from scipy.stats import kstest

import reprolib as rl

X7 = np.linspace(0, 2 * np.pi, 7)


@pytest.mark.parametrize(
    ("options", "curve"),
    [
        ({}, np.sin(X7)),
        ({"shape": "cosine", "amplitude": 30, "tolerance": 2}, 30 * np.cos(X7)),
        ({"shape": "triangle"}, np.array([0, 2, 2, 0, -2, -2, 0]) / 3),
        ({"shape": lambda x: x**2, "tolerance": 1e-4}, X7**2),
    ],
)
def test_a_wave_is_good_exactly_when_every_point_is_within_tolerance(options, curve):
    X, y = rl.make_waves(2000, 7, **options)
    assert ((np.abs(X - curve) <= options.get("tolerance", 0.1)).all(axis=1) == y).all()


@pytest.mark.parametrize("extra_faults", [0, 0.3, 1])
def test_faults_and_errors_have_the_stated_distributions(extra_faults):
    X, y = rl.make_waves(20_000, 7, extra_faults)
    error = X - np.sin(X7)
    bad = np.abs(error) > 0.1
    assert y.mean() == pytest.approx(0.5, abs=0.015)
    assert bad[y == 0].mean(axis=0) == pytest.approx([(1 + 6 * extra_faults) / 7] * 7, abs=0.02)
    assert (error[bad] > 0).mean() == pytest.approx(0.5, abs=0.02)
    assert kstest((error[~bad] + 0.1) / 0.2, "uniform").pvalue > 0.001
    assert kstest((np.abs(error[bad]) - 0.1) / 0.2, "uniform").pvalue > 0.001


def test_label_noise_flips_labels_and_nothing_else():
    (X, y), (same, noisy) = rl.make_waves(10_000), rl.make_waves(10_000, label_noise=0.1)
    assert (same == X).all()
    assert (y != noisy).mean() == pytest.approx(0.1, abs=0.01)
    assert (rl.make_waves(10_000, random_state=1)[0] != X).all()


def test_a_random_phase_shifts_each_whole_wave():
    X, _ = rl.make_waves(2000, random_phase=True, tolerance=1e-9)
    phase = np.arctan2(X[:, :1], X[:, 1:2])
    assert np.allclose(X, np.sin(np.linspace(0, 2 * np.pi, 5) + phase), atol=1e-7)
    assert kstest(phase.ravel() / (2 * np.pi) + 0.5, "uniform").pvalue > 0.001


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"points": 2.5},
        {"extra_faults": 2},
        {"label_noise": -0.1},
        {"tolerance": 0},
        {"amplitude": np.nan},
        {"shape": "sin"},
        {"shape": lambda x: x[1:]},
    ],
)
def test_a_faulty_option_is_named(options):
    with pytest.raises(ValueError, match=rf"\b{next(iter(options))}\b"):
        rl.make_waves(**{"n": 10} | options)
