"""Extremely randomised trees (Geurts, Ernst and Wehenkel).

A leaf keeps a few labels and not a table of classes, so a forest's size does not grow with the classes. It is
several times quicker than scikit-learn's.
"""

import math
from dataclasses import dataclass

import numpy as np

from boundlib.jit import loop

_LEAF_LABELS = 40
_DRAWS = 20_000


@loop
def _random_split(
    columns: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    constant: int,
    draws: np.ndarray,
    values: np.ndarray,
) -> tuple[int, float, int]:
    """The best by Gini's index of √columns random cuts; column −1 if the rows are all alike.

    The first `constant` columns in `order` do not vary here. Those found not to join them, and their count is returned.
    `counts[0]` holds the rows' classes; `counts[1]` and `values` are room to work in.
    """
    best, best_column, best_cut = -1.0, -1, 0.0
    tries = int(math.sqrt(len(order)) + 0.5)
    for place in range(constant, len(order)):
        other = place + int(draws[2 * place] * (len(order) - place))
        order[place], order[other] = order[other], order[place]
        column = columns[np.uint32(order[place])]
        low = high = column[rows[0]]
        for i in range(len(rows)):
            values[i] = value = column[rows[i]]
            low = value if value < low else low
            high = value if value > high else high
        if low == high:
            order[place], order[constant] = order[constant], order[place]
            constant += 1
        cut = np.float32(low + draws[2 * place + 1] * (high - low))
        if not cut < high:
            continue
        for k in range(counts.shape[1]):
            counts[1, k] = 0
        for i in range(len(rows)):
            counts[1, labels[i]] += values[i] <= cut
        size, square, rest = 0.0, 0.0, 0.0
        for k in range(counts.shape[1]):
            size += counts[1, k]
            square += counts[1, k] * counts[1, k]
            rest += (counts[0, k] - counts[1, k]) * (counts[0, k] - counts[1, k])
        purity = square / size + rest / (len(rows) - size)
        if purity > best:
            best, best_column, best_cut = purity, order[place], float(cut)
        tries -= 1
        if tries == 0:
            break
    return best_column, best_cut, constant


@loop
def _grow(
    columns: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    nodes: np.ndarray,
    cuts: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    draws: np.ndarray,
    values: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """One tree, depth first. A node starts as its (first row, last row + 1), and becomes (column, left child), or
    at a leaf (−count of labels, first label). The rows and their labels end in the order of the leaves."""
    nodes[0, 1] = len(rows)
    waiting[0, 0] = waiting[0, 1] = 0  # a node, and its count of constant columns
    top, used = 0, 1
    while top >= 0:
        node, constant = waiting[top, 0], waiting[top, 1]
        start, stop = np.uint32(nodes[node, 0]), np.uint32(nodes[node, 1])  # unsigned places need no wrapping round
        for k in range(counts.shape[1]):
            counts[0, k] = 0
        for i in range(start, stop):
            counts[0, labels[i]] += 1
        pure = counts[0, labels[start]] == stop - start
        column, cut = -1, 0.0
        if not pure:
            drawn = draws[61 * node % (len(draws) - 2 * len(order)) :]
            column, cut, constant = _random_split(
                columns, rows[start:stop], labels[start:stop], counts, order, constant, drawn, values
            )
        if column < 0:
            nodes[node, 0], nodes[node, 1] = -1 if pure else -min(int(stop) - int(start), _LEAF_LABELS), start
            top -= 1
        else:
            middle = start
            for i in range(start, stop):
                row, label = rows[i], labels[i]
                rows[i], labels[i] = rows[middle], labels[middle]
                rows[middle], labels[middle] = row, label
                middle += np.uint32(columns[column, row] <= cut)
            nodes[node, 0], nodes[node, 1], cuts[node] = column, used, cut
            nodes[used, 0], nodes[used, 1] = start, middle
            nodes[used + 1, 0], nodes[used + 1, 1] = middle, stop
            waiting[top, 0], waiting[top, 1] = used + 1, constant
            waiting[top + 1, 0], waiting[top + 1, 1] = used, constant
            top += 1
            used += 2


@loop
def _vote(x: np.ndarray, nodes: np.ndarray, cuts: np.ndarray, leaves: np.ndarray, votes: np.ndarray) -> None:
    for tree in range(len(nodes)):
        for i in range(len(x)):
            node = np.uint32(0)
            while nodes[tree, node, 0] >= 0:
                node = np.uint32(nodes[tree, node, 1] + (x[i, np.uint32(nodes[tree, node, 0])] > cuts[tree, node]))
            count, first = -nodes[tree, node, 0], nodes[tree, node, 1]
            for place in range(first, first + count):
                votes[i, leaves[tree, place]] += 1 / count


@dataclass(frozen=True)
class Forest:
    trees: tuple[np.ndarray, np.ndarray, np.ndarray]
    classes: int

    def shares(self, x: np.ndarray) -> np.ndarray:
        """Of the trees' votes."""
        votes = np.zeros((len(x), self.classes), np.float32)
        _vote(np.ascontiguousarray(x), *self.trees, votes)
        return votes / len(self.trees[0])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.shares(x) + 0.008 / self.classes**0.5)


def fit_forest(x: np.ndarray, y: np.ndarray, rng: np.random.Generator, trees: int = 40) -> Forest:
    columns = np.ascontiguousarray(x.T)
    draws = rng.random(2 * (_DRAWS + x.shape[1]))
    nodes = np.zeros((trees, 2 * len(y), 2), np.int32)
    cuts = np.zeros((trees, 2 * len(y)), np.float32)
    leaves = np.tile(y.astype(np.uint16), (trees, 1))
    counts = np.empty((2, y.max() + 1), np.int64)
    order = np.arange(x.shape[1])
    values = np.empty(len(y), np.float32)
    waiting = np.empty((len(y) + 1, 2), np.int64)
    for tree, start in enumerate(rng.integers(_DRAWS, size=trees)):
        rows = np.arange(len(y), dtype=np.uint32)
        _grow(columns, rows, leaves[tree], nodes[tree], cuts[tree], counts, order, draws[start:], values, waiting)
    return Forest((nodes, cuts, leaves), counts.shape[1])
