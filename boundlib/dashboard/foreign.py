"""A plain ipywidget as a panel's control. It shows itself and checks its own values."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets
from traitlets import TraitError

from boundlib.dashboard.controls import Control
from boundlib.errors import InputError
from boundlib.plots.style import Json


class Foreign:
    """Moves a widget by what links and scenarios say, and calls `moved` when a visitor or Python moves it."""

    def __init__(self, name: str, widget: ipywidgets.ValueWidget, moved: Callable[[Json], None]) -> None:
        if not isinstance(widget, ipywidgets.ValueWidget):
            raise InputError(f"the control {name!r} is no widget with a value; use one such as ipywidgets.IntSlider")
        self.widget = widget
        self._trait = "label" if widget.has_trait("label") else "value"
        self.control = Control(name, "" if getattr(widget, "description", "") else name, self.setting())
        self._moved = moved
        self._told = False
        widget.observe(self._changed, "value")
        # A browser may send any trait, and so could widen a slider's limits.
        receive = widget.set_state
        widget.set_state = lambda sent: receive({key: sent[key] for key in sent.keys() & {"value", "index"}})

    def _changed(self, _change: object) -> None:
        if not self._told:
            self._moved({self.control.name: self.setting()})

    def setting(self) -> Any:
        """What stands in a link. A menu's options may be any objects, so they go by their labels."""
        return getattr(self.widget, self._trait)

    def move(self, setting: Any) -> Any:
        """Take a value, a label or a link's text, unless the widget refuses it. Returns its setting after."""
        self._told = True
        with suppress(TraitError, TypeError, ValueError):
            if isinstance(self.control.value, tuple) and not isinstance(setting, list | tuple):
                setting = [setting] if setting != "" else []
            if self._trait == "label" and _are_labels(setting, self.widget):
                self.widget.label = setting
            else:
                self.widget.value = setting if isinstance(self.widget.value, str) else _parsed(setting)
        self._told = False
        return self.setting()

    def describe(self) -> Json:
        return self.control.describe() | {"widget": self.widget.model_id}


def _are_labels(setting: Any, menu: ipywidgets.ValueWidget) -> bool:
    labels = menu.get_state()["_options_labels"]
    return all(each in labels for each in (setting if isinstance(setting, list | tuple) else [setting]))


def _parsed(setting: Any) -> Any:
    if isinstance(setting, list):
        return [_parsed(each) for each in setting]
    return json.loads(setting) if isinstance(setting, str) else setting
