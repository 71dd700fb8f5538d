"""The estimators in use today, on standardised columns."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import digamma
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import scale


def _range(error: float, classes: int) -> tuple[float, float]:
    """Cover and Hart: the Bayes errors that would give this nearest-neighbour error."""
    chance = 1 - 1 / classes
    return chance * (1 - np.sqrt(max(1 - error / chance, 0))), error


def neighbour_estimates(features: np.ndarray, labels: np.ndarray) -> tuple[dict[str, tuple[float, float]], float]:
    """Ranges for the Bayes error by name, and Ross's three-neighbour estimate of the information."""
    rows, classes = len(labels), labels.max() + 1
    distances = pairwise_distances(scale(features) + np.random.default_rng(0).normal(0, 1e-5, features.shape))
    np.fill_diagonal(distances, np.inf)
    order = distances.argsort(1)
    votes = np.cumsum(labels[order[:, :51], None] == np.arange(classes), axis=1)
    errors = (votes.argmax(2) != labels[:, None]).mean(0)
    near = np.take_along_axis(distances, order[:, 100:101], 1)  # the tree's edges are among the near neighbours
    ends = minimum_spanning_tree(np.where(distances <= near, distances + 1e-9, 0)).nonzero()
    ranges = {
        "1-NN": errors[0],
        "best k-NN": errors.min(),
        "spanning tree": np.mean(labels[ends[0]] != labels[ends[1]]),
    }
    third = ((labels[order] == labels[:, None]).cumsum(1) >= 3).argmax(1) + 1
    information = digamma(rows) + digamma(3) - np.mean(digamma(np.bincount(labels)[labels]) + digamma(third))
    return {name: _range(error, classes) for name, error in ranges.items()}, max(information, 0.0)
