"""An estimate with its interval, and the sampling error of a mean over rows that may come in groups."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % interval: a share of errors, or nats."""

    value: float
    low: float
    high: float
    unit: Literal["share", "nats"] = "share"

    def __post_init__(self) -> None:
        for name, number in ("low", min(self.low, self.value)), ("high", max(self.high, self.value)):
            object.__setattr__(self, name, float(number) + 0.0)  # never −0.0
        object.__setattr__(self, "value", float(self.value) + 0.0)

    def within(self, least: float, most: float = np.inf) -> "Estimate":
        value, low, high = np.clip([self.value, self.low, self.high], least, most)
        return Estimate(value, low, high, self.unit)

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """A number's format, such as .1%, applies to the value."""
        return format(self.value if spec[-1:] in {*"%efg"} else repr(self), spec)

    def __repr__(self) -> str:
        if self.unit == "nats":
            return f"{self.value:.3f} nats ({self.low:.3f}–{self.high:.3f})"
        return f"{percent(self.value)} ({percent(self.low).removesuffix(' %')}–{percent(self.high)})"


def percent(share: float) -> str:
    """An error for reading: "1.2 %", with a second decimal where one would show a small error as none."""
    return f"{100 * share:z.{2 if 5e-5 <= abs(share) < 1e-3 else 1}f} %"


def margin(values: np.ndarray, units: np.ndarray) -> float:
    """Half the 95 % interval of the mean. Rows of one unit count as one observation."""
    sums = np.bincount(units, values - values.mean(dtype=float))
    free = max(len(sums) - 1, 1)
    student = 1.96 + 2.4 / free + 3 / free**2 + 5 / free**4  # Student's quantile, to about 1 %
    return float(student * np.sqrt(sums @ sums * len(sums) / free) / len(values))


def error_rate(wrong: np.ndarray, units: np.ndarray, widening: float = 1.0) -> Estimate:
    """Wilson's interval, for as many independent rows as would give the same variance."""
    rate, half, count = float(wrong.mean(dtype=float)), widening * margin(wrong, units), units.max() + 1
    pull = half**2 / (rate * (1 - rate)) if half else 1.96**2 / count
    middle, half = (rate + pull / 2) / (1 + pull), np.sqrt(half**2 + pull**2 / 4) / (1 + pull)
    return Estimate(rate, middle - half, middle + half).within(0, 1)
