"""Cheap signs that a column names the rows or who they come from, or gives the label away.

Sort the rows by the column, and see how often neighbours differ in class. Each figure is a share of how often
two rows drawn at random do: 0 where the column fixes the class, and about 1 where it says nothing.
"""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from boundlib.features.copies import RICH, equal_pairs, row_codes, set_apart, value_codes

FIXED = 0.1
"""Under this, the class belongs to the key, as a diagnosis does to a patient."""
LINKED = 0.5
"""Under this, rows with one key mostly share a class."""
_ORDERLESS = 0.15
"""Merging each value with the next adds about a half where their order means nothing."""
_GIVEN_AWAY = 0.05
_STRAYS = 0.01
_FEWEST_KEYS = 13  # more than the months, and most other small sets of categories
_ROWS = 20_000
_CELLS = 10_000_000


def chance_disagreement(labels: np.ndarray) -> float:
    return float(1 - np.square(np.bincount(labels) / len(labels)).sum()) + 1e-12


def disagreement(codes: np.ndarray, labels: np.ndarray) -> float:
    """Of rows that share a code."""
    order = np.random.default_rng(0).permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    equal = np.diff(codes[order]) == 0
    return float((np.diff(labels[order]) != 0)[equal].mean() / chance_disagreement(labels)) if equal.sum() >= 5 else 1.0


def without_states(codes: np.ndarray) -> np.ndarray:
    """A value that many rows share, such as zero, is nobody's: each of its rows stands alone."""
    sizes = np.bincount(codes)
    return set_apart(codes, sizes[codes] > max(10, 10 * len(codes) / len(sizes)))


def is_key(codes: np.ndarray, labels: np.ndarray, bar: float = LINKED) -> bool:
    """Whether many rows share these codes, in more sets than there are classes, and mostly share a class too."""
    sizes = np.bincount(codes)
    enough = (sizes > 1).sum() >= max(_FEWEST_KEYS, 2 * labels.max() + 3) and sizes[sizes > 1].sum() > 0.3 * len(codes)
    return bool(enough) and disagreement(codes, labels) < bar


def scanned_rows(rows: int, columns: int) -> np.ndarray:
    """As many rows as are quick to sort, in the table's order."""
    return np.sort(np.random.default_rng(0).permutation(rows)[: np.clip(_CELLS // columns, 500, _ROWS)])


def _in_order(moves: np.ndarray) -> np.ndarray:
    return np.abs(moves.sum(0)) > 0.8 * np.count_nonzero(moves, axis=0)


def counters(values: np.ndarray) -> np.ndarray:
    """The columns of whole numbers that hardly repeat, and rise or fall from nearly every row to the next."""
    moves = np.sign(np.diff(np.nan_to_num(values), axis=0))
    distinct = np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0) > 0, axis=0) > max(0.9 * len(moves), RICH)
    return np.flatnonzero(distinct & _in_order(moves) & ~(values % 1 > 0).any(0))


class Scan:
    """Of columns of numbers, with NaN for gaps. Each attribute has an entry for each column."""

    def __init__(self, values: np.ndarray, text: np.ndarray, labels: np.ndarray) -> None:
        self._values = values
        self._text = text
        self._labels = labels
        shuffled = np.random.default_rng(0).permutation(len(labels))
        columns = np.ascontiguousarray(np.nan_to_num(values[shuffled], nan=1e300).T)
        order = columns.argsort(1)
        steps = np.diff(np.take_along_axis(columns, order, 1), axis=1) != 0
        differs = np.diff(labels[shuffled].astype(np.int16)[order], axis=1) != 0
        chance = chance_disagreement(labels)
        jumps = steps.sum(1)
        across = (differs & steps).sum(1)
        self.whole = ~(columns % 1).any(1)
        self.alone = (differs.sum(1) - labels.max()).clip(0) / len(labels) / chance
        """Of all neighbours, less the borders that the classes must have: the column's own relative Brier score."""
        self._equal = (differs.sum(1) - across) / np.maximum(steps.shape[1] - jumps, 1) / chance
        self._apart = np.where(text, 1, np.minimum(across / np.maximum(jumps, 1) / chance, 1))
        self._repeating = (jumps >= _FEWEST_KEYS - 1) & (jumps < 0.85 * len(labels))
        moves = np.sign(np.diff(np.nan_to_num(values), axis=0))
        self._rich = ~text & (jumps >= RICH)
        self.measured = self._rich & ~(self.whole & (jumps + 1 == len(labels))) & ~_in_order(moves)
        """Whether it has many values, and is neither a numbering nor what the rows are sorted by."""
        self._standing = self._repeating & (jumps >= RICH) & ((moves == 0).mean(0) > 0.25) & ~_in_order(moves)

    @cached_property
    def keys(self) -> list[int]:
        """Columns whose equal values share a class, where the next value does not: so their order means nothing."""
        places = np.flatnonzero(self._repeating & (self._equal < LINKED * self._apart))
        places = places[np.argsort(self._equal[places], kind="stable")][:20].tolist()
        return [at for at in places if self._is_key(at)]

    def _is_key(self, place: int) -> bool:
        ranks = pd.factorize(self._values[:, place], sort=True)[0]
        if not is_key(codes := without_states(set_apart(ranks, ranks < 0)), self._labels):
            return False
        in_twos = set_apart(ranks // 2, np.bincount(codes)[codes] == 1)
        return self._text[place] or disagreement(in_twos, self._labels) > disagreement(codes, self._labels) + _ORDERLESS

    def giveaways(self) -> list[int]:
        """Columns that all but name the class, by their values or by where they are empty or zero; and their twins."""
        gaps = np.isnan(self._values)
        blank = gaps | ((self._values == 0) & self._rich)
        telling = self.alone < _GIVEN_AWAY
        for place in np.flatnonzero(blank.any(0)):
            telling[place] |= self._marks_a_class(gaps[:, place]) or self._marks_a_class(blank[:, place])
        telling |= self.alone < min(1.5 * self.alone[telling].max(initial=0), 3 * _GIVEN_AWAY)
        return sorted(np.flatnonzero(telling).tolist(), key=self.alone.__getitem__)

    def _marks_a_class(self, marked: np.ndarray) -> bool:
        """Whether these rows, or the rest, are most of one class, with next to none of the others."""
        sizes = np.bincount(self._labels)
        sides = np.array([np.bincount(self._labels, side) for side in (marked, ~marked)])
        strays = (sides.sum(1, keepdims=True) - sides) / np.maximum(sizes.sum() - sizes, 1)
        return bool(((sides > np.maximum(0.5 * sizes, 10)) & (strays < _STRAYS * sides / sizes.clip(1))).any())

    def standing(self) -> np.ndarray:
        """Measurements that stand still from row to row, as a patient's height does over their visits."""
        return np.flatnonzero(self._standing)[:5]

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Two columns in which rows of one class are equal far oftener than chance allows, as in height and age."""
        places = np.flatnonzero(self._repeating & (self._equal < 0.95 * self._apart))
        places = places[np.argsort((self._equal / (self._apart + 1e-9))[places], kind="stable")][:3]
        others = np.flatnonzero(self._repeating)[:10]
        counts = {at: equal_pairs(value_codes(self._values[:, at])) for at in {*places, *others}}
        for first, second in sorted(
            {(min(both), max(both)) for both in itertools.product(places.tolist(), others.tolist())}
        ):
            codes = without_states(row_codes(self._values[:, [first, second]]))
            by_chance = counts[first] * counts[second] / (len(codes) ** 2 / 2)
            bar = LINKED * min(self._equal[first], self._equal[second], 1)
            if first != second and equal_pairs(codes) > 3 * by_chance and is_key(codes, self._labels, bar):
                yield first, second
