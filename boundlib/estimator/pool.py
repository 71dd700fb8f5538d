"""Pool models' scores into one calibrated posterior.

    P(class | x) = (1 − η) softmax(Σ w_m score_m + w₀ ln prior) + η prior

The weights are non-negative and η is the share of labels that follow no model. All are fitted by likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from boundlib.estimator.models import log_softmax

_RIDGE = 0.3


def log_odds(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """A model's scores as the pool takes them: log-odds against the prior, with wild values tamed."""
    logs = log_softmax(np.nan_to_num(np.asarray(scores, np.float32), nan=0, posinf=1e6, neginf=-1e6))
    return (-40 * np.log1p(logs / -40) - np.log(prior)).astype(np.float32)


@dataclass(frozen=True)
class Pool:
    weights: np.ndarray
    """One for each model, then that of the prior."""
    noise: float
    prior: np.ndarray
    loss: float = 0.0

    def __call__(self, scores: list[np.ndarray], rows: int) -> np.ndarray:
        total = np.tile((self.weights[-1] * np.log(self.prior)).astype(np.float32), (rows, 1))
        for weight, each in zip(self.weights, scores, strict=False):
            total += np.float32(weight) * each
        posterior = np.exp(np.maximum(log_softmax(total), -60))
        return np.float32(1 - self.noise) * posterior + (self.noise * self.prior).astype(np.float32)


class Likelihood:
    """Of labels under a pool of these scores. Arrays are [model, class, row], so that the long axis is contiguous."""

    def __init__(self, scores: list[np.ndarray], labels: np.ndarray, prior: np.ndarray) -> None:
        self._prior, self._guess, self._right = prior, prior[labels], labels * len(labels) + np.arange(len(labels))
        self._stack = np.empty((len(scores) + 1, len(prior), len(labels)), np.float32)
        for layer, each in zip(self._stack, [*scores, np.log(prior)[None]], strict=True):
            layer[:] = each.T
            layer -= layer.take(self._right)  # the label's own score is then zero

    def _softmax(self, weights: np.ndarray) -> np.ndarray:
        odds = np.tensordot(weights.astype(np.float32), self._stack, 1)
        odds -= odds.max(0)
        np.exp(np.maximum(odds, -25, out=odds), out=odds)
        return odds / odds.sum(0)

    def _loss(self, weights: np.ndarray, noise: float, right: np.ndarray, counts: np.ndarray) -> float:
        """With a ridge, and a fifth of a made-up noisy row so that no label is ever impossible."""
        penalty = _RIDGE * weights @ weights / 2 - 0.2 * np.log(noise) - 2 * np.log1p(-noise)
        return penalty - counts @ np.log((1 - noise) * right + noise * self._guess)

    def _best_noise(self, noise: float, right: np.ndarray, counts: np.ndarray) -> float:
        for _ in range(3):
            ratio = (self._guess - right) / (right + noise * (self._guess - right))
            slope = counts @ ratio + 0.2 / noise - 2 / (1 - noise)
            bend = counts @ ratio**2 + 0.2 / noise**2 + 2 / (1 - noise) ** 2
            noise = min(max(noise + slope / bend, noise / 4), (1 + noise) / 2)
        return noise

    def _newton(self, weights: np.ndarray, posterior: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, float]:
        """The step that is best for the quadratic model among non-negative weights, and the fall that it promises."""
        means = np.einsum("mkr,kr->mr", self._stack, posterior)
        spread = self._stack - means[:, None]
        spread *= np.sqrt(posterior * shares.astype(np.float32))
        spread = spread.reshape(len(weights), -1)
        gradient, curvature = means @ shares + _RIDGE * weights, (spread @ spread.T).astype(float)
        lower = np.linalg.cholesky(curvature + np.diag(_RIDGE + 1e-4 * curvature.diagonal()))
        step = nnls(lower.T, lower.T @ weights - np.linalg.solve(lower, gradient), maxiter=1000)[0] - weights
        return step, -gradient @ step / 2

    def fit(self, counts: np.ndarray, start: Pool | None = None) -> Pool:
        """Newton steps on the weights, in turn with η. Each row counts `counts` times; zero leaves it out."""
        models = len(self._stack) - 1
        weights, noise = (start.weights, start.noise) if start else (np.r_[np.full(models, 0.7 / models), 1.0], 0.02)
        posterior, loss = self._softmax(weights), np.inf
        for _ in range(50):
            right, before = posterior.take(self._right).astype(float), loss
            noise = self._best_noise(noise, right, counts)
            loss = self._loss(weights, noise, right, counts)
            if before - loss < 0.03:
                break
            shares = counts / (1 + noise * self._guess / ((1 - noise) * right))
            step, promised = self._newton(weights, posterior, shares)
            if promised < 0.01:
                continue
            for _ in range(10):
                posterior = self._softmax(weights + step)
                if self._loss(weights + step, noise, posterior.take(self._right), counts) < loss:
                    break
                step /= 3
            weights = np.maximum(weights + step, 0)
        return Pool(weights, noise, self._prior, loss)
