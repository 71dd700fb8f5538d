"""An estimate with its interval, and the sampling error of a mean over rows that may come in groups."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

Unit = Literal["share", "cost", "nats", "area"]
_Z = 1.96


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % interval.

    Parameters
    ----------
    value, low, high : float
        The estimate, and the two ends of its interval.
    unit : {"share", "cost", "nats", "area"}
        A share of errors, an expected loss, an amount of information, or an area under a ROC curve.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.Estimate(0.123, 0.1, 0.15)
    12.3 % (10.0–15.0 %)
    """

    value: float
    low: float
    high: float
    unit: Unit = "share"

    def __post_init__(self) -> None:
        for name in "value", "low", "high":
            object.__setattr__(self, name, float(getattr(self, name)) + 0.0)  # never −0.0

    def within(self, least: float, most: float = np.inf) -> "Estimate":
        """The same estimate, cut to the range that is possible."""
        value, low, high = np.clip([self.value, self.low, self.high], least, most)
        return Estimate(value, low, high, self.unit)

    def show(self, number: float) -> str:
        """Any number in this estimate's unit, for reading."""
        if self.unit == "share":
            return percent(number)
        if self.unit == "cost":
            return np.format_float_positional(round(number, 6) + 0.0, 3, fractional=False, trim="-")
        return f"{number:z.3f} nats" if self.unit == "nats" else f"{number:z.3f}"

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """A number's format, such as .1%, applies to the value."""
        return format(self.value if spec[-1:] in {*"%efg"} else repr(self), spec)

    def __repr__(self) -> str:
        low = self.show(self.low).split()[0]
        return f"{self.show(self.value)} ({low}–{self.show(self.high).removesuffix(' nats')})"


def percent(share: float) -> str:
    """An error for reading: "1.2 %", with a second decimal where one would show a small error as none."""
    return f"{100 * share:z.{2 if 5e-5 <= abs(share) < 1e-3 else 1}f} %"


def margin(values: np.ndarray, units: np.ndarray) -> float:
    """Half the 95 % interval of the mean. Rows of one unit count as one observation."""
    sums = np.bincount(units, values - values.mean(dtype=float))
    free = max(len(sums) - 1, 1)
    return float(stdtrit(free, 0.975) * np.sqrt(sums @ sums * len(sums) / free) / len(values))


def error_rate(wrong: np.ndarray, units: np.ndarray, widening: float = 1.0) -> Estimate:
    """Wilson's interval, for as many independent rows as would give the same variance. `wrong` lies in [0, 1].

    The top leaves room for whole errors even where those seen were all small ones.
    """
    rate = float(wrong.mean(dtype=float))
    half = widening * margin(wrong, units)
    pull = half**2 / (rate * (1 - rate)) if half and 0 < rate < 1 else _Z**2 / (units.max() + 1)

    def end(pull: float, sign: int) -> float:
        return (rate + pull / 2 + sign * np.sqrt(half**2 + pull**2 / 4)) / (1 + pull)

    return Estimate(rate, min(end(pull, -1), rate), max(end(pull, 1), end(_Z**2 / len(wrong), 1), rate)).within(0, 1)
