"""The companion methods, as a panel for any study."""

from typing import Any

from boundlib.companions.directions import feature_counts
from boundlib.companions.problem import FAMILIES
from boundlib.dashboard.controls import Choice, Control, Steps, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.data.dataset import Progress
from boundlib.plots.companions import companions_view
from boundlib.plots.view import View


def _controls(study: Any) -> list[Control]:
    sources = {"": "All together"} if study.paired and len(study.names) > 1 else {}
    sources |= {name: name for name in study.names}
    counts = feature_counts(len(study.classes) - 1)
    return [
        Choice("source", "Source", next(iter(sources)), sources),
        Steps("kept", "Discriminant features", counts[-1], counts),
        Choice("family", "Family of rules", "linear", FAMILIES),
        Toggle("clusters", "Look for classes without the labels", False, folded=True),
    ]


def _draw(study: Any, source: str, kept: int, family: str, clusters: bool, progress: Progress) -> View:
    names = [source] if source else []
    return companions_view(study, *names, family=family, kept=kept, clusters=clusters, progress=progress)


def companions_panel(source: Any = None) -> Panel:
    """`source` is a Study, or the dashboard's State."""
    return Panel(
        _draw,
        _controls,
        question="What kind of problem is this?",
        intro="Where the errors come from decides whether to fit every row. A few directions may carry the classes.",
        name="problem",
        state=State.of(source),
    )
