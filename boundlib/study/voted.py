"""The study of soft labels alone. With no hard labels, the class of an object is what one more voter would say."""

from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.data.votes import headings, vote_counts
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.measure import Measure
from boundlib.study.judging import judge
from boundlib.study.redundancy import Predictions, Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel


class VotedStudy(Study):
    """A few votes understate the doubt, as the winner's share includes its luck. Predicting each vote from the
    others overstates it. The truth lies between the two; for probabilities they are the same."""

    def __init__(self, data: Dataset, votes: Votes, seed: int) -> None:
        self._counts = counts = vote_counts(votes.table)
        self._shares = counts / counts.sum(1, keepdims=True)
        self._units = np.arange(len(counts))
        self._index = pd.Index(votes.table.index if hasattr(votes.table, "iloc") else self._units, name="row")
        self._whole = not (counts % 1).any()
        if self._whole and counts.sum(1).max() == 1:
            raise InputError("every row has a single vote, which shows no doubt; give features with these labels")
        self._entropies = entropy(self._shares)
        self._corrected = _jackknifed_entropy(counts) if self._whole else self._entropies
        note = "With no hard labels, the floor is that of predicting one more vote, not some other labelling."
        classes = tuple(headings(votes.table, votes.classes) or range(counts.shape[1]))
        super().__init__(data, Measure(classes, self._shares.mean(0) + 1e-12), len(counts), seed, [note])

    def _forget(self) -> None:
        self._doubts = self.measure.expected(self._shares)
        self._held_out = _held_out_cost(self._counts, self.measure) if self._whole else self._doubts
        if self._whole:
            channel = sharpened(self._shares, self.measure, self.floor().value)
        else:
            channel = Channel(self._shares, classes=self.classes)
        self._channel = self.measure.applied(channel)

    def _mean(self, values: np.ndarray) -> Estimate:
        half = margin(values, self._units)
        return Estimate(values.mean(), values.mean() - half, values.mean() + half, self.measure.unit).within(0)

    def floor(self, *names: str) -> Estimate:
        least, most = self._mean(self._doubts), self.reached(*names)
        return Estimate((least.value + most.value) / 2, min(least.low, most.low), max(least.high, most.high), most.unit)

    def reached(self, *names: str) -> Estimate:
        self._named(names)
        return self._mean(self._held_out)

    def information(self, *names: str) -> Estimate:
        whole = float(entropy(self.measure.shares))
        least = self._mean(self._entropies)
        left = self._mean(self._corrected)
        counted = Estimate(
            whole - left.value, whole - left.high - (left.value - least.value), whole - least.low, "nats"
        )
        return self._under_prior(counted.within(0, whole), self._named(names))

    def channel(self, *names: str) -> Channel:
        self._named(names)
        return self._channel

    def posterior(self, *names: str) -> pd.DataFrame:
        return pd.DataFrame(self._shares, self._index, list(self.classes))

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        if hasattr(classifier, "fit"):
            raise self._needs_rows()
        if isinstance(classifier, Redundancy):
            predictions = classifier.predictions
        else:
            predictions = Predictions.read(classifier, classes, self.classes, np.ones(self.rows, bool))
        rows, voted = np.nonzero(self._counts)
        incurred = np.bincount(
            rows, self._shares[rows, voted] * self.measure.incurred(voted, predictions.decisions[rows])
        )
        return judge(
            self, names, predictions, incurred, self._held_out, self._units, self._shares @ self.measure.weights
        )


def _held_out_cost(counts: np.ndarray, measure: Measure) -> np.ndarray:
    """For each row, what it costs to decide each vote from the others. Ties are broken at random."""
    rng = np.random.default_rng(0)
    costs = np.zeros(len(counts))
    for voted in range(counts.shape[1]):
        rows = np.flatnonzero(counts[:, voted])
        others = counts[rows] + 1e-6 * rng.random((len(rows), counts.shape[1]))
        others[:, voted] -= 1
        costs[rows] += counts[rows, voted] * measure.incurred(np.full(len(rows), voted), measure.decide(others))
    return costs / counts.sum(1)


def _jackknifed_entropy(counts: np.ndarray) -> np.ndarray:
    """Each row's entropy, with the bias of few votes removed to first order."""
    totals = counts.sum(1)
    plain, fewer = entropy(counts / totals[:, None]), np.maximum(totals - 1, 1)
    own, less = counts * np.log(np.maximum(counts, 1)), (counts - 1) * np.log(np.maximum(counts - 1, 1))
    without = np.log(fewer)[:, None] - (own.sum(1, keepdims=True) - own + less) / fewer[:, None]
    return totals * plain - (totals - 1) * (counts * without).sum(1) / totals
