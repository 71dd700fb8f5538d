"""A widget that is folded away, and costs nothing until it is first opened."""

from collections.abc import Callable

import ipywidgets
import traitlets

from boundlib.dashboard.widgets import Job, Widget, web


class _Handle(Widget):
    _esm = web("common.js", "fold.js")
    title = traitlets.Unicode().tag(sync=True)
    opened = traitlets.Bool().tag(sync=True)

    def _on_toggle(self, opened: bool) -> None:
        self.opened = bool(opened)


class Fold(ipywidgets.VBox):
    """A `title` to click, under which appears the widget that `make` returns."""

    def __init__(self, title: str, make: Callable[[], ipywidgets.DOMWidget]) -> None:
        self._make, self._content = make, ipywidgets.VBox()
        self.handle, self.job = _Handle(title=title), Job()
        super().__init__([self.handle, self.job, self._content])
        self.handle.observe(self._toggled, "opened")

    def _toggled(self, _change: object) -> None:
        self._content.layout.display = None if self.handle.opened else "none"
        if self.handle.opened and not self._content.children:
            self.job.start(lambda _: self._make(), lambda made: setattr(self._content, "children", [made]), "Opening")
