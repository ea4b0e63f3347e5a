import numpy as np
import pytest

from reprolib.dynamic.densities import Densities
from reprolib.dynamic.tuning import SHAPES
from reprolib.textbook import dynamic_bayes as textbook


@pytest.mark.parametrize("shapes", [SHAPES, SHAPES[::-1], SHAPES[[0, 1, 3, 4, 5, 9]]])
def test_kernels_at_many_shapes_equal_the_textbooks(shapes):
    values, labels = np.random.RandomState(0).standard_cauchy((40, 1)), np.arange(40) % 2
    rows = np.arange(4, 40)
    found = Densities(values, labels, 2, kernel=True).log_densities(
        values[rows], rows, shapes[None]
    )
    x = values[:, 0]
    expected = [
        [[textbook.log_density(x[t], x[c:t:2], x[:t].std(), shape) for t in rows] for c in (0, 1)]
        for shape in shapes
    ]
    np.testing.assert_allclose(found[0], expected, rtol=1e-12, atol=1e-12)
