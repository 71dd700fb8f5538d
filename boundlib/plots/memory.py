"""What the views keep of a study, so that a slider recomputes only what it changes."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from boundlib.plots.curves import POINTS
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

Result = TypeVar("Result")
_DRAWN_ROWS = 400


def remembered(most: int = 256) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Keep the latest results of f(study, *settings) for as long as the study lives. Keywords must not change them."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        by_study: weakref.WeakKeyDictionary[Study, dict[tuple, Result]] = weakref.WeakKeyDictionary()

        @functools.wraps(function)
        def recall(study: Study, *settings: Any, **watchers: Any) -> Result:
            known = by_study.get(study, {})
            if settings in known:
                return known[settings]
            result = function(study, *settings, **watchers)
            by_study[study] = dict([*by_study.get(study, {}).items(), (settings, result)][-most:])
            return result

        return recall

    return decorate


def drawn_curve(channel: Channel) -> Curve:
    """The exact curve of the channel with like rows merged: the same two ends, and a hair higher between them."""
    return channel.thinned(_DRAWN_ROWS).curve(POINTS * 2 // 3 if len(channel.classes) <= 50 else POINTS // 3)


@remembered()
def curve_of(study: Study, names: Names) -> Curve:
    return drawn_curve(study.channel(*names))


@remembered(1)
def prior_of(study: Study) -> Channel:
    """A channel with the study's priors and nothing else, for the chance error and H(class)."""
    counts = study.channel().prior if study.data.labels is None else np.bincount(study.labels(study.names[0]))
    return Channel([counts / counts.sum()], classes=study.classes)


@remembered(1)
def frame_of(study: Study) -> tuple[float, float]:
    """The greatest error and information, in nats, on axes that hold every source's curve and interval."""
    errors = prior_of(study).chance_error, *(study.floor(name).high for name in study.names)
    return 1.04 * max(*errors, 1e-4), 1.1 * max(prior_of(study).class_entropy, 1e-3)
