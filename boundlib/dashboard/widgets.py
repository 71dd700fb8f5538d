"""What every widget of ours shares, and the smallest one, a progress bar."""

from collections.abc import Callable
from typing import Any

import anywidget
import jinja2
import traitlets

from boundlib.dashboard.folders import WEB
from boundlib.dashboard.state import State
from boundlib.dashboard.worker import Worker
from boundlib.data.dataset import Progress
from boundlib.plots.assets import STYLESHEET


def web(*names: str) -> str:
    """Files of web/ joined into one script or stylesheet, as a widget's module cannot import its neighbours."""
    paths = (STYLESHEET if name == STYLESHEET.name else WEB / name for name in names)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


HTML: Any = (
    jinja2.Environment(autoescape=True, trim_blocks=True)
    .from_string(web("parts.html"), {"mark": web("mark.svg")})
    .module
)
"""The macros that write the header, the first screen and the lessons' cards."""


class Widget(anywidget.AnyWidget):
    """A browser sends {"do": name, ...}, which calls `_on_name(...)`. State flows back through traits."""

    _css = web("base.css")
    status = traitlets.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._worker = Worker(lambda status: setattr(self, "status", status))
        self.on_msg(self._receive)

    def wait(self) -> object:
        """Block until the work in the background is over, and raise what it raised."""
        self._worker.wait()
        return None

    def _receive(self, _widget: object, message: dict, _buffers: list) -> None:
        getattr(self, f"_on_{message.pop('do')}")(**message)

    def _on_cancel(self) -> None:
        self._worker.cancel()

    def _on_hello(self) -> None:
        """Voila drops changes made while the page is loading, so a new view asks for the state again."""
        self.send_state([name for name in self.keys if not name.startswith("_")])

    def _save(self, name: str, content: str | bytes, ticket: str) -> None:
        """Have the view that asked save a file, which never touches the server's disk."""
        self.send({"save": name, "ticket": ticket}, [content.encode() if isinstance(content, str) else content])


class Part(Widget):
    """A widget that shows some of a State. The first to reach a browser opens the State at the page's address."""

    address = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State, **traits: Any) -> None:
        super().__init__(**traits)
        self.state = state

    def _on_open(self, query: str) -> None:
        if self.state.link is None:
            self.state.open(query)
            traitlets.dlink((self.state, "address"), (self, "address"))
        self._on_hello()


class Job(Widget):
    """Background work with a progress bar, a cancel button, and a plain message if it fails. Unseen while idle."""

    _esm = web("common.js", "job.js")

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None], text: str = "Working") -> None:
        """Run `work(progress)`, then `done(result)` unless it failed or was cancelled."""
        self._worker.start(work, done, text)
