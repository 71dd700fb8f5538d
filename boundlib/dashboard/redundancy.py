"""Section 4: redundancy."""

from collections.abc import Mapping
from typing import Any

import ipywidgets

from boundlib.dashboard.controls import Choice, Control, Slider, Steps, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.upload_predictions import PredictionsDrop
from boundlib.data.dataset import Progress
from boundlib.plots.ready import BEST, LINEAR, NEIGHBOURS, TREE, VOTERS, are_quick, kinds_for, most_neighbours
from boundlib.plots.redundancy import default_depth, own_titles, redundancy_view
from boundlib.plots.view import View
from boundlib.plots.wording import short, source_sets
from boundlib.study.study import Study

PENALTIES = {10.0**power: f"{10.0**power:,g}" for power in range(-2, 6)}
_COUNTS = (1, 3, 5, 9, 15, 25, 49, 99, 199, 499)


def _neighbours(study: Study) -> list[int]:
    return [count for count in _COUNTS if count <= most_neighbours(study)]


def _setting(study: Study, kind: str) -> Control:
    when = {"classifier": [kind]} if kind != VOTERS else {}
    if kind == TREE:
        return Slider("depth", "Depth of the tree", default_depth(study), 1, 16, when=when)
    if kind == NEIGHBOURS:
        return Steps("neighbours", "Neighbours, k", _neighbours(study)[:3][-1], _neighbours(study), when=when)
    if kind == LINEAR:
        return Steps("penalty", "Regularisation", 1.0, PENALTIES, help="The L2 penalty, 1/C.", when=when)
    return Steps("voters", "Voters", 1, _COUNTS[:7], help="Drawn from each row's votes.", when=when)


def controls(study: Study, classifiers: Mapping[str, Any]) -> list[Control]:
    kinds, quick, labelled = kinds_for(study), are_quick(study), study.data.labels is not None
    titles = [*own_titles(classifiers), *(kinds if quick else [BEST, *kinds]), *[BEST] * labelled]
    sets = [title for title, names in source_sets(study).items() if study.paired or len(names) == 1]
    seen = Choice("source", "Sources it sees", sets[-study.paired], {title: short(title, 40) for title in sets})
    chosen = Choice("classifier", "Classifier", titles[0], {title: short(title, 40) for title in titles})
    ready = Toggle(
        "ready", "All ready classifiers", quick, help="" if quick else "Slow on this much data.", folded=True
    )
    return [
        *[chosen] * (len(titles) > 1),
        *(_setting(study, kind) for kind in kinds),
        *[seen] * (len(sets) > 1),
        Toggle("zoom", "Zoom in on the floor", bool(classifiers)),
        *[ready] * labelled,
    ]


def scenarios(study: Study, classifiers: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {"Your classifier": {}} if classifiers else {}
    if study.data.labels is None:
        panel = {"classifier": VOTERS} if classifiers else {}
        return found | {"One voter": panel, "A panel of nine": panel | {"voters": 9}}
    found |= {} if are_quick(study) or classifiers else {"The pooled model": {}}
    found |= {
        "A shallow tree": {"classifier": TREE, "zoom": False},
        "A deep tree": {"classifier": TREE, "depth": 16},
    }
    if NEIGHBOURS in kinds_for(study):
        found["The nearest neighbour"] = {"classifier": NEIGHBOURS, "neighbours": 1, "zoom": True}
    return found | {
        "Too much regularisation": {"classifier": LINEAR, "penalty": max(PENALTIES), "zoom": False},
        "The pooled model, close up": {"classifier": BEST, "zoom": True},
    }


class RedundancySection(ipywidgets.VBox):
    """The `panel`, with a drop zone for predictions under it."""

    def __init__(self, state: State, name: str) -> None:
        self._judged: tuple[Any, Any, dict] = None, None, {}
        self.panel = Panel(
            self._draw,
            controls,
            scenarios=scenarios,
            question="Is the error that is left the model's or the data's?",
            intro="Above the floor, a classifier pays for deciding coarsely and badly. Drop in your own below.",
            name=name,
            state=state,
        )
        super().__init__([self.panel, PredictionsDrop(state)])
        state.observe(self._bring_forward, "classifiers")

    def _bring_forward(self, change: Any) -> None:
        added = [
            title for title, name in own_titles(change.new).items() if change.new[name] is not change.old.get(name)
        ]
        if added:
            self.panel.set(classifier=added[0], zoom=True)

    def _draw(
        self, study: Study, classifiers: dict, unit: str, example: str, progress: Progress, **settings: Any
    ) -> View:
        if self._judged[0] is not study or self._judged[1] is not classifiers:
            self._judged = study, classifiers, {}
        shared: dict[str, Any] = {"unit": unit, "example": example, "progress": progress, "memory": self._judged[2]}
        return redundancy_view(study, classifiers, **shared, **settings)


def redundancy_section(
    study: Study | State, /, classifiers: Any = None, *, name: str = "redundancy", **settings: Any
) -> RedundancySection:
    """The section for a Study, opened at any of the settings that `redundancy_view` takes.

    `classifiers` is an estimator or predictions of your own, or a dict of them by name.
    """
    state = State.of(study)
    if classifiers is not None:
        state.classifiers = dict(classifiers) if isinstance(classifiers, Mapping) else {"Your classifier": classifiers}
    section = RedundancySection(state, name)
    if settings:
        section.panel.set(**settings)
    return section
