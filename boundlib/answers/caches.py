"""What the answers keep of a study, so that a slider recomputes only what it changes."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from boundlib.data.dataset import Progress
from boundlib.plots.curves import drawn_curve
from boundlib.plots.marks import ceiling
from boundlib.plots.names import Names, source_sets
from boundlib.study.study import Study
from boundlib.theory.bounds import entropy
from boundlib.theory.curve import Curve

Result = TypeVar("Result")


def remembered(most: int = 256) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Keep the latest results of f(owner, *settings) for as long as the owner lives.

    Keywords must not change the results, and no result may refer to its owner.
    """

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


def frame_of(study: Study, shown: Study, progress: Progress) -> tuple[float, float]:
    """The greatest error and information, in nats, on axes that hold each source's curve and interval.

    They are the study's own, and take a round step only where the `shown` copy of it would leave them.
    """
    right = 1.04 * max(study.chance_error, *(study.floor(name).high for name in study.names), 1e-4)
    top = 1.1 * max(entropy(study.measure.shares), 1e-3)
    highest = 0.0
    for place, names in enumerate(source_sets(study.names).values()):
        progress(place / (len(study.names) + 1), "Working out the curves")
        highest = max(highest, curve_of(shown, names).rate[0])
    return right if shown.chance_error <= right else ceiling(shown.chance_error), top if highest <= top else ceiling(
        highest
    )
