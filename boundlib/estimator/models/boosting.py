"""Boosted trees with a score for every class in each leaf, so that a round costs one tree and not one a class.

A node is split only where the gain stands out from what noise would give, so no rows are spent on early stopping.
"""

from dataclasses import dataclass

import numpy as np

from boundlib.jit import kernel

_BINS = 256
_RIDGE = 2.0


@kernel(fastmath=True, error_model="numpy")
def _best_split(
    binned: np.ndarray, rows: np.ndarray, slopes: np.ndarray, curvature: np.ndarray, columns: np.ndarray
) -> tuple[float, int, int]:
    """The largest score statistic, with its column and bin, for gradients [row, class] of mean zero."""
    classes = slopes.shape[1]
    centred = np.empty((len(rows), classes), np.float32)
    total, variance = np.zeros(classes, np.float32), np.full(classes, _RIDGE, np.float32)
    for i in rows:
        for k in range(classes):
            total[k] += slopes[i, k] / len(rows)
            variance[k] += curvature[i, k]
    scale = np.sqrt(len(rows) / variance).astype(np.float32)
    for n, i in enumerate(rows):
        for k in range(classes):
            centred[n, k] = (slopes[i, k] - total[k]) * scale[k]
    best, best_column, best_bin = 0.0, -1, 0
    sums, counts = np.zeros((_BINS, classes), np.float32), np.zeros(_BINS, np.int64)
    for column in columns:
        for n, i in enumerate(rows):
            place = binned[column, i]
            counts[place] += 1
            for k in range(classes):
                sums[place, k] += centred[n, k]
        total[:], left = 0, 0
        for b in range(_BINS):
            if counts[b]:
                left, square = left + counts[b], np.float32(0)
                for k in range(classes):
                    total[k] += sums[b, k]
                    square += total[k] * total[k]
                    sums[b, k] = 0
                counts[b] = 0
                if 5 <= left <= len(rows) - 5 and square * len(rows) > best * (left + 5) * (len(rows) - left + 5):
                    best = square * len(rows) / ((left + 5) * (len(rows) - left + 5))
                    best_column, best_bin = column, b
    return best * (classes - 1) / classes, best_column, best_bin


@kernel(fastmath=True, error_model="numpy")
def _boost(
    binned: np.ndarray, y: np.ndarray, start: np.ndarray, columns: np.ndarray, depth: int, rate: float, bar: float
) -> tuple[np.ndarray, np.ndarray]:
    """Trees in heap order: splits [tree, node, (column, bin)], with column −1 at a leaf, and the leaves' scores."""
    classes, nodes = len(start), 2 ** (depth + 1) - 1
    splits = np.full((len(columns), nodes, 2), -1)
    leaves = np.zeros((len(columns), nodes, classes), np.float32)
    odds = np.empty((len(y), classes), np.float32)
    odds[:] = start
    slopes, curvature, idle = np.empty_like(odds), np.empty_like(odds), 0
    for tree in range(len(columns)):
        for i in range(len(y)):
            total = np.float32(0)
            for k in range(classes):
                total += odds[i, k]
            for k in range(classes):
                odds[i, k] = max(odds[i, k] / total, np.float32(1e-9))
                slopes[i, k], curvature[i, k] = -odds[i, k], odds[i, k] * (1 - odds[i, k])
            slopes[i, y[i]] += 1
        waiting = [(0, np.arange(len(y)))]
        while waiting:
            node, rows = waiting.pop()
            if node < nodes // 2 and len(rows) >= 20:
                gain, column, cut = _best_split(binned, rows, slopes, curvature, columns[tree])
                if gain > bar or (node == 0 and column >= 0):
                    idle = 0 if gain > bar else idle + 1
                    splits[tree, node, 0], splits[tree, node, 1] = column, cut
                    left = binned[column][rows] <= cut
                    waiting.append((2 * node + 1, rows[left]))
                    waiting.append((2 * node + 2, rows[~left]))
                    continue
            pushed, stiffness = np.zeros(classes), np.full(classes, _RIDGE)
            for row in rows:
                for k in range(classes):
                    pushed[k] += slopes[row, k]
                    stiffness[k] += curvature[row, k]
            leaves[tree, node] = rate * np.clip(pushed / stiffness, -3, 3) * (classes - 1) / classes
            factor = np.exp(leaves[tree, node])
            for row in rows:
                for k in range(classes):
                    odds[row, k] *= factor[k]
        if idle == 6:
            return splits[: tree + 1], leaves[: tree + 1]
    return splits, leaves


@kernel(fastmath=True)
def _predict(x: np.ndarray, columns: np.ndarray, cuts: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(x), leaves.shape[2]), np.float32)
    for tree in range(len(columns)):
        for i in range(len(x)):
            node = 0
            while columns[tree, node] >= 0:
                node = 2 * node + 1 + (x[i, columns[tree, node]] > cuts[tree, node])
            for k in range(scores.shape[1]):
                scores[i, k] += leaves[tree, node, k]
    return scores


@dataclass(frozen=True)
class Boosted:
    columns: np.ndarray
    cuts: np.ndarray
    leaves: np.ndarray
    start: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return _predict(np.ascontiguousarray(x), self.columns, self.cuts, self.leaves) + self.start


def fit_boosting(
    x: np.ndarray, y: np.ndarray, rng: np.random.Generator, rate: float = 0.3, rounds: int = 60, caution: float = 1.0
) -> Boosted:
    """Each round looks at up to 24 columns. A split must beat the χ² level that the best useless one would reach."""
    ordered = np.sort(x[:20_000].T, axis=1)
    places = np.linspace(0, ordered.shape[1] - 2, _BINS + 1)[1:-1].astype(int)
    cuts = ordered[:, places] / 2 + ordered[:, places + 1] / 2
    binned = np.array([np.searchsorted(edges, column) for edges, column in zip(cuts, x.T, strict=True)], np.uint8)
    columns = rng.random((rounds, x.shape[1])).argsort(1)[:, :24].copy()
    prior = (np.bincount(y) / len(y)).astype(np.float32)
    tries = np.log(columns.shape[1] * min(np.mean((np.diff(cuts) > 0).sum(1)) + 1, 20))
    bar = len(prior) - 1 + caution * (np.sqrt(2 * (len(prior) - 1) * tries) + 1.5 * tries)
    splits, leaves = _boost(binned, y, prior, columns, 6, rate, bar)
    return Boosted(splits[..., 0].copy(), cuts[splits[..., 0], splits[..., 1]], leaves, np.log(prior))
