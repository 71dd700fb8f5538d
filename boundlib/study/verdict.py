"""The plain answer: is the limit the model, the data, or the number of rows?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from boundlib.estimator.estimate import Estimate, percent
from boundlib.estimator.learning import LearningCurve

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


def on_data(floor: Estimate, reached: Estimate, curve: LearningCurve | None, chance: float, grouped: bool) -> Verdict:
    """Whether these rows pin the floor down."""
    width = floor.high - floor.low
    gained = curve.error[0] - curve.error[-1] if curve else 0
    falling = gained > 0.25 * reached.value and reached.low - floor.low > 0.01
    guessing = _on_guessing(floor.value, chance)
    if curve is None or not (falling or width > _TOO_WIDE):
        return Verdict(
            "data",
            f"The data is the limit: the floor is estimated at {floor}, and boundlib's pooled model errs "
            f"{percent(reached.value)}.{guessing} To do much better, add another source or improve the labels.",
        )
    sampling = min(reached.high - reached.low, width)
    rows = curve.rows[-1] * np.geomspace(1, 1000, 200)
    widths = sampling * np.sqrt(rows[0] / rows) + (width - sampling) * (rows[0] / rows) ** curve.exponent
    needed = int(float(f"{rows[np.argmax(widths <= max(min(_NARROW, width / 2), widths[-1]))]:.2g}"))
    hope = f", and may bring that error to {percent(curve.projected(needed))} or less" if falling else ""
    opening = "There is too little data to tell" if width > _TOO_WIDE else "The number of rows is the limit"
    return Verdict(
        "rows",
        f"{opening}: the floor is estimated at {floor}, and boundlib's pooled model errs "
        f"{percent(reached.value)}.{guessing} More rows would help: about {needed:,} in all"
        f"{', from new groups,' * grouped} would narrow the interval{hope}.",
        needed,
    )


def _on_guessing(floor: float, chance: float) -> str:
    if floor <= 0.75 * chance:
        return ""
    luck = " on these rows, partly by luck" * (floor > chance + 0.001)
    rare = " With one class so common, the error hides what is known of the others; try equal priors." * (chance < 0.1)
    return f" Always guessing the commonest class errs {percent(chance)}{luck}.{rare}"


def on_classifier(
    error: Estimate, behind: float, floor: Estimate, reached: Estimate, data: Verdict, cross_fitted: bool, classes: int
) -> Verdict:
    """`behind` is how far it trails the pooled model on the same rows, in 95 % margins of that difference."""
    own = f"errs {percent(error.value)}"
    if behind > 1:
        hint = " It does no better than a random choice, so check the order of the predictions' classes and rows."
        order = hint if error.high > 1 - 1 / classes and not cross_fitted else ""
        return Verdict(
            "model",
            f"The model is the limit: this classifier {own}, while {percent(reached.value)} was reached on the same "
            f"rows and the floor is estimated at {floor}.{order}",
        )
    ceiling = f"the floor is at most about {percent(error.high)}"
    caveat = f"If its predictions are held-out, {ceiling}; if they were made on training rows, they prove nothing."
    if error.value < floor.value and behind < -1:
        caveat = f"So {ceiling}; pass it in `estimators` to lower the estimate." if cross_fitted else caveat
        return Verdict("beaten", f"This classifier {own}, under the estimated floor of {floor}. {caveat}")
    text = f"This classifier {own}, as good as boundlib's own within sampling noise. {data.text}"
    return replace(data, text=f"{text} {caveat}" if error.value < floor.value and not cross_fitted else text)
