"""The controls of a panel, as plain descriptions. Whatever a browser or a link sends passes through `clean`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from boundlib.plots.style import Json, plain

Options = Sequence[Any] | Mapping[Any, str]
"""Values (text or numbers), or a dict from each value to its label."""


@dataclass(frozen=True)
class Control:
    """What every control has.

    Parameters
    ----------
    name : str
        The keyword under which the panel's function gets the value, and the key in links.
    label : str
        The words beside the control.
    value : object
        The first value.
    help : str, optional
        A line under the control.
    folded : bool, default False
        Whether it lies under "More settings".
    when : dict, optional
        It is shown only while each of these other controls has one of the listed values.
    """

    name: str
    label: str
    value: Any
    _: KW_ONLY
    help: str = ""
    folded: bool = False
    when: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def clean(self, value: Any) -> Any:
        """The nearest value that this control could have sent, or else its first value."""
        return value

    def describe(self) -> Json:
        return plain({"kind": type(self).__name__.lower(), **vars(self)})


def cleaned(controls: Sequence[Control], wanted: Mapping[str, Any]) -> Json:
    """A setting for each control: the nearest to what is wanted, or else its first."""
    return {each.name: each.clean(wanted.get(each.name, each.value)) for each in controls}


def changes(settings: Json, first: Json) -> Json:
    return {name: value for name, value in settings.items() if value != first[name]}


def _number(value: Any, otherwise: Any) -> Any:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return otherwise
    return number if math.isfinite(number) else otherwise


@dataclass(frozen=True)
class Slider(Control):
    """A number, whole if `low` and `step` are.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.
    low, high, step : float
        The ends, and the distance between positions.
    unit : str, optional
        Shown after the number. With "%", a share of one is shown in per cent.

    Examples
    --------
    >>> Slider("looks", "Looks", 1, 1, 6).clean("40")
    6
    """

    low: float
    high: float
    step: float = 1
    unit: str = ""

    def clean(self, value: Any) -> float:
        number = min(max(_number(value, self.value), self.low), self.high)
        return round(number) if isinstance(self.low + self.step, int) else float(number)


@dataclass(frozen=True)
class Choice(Control):
    """One of several options: a row of buttons if they are few and short, otherwise a menu.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.
    options : sequence or dict
        The values, or a dict from each value to its label.

    Examples
    --------
    >>> Choice("rule", "Rule", "knn", {"knn": "Neighbours", "tree": "A tree"}).clean("forest")
    'knn'
    """

    options: Options

    def clean(self, value: Any) -> Any:
        matches = (each for each in self.options if str(each) == str(value) or each == _number(value, math.nan))
        return next(matches, self.value)

    def describe(self) -> Json:
        labels = self.options if isinstance(self.options, Mapping) else {each: each for each in self.options}
        return super().describe() | {"options": plain([[value, str(text)] for value, text in labels.items()])}


@dataclass(frozen=True)
class Steps(Choice):
    """A slider over listed options, for scales such as 1, 3, 10, 30.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.
    options : sequence or dict
        The values, or a dict from each value to its label.

    Examples
    --------
    >>> Steps("rows", "Rows", 10, [10, 100, 1000]).clean("100")
    100
    """


@dataclass(frozen=True)
class Ticks(Choice):
    """A tuple of the ticked options, in their order.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.
    options : sequence or dict
        The values, or a dict from each value to its label.
    least : int, default 1
        How many must stay ticked.

    Examples
    --------
    >>> Ticks("parts", "Parts", ["bill"], ["bill", "body"]).clean(["body", "bill"])
    ('bill', 'body')
    """

    least: int = 1

    def clean(self, value: Any) -> tuple:
        ticked = [str(each) for each in (value if isinstance(value, list | tuple) else [value])]
        chosen = tuple(each for each in self.options if str(each) in ticked)
        return chosen if len(chosen) >= self.least else tuple(self.value)


@dataclass(frozen=True)
class Toggle(Control):
    """A tick box: True or False.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.

    Examples
    --------
    >>> Toggle("zoom", "Zoom in", False).clean("true")
    True
    """

    def clean(self, value: Any) -> bool:
        return str(value).lower() in ("true", "1")


@dataclass(frozen=True)
class Button(Control):
    """A button that counts its presses, which makes it a seed for "Resample".

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.

    Examples
    --------
    >>> Button("seed", "Resample").value
    0
    """

    value: int = 0

    def clean(self, value: Any) -> int:
        return int(_number(value, self.value)) % 2**31


@dataclass(frozen=True)
class Entry(Control):
    """A line of text, sent on Enter or on leaving the box.

    Parameters
    ----------
    name, label, value
        The keyword, the words beside it and the first value; see `Control`.

    Examples
    --------
    >>> Entry("priors", "Priors").clean(0.5)
    '0.5'
    """

    value: str = ""

    def clean(self, value: Any) -> str:
        return str(value)[:1000]
