"""Gaussian classes with one covariance, and the projections that other models work in."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from boundlib.estimator.models import class_sums


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    offset: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.offset


def _precision_times(residuals: np.ndarray, degrees: int, vectors: np.ndarray, shrink: float) -> np.ndarray:
    """C⁻¹ vectors, where C is the residuals' covariance moved towards the identity.

    `shrink` multiplies the odds of Ledoit and Wolf's intensity. With more columns than rows, Woodbury's identity
    keeps the system as small as the rows.
    """
    rows, columns = residuals.shape
    wide = columns > rows
    table = residuals.astype(float) if columns <= 200 else residuals
    gram = (table @ table.T if wide else table.T @ table).astype(float) / degrees
    square = np.vdot(gram, gram)
    noise = (np.square(np.einsum("ij,ij->i", residuals, residuals), dtype=float).sum() / degrees - square) / degrees
    share = np.clip(noise / max(square - np.trace(gram) ** 2 / columns, 1e-12), 1e-4, 1 - 1e-4)
    odds = max(shrink * share / (1 - share), 1e-6 if columns <= 200 else 1e-3)
    gram[np.diag_indices_from(gram)] += odds
    factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    if not wide:
        return linalg.cho_solve(factor, vectors, check_finite=False) * (1 + odds)
    inner = linalg.cho_solve(factor, residuals @ vectors, check_finite=False).astype(np.float32)
    return (vectors - residuals.T @ inner / degrees) * (1 + odds) / odds


def discriminants(x: np.ndarray, y: np.ndarray, shrink: float = 1.0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fisher's directions [column, direction], the class means along them, and the share of each that is signal.

    Sampling noise alone spreads the class means; the spiked-matrix law (Benaych-Georges and Nadakuditi) tells by
    how much, and so how far to trust each direction.
    """
    counts = np.bincount(y)
    means = class_sums(x, y) / counts[:, None].astype(np.float32)
    residuals, degrees = x - means[y], max(len(y) - len(counts), 1)
    spread = np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / degrees + 0.01 * x.var(0) + 1e-8, dtype=np.float32)
    residuals /= spread
    centred = ((means - x.mean(0)) / spread * np.sqrt(counts)[:, None]).T.astype(np.float32)
    solved = centred if shrink == np.inf else _precision_times(residuals, degrees, centred, shrink)
    columns, free = x.shape[1], len(counts) - 1
    if columns < free:
        values, vectors = np.linalg.eigh(centred.astype(float) @ centred.T)
        turn = np.linalg.qr(centred.T @ vectors)[0]  # the class means span no more than the columns do
        centred, solved = centred @ turn, solved @ turn
    values, vectors = np.linalg.eigh(centred.T.astype(float) @ solved)
    kept = np.argsort(-values)[: min(columns, free)]
    values = np.maximum(values[kept], 1e-9)
    directions = (solved @ vectors[:, kept] / np.sqrt(values) / spread[:, None]).astype(np.float32)
    above = np.maximum(values - columns - free, 0)
    return directions, means @ directions, np.sqrt(np.maximum(above**2 - 4 * columns * free, 0)) / values


def fit_linear(
    x: np.ndarray, y: np.ndarray, rng: np.random.Generator, shrink: float = 1.0, trim: bool = True
) -> Linear:
    """Linear discriminant analysis. With `trim`, the class means are shrunk along directions that are mostly noise."""
    directions, means, signal = discriminants(x, y, shrink)
    prior = np.bincount(y) / len(y)
    if trim:
        middle = prior @ means
        means = middle + (means - middle) * np.maximum(signal, 0.05)
    offset = np.log(prior) - np.square(means).sum(1) / 2
    return Linear((directions @ means.T).astype(np.float32), offset.astype(np.float32))


def projection(x: np.ndarray, directions: np.ndarray) -> Linear:
    """Onto these directions, centred, with a mean variance of one."""
    projected = x @ directions
    scale = 1 / np.sqrt(projected.var(0).mean() + 1e-12)
    return Linear((directions * scale).astype(np.float32), (-projected.mean(0) * scale).astype(np.float32))
