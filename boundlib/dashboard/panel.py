"""Controls wired to a pure function that returns a View. Every section and every live figure is one of these."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import traitlets

from boundlib.dashboard.controls import Control
from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import Widget, web
from boundlib.data.dataset import Progress
from boundlib.plots.assets import plotly_script
from boundlib.plots.export import measured_traces, to_csv
from boundlib.plots.style import CONFIG, Figure, Json, plain
from boundlib.plots.view import View, block_html, notes_html, paragraphs_html

Scenarios = Mapping[str, Mapping[str, Any]]
SHARED = ("study", "example", "classifiers", "unit")
PARTS = ("figures", "tables", "details")


def _names(function: Any) -> set[str]:
    return set(inspect.signature(function).parameters) if callable(function) else set()


def _call(function: Any, offered: Mapping[str, Any], **always: Any) -> Any:
    """Call a function with those of the `offered` keywords that it names. Anything else is its own result."""
    if not callable(function):
        return function
    return function(**{name: offered[name] for name in _names(function) & offered.keys()} | always)


def _block(heading: str, content: Any) -> Json:
    """A figure travels as text, which the browser parses only if it has changed and is in sight."""
    if not isinstance(content, Figure):
        return {"heading": heading, "html": block_html(content), "table": not isinstance(content, str)}
    size = {"height": content["layout"].get("height", 360), "wide": content["layout"].get("meta", {}).get("wide")}
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return {"heading": heading, "figure": text, "table": bool(measured_traces(content))} | size


def _for_browser(view: View) -> Json:
    parts: Json = {part: [_block(*each) for each in getattr(view, part).items()] for part in PARTS}
    return parts | {"answer": paragraphs_html(view.answer), "notes": notes_html(view.notes), "code": view.code}


class Panel(Widget):
    """A question, its controls, and the View that `draw` makes of them.

    `draw` gets each control's value by keyword, and whichever of `study`, `example`, `classifiers`, `unit` and
    `progress` it names. It runs in the background, where stale settings are skipped. Slow work calls `progress`,
    which moves a bar, and raises once the settings are stale or the visitor cancels.

    `controls` and `scenarios` (named sets of settings) may be functions, of `study`, `example` or `classifiers`.
    A panel with a `name` takes its first settings from the page's address, as in `?name.noise=0.2`.
    """

    _esm = web("common.js", "plot.js", "controls.js", "panel.js")
    _css = web("base.css", "panel.css")
    heading = traitlets.Dict().tag(sync=True)
    form = traitlets.Dict().tag(sync=True)
    drawn = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        draw: Callable[..., View],
        controls: Sequence[Control] | Callable[..., Sequence[Control]] = (),
        *,
        scenarios: Scenarios | Callable[..., Scenarios] | None = None,
        question: str = "",
        intro: str = "",
        name: str = "",
        state: State | None = None,
    ) -> None:
        units = "unit" in _names(draw)
        super().__init__(heading={"question": question, "intro": intro, "name": name, "units": units, "config": CONFIG})
        self.state = state or State()
        self.view: View | None = None
        self.settings: dict[str, Any] = {}
        self._draw, self._controls, self._scenarios = draw, controls, scenarios or {}
        self._uses = [name for name in SHARED if any(name in _names(each) for each in (draw, controls, scenarios))]
        self._wanted: dict[str, Any] = {}
        self._turn = 0  # the browser numbers its requests, to tell which one a drawing answers
        self._visible, self._stale = True, False
        self.state.observe(self._state_changed, self._uses)
        self._refresh()

    def set(self, **settings: Any) -> "Panel":
        """Move controls from Python."""
        self._wanted = self._wanted | settings
        self._refresh()
        return self

    def wait(self) -> View | None:
        """Block until the panel is up to date; return its View, or raise what `draw` raised."""
        self._worker.wait()
        return self.view

    def _state_changed(self, change: Any) -> None:
        if change.name == "study" and change.old is not None:
            self._wanted = {}
        if self._visible:
            self._refresh()
        else:
            self._stale = True

    def _refresh(self, expected: bool = False) -> None:
        """A browser that has asked for a drawing, and so `expected` it, needs no message to say that work began."""
        self._stale = False
        if "study" in self._uses and self.state.study is None:
            self.status = {"waiting": True}
            return
        shared = {name: getattr(self.state, name) for name in SHARED}
        wanted, turn = self._wanted, self._turn
        text = "" if expected and not self.status else "Working"
        self._worker.start(lambda progress: self._compute(shared, wanted, turn, progress), self._show, text)

    def _compute(self, shared: Json, wanted: Json, turn: int, progress: Progress) -> tuple[View, Json]:
        controls = _call(self._controls, shared)
        self.settings = {each.name: each.clean(wanted.get(each.name, each.value)) for each in controls}
        scenarios = [[title, dict(settings)] for title, settings in _call(self._scenarios, shared).items()]
        self.form = {"controls": [each.describe() for each in controls], "scenarios": plain(scenarios)}
        answers = {"settings": plain(self.settings), "unit": shared["unit"], "turn": turn}
        view = _call(self._draw, shared | {"progress": progress}, **self.settings)
        return view, answers | {"view": _for_browser(view)}

    def _show(self, result: tuple[View, Json]) -> None:
        self.view, self.drawn = result

    def _on_set(self, settings: Json, turn: int) -> None:
        self._turn, self._wanted = turn, self._wanted | settings
        self._refresh(expected=True)

    def _on_unit(self, unit: str) -> None:
        self.state.unit = unit

    def _on_visible(self, visible: bool) -> None:
        self._visible = visible
        if visible and self._stale:
            self._refresh()

    def _on_plotly(self) -> None:
        self.send({"plotly": True}, [plotly_script().read_bytes()])

    def _on_export(self, part: str, heading: str, name: str, ticket: str) -> None:
        if self.view and part in PARTS:
            # The byte-order mark tells Excel that the file is UTF-8.
            self._save(name, to_csv(getattr(self.view, part)[heading]).encode("utf-8-sig"), ticket)
