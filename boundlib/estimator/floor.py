"""The floor under one measure. Its upper end was reached on held-out rows; its lower end needs evidence of its own."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.learning import LearningCurve, longest_fall, shortfall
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
        on_curve = [pooled.on_curve(size) for size in range(len(SHARES))]
        self._curve = np.array([measure.expected(each).mean(dtype=float) for each in on_curve])
        level = min((self.reached.value + self.expected.mean(dtype=float)) / 2, measure.chance)
        self.shortfall = min(shortfall(self._curve, pooled.parametric), level)
        value = min(level - self.shortfall, self.reached.value) if pooled.members else self.reached.value
        direct = self._from_equal_rows()
        self.supported = pooled.found_pattern and (direct > value / 2 or not pooled.seen.fixed_features)
        """Whether anything speaks for a lower end."""
        low = 0.0 if pooled.is_open_ended else min(self._extrapolated(on_curve, level), self._unnoticed(), value)
        low = max(low, min(direct, self.reached.low))
        self.estimate = Estimate(max(value, low), low, self.reached.high, measure.unit).within(0, measure.most)

    def _reached(self) -> Estimate:
        """Where no model finds a pattern, a part of the commonest class's lead is luck (James and Stein)."""
        folds = self.pooled.folds
        reached = self._measure.mean(self.incurred, folds.units, tuning.SHARED_TRAINING)
        if self.pooled.members or not self._measure.plain:
            return reached
        lead = folds.prior - 1 / len(folds.prior)
        worth = 4 * reached.value * (1 - reached.value) / (margin(self.incurred, folds.units) ** 2 + 1e-12)  # in rows
        chi_square = min(worth, len(self.incurred)) * len(lead) * (lead @ lead)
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

    def _extrapolated(self, on_curve: list[np.ndarray], level: float) -> float:
        """The error may fall as its own expectation does, or by the same share as the Brier score: the longer way."""
        folds = self.pooled.folds
        labels = folds.labels[folds.curve_rows]
        expected = np.array([self._measure.expected(each) for each in on_curve])
        scores = np.array([self._measure.brier_scores(each, labels) for each in on_curve])
        fall, noise = max(
            longest_fall(losses / (losses[0].mean() + 1e-12), folds.curve_units, self.pooled.parametric)
            for losses in (expected, scores)
        )
        if fall > tuning.FARTHEST_FALL:
            return 0.0
        unlearned = self.pooled.unlearned((self.incurred + self.expected) / 2)
        doubt = math.hypot(self.reached.value - self.reached.low, noise * level, unlearned)
        return min(level, self.reached.value) - fall * level - doubt

    def _unnoticed(self) -> float:
        """The floor of the strongest linear pattern that so many columns could hide from so few rows.

        Of a squared distance D between two classes a discriminant finds D² / (D + 4 columns / rows), which gains an
        eighth of that in nats on each row; here the gain equals that of luck.
        """
        folds = self.pooled.folds
        hidden = (4 * tuning.LUCK + math.sqrt(32 * tuning.LUCK * self.pooled.seen.columns)) / folds.original.sum()
        guessing = 1 - folds.prior.max()
        return self._measure.chance * ndtr(ndtri(guessing) - math.sqrt(hidden) / 2) / guessing

    def learning_curve(self, floor: Estimate) -> LearningCurve:
        """Rows are counted as the user has them, the held-out fold included."""
        rows = np.round(len(self.incurred) * self.pooled.seen.share * np.array(SHARES[::-1])).astype(int)
        return LearningCurve(rows, self.reached.value + self._curve[::-1] - self._curve[0], floor, self.reached)
