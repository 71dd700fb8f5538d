"""What the views keep of a study, so that a slider recomputes only what it changes."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from boundlib.plots.curves import POINTS
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

Result = TypeVar("Result")
_DRAWN_ROWS, _MOST_SOLVED, _LIGHT_CELLS = 400, 300, 30_000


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
    merged, count = channel.thinned(_DRAWN_ROWS), len(channel.classes)
    return merged.curve(POINTS // (2 if count <= 50 else 3)) if count <= _MOST_SOLVED else sketched_curve(merged)


def sketched_curve(channel: Channel) -> Curve:
    """Rules found by a few Blahut–Arimoto steps, for classes too many to solve while someone waits.

    Every point is reached by a rule, so the exact curve lies under it: by at most its `gap`, and in practice far less.
    """
    regret, weights = channel.posterior.max(1, keepdims=True) - channel.posterior, channel.weights
    marginal = np.bincount(regret.argmin(1), weights, len(channel.classes))
    points = [(channel.bayes_error, entropy(marginal), 0.0), (channel.chance_error, 0.0, 0.0)]
    for slope in np.geomspace(4, 0.5, 14) * points[0][1] / max(points[1][0] - points[0][0], 1e-9):
        table = np.exp(np.maximum(-slope * regret, -60))
        for _ in range(12):
            growth = (weights / (table @ marginal)) @ table
            marginal = marginal * growth
        mass = table @ marginal
        excess = (weights / mass) @ ((table * regret) @ marginal)
        if excess < points[1][0] - points[0][0]:
            rate = max(-weights @ np.log(mass) - slope * excess, 0.0)
            points.append((channel.bayes_error + excess, rate, np.log(((weights / mass) @ table).max())))
    return Curve(*np.array(sorted(points)).T)


def curve_notes(study: Study) -> list[str]:
    sketched = "With so many classes the curves are sketched: exact at the ends, and a little high between."
    return [sketched] if len(study.classes) > _MOST_SOLVED else []


@remembered(32)
def light(study: Study, names: Names) -> Channel:
    """Few enough rows to reweigh as a slider moves, yet several for each class."""
    count = len(study.classes)
    return study.channel(*names).thinned(max(_LIGHT_CELLS // count, min(12 * count, 1200)))


@remembered()
def curve_of(study: Study, names: Names) -> Curve:
    return drawn_curve(light(study, names))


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
