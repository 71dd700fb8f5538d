"""The steps that are open to the user, each with the gain to expect."""

from collections.abc import Iterable

import numpy as np

from boundlib.estimator.estimate import Estimate
from boundlib.estimator.learning import LearningCurve
from boundlib.study.labels import LabelNoise
from boundlib.study.redundancy import Redundancy
from boundlib.study.verdict import Step

_WORTH_SAYING = 0.03  # a step that removes a smaller share of the error is left out
_MORE_ROWS = 4  # times as many, where the verdict names no number
NEW_SOURCE = Step("source", "To go under the floor, measure something new: its gain cannot be known beforehand.")


def _step(kind: str, action: str, gain: Estimate, advice: str = "") -> Step:
    sure = gain.low > 0 and kind != "labels"  # the gain of mended labels rests on an assumption
    return Step(kind, f"{action}, for a {'gain' if sure else 'possible gain'} of {gain}. {advice}".strip(), gain)


def best_first(steps: Iterable[Step], error: Estimate, limit: str) -> tuple[Step, ...]:
    """Those that would remove a fair share of this error, and the one that lifts the `limit` that the verdict names."""
    gains = {step: float(step.gain or 0) for step in steps}
    kept = [step for step, gain in gains.items() if gain > _WORTH_SAYING * error.value or step.kind == limit]
    return tuple(sorted(kept, key=gains.__getitem__, reverse=True))


def more_rows(curve: LearningCurve, needed: int | None, grouped: bool) -> Step:
    rows = needed or int(float(f"{_MORE_ROWS * curve.rows[-1]:.2g}"))
    now = curve.reached
    gain, low, high = now.value - np.array([curve.projected(rows), *curve.band(rows)[::-1]])
    action = f"Collect about {rows:,} rows in all{', from new groups' if grouped else ''}"
    advice = "That would also narrow the floor's interval." if needed else ""
    return _step("rows", action, Estimate(gain, low, high, now.unit).within(0), advice)


def mend_labels(noise: LabelNoise, floor: Estimate) -> Step:
    mended = noise.mended
    gain = floor.value - mended.value
    low = min(floor.high - mended.high, gain) if noise.low > 0 else 0
    high = max(gain * noise.high / max(noise.value, 1e-12), gain)
    most = ""
    if gain > floor.value / 2:
        most = f", and {'' if low > floor.value / 2 else 'may '}make up most of the floor"
    advice = f"Unless the outcome itself is a matter of chance, {noise} of the labels are wrong{most}."
    return _step("labels", "Check the suspect labels", Estimate(gain, low, min(high, floor.high), floor.unit), advice)


def add_source(name: str, gain: Estimate) -> Step:
    return _step("source", f"Add the source {name!r}", gain)


def move_threshold(words: str, gain: Estimate) -> Step:
    return _step("threshold", f"Keep the model, and {words}", gain)


def better_model(judged: Redundancy, reached: Estimate, by_threshold: float) -> Step:
    """To the pooled model's error, with what to do about the larger part of the excess."""
    excess = judged.excess
    gain = judged.error.value - reached.value
    advice = (
        "Most of its excess is redundancy, or decisions that fall on the wrong rows: tune its regularisation, "
        "scale its columns or try another family, and look at the rows that it needlessly gets wrong."
    )
    if judged.coarseness.value > judged.redundancy.value:
        advice = (
            "Most of its excess is coarseness, or decisions that vary too little: let it predict every class, "
            "with more leaves, a weaker penalty or class weights."
        )
    if by_threshold > gain / 2:
        advice = "Most of that gain needs only another threshold."
    estimate = Estimate(gain, min(excess.low, gain), max(excess.high, gain), excess.unit)
    return _step("model", "Use a better model, such as boundlib's own", estimate, advice)
