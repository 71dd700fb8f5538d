"""The whole dashboard: a header, a choice of data, and the sections, each built when it is first visited."""

import os
import threading
from functools import partial
from importlib import import_module
from typing import Any

import ipywidgets
import traitlets

from boundlib import __version__
from boundlib.course.lessons import LESSONS
from boundlib.dashboard.state import State
from boundlib.dashboard.theory import theory_section
from boundlib.dashboard.widgets import Job, Widget, report_download, web
from boundlib.data.dataset import Progress
from boundlib.data.examples import EXAMPLES

SECTIONS = {
    "theory": "Theory check",
    "sources": "Per-source bounds",
    "ensemble": "Ensemble gain",
    "redundancy": "Redundancy",
    "pictures": "Pictures",
    "upload": "Your data",
    "lessons": "Lessons",
}
ON_THE_STUDY = ("sources", "ensemble", "redundancy")
FIRST_EXAMPLE = "digits"
_IMPORTING = threading.Lock()


def _import(module: str) -> Any:
    """One slow import at a time: two threads inside SciPy or pandas can each meet a half-made module."""
    with _IMPORTING:
        return import_module(module)


class DataBar(Widget):
    """The choice of example, with its size and credit, and the progress of its analysis."""

    _esm = web("common.js", "data.js")
    examples = traitlets.Dict(EXAMPLES).tag(sync=True)
    asked = traitlets.Unicode().tag(sync=True)
    about = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._own: tuple[Any, dict] | None = None  # the visitor's study and classifiers, while an example is shown
        state.observe(self._describe, ["study", "example"])

    def begin(self, key: str = "") -> None:
        """Load the example that a link names, or else the first one, unless that is done or under way."""
        if key in EXAMPLES and key != self.asked:
            self._state.use(None)
            self._on_choose(key)
        elif not self.asked and self._state.study is None:
            self._on_choose(FIRST_EXAMPLE)

    def _on_choose(self, key: str) -> None:
        state = self._state
        if state.study is not None and not state.example:
            self._own = state.study, state.classifiers
        if key in EXAMPLES:
            self.asked = key
            self._worker.start(partial(_example_study, key), partial(self._loaded, key), "Loading the example")
        elif self._own:
            self._drop_example()
            state.use(self._own[0], classifiers=self._own[1])

    def _loaded(self, key: str, study: Any) -> None:
        if key == self.asked:
            self._state.use(study, key)

    def _drop_example(self) -> None:
        self._worker.cancel()
        self.status = {}

    def _describe(self, _change: object) -> None:
        study, key = self._state.study, self._state.example
        if study is None:
            return
        if not key:
            self._drop_example()  # one still being analysed must not replace the visitor's data
        own = study if not key else self._own and self._own[0]
        count = len(study.names)
        size = f"{study.rows:,} rows · {len(study.classes):,} classes · {count} source{'s' * (count > 1)}"
        self.about = {"key": key, "size": size, "credit": study.data.credit, "own": own.data.name if own else None}


def _example_study(key: str, progress: Progress) -> Any:
    _import("boundlib.study.analysis")
    return _import("boundlib.dashboard.examples").example_study(key, progress)


class Header(Widget):
    """The name, the navigation and the unit. It keeps the page's address in step with them."""

    _esm = web("common.js", "header.js")
    _css = web("base.css", "shell.css")
    sections = traitlets.List(list(SECTIONS.items())).tag(sync=True)
    version = traitlets.Unicode(__version__).tag(sync=True)
    mark = traitlets.Unicode(web("mark.svg")).tag(sync=True)
    section = traitlets.Unicode().tag(sync=True)
    unit = traitlets.Unicode().tag(sync=True)
    example = traitlets.Unicode().tag(sync=True)

    def __init__(self, state: State, data: DataBar) -> None:
        super().__init__()
        self._state, self._data = state, data
        for name in ("section", "unit", "example"):
            traitlets.dlink((state, name), (self, name))

    def _on_go(self, section: str = "", unit: str = "", example: str = "") -> None:
        if unit in ("bits", "nats"):
            self._state.unit = unit
        if example or section in ON_THE_STUDY:
            self._data.begin(example)
        if section in SECTIONS:
            self._state.section = section

    def _on_drawn(self) -> None:
        self._data.begin()


class Lessons(Widget):
    """A card for each lesson, which opens it in a new tab."""

    _esm = web("common.js", "lessons.js")
    lessons = traitlets.List([lesson._asdict() for lesson in LESSONS]).tag(sync=True)


class Dashboard(ipywidgets.VBox):
    """Every section under one header. The example is analysed in the background once the first figure is drawn."""

    def __init__(self, study: Any = None) -> None:
        self.state = State()
        self._data, self._opening = DataBar(self.state), Job()
        self.state.use(study)
        self._strip = ipywidgets.HBox([self._data, report_download(self.state)]).add_class("bl-strip")
        first = theory_section(self.state)
        self._sections: dict[str, Any] = {"theory": first}
        self._page = ipywidgets.VBox([self._strip, self._opening, first]).add_class("bl-page")
        super().__init__([Header(self.state, self._data), self._page])
        self.add_class("bl-shell")
        self.state.observe(self._show, "section")
        self._show()
        if os.environ.get("VOILA_PREHEAT") == "True":  # nobody is waiting yet, so get ready for them
            first.wait()
            self._data.begin()

    def _show(self, _change: object = None) -> None:
        current = self.state.section
        self._strip.layout.display = None if current in ON_THE_STUDY else "none"
        for key, section in list(self._sections.items()):
            section.layout.display = None if key == current else "none"
        if current not in self._sections:
            self._opening.start(lambda _: self._build(current), lambda _: self._show(), f"Opening {SECTIONS[current]}")

    def _build(self, key: str) -> None:
        """A section's first visit imports what it needs, which takes long enough to belong in the background."""
        if key not in self._sections:
            if key == "lessons":
                section = Lessons()
            else:
                section = getattr(_import(f"boundlib.dashboard.{key}"), f"{key}_section")(self.state)
            section.layout.display = "none"
            self._sections[key] = section
            self._page.children += (section,)
