"""Your data: from dropped files to a study that every section switches to."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets
import traitlets

from boundlib.answers.verdict import verdict_view
from boundlib.dashboard.options import MENUS, TITLES
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.strip import MeasureBar, Questions, ReportButton
from boundlib.dashboard.upload_drop import Drop, renamed
from boundlib.dashboard.upload_form import describe
from boundlib.dashboard.upload_predictions import PredictionsDrop, Uploaded
from boundlib.dashboard.widgets import web
from boundlib.data.dataset import Progress
from boundlib.data.delimited import Reading
from boundlib.data.files import load
from boundlib.data.formats import File, read_tables
from boundlib.data.readers import FORMATS
from boundlib.plots.style import Json
from boundlib.study.analysis import analyze
from boundlib.study.study import Study

_EARLIER = "<b>Earlier result.</b> What follows is still about {}, as it was. Press Analyse to judge the choices above."


class Upload(Drop):
    """The drop zone and the form. Files stay until they are removed, and failed work leaves the study as it is."""

    _esm = web("common.js", "drop.js", "columns.js", "upload.js")
    words = traitlets.Dict({"titles": TITLES, "menus": MENUS, "formats": FORMATS}).tag(sync=True)
    names = traitlets.List[str]().tag(sync=True)
    reading = traitlets.Dict().tag(sync=True)
    form = traitlets.Dict().tag(sync=True)
    answered = traitlets.Dict().tag(sync=True)
    """What the answers to the study's questions state, for the form to show and to keep."""
    changed = traitlets.Bool(False)
    """Whether the files or the choices differ from those last analysed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        traitlets.dlink((state, "answered"), (self, "answered"))

    def receive(self, files: list[File]) -> None:
        self.files += renamed([file for file in files if file not in self.files], self.files)
        self._on_read({})

    def _on_remove(self, names: list[str]) -> None:
        self.files = [file for file in self.files if file.name not in names]
        self._on_read({})

    def _on_read(self, reading: Json) -> None:
        self.reading = self.reading | reading if self.files else {}
        self.names = [file.name for file in self.files]
        self.form = {}
        self.changed = True
        work = partial(_described, list(self.files), **self._options())
        self._worker.start(work, partial(setattr, self, "form"), "Reading")

    def _on_change(self) -> None:
        self.changed = True

    def _on_analyse(self, choices: Json, embed: bool, rows_are: str) -> None:
        files = list(self.files)
        options = self._options() | {name: value for name, value in choices.items() if value}
        predictions = Uploaded({} if self.state.example else self.state.classifiers)

        def work(progress: Progress) -> tuple[Study, Uploaded]:
            data = load(files, **options, progress=progress)
            study = analyze(data, embed=bool(embed), rows_are=rows_are or None, progress=progress)
            return study, predictions.read_again(study, progress)

        self._worker.start(work, self._use, "Preparing the data")

    def _options(self) -> Json:
        options = {name: value for name, value in self.reading.items() if value}
        return options | ({"header": options["header"] == "yes"} if "header" in options else {})

    def _use(self, result: tuple[Study, Uploaded]) -> None:
        self.state.use(result[0], classifiers=result[1])
        self.changed = False
        self.send({"analysed": True})


def _described(files: list[File], progress: Progress, join: str | None = None, **reading: Any) -> Json:
    return describe(read_tables(files, Reading(**reading), progress), join) if files else {}


def upload_section(source: Study | State | None = None) -> ipywidgets.VBox:
    """The form, and under it, once the study is the visitor's own, its questions, verdict, predictions and report.

    Parameters
    ----------
    source : Study or State, optional
        The study to show until files are analysed, or the page's state.

    Returns
    -------
    ipywidgets.VBox

    Examples
    --------
    >>> form, result = upload_section().children
    >>> result.layout.display
    'none'
    """
    state = State.of(source)
    upload = Upload(state)
    earlier = ipywidgets.HTML().add_class("bl-earlier")
    strip = ipywidgets.Box([MeasureBar(state), ReportButton(state), Questions(state)]).add_class("bl-strip")
    verdict = Panel(verdict_view, question="The verdict", state=state)
    result = ipywidgets.VBox([earlier, strip, verdict, PredictionsDrop(state)]).add_class("bl-result")

    def show(_change: object = None) -> None:
        result.layout.display = None if state.study is not None and not state.example else "none"
        stale = upload.changed and state.study is not None
        earlier.value = _EARLIER.format(escape(state.study.data.name)) if stale else ""
        earlier.layout.display = None if stale else "none"
        (result.add_class if stale else result.remove_class)("bl-superseded")

    upload.observe(show, "changed")
    state.observe(show, ["study", "example"])
    show()
    return ipywidgets.VBox([upload, result]).add_class("bl-your-data")
