"""The histogram rule: a few cuts divide the rows into cells, and each cell has its own mix of classes.

Cuts are added, moved and removed for as long as the Dirichlet marginal likelihood of the labels rises. Starting
from the medians finds columns that matter only together, which no greedy tree would split on.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from boundlib.jit import kernel

_MOST_CUTS = 10


@kernel(fastmath=True)
def _best_cut(
    columns: np.ndarray, orders: np.ndarray, cells: np.ndarray, y: np.ndarray, pseudo: np.ndarray
) -> tuple[float, int, float]:
    """The gain of the best further cut, less the nats that it takes to name it; its column; and its place."""
    logs = np.log(np.arange(len(y) + 1.0).reshape(1, -1) + np.append(pseudo, pseudo.sum()).reshape(-1, 1))
    best, best_column, best_place, last = -1e30, -1, 0.0, len(pseudo)
    for column in range(len(columns)):
        left = np.zeros((cells.max() + 1, last + 1), np.int32)
        right = left.copy()
        for i in range(len(y)):
            right[cells[i], y[i]] += 1
            right[cells[i], last] += 1
        gain, top, place, places = 0.0, -1e30, 0.0, 1
        for n in range(len(y) - 1):
            i, following = orders[column, n], columns[column, orders[column, n + 1]]
            for k, sign in (y[i], 1.0), (last, -1.0):
                right[cells[i], k] -= 1
                gain += sign * (logs[k, left[cells[i], k]] - logs[k, right[cells[i], k]])
                left[cells[i], k] += 1
            if following > columns[column, i]:
                places += 1
                if gain > top:
                    top, place = gain, columns[column, i] / 2 + following / 2
        top -= math.log(places * len(columns))
        if top > best:
            best, best_column, best_place = top, column, place
    return best, best_column, best_place


def _cells(x: np.ndarray, cuts: list[tuple[int, float]]) -> np.ndarray:
    return sum(((x[:, column] > place) << bit for bit, (column, place) in enumerate(cuts)), np.zeros(len(x), int))


def _counts(cells: np.ndarray, y: np.ndarray, cuts: int) -> np.ndarray:
    classes = y.max() + 1
    return np.bincount(cells * classes + y, minlength=classes << cuts).reshape(-1, classes)


@dataclass(frozen=True)
class Grid:
    cuts: list[tuple[int, float]]
    scores: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.scores[_cells(x, self.cuts)]


def fit_grid(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Grid:
    columns = np.ascontiguousarray(x.T)
    orders = columns.argsort(1)
    pseudo = np.bincount(y) / len(y) * np.sqrt(y.max() + 1.0)

    def next_cut(cuts: list[tuple[int, float]]) -> list[tuple[int, float]]:
        gain, column, place = _best_cut(columns, orders, _cells(x, cuts), y, pseudo)
        return [(column, place)] if gain > 0 else []

    def improved(cuts: list[tuple[int, float]]) -> list[tuple[int, float]]:
        for _ in range(2):
            while len(cuts) < _MOST_CUTS and (more := next_cut(cuts)):
                cuts = cuts + more
            for _ in range(len(cuts)):
                cuts = cuts[1:] + next_cut(cuts[1:])
        return cuts

    def worth(cuts: list[tuple[int, float]]) -> float:
        table = _counts(_cells(x, cuts), y, len(cuts)) + pseudo
        cells = (gammaln(table) - gammaln(pseudo)).sum(1) - gammaln(table.sum(1)) + gammaln(pseudo.sum())
        return cells.sum() - len(cuts) * np.log(x.size)

    starts = [[], list(enumerate((np.median(x, 0) + 1e-3 * (x.mean(0) - np.median(x, 0))).tolist()))]
    cuts = max((improved(start) for start in starts if len(start) <= 8), key=worth)
    return Grid(cuts, np.log(_counts(_cells(x, cuts), y, len(cuts)) + pseudo).astype(np.float32))
