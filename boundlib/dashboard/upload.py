"""Your data: from dropped files to a study that every section switches to."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets
import traitlets

from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.upload_drop import Drop
from boundlib.dashboard.upload_form import describe, source_columns
from boundlib.dashboard.upload_predictions import PredictionsDrop
from boundlib.dashboard.widgets import report_download, web
from boundlib.data.assembly import feature_columns
from boundlib.data.dataset import Progress
from boundlib.data.delimited import Reading
from boundlib.data.files import load_tables
from boundlib.data.formats import File, file_names, read_tables
from boundlib.data.tables import Table, arranged
from boundlib.errors import InputError
from boundlib.plots.style import Json
from boundlib.report.verdict import verdict_view
from boundlib.study.analysis import analyze

_EARLIER = "<b>Earlier result.</b> What follows is still about {}. Press Analyse to judge the files above."


class Upload(Drop):
    """The drop zone and the form. Work that fails or is cancelled changes neither the form nor the study."""

    _esm = web("common.js", "drop.js", "columns.js", "upload.js")
    form = traitlets.Dict().tag(sync=True)
    reading = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    waiting = traitlets.Bool(False)
    """Whether the form shows files that have not been analysed yet."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._files: list[File] = []  # the last upload, even if it was refused: other options may read it
        self._read: tuple[list[Table], tuple[str, ...], Reading] | None = None

    def receive(self, files: list[File]) -> None:
        self._files = files
        self._on_read({})

    def _on_read(self, reading: Json) -> None:
        self.reading, files = reading, self._files
        options: Json = {name: value or None for name, value in reading.items()}
        options["header"] = {"yes": True, "no": False}.get(reading.get("header", ""))

        def work(progress: Progress) -> tuple[Any, Json]:
            how = Reading(**options)
            tables = read_tables(files, how, progress)
            return (tables, file_names(files), how), describe(tables, None)

        self._start(work, self._show, "Reading")

    def _on_join(self, join: str) -> None:
        if read := self._read:
            self._start(lambda _: (read, describe(read[0], join or None)), self._show, "Reading")

    def _show(self, result: tuple[Any, Json]) -> None:
        self._read, self.form = result
        self.waiting = True

    def _on_analyse(self, **answer: Any) -> None:
        if self._read:
            work = partial(_analysed, *self._read, join=self.form["join"] or None, **answer)
            self._start(work, self._use, "Preparing the data")

    def _use(self, study: Any) -> None:
        self._state.use(study)
        self.waiting = False
        self.send({"analysed": True})

    def _start(self, work: Any, done: Any, text: str) -> None:
        self.status = {"share": 0, "text": text}
        self._worker.start(work, done)


def _analysed(
    tables: list[Table],
    files: tuple[str, ...],
    reading: Reading,
    progress: Progress,
    *,
    join: str | None,
    runs: list | None,
    kinds: list,
    **columns: str,
) -> Any:
    if runs == [] and all(table.block is None for table in tables):
        raise InputError("no column is in a source; type a source's name beside at least one")
    names = list(feature_columns(arranged(tables, join)))
    chosen: dict[str, Any] = {role: name or None for role, name in columns.items()}
    chosen |= {"sources": source_columns(names, runs or ()), "ignore": names if runs == [] else ()}
    return analyze(load_tables(tables, files, reading, kinds=dict(kinds), join=join, **chosen), progress=progress)


def upload_section(source: Any = None) -> ipywidgets.VBox:
    """The form, and under it, once the study is the visitor's own, the verdict, predictions and the report."""
    state = State.of(source)
    verdict = Panel(verdict_view, question="The verdict", state=state)
    upload, earlier = Upload(state), ipywidgets.HTML().add_class("bl-earlier")
    result = ipywidgets.VBox([earlier, verdict, PredictionsDrop(state), report_download(state)]).add_class("bl-result")

    def show(_change: object = None) -> None:
        result.layout.display = None if state.study is not None and not state.example else "none"
        stale = upload.waiting and state.study is not None
        earlier.value = _EARLIER.format(escape(state.study.data.name)) if stale else ""
        earlier.layout.display = None if stale else "none"
        (result.add_class if stale else result.remove_class)("bl-superseded")

    upload.observe(show, "waiting")
    state.observe(show, ["study", "example"])
    show()
    return ipywidgets.VBox([upload, result]).add_class("bl-your-data")
