"""Estimates that set one row-by-row cost against another."""

from typing import NamedTuple

import numpy as np

from boundlib.estimator.estimate import Estimate, Unit, margin


def cells(title: str, estimate: Estimate) -> dict[str, float]:
    """An estimate as three cells of a table's row."""
    return {title: estimate.value, f"{title} low": estimate.low, f"{title} high": estimate.high}


def difference(first: np.ndarray, second: np.ndarray, units: np.ndarray, unit: Unit) -> Estimate:
    """How much more the first costs than the second, paired on the same rows. It can be negative."""
    saved = first - second
    half = margin(saved, units) + 1 / len(saved)
    return Estimate(saved.mean(), saved.mean() - half, saved.mean() + half, unit)


def excess_over(behind: Estimate, floor: Estimate, reached: Estimate) -> Estimate:
    """How far above the floor a classifier lies, if it is so far `behind` the pooled model."""
    expected = reached.value - floor.value
    value = behind.value + expected
    high = behind.high + max(reached.low - floor.low, expected)
    return Estimate(value, min(behind.low, value), high, behind.unit).within(0)


class Kept(NamedTuple):
    """The share of the pooled model's error that the best rule has too."""

    value: float
    least: float
    """At the floor's lower end."""
    of_low: float
    """The same, once the model's own sampling error is allowed for apart."""


def kept_shares(floor: Estimate, reached: Estimate) -> Kept:
    shares = np.array([floor.value, floor.low, floor.low]) / np.maximum(
        [reached.value, reached.value, reached.low], 1e-12
    )
    return Kept(*shares.clip(0, min(shares[0], 1)))


def effective_rows(values: np.ndarray, units: np.ndarray) -> float:
    """How many independent rows would measure the mean of these as well: from one for each unit, to all."""
    units = np.unique(units, return_inverse=True)[1]
    ratio = margin(values, np.arange(len(values))) / max(margin(values, units), 1e-12)
    return float(np.clip(len(values) * ratio**2, units.max() + 1, len(values)))
