"""The learning curve: how much of the models' error comes from having too few rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundlib.estimator.estimate import Estimate


def shortfall(losses: ArrayLike, parametric: float = 0.0) -> tuple[float, float]:
    """From a loss at n, n/2 and n/4 rows: how far it has yet to fall, and how much further it may.

    If the excess falls as n^−α, the two steps add up to 4^α − 1 times what is left. The estimate takes α = 1; the
    margin allows 0.6 for flexible models and 0.85 for parametric ones. A step out of line with the other is a model
    that found its pattern all at once, and is not carried on.
    """
    last, earlier = np.maximum(np.diff(losses), 0)
    left = min((last + earlier) / 3, 3 * last**2 / (earlier + 1e-12), earlier)
    most = np.clip(last + earlier, 2.4 * last, 4 * last) / (4 ** (0.6 + 0.25 * parametric) - 1)
    return float(left), float(most - left)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The held-out error of the pooled models at a quarter, a half and all of the data's rows."""

    rows: np.ndarray
    error: np.ndarray
    floor: Estimate
    reached: Estimate

    @property
    def limit(self) -> float:
        """The estimated floor, where the curve is taken to end."""
        return self.floor.value

    def projected(self, rows: ArrayLike) -> Any:
        """The error to expect with that many rows, if its excess over the floor falls as 1/n: an extrapolation."""
        return self.limit + (self.error[-1] - self.limit) * self.rows[-1] / np.asarray(rows)

    def band(self, rows: ArrayLike) -> tuple[Any, Any]:
        """The two ends of that projection: a quick fall to the floor's lower end, and hardly any from the upper."""
        left = np.minimum(self.rows[-1] / np.asarray(rows), 1)
        low = self.floor.low + (self.reached.low - self.floor.low) * left
        high = self.reached.high - (self.reached.value - self.projected(rows)) / 2
        return np.minimum(low, self.projected(rows)), np.maximum(high, self.projected(rows))

    def rows_needed(self) -> int:
        """About how many rows would halve the floor's interval, and bring it to four points at most."""
        width = self.floor.high - self.floor.low
        times = np.clip((width / 0.04) ** 2 if self.floor.unit == "share" else 4, 4, 100)
        return int(float(f"{self.rows[-1] * times:.2g}"))

    def __repr__(self) -> str:
        pairs = zip(self.rows, self.error, strict=True)
        return "Learning curve: " + ", ".join(f"{self.floor.show(error)} with {rows:,} rows" for rows, error in pairs)
