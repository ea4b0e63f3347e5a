"""Random trees and small tables for the scene tests, and their answers by brute force."""

from itertools import product

import numpy as np
import pandas as pd

from reprolib.graphical.belief_propagation import BinaryTree


def random_tree(random, size):
    """Parents need not come before their children in the columns."""
    order = random.permutation(size)
    parents = np.full(size, -1)
    for place in range(1, size):
        parents[order[place]] = order[random.randint(place)]
    chance = random.uniform(0.02, 0.98, (size, 2))
    chance[order[0], 1] = chance[order[0], 0]
    return BinaryTree(parents, order, chance)


def all_scenes(tree):
    """Every scene, and its probability."""
    scenes = np.array(list(product([0, 1], repeat=len(tree.parents))))
    joint = np.ones(len(scenes))
    for row, scene in enumerate(scenes):
        for node, parent in enumerate(tree.parents):
            chance = tree.chance[node, scene[parent] if parent >= 0 else 0]
            joint[row] *= chance if scene[node] else 1 - chance
    return scenes, joint


def dense_prior(spatial, present, axis):
    """The mean and covariance of one coordinate of all locations in one image."""
    size = len(present)
    system, offset, noise = np.eye(size), np.zeros(size), np.zeros(size)
    for node, parent in enumerate(spatial.tree.parents):
        case = spatial.alone if present[node] else spatial.overall
        if present[node] and parent >= 0 and present[parent]:
            case, system[node, parent] = spatial.linked, -spatial.slope[node, 0, axis]
        offset[node], noise[node] = case.mean[node, 0, axis], case.variance[node, 0, axis]
    inverse = np.linalg.inv(system)
    return inverse @ offset, inverse @ np.diag(noise) @ inverse.T


def dense_posterior(spatial, present, axis, node, seen, values, noise):
    """The mean and variance at `node`, after noisy `values` of the nodes `seen`."""
    mean, covariance = dense_prior(spatial, present, axis)
    gain = np.linalg.solve(covariance[np.ix_(seen, seen)] + np.diag(noise), covariance[seen, node])
    return (
        mean[node] + gain @ (values - mean[seen]),
        covariance[node, node] - gain @ covariance[seen, node],
    )


def tidy(rows):
    """A table from rows of (image, class, x, y, width, height) and perhaps a score."""
    columns = ["image", "class", "x", "y", "width", "height", "score"][: len(rows[0])]
    return pd.DataFrame(rows, columns=columns).assign(image_height=100)


def full_tables(chance):
    """The textbook's 2 x 2 tables, from the chances of state 1."""
    return np.stack([1 - chance, chance], axis=-1)
