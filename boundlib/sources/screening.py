"""Which columns have to do with the class, alone or only in twos and threes, by Pearson's χ² on coarse cells."""

import numpy as np

from boundlib.jit import kernel
from boundlib.sources.models import class_sums

_WORK = 40_000_000  # rows times combinations of columns


@kernel(fastmath=True, error_model="numpy")
def _pearson(cells: np.ndarray, last: np.ndarray, levels: int, size: int, sizes: np.ndarray) -> tuple[float, float]:
    """χ² of the class against `size` cells, and its degrees of freedom. `cells` already holds the class."""
    table = np.zeros(size * len(sizes), np.int32)
    for i in range(len(last)):
        table[cells[i] * np.uint32(levels) + last[i]] += 1
    statistic, filled = -1.0, -1
    for cell in range(size):
        rows, square = 0, 0.0
        for k in range(len(sizes)):
            rows += table[k * size + cell]
            square += table[k * size + cell] ** 2 / sizes[k]
        if rows:
            statistic, filled = statistic + square / rows, filled + 1
    return statistic * (len(last) - 1), float(filled * (len(sizes) - 1))


@kernel(fastmath=True, error_model="numpy")
def _surprise(statistic: float, degrees: float) -> float:
    """About −ln of the chance of so large a χ² (Chernoff's exponent)."""
    if degrees < 1 or statistic <= degrees:
        return 0.0
    return (statistic - degrees - degrees * np.log(statistic / degrees)) / 2


@kernel()
def _scan(binned: np.ndarray, y: np.ndarray, levels: int, order: int) -> np.ndarray:
    """For each column, the surprise of what it adds in its best group of `order` columns, over the group's parts."""
    count, sizes = len(binned), np.bincount(y)
    single = np.empty((count, 2))
    for a in range(count):
        single[a, 0], single[a, 1] = _pearson(y, binned[a], levels, levels, sizes)
    if order == 1:
        return np.array([_surprise(single[a, 0], single[a, 1]) for a in range(count)])
    best, pairs = np.zeros(count), np.zeros((count, count, 2))
    for a in range(count):
        first = (y * np.uint32(levels) + binned[a]).astype(np.uint32)
        for b in range(a):
            both = _pearson(first, binned[b], levels, levels**2, sizes)
            for part in range(2):
                pairs[a, b, part] = both[part] - single[a, part] - single[b, part]
            if order == 2:
                found = _surprise(pairs[a, b, 0], pairs[a, b, 1])
                best[a], best[b] = max(best[a], found), max(best[b], found)
                continue
            second = (first * np.uint32(levels) + binned[b]).astype(np.uint32)
            for c in range(b):
                statistic, degrees = _pearson(second, binned[c], levels, levels**3, sizes)
                statistic -= both[0] + single[c, 0] + pairs[a, c, 0] + pairs[b, c, 0]
                found = _surprise(statistic, degrees - both[1] - single[c, 1] - pairs[a, c, 1] - pairs[b, c, 1])
                best[a], best[b], best[c] = max(best[a], found), max(best[b], found), max(best[c], found)
    return best


def _binned(x: np.ndarray, ordered: np.ndarray, levels: int) -> np.ndarray:
    """Quantile bins [column, row]. A cut at a column's largest value moves under it, so that 0/1 columns split."""
    binned = np.zeros(x.shape, np.uint8)
    for cut in ordered[:, np.arange(1, levels) * x.shape[1] // levels].T:
        binned += (x > cut[:, None]) | ((x == cut[:, None]) & (cut == ordered[:, -1])[:, None])
    return binned


def relevance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's strongest evidence, in nats, beyond what the search alone would find. Positive means useful."""
    rows, count = x.shape
    sizes, centred = np.bincount(y), x - x.mean(0)
    shifts = (np.square(class_sums(centred, y)) / sizes[:, None]).sum(0) / (centred.var(0) + 1e-12)
    evidence = np.array([_surprise(shift, len(sizes) - 1.0) for shift in shifts])
    ranked = np.sort(evidence)[::-1] - np.log(count / np.arange(1, count + 1))
    evidence -= np.log(count / max((ranked > 1).sum(), 1)) + 1  # the more are found, the lower the bar
    columns, labels = np.ascontiguousarray(x[:8000].T), y[:8000].astype(np.uint32)
    labels = np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    ordered, rows = np.sort(columns, axis=1), len(labels)
    for levels, order in (4, 1), (12, 1), (2, 2), (4, 2), (2, 3):
        if rows < 2 * levels**order * len(sizes):
            continue
        most = count if order == 1 else int((_WORK * (2, 6)[order - 2] / rows / order**2) ** (1 / order))
        chosen = np.argsort(-evidence)[:most]
        found = _scan(_binned(columns[chosen], ordered[chosen], levels), labels, levels, order)
        evidence[chosen] = np.maximum(evidence[chosen], found - order * np.log(len(chosen)) - 1.5)
    return evidence
