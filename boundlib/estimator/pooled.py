"""From models' held-out scores to a calibrated posterior, and from that to the information."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from boundlib.estimator import tuning
from boundlib.estimator.crossfit import Scores
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.learning import longest_fall, shortfall
from boundlib.estimator.members import Member, train_pool
from boundlib.estimator.pool import Likelihood, Pool
from boundlib.features.folds import SHARES, Folds
from boundlib.theory.bounds import entropy

_FITTED_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Seen:
    """What the models were shown."""

    columns: int
    cells: np.ndarray
    """Shared by rows that are equal, or all but."""
    fixed_features: bool
    """True for text and pictures, of which they saw only what some fixed features keep."""
    share: float
    """Of the rows that they could have been trained on."""


class Pooled:
    """What a pool of models shows about the class. The pool that scores a fold is fitted on the other folds.

    One that gains no more than the luckiest of so many models could gives way to guessing.
    """

    def __init__(self, members: Sequence[Member], folds: Folds, seen: Seen) -> None:
        self.folds = folds
        self.seen = seen
        self._pool_up(members)
        if self._nats_gained() < tuning.LUCK + math.log1p(len(members)):
            self._pool_up([])
        weights = self.pool.weights[:-1]
        self.parametric = float(weights @ [member.parametric for member in self.members] / (weights.sum() or 1))

    def _pool_up(self, members: Sequence[Member]) -> None:
        folds = self.folds
        self.members = tuple(members)
        self.pool = Pool(np.ones(1), 0.0, folds.prior)
        self._by_fold = [self.pool] * folds.count
        if members:
            rows = self._some(np.arange(len(folds.labels)))
            likelihood = Likelihood([each.scores.tables[0][rows] for each in members], folds.labels[rows], folds.prior)
            counts = np.full(len(rows), folds.original.mean())
            self.pool = likelihood.fit(counts)
            self._by_fold = [likelihood.fit(counts * (folds.fold[rows] != k), self.pool) for k in range(folds.count)]
        self.losses = _log_losses(self.posterior(), folds.labels)

    def _some(self, rows: np.ndarray) -> np.ndarray:
        """Enough of them to fit a few weights."""
        most = max(_FITTED_CELLS // len(self.folds.prior), 4000)
        return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)

    def posterior(self) -> np.ndarray:
        """Held-out P(class | row)."""
        posterior = np.empty((len(self.folds.fold), len(self.pool.prior)), np.float32)
        for fold, pool in enumerate(self._by_fold):
            rows = np.flatnonzero(self.folds.fold == fold)
            posterior[rows] = pool([member.scores.tables[0][rows] for member in self.members], len(rows))
        return posterior

    @cached_property
    def _by_size(self) -> list[Pool]:
        folds = self.folds
        at = self._some(np.arange(len(folds.curve_rows)))
        counts = np.full(len(at), folds.original.mean())
        pools = [self.pool] * len(SHARES)
        for size in range(len(SHARES) if self.members else 0):
            scores = [member.scores.on_curve(size, folds)[at] for member in self.members]
            pools[size] = Likelihood(scores, folds.labels[folds.curve_rows[at]], folds.prior).fit(counts, self.pool)
        return pools

    def on_curve(self, size: int) -> np.ndarray:
        """The posterior at one size of the learning curve. Only differences count, so one pool serves all folds."""
        scores = [member.scores.on_curve(size, self.folds) for member in self.members]
        return self._by_size[size](scores, len(self.folds.curve_rows))

    @cached_property
    def _curve_losses(self) -> np.ndarray:
        """[size, row]."""
        labels = self.folds.labels[self.folds.curve_rows]
        return np.array([_log_losses(self.on_curve(size), labels) for size in range(len(SHARES))])

    @property
    def is_improving(self) -> bool:
        """Whether the last doubling of the rows still paid."""
        whole, half, _ = self._curve_losses.mean(1, dtype=float)
        return bool(half - whole > tuning.STILL_IMPROVING * whole)

    @property
    def _gains(self) -> np.ndarray:
        return -np.log(self.folds.prior)[self.folds.labels] - self.losses

    @property
    def gain(self) -> float:
        """H(class) less the held-out log-loss, which bounds the information from below."""
        return float(entropy(self.folds.prior) - self.losses.mean(dtype=float))

    @property
    def is_emerging(self) -> bool:
        """Whether a quarter of the rows showed under half of what all of them do. Such a curve has yet to bend."""
        whole, _, quarter = self._curve_losses.mean(1, dtype=float)
        return bool(quarter - whole > self.gain / 2)

    @property
    def found_pattern(self) -> bool:
        """A faint one counts only once it has stopped growing."""
        faint = self.gain < tuning.FAINT * entropy(self.folds.prior)
        return bool(self.members) and not (faint and (self.is_emerging or self.could_be_luck))

    @property
    def could_be_luck(self) -> bool:
        return self._nats_gained() < 3 * tuning.LUCK

    def _nats_gained(self) -> float:
        """Over as many independent rows as these are worth, where those of a group gain and lose together."""
        folds = self.folds
        apart = self._gains - self.gain
        by_unit = np.bincount(folds.units, apart)
        least = 1e-3 * len(apart)  # gains that hardly vary say nothing of the groups
        worth = len(apart) * (apart @ apart + least) / (by_unit @ by_unit + least)
        return self.gain * min(worth, folds.original.sum())

    @property
    def is_open_ended(self) -> bool:
        """Whether the learning curve says nothing of where it ends."""
        taking_off = self.is_emerging and not self.could_be_luck
        return self.seen.fixed_features or taking_off

    def unlearned(self, losses: np.ndarray) -> float:
        """The part of a mean loss that may only be the want of examples: all of it in a class of a dozen."""
        shares = np.minimum(tuning.SCARCITY / self.folds.class_units, 1)
        return float(shares[self.folds.labels] @ losses / len(losses))

    @property
    def information_shortfall(self) -> float:
        return shortfall(self._curve_losses.mean(1, dtype=float), self.parametric)

    @cached_property
    def information(self) -> Estimate:
        """The gain, plus what more rows would add."""
        folds = self.folds
        whole = float(entropy(folds.prior))
        half = tuning.SHARED_TRAINING * margin(self._gains, folds.units) + 2 / folds.original.sum()
        fall, noise = longest_fall(self._curve_losses, folds.curve_units, self.parametric)
        high = self.gain + fall + math.hypot(half, noise, self.unlearned(self.losses))
        if not self.members:
            high += tuning.LUCK / folds.original.sum()
        value = self.gain + self.information_shortfall if self.members else 0
        return Estimate(value, self.gain - half, whole if self.is_open_ended else max(high, value), "nats").within(
            0, whole
        )

    def outdoes(self, other: "Pooled", sureness: float) -> bool:
        """Whether its log-loss is lower by more than that many 95 % margins of the paired difference."""
        saved = other.losses - self.losses
        return bool(
            saved.mean(dtype=float) > sureness * margin(saved, self.folds.units) + 1 / self.folds.original.sum()
        )

    def as_member(self, name: str) -> Member:
        """The pooled posterior as one model of a larger pool."""
        log_prior = np.log(self.pool.prior).astype(np.float32)
        tables = tuple(np.log(self.on_curve(k) if k else self.posterior()) - log_prior for k in range(len(SHARES)))
        return Member(name, Scores(tables), partial(train_pool, self.members, self.pool), self.parametric)


def _log_losses(posterior: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return -np.log(posterior[np.arange(len(labels)), labels])
