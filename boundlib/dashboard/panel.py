"""Controls wired to a pure function that returns a View. Every section and every live figure is one of these."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import ipywidgets
import traitlets

from boundlib.dashboard.controls import Control, changes, cleaned
from boundlib.dashboard.foreign import Foreign
from boundlib.dashboard.measure import with_measure
from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import Part, web
from boundlib.data.dataset import Progress
from boundlib.plots.assets import plotly_script
from boundlib.plots.export import to_csv
from boundlib.plots.style import CONFIG, Json, plain
from boundlib.plots.view import Block, View, notes_html, paragraphs_html

Scenarios = Mapping[str, Mapping[str, Any]]
Controls = Sequence[Control] | Mapping[str, Control | ipywidgets.ValueWidget] | Callable[..., Sequence[Control]]
SHARED = ("study", "example", "classifiers", "unit")
PARTS = ("figures", "tables", "details")


def _names(function: Any) -> set[str]:
    return set(inspect.signature(function).parameters) if callable(function) else set()


def _call(function: Any, offered: Mapping[str, Any], **always: Any) -> Any:
    """Call a function with those of the `offered` keywords that it names. Anything else is its own result."""
    if not callable(function):
        return function
    return function(**{name: offered[name] for name in _names(function) & offered.keys()} | always)


def _block(block: Block) -> Json:
    """A figure travels as text, which the browser parses only if it has changed and is in sight."""
    sent: Json = {"heading": block.heading, "table": block.table is not None}
    if block.widget is not None:
        return sent | {"widget": block.widget.model_id}
    if block.figure is None:
        return sent | {"html": block.html}
    text = json.dumps(block.figure, allow_nan=False, separators=(",", ":"))
    return sent | {"figure": text, "height": block.figure["layout"].get("height", 450), "wide": block.figure.wide}


def _for_browser(view: View) -> Json:
    parts: Json = {part: [_block(each) for each in view.blocks(part)] for part in PARTS}
    return parts | {"answer": paragraphs_html(view.answer), "notes": notes_html(view.notes), "code": view.code}


class Panel(Part):
    """A question, its controls, and the View that `draw` makes of them.

    Parameters
    ----------
    draw : callable
        Returns a `View`. It gets each control's value by keyword, and whichever of `study`, `example`, `classifiers`,
        `unit` and `progress` it names. It runs in the background, where stale settings are skipped. Slow work calls
        ``progress(share, text)``, which moves a bar, and raises once the settings are stale or the visitor cancels.
    controls : list, dict or callable, optional
        A list of our controls, such as `Slider`; or a dict from keywords to ipywidgets or to our controls; or a
        function of `study`, `example` or `classifiers` that returns a list.
    scenarios : dict or callable, optional
        Named sets of settings, or such a function that returns them.
    question, intro : str, optional
        The heading, and a line under it.
    name : str, optional
        With a name, the settings stand in the page's address, as in ``?name.noise=0.2``.
    state : State, optional
        Where the study and the unit come from.

    Examples
    --------
    >>> import ipywidgets
    >>> from boundlib.plots.view import View
    >>> panel = Panel(lambda k: View(f"{k} looks"), {"k": ipywidgets.IntSlider(2, min=1, max=5)})
    >>> panel.set(k=9).wait()
    5 looks
    """

    _esm = web("common.js", "plot.js", "controls.js", "panel.js")
    _css = web("base.css", "panel.css")
    _pages_with_plotly: ClassVar[set[str]] = set()
    heading = traitlets.Dict().tag(sync=True)
    form = traitlets.Dict().tag(sync=True)
    drawn = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        draw: Callable[..., View],
        controls: Controls = (),
        *,
        scenarios: Scenarios | Callable[..., Scenarios] | None = None,
        question: str = "",
        intro: str = "",
        name: str = "",
        state: State | None = None,
    ) -> None:
        self.uses = [each for each in SHARED if any(each in _names(part) for part in (draw, controls, scenarios))]
        heading = {"question": question, "intro": intro, "name": name, "units": "unit" in self.uses, "config": CONFIG}
        super().__init__(State(), heading=heading)
        self.view: View | None = None
        self.settings: Json = {}
        self._foreign: dict[str, Foreign] = {}
        if isinstance(controls, Mapping):
            controls = [self._adopt(keyword, control) for keyword, control in controls.items()]
        self._draw = draw
        self._controls = controls
        self._scenarios = scenarios or {}
        self._opening: Json = {}  # what the notebook set, against which a link is written
        self._moved: Json = {}  # what a link or the visitor asked for since
        self._turn = 0  # the browser numbers its requests, to tell which one a drawing answers
        self._in_browser = False
        self._visible = True
        self._stale = False
        self.join(state or self.state)

    def set(self, **settings: Any) -> "Panel":
        """Move controls from Python. Until the panel is first shown, this sets how it opens."""
        if not self._in_browser:
            self._opening = self._opening | self._taken(settings)
            self._moved = {name: value for name, value in self._moved.items() if name not in settings}
            settings = self.state.linked(self.heading["name"])
        self._move(settings)
        return self

    def wait(self) -> View | None:
        """Block until the panel is up to date; return its View, or raise what `draw` raised."""
        self._worker.wait()
        return self.view

    def join(self, state: State) -> None:
        """Take the study, the unit and the link from this State from now on."""
        self.state = state
        state.observe(self._state_changed, [*self.uses, "measure"] if "study" in self.uses else self.uses)
        state.observe(self._follow_link, "link")
        self._move(state.linked(self.heading["name"]))

    def _adopt(self, keyword: str, control: Control | ipywidgets.ValueWidget) -> Control:
        if isinstance(control, Control):
            return replace(control, name=keyword)
        self._foreign[keyword] = Foreign(keyword, control, self._note)
        return self._foreign[keyword].control

    def _taken(self, settings: Json) -> Json:
        return settings | {name: each.move(settings[name]) for name, each in self._foreign.items() if name in settings}

    def _move(self, settings: Json, expected: bool = False) -> None:
        self._note(self._taken(settings), expected)

    def _note(self, settings: Json, expected: bool = False) -> None:
        self._moved = self._moved | settings
        self._refresh(expected)

    def _follow_link(self, _change: object) -> None:
        if linked := self.state.linked(self.heading["name"]):
            self._move(linked)

    def _state_changed(self, change: Any) -> None:
        if change.name == "study" and change.old is not None:
            self._moved = {name: value for name, value in self._moved.items() if name in self._foreign}
            self.state.record(self.heading["name"], self._moved)
            self.drawn = {}
        if self._visible:
            self._refresh()
        else:
            self._stale = True

    def _refresh(self, expected: bool = False) -> None:
        """A browser that has asked for a drawing, and so `expected` it, needs no message to say that work began."""
        self._stale = False
        if "study" in self.uses and self.state.study is None:
            self.status = {"waiting": True}
            return
        shared = {name: getattr(self.state, name) for name in SHARED}
        work = partial(self._compute, shared, self.state.measure, self._moved, self._turn)
        self._worker.start(work, self._show, "" if expected and not self.status else "Working")

    def _compute(self, shared: Json, measure: Json, moved: Json, turn: int, progress: Progress) -> tuple[View, Json]:
        if "study" in self.uses:
            shared["study"] = with_measure(shared["study"], measure)
        controls = _call(self._controls, shared)
        settings = cleaned(controls, self._opening | moved)
        self.state.record(self.heading["name"], changes(settings, cleaned(controls, self._opening)))
        scenarios = [[title, dict(some)] for title, some in _call(self._scenarios, shared).items()]
        described = [self._foreign.get(each.name, each).describe() for each in controls]
        self.form = {"controls": described, "scenarios": plain(scenarios)}
        self.settings = settings | {name: each.widget.value for name, each in self._foreign.items()}
        view = _call(self._draw, shared | {"progress": progress}, **self.settings)
        return view, {"settings": plain(settings), "unit": shared["unit"], "turn": turn, "view": _for_browser(view)}

    def _show(self, result: tuple[View, Json]) -> None:
        self.view, self.drawn = result

    def _on_open(self, query: str) -> None:
        self._in_browser = True
        super()._on_open(query)

    def _on_set(self, settings: Json, turn: int) -> None:
        self._turn = turn
        self._move(settings, expected=True)

    def _on_unit(self, unit: str) -> None:
        self.state.unit = unit

    def _on_visible(self, visible: bool) -> None:
        self._visible = visible
        if visible and self._stale:
            self._refresh()

    def _on_plotly(self, page: str) -> None:
        """Every panel on a page asks, as some may belong to a kernel that is gone. The first here answers."""
        if page not in self._pages_with_plotly:
            self._pages_with_plotly.add(page)
            self.send({"plotly": True}, [plotly_script().read_bytes()])

    def _on_export(self, part: str, heading: str, name: str, ticket: str) -> None:
        for block in self.view.blocks(part) if self.view and part in PARTS else ():
            if block.heading == heading and block.table is not None:
                # The byte-order mark tells Excel that the file is UTF-8.
                self._save(name, to_csv(block.table).encode("utf-8-sig"), ticket)
