"""The study of soft labels alone. With no hard labels, the class of an object is what one more voter would say."""

from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.data.decisions import read_decisions
from boundlib.data.votes import headings, vote_counts
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate, margin
from boundlib.study.judging import judge
from boundlib.study.redundancy import Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel


class VotedStudy(Study):
    """A few votes understate the doubt, as the winner's share includes its luck. Predicting each vote from the
    others overstates it. The truth lies between the two; for probabilities they are the same."""

    def __init__(self, data: Dataset, votes: Votes, seed: int) -> None:
        counts = vote_counts(votes.table)
        totals = counts.sum(1, keepdims=True)
        self._shares, self._units = counts / totals, np.arange(len(counts))
        self._index = pd.Index(
            getattr(votes.table, "index", None) if hasattr(votes.table, "iloc") else self._units, name="row"
        )
        self._doubts = self._held_out = 1 - self._shares.max(1)
        self._entropies = self._corrected = entropy(self._shares)
        if not (counts % 1).any():
            if totals.max() == 1:
                raise InputError("every row has a single vote, which shows no doubt; give features with these labels")
            self._held_out, self._corrected = _held_out_error(counts), _jackknifed_entropy(counts)
        note = "With no hard labels, the floor is that of predicting one more vote, not some other labelling."
        classes = tuple(headings(votes.table, votes.classes) or range(counts.shape[1]))
        super().__init__(data, classes, len(counts), seed, [note])
        self._channel = Channel(
            sharpened(self._shares, self._shares.mean(0) + 1e-12, self.floor().value)
            if self._held_out is not self._doubts
            else self._shares,
            classes=classes,
        )

    def _mean(self, values: np.ndarray) -> Estimate:
        half = margin(values, self._units)
        return Estimate(values.mean(), values.mean() - half, values.mean() + half).within(0)

    def floor(self, *names: str) -> Estimate:
        least, most = self._mean(self._doubts), self.reached(*names)
        return Estimate((least.value + most.value) / 2, least.low, most.high)

    def reached(self, *names: str) -> Estimate:
        self._named(names)
        return self._mean(self._held_out)

    def information(self, *names: str) -> Estimate:
        self._named(names)
        whole, least, left = (
            float(entropy(self._shares.mean(0))),
            self._mean(self._entropies),
            self._mean(self._corrected),
        )
        return Estimate(
            whole - left.value, whole - left.high - (left.value - least.value), whole - least.low, "nats"
        ).within(0, whole)

    def channel(self, *names: str) -> Channel:
        self._named(names)
        return self._channel

    def posterior(self, *names: str) -> pd.DataFrame:
        return pd.DataFrame(self._shares, self._index, list(self.classes))

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        if hasattr(classifier, "fit"):
            raise self._needs_rows()
        decisions, confidence = read_decisions(classifier, classes, self.classes, np.ones(self.rows, bool))
        wrong = 1 - self._shares[self._units, decisions] * (decisions >= 0)
        return judge(self, names, decisions, confidence, wrong, self._held_out, self._units)


def _held_out_error(counts: np.ndarray) -> np.ndarray:
    """For each row, how often a vote differs from the most common among the others, with ties split."""
    top = counts.max(1, keepdims=True)
    leaders, close = (counts == top).sum(1), (counts == top - 1).sum(1)
    return 1 - (leaders == 1) * top[:, 0] / counts.sum(1) / (1 + close)


def _jackknifed_entropy(counts: np.ndarray) -> np.ndarray:
    """Each row's entropy, with the bias of few votes removed to first order."""
    totals = counts.sum(1)
    plain, fewer = entropy(counts / totals[:, None]), np.maximum(totals - 1, 1)
    own, less = counts * np.log(np.maximum(counts, 1)), (counts - 1) * np.log(np.maximum(counts - 1, 1))
    without = np.log(fewer)[:, None] - (own.sum(1, keepdims=True) - own + less) / fewer[:, None]
    return totals * plain - (totals - 1) * (counts * without).sum(1) / totals
