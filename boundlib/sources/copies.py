"""Rows that were copied, as opposed to rows that are equal by chance. A copy in another fold would leak its label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def row_codes(table: np.ndarray) -> np.ndarray:
    """Equal rows get equal codes, numbered in order of first appearance."""
    keys = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(table), np.uint64)
    for start in range(0, len(table), step := 1_000_000 // table.shape[1] + 1):
        bits = np.ascontiguousarray(table[start : start + step] + np.float32(0)).view(np.uint32) * keys
        hashes[start : start + step] = ((bits ^ (bits >> 31)) * keys).sum(1)
    return pd.factorize(hashes)[0]


def copy_codes(table: np.ndarray) -> np.ndarray:
    """A code for each row, shared by the rows that are too unusual to be equal by chance.

    The chance of a row is the product of its values' frequencies. A rare value counts for less the wider the
    gap around it is beside the column's resolution, so that continuous values are next to impossible.
    """
    codes, rows = row_codes(table), len(table)
    sizes = np.bincount(codes)
    repeated = np.flatnonzero((sizes > 1) & (sizes <= max(10, 0.01 * rows)))
    first = np.unique(codes, return_index=True)[1][repeated]
    surprise, richest = np.zeros(len(repeated)), 0
    for column in table.T[:: table.shape[1] // 300 + 1] if len(repeated) else ():
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values, prepend=-np.inf, append=np.inf)
        room = np.minimum(steps[1:], steps[:-1]) / steps.min() if len(values) > 1 else 1
        chance = counts / rows / np.where(counts <= 10, room, 1)
        surprise -= np.log(chance[np.searchsorted(values, column[first])])
        richest = max(richest, len(values))
    copied = surprise > np.log(30 * rows)
    if richest <= 20 and len(sizes) < rows / 4:  # a few patterns of columns that depend on each other
        copied[:] = False
    elif sizes[repeated[copied]].sum() > 0.5 * rows:  # a table that was copied wholesale
        copied[:] = True
    return pd.factorize(np.where(np.isin(codes, repeated[copied]), codes, rows + np.arange(rows)))[0]


def joined(partitions: Sequence[np.ndarray]) -> np.ndarray:
    """The finest partition that keeps together all that any of these does."""
    rows = len(partitions[0])
    partitions = [codes for codes in partitions if codes.max() + 1 < rows]
    if len(partitions) < 2:
        return partitions[0] if partitions else np.arange(rows)
    from scipy.sparse import coo_array, csgraph

    leaders = np.concatenate([np.unique(codes, return_index=True)[1][codes] for codes in partitions])
    links = coo_array((np.ones(len(leaders)), (np.tile(np.arange(rows), len(partitions)), leaders)), (rows, rows))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)
