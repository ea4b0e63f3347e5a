import numpy as np
import pytest
from scene_examples import all_scenes, full_tables, random_tree

from reprolib.textbook.sum_product import marginals, pair_marginals, upward


@pytest.mark.parametrize("seed", range(14))
def test_sum_product_equals_enumeration(seed):
    random, size = np.random.RandomState(seed), 1 + seed % 7
    tree, likelihood = random_tree(random, size), random.exponential(3, (size, 2))
    likelihood[0, 0] *= seed % 2  # evidence may rule a state out
    scenes, prior = all_scenes(tree)
    joint = prior * likelihood[range(size), scenes].prod(axis=1)
    pairs = np.zeros((size, 2, 2))
    for scene, chance in zip(scenes, joint / joint.sum(), strict=True):
        pairs[range(size), np.where(tree.parents >= 0, scene[tree.parents], 0), scene] += chance

    model = tree.parents, full_tables(tree.chance), likelihood
    np.testing.assert_allclose(pair_marginals(*model), pairs, atol=1e-14)
    np.testing.assert_allclose(marginals(*model)[:, 1], joint @ scenes / joint.sum())
    assert upward(*model)[2] == pytest.approx(np.log(joint.sum()))


def test_a_long_chain_does_not_underflow():
    tables, likelihood = np.full((300, 2, 2), 0.5), np.full((300, 2), 1e-5)
    assert upward(np.arange(300) - 1, tables, likelihood)[2] == pytest.approx(300 * np.log(1e-5))
