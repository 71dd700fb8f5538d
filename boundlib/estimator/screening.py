"""Which columns have to do with the class, alone or only in groups of up to five, by Pearson's χ² on coarse cells."""

import math
from functools import lru_cache

import numpy as np

from boundlib.estimator.models import class_sums
from boundlib.jit import loop

MOSTLY = 0.75
"""Where this share of the columns is useful, all are used."""
_WORK = 20_000_000  # steps that one scan may take


def _surprise(statistic: np.ndarray, degrees: np.ndarray | float) -> np.ndarray:
    """About −ln of the chance of so large a χ² (Chernoff's exponent)."""
    ratio = np.maximum(statistic / np.maximum(degrees, 1), 1)
    return np.maximum(degrees, 0) * (ratio - 1 - np.log(ratio)) / 2


@loop
def _pearson(
    binned: np.ndarray, pairs: np.ndarray, y: np.ndarray, sizes: np.ndarray, table: np.ndarray, found: np.ndarray
) -> None:
    """For each pair of columns, χ² of the class against its cells, and the degrees of freedom. `table` is zeros."""
    for pair in range(len(pairs)):
        first, second = binned[pairs[pair, 0]], binned[pairs[pair, 1]]
        for row in range(len(y)):
            table[first[row], second[row], y[row]] += 1
        statistic, filled = -1.0, -1
        for a in range(len(table)):
            for b in range(len(table)):
                rows, square = 0, 0.0
                for k in range(len(sizes)):
                    rows += table[a, b, k]
                    square += table[a, b, k] * table[a, b, k] / sizes[k]
                    table[a, b, k] = 0
                if rows:
                    statistic += square / rows
                    filled += 1
        found[0, pair] = statistic * (len(y) - 1)
        found[1, pair] = filled * (len(sizes) - 1)


def _scan(binned: np.ndarray, y: np.ndarray, levels: int, paired: bool) -> np.ndarray:
    """For each column, its own surprise; or that of what it adds in its best pair, over the two alone."""
    sizes = np.bincount(y)

    def tested(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        found = np.empty((2, len(first)))
        table = np.zeros((levels, levels, len(sizes)), np.int64)
        _pearson(binned, np.column_stack([first, second]), y, sizes, table, found)
        return found

    alone = tested(*[np.arange(len(binned))] * 2)
    if not paired:
        return _surprise(*alone)
    first, second = np.triu_indices(len(binned), 1)
    added = np.zeros((len(binned), len(binned)))
    added[first, second] = _surprise(*(tested(first, second) - alone[:, first] - alone[:, second]))
    return np.maximum(added.max(0), added.max(1))


@loop
def _parity_statistics(
    packed: np.ndarray, groups: np.ndarray, ends: np.ndarray, sizes: np.ndarray, bits: np.ndarray, found: np.ndarray
) -> None:
    """χ² of the class against each group's parity. Rows are packed 64 to a word, each class in words of its own."""
    for group in range(len(groups)):
        known = group > 0  # the parity of all but the first column, which runs of groups share
        for place in range(1, groups.shape[1]):
            known &= groups[group, place] == groups[group - 1, place]
        if not known:
            bits[:] = 0
            for place in range(1, groups.shape[1]):
                for word in range(len(bits)):
                    bits[word] ^= packed[groups[group, place], word]
        ones, square, rows = 0.0, 0.0, 0.0
        for k in range(len(sizes)):
            count = np.uint64(0)
            for word in range(np.uint32(ends[k]), np.uint32(ends[k + 1])):
                part = bits[word] ^ packed[groups[group, 0], word]  # the next lines compile to a population count
                part -= (part >> np.uint64(1)) & np.uint64(0x5555555555555555)
                part = (part & np.uint64(0x3333333333333333)) + ((part >> np.uint64(2)) & np.uint64(0x3333333333333333))
                part = (part + (part >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
                count += (part * np.uint64(0x0101010101010101)) >> np.uint64(56)
            ones += count
            square += float(count) * float(count) / sizes[k]
            rows += sizes[k]
        found[group] = (square - ones * ones / rows) * rows * rows / (ones * (rows - ones) + 1e-9)


@lru_cache(maxsize=16)
def _groups(count: int, order: int) -> np.ndarray:
    """Every choice of `order` among `count`. Those among the first few come first."""
    if order == 1:
        return np.arange(count, dtype=np.uint32)[:, None]
    sizes = [math.comb(last, order - 1) for last in range(count)]
    smaller = _groups(count - 1, order - 1)
    return np.column_stack(
        [np.vstack([smaller[:size] for size in sizes]), np.arange(count, dtype=np.uint32).repeat(sizes)]
    )


def _parities(packed: np.ndarray, ends: np.ndarray, sizes: np.ndarray, order: int, bar: float) -> np.ndarray:
    """For each column, the surprise of its best group of `order` whose parity says more than any part's does."""

    def tested(groups: np.ndarray) -> np.ndarray:
        found = np.empty(len(groups))
        _parity_statistics(packed, groups, ends, sizes, np.empty_like(packed[0]), found)
        return found

    degrees = len(sizes) - 1.0
    groups = _groups(len(packed), order)
    whole = tested(groups)
    groups, whole = groups[whole > degrees + 2 * bar], whole[whole > degrees + 2 * bar]
    part = np.max([tested(np.delete(groups, place, 1).copy()) for place in range(order)], 0).clip(degrees)
    best = np.zeros(len(packed))
    np.maximum.at(best, groups, _surprise(whole - part + degrees, degrees)[:, None])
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
    evidence = _surprise(shifts.astype(float), len(sizes) - 1.0)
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
