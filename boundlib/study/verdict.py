"""The plain answer: is the limit the model, the data, or the number of rows? Or is there no telling yet?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.learning import LearningCurve
from boundlib.estimator.measure import Measure

_UNPROVEN = {
    "no pattern": "No model found a clear pattern, and one that none of them can see would look the same. "
    "Try more rows, columns made with what you know of the problem, or a model of your own in `estimators`.",
    "fixed features": "Text and pictures were seen only through fixed features. "
    "Try pretrained ones, with the option `embed`.",
    "embedded": "Text and pictures were seen only through fixed features. Try a larger model, or fine-tune one.",
}


@dataclass(frozen=True)
class Step:
    """Something that the user can do, with the drop in error to expect of it."""

    kind: str
    text: str
    gain: Estimate | None = None

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Verdict:
    """What limits the error, in plain words.

    Attributes
    ----------
    kind : {"data", "model", "rows", "unproven", "question", "beaten"}
        The data or the model is the limit; there are too few rows to tell; nothing shows how much lower is possible;
        it depends on one of `study.questions`; or a classifier does better than the estimated floor.
    headline, detail : str
        A few words, and the figures behind them. `text` joins these and the steps.
    rows_needed : int or None
        For "rows", how many would narrow the interval.
    steps : tuple of Step
        What to do next, best first.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.analyze(bl.example("iris")).verdict().kind
    'rows'
    """

    kind: Literal["data", "model", "rows", "unproven", "question", "beaten"]
    headline: str
    detail: str
    rows_needed: int | None = None
    steps: tuple[Step, ...] = ()

    @property
    def text(self) -> str:
        return " ".join([f"{self.headline}.", self.detail, *(step.text for step in self.steps)])

    def __repr__(self) -> str:
        return self.text


def _errs(estimate: Estimate) -> str:
    return f"{'costs' if estimate.unit == 'cost' else 'errs'} {estimate.show(estimate.value)}"


def is_solved(floor: Estimate, measure: Measure) -> bool:
    """Whether all that is left to gain is a trifle beside what guessing costs."""
    return floor.high <= tuning.SOLVED * min(measure.chance, 0.5 if measure.loss is None else math.inf)


def on_questions(questions: Sequence[str]) -> Verdict:
    return Verdict("question", "It depends on something that only you know", " ".join(questions))


def on_data(
    floor: Estimate, reached: Estimate, curve: LearningCurve | None, measure: Measure, unsupported: str | None
) -> Verdict:
    """Whether these rows pin the floor down."""
    of = "" if measure.plain else " at these priors" if measure.noun == "error" else f" of the {measure.noun}"
    pooled = f"boundlib's pooled model {_errs(reached)}"
    guessing = _on_guessing(floor, measure)
    figures = f"The floor{of} is estimated at {floor}, and {pooled}.{guessing}"
    if is_solved(floor, measure):
        return Verdict("data", "The problem is as good as solved", figures)
    if unsupported:
        headline = f"At most {floor.show(floor.high)}; nothing here shows how much lower is possible"
        return Verdict("unproven", headline, f"On held-out rows {pooled}.{guessing} {_UNPROVEN[unsupported]}")
    points = 1 if measure.loss is None else 2 * measure.chance  # what a whole error is, under a loss
    noisy = reached.high - reached.low > min(tuning.TOO_WIDE * points, measure.chance / 3)
    room = np.clip(tuning.NEAR * reached.value, tuning.TRIFLE * points, tuning.TOO_WIDE * points)
    falling = curve is not None and curve.error[0] - curve.error[-1] > tuning.FALLING * reached.high
    if not (noisy or falling or reached.low - floor.low > room):
        return Verdict("data", "The data is the limit", figures)
    headline = "The error is still falling as rows are added" if falling else "There are too few rows to tell"
    return Verdict("rows", headline, figures, curve.rows_needed() if curve else None)


def _on_guessing(floor: Estimate, measure: Measure) -> str:
    if floor.value <= 0.75 * measure.chance:
        return ""
    rule = "guessing the commonest class" if measure.plain else "making the one best guess"
    luck = " on these rows, partly by luck" if floor.value > measure.chance + 0.001 else ""
    guess = Estimate(measure.chance, measure.chance, measure.chance, floor.unit)
    return f" Always {rule} {_errs(guess)}{luck}."


def on_classifier(
    error: Estimate,
    behind: float,
    floor: Estimate,
    reached: Estimate,
    data: Verdict,
    cross_fitted: bool,
    guessing: bool,
) -> Verdict:
    """`behind` is how far it trails the pooled model on the same rows, in 95 % margins of that difference."""
    own = f"This classifier {_errs(error)}"
    if data.kind == "question":
        return replace(data, detail=f"{data.detail} {own}.")
    if behind > 1:
        detail = f"{own}, while {reached.show(reached.value)} was reached on the same rows"
        detail += "." if data.kind == "unproven" else f" and the floor is estimated at {floor}."
        if guessing and not cross_fitted:
            detail += (
                " It does no better than a random choice, so check the order of the predictions' classes and rows."
            )
        return Verdict("model", "The model is the limit", detail)
    ceiling = f"the floor is at most about {error.show(error.high)}"
    caveat = f"If its predictions are held-out, {ceiling}; if they were made on training rows, they prove nothing."
    if error.value < floor.value and behind < -1:
        caveat = f"So {ceiling}; pass it in `estimators` to lower the estimate." if cross_fitted else caveat
        return Verdict("beaten", "Your classifier beats the estimate", f"{own}, under the floor of {floor}. {caveat}")
    if data.kind == "data" and error.value > tuning.AS_GOOD * reached.value and behind > 0.5:
        detail = f"{own}, against {reached.show(reached.value)} for boundlib's own, but that could be luck."
        return Verdict("rows", "There are too few rows to tell", detail)
    detail = f"{own}, as good as boundlib's own within sampling noise. {data.detail}"
    if error.value < floor.value:
        detail += " It lies under the floor's estimate by no more than luck allows." if cross_fitted else f" {caveat}"
    return replace(data, detail=detail)
