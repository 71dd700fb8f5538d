"""Observations that are independent given the class: P(x₁, …, x_M | i) = Π P(x_m | i)."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

_ENUMERATED = 1_000_000  # cells of the joint table
_SAMPLED = 20_000  # rows


def joint(
    likelihoods: Sequence[np.ndarray], looks: int, prior: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray | None]:
    """The likelihood [class, row] of `looks` looks at each source; and, if it was sampled, each row's class."""
    classes = len(prior)
    rows = math.prod(math.comb(each.shape[1] + looks - 1, looks) for each in likelihoods)
    if rows * max(classes, looks) > _ENUMERATED:
        return _sampled(likelihoods, looks, prior, np.random.default_rng(seed))
    table = np.ones((classes, 1))
    for each in likelihoods:
        table = (table[:, :, None] * _repeated(each, looks)[:, None, :]).reshape(classes, -1)
    return table, None


def _log(likelihood: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(likelihood)


def _repeated(likelihood: np.ndarray, looks: int) -> np.ndarray:
    """The order of the looks says nothing, so there is one row for each multiset, with its multinomial count."""
    if looks == 1:
        return likelihood
    seen = np.array(list(itertools.combinations_with_replacement(range(likelihood.shape[1]), looks))).T
    logs, repeats = _log(likelihood), np.ones(seen.shape[1])
    total = logs[:, seen[0]] + math.lgamma(looks + 1)
    for before, now in itertools.pairwise(seen):
        repeats = np.where(now == before, repeats + 1, 1)
        total += logs[:, now] - np.log(repeats)
    return np.exp(total)


def _sampled(
    likelihoods: Sequence[np.ndarray], looks: int, prior: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw equally many rows from each class that occurs, then weight each class's table by importance."""
    present = np.flatnonzero(prior > 0)
    per_class = max(min(_SAMPLED, 5 * _ENUMERATED // len(prior)) // len(present), 2)
    total = np.zeros((per_class * len(present), len(prior)))
    for likelihood in likelihoods:
        logs, cumulative = _log(likelihood.T), likelihood[present].cumsum(1)
        for _ in range(looks):
            strata = rng.permuted(np.tile(np.arange(per_class), (len(present), 1)), axis=1)
            uniform = (strata + rng.random(strata.shape)) / per_class
            drawn = [np.searchsorted(c, u * c[-1], "right") for c, u in zip(cumulative, uniform, strict=True)]
            total += logs[np.concatenate(drawn)]
    table = np.exp(total - total.max(1, keepdims=True)).T
    table /= table[present].sum(0)
    return table / np.maximum(table.sum(1, keepdims=True), 1e-300), np.repeat(present, per_class)
