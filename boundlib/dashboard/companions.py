"""The panels that are folded under the per-source bounds: subgroups, labels and the companion methods."""

from boundlib.answers.companions import companions_view
from boundlib.answers.labels import labels_view
from boundlib.answers.subgroups import has_rows, subgroups_view
from boundlib.companions.directions import feature_counts
from boundlib.companions.problem import FAMILIES
from boundlib.dashboard.controls import Choice, Control, Steps, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.data.dataset import Progress
from boundlib.plots.names import short
from boundlib.plots.view import View
from boundlib.study.study import Study


def subgroups_panel(source: Study | State) -> Panel:
    def controls(study: Study) -> list[Control]:
        columns = {name: short(name, 40) for name in study.subgroups()} if has_rows(study) else {}
        return [Choice("by", "Subgroups of", "", {"": "The hardest column"} | columns)] if columns else []

    return Panel(subgroups_view, controls, name="subgroups", state=State.of(source))


def labels_panel(source: Study | State) -> Panel:
    return Panel(labels_view, name="labels", state=State.of(source))


def _controls(study: Study) -> list[Control]:
    sources = {"": "All together"} if study.paired and study.names[1:] else {}
    sources |= {name: name for name in study.names}
    counts = feature_counts(len(study.classes) - 1)
    return [
        Choice("source", "Source", next(iter(sources)), sources),
        Steps("kept", "Discriminant features", counts[-1], counts),
        Choice("family", "Family of rules", "linear", FAMILIES),
        Toggle("clusters", "Look for classes without the labels", False, folded=True),
    ]


def _draw(study: Study, source: str, kept: int, family: str, clusters: bool, example: str, progress: Progress) -> View:
    names = [source] if source else []
    return companions_view(
        study, *names, family=family, kept=kept, clusters=clusters, example=example, progress=progress
    )


def companions_panel(source: Study | State) -> Panel:
    return Panel(
        _draw,
        _controls,
        question="What kind of problem is this?",
        intro="Where the errors come from decides whether to fit every row. A few directions may carry the classes.",
        name="problem",
        state=State.of(source),
    )
