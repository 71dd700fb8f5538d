"""Which rows train and which are held out. Rows that belong together are never parted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boundlib.errors import InputError

SHARES = (1.0, 0.5, 0.25)
"""The sizes of training set at which the learning curve is measured."""
_FOLDS = 5
_CURVE_ROWS = 2000
_CURVE_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    labels: np.ndarray
    """Class codes."""
    units: np.ndarray
    """Rows of one group, and copies of one row, have one unit."""
    fold: np.ndarray
    original: np.ndarray
    """False for a row that repeats an earlier one. Only originals are trained on."""
    seed: int

    @classmethod
    def deal(cls, labels: np.ndarray, units: np.ndarray, original: np.ndarray, seed: int) -> "Folds":
        """Shuffle the units, sort them by class, and deal them out like cards."""
        rng = np.random.default_rng(seed)
        kinds = _unit_labels(labels, units)
        order = np.lexsort((rng.random(len(kinds)), kinds))
        fold = np.argsort(order) % (_FOLDS if len(kinds) > 2 * _FOLDS else len(kinds))
        return cls(labels, units, fold[units], original, seed)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The positions of the training rows and of the held-out ones, as scikit-learn's `cv=` takes them."""
        if X is not None and np.shape(X)[0] != len(self.fold):
            raise InputError(f"these folds are of the study's {len(self.fold):,} labelled rows, not {np.shape(X)[0]:,}")
        for fold in range(self.count):
            yield np.flatnonzero(self.fold != fold), np.flatnonzero(self.fold == fold)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.count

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

    @cached_property
    def curve_rows(self) -> np.ndarray:
        """Those that the learning curve is measured on: of as few folds as hold enough of them."""
        enough = max(np.ceil(_CURVE_ROWS * self.count / self.original.sum()), 2)
        rows = np.flatnonzero(self.fold < enough)
        return rows[:: len(rows) // min(50_000, _CURVE_CELLS // len(self.prior)) + 1]

    @cached_property
    def curve_units(self) -> np.ndarray:
        return np.unique(self.units[self.curve_rows], return_inverse=True)[1]

    @cached_property
    def class_units(self) -> np.ndarray:
        """How many units each class is in."""
        return np.bincount(pd.unique(self.units * len(self.prior) + self.labels) % len(self.prior))

    def size(self, most: float) -> float:
        """The share of a training set that makes at most `most` rows."""
        return min(1.0, most / (self.original.sum() * (1 - 1 / self.count)))

    def training(self, fold: int | None, share: float = 1.0, copies: bool = False) -> np.ndarray:
        """That share of each class's units outside the fold, shuffled. A smaller share lies within a larger one.

        Where units are so few that the share overshoots, rows are dropped as well.
        """
        rng = np.random.default_rng([self.seed, self.count if fold is None else fold])
        outside = (self.original | copies) & (self.fold != fold)
        units = rng.permutation(np.flatnonzero(np.bincount(self.units[outside])))
        units = units[np.argsort(self._kinds[units], kind="stable")]
        sizes = np.bincount(self._kinds[units])
        place = np.arange(len(units)) - np.repeat(sizes.cumsum() - sizes, sizes)
        chosen = np.zeros(len(self._kinds), bool)
        chosen[units[place < np.repeat(np.ceil(share * sizes), sizes)]] = True
        most = max(int(1.5 * share * outside.sum()), 20_000)
        return rng.permutation(np.flatnonzero(outside & chosen[self.units]))[:most]

    @cached_property
    def _kinds(self) -> np.ndarray:
        return _unit_labels(self.labels, self.units).astype(np.int16)  # sorts in linear time


def _unit_labels(labels: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The rarest class in each unit, so that rare classes are spread over the folds."""
    by_size = np.argsort(np.bincount(labels), kind="stable")
    rarest = np.full(units.max() + 1, len(by_size))
    np.minimum.at(rarest, units, np.argsort(by_size)[labels])
    return by_size[rarest]
