"""Families that no choice in the estimator was made on. Tune on one, and it must move to the development set."""

import numpy as np
from scipy import stats
from scipy.special import expit

from benchmarks.problems import Families, Rng, Sampler, gaussian, normal, scored


def bananas(rng: Rng) -> Sampler:
    """Gaussian classes, bent by a map that can be undone."""
    plain, bend = gaussian(rng, np.pad(1.1 * rng.normal(size=(3, 3)), [(0, 0), (0, 5)])), rng.uniform(0.5, 1)

    def sample(rows: int) -> tuple[np.ndarray, np.ndarray]:
        x, posterior = plain(rows)
        x[:, 1] += bend * x[:, 0] ** 2
        x[:, 2] += 2 * np.sin(x[:, 0])
        return x, posterior

    return sample


def islands(rng: Rng) -> Sampler:
    centres, heights = rng.uniform(-1.5, 1.5, (8, 3)), 6 * rng.normal(size=(8, 3))
    return scored(normal(rng, 12), lambda x: np.exp(-np.square(x[:, None, :3] - centres).sum(2)) @ heights)


def friedman(rng: Rng) -> Sampler:
    def logits(x: np.ndarray) -> np.ndarray:
        return slope * (10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5] - 14.4)

    slope = rng.uniform(0.5, 1)
    return scored(lambda rows: rng.random((rows, 20)), logits)


def gates(rng: Rng) -> Sampler:
    """Two columns choose which linear rule the others follow."""
    rules = 1.2 * rng.normal(size=(4, 4))
    return scored(normal(rng, 14), lambda x: (x[:, 2:6] * rules[(x[:, :2] > 0) @ [1, 2]]).sum(1))


def overdispersed(rng: Rng) -> Sampler:
    chances = 2 / (2 + np.exp(1 + rng.normal(size=15) + 0.45 * rng.normal(size=(3, 15))))
    return scored(
        lambda rows: rng.negative_binomial(2, chances[rng.integers(3, size=rows)]) * 1.0,
        lambda x: x @ np.log1p(-chances).T + 2 * np.log(chances).sum(1),
    )


def ratings(rng: Rng) -> Sampler:
    slope, cuts = rng.normal(size=8), np.array([-2.5, -0.8, 0.8, 2.5])

    def logits(x: np.ndarray) -> np.ndarray:
        latent = x[:, :8] @ slope + np.abs(x[:, 8]) - 0.8
        return np.log(np.diff(stats.norm.cdf(cuts - latent[:, None]), prepend=0, append=1) + 1e-300)

    return scored(normal(rng, 12), logits)


def echoes(rng: Rng) -> Sampler:
    """Thirty noisy readings of three hidden quantities; the class depends on the readings' means and a difference."""
    slope = rng.normal(size=3) * 1.5

    def logits(x: np.ndarray) -> np.ndarray:
        means = x.reshape(len(x), 3, 10).mean(2)
        return means @ slope + means[:, 0] * means[:, 1] + 6 * (x[:, 0] - x[:, 1])

    return scored(lambda rows: rng.normal(size=(rows, 3)).repeat(10, 1) + 0.1 * rng.normal(size=(rows, 30)), logits)


def long_tail(rng: Rng) -> Sampler:
    """A hundred classes of very different sizes."""
    means, prior = rng.normal(size=(100, 20)) * 0.8, 1 / np.arange(5, 105)
    prior /= prior.sum()
    return scored(
        lambda rows: means[rng.choice(100, rows, p=prior)] + rng.normal(size=(rows, 20)),
        lambda x: x @ means.T - np.square(means).sum(1) / 2 + np.log(prior),
    )


def genes(rng: Rng) -> Sampler:
    mixing = np.kron(np.eye(80), np.linalg.cholesky(0.5 + 0.5 * np.eye(10)).T)
    return gaussian(rng, 0.3 * rng.normal(size=(3, 800)) * (rng.random(800) < 0.05), mixing)


def skewed_and_flipped(rng: Rng) -> Sampler:
    slope = rng.normal(size=6) * 1.5

    def logits(x: np.ndarray) -> np.ndarray:
        chance = 0.05 + 0.85 * expit(np.log(x[:, :6]) @ slope - 2)
        return np.log(chance / (1 - chance))

    return scored(lambda rows: rng.lognormal(size=(rows, 15)), logits)


HELD_OUT: Families = {
    "bent classes": (3000, bananas),
    "islands": (4000, islands),
    "Friedman's surface": (3000, friedman),
    "gated rules": (4000, gates),
    "overdispersed counts": (3000, overdispersed),
    "ordered ratings": (3000, ratings),
    "correlated readings": (2000, echoes),
    "100 uneven classes": (5000, long_tail),
    "800 columns, 800 rows": (800, genes),
    "skewed and mislabelled": (3000, skewed_and_flipped),
}
