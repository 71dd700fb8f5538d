"""What stands above every section on a study: the choice of data and of measure, open questions, and the report."""

import threading
from functools import partial
from importlib import import_module
from types import ModuleType

import traitlets

from boundlib.dashboard.controls import changes, cleaned
from boundlib.dashboard.measure import measure_controls
from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import Part, web
from boundlib.data.dataset import Progress
from boundlib.data.examples import EXAMPLES
from boundlib.errors import InputError
from boundlib.plots.style import Json

FIRST_EXAMPLE = "digits"
_IMPORTING = threading.Lock()


def slow_import(module: str) -> ModuleType:
    """One at a time: two threads inside SciPy or pandas can each meet a half-made module."""
    with _IMPORTING:
        return import_module(f"boundlib.{module}")


def _example_study(key: str, progress: Progress) -> object:
    slow_import("study.analysis")
    return slow_import("dashboard.examples").example_study(key, progress)


class DataBar(Part):
    """The choice of example, with its size and credit, and the progress of its analysis."""

    _esm = web("common.js", "data.js")
    examples = traitlets.Dict(EXAMPLES).tag(sync=True)
    asked = traitlets.Unicode().tag(sync=True)
    about = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        state.observe(self._describe, ["study", "example"])
        self._describe()

    def begin(self) -> None:
        """Load the example that a link names, or else the first one, unless there is data or it is on its way."""
        if self.state.study is None and "text" not in self.status:
            self._on_choose(self.state.example or FIRST_EXAMPLE)

    def _on_choose(self, key: str) -> None:
        self._drop_example()
        self.state.return_to(key)
        if key in EXAMPLES and (key != self.state.example or self.state.study is None):
            self.asked = key
            done = partial(self.state.use, example=key)
            self._worker.start(partial(_example_study, key), done, "Loading the example")

    def _drop_example(self) -> None:
        self._worker.cancel()
        self.status = {}

    def _describe(self, _change: object = None) -> None:
        study, key = self.state.study, self.state.example
        own = self.state.earlier.get("", [None])[0] if key else study
        about = {"own": own and own.data.name}
        if study is not None:
            if not key:
                self._drop_example()  # one still being analysed must not replace the visitor's data
            count = len(study.names)
            size = f"{study.rows:,} rows · {len(study.classes):,} classes · {count} source{'s' if count > 1 else ''}"
            about |= {"key": key, "size": size, "credit": study.data.credit}
        self.about = about


class MeasureBar(Part):
    """The choice of what counts as error, for every section at once."""

    _esm = web("common.js", "controls.js", "measure.js")
    _css = web("base.css", "panel.css")
    form = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        state.observe(self._describe, ["study", "measure"])
        self._describe()

    def _describe(self, _change: object = None) -> None:
        controls = [] if self.state.study is None else measure_controls(self.state.study)
        self.form = {
            "controls": [each.describe() for each in controls],
            "settings": cleaned(controls, self.state.measure),
        }

    def _on_set(self, settings: Json) -> None:
        controls = measure_controls(self.state.study)
        self.state.measure = changes(cleaned(controls, self.state.measure | settings), cleaned(controls, {}))


class Questions(Part):
    """The study's open doubts, with a button for each answer. A click analyses the data again, as it says."""

    _esm = web("common.js", "questions.js")
    _css = web("base.css", "panel.css")
    questions = traitlets.List[Json]().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        state.observe(self._describe, "study")
        self._describe()

    def _describe(self, _change: object = None) -> None:
        questions = () if self.state.study is None else self.state.study.questions
        self.questions = [{"text": each.text, "answers": list(each.answers)} for each in questions]

    def _on_answer(self, place: int, answer: str) -> None:
        study = self.state.study
        stated = dict(study.questions[place].answers[answer])
        keywords = study.options | stated

        def work(progress: Progress) -> object:
            return slow_import("study.analysis").analyze(study.data, **keywords, progress=progress)

        def done(settled: object) -> None:
            if self.state.study is study:
                self.state.study = settled
                self.state.answered = stated

        self._worker.start(work, done, "Analysing the data with your answer")


class ReportButton(Part):
    """Saves the report on the page's study, under its measure and with its classifiers, subgroups and costs."""

    _esm = web("common.js", "download.js")

    def _on_download(self, ticket: str) -> None:
        self._worker.start(self._report, partial(self._save, "boundlib-report.html", ticket=ticket), "Writing")

    def _report(self, progress: Progress) -> str:
        state = self.state
        if state.study is None:
            raise InputError("there is no data yet; choose some, or wait for its analysis")
        by = state.settings.get("subgroups", {}).get("by")
        costs = state.settings.get("ensemble", {}).get("costs")
        write = slow_import("report").report_html
        return write(state.measured(), state.classifiers, state.unit, progress, by=by, costs=costs)
