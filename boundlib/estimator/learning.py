"""The learning curve: how much of the models' error comes from having too few rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate, margin


def shortfall(losses: ArrayLike, parametric: float) -> float:
    """From a loss at n, n/2 and n/4 rows: how far it has yet to fall, if its excess falls as 1/n.

    A step out of line with the other is a model that found its pattern all at once, and is not carried on.
    """
    last, earlier = np.maximum(np.diff(losses), 0)
    left = min((last + earlier) / 3, 3 * last**2 / (earlier + 1e-12), earlier)
    most = np.interp(parametric, [0, 1], [tuning.FLEXIBLE_SHORTFALL, tuning.PLAIN_SHORTFALL])
    return float(min(left, most * np.ravel(losses)[0]))


def longest_fall(losses: np.ndarray, units: np.ndarray, parametric: float) -> tuple[float, float]:
    """From each row's loss [size, row]: how far the mean may yet fall, and the standard error of that.

    An excess that falls as n^−α is its last step divided by 2^α − 1. Real curves fall slowly. Only where flexible
    models add nothing to a plain one is the plain one's quick law trusted.
    """
    slowness = np.interp(parametric, [0, 1], 1 / (2 ** np.array([tuning.FLEXIBLE_LAW, tuning.PLAIN_LAW]) - 1))
    last, earlier = np.maximum(np.diff(losses.mean(1, dtype=float)), 0)
    noise = margin(losses[1] - losses[0], units) / 2
    step = (2 * last + min(earlier / (1 + 1 / slowness), 2 * (last + noise))) / 3
    return float(slowness * step), float(slowness * noise)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The held-out error of the pooled models at a quarter, a half and all of the data's rows.

    Attributes
    ----------
    rows, error : ndarray
        The three sizes, and the error at each.
    floor, reached : Estimate
        Where the curve is taken to end, and its last point.

    Examples
    --------
    >>> import boundlib as bl
    >>> curve = bl.analyze(bl.example("iris")).learning_curve()
    >>> low, high = curve.band(1000)
    >>> bool(low <= curve.projected(1000) <= high)
    True
    """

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
