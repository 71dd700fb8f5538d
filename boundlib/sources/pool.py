"""Pool models' scores into one calibrated posterior.

    P(class | x) = (1 − η) softmax(Σ w_m score_m + w₀ ln prior) + η prior

The weights are non-negative and η is the share of labels that follow no model. All are fitted by likelihood.
"""

from dataclasses import dataclass

import numpy as np

from boundlib.jit import kernel
from boundlib.sources.models import log_softmax

_RIDGE = 0.3


@kernel(fastmath=True, error_model="numpy")
def _evaluate(
    scores: np.ndarray, y: np.ndarray, counts: np.ndarray, prior: np.ndarray, weights: np.ndarray, noise: float
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The penalised loss, its gradient and curvature in the weights, and the softmax at each row's label."""
    rows, models, classes = scores.shape
    loss, gradient = _RIDGE * (weights**2).sum() / 2, _RIDGE * weights
    curvature, right = _RIDGE * np.eye(models), np.ones(rows)
    odds, mean, apart = np.empty(classes), np.empty(models), np.empty(models)
    for i in range(rows):
        if counts[i] == 0:
            continue
        odds[:] = 0
        for m in range(models):
            for k in range(classes):
                odds[k] += weights[m] * scores[i, m, k]
        top, total = -1e300, 0.0
        for k in range(classes):
            top = max(top, odds[k])
        for k in range(classes):
            odds[k] = np.exp(odds[k] - top) if odds[k] > top - 14 or k == y[i] else 0.0
            total += odds[k]
        right[i] = odds[y[i]] / total
        chance = (1 - noise) * right[i] + noise * prior[y[i]]
        loss -= counts[i] * np.log(chance)
        share = counts[i] * (1 - noise) * right[i] / chance
        for m in range(models):
            part = 0.0
            for k in range(classes):
                part += odds[k] * scores[i, m, k]
            mean[m] = part / total
            gradient[m] += share * (mean[m] - scores[i, m, y[i]])
        for k in range(classes):
            if odds[k] > 1e-4:
                for m in range(models):
                    apart[m] = scores[i, m, k] - mean[m]
                    for n in range(m + 1):
                        curvature[m, n] += share * odds[k] / total * apart[m] * apart[n]
    return loss, gradient, curvature + np.tril(curvature, -1).T, right


@kernel(fastmath=True, error_model="numpy")
def _best_noise(right: np.ndarray, guess: np.ndarray, counts: np.ndarray, noise: float) -> float:
    """Newton on η, with a fifth of a made-up noisy row so that no label is ever impossible."""
    for _ in range(6):
        slope, bend = 0.2 / noise - 2 / (1 - noise), 0.2 / noise**2 + 2 / (1 - noise) ** 2
        for i in range(len(right)):
            ratio = (guess[i] - right[i]) / ((1 - noise) * right[i] + noise * guess[i])
            slope, bend = slope + counts[i] * ratio, bend + counts[i] * ratio**2
        noise = min(max(noise + slope / bend, noise / 3), (1 + noise) / 2)
    return noise


@kernel()
def _fit(
    scores: np.ndarray, y: np.ndarray, counts: np.ndarray, prior: np.ndarray, weights: np.ndarray, noise: float
) -> tuple[np.ndarray, float, float]:
    """Projected Newton steps on the weights, in turn with η."""
    guess = prior[y]
    loss, gradient, curvature, right = _evaluate(scores, y, counts, prior, weights, noise)
    for _ in range(60):
        step = np.zeros(len(weights))
        for _ in range(60):  # coordinate descent on the quadratic model, within the bounds
            for m in range(len(step)):
                step[m] = max(step[m] - (gradient[m] + curvature[m] @ step) / curvature[m, m], -weights[m])
        before, new_noise = loss, _best_noise(right, guess, counts, noise)
        if -gradient @ step < 0.01 and abs(new_noise - noise) < 0.02 * noise:
            break
        for _ in range(12):
            loss, gradient, curvature, right = _evaluate(scores, y, counts, prior, weights + step, new_noise)
            if loss < before + 0.3:
                break
            step /= 3
        weights, noise = weights + step, new_noise
        if abs(before - loss) < 0.005:
            break
    return weights, noise, loss


def evidence(scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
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


def stacked(scores: list[np.ndarray], prior: np.ndarray) -> np.ndarray:
    """[row, model, class], with ln prior as the last model."""
    return np.stack([*scores, np.broadcast_to(np.log(prior).astype(np.float32), scores[0].shape)], 1)


def fit_pool(
    stack: np.ndarray, y: np.ndarray, counts: np.ndarray, prior: np.ndarray, start: Pool | None = None
) -> Pool:
    """Each row counts `counts` times; zero leaves it out."""
    models = stack.shape[1] - 1
    start = start or Pool(np.r_[np.full(models, 0.7 / models), 1.0], 0.02, prior)
    weights, noise, loss = _fit(stack, y, counts, prior, start.weights, start.noise)
    return Pool(weights, noise, prior, loss)
