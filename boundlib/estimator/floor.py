"""The floor under one measure. Its upper end was reached on held-out rows; its lower end needs evidence of its own."""

import math

import numpy as np

from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.learning import LearningCurve, shortfall
from boundlib.estimator.measure import Measure
from boundlib.estimator.pooled import Pooled
from boundlib.features.folds import SHARES


class Floor:
    def __init__(self, pooled: Pooled, measure: Measure) -> None:
        self.pooled = pooled
        self._measure = measure
        folds = pooled.folds
        posterior = pooled.posterior()
        self.incurred = measure.incurred(folds.labels, measure.decide(posterior))
        """What the pool's held-out decision cost on each row."""
        self.expected = measure.expected(posterior)
        """What the posterior expected it to."""
        self.reached = self._reached()
        self._curve = np.array([measure.expected(pooled.on_curve(k)).mean(dtype=float) for k in range(len(SHARES))])
        level = min((self.reached.value + self.expected.mean(dtype=float)) / 2, measure.chance)
        self.shortfall = min(shortfall(self._curve, pooled.parametric)[0], 0.6 * level)
        value = min(level - self.shortfall, self.reached.value) if pooled.members else self.reached.value
        direct = self._from_equal_rows()
        self.supported = direct > value / 2 or (bool(pooled.members) and not pooled.seen.fixed_features)
        """Whether anything speaks for a lower end."""
        low = min(max(direct, self._extrapolated(level)), self.reached.low)
        ceiling = 1 - 1 / len(folds.prior) if measure.loss is None else np.inf
        self.estimate = Estimate(max(value, low), min(low, value), self.reached.high, measure.unit).within(0, ceiling)

    def _reached(self) -> Estimate:
        """Where no model finds a pattern, a part of the commonest class's lead is luck (James and Stein)."""
        folds = self.pooled.folds
        reached = self._measure.mean(self.incurred, folds.units, tuning.SHARED_TRAINING)
        if self.pooled.members or not self._measure.plain:
            return reached
        lead = folds.prior - 1 / len(folds.prior)
        chi_square = (folds.units.max() + 1) * len(lead) * (lead @ lead)
        luck = lead.max() * (len(lead) - 1) / max(chi_square, len(lead) - 1)
        return Estimate(reached.value + luck, reached.low, reached.high + luck).within(0, 1)

    def _from_equal_rows(self) -> float:
        """No rule can tell equal rows apart. The best decision for each set of them, chosen in hindsight, costs less
        on average than the best rule does, so this is a lower bound that assumes nothing of the pattern."""
        folds = self.pooled.folds
        cells = self.pooled.seen.cells
        shared = np.flatnonzero(np.bincount(cells)[cells] > 1)
        if not len(shared):
            return 0.0
        places = np.unique(cells[shared], return_inverse=True)[1]
        counts = np.zeros((places.max() + 1, len(folds.prior)), np.float32)
        np.add.at(counts, (places, folds.labels[shared]), 1)
        incurred = np.zeros(len(cells))
        incurred[shared] = self._measure.incurred(folds.labels[shared], self._measure.decide(counts)[places])
        return max(incurred.mean() - margin(incurred, folds.units), 0.0)

    def _extrapolated(self, level: float) -> float:
        if self.pooled.seen.fixed_features:
            return 0.0
        left, further = shortfall(self._curve, self.pooled.parametric)
        doubt = math.hypot(self.reached.value - self.reached.low, further, tuning.UNSEEN * level)
        return min(level, self.reached.value) * self._unnoticed() - left - doubt

    def _unnoticed(self) -> float:
        return 1.0

    def learning_curve(self, floor: Estimate) -> LearningCurve:
        """Rows are counted as the user has them, the held-out fold included."""
        rows = np.round(len(self.incurred) * self.pooled.seen.share * np.array(SHARES[::-1])).astype(int)
        return LearningCurve(rows, self.reached.value + self._curve[::-1] - self._curve[0], floor, self.reached)
