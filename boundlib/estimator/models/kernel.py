"""Least squares with a Gaussian kernel, on landmarks where the rows are many."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg


@dataclass(frozen=True)
class Kernel:
    landmarks: np.ndarray
    sharpness: float
    weights: np.ndarray
    prior: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return 6 * (_similarity(x, self.landmarks, self.sharpness) @ self.weights + self.prior)


def _similarity(x: np.ndarray, landmarks: np.ndarray, sharpness: float) -> np.ndarray:
    table = x @ (landmarks.T * np.float32(2 * sharpness))
    table -= sharpness * np.einsum("ij,ij->i", x, x)[:, None]
    table -= sharpness * np.einsum("ij,ij->i", landmarks, landmarks)
    return np.exp(np.clip(table, -18, 0, out=table), out=table)


def fit_kernel(x: np.ndarray, y: np.ndarray, rng: np.random.Generator, ridge: float = 0.1) -> Kernel:
    """As wide as the columns' total variance. Past some rows for each column and class, Nyström's method takes over."""
    prior = (np.bincount(y) / len(y)).astype(np.float32)
    most = min(30 * (x.shape[1] + len(prior)), 1600)
    targets = np.eye(len(prior), dtype=np.float32)[y] - prior
    sharpness = 1 / (float(x.var(0).sum()) + 1e-9)
    if len(y) <= most:
        system = _similarity(x, x, sharpness)
        system[np.diag_indices_from(system)] = 1 + ridge
        factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
        return Kernel(x, sharpness, linalg.cho_solve(factor, targets, check_finite=False), prior)
    landmarks = x[rng.choice(len(y), int(min(most, max(0.4 * most, len(y) / 8))), replace=False)]
    system = ridge * _similarity(landmarks, landmarks, sharpness).astype(float)
    right = np.zeros((len(landmarks), len(prior)))
    middle = system.mean(0).astype(np.float32) / ridge  # centring keeps float32 products well conditioned
    for start in range(0, len(y), 4096):
        block = _similarity(x[start : start + 4096], landmarks, sharpness) - middle
        system += block.T @ block
        right += block.T @ targets[start : start + 4096]
    system[np.diag_indices_from(system)] += 1e-6 * np.trace(system) / np.sqrt(len(system)) + 1e-3 * ridge
    weights = linalg.cho_solve(linalg.cho_factor(system, check_finite=False), right).astype(np.float32)
    return Kernel(landmarks, sharpness, weights, prior - middle @ weights)
