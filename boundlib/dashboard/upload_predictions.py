"""The drop zone for files of predictions, which become the classifiers of every section."""

from collections.abc import Mapping
from functools import partial

import traitlets

from boundlib.dashboard.state import State
from boundlib.dashboard.upload_drop import Drop, renamed
from boundlib.dashboard.widgets import web
from boundlib.dashboard.worker import explain
from boundlib.data.dataset import Progress
from boundlib.data.formats import File
from boundlib.data.predictions import read_predictions
from boundlib.data.tables import unique_names
from boundlib.errors import InputError
from boundlib.study.study import Study


class Uploaded(dict[str, object]):
    """Classifiers by name that remember their files, so that they outlast a new analysis of the data."""

    def __init__(self, classifiers: Mapping[str, object]) -> None:
        super().__init__(classifiers)
        self.origins: dict[str, tuple[File, tuple[str, ...]]] = dict(getattr(classifiers, "origins", {}))

    @property
    def uploads(self) -> list[File]:
        return list(dict.fromkeys(file for file, _ in self.origins.values()))

    @property
    def files(self) -> list[str]:
        """The names of the files in use, for the Python that reads them again."""
        return list(dict.fromkeys(file.name for name, (file, _) in self.origins.items() if name in self))

    @property
    def notes(self) -> tuple[str, ...]:
        """How the files were read."""
        return tuple(dict.fromkeys(note for _, notes in self.origins.values() for note in notes))

    def add(self, file: File, study: Study, progress: Progress) -> None:
        """Each is judged once here, so that a faulty file is refused at the drop zone and breaks no section."""
        predictions = read_predictions([file], study.data)
        names = unique_names([*self, *predictions])[0][len(self) :]
        for name, each in zip(names, predictions.values(), strict=True):
            progress(0, f"Judging {name}")
            study.redundancy(each)
            self[name] = each
            self.origins[name] = file, predictions.notes

    def remove(self, name: str) -> None:
        self.pop(name, None)
        self.origins.pop(name, None)

    def read_again(self, study: Study, progress: Progress) -> "Uploaded":
        """For another study. A file that does not fit it is set aside with the reason, and tried again next time."""
        again = Uploaded({})
        for file in self.uploads:
            try:
                again.add(file, study, progress)
            except InputError as error:
                again.origins[file.name] = file, (f"{file.name} is set aside. {explain(error)}.",)
        for name, (file, _) in list(again.origins.items()):
            if name in again and name not in self and file.name not in self.origins:  # the visitor had removed it
                again.remove(name)
        return again


class PredictionsDrop(Drop):
    """Reads predictions for the current study's rows into `state.classifiers`, and lists them for removal."""

    _esm = web("common.js", "drop.js", "predictions.js")
    names = traitlets.List[str]().tag(sync=True)
    notes = traitlets.List[str]().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        state.observe(self._list, ["study", "classifiers"])
        self._list()

    def receive(self, files: list[File]) -> None:
        study = self.state.study
        self._worker.start(partial(self._read, files, study), partial(self._use, study), "Reading")

    def _read(self, files: list[File], study: Study | None, progress: Progress) -> Uploaded:
        if study is None:
            raise InputError("the analysis of the data has not finished yet; try again in a moment")
        classifiers = Uploaded(self.state.classifiers)
        for file in renamed(files, classifiers.uploads):
            classifiers.add(file, study, progress)
        return classifiers

    def _use(self, study: Study, classifiers: Uploaded) -> None:
        if study is self.state.study:
            self.state.classifiers = classifiers

    def _on_remove(self, names: list[str]) -> None:
        classifiers = Uploaded(self.state.classifiers)
        for name in names:
            classifiers.remove(name)
        self.state.classifiers = classifiers
        self._list()

    def _list(self, _change: object = None) -> None:
        classifiers = Uploaded(self.state.classifiers)
        self.files = classifiers.uploads
        self.names = list(classifiers | classifiers.origins)
        self.notes = list(classifiers.notes)
        self.status = {}
