"""Which rows train and which are held out. Rows that belong together are never parted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

SHARES = (1.0, 0.5, 0.25)
"""The sizes of training set at which the learning curve is measured."""
_FOLDS = 5
_MOST_TRAINING = 100_000


@dataclass(frozen=True, eq=False)
class Folds:
    labels: np.ndarray
    """Class codes."""
    units: np.ndarray
    """Rows of one group, and copies of one row, have one unit."""
    fold: np.ndarray
    original: np.ndarray
    """False for a row that repeats an earlier one. Only originals are trained on."""
    probe: np.ndarray
    """The rows that pools are fitted on and learning curves measured on: all, unless they are very many."""
    seed: int

    @classmethod
    def deal(cls, labels: np.ndarray, units: np.ndarray, original: np.ndarray, seed: int) -> "Folds":
        """Shuffle the units, sort them by class, and deal them out like cards."""
        rng = np.random.default_rng(seed)
        kinds = _unit_labels(labels, units)
        order = np.lexsort((rng.random(len(kinds)), kinds))
        fold = np.argsort(order) % (_FOLDS if len(kinds) > 2 * _FOLDS else len(kinds))
        most = min(50_000, 4_000_000 // (labels.max() + 1))
        probe = np.sort(rng.choice(len(labels), most, replace=False)) if len(labels) > most else np.arange(len(labels))
        return cls(labels, units, fold[units], original, probe, seed)

    @cached_property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    @cached_property
    def prior(self) -> np.ndarray:
        return np.bincount(self.labels) / len(self.labels)

    @cached_property
    def trained_prior(self) -> np.ndarray:
        """The classes' shares as the models see them: different where a class was topped up with copies."""
        return np.bincount(self.labels[self.original]) / self.original.sum()

    def size(self, most: int = _MOST_TRAINING) -> float:
        """The share of a training set that makes at most `most` rows."""
        return min(1.0, most / (self.original.sum() * (1 - 1 / self.count)))

    def training(self, fold: int | None, share: float = 1.0, copies: bool = False) -> np.ndarray:
        """That share of each class's units outside the fold, shuffled. A smaller share lies within a larger one."""
        rng = np.random.default_rng([self.seed, self.count if fold is None else fold])
        outside = (self.original | copies) & (self.fold != fold)
        kinds, units = self._kinds, rng.permutation(np.flatnonzero(np.bincount(self.units[outside])))
        units, sizes = units[np.argsort(kinds[units], kind="stable")], np.bincount(kinds[units])
        place = np.arange(len(units)) - np.repeat(sizes.cumsum() - sizes, sizes)
        chosen = np.zeros(len(kinds), bool)
        chosen[units[place < np.repeat(np.ceil(share * self.size() * sizes), sizes)]] = True
        return rng.permutation(np.flatnonzero(outside & chosen[self.units]))[: int(1.5 * share * _MOST_TRAINING)]

    @cached_property
    def _kinds(self) -> np.ndarray:
        return _unit_labels(self.labels, self.units).astype(np.int16)  # sorts in linear time


def _unit_labels(labels: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The rarest class in each unit, so that rare classes are spread over the folds."""
    by_size = np.argsort(np.bincount(labels), kind="stable")
    rarest = np.full(units.max() + 1, len(by_size))
    np.minimum.at(rarest, units, np.argsort(by_size)[labels])
    return by_size[rarest]
