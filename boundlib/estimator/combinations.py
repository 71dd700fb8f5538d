"""Sums, differences, products and ratios of columns, where one tells more of the class than its parts do."""

from dataclasses import dataclass

import numpy as np

from boundlib.estimator.screening import surprises
from boundlib.features.copies import rich_columns

_ROWS = 1000
_MOST_COLUMNS = 60
_MOST_PAIRS = 100
_MOST_KEPT = 6


def _combined(x: np.ndarray, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[combination, row]: four for each pair of columns, and then the weighted sums."""
    first, second = x.T[pairs]
    with np.errstate(all="ignore"):
        table = np.vstack([first - second, first + second, first * second, first / second, weights @ x.T])
        return np.nan_to_num(table.astype(np.float32), copy=False)


@dataclass(frozen=True)
class Combinations:
    pairs: np.ndarray
    weights: np.ndarray
    kept: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.hstack([x, _combined(x, self.pairs, self.weights)[self.kept].T])


def combinations(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Combinations | None:
    """Of the pairs that move together most; and what is left of a column that the others all but add up to."""
    x = x[:_ROWS]
    y = y[:_ROWS]
    rich = rich_columns(x)[:_MOST_COLUMNS]
    if len(rich) < 2:
        return None
    correlation = np.corrcoef(x[:, rich].T)
    first, second = np.triu_indices(len(rich), 1)
    pairs = rich[np.array([first, second])[:, np.argsort(-np.abs(correlation[first, second]))[:_MOST_PAIRS]]]
    precision = np.linalg.inv(correlation + 1e-13 * np.eye(len(rich)))
    tied = precision[precision.diagonal() > 20][:_MOST_KEPT]
    weights = np.zeros((len(tied), x.shape[1]))
    weights[:, rich] = tied / np.abs(tied).max(1, keepdims=True) / x[:, rich].std(0, dtype=float)
    alone = surprises(x.T, y)
    parts = np.r_[np.tile(alone[pairs].sum(0), 4), np.full(len(tied), 2 * alone[rich].max())]
    gains = surprises(_combined(x, pairs, weights), y) - 1.2 * parts - np.log(len(parts)) - 5
    kept = np.argsort(-gains)[: min((gains > 0).sum(), _MOST_KEPT)]
    return Combinations(pairs, weights, kept) if len(kept) else None
