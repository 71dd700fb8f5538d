"""The paper's experiment on pictures: the drawn example, or the visitor's own."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd

import boundlib
from boundlib.dashboard.controls import Button, Choice, Control, Slider, Steps
from boundlib.dashboard.examples import example_study
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.data.dataset import Dataset, Distances, Progress
from boundlib.data.drawn import drawn
from boundlib.data.pictures import Pictures, as_pictures, is_pictures
from boundlib.pictures.paper import Experiment, paper_experiment
from boundlib.plots.paper import paper_view
from boundlib.plots.pictures import DEPTH, gallery, tree_view
from boundlib.plots.view import View
from boundlib.workers import stretch

DRAWN = {"data": ["drawn"]}
MODEL_CONTROLS = [
    Slider("variability", "Variability", 1, 0.25, 2.5, 0.25, help="How much one person's pictures differ.", when=DRAWN),
    Choice("rule", "Sharpness by", "held_out", {"held_out": "Held-out", "paper": "Paper's rule"}),
    Steps("delta", "δ, in nats", 0.1, [2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01], when={"rule": ["paper"]}),
    Choice("curves", "Curves", "exact", {"exact": "Exact", "closed": "Closed form"}),
    Button("seed", "Draw other people", when=DRAWN),
]
SCENARIOS: dict[str, dict[str, Any]] = {
    "Held-out sharpness": {},
    "The paper's closed form": {"curves": "closed"},
    "The paper's rule": {"rule": "paper", "curves": "closed"},
    "A loose δ": {"rule": "paper", "curves": "closed", "delta": 1},
}


def pictures_section(source: Any = None) -> ipywidgets.VBox:
    """Both panels. They show a Study's own pictures where it has any, and otherwise the drawn example."""
    state = State.of(source)
    return ipywidgets.VBox([tree_panel(state), paper_panel(state)])


def tree_panel(source: Any = None) -> Panel:
    """A picture of a Study or a Dataset beside its ellipses, with sliders for the level and the rotation."""
    state = State() if isinstance(source, Dataset) else State.of(source)
    given = _pictures(source) if isinstance(source, Dataset) else {}

    def shown() -> dict[str, Pictures]:
        own = _own(state)
        return given or (_pictures(own.data) if own else {}) or _few_drawn()

    def controls() -> list[Control]:
        pictures = shown()
        return [
            Choice("source", "Source", next(iter(pictures)), list(pictures)),
            Slider("level", "Level", 6, 1, DEPTH),
            Slider("rotation", "Rotation", 0, -180, 180, 5, "°"),
            Slider("picture", "Picture", 1, 1, max(map(len, pictures.values()))),
        ]

    def draw(source: str, level: int, rotation: int, picture: int) -> View:
        pictures = shown()
        row = (picture - 1) % len(pictures[source])
        is_drawn = pictures is _few_drawn()
        data = "bl.drawn(per_class=1)" if is_drawn else 'bl.read_pictures("your folder")'
        code = (
            f"import boundlib as bl\nfrom boundlib.plots.pictures import tree_view\n\n"
            f"tree_view({data}.sources[{source!r}][{row}], level={level}, rotation={rotation})"
        )
        note = "A picture drawn by the program, not a real one." if is_drawn else pictures[source].names[row]
        return tree_view(pictures[source][row], level, rotation, notes=[note], code=code)

    intro = "Each level cuts every part of the object in two, and fits an ellipse to each half."
    panel = Panel(draw, controls, question="How does a picture become a tree?", intro=intro, name="tree", state=state)
    return _following(panel)


def paper_panel(source: Any = None) -> Panel:
    """The bounds within the distance model for p = 1 and 2, and then, as it takes longer, the cross-fitted floor."""
    state = State.of(source)
    fit: _Fit | None = None

    def controls() -> list[Control]:
        options = {"own": "Your data", "drawn": "Drawn"} if _own(state) else {"drawn": "Drawn"}
        unseen = {} if len(options) > 1 else {"data": ["own"]}
        return [Choice("data", "Pictures", next(iter(options)), options, when=unseen), *MODEL_CONTROLS]

    def draw(
        data: str, variability: float, rule: str, delta: float, curves: str, seed: int, unit: str, progress: Progress
    ) -> View:
        nonlocal fit
        own = _own(state) if data == "own" else None
        key = own or (seed, variability)
        if fit is None or fit.key != key:
            fit = _Fit.of(key, own, progress)
        elif fit.study is None and fit.owed:
            fit.owed = False
            fit.study = _drawn_study(seed, variability, progress)
        else:
            fit.owed = fit.study is None
        chosen = delta if rule == "paper" else None
        making = 'bl.load("your data")' if own else f"bl.drawn(seed={seed}, variability={variability:g})"
        code = (
            f"import boundlib as bl\nfrom boundlib.plots.paper import paper_view\n\ndata = {making}\n"
            f"experiments = [bl.paper_experiment(data, p=p, delta={chosen}) for p in (1, 2)]\n"
            f"paper_view(experiments, bl.analyze(data), unit={unit!r}, curves={curves!r})"
        )
        return paper_view(
            fit.experiments(chosen),
            fit.study,
            unit=unit,
            curves=curves,
            samples=fit.samples,
            notes=fit.notes,
            code=code,
        )

    question = "What do the paper's bounds look like, for each source and together?"
    intro = "Distances between trees give each class a distribution, and so each source a channel."
    panel = Panel(draw, controls, scenarios=SCENARIOS, question=question, intro=intro, name="pictures", state=state)
    panel.observe(lambda _: fit and fit.owed and panel.set(), "drawn")
    return _following(panel)


@dataclass
class _Fit:
    """The slow work on one data set, kept while the other controls move."""

    key: Any
    study: Any
    notes: tuple[str, ...]
    samples: dict[str, Any]
    owed: bool
    """Whether the next drawing, which follows at once, is to make the study."""
    by_delta: dict[float | None, list[Experiment]] = field(default_factory=dict)

    @classmethod
    def of(cls, key: Any, own: Any, progress: Progress) -> "_Fit":
        data = own.data if own else drawn(*key)
        sources = {name: source for name, source in data.sources.items() if _has_distances(source)}
        first = paper_experiment(sources, data.labels, 1, progress=stretch(progress, 0, 0.8))
        progress(0.8, "Finding the centres at p = 2")
        return cls(key, own, data.notes, _samples(data), own is None, {None: [first, first.redone(2)]})

    def experiments(self, delta: float | None) -> list[Experiment]:
        """Those of the default rule are kept, and those of the latest δ."""
        if delta not in self.by_delta:
            usual = self.by_delta[None]
            self.by_delta = {None: usual, delta: [each.redone(each.p, delta=delta) for each in usual]}
        return self.by_delta[delta]


def _drawn_study(seed: int, variability: float, progress: Progress) -> Any:
    def report(share: float, _doing: str) -> None:
        progress(share, "Estimating the cross-fitted floor")

    if (seed, variability) == (0, 1):
        return example_study("drawn", report)
    return boundlib.analyze(drawn(seed, variability), progress=report)


def _following(panel: Panel) -> Panel:
    """Redraw when the visitor's own pictures come or go. Unlike other panels, this one need not wait for a study."""
    seen = [_own(panel.state)]

    def follow(_change: object) -> None:
        if _own(panel.state) is not seen[0]:
            seen[0] = _own(panel.state)
            panel.set(data="own")

    panel.state.observe(follow, ["study", "example"])
    return panel


def _has_distances(source: Any) -> bool:
    return isinstance(source, Distances) or is_pictures(source)


def _own(state: State) -> Any:
    """The current study, if it is of the visitor's own pictures or distances."""
    study = state.study
    mine = study is not None and not state.example and any(map(_has_distances, study.data.sources.values()))
    return study if mine else None


def _pictures(data: Dataset) -> dict[str, Pictures]:
    return {name: as_pictures(source) for name, source in data.sources.items() if is_pictures(source)}


@cache
def _few_drawn() -> dict[str, Pictures]:
    return _pictures(drawn(per_class=1))


def _samples(data: Dataset) -> dict[str, Any]:
    """A few pictures of each of two classes, from the first two sources."""
    groups, headings = [], []
    for name, pictures in list(_pictures(data).items())[:2]:
        codes, classes = pd.factorize(np.ravel(data.labels[name] if isinstance(data.labels, dict) else data.labels))
        groups += [pictures[np.flatnonzero(codes == code)[:3]] for code in (0, 1)]
        headings += [str(each)[:24] for each in classes[:2]]
    return {"Pictures of two classes": gallery(groups, headings)} if groups else {}
