"""The drop zone for files of predictions, which become the classifiers of every section."""

from functools import partial
from typing import Any

import traitlets

from boundlib.dashboard.state import State
from boundlib.dashboard.upload_drop import Drop
from boundlib.dashboard.widgets import web
from boundlib.data.dataset import Progress
from boundlib.data.formats import File
from boundlib.data.predictions import Predictions, read_predictions
from boundlib.errors import InputError


class PredictionsDrop(Drop):
    """Reads predictions for the current study's rows into `state.classifiers`, and lists them for removal."""

    _esm = web("common.js", "drop.js", "predictions.js")
    names = traitlets.List[str]().tag(sync=True)
    notes = traitlets.List[str]().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(names=list(state.classifiers))
        self._state = state
        state.observe(self._changed, ["study", "classifiers"])

    def receive(self, files: list[File]) -> None:
        study = self._state.study
        self._worker.start(partial(_judged, files, study), partial(self._add, study))

    def _add(self, study: Any, predictions: Predictions) -> None:
        if study is self._state.study:
            self._state.classifiers = self._state.classifiers | predictions
            self.notes = list(predictions.notes)

    def _on_remove(self, name: str) -> None:
        self._state.classifiers = {other: each for other, each in self._state.classifiers.items() if other != name}

    def _changed(self, change: Any) -> None:
        self.names, self.notes = list(self._state.classifiers), []
        if change.name == "study":
            self.status = {}


def _judged(files: list[File], study: Any, progress: Progress) -> Predictions:
    """Each is judged once here, so that a faulty file is refused at the drop zone and breaks no section."""
    if study is None:
        raise InputError("the analysis of the data has not finished yet; try again in a moment")
    predictions = read_predictions(files, study.data)
    for done, (name, each) in enumerate(predictions.items()):
        progress(done / len(predictions), f"Judging {name}")
        study.redundancy(each)
    return predictions
