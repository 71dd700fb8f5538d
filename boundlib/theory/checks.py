"""Turn what a user passes into probabilities, or say what is wrong with it."""

import numpy as np
from numpy.typing import ArrayLike

from boundlib.errors import InputError

_SLACK = 1e-4  # float32, and tables printed to five places


def stochastic_rows(table: ArrayLike, name: str) -> np.ndarray:
    """A copy whose rows sum to one exactly."""
    rows = np.array(table, float, order="C")
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"the {name} has shape {rows.shape}; it must be a table with at least one row")
    sums = rows.sum(1)
    negative = rows.min(1) < -1e-7 if rows.min() < 0 else np.False_  # the minimum of each row is slow to find
    for bad, fault in [
        (~np.isfinite(sums), "holds NaN or infinity; fill in or remove that row"),
        (negative, "holds a negative number; probabilities lie between 0 and 1"),
        (np.abs(sums - 1) > _SLACK, "sums to {:.6g}; divide each row by its sum"),
    ]:
        if bad.any():
            raise InputError(f"row {bad.argmax()} of the {name} " + fault.format(sums[bad.argmax()]))
    np.maximum(rows, 0.0, out=rows)
    rows /= rows.sum(1, keepdims=True)
    return rows


def shares(values: ArrayLike | None, length: int, name: str) -> np.ndarray:
    """Non-negative numbers scaled to sum to one; equal if none are given."""
    given = np.ones(length) if values is None else np.asarray(values, float)
    if given.shape != (length,):
        raise InputError(f"the {name} must be {length} numbers, not an array of shape {given.shape}")
    bad = ~np.isfinite(given) | (given < 0)
    if bad.any():
        raise InputError(f"entry {bad.argmax()} of the {name} is {given[bad.argmax()]}; it must be zero or more")
    if given.sum() == 0:
        raise InputError(f"every entry of the {name} is zero; at least one must be positive")
    return given / given.sum()


def whole_number(value: float, name: str, least: int, most: int) -> int:
    if not least <= value <= most or value != int(value):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value}")
    return int(value)
