"""The whole dashboard: a header, a choice of data, and the sections, each built when it is first visited."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import ipywidgets
import traitlets

from boundlib import __version__
from boundlib.dashboard.home import home_section, lessons_section, still
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.strip import DataBar, MeasureBar, Questions, ReportButton, slow_import
from boundlib.dashboard.widgets import HTML, Job, Part, web
from boundlib.errors import InputError

if TYPE_CHECKING:
    from boundlib.study.study import Study

Section: TypeAlias = str | ipywidgets.DOMWidget | Callable[[State], ipywidgets.DOMWidget]
SECTIONS = {
    "Start": "home",
    "Theory check": "theory",
    "Per-source bounds": "sources",
    "Ensemble gain": "ensemble",
    "Redundancy": "redundancy",
    "Pictures": "pictures",
    "Your data": "upload",
    "Lessons": "lessons",
}
_LIGHT = {"home": home_section, "lessons": lessons_section}


class Header(Part):
    """The name, the navigation and the unit."""

    _esm = web("common.js", "header.js")
    _css = web("base.css", "shell.css")
    html = traitlets.Unicode().tag(sync=True)
    section = traitlets.Unicode().tag(sync=True)
    unit = traitlets.Unicode().tag(sync=True)

    def __init__(self, state: State, data: DataBar) -> None:
        super().__init__(state, html=HTML.header(state, __version__))
        self._data = data
        for name in ("section", "unit"):
            traitlets.dlink((state, name), (self, name))

    def _on_go(self, section: str = "", unit: str = "", example: str = "") -> None:
        self.state.unit = unit or self.state.unit
        if example:
            self._data._on_choose(example)
        if section in self.state.sections:
            self.state.section = section


class Dashboard(ipywidgets.VBox):
    """Sections under one header, which share the data, the measure of error and the unit.

    Parameters
    ----------
    study : Study, optional
        The data to open on. Without it, an example is loaded when a section first needs one.
    sections : dict, optional
        Each tab's title and what it shows, in order; the page opens on the first. That is one of "home", "theory",
        "sources", "ensemble", "redundancy", "pictures", "upload" and "lessons"; or a widget, such as a `Panel`; or a
        function from the page's `State` to a widget, which is called on the first visit.

    Examples
    --------
    >>> from boundlib.plots.view import View
    >>> mine = Panel(lambda unit: View(f"We count in {unit}."))
    >>> page = Dashboard(sections={"Units": mine, "Theory": "theory"})
    >>> page.state.unit = "nats"
    >>> mine.wait()
    We count in nats.
    """

    def __init__(self, study: "Study | None" = None, sections: Mapping[str, Section] = SECTIONS) -> None:
        keys = {_key(title, section): title for title, section in sections.items()}
        if not keys or len(keys) < len(sections):
            raise InputError(f"the sections are {list(sections)}; give at least one, and none twice")
        self.state = state = State(study=study, sections=keys, section=next(iter(keys)))
        self._plans = dict(zip(keys, sections.values(), strict=True))
        self.sections: dict[str, ipywidgets.DOMWidget] = {}
        self.data = DataBar(state)
        self.opening = Job()
        bars = [self.data, MeasureBar(state), ReportButton(state), Questions(state)]
        self._strip = ipywidgets.Box(bars).add_class("bl-strip")
        self._page = ipywidgets.VBox([self._strip, self.opening]).add_class("bl-page")
        super().__init__([Header(state, self.data), self._page])
        self.add_class("bl-shell")
        self._build(state.section)
        state.observe(self._show, ["section", "link"])
        self._show()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options)
        if self.state.section == "home":
            bundle["text/html"] = still(self.state, web("panel.css", "shell.css"))
        return bundle

    def _show(self, _change: object = None) -> None:
        current = self.state.section
        for key, section in list(self.sections.items()):
            section.layout.display = None if key == current else "none"
        if current == "upload":
            self.state.return_to("")
        on_study = current != "upload" and any("study" in each.uses for each in panels(self.sections.get(current)))
        self._strip.layout.display = None if on_study else "none"
        if on_study and self.state.link is not None:
            self.data.begin()
        if current not in self.sections:
            self.opening.start(lambda _: self._build(current), self._show, f"Opening {self.state.sections[current]}")

    def _build(self, key: str) -> None:
        """A section's first visit imports what it needs, which takes long enough to belong in the background."""
        if key in self.sections:
            return
        plan = self._plans[key]
        if isinstance(plan, str):
            plan = _LIGHT.get(plan) or getattr(slow_import(f"dashboard.{plan}"), f"{plan}_section")
        section = plan(self.state) if callable(plan) else plan
        for panel in panels(section):
            if panel.state is not self.state and panel.state.study is None:
                panel.join(self.state)
        section.layout.display = "none"
        self.sections[key] = section
        self._page.children += (section,)


def _key(title: str, section: Section) -> str:
    """What names a section in links."""
    if not isinstance(section, str):
        return re.sub(r"\W+", "-", title.lower())
    if section not in SECTIONS.values():
        raise InputError(f"there is no section {section!r}; give a Panel, or one of {', '.join(SECTIONS.values())}")
    return section


def panels(widget: ipywidgets.Widget | None) -> Iterator[Panel]:
    """Every Panel in a widget, however deep."""
    if isinstance(widget, Panel):
        yield widget
    for child in getattr(widget, "children", ()):
        yield from panels(child)
