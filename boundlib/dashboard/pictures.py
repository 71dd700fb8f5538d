"""The paper's experiment on pictures: the drawn example, or the visitor's own."""

from functools import cache
from typing import Any

import ipywidgets

from boundlib.answers.code import loading, script
from boundlib.answers.pictures import DEPTH, experiments_on, has_distances, pictures_of, samples_of, tree_view
from boundlib.dashboard.controls import Button, Choice, Control, Slider, Steps
from boundlib.dashboard.examples import example_study
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.data.dataset import Dataset, Progress
from boundlib.data.drawn import drawn
from boundlib.data.pictures import Pictures
from boundlib.plots.paper import paper_view
from boundlib.plots.view import View
from boundlib.study.analysis import analyze
from boundlib.study.study import Study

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


def pictures_section(source: Study | State | None = None) -> ipywidgets.VBox:
    """Make the section on the paper's experiment: from a picture to a tree, and from trees to bounds.

    Parameters
    ----------
    source : Study or State, optional
        Its own pictures are shown where it has any, and otherwise the drawn example.

    Returns
    -------
    ipywidgets.VBox
        Of two panels.

    Examples
    --------
    >>> import boundlib as bl
    >>> tree, paper = pictures_section(bl.analyze(bl.drawn(classes=3, per_class=6, size=32))).children
    >>> list(tree.wait().figures), "ensemble" in paper.wait().answer
    (['One level', 'Every level'], True)
    """
    state = State.of(source)
    return ipywidgets.VBox([tree_panel(state), paper_panel(state)])


def tree_panel(source: Study | State | Dataset | None = None) -> Panel:
    """A picture of a Study or a Dataset beside its ellipses, with sliders for the level and the rotation."""
    state = State() if isinstance(source, Dataset) else State.of(source)

    def shown() -> tuple[Dataset | None, dict[str, Pictures]]:
        own = _own(state)
        data = source if isinstance(source, Dataset) else own.data if own else None
        pictures = pictures_of(data) if data else {}
        return (data, pictures) if pictures else (None, _few_drawn())

    def controls() -> list[Control]:
        pictures = shown()[1]
        return [
            Choice("source", "Source", next(iter(pictures)), list(pictures)),
            Slider("level", "Level", 6, 1, DEPTH),
            Slider("rotation", "Rotation", 0, -180, 180, 5, "°"),
            Slider("picture", "Picture", 1, 1, max(map(len, pictures.values()))),
        ]

    def draw(source: str, level: int, rotation: int, picture: int) -> View:
        data, pictures = shown()
        row = (picture - 1) % len(pictures[source])
        making = loading(data) or 'bl.read_pictures("your folder")' if data else "bl.drawn(per_class=1)"
        code = (
            f"import boundlib as bl\nfrom boundlib.answers.pictures import tree_view\n\n"
            f"picture = {making}.sources[{source!r}][{row}]\n"
            f'tree_view(picture, level={level}, rotation={rotation}).figure("One level")'
        )
        note = pictures[source].names[row] if data else "A picture drawn by the program, not a real one."
        return tree_view(pictures[source][row], level, rotation, notes=[note], code=code)

    intro = "Each level cuts every part of the object in two, and fits an ellipse to each half."
    panel = Panel(draw, controls, question="How does a picture become a tree?", intro=intro, name="tree", state=state)
    return _following(panel)


def paper_panel(source: Study | State | None = None) -> Panel:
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
        key = (_own(state) if data == "own" else None) or (seed, variability)
        if fit is None or fit.key != key:
            fit = _Fit(key, progress)
        elif fit.owed:
            fit.owed = False
            fit.study = _drawn_study(seed, variability, progress)
        else:
            fit.owed = fit.study is None
        return fit.view(delta if rule == "paper" else None, curves, unit)

    question = "What do the paper's bounds look like, for each source and together?"
    intro = "Distances between trees give each class a distribution, and so each source a channel."
    panel = Panel(draw, controls, scenarios=SCENARIOS, question=question, intro=intro, name="pictures", state=state)
    panel.observe(lambda _: fit and fit.owed and panel.set(), "drawn")
    return _following(panel)


class _Fit:
    """The slow work on a study's own pictures, or on those drawn at a seed and a variability."""

    def __init__(self, key: Study | tuple[int, float], progress: Progress) -> None:
        self.key = key
        self.study = key if isinstance(key, Study) else None
        self.owed = self.study is None
        """Whether the next drawing, which follows at once, is to make the study."""
        self._data = key.data if isinstance(key, Study) else drawn(*key)
        self._samples = samples_of(self._data)
        self._usual = experiments_on(self._data, progress)
        self._latest: tuple[float | None, list] = None, self._usual

    def view(self, delta: float | None, curves: str, unit: str) -> View:
        if delta != self._latest[0]:
            self._latest = delta, [each.redone(each.p, delta=delta) for each in self._usual] if delta else self._usual
        lines = [
            "from boundlib.plots.paper import paper_view",
            f"sources = {{name: study.data.sources[name] for name in {self._usual[0].names!r}}}",
            f"first = bl.paper_experiment(sources, study.data.labels, p=1, delta={delta})",
            f"view = paper_view([first, first.redone(2, delta={delta})], study, unit={unit!r}, curves={curves!r})",
            "print(view)\nview.figure(next(iter(view.figures)))",
        ]
        if isinstance(self.key, Study):
            code = script(self.key, "", lines)
        else:
            code = "\n".join(
                ["import boundlib as bl", lines[0], "", f"study = bl.analyze(bl.drawn{self.key})", *lines[1:]]
            )
        shown: dict[str, Any] = {"samples": self._samples, "notes": self._data.notes, "code": code}
        return paper_view(self._latest[1], self.study, unit=unit, curves=curves, **shown)


def _drawn_study(seed: int, variability: float, progress: Progress) -> Study:
    def report(share: float, _doing: str) -> None:
        progress(share, "Estimating the cross-fitted floor")

    if (seed, variability) == (0, 1):
        return example_study("drawn", report)
    return analyze(drawn(seed, variability), progress=report)


def _following(panel: Panel) -> Panel:
    """Redraw when the visitor's own pictures come or go. Unlike other panels, this one need not wait for a study."""
    seen = [_own(panel.state)]

    def follow(_change: object) -> None:
        if _own(panel.state) is not seen[0]:
            seen[0] = _own(panel.state)
            panel.set(data="own")

    panel.state.observe(follow, ["study", "example"])
    return panel


def _own(state: State) -> Study | None:
    """The current study, if it is of the visitor's own pictures or distances."""
    study = state.study
    mine = study is not None and not state.example and any(map(has_distances, study.data.sources.values()))
    return study if mine else None


@cache
def _few_drawn() -> dict[str, Pictures]:
    return pictures_of(drawn(per_class=1))
