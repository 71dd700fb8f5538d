"""Work out a visitor's likely next views while they read this one, so that those are drawn from memory."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from boundlib.dashboard.worker import Worker
from boundlib.data.dataset import Progress
from boundlib.plots.view import View
from boundlib.study.study import Study

Settings = dict[str, Any]
_PAUSE = 0.2  # seconds, in which this view goes out to the browser


def drawing_ahead(
    view: Callable[..., View], changes: Callable[[Study, Settings], list[Settings]]
) -> Callable[..., View]:
    """`view` for a Panel. It goes on, in the background, to these `changes` of its settings."""
    ahead = Worker(lambda status: None)

    def prepare(study: Study, settings: Settings, progress: Progress) -> None:
        time.sleep(_PAUSE)
        for change in changes(study, settings):
            view(study, progress=progress, **settings | change)

    def draw(study: Study, unit: str, example: str, progress: Progress, **settings: Any) -> View:
        ahead.cancel()
        drawn = view(study, unit=unit, example=example, progress=progress, **settings)
        ahead.start(partial(prepare, study, settings), lambda _: None)
        return drawn

    return draw
