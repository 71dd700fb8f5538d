"""Which columns have to do with the class, alone or only in groups of up to five, by Pearson's χ² on coarse cells."""

import math

import numpy as np

from boundlib.estimator.models import class_sums
from boundlib.jit import kernel

MOSTLY = 0.75
"""Where this share of the columns is useful, all are used."""
_WORK = 20_000_000  # steps that one scan may take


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
def _scan(binned: np.ndarray, y: np.ndarray, levels: int, paired: bool) -> np.ndarray:
    """For each column, its own surprise; or that of what it adds in its best pair, over the two alone."""
    sizes, single, best = np.bincount(y), np.empty((len(binned), 2)), np.zeros(len(binned))
    for a in range(len(binned)):
        single[a, 0], single[a, 1] = _pearson(y, binned[a], levels, levels, sizes)
        if not paired:
            best[a] = _surprise(single[a, 0], single[a, 1])
            continue
        cells = (y * np.uint32(levels) + binned[a]).astype(np.uint32)
        for b in range(a):
            statistic, degrees = _pearson(cells, binned[b], levels, levels**2, sizes)
            found = _surprise(statistic - single[a, 0] - single[b, 0], degrees - single[a, 1] - single[b, 1])
            best[a], best[b] = max(best[a], found), max(best[b], found)
    return best


@kernel(fastmath=True, error_model="numpy", inline="always")
def _parity_statistic(first: np.ndarray, second: np.ndarray, ends: np.ndarray, sizes: np.ndarray) -> float:
    """χ² of the class against first XOR second, packed 64 rows to a word, with each class in words of its own."""
    ones, square, rows = 0.0, 0.0, 0.0
    for k in range(len(sizes)):
        count = np.uint64(0)
        for word in range(ends[k], ends[k + 1]):
            bits = first[word] ^ second[word]  # the compiler turns the next lines into one population count
            bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
            bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
            bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
            count += (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)
        ones, square, rows = ones + count, square + float(count) ** 2 / sizes[k], rows + sizes[k]
    return (square - ones**2 / rows) * rows**2 / max(ones * (rows - ones), 1.0)


@kernel()
def _parities(packed: np.ndarray, ends: np.ndarray, sizes: np.ndarray, order: int, bar: float) -> np.ndarray:
    """For each column, the surprise of its best group of `order` whose parity says more than any part's does."""
    count, degrees = len(packed), len(sizes) - 1.0
    best, group = np.zeros(count), np.arange(order)
    while group[0] <= count - order:
        head = packed[group[0]].copy()
        for column in group[1:-1]:
            head ^= packed[column]
        for last in range(group[-2] + 1, count):
            statistic = _parity_statistic(head, packed[last], ends, sizes)
            if statistic > degrees + 2 * bar:
                group[-1], whole, part = last, head ^ packed[last], degrees
                for column in group:
                    part = max(part, _parity_statistic(whole, packed[column], ends, sizes))
                for column in group:
                    best[column] = max(best[column], _surprise(statistic - part + degrees, degrees))
        place = order - 2  # step to the next head, like an odometer
        while place > 0 and group[place] == count - order + place:
            place -= 1
        group[place:] = group[place] + 1 + np.arange(order - place)
    return best


def _packed(halves: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bits [column, word], and the word at which each class starts and the last ends."""
    parts = [halves[:, labels == label] for label in range(labels.max() + 1)]
    parts = [np.packbits(np.pad(part, [(0, 0), (0, -part.shape[1] % 64)]), axis=1) for part in parts]
    return np.ascontiguousarray(np.hstack(parts)).view(np.uint64), np.cumsum([0] + [p.shape[1] // 8 for p in parts])


def _binned(x: np.ndarray, ordered: np.ndarray, levels: int) -> np.ndarray:
    """Quantile bins [column, row]. A cut at a column's largest value moves under it, so that 0/1 columns split."""
    binned = np.zeros(x.shape, np.uint8)
    for cut in ordered[:, np.arange(1, levels) * x.shape[1] // levels].T:
        binned += x > np.minimum(cut, np.nextafter(ordered[:, -1], -np.inf))[:, None]
    return binned


def surprises(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each of these [column, row], the nats of evidence that its eighths have to do with the class."""
    labels = np.unique(y, return_inverse=True)[1].astype(np.uint32)
    columns = np.ascontiguousarray(columns)
    return _scan(_binned(columns, np.sort(columns, axis=1), 8), labels, 8, False)


def relevance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's strongest evidence, in nats, beyond what the search alone would find. Positive means useful."""
    count = x.shape[1]
    sizes, centred = np.bincount(y), x - x.mean(0)
    shifts = (np.square(class_sums(centred, y)) / sizes[:, None]).sum(0) / (centred.var(0) + 1e-12)
    evidence = np.array([_surprise(shift, len(sizes) - 1.0) for shift in shifts])
    ranked = np.sort(evidence)[::-1] - np.log(count / np.arange(1, count + 1))
    evidence -= np.log(count / max((ranked > 1).sum(), 1)) + 1  # the more are found, the lower the bar
    columns, labels = np.ascontiguousarray(x[:5000].T), y[:5000].astype(np.uint32)
    labels = np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    ordered, sizes = np.sort(columns, axis=1), np.bincount(labels)
    for levels, order in (4, 1), (12, 1), (4, 2):
        if len(labels) >= 2 * levels**order * len(sizes):
            chosen = np.argsort(-evidence)[: None if order == 1 else math.isqrt(_WORK // len(labels))]
            found = _scan(_binned(columns[chosen], ordered[chosen], levels), labels, levels, order == 2)
            evidence[chosen] = np.maximum(evidence[chosen], found - order * np.log(len(chosen)) - 1.5)
    if (evidence > 0).mean() >= MOSTLY:
        return evidence
    packed, ends = _packed(_binned(columns, ordered, 2), labels)
    for order in range(2, min(count, 5 if len(sizes) <= 4 else 3) + 1 if len(labels) >= 20 * len(sizes) else 0):
        most = (math.factorial(order) * _WORK / 10 / (ends[-1] + 8 * len(sizes))) ** (1 / order)
        chosen = np.argsort(-evidence)[: max(int(most), order)]
        bar = math.log(math.comb(len(chosen), order)) + 3
        evidence[chosen] = np.maximum(evidence[chosen], _parities(packed[chosen], ends, sizes, order, bar) - bar)
    return evidence
