"""From models' held-out scores to a calibrated posterior, and from that to a floor and an information."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np

from boundlib.estimator.crossfit import Scores
from boundlib.estimator.estimate import Estimate, error_rate, margin
from boundlib.estimator.learning import LearningCurve, shortfall
from boundlib.estimator.members import Member, train_pool
from boundlib.estimator.pool import Likelihood, Pool
from boundlib.features.folds import SHARES, Folds
from boundlib.theory.bounds import entropy

_LUCK = 4.0
"""The nats over all rows that the luckiest of the models can gain on labels that are pure noise."""
_SHARED_TRAINING = 1.1
"""Margins widen by this, as the folds' errors are not independent and the models were chosen on some of them."""
_UNSEEN = 0.03
"""The share of a loss allowed for patterns that no model found."""


class Evidence:
    """What a pool of models shows about the class. The pool that scores a fold is fitted on the other folds."""

    def __init__(self, members: Sequence[Member], folds: Folds, columns: int) -> None:
        self.folds, self._columns = folds, columns
        self._pool_up(members)
        if (entropy(folds.prior) - self.losses.mean()) * folds.original.sum() < _LUCK:
            self._pool_up([])
        labels = folds.labels[folds.probe]
        by_size = [_by_row(self._on_probe(size), labels) for size in range(len(SHARES))]
        measures = np.array([[part.mean(dtype=float) for part in parts] for parts in by_size])
        self._doubts, self._log_losses = measures[:, 1], measures[:, 2]
        weights = self.pool.weights[:-1]
        self._parametric = float(weights @ [member.parametric for member in self.members] / (weights.sum() or 1))
        self.reached = error_rate(self.wrong, folds.units, _SHARED_TRAINING)
        if not self.members:
            luck = _luck_of_majority(folds)
            self.reached = replace(self.reached, value=self.reached.value + luck, high=self.reached.high + luck)
        self.floor, self.information = self._floor(), self._information()

    def _pool_up(self, members: Sequence[Member]) -> None:
        self.members, folds = tuple(members), self.folds
        self.pool = Pool(np.ones(1), 0.0, folds.prior)
        self._by_fold, self._by_size = [self.pool] * folds.count, [self.pool] * len(SHARES)
        labels, fold_of = folds.labels[folds.probe], folds.fold[folds.probe]
        counts = np.full(len(labels), folds.original.mean())
        for size in range(len(SHARES) if members else 0):
            likelihood = Likelihood([each.scores.on_probe(size, folds) for each in members], labels, folds.prior)
            self._by_size[size] = likelihood.fit(counts, self.pool if size else None)
            if size == 0:
                self.pool = self._by_size[0]
                self._by_fold = [likelihood.fit(counts * (fold_of != k), self.pool) for k in range(folds.count)]
        self.wrong, self.doubts, self.losses = _by_row(self.posterior(), folds.labels)

    def posterior(self) -> np.ndarray:
        """Held-out P(class | row)."""
        posterior = np.empty((len(self.folds.fold), len(self.pool.prior)), np.float32)
        for fold, pool in enumerate(self._by_fold):
            rows = np.flatnonzero(self.folds.fold == fold)
            posterior[rows] = pool([member.scores.tables[0][rows] for member in self.members], len(rows))
        return posterior

    def _on_probe(self, size: int) -> np.ndarray:
        """The posterior at one size of the learning curve. Only differences count, so one pool serves all folds."""
        scores = [member.scores.on_probe(size, self.folds) for member in self.members]
        return self._by_size[size](scores, len(self.folds.probe))

    def _floor(self) -> Estimate:
        """The mean of the counted error and the error that the posterior expects, less what more rows would remove."""
        error = (self.reached.value + self.doubts.mean(dtype=float)) / 2
        left, further = shortfall(self._doubts, self._parametric)
        self.shortfall = min(left, 0.6 * error)
        value = min(error - self.shortfall, self.reached.value, 1 - self.pool.prior.max())
        value = value if self.members else self.reached.value
        doubt = math.hypot(self.reached.value - self.reached.low, further, _UNSEEN * error)
        low = min(error, self.reached.value) - left - doubt
        low = min(low, self._least_unnoticed())
        return Estimate(value, low, self.reached.high).within(0, 1 - 1 / len(self.pool.prior))

    def _least_unnoticed(self) -> float:
        """The floor of the strongest linear pattern that so many columns could hide from so few rows.

        Of a squared distance D between two classes a discriminant finds D² / (D + 4 columns / rows), which gains an
        eighth of that in nats on each row; here the gain equals that of luck.
        """
        hidden = (4 * _LUCK + math.sqrt(32 * _LUCK * self._columns)) / self.folds.original.sum()
        return 1 - NormalDist().cdf(NormalDist().inv_cdf(self.pool.prior.max()) + math.sqrt(hidden) / 2)

    def _information(self) -> Estimate:
        """H(class) less the held-out log-loss, which bounds I from below, plus what more rows would add."""
        prior = self.pool.prior
        gains = -np.log(prior)[self.folds.labels] - self.losses
        shown, loss = gains.mean(dtype=float), self.losses.mean(dtype=float)
        half = _SHARED_TRAINING * margin(gains, self.folds.units) + 2 / self.folds.original.sum()
        left, further = shortfall(self._log_losses, self._parametric)
        self.information_shortfall = min(left, 0.6 * loss)
        high = (
            shown
            + left
            + math.hypot(half, further, _UNSEEN * loss)
            + (not self.members) * _LUCK / self.folds.original.sum()
        )
        value = shown + self.information_shortfall if self.members else 0.0
        return Estimate(value, shown - half, high, "nats").within(0, float(entropy(prior)))

    def learning_curve(self) -> LearningCurve:
        """Rows are counted as the user has them, the held-out fold included."""
        rows = np.round(len(self.wrong) * self.folds.size() * np.array(SHARES[::-1])).astype(int)
        error = self.reached.value + (self._doubts[::-1] - self._doubts[0])
        return LearningCurve(rows, error, self.floor.value)

    def outdoes(self, other: "Evidence", sureness: float) -> bool:
        """Whether its log-loss is lower by more than that many 95 % margins of the paired difference."""
        saved = other.losses - self.losses
        return bool(
            saved.mean(dtype=float) > sureness * margin(saved, self.folds.units) + 1 / self.folds.original.sum()
        )

    def as_member(self, name: str) -> Member:
        """The pooled posterior as one model of a larger pool."""
        log_prior = np.log(self.pool.prior).astype(np.float32)
        tables = tuple(np.log(self._on_probe(k) if k else self.posterior()) - log_prior for k in range(len(SHARES)))
        return Member(name, Scores(tables), partial(train_pool, self.members, self.pool), self._parametric)


def _luck_of_majority(folds: Folds) -> float:
    """How much of the commonest class's lead is chance, by James and Stein's shrinking towards equal shares."""
    lead = folds.prior - 1 / len(folds.prior)
    chi_square = folds.original.sum() * len(lead) * (lead @ lead)
    return float(lead.max() * (len(lead) - 1) / max(chi_square, len(lead) - 1))


def _by_row(posterior: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether the decision is wrong, the chance that the posterior gives that, and the log-loss."""
    return posterior.argmax(1) != labels, 1 - posterior.max(1), -np.log(posterior[np.arange(len(labels)), labels])
