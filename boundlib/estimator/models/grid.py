"""The histogram rule: a few cuts divide the rows into cells, and each cell has its own mix of classes.

Cuts are added, moved and removed for as long as the Dirichlet marginal likelihood of the labels rises. Starting
from the medians finds columns that matter only together, which no greedy tree would split on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from boundlib.jit import loop

_MOST_CUTS = 10


@loop
def _sweep(
    orders: np.ndarray, cells: np.ndarray, y: np.ndarray, logs: np.ndarray, counts: np.ndarray, gains: np.ndarray
) -> None:
    """Move the rows across a cut one by one, in each column's order. `counts` is [column, side, cell, class or all]."""
    last = len(logs) - 1
    for column in range(len(orders)):
        gain = 0.0
        for place in range(gains.shape[1]):
            row = orders[column, place]
            for k, sign in (y[row], 1.0), (last, -1.0):
                counts[column, 1, cells[row], k] -= 1
                gain += sign * (logs[k, counts[column, 0, cells[row], k]] - logs[k, counts[column, 1, cells[row], k]])
                counts[column, 0, cells[row], k] += 1
            gains[column, place] = gain


class _Cutter:
    def __init__(self, x: np.ndarray, y: np.ndarray, pseudo: np.ndarray) -> None:
        self._y = y
        self._orders = np.ascontiguousarray(x.T).argsort(1)
        self._values = np.take_along_axis(x.T, self._orders, 1)
        self._logs = np.log(np.arange(len(y) + 1.0) + np.append(pseudo, pseudo.sum())[:, None])
        steps = np.diff(self._values, axis=1) > 0
        self._price = np.where(steps, np.log((steps.sum(1, keepdims=True) + 1) * len(steps)), np.inf)

    def best(self, cells: np.ndarray) -> tuple[float, int, float]:
        """The gain of the best further cut, less the nats that it takes to name it; its column; and its place."""
        table = _counts(cells, self._y, int(cells.max()).bit_length())
        counts = np.zeros((len(self._orders), 2, len(table), len(self._logs)), np.int32)
        counts[:, 1] = np.column_stack([table, table.sum(1)])
        gains = np.empty_like(self._price)
        _sweep(self._orders, cells, self._y, self._logs, counts, gains)
        gains -= self._price
        column, place = divmod(int(gains.argmax()), gains.shape[1])
        return gains[column, place], column, self._values[column, place] / 2 + self._values[column, place + 1] / 2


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
    pseudo = np.bincount(y) / len(y) * np.sqrt(y.max() + 1.0)
    cutter = _Cutter(x, y, pseudo)

    def next_cut(cuts: list[tuple[int, float]]) -> list[tuple[int, float]]:
        gain, column, place = cutter.best(_cells(x, cuts))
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
