"""A widget that is folded away, and costs nothing until it is first opened."""

from collections.abc import Callable

import ipywidgets
import traitlets

from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import Job, Part, web


class _Handle(Part):
    _esm = web("common.js", "fold.js")
    title = traitlets.Unicode().tag(sync=True)
    opened = traitlets.Bool().tag(sync=True)

    def _on_toggle(self, opened: bool) -> None:
        self.opened = bool(opened)


class Fold(ipywidgets.VBox):
    """A `title` to click, under which appears the widget that `make` returns.

    `name` is that of the panel inside. A link opens the fold by `name-fold.open=true`, or by any setting of the panel.
    """

    def __init__(
        self, title: str, make: Callable[[], ipywidgets.DOMWidget], name: str = "", state: State | None = None
    ) -> None:
        self._make = make
        self._name = name
        self._content = ipywidgets.VBox()
        self.handle = _Handle(state or State(), title=title)
        self.job = Job()
        super().__init__([self.handle, self.job, self._content])
        self.handle.observe(self._toggled, "opened")
        self.handle.state.observe(self._follow_link, "link")
        self._follow_link()

    def _follow_link(self, _change: object = None) -> None:
        linked = self.handle.state.linked
        self.handle.opened = linked(f"{self._name}-fold").get("open", linked(self._name) and "true") == "true"

    def _toggled(self, _change: object) -> None:
        self.handle.state.record(self._name and f"{self._name}-fold", {"open": self.handle.opened})
        self._content.layout.display = None if self.handle.opened else "none"
        if self.handle.opened and not self._content.children:
            self.job.start(lambda _: self._make(), lambda made: setattr(self._content, "children", [made]), "Opening")
