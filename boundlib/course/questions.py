"""Questions that answer back, without code: a prediction to commit to, and boxes that check a number."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import traitlets

from boundlib.dashboard.widgets import Widget, web
from boundlib.errors import InputError

_WEB = Path(__file__).with_name("web")
_CSS = web("base.css", str(_WEB / "questions.css"))
_DECIMAL = r"(\d{1,15}\.?\d{0,20}|\.\d{1,20})"
_NUMBER = re.compile(rf"([+-]?){_DECIMAL}(?:/{_DECIMAL})?(%?)[a-z]*")
TOLERANCE = 0.02


class Prediction(Widget):
    """Options to choose from. The outcome stays folded until the student has chosen and asks for it."""

    _esm = web("common.js", str(_WEB / "prediction.js"))
    _css = _CSS
    options = traitlets.List(traitlets.Unicode()).tag(sync=True)
    right = traitlets.Unicode().tag(sync=True)
    why = traitlets.Unicode().tag(sync=True)

    def __init__(self, *options: str, right: str, why: str) -> None:
        if right not in options:
            raise InputError(f"the right answer {right!r} is not among the options; repeat one of them exactly")
        super().__init__(options=list(options), right=right, why=why)


class Check(Widget):
    """A box for each labelled answer. An int must be met exactly, and any other number within 2 %.

    With the unit "%" the answers are shares of one. `slips` maps likely wrong answers to hints.
    """

    _esm = web("common.js", str(_WEB / "check.js"))
    _css = _CSS
    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    unit = traitlets.Unicode().tag(sync=True)

    def __init__(self, answers: Mapping[str, float], unit: str = "", slips: Mapping[float, str] | None = None) -> None:
        super().__init__(labels=list(answers), unit=unit)
        self.answers, self.slips = dict(answers), dict(slips or {})

    def judge(self, label: str, text: str) -> tuple[bool, str]:
        """Whether what a student typed is right, and what to tell them."""
        answer, readings = self.answers[label], self._readings(text)
        if not readings:
            return False, "Type a number, such as 0.25 or 1/4."
        if any(_matches(reading, answer) for reading in readings):
            value = 100 * answer if self.unit == "%" else answer
            return True, f"Right: {value:{',' if isinstance(value, int) else '.4g'}} {self.unit}".strip() + "."
        for slip, hint in self.slips.items():
            if any(_matches(reading, slip) for reading in readings):
                return False, hint
        nearest = min(readings, key=lambda reading: abs(reading - answer))
        return False, f"Not yet: that is too {'high' if nearest > answer else 'low'}."

    def _readings(self, text: str) -> list[float]:
        """What the text may mean: a comma marks decimals or thousands, and a share may be given in per cent."""
        text = re.sub(r"\s", "", text.lower()).replace("−", "-")
        thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+[a-z]*", text)
        readings = []
        for written in [text.replace(",", "."), *([text.replace(",", "")] if thousands else [])]:
            if (match := _NUMBER.fullmatch(written)) and float(match[3] or 1):
                value = float(match[1] + match[2]) / float(match[3] or 1)
                readings += [value / 100] if match[4] else [value, value / 100] if self.unit == "%" else [value]
        return [reading for reading in readings if self.unit != "%" or reading <= 1] or readings[-1:]

    def _on_judge(self, label: str, text: str) -> None:
        right, reply = self.judge(label, text)
        self.send({"label": label, "right": right, "reply": reply})


def _matches(given: float, answer: float) -> bool:
    return given == answer if isinstance(answer, int) else math.isclose(given, answer, rel_tol=TOLERANCE, abs_tol=1e-6)
