"""The plain answer: is the limit the model, the data, or the number of rows?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from boundlib.study.estimate import Estimate, percent
from boundlib.study.learning import LearningCurve

_TOO_WIDE = 0.08
_NARROW = 0.04


@dataclass(frozen=True)
class Verdict:
    """`kind` is "model" or "data" where that is the limit, "rows" where there are too few to tell, and "beaten"
    where a classifier does better than the estimated floor."""

    kind: Literal["model", "data", "rows", "beaten"]
    text: str
    rows_needed: int | None = None

    def __repr__(self) -> str:
        return self.text


def on_data(floor: Estimate, reached: Estimate, curve: LearningCurve | None) -> Verdict:
    """Whether these rows pin the floor down."""
    width = floor.high - floor.low
    gained = curve.error[0] - curve.error[-1] if curve else 0
    falling = gained > 0.25 * reached.value and reached.low - floor.low > 0.01
    if curve is None or not (falling or width > _TOO_WIDE):
        return Verdict(
            "data",
            f"The data is the limit: the floor is estimated at {floor}, and the best model found errs "
            f"{percent(reached.value)}. To do much better, add another source or improve the labels.",
        )
    sampling = min(reached.high - reached.low, width)
    rows = curve.rows[-1] * np.geomspace(1, 1000, 200)
    widths = sampling * np.sqrt(rows[0] / rows) + (width - sampling) * (rows[0] / rows) ** curve.exponent
    needed = int(float(f"{rows[np.argmax(widths <= max(min(_NARROW, width / 2), widths[-1]))]:.2g}"))
    hope = f", and may bring that error to {percent(curve.projected(needed))} or less" if falling else ""
    opening = "There is too little data to tell" if width > _TOO_WIDE else "The number of rows is the limit"
    return Verdict(
        "rows",
        f"{opening}: the floor is estimated at {floor}, and the best model found errs "
        f"{percent(reached.value)}. More rows would help: about {needed:,} in all would narrow the interval{hope}.",
        needed,
    )


def on_classifier(error: Estimate, excess: Estimate, floor: Estimate, reached: Estimate, data: Verdict) -> Verdict:
    """The model is the limit only where another one really did better on the same rows."""
    own = f"errs {percent(error.value)}"
    if excess.low > 0:
        return Verdict(
            "model",
            f"The model is the limit: this classifier {own}, while {percent(reached.value)} was reached on the same "
            f"rows and the floor is estimated at {floor}.",
        )
    if error.value < floor.value:
        return Verdict(
            "beaten",
            f"This classifier {own}, under the estimated floor of {floor}. If its predictions are held-out, the floor "
            f"is at most about {percent(error.high)}; if they were made on training rows, they prove nothing.",
        )
    return Verdict(data.kind, f"This classifier {own}, not clearly more than the best. {data.text}", data.rows_needed)
