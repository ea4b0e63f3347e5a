import numpy as np
import pytest

from reprolib.datasets.synthetic.complex_waves import fault_places, make_complex_waves


def test_the_waves_follow_the_recipe():
    X, y = make_complex_waves(300, 200, 7, tolerance=0.01)
    moved, x = fault_places(300, 200, 7), np.linspace(0, 2 * np.pi, 200)
    assert moved.sum(axis=1).tolist() == (3 * (1 - y)).tolist() and 0.4 < y.mean() < 0.6
    basis = np.column_stack([np.sin(x), np.cos(x), np.sin(3 * x), np.cos(3 * x)])
    for wave, fault in zip(X, moved, strict=True):
        weights = np.linalg.lstsq(basis[~fault], wave[~fault])[0]
        errors = wave - basis @ weights
        assert np.hypot(weights[::2], weights[1::2]) == pytest.approx([1, 0.5], abs=0.003)
        assert np.abs(errors[~fault]).max() < 0.015
        assert ((np.abs(errors[fault]) > 0.017) & (np.abs(errors[fault]) < 0.073)).all()


def test_a_fault_may_lie_anywhere():
    assert fault_places(500, 10).any(axis=0).all()


@pytest.mark.parametrize("bad", [{"n": 0}, {"points": 3}, {"shape": "saw"}, {"tolerance": 0}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_complex_waves(**{"n": 5} | bad)
