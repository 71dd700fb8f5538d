"""Rows that run on from each other, as in a recording. Dealt one by one, each would get its label from a neighbour."""

import numpy as np
from scipy import linalg

from boundlib.features.copies import RICH

_ALIKE = 0.6
"""A column runs on if neighbours differ by less than this share of what other rows of their class do."""
_PAIRS = 2000
_STRETCHES = 10
_PER_CLASS = 5


def running_columns(table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The columns that run on down the table, or none if that is only the look of one sorted by a column or two."""
    none = np.empty(0, int)
    first = np.random.default_rng(0).permutation(np.flatnonzero(labels[1:] == labels[:-1]))[:_PAIRS]
    if len(first) < 50:
        return none
    columns = np.arange(0, table.shape[1], table.shape[1] // 200 + 1)
    here = table[np.ix_(first, columns)].astype(float)
    near = table[np.ix_(first + 1, columns)] - here
    shuffled = np.lexsort((np.random.default_rng(0).random(len(first)), labels[first]))
    far = np.diff(here[shuffled], axis=0)[np.diff(labels[first][shuffled]) == 0]
    varied = (np.diff(np.sort(here, axis=0), axis=0) > 0).sum(0) >= RICH
    in_order = np.abs(np.sign(near).sum(0)) > 0.9 * np.count_nonzero(near, axis=0)
    spread = np.abs(far).sum(0) / max(len(far), 1)
    kept = np.flatnonzero(varied & ~in_order & (np.abs(near).mean(0) < _ALIKE * spread))[:50]
    if len(kept) < 3:
        return none
    # Columns that follow a sort key all run on in one direction, or two if some are curved.
    steps, scatter = (np.cov(each[:, kept].T / spread[kept, None]) + 1e-3 * np.eye(len(kept)) for each in (near, far))
    return columns[kept] if linalg.eigvalsh(steps, scatter)[2] < _ALIKE**2 else none


def stretches(running: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Few cuts, since each lets a little through; but every class is in several stretches, so that it is learned."""
    rows = np.arange(len(labels))
    step = np.zeros(len(rows))
    span = np.zeros(len(rows))
    for column in (running / (running.std(0) + 1e-30)).T:
        padded = np.pad(column, (3, 2), "edge")
        step += np.abs(column - padded[2:-3])
        span += np.abs(padded[5:] - padded[:-5])
    jump = np.minimum(step, span)  # into each row; a spike, after which the recording goes on, is no jump
    starts = np.diff(labels, prepend=labels[0]) != 0
    if starts.sum() > labels.max():  # not sorted by class
        starts = np.isin(rows, _cuts(jump, rows, _STRETCHES))
    stretch = starts.cumsum()
    for own in np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1]):
        if len(own) and stretch[own[0]] == stretch[own[-1]]:
            starts[_cuts(jump, own, _PER_CLASS)] = True
    return starts.cumsum()


def _cuts(jump: np.ndarray, rows: np.ndarray, parts: int) -> np.ndarray:
    """Near evenly spaced rows, those with the largest jumps. If several plainly start recordings, only they."""
    bounds = np.ceil((np.arange(1, parts)[:, None] + [-0.5, 0.5]) * len(rows) / parts).astype(int)
    cuts = np.array([rows[low + jump[rows[low:high]].argmax()] for low, high in bounds if low < high], int)
    plain = cuts[jump[cuts] > jump[cuts].max(initial=0) / 2]
    return plain if len(plain) >= 0.4 * parts else cuts
