"""A lesson's live figure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from boundlib.dashboard.controls import Control
from boundlib.dashboard.panel import Panel, Scenarios
from boundlib.plots.view import View


def lab(name: str, view: Callable[..., View], controls: Sequence[Control], scenarios: Scenarios | None = None) -> Panel:
    """A panel whose "Show as Python" goes on from the view's own lines to the call that draws its last figure."""

    @wraps(view)
    def draw(**settings: object) -> View:
        drawn = view(**settings)
        given = ", ".join(f"{key}={value!r}" for key, value in settings.items() if key != "progress")
        code = f"{drawn.code}\n\nfrom {view.__module__} import {view.__name__}\n\nview = {view.__name__}({given})"
        return replace(drawn, code=f"{code}\nview.figure({list(drawn.figures)[-1]!r})".lstrip())

    return Panel(draw, controls, scenarios=scenarios, name=name)
