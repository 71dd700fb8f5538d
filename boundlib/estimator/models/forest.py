"""Extremely randomised trees (Geurts, Ernst and Wehenkel).

A leaf keeps a few labels and not a table of classes, so a forest's size does not grow with the classes. The whole
forest grows in one call that holds no lock, which makes it several times quicker than scikit-learn's.
"""

from dataclasses import dataclass

import numpy as np

from boundlib.jit import kernel

_LEAF_LABELS = 40


@kernel(fastmath=True, error_model="numpy")
def _random_split(
    columns: np.ndarray, rows: np.ndarray, labels: np.ndarray, total: np.ndarray, order: np.ndarray, draws: np.ndarray
) -> tuple[int, float]:
    """The best by Gini's index of √columns random cuts; column −1 if the rows are all alike."""
    best, best_column, best_cut, tries = -1.0, -1, 0.0, int(np.sqrt(len(order)) + 0.5)
    values, left = np.empty(len(rows), np.float32), np.empty_like(total)
    for place in range(len(order)):
        other = place + int(draws[2 * place] * (len(order) - place))
        order[place], order[other] = order[other], order[place]
        low = high = columns[order[place], rows[0]]
        for i in range(len(rows)):
            values[i] = columns[order[place], rows[i]]
            low, high = min(low, values[i]), max(high, values[i])
        cut = np.float32(low + draws[2 * place + 1] * (high - low))
        if not cut < high:
            continue
        left[:] = 0
        for i in range(len(rows)):
            left[labels[i]] += values[i] <= cut
        size, square, rest = 0.0, 0.0, 0.0
        for k in range(len(total)):
            size, square, rest = size + left[k], square + float(left[k]) ** 2, rest + float(total[k] - left[k]) ** 2
        purity, tries = square / size + rest / (len(rows) - size), tries - 1
        if purity > best:
            best, best_column, best_cut = purity, order[place], float(cut)
        if tries == 0:
            break
    return best_column, best_cut


@kernel()
def _grow(
    columns: np.ndarray, y: np.ndarray, draws: np.ndarray, trees: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Nodes as (column, left child), or (−count of labels, first label) at a leaf; their cuts; the leaves' labels."""
    nodes, cuts = np.zeros((trees, 2 * len(y), 2), np.int32), np.zeros((trees, 2 * len(y)), np.float32)
    leaves, total = np.empty((trees, len(y)), np.int16), np.empty(y.max() + 1, np.int32)
    order, drawn = np.arange(len(columns)), 0
    for tree in range(trees):
        rows, labels, used = np.arange(len(y)).astype(np.uint32), y.astype(np.uint16), 1
        waiting = [(0, 0, len(y))]
        while waiting:
            node, start, stop = waiting.pop()
            total[:] = 0
            for i in range(start, stop):
                total[labels[i]] += 1
            pure, column, cut = total[labels[start]] == stop - start, -1, 0.0
            if not pure:
                drawn = (drawn + 61) % (len(draws) - 2 * len(order))
                column, cut = _random_split(columns, rows[start:stop], labels[start:stop], total, order, draws[drawn:])
            if column < 0:
                nodes[tree, node, 0], nodes[tree, node, 1] = -1 if pure else -min(stop - start, _LEAF_LABELS), start
                continue
            middle = start
            for i in range(start, stop):
                rows[i], rows[middle], labels[i], labels[middle] = rows[middle], rows[i], labels[middle], labels[i]
                middle += columns[column, rows[middle]] <= cut
            nodes[tree, node, 0], nodes[tree, node, 1], cuts[tree, node] = column, used, cut
            waiting.append((used, start, middle))
            waiting.append((used + 1, middle, stop))
            used += 2
        for i in range(len(y)):
            leaves[tree, i] = labels[i]
    return nodes, cuts, leaves


@kernel(error_model="numpy")
def _votes(x: np.ndarray, nodes: np.ndarray, cuts: np.ndarray, leaves: np.ndarray, classes: int) -> np.ndarray:
    votes = np.zeros((len(x), classes), np.float32)
    for tree in range(len(nodes)):
        for i in range(len(x)):
            node = 0
            while nodes[tree, node, 0] >= 0:
                node = nodes[tree, node, 1] + (x[i, nodes[tree, node, 0]] > cuts[tree, node])
            count, first = -nodes[tree, node, 0], nodes[tree, node, 1]
            for place in range(first, first + count):
                votes[i, leaves[tree, place]] += 1 / count
    return votes


@dataclass(frozen=True)
class Forest:
    trees: tuple[np.ndarray, np.ndarray, np.ndarray]
    classes: int

    def shares(self, x: np.ndarray) -> np.ndarray:
        """Of the trees' votes."""
        return _votes(np.ascontiguousarray(x), *self.trees, self.classes) / len(self.trees[0])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.shares(x) + 0.008 / self.classes**0.5)


def fit_forest(x: np.ndarray, y: np.ndarray, rng: np.random.Generator, trees: int = 40) -> Forest:
    draws = rng.random(50_021 + 2 * x.shape[1])  # a prime, so that the nodes walk through all of them
    return Forest(_grow(np.ascontiguousarray(x.T), y, draws, trees), int(y.max()) + 1)
