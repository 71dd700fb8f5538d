"""What the answers keep of a study, so that a slider recomputes only what it changes."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from boundlib.plots.curves import drawn_curve
from boundlib.plots.names import Names
from boundlib.study.study import Study
from boundlib.theory.bounds import entropy
from boundlib.theory.curve import Curve

Result = TypeVar("Result")


def remembered(most: int = 256) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Keep the latest results of f(owner, *settings) for as long as the owner lives. Keywords must not change them."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        by_owner: weakref.WeakKeyDictionary[object, dict[tuple, Result]] = weakref.WeakKeyDictionary()

        @functools.wraps(function)
        def recall(owner: object, *settings: Any, **helpers: Any) -> Result:
            known = by_owner.get(owner, {})
            if settings in known:
                return known[settings]
            result = function(owner, *settings, **helpers)
            by_owner[owner] = dict([*by_owner.get(owner, {}).items(), (settings, result)][-most:])
            return result

        return recall

    return decorate


@remembered()
def curve_of(study: Study, names: Names) -> Curve:
    return drawn_curve(study.channel(*names))


def frame_of(study: Study) -> tuple[float, float]:
    """The greatest error and information, in nats, on axes that hold every source's curve and interval."""
    right = 1.04 * max(study.chance_error, *(study.floor(name).high for name in study.names), 1e-4)
    most = entropy(study.measure.shares) if study.measure.plain else np.log(len(study.classes))
    return right, 1.1 * max(most, 1e-3)
