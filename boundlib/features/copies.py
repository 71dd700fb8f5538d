"""Rows that were copied, as opposed to rows that are equal by chance. A copy in another fold would leak its label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree


def row_codes(table: np.ndarray) -> np.ndarray:
    """Equal rows get equal codes, numbered in order of first appearance."""
    keys = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(table), np.uint64)
    for start in range(0, len(table), step := 1_000_000 // table.shape[1] + 1):
        bits = np.ascontiguousarray(table[start : start + step] + np.float32(0)).view(np.uint32) * keys
        hashes[start : start + step] = ((bits ^ (bits >> 31)) * keys).sum(1)
    return pd.factorize(hashes)[0]


def value_codes(values: np.ndarray | pd.Series) -> np.ndarray:
    """Equal values get equal codes, and each gap one of its own."""
    codes = pd.factorize(values)[0]
    return set_apart(codes, codes < 0)


def set_apart(codes: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The codes renumbered, with one of its own for each row that is `alone`."""
    return pd.factorize(np.where(alone, len(codes) + np.arange(len(codes)), codes))[0]


def equal_pairs(codes: np.ndarray) -> int:
    """How many pairs of rows share a code."""
    sizes = np.bincount(pd.factorize(codes)[0])
    return int(sizes @ (sizes - 1)) // 2


def copy_codes(table: np.ndarray) -> np.ndarray:
    """A code for each row, shared by the rows that are too unusual to be equal by chance.

    The chance of a row is the product of its values' frequencies. A rare value counts for less the wider the
    gap around it is beside the column's resolution, so that continuous values are next to impossible.
    """
    codes, rows = row_codes(table), len(table)
    sizes = np.bincount(codes)
    repeated = np.flatnonzero(sizes > 1)
    first = np.unique(codes, return_index=True)[1][repeated]
    surprise, richest = np.zeros(len(repeated)), 0
    for column in table.T[:: table.shape[1] // 300 + 1] if len(repeated) else ():
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values, prepend=-np.inf, append=np.inf)
        room = np.minimum(steps[1:], steps[:-1]) / steps.min() if len(values) > 1 else np.ones(1)
        own = np.searchsorted(values, column[first])
        rare = (counts[own] <= 10) | (counts[own] == sizes[repeated])
        surprise -= np.log(counts[own] / rows / np.where(rare, room[own], 1))
        richest = max(richest, len(values))
    copied = surprise > np.log(30 * rows)
    common = sizes[repeated] > max(10, 0.01 * rows)
    if richest <= 20 or (copied & common).sum() < 4:  # one or two common rows are a state, such as all zeros
        copied &= ~common
    if richest <= 20 and len(sizes) < rows / 4:  # a few patterns of columns that depend on each other
        copied[:] = False
    elif sizes[repeated[copied]].sum() > 0.5 * rows:  # a table that was copied wholesale
        copied |= ~common
    return set_apart(codes, ~np.isin(codes, repeated[copied]))


def near_copy_codes(table: np.ndarray) -> np.ndarray:
    """A code for each row, shared by rows that differ only as rounding or jitter would make them.

    Two rows are such if every column agrees to a tenth of its spread, and they are far closer than their thirtieth
    neighbour makes likely. Neighbours are found in a random projection, and a sample decides whether to look at all.
    """
    rng, alone = np.random.default_rng(0), np.arange(len(table))
    sample = np.sort(table[:: len(table) // 2000 + 1], axis=0)
    if ((np.diff(sample, axis=0) > 0).sum(0) >= 20).sum() < 3:
        return alone
    codes, spread = row_codes(table), sample.std(0) + np.float32(1e-12)
    distinct = np.unique(codes, return_index=True)[1]
    if len(distinct) < 60:
        return alone
    axes = np.linalg.qr(rng.normal(size=(table.shape[1], min(table.shape[1], 6))))[0] / spread[:, None]
    tree = KDTree((table @ axes.astype(np.float32))[distinct], balanced_tree=False)

    def twins(asked: np.ndarray) -> np.ndarray:
        apart, near = tree.query(tree.data[asked], [2, 3, 4, 5, 16, 31])
        dimension = np.log(2) / (np.log((apart[:, -1] + 1e-12) / (apart[:, -2] + 1e-12)).mean() + 1e-9)
        which, rank = np.nonzero(apart[:, :4] < min(1e-4 ** (1 / dimension), 0.2) * apart[:, -1:])
        pairs = distinct[np.array([asked[which], near[which, rank]])]
        return pairs[:, (np.abs(table[pairs[0]] - table[pairs[1]]) < 0.1 * spread).all(1)]

    asked = rng.permutation(len(distinct))
    if len(np.unique(twins(asked[:500])[0])) < 0.02 * len(asked[:500]) + 2:
        return alone
    pairs = np.hstack([twins(part) for part in np.array_split(asked, len(asked) // 20_000 + 1)])
    return _components(pairs[0], pairs[1], len(table))


def _components(first: np.ndarray, second: np.ndarray, rows: int) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), (rows, rows))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def joined(partitions: Sequence[np.ndarray]) -> np.ndarray:
    """The finest partition that keeps together all that any of these does."""
    rows = len(partitions[0])
    partitions = [codes for codes in partitions if codes.max() + 1 < rows]
    if len(partitions) < 2:
        return partitions[0] if partitions else np.arange(rows)
    leaders = np.concatenate([np.unique(codes, return_index=True)[1][codes] for codes in partitions])
    return _components(np.tile(np.arange(rows), len(partitions)), leaders, rows)
