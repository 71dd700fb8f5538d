"""Quick classifiers whose held-out scores are pooled into a posterior.

Each `fit_*` takes float32 features, labels 0 … c − 1 that all occur, and a generator. It returns a picklable
callable that maps features to scores [row, class], on the scale of log-probabilities up to a factor.
"""

from collections.abc import Callable

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray, np.random.Generator], Model]


def class_sums(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The sum of the rows of each class."""
    counts = np.bincount(y)
    return np.add.reduceat(x[np.argsort(y, kind="stable")], counts.cumsum() - counts)


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """With argmax and einsum, which along short rows are several times quicker than max and sum."""
    shifted = scores - scores[np.arange(len(scores)), scores.argmax(1), None]
    shifted -= np.log(np.einsum("ij->i", np.exp(np.maximum(shifted, -60))))[:, None]
    return shifted
