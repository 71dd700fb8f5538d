"""The traces of a channel's curves, with error across and information up."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from boundlib.plots.style import Concept, Figure, Json, band, error_axis, figure, in_unit, line, points, rate_axis
from boundlib.theory.bounds import ClosedForm, shannon_bound
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

POINTS = 48
WHY_ABOVE = (
    "A curve can rise above the information about the class: it counts all that the decisions take from the data, "
    "noise included."
)


def exact_trace(curve: Curve, unit: str, name: object = "Exact curve", concept: Concept = "exact") -> Json:
    """R(ε), from `channel.curve(POINTS)`."""
    return line(curve.error, in_unit(curve.rate, unit), name, concept)


def floor_trace(curve: Curve, unit: str, name: object = "Floor", concept: Concept = "exact") -> Json:
    """A dot where the curve ends, at the Bayes error."""
    end = in_unit(curve.rate[:1], unit)
    return points(curve.error[:1], end, name, concept, 9, showlegend=False, cliponaxis=False)


def impossible_trace(curve: Curve, unit: str, top: float) -> Json:
    """Shading where no classifier can be: under the curve, and left of the floor up to `top` nats."""
    error = np.r_[0, curve.error[0], curve.error]
    return band(error, 0, in_unit(np.r_[top, top, curve.rate], unit), "impossible", 0.13, name="Impossible")


def shannon_trace(channel: Channel, unit: str) -> Json:
    """Shannon's bound H(class) − φ(ε), which knows only the priors."""
    error = channel.chance_error * np.linspace(0, 1, 2 * POINTS) ** 2
    rate = shannon_bound(error, channel.prior)
    return line(error, in_unit(rate, unit), "Shannon's bound", "shannon")


def closed_trace(form: ClosedForm, unit: str, name: object = "Closed form", concept: Concept = "closed") -> Json:
    """The paper's I − φ(ε − ε_min), from ε_min to ε_max."""
    error = form.error_min + max(form.error_max - form.error_min, 0) * np.linspace(0, 1, POINTS) ** 2
    return line(error, in_unit(form.rate(error), unit), name, concept)


def curve_figure(traces: Iterable[Json], unit: str, error_top: float, rate_top: float, **layout: Any) -> Figure:
    """Traces on fixed axes of error and of information in the decisions. `rate_top` is in nats."""
    return figure(traces, error_axis(error_top), rate_axis(unit, rate_top, "Information in the decisions"), **layout)


def channel_traces(channel: Channel, curve: Curve, form: ClosedForm, unit: str, top: float) -> list[Json]:
    """One channel's three curves, over the impossible region."""
    return [
        impossible_trace(curve, unit, top),
        exact_trace(curve, unit),
        closed_trace(form, unit),
        shannon_trace(channel, unit),
        floor_trace(curve, unit),
    ]


def channel_figure(channel: Channel, unit: str = "bits", form: ClosedForm | None = None) -> Figure:
    """A figure of `channel_traces`, by default with the paper's own closed form."""
    top = 1.08 * channel.class_entropy
    traces = channel_traces(channel, channel.curve(POINTS), form or channel.closed_form(), unit, top)
    return curve_figure(traces, unit, 1.05 * channel.chance_error, top)
