"""Section 4: redundancy."""

from collections.abc import Mapping
from typing import Any

import ipywidgets

from boundlib.answers import ready
from boundlib.answers.judge import Judge
from boundlib.answers.ready import BEST, LINEAR, NEIGHBOURS, TREE, VOTERS
from boundlib.answers.redundancy import own_titles, redundancy_view
from boundlib.dashboard.controls import Choice, Control, Slider, Steps, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.upload_predictions import PredictionsDrop
from boundlib.data.dataset import Progress
from boundlib.plots.names import short, source_sets
from boundlib.plots.view import View
from boundlib.study.study import Study

PENALTIES = {10.0**power: f"{10.0**power:,g}" for power in range(-2, 6)}
_COUNTS = (1, 3, 5, 9, 15, 25, 49, 99, 199, 499)


def _setting(study: Study, kind: str) -> Control:
    when = {"classifier": [kind]}
    if kind == TREE:
        return Slider("depth", "Depth of the tree", ready.default_depth(study), 1, 16, when=when)
    if kind == NEIGHBOURS:
        most = ready.most_neighbours(study)
        counts = [count for count in _COUNTS if count <= most]
        return Steps("neighbours", "Neighbours, k", counts[:3][-1], counts, when=when)
    if kind == LINEAR:
        return Steps("penalty", "Regularisation", 1.0, PENALTIES, help="The L2 penalty, 1/C.", when=when)
    return Steps("voters", "Voters", 1, _COUNTS[:7], help="Drawn from each row's votes.")


def controls(study: Study, classifiers: Mapping[str, Any]) -> list[Control]:
    kinds = ready.kinds_for(study)
    quick = ready.are_quick(study)
    found = [_setting(study, kind) for kind in kinds]
    if study.names[1:]:
        sets = {title: short(title, 40) for title in (source_sets(study.names) if study.paired else study.names)}
        found.append(Choice("source", "Sources it sees", [*sets][-1 if study.paired else 0], sets))
    found.append(Toggle("zoom", "Zoom in on the floor", bool(classifiers)))
    if study.data.labels is not None:
        kinds = [*kinds, BEST] if quick else [BEST, *kinds]
        found.append(Toggle("ready", "All ready classifiers", quick, help="" if quick else "Slow here.", folded=True))
    titles = {title: short(title, 40) for title in (*own_titles(classifiers), *kinds)}
    return [Choice("classifier", "Classifier", next(iter(titles)), titles), *found] if len(titles) > 1 else found


def scenarios(study: Study, classifiers: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {"Your classifier": {}} if classifiers else {}
    if study.data.labels is None:
        panel = {"classifier": VOTERS} if classifiers else {}
        return found | {"One voter": panel, "A panel of nine": panel | {"voters": 9}}
    found |= {} if ready.are_quick(study) or classifiers else {"The pooled model": {}}
    found |= {
        "A shallow tree": {"classifier": TREE, "zoom": False},
        "A deep tree": {"classifier": TREE, "depth": 16},
    }
    if NEIGHBOURS in ready.kinds_for(study):
        found["The nearest neighbour"] = {"classifier": NEIGHBOURS, "neighbours": 1, "zoom": True}
    return found | {
        "Too much regularisation": {"classifier": LINEAR, "penalty": max(PENALTIES), "zoom": False},
        "The pooled model, close up": {"classifier": BEST, "zoom": True},
    }


class RedundancySection(ipywidgets.VBox):
    """The `panel`, with a drop zone for predictions under it."""

    def __init__(self, state: State, name: str) -> None:
        self._judge = Judge()
        self.panel = Panel(
            self._draw,
            controls,
            scenarios=scenarios,
            question="Is the error that is left the model's or the data's?",
            intro="Above the floor, a classifier pays for deciding coarsely and badly.",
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
        self._judge.given = classifiers
        return redundancy_view(study, self._judge, unit=unit, example=example, progress=progress, **settings)


def redundancy_section(
    study: Study | State, /, classifiers: Any = None, *, name: str = "redundancy", **settings: Any
) -> RedundancySection:
    """Make the section that asks whether the error that is left is the model's or the data's.

    Parameters
    ----------
    study : Study or State
    classifiers : optional
        An estimator or held-out predictions of your own, or a dict of them by name.
    name : str
        Under which its settings stand in a link.
    **settings
        How it opens: `classifier`, `source`, `depth`, `neighbours`, `penalty`, `voters`, `zoom` and `ready`.

    Returns
    -------
    ipywidgets.VBox
        Its `panel` is the `Panel`.

    Examples
    --------
    >>> import boundlib as bl
    >>> section = redundancy_section(bl.analyze(bl.example("iris")), depth=1)
    >>> "Tree, depth 1 errs" in repr(section.panel.wait())
    True
    """
    state = State.of(study)
    if classifiers is not None:
        state.classifiers = classifiers if isinstance(classifiers, dict) else {"Your classifier": classifiers}
    section = RedundancySection(state, name)
    section.panel.set(**settings)
    return section
