"""Questions that answer back, without code: a prediction to commit to, and boxes that check a number."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import traitlets

from boundlib.dashboard.widgets import Widget, web
from boundlib.errors import InputError

_WEB = Path(__file__).with_name("web")
_CSS = web("base.css", str(_WEB / "questions.css"))
_DECIMAL = r"\d{1,15}\.?\d{0,20}|\.\d{1,20}"
_NUMBER = re.compile(rf"([+-]?(?:{_DECIMAL})(?:e[+-]?\d\d?)?)(?:/({_DECIMAL}))?(%|[a-z]*)")
_IN_NATS = {"bit": math.log(2), "nat": 1.0}
TOLERANCE = 0.02
FAIR_DIGITS = 2  # an answer rounded to this many significant digits is right, even if that moves it by more

Slips = Mapping[float, str]


class Prediction(Widget):
    """Options to choose from. The first choice stands, and the outcome stays folded until the student asks for it.

    Parameters
    ----------
    *options : str
    right : str
        The right one among them.
    why : str
        The explanation that comes with the outcome.

    Examples
    --------
    >>> Prediction("It rises", "It falls", right="It falls", why="A rule may ignore a second look.").options
    ['It rises', 'It falls']
    """

    _esm = web("common.js", str(_WEB / "prediction.js"))
    _css = _CSS
    options = traitlets.List(traitlets.Unicode()).tag(sync=True)
    right = traitlets.Unicode().tag(sync=True)
    why = traitlets.Unicode().tag(sync=True)

    def __init__(self, *options: str, right: str, why: str) -> None:
        if right not in options:
            raise InputError(f"the right answer {right!r} is not among the options; repeat one of them exactly")
        super().__init__(options=list(options), right=right, why=why)


class _Reading(NamedTuple):
    """What a student's text may mean, and how far its rounding may have moved it."""

    value: float
    rounding: float

    def matches(self, answer: float) -> bool:
        if isinstance(answer, int):
            return self.value == answer
        return math.isclose(self.value, answer, rel_tol=TOLERANCE, abs_tol=max(self.rounding, 1e-6))


class Check(Widget):
    """A box for each labelled answer.

    Parameters
    ----------
    answers : dict
        Each box's label and its answer. An int must be met exactly, and any other number within 2 % or as rounded to
        two digits.
    unit : str, optional
        With "%" the answers are shares of one. Bits may be answered in nats, and nats in bits, if the student says so.
    slips : dict, optional
        Likely wrong answers with their hints; or, with several boxes, such a dict under each box's label.

    Examples
    --------
    >>> check = Check({"Entropy": 2.0}, "bits", slips={1.386: "That is in nats."})
    >>> check.judge("Entropy", "1.39"), check.judge("Entropy", "1.39 nats")
    ((False, 'That is in nats.'), (True, 'Right: 2 bits.'))
    """

    _esm = web("common.js", str(_WEB / "check.js"))
    _css = _CSS
    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    unit = traitlets.Unicode().tag(sync=True)

    def __init__(self, answers: Mapping[str, float], unit: str = "", slips: Mapping[Any, Any] | None = None) -> None:
        super().__init__(labels=list(answers), unit=unit)
        self.answers = dict(answers)
        slips = slips or {}
        if unknown := [key for key in slips if isinstance(key, str) and key not in answers]:
            raise InputError(f"there are slips for {unknown}, but the boxes are {self.labels}")
        shared = {slip: hint for slip, hint in slips.items() if slip not in answers}
        self.slips: dict[str, Slips] = {label: shared | slips.get(label, {}) for label in answers}

    def judge(self, label: str, text: str) -> tuple[bool, str]:
        """Whether what a student typed is right, and what to tell them."""
        answer = self.answers[label]
        readings = self._readings(label, text)
        if not readings:
            return False, f"Type a number{self.unit and ' in '}{self.unit}, such as 0.25 or 1/4, and no other words."
        if any(reading.matches(answer) for reading in readings):
            value = 100 * answer if self.unit == "%" else answer
            return True, f"Right: {value:{',' if isinstance(value, int) else '.4g'}} {self.unit}".strip() + "."
        for slip, hint in self.slips[label].items():
            if any(reading.matches(slip) for reading in readings):
                return False, hint
        nearest = min(readings, key=lambda reading: abs(reading.value - answer))
        return False, f"Not yet: that is too {'high' if nearest.value > answer else 'low'}."

    def _readings(self, label: str, text: str) -> list[_Reading]:
        """A comma marks decimals or thousands, and a share may be given in per cent."""
        text = re.sub(r"\s", "", text.lower()).replace("−", "-")
        spellings = [text.replace(",", ".")]
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+[a-z]*", text):
            spellings.append(text.replace(",", ""))
        readings = []
        for match in filter(None, map(_NUMBER.fullmatch, spellings)):
            if match[2] and not float(match[2]):
                continue
            _, digits, exponent = Decimal(match[1]).as_tuple()
            rounding = 0.5 * 10.0 ** int(exponent) if len(digits) >= FAIR_DIGITS and not match[2] else 0
            value = float(match[1]) / float(match[2] or 1)
            readings += [_Reading(value * scale, rounding * scale) for scale in self._scales(label, match[3])]
        return [reading for reading in readings if self.unit != "%" or reading.value <= 1] or readings[-1:]

    def _scales(self, label: str, word: str) -> list[float]:
        """What a number followed by this word is multiplied by. A word that is not this box's unit gives nothing."""
        word, unit = word.removesuffix("s"), self.unit.removesuffix("s")
        if word in ("%", "percent", "point") and unit in ("%", ""):
            return [0.01]
        if word in _IN_NATS and unit in _IN_NATS:
            return [_IN_NATS[word] / _IN_NATS[unit]]
        if word not in ("", unit, label.lower().removesuffix("s")):
            return []
        return [1, 0.01] if unit == "%" else [1]

    def _on_judge(self, label: str, text: str) -> None:
        right, reply = self.judge(label, text)
        self.send({"label": label, "right": right, "reply": reply})
