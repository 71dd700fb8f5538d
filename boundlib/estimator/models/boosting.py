"""Boosted trees with a score for every class in each leaf, so that a round costs one tree and not one a class.

A split's column is chosen on coarse bins, and its place on fine ones. A node is split only where the gain stands out
from what noise would give, so no rows are spent on early stopping.

The kernels take `many`: the number of classes, or None for two. They are compiled apart for None, with loops unrolled.
"""

import math
from dataclasses import dataclass

import numpy as np

from boundlib.jit import loop

_FINE = 256
_COARSE = 32
_RIDGE = 0.4
_TRIED = 24  # columns in a round
_FEWEST = 12  # rows in a node that is split
_IDLE = 6  # rounds in a row with no split that stands out


@loop
def _fill(
    sums: np.ndarray, bins: np.ndarray, rows: np.ndarray, slopes: np.ndarray, columns: np.ndarray, many: int | None
) -> None:
    """sums[column, bin] becomes the total of those rows' slopes."""
    sums[:] = 0
    for row in rows:
        if many is None:
            slope, bend = slopes[row, 0], slopes[row, 1]
            for place in range(len(columns)):
                b = bins[row, columns[place]]
                sums[place, b, 0] += slope
                sums[place, b, 1] += bend
        else:
            for place in range(len(columns)):
                b = bins[row, columns[place]]
                for k in range(slopes.shape[1]):
                    sums[place, b, k] += slopes[row, k]


@loop
def _best_split(sums: np.ndarray, counts: np.ndarray, work: np.ndarray, many: int | None) -> tuple[float, int, int]:
    """The largest Newton gain, with its place among the columns and its bin. The last slope is the curvature."""
    last = 1 if many is None else many
    whole = np.float32(0)
    for k in range(last + 1):
        work[0, k] = 0
        for b in range(counts[0]):
            work[0, k] += sums[0, b, k]
        whole += work[0, k] ** 2 * (k < last)
    bend = work[0, last]
    before = whole / (bend + np.float32(_RIDGE))
    best, best_place, best_bin = before, -1, 0
    for place in range(len(counts)):
        for k in range(last + 1):
            work[1, k] = 0
        for b in range(counts[place] - 1):
            if many is None or sums[place, b, last] > 1e-6:
                left = right = np.float32(0)
                for k in range(last):
                    work[1, k] += sums[place, b, k]
                    left += work[1, k] ** 2
                    right += (work[0, k] - work[1, k]) ** 2
                work[1, last] += sums[place, b, last]
                gain = left / (work[1, last] + np.float32(_RIDGE))
                gain += right / (abs(bend - work[1, last]) + np.float32(_RIDGE))
                if gain > best:
                    best, best_place, best_bin = gain, place, b
    return best - before, best_place, best_bin


@loop
def _slopes(odds: np.ndarray, y: np.ndarray, scale: np.ndarray, slopes: np.ndarray, many: int | None) -> None:
    """Normalise the odds. Then each class's scaled gradient of the log-likelihood, and their mean curvature."""
    last = 1 if many is None else many
    classes = 2 if many is None else many
    for row in range(len(y)):
        total = bend = np.float32(0)
        for k in range(classes):
            total += odds[row, k]
        for k in range(classes):
            odds[row, k] = max(odds[row, k] / total, np.float32(1e-9))
        for k in range(last):
            slopes[row, k] = (np.float32(y[row] == k) - odds[row, k]) * scale[k]
            bend += odds[row, k] * (np.float32(1) - odds[row, k]) * scale[k] ** 2
        slopes[row, last] = bend / np.float32(last) + np.float32(2e-6)


@loop
def _leaves(
    leaves: np.ndarray,
    splits: np.ndarray,
    odds: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    rate: float,
    work: np.ndarray,
    many: int | None,
) -> None:
    """In each leaf a Newton step for each class, which is also applied to its rows' odds."""
    classes = 2 if many is None else many
    for node in range(len(splits)):
        if splits[node, 0] >= 0 or splits[node, 3] == splits[node, 2]:
            continue
        own = rows[splits[node, 2] : splits[node, 3]]
        for k in range(classes):
            work[0, k] = 0
            work[1, k] = _RIDGE
        for row in own:
            for k in range(classes):
                work[0, k] += np.float32(y[row] == k) - odds[row, k]
                work[1, k] += odds[row, k] * (np.float32(1) - odds[row, k])
        for k in range(classes):
            step = work[0, k] / work[1, k]
            leaves[node, k] = rate * (step if abs(step) < 4 else math.copysign(4.0, step)) * (classes - 1) / classes
            work[0, k] = math.exp(leaves[node, k])
        for row in own:
            for k in range(classes):
                odds[row, k] *= work[0, k]


@loop
def _grow(
    bins: np.ndarray,
    counts: np.ndarray,
    columns: np.ndarray,
    slopes: np.ndarray,
    bar: float,
    rows: np.ndarray,
    splits: np.ndarray,
    sums: np.ndarray,
    fine: np.ndarray,
    work: np.ndarray,
    waiting: np.ndarray,
    many: int | None,
) -> float:
    """One tree in heap order, as splits[node] = (column or −1, bin, first row, last row + 1), and its root's gain.

    `bins` and `counts` are [coarse or fine, ...]. A larger child's sums are its parent's less its sibling's.
    """
    waiting[0] = 0  # the node whose sums are at each place
    _fill(sums[0], bins[0], rows, slopes, columns, many)
    splits[0, 3] = len(rows)
    top, first_gain = 0, 0.0
    while top >= 0:
        node = waiting[top]
        start, stop = np.uint32(splits[node, 2]), np.uint32(splits[node, 3])  # unsigned places need no wrapping round
        gain, place, cut = 0.0, -1, 0
        if node < len(splits) // 2 and stop - start >= _FEWEST:
            gain, place, cut = _best_split(sums[top], counts[0], work, many)
        first_gain = gain if node == 0 else first_gain
        if place < 0 or (gain <= bar and node > 0):
            top -= 1
            continue
        if counts[1, place] > _COARSE:
            _fill(fine, bins[1], rows[start:stop], slopes, columns[place : place + 1], many)
            cut = _best_split(fine, counts[1, place : place + 1], work, many)[2]
        column = columns[place]
        middle = start
        for at in range(start, stop):
            row = rows[at]
            rows[at] = rows[middle]
            rows[middle] = row
            middle += np.uint32(bins[1, row, column] <= cut)
        splits[node, 0], splits[node, 1] = column, cut
        splits[2 * node + 1, 2], splits[2 * node + 1, 3] = start, middle
        splits[2 * node + 2, 2], splits[2 * node + 2, 3] = middle, stop
        small = 2 * node + 1 + (middle - start > stop - middle)
        waiting[top], waiting[top + 1] = 4 * node + 3 - small, small
        if small < len(splits) // 2:
            _fill(sums[top + 1], bins[0], rows[splits[small, 2] : splits[small, 3]], slopes, columns, many)
            large, taken = sums[top].reshape(-1), sums[top + 1].reshape(-1)
            for cell in range(len(large)):
                large[cell] -= taken[cell]
        top += 1
    return first_gain


@loop
def _predict(x: np.ndarray, columns: np.ndarray, cuts: np.ndarray, leaves: np.ndarray, scores: np.ndarray) -> None:
    """Every row takes as many steps as the tree is deep, so that the processor can follow several at once."""
    depth = int(math.log2(columns.shape[1]))
    for tree in range(len(columns)):
        for row in range(len(x)):
            node = np.uint64(0)
            for _ in range(depth):
                column = columns[tree, node]
                child = np.uint64(2 * np.int64(node) + 1 + (x[row, np.uint32(max(column, 0))] > cuts[tree, node]))
                node = child if column >= 0 else node
            for k in range(scores.shape[1]):
                scores[row, k] += leaves[tree, node, k]


@dataclass(frozen=True)
class Boosted:
    columns: np.ndarray
    cuts: np.ndarray
    leaves: np.ndarray
    start: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scores = np.tile(self.start, (len(x), 1))
        _predict(np.ascontiguousarray(x), self.columns, self.cuts, self.leaves, scores)
        return scores


def _binned(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cuts [column, bin]; and, coarse and then fine, each value's bin and each column's count of bins."""
    ordered = np.sort(x[:20_000].T, axis=1)
    cuts = np.full((x.shape[1], _FINE), np.inf, np.float32)
    bins = np.empty((2, *x.shape), np.uint8)
    counts = np.empty((2, x.shape[1]), np.int64)
    for column, values in enumerate(ordered):
        steps = np.flatnonzero(values[1:] > values[:-1])
        if len(steps) >= _FINE:
            steps = steps[np.unique(steps * (_FINE - 1) // len(values), return_index=True)[1]]
        cuts[column, : len(steps)] = values[steps] / 2 + values[steps + 1] / 2
        bins[1, :, column] = np.searchsorted(cuts[column, : len(steps)], x[:, column])
        counts[1, column] = len(steps) + 1
    merged = -(-counts[1] // _COARSE)
    bins[0] = bins[1] // merged.astype(np.uint8)
    counts[0] = -(-counts[1] // merged)
    return cuts, bins, counts


def fit_boosting(
    x: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    rate: float = 0.3,
    rounds: int = 60,
    caution: float = 1.0,
) -> Boosted:
    """At a `caution` of one, a split must beat the best useless one. Rounds and depth grow with the rows."""
    cuts, bins, counts = _binned(x)
    growth = np.clip(len(y) / 3000, 1, 25)
    rounds = int(rounds * growth**0.2)
    depth = 5 + int(np.log2(growth) / 1.5)
    prior = (np.bincount(y) / len(y)).astype(np.float32)
    free = len(prior) - 1
    many = None if free == 1 else free + 1
    width = many or 1
    tried = min(_TRIED, x.shape[1] - x.shape[1] // 4)
    luck = np.log(tried * counts[0].clip(max=20).mean())
    bar = caution * (free + np.sqrt(2 * free * luck) + 1.5 * luck)
    scale = (prior / prior.mean()) ** -0.25 if free > 1 else np.ones(1, np.float32)
    splits = np.tile(np.array([-1, 0, 0, 0], np.int32), (rounds, 2 ** (depth + 1) - 1, 1))
    leaves = np.zeros((*splits.shape[:2], len(prior)), np.float32)
    odds = np.tile(prior, (len(y), 1))
    slopes = np.empty((len(y), width + 1), np.float32)
    shapes = (depth + 2, tried, counts[0].max()), (1, _FINE), (2,)
    scratch = [np.empty((*shape, width + 1), np.float32) for shape in shapes]
    waiting = np.empty(depth + 2, np.int64)
    work = np.empty((2, len(prior)), np.float32)
    idle = 0
    for tree, columns in enumerate(rng.random((rounds, x.shape[1])).argsort(1)[:, :tried].astype(np.uint32)):
        rows = np.arange(len(y), dtype=np.uint32)
        _slopes(odds, y, scale, slopes, many)
        gain = _grow(bins, counts.take(columns, 1), columns, slopes, bar, rows, splits[tree], *scratch, waiting, many)
        _leaves(leaves[tree], splits[tree], odds, y, rows, rate, work, many)
        idle = 0 if gain > bar else idle + 1
        if idle == _IDLE:
            break
    columns, places = np.moveaxis(splits[: tree + 1, :, :2], 2, 0).copy()
    return Boosted(columns, cuts[columns, places], leaves[: tree + 1], np.log(prior))
