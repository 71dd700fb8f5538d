"""Rows that are equal: because one was copied, or by chance. A copy in another fold would leak its label."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

RICH = 20
"""A column with more values than this is a measurement; with fewer, it repeats by chance."""


def row_codes(table: np.ndarray, rounding: np.ndarray | None = None) -> np.ndarray:
    """Equal rows get equal codes, numbered in order of first appearance. Each column may first be rounded to a step."""
    keys = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(table), np.uint64)
    for start in range(0, len(table), step := 1_000_000 // table.shape[1] + 1):
        part = table[start : start + step] if rounding is None else np.rint(table[start : start + step] / rounding)
        bits = np.ascontiguousarray(part + 0, np.float32).view(np.uint32) * keys
        hashes[start : start + step] = ((bits ^ (bits >> 31)) * keys).sum(1)
    return pd.factorize(hashes)[0]


def value_codes(values: np.ndarray | pd.Series) -> np.ndarray:
    """Equal values get equal codes, and each gap one of its own."""
    codes = pd.factorize(values)[0]
    return set_apart(codes, codes < 0)


def set_apart(codes: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The codes renumbered, with one of its own for each row that is `alone`."""
    return pd.factorize(np.where(alone, len(codes) + np.arange(len(codes)), codes))[0]


def firsts(codes: np.ndarray) -> np.ndarray:
    """The first row with each code, in the order of the codes."""
    return np.unique(codes, return_index=True)[1]


def equal_pairs(codes: np.ndarray) -> int:
    """How many pairs of rows share a code."""
    sizes = np.bincount(pd.factorize(codes)[0])
    return int(sizes @ (sizes - 1)) // 2


def rich_columns(table: np.ndarray) -> np.ndarray:
    """The places of the columns that hold measurements."""
    sample = np.sort(table[:: len(table) // 2000 + 1], axis=0)
    return np.flatnonzero((np.diff(sample, axis=0) > 0).sum(0) >= RICH)


def copy_codes(table: np.ndarray) -> np.ndarray:
    """A code for each row, shared by the measured rows that are far too unusual to be equal by chance.

    The chance of a row is the product of its values' frequencies, with columns that repeat each other counted once.
    A rare value counts for less the wider the gap around it is beside the column's resolution.
    """
    codes = row_codes(table)
    rows = len(codes)
    sizes = np.bincount(codes)
    repeated = np.flatnonzero((sizes > 1) & (sizes <= max(10, 0.01 * rows)))  # a commoner row is a state, such as zeros
    if not len(repeated) or not len(rich_columns(table)):
        return np.arange(rows)
    first = firsts(codes)[repeated]
    surprises = {}
    for column in table.T[:: table.shape[1] // 300 + 1]:
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values, prepend=-np.inf, append=np.inf)
        room = np.minimum(steps[1:], steps[:-1]) / steps.min() if len(values) > 1 else np.ones(1)
        own = np.searchsorted(values, column[first])
        rare = (counts[own] <= 10) | (counts[own] == sizes[repeated])
        surprises[np.sort(counts).tobytes()] = -np.log(counts[own] / rows / np.where(rare, room[own], 1))
    copied = sum(surprises.values()) > np.log(30 * rows)
    wholesale = sizes[repeated[copied]].sum() > 0.5 * rows
    return set_apart(codes, ~np.isin(codes, repeated[copied | wholesale]))


def look_oversampled(table: np.ndarray, labels: np.ndarray) -> bool:
    """Whether most rows of some class repeat, and far oftener than its columns would make them."""
    codes = row_codes(table)
    repeats = np.bincount(codes)[codes] > 1
    for label in np.flatnonzero(np.bincount(labels, repeats) > 0.5 * np.bincount(labels))[:20]:
        own = np.flatnonzero(labels == label)[:20_000]
        shuffled = np.random.default_rng(0).permuted(table[own], axis=0)
        if equal_pairs(codes[own]) > 4 * equal_pairs(row_codes(shuffled)) + 20:
            return True
    return False


def linked(first: np.ndarray, second: np.ndarray, rows: int) -> np.ndarray:
    """A code for each row, shared by the rows that these pairs join."""
    links = coo_array((np.ones(len(first)), (first, second)), (rows, rows))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def joined(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The finest partition that keeps together all that either of these does."""
    leaders = np.concatenate([firsts(each)[each] for each in (codes, others)])
    return linked(np.tile(np.arange(len(codes)), 2), leaders, len(codes))
