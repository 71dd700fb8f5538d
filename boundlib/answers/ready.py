"""The classifiers that are always to hand, each with one setting that takes it from too simple to too flexible."""

import math
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from boundlib.answers.caches import remembered
from boundlib.answers.code import call
from boundlib.plots.names import Names
from boundlib.study.study import Study

TREE = "Decision tree"
NEIGHBOURS = "Nearest neighbours"
LINEAR = "Linear model"
VOTERS = "Panel of voters"
BEST = "Pooled model"
TITLES = {
    TREE: "Tree, depth {:g}",
    NEIGHBOURS: "Neighbours, k = {:g}",
    LINEAR: "Linear, penalty {:,g}",
    VOTERS: "Panel of {:g}",
    BEST: BEST,
}
MOST_ROWS_FOR_NEIGHBOURS = 50_000
_QUICK_CELLS = 4_000_000


@dataclass(frozen=True)
class StockClassifier:
    """One of the kinds above, at a value of its setting."""

    kind: str
    setting: float = 0

    @property
    def title(self) -> str:
        return TITLES[self.kind].format(self.setting)

    def _steps(self) -> list[BaseEstimator]:
        if self.kind == TREE:
            return [DecisionTreeClassifier(max_depth=int(self.setting))]
        if self.kind == NEIGHBOURS:
            return [StandardScaler(), KNeighborsClassifier(int(self.setting))]
        return [StandardScaler(), LogisticRegression(C=1 / self.setting, max_iter=2000)]

    def make(self, study: Study, names: Names) -> object:
        """An estimator or predictions, for `Study.redundancy`."""
        if self.kind == BEST:
            posterior = study.posterior(*names)
            return posterior if study.measure.plain else np.array(study.classes)[study.measure.decide(posterior)]
        if self.kind == VOTERS:
            rng = np.random.default_rng(study.seed)
            votes = rng.multinomial(int(self.setting), study.posterior())
            return np.array(study.classes)[(votes + rng.random(votes.shape)).argmax(1)]
        return make_pipeline(*self._steps())

    def code(self, study: Study, names: Names) -> str:
        """Lines that set `model` to what `make` returns."""
        if self.kind == BEST:
            model = call("study.posterior", *names)
            decided = f"[study.classes[place] for place in study.measure.decide({model})]"
            return f"model = {model if study.measure.plain else decided}"
        if self.kind == VOTERS:
            return (
                "import numpy as np\nrng = np.random.default_rng(study.seed)\n"
                f"votes = rng.multinomial({self.setting}, study.posterior())\n"
                "model = np.array(study.classes)[(votes + rng.random(votes.shape)).argmax(1)]"
            )
        steps = self._steps()
        used = [make_pipeline, *map(type, steps)]
        imports = [f"from {each.__module__.partition('._')[0]} import {each.__name__}" for each in used]
        return "\n".join([*imports, f"model = {call('make_pipeline', *steps)}"])


def kinds_for(study: Study) -> list[str]:
    """The kinds with a setting that this study can judge. Neighbours cost the square of the rows."""
    if study.data.labels is None:
        return [VOTERS]
    return [TREE, NEIGHBOURS, LINEAR] if study.rows <= MOST_ROWS_FOR_NEIGHBOURS else [TREE, LINEAR]


@remembered(1)
def are_quick(study: Study) -> bool:
    """Whether they fit in seconds, and so may be fitted unasked."""
    if study.data.labels is None:
        return True
    columns = sum(study.features(name).shape[1] for name in study.names)
    cells = study.rows * (columns / (1 if study.paired else len(study.names) ** 2) + len(study.classes))
    return cells * max(len(study.classes) / 25, 1) <= _QUICK_CELLS


def most_neighbours(study: Study) -> int:
    """Few enough for any fold's training rows, even where groups make the folds uneven."""
    return max(min(len(study.labels(name)) for name in study.names) // 3, 1)


def default_depth(study: Study) -> int:
    """One level short of a leaf for each class, so that the tree pays for both coarseness and redundancy."""
    return min(max(math.ceil(math.log2(len(study.classes))) - 1, 1), 8)
