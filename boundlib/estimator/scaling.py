"""Ways to put columns on one scale. None looks at the labels, and none depends on a column's unit."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

Scaler = Callable[[np.ndarray], np.ndarray]
_POWERS = np.array([1, 0.5, 0.25, 0, -0.5], np.float32)


@dataclass(frozen=True)
class Standard:
    middle: np.ndarray
    spread: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scaled = x - self.middle
        scaled /= self.spread
        return np.clip(scaled, -20, 20, out=scaled)


def standard(ordered: np.ndarray) -> Standard:
    """Mean 0 and deviation 1, ignoring wild values. A rare yes-or-no column is not blown up.

    Like the others, it is fitted to a sample whose columns are each sorted.
    """
    edge = len(ordered) // 200
    tamed = np.clip(ordered, ordered[edge], ordered[-1 - edge])
    spread = np.where(ordered[edge] < ordered[-1 - edge], tamed.std(0, dtype=float), ordered.std(0, dtype=float))
    two_valued = (np.diff(ordered, axis=0) > 0).sum(0) <= 1
    spread = np.where(two_valued, np.maximum(spread, 0.3 * (ordered[-1] - ordered[0])), spread)
    return Standard(tamed.mean(0, dtype=float).astype(np.float32), np.where(spread > 0, spread, 1).astype(np.float32))


def uniform(ordered: np.ndarray) -> Standard:
    """One scale for all columns, where they share a unit."""
    return Standard(ordered.mean(0), np.array(np.sqrt(ordered.var(0).mean()) or 1, np.float32))


def _box_cox(x: np.ndarray, power: float) -> np.ndarray:
    return np.log(x) if power == 0 else x**power / power


@dataclass(frozen=True)
class Power:
    powers: np.ndarray
    shifts: np.ndarray
    then: Scaler

    def __call__(self, x: np.ndarray) -> np.ndarray:
        bent = x.copy()
        for power in _POWERS[1:]:
            mine = self.powers == power
            bent[:, mine] = _box_cox(np.maximum(x[:, mine] + self.shifts[mine], np.float32(1e-30)), power)
        return self.then(bent)


def power(ordered: np.ndarray) -> Power | None:
    """Box–Cox on the clearly skewed columns that are never negative; None where there are no such columns."""
    usable = (ordered[0] >= 0) & ((np.diff(ordered, axis=0) > 0).sum(0) > 2)
    shifts = np.where(ordered[0] > 0, 0, np.where(ordered > 0, ordered, ordered[-1]).min(0) / 2).astype(np.float32)
    sample = (ordered[:: len(ordered) // 1000 + 1, usable] + shifts[usable]).astype(float)
    sample /= np.exp(np.log(sample).mean(0))  # with a geometric mean of one, likelihoods compare by variance alone
    costs = np.array([np.log(_box_cox(sample, each).std(0) + 1e-30) - 0.04 * (each == 1) for each in _POWERS])
    powers = np.ones(ordered.shape[1], np.float32)
    powers[usable] = _POWERS[costs.argmin(0)]
    return None if (powers == 1).all() else Power(powers, shifts, standard(Power(powers, shifts, np.asarray)(ordered)))


@dataclass(frozen=True)
class Ranks:
    knots: np.ndarray
    scores: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scaled = np.empty_like(x)
        for column, (knots, scores) in enumerate(zip(self.knots, self.scores, strict=True)):
            scaled[:, column] = np.interp(x[:, column], knots, scores)
        return scaled


def ranks(ordered: np.ndarray) -> Ranks:
    """Each column made normal through its quantiles. Tied values share the mean of their scores."""
    scores = np.linspace(-1, 1, 25) * NormalDist().inv_cdf(1 - 0.5 / max(len(ordered), 2))
    shares = np.array([NormalDist().cdf(score) for score in scores])
    knots = ordered[(shares * len(ordered)).astype(int)].T
    tied = (knots[:, :, None] == knots[:, None, :]) * np.exp(-(scores**2) / 2)
    return Ranks(knots, tied @ scores / tied.sum(2))


@dataclass(frozen=True)
class Whitened:
    first: Scaler
    matrix: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.clip(self.first(x) @ self.matrix, -20, 20)


def whitened(rows: np.ndarray, first: Scaler) -> Whitened | None:
    """Strongly correlated columns made uncorrelated, each staying as near itself as it can; else None.

    This one is fitted to the rows as they are. It needs several for each column.
    """
    if not 1 < rows.shape[1] <= min(len(rows) / 3, 1000):
        return None
    values, axes = np.linalg.eigh(np.cov(first(rows).T))
    real = values > 1e-10 * values[-1]
    if not real.any() or values[-1] < 100 * values[real][0]:
        return None
    return Whitened(first, (axes[:, real] / np.sqrt(values[real]) @ axes[:, real].T).astype(np.float32))
