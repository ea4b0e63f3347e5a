import numpy as np
import pytest
from scene_examples import dense_posterior, random_tree
from scipy.stats import norm

from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.scenes.boxes import Boxes
from reprolib.scenes.inference import expected_places
from reprolib.scenes.spatial import Gaussian, SpatialPrior


def random_prior(random, size):
    shape = (size, 1, 2)
    cases = (Gaussian(random.normal(size=shape), random.uniform(0.2, 2, shape)) for _ in range(3))
    return SpatialPrior(random_tree(random, size), random.normal(size=shape), *cases)


@pytest.mark.parametrize("seed", range(8))
def test_the_solve_equals_a_dense_solve(seed):
    random, size, images = np.random.RandomState(seed), 1 + seed, 4
    spatial, present = random_prior(random, size), random.rand(size, images) < 0.7
    measured = present & (random.rand(size, images) < 0.6)
    values, noise = random.normal(size=(size, images, 2)), random.uniform(0.1, 1, (size, images, 2))
    precision = measured[..., None] / noise
    solved = spatial.solve(present, precision, precision * values)
    for node, image, axis in np.ndindex(values.shape):
        supposed = present[:, image] | (np.arange(size) == node)
        seen = np.flatnonzero(measured[:, image])
        dense = dense_posterior(
            spatial, supposed, axis, node, seen, values[seen, image, axis], noise[seen, image, axis]
        )
        assert [part[node, image, axis] for part in solved] == pytest.approx(dense, rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_a_window_is_held_against_the_other_correct_windows(seed):
    random, size, count = np.random.RandomState(seed), 5, 14
    spatial, present = random_prior(random, size), random.rand(2, size) < 0.7
    image, label = random.randint(2, size=count), random.randint(size, size=count)
    correct = present[image, label] & (random.rand(count) < 0.7)
    places, scatter = random.normal(size=(count, 2)), random.uniform(0.1, 1, (count, 2))
    windows = Boxes(image, label, None, None, None)
    mean, variance = expected_places(spatial, windows, places, scatter, present, correct)
    for row, axis in np.ndindex(places.shape):
        rest = correct & (image == image[row]) & (np.arange(count) != row)
        supposed = present[image[row]] | (np.arange(size) == label[row])
        dense = dense_posterior(
            spatial,
            supposed,
            axis,
            label[row],
            label[rest],
            places[rest, axis],
            scatter[rest, axis],
        )
        assert (mean[row, axis], variance[row, axis] - scatter[row, axis]) == pytest.approx(dense)


def test_surprise_equals_dense_conditioning():
    random, size = np.random.RandomState(1), 7
    spatial, present = random_prior(random, size), np.arange(size) != 3
    boxed = present & (np.arange(size) != 5)
    places = np.where(boxed[:, None], random.normal(size=(size, 2)), np.nan)
    expected = np.zeros(size)
    for node in np.flatnonzero(boxed):
        rest = np.flatnonzero(boxed & (np.arange(size) != node))
        for axis, x in enumerate(places[node]):
            mean, variance = dense_posterior(
                spatial, present, axis, node, rest, places[rest, axis], np.zeros(len(rest))
            )
            usual, spread = (part[node, 0, axis] for part in spatial.overall)
            expected[node] += norm.logpdf(x, usual, spread**0.5) - norm.logpdf(
                x, mean, variance**0.5
            )
    found = spatial.surprise(present[:, None], places[:, None])[:, 0]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_fit_recovers_the_three_cases():
    random, n = np.random.RandomState(0), 40_000
    present = random.rand(2, n) < 0.5
    parent = random.normal(1, 1, (n, 2))
    linked, alone = 2 - 0.5 * parent + random.normal(0, 0.3, (n, 2)), random.normal(-1, 2, (n, 2))
    child = np.where(present[0, :, None], linked, alone)
    tree = BinaryTree(np.array([-1, 0]), np.arange(2), np.full((2, 2), 0.5))
    fit = SpatialPrior.fit(tree, present, np.where(present[..., None], [parent, child], np.nan))
    found = np.array([fit.slope, *fit.linked, *fit.alone, fit.overall.mean])[:, 1, 0].T
    np.testing.assert_allclose(found, [[-0.5, 2, 0.09, -1, 4, 0.25]] * 2, rtol=0.03, atol=0.03)


def test_a_chain_of_2000_is_a_random_walk():
    size = 2000
    tree = BinaryTree(np.arange(size) - 1, np.arange(size), np.full((size, 2), 0.5))
    ones = np.ones((size, 1, 2))
    spatial = SpatialPrior(tree, ones, *[Gaussian(0 * ones, ones)] * 3)
    precision = ones * (np.arange(size) == size - 1)[:, None, None]
    mean, _ = spatial.solve(np.ones((size, 1), bool), precision, precision * (size + 1))
    np.testing.assert_allclose(mean[:, 0, 0], np.arange(1, size + 1))
