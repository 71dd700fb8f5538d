"""Classifiers judged once, however often an answer asks about them."""

from collections.abc import Mapping
from typing import Any

from boundlib.answers.caches import remembered
from boundlib.answers.ready import BEST, StockClassifier
from boundlib.answers.wording import widest
from boundlib.data.dataset import Progress
from boundlib.plots.names import Names, short
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.workers import silent

Classifiers = Mapping[str, Any] | None
"""Estimators or held-out predictions, by name."""
_KEPT = 48


class Judge:
    """The user's classifiers, which are `given`, and the ready ones. Under another measure none is fitted again."""

    def __init__(self, classifiers: Classifiers = None) -> None:
        self.given: Mapping[str, Any] = classifiers if classifiers is not None else {}
        self._known: dict[tuple, tuple[Study, object, Redundancy]] = {}

    @classmethod
    def of(cls, classifiers: "Judge | Classifiers") -> "Judge":
        return classifiers if isinstance(classifiers, Judge) else cls(classifiers)

    def result(
        self, study: Study, names: Names, which: str | StockClassifier, progress: Progress = silent
    ) -> Redundancy:
        """Of a ready classifier, or of the user's by its name."""
        own = None if isinstance(which, StockClassifier) else self.given[which]
        # The pooled model decides by the measure, so its decisions serve no other.
        key = which, id(study if which == StockClassifier(BEST) else own), names, study.seed
        known = {key: each for key, each in self._known.items() if each[0].data is study.data}
        if key not in known:
            doing = f"Judging {short(which.title if isinstance(which, StockClassifier) else which)}"
            progress(0, doing)
            model = which.make(study, names) if isinstance(which, StockClassifier) else own
            known[key] = study, own, study.redundancy(model, sources=names, progress=lambda at, _: progress(at, doing))
            self._known = dict(list(known.items())[-_KEPT:])
        first, _, result = known[key]
        return result if first is study else _again(study, names, result)

    def ranked(self, study: Study) -> dict[str, Redundancy]:
        """The user's classifiers on all the sources that they can see, the best first."""
        results = {name: self.result(study, widest(study), name) for name in self.given}
        return dict(sorted(results.items(), key=lambda item: item[1].error.value))


@remembered(_KEPT)
def _again(study: Study, names: Names, earlier: Redundancy) -> Redundancy:
    return study.redundancy(earlier, sources=names)
