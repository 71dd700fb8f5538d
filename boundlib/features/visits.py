"""Rows that repeat measurements exactly, as a patient's visits repeat their height. These serve as the patient's ID."""

import itertools

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from boundlib.features.copies import equal_pairs, row_codes, set_apart
from boundlib.features.identifiers import Inspector
from boundlib.features.recordings import neighbours

_VALUES = 20
"""A column with fewer values is a category, which repeats by chance."""
_ROWS, _COLUMNS = 20_000, 100


def visit_codes(table: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """A code for each row, shared by the rows that seem to come from one patient or the like."""
    runs = _in_runs(table, labels)
    return _scattered(table, labels) if runs is None else runs


def _in_runs(table: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """The longest runs of one class over which a column stands still, if between them it jumps at random."""
    first, second = neighbours(labels)
    stays = (table[first] == table[second]).mean(0)
    by_class = first[np.argsort(labels[first], kind="stable")]  # and otherwise in random order
    for place in np.argsort(-stays, kind="stable")[: (stays > 0.25).sum()]:
        apart = np.abs(np.diff(table[by_class, place]))
        if stays[place] < 5 * np.mean(apart == 0) or len(np.unique(table[by_class, place])) < _VALUES:
            continue
        steps = np.diff(table[:, place], prepend=table[0, place])
        codes, jumps = (steps != 0).cumsum(), np.abs(steps[(steps != 0) & (labels == np.roll(labels, 1))])
        creeps = jumps.sum() < 0.8 * len(jumps) * apart[apart > 0].mean()  # as a recording does
        in_order = abs(np.sign(steps).sum()) > codes[-1] / 2
        if not (creeps or in_order) and codes[-1] > 2 * (labels.max() + 1) and Inspector(labels).fixes_the_class(codes):
            return codes
    return None


def _scattered(table: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Rows equal in two columns far oftener than chance allows, and of one class, which the rows near them are not."""
    rows = np.random.default_rng(0).permutation(len(labels))[:_ROWS]
    inspector, pairs, disagreement = Inspector(labels[rows]), {}, {}
    for place in range(0, table.shape[1], table.shape[1] // _COLUMNS + 1):
        codes = pd.factorize(table[rows, place])[0]
        if codes.max() >= _VALUES and (count := equal_pairs(codes)) >= 50:
            pairs[place], disagreement[place] = count, inspector.disagreement(_without_states(codes))
    for both in itertools.combinations(sorted(pairs, key=disagreement.__getitem__)[:5], 2):
        points = table[rows[:, None], both]
        codes, by_chance = row_codes(points), pairs[both[0]] * pairs[both[1]] / (len(rows) ** 2 / 2)
        codes = _without_states(codes)
        if equal_pairs(codes) > max(50, 3 * by_chance) and inspector.fixes_the_class(codes):
            each = np.unique(codes, return_index=True)[1]
            points, own = points[each] / points.std(0), inspector.labels[each]
            if np.mean(own[KDTree(points).query(points, 2)[1][:, 1]] != own) > inspector.chance_disagreement / 4:
                return _without_states(row_codes(table[:, both]))
    return None


def _without_states(codes: np.ndarray) -> np.ndarray:
    """A value that many rows share, such as zero or a filled gap, is no patient's: each of its rows stands alone."""
    return set_apart(codes, np.bincount(codes)[codes] > max(10, 0.02 * len(codes)))
