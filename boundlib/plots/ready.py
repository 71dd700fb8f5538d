"""The classifiers that are always to hand, each with one setting that takes it from too simple to too flexible."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from boundlib.data.dataset import Progress
from boundlib.plots.memory import remembered
from boundlib.plots.wording import call
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.study.subsets import Names

TREE, NEIGHBOURS, LINEAR = "Decision tree", "Nearest neighbours", "Linear model"
VOTERS, BEST = "Panel of voters", "Pooled model"
MOST_ROWS_FOR_NEIGHBOURS = 50_000
_QUICK_CELLS = 4_000_000
_SCALED = "from sklearn.pipeline import make_pipeline\nfrom sklearn.preprocessing import StandardScaler\n"


@dataclass(frozen=True)
class Ready:
    """One of the kinds above, at a value of its setting."""

    kind: str
    setting: float = 0

    def describe(self) -> str:
        texts = {
            TREE: "a tree of depth {:g}",
            NEIGHBOURS: "the {:g}-nearest-neighbour rule",
            BEST: "the pooled model of boundlib",
        }
        texts |= {LINEAR: "a linear model with penalty {:,g}", VOTERS: "the majority of {:g} voters"}
        return "one voter" if self == Ready(VOTERS, 1) else texts[self.kind].format(self.setting)

    def make(self, study: Study, names: Names) -> Any:
        """An estimator or predictions, for `Study.redundancy`."""
        if self.kind == BEST:
            return study.posterior(*names)
        if self.kind == VOTERS:
            rng = np.random.default_rng(study.seed)
            votes = rng.multinomial(int(self.setting), study.posterior().to_numpy())
            return np.array(study.classes, object)[(votes + rng.random(votes.shape)).argmax(1)]
        if self.kind == TREE:
            return DecisionTreeClassifier(max_depth=int(self.setting))
        if self.kind == NEIGHBOURS:
            return make_pipeline(StandardScaler(), KNeighborsClassifier(int(self.setting)))
        return make_pipeline(StandardScaler(), LogisticRegression(C=1 / self.setting, max_iter=2000))

    def code(self, names: Names) -> str:
        """Lines that set `model` to what `make` returns."""
        if self.kind == TREE:
            model = f"DecisionTreeClassifier(max_depth={self.setting})"
            return f"from sklearn.tree import DecisionTreeClassifier\nmodel = {model}"
        if self.kind == NEIGHBOURS:
            model = f"make_pipeline(StandardScaler(), KNeighborsClassifier({self.setting}))"
            return f"from sklearn.neighbors import KNeighborsClassifier\n{_SCALED}model = {model}"
        if self.kind == LINEAR:
            model = f"make_pipeline(StandardScaler(), LogisticRegression(C=1 / {self.setting}, max_iter=2000))"
            return f"from sklearn.linear_model import LogisticRegression\n{_SCALED}model = {model}"
        if self.kind == VOTERS:
            return f"from {__name__} import Ready\nmodel = {self!r}.make(study, ())"
        return f"model = {call('study.posterior', *names)}"


@remembered(128)
def judged(study: Study, names: Names, ready: Ready, *, progress: Progress) -> Redundancy:
    def watch(share: float, _text: str) -> None:
        progress(share, f"Cross-fitting {ready.describe()}")

    return study.redundancy(ready.make(study, names), sources=names, progress=watch)


def kinds_for(study: Study) -> list[str]:
    """The kinds with a setting that this study can judge. Neighbours cost the square of the rows."""
    if study.data.labels is None:
        return [VOTERS]
    return [TREE, *[NEIGHBOURS] * (study.rows <= MOST_ROWS_FOR_NEIGHBOURS), LINEAR]


@remembered(1)
def are_quick(study: Study) -> bool:
    """Whether they fit in seconds, and so may be fitted unasked."""
    if study.data.labels is None:
        return True
    columns = sum(study.features(name).shape[1] for name in study.names) / (
        1 if study.paired else len(study.names) ** 2
    )
    return study.rows * (columns + len(study.classes)) * max(len(study.classes) / 25, 1) <= _QUICK_CELLS


@remembered(1)
def most_neighbours(study: Study) -> int:
    """Few enough for any fold's training rows, even where groups make the folds uneven."""
    rows = min(len(study.labels(name)) for name in study.names)
    return max(rows // 3, 1)
