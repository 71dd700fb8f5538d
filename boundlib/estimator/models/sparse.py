"""A linear support-vector machine on sparse columns, one class against the rest, all classes in one pass.

scikit-learn's takes a pass for each class, and shares one random state among threads, so its numbers would vary.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from boundlib.jit import loop


@loop
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    ridge: float,
    weights: np.ndarray,
    duals: np.ndarray,
    steps: np.ndarray,
    many: int | None,
) -> None:
    """Coordinate descent on the dual of the squared hinge loss (Hsieh et al., 2008). Row 0 of `weights` is the bias.

    `many` is the number of classes; or None for two, where the second is the first with its signs turned.
    """
    classes = 1 if many is None else many
    for row in order:
        size = 1.0 + ridge
        for k in range(classes):
            steps[k] = weights[0, k]
        for at in range(starts[row], starts[row + 1]):
            size += values[at] * values[at]
            for k in range(classes):
                steps[k] += values[at] * weights[columns[at], k]
        for k in range(classes):
            sign = 1.0 if y[row] == k else -1.0
            step = max((1 - sign * steps[k] - ridge * duals[row, k]) / size, -duals[row, k])
            duals[row, k] += step
            steps[k] = sign * step
            weights[0, k] += steps[k]
        for at in range(starts[row], starts[row + 1]):
            for k in range(classes):
                weights[columns[at], k] += values[at] * steps[k]


def _renumbered(x: sparse.csr_array, places: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((x.data, places[x.indices], x.indptr), (x.shape[0], width))


@dataclass(frozen=True)
class SparseLinear:
    places: np.ndarray
    """Each column's row of `weights`. Those that no training row has share the last, which is zero."""
    weights: np.ndarray

    def __call__(self, x: sparse.csr_array) -> np.ndarray:
        return 3 * (_renumbered(x, self.places, len(self.weights)) @ self.weights + self.weights[0])


def fit_sparse(
    x: sparse.csr_array, y: np.ndarray, rng: np.random.Generator, ridge: float = 1.0, epochs: int = 8
) -> SparseLinear:
    """Minimises Σ max(0, 1 − margin)² + ridge ‖weights‖²."""
    used = np.zeros(x.shape[1], bool)
    used[x.indices] = True
    count = int(used.sum())
    places = np.full(x.shape[1], count + 1, np.int32)
    places[used] = np.arange(1, count + 1)
    weights = np.zeros((count + 2, y.max() + 1), np.float32)
    order = np.concatenate([rng.permutation(len(y)) for _ in range(epochs)])
    duals = np.zeros((len(y), weights.shape[1]), np.float32)
    many = None if weights.shape[1] == 2 else weights.shape[1]
    columns = places[x.indices].view(np.uint32)
    _descend(x.indptr.astype(np.uint64), columns, x.data, y, order, float(ridge), weights, duals, duals[0].copy(), many)
    if many is None:
        weights[:, 1] = -weights[:, 0]
    return SparseLinear(places, weights)
