"""What every widget of ours shares, and two small ones: a progress bar and a download button."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from boundlib.dashboard.folders import WEB
from boundlib.dashboard.state import State
from boundlib.dashboard.worker import Worker
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.plots.assets import STYLESHEET


def web(*names: str) -> str:
    """Files of web/ joined into one script or stylesheet, as a widget's module cannot import its neighbours."""
    paths = (STYLESHEET if name == STYLESHEET.name else WEB / name for name in names)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


class Widget(anywidget.AnyWidget):
    """A browser sends {"do": name, ...}, which calls `_on_name(...)`. State flows back through traits."""

    _css = web("base.css")
    status = traitlets.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._worker = Worker(lambda status: setattr(self, "status", status))
        self.on_msg(self._receive)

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


class Job(Widget):
    """Background work with a progress bar, a cancel button, and a plain message if it fails. Unseen while idle."""

    _esm = web("common.js", "job.js")

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None], text: str = "Working") -> None:
        """Run `work(progress)`, then `done(result)` unless it failed or was cancelled."""
        self._worker.start(work, done, text)

    def wait(self) -> None:
        """Block until the work is over, and raise what it raised."""
        self._worker.wait()


class Download(Widget):
    """A button that saves the (file name, content) that `make(progress)` returns."""

    _esm = web("common.js", "download.js")
    label = traitlets.Unicode().tag(sync=True)

    def __init__(self, label: str, make: Callable[[Progress], tuple[str, str | bytes]]) -> None:
        super().__init__(label=label)
        self._make = make

    def _on_download(self, ticket: str) -> None:
        self._worker.start(self._make, lambda file: self._save(file[0], file[1], ticket), "Preparing the file")


def report_download(state: State) -> Download:
    """A button that saves the report on the current study."""

    def make(progress: Progress) -> tuple[str, str]:
        from boundlib.report import report_html

        if state.study is None:
            raise InputError("the analysis has not finished yet; try again in a moment")
        html = report_html(state.study, classifiers=state.classifiers, unit=state.unit, progress=progress)
        return "boundlib-report.html", html

    return Download("Download report", make)
