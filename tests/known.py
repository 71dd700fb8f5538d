"""Data whose answer is known, for the tests of the estimator."""

import numpy as np

FLOOR, INFORMATION = 0.158655, 0.3368


def gaussians(rows=2000, noise=0, seed=0):
    """Two equally likely classes in five unit-variance columns, with means 2 apart, and columns of noise."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=rows)
    useful = rng.normal(size=(rows, 5)) + labels[:, None] * 2 / np.sqrt(5)
    return np.hstack([useful, rng.normal(size=(rows, noise))]), labels


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def numbers(estimate):
    return estimate.value, estimate.low, estimate.high
