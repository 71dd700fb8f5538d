"""Naive Bayes on columns of many repeated values, such as postcodes: each value has its own mix of classes."""

from dataclasses import dataclass

import numpy as np

_PULLS = 0.5, 2, 8, 32, 128
_MOST_COLUMNS = 200


@dataclass(frozen=True)
class Lookup:
    tables: list[tuple[int, np.ndarray, np.ndarray]]
    """A column, its sorted values, and each value's log-odds against the prior."""
    start: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scores = np.tile(self.start, (len(x), 1))
        for column, values, odds in self.tables:
            places = np.searchsorted(values, x[:, column]).clip(max=len(values) - 1)
            scores += odds[places] * (values[places] == x[:, column])[:, None]
        return scores


def fit_lookup(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Lookup:
    """Counts are pulled towards the prior by as many made-up rows as predict best with each row left out."""
    prior, tables = np.bincount(y) / len(y), []
    ordered = np.sort(x[:5000], axis=0)
    distinct = (np.diff(ordered, axis=0) > 0).sum(0)
    for column in np.flatnonzero((distinct >= 16) & (distinct < 0.95 * len(ordered)))[:_MOST_COLUMNS]:
        values, codes = np.unique(x[:, column], return_inverse=True)
        counts = np.bincount(codes * len(prior) + y, minlength=len(values) * len(prior)).reshape(len(values), -1)
        same, others = (counts[codes, y] - 1) / prior[y], counts.sum(1)[codes] - 1
        gain, pull = max((np.log((same + pull) / (others + pull)).sum(), pull) for pull in _PULLS)
        if gain > 5:
            odds = np.log((counts / prior + pull) / (counts.sum(1, keepdims=True) + pull))
            tables.append((int(column), values, odds.astype(np.float32)))
    return Lookup(tables, np.log(prior).astype(np.float32))
