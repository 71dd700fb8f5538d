"""Classification problems whose true posterior is known. A family draws its own parameters, so a seed is a problem."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, xlogy

Rng = np.random.Generator
Sampler = Callable[[int], tuple[np.ndarray, np.ndarray]]  # rows -> features, true posterior


class Problem(NamedTuple):
    name: str
    features: np.ndarray
    labels: np.ndarray
    posterior: np.ndarray
    floor: float
    information: float


def scored(features: Callable[[int], np.ndarray], logits: Callable[[np.ndarray], np.ndarray]) -> Sampler:
    def sample(rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = features(rows)
        scores = logits(x)
        return x, softmax(scores if scores.ndim == 2 else np.column_stack([0 * scores, scores]), 1)

    return sample


def normal(rng: Rng, columns: int) -> Callable[[int], np.ndarray]:
    return lambda rows: rng.normal(size=(rows, columns))


def gaussian(rng: Rng, means: np.ndarray, mixing: np.ndarray | None = None) -> Sampler:
    """Equally likely classes with unit noise, seen through an invertible linear map."""
    plain = scored(
        lambda rows: means[rng.integers(len(means), size=rows)] + rng.normal(size=(rows, means.shape[1])),
        lambda x: x @ means.T - np.square(means).sum(1) / 2,
    )

    def sample(rows: int) -> tuple[np.ndarray, np.ndarray]:
        x, posterior = plain(rows)
        return (x if mixing is None else x @ mixing), posterior

    return sample


Families = dict[str, tuple[int, Callable[[Rng], Sampler]]]


def problems(families: Families, seed: int) -> Iterator[Problem]:
    for index, (name, (rows, family)) in enumerate(families.items()):
        rng = np.random.default_rng([seed, index, rows])
        sample = family(rng)
        features, posterior = sample(rows)
        labels = (np.log(posterior + 1e-300) + rng.gumbel(size=posterior.shape)).argmax(1)
        truth = np.vstack([sample(10_000)[1] for _ in range(10)])
        prior = truth.mean(0)
        information = xlogy(truth, truth).sum(1).mean() - xlogy(prior, prior).sum()
        yield Problem(name, features, labels, posterior, 1 - truth.max(1).mean(), information)
