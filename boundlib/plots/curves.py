"""Channels' curves, with error across and information up."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from boundlib.estimator.estimate import Estimate
from boundlib.plots import marks, style
from boundlib.plots.scales import PER_ROW, SHARE, Scale
from boundlib.plots.style import Columns, Concept, Figure, Json, in_unit
from boundlib.theory.bounds import ClosedForm, shannon_bound
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

POINTS = 32
_ROWS = 600
_POINTS_BY_CLASSES = 3000
"""The solver's time grows steeply with the classes, so past about a hundred a curve gets fewer points."""


class Line(NamedTuple):
    """A curve to draw, with its rates in nats."""

    name: str
    concept: Concept
    error: np.ndarray
    rate: np.ndarray
    floor: Estimate | None = None
    """Drawn as an interval where the curve starts."""
    faint: bool = False


def drawn_curve(channel: Channel) -> Curve:
    """The exact curve of the channel with like rows merged: the same two ends, and a hair higher between them."""
    return channel.thinned(_ROWS).curve(min(2 + _POINTS_BY_CLASSES // len(channel.classes), POINTS))


def exact_line(
    found: Curve,
    name: str = "Exact curve",
    concept: Concept = "exact",
    floor: Estimate | None = None,
    faint: bool = False,
) -> Line:
    return Line(name, concept, found.error, found.rate, floor, faint)


def shannon_line(channel: Channel) -> Line:
    """Shannon's bound H(class) − φ(ε), which knows only the priors."""
    error = channel.chance_error * np.linspace(0, 1, 2 * POINTS) ** 2
    return Line("Shannon's bound", "shannon", error, np.asarray(shannon_bound(error, channel.prior)))


def closed_line(form: ClosedForm, name: str = "Closed form", concept: Concept = "closed") -> Line:
    """The paper's I − φ(ε − ε_min), from ε_min to ε_max."""
    error = form.error_min + max(form.error_max - form.error_min, 0) * np.linspace(0, 1, 2 * POINTS) ** 2
    return Line(name, concept, error, np.asarray(form.rate(error)))


def channel_lines(channel: Channel, found: Curve, form: ClosedForm | None = None) -> list[Line]:
    """The exact curve; and, where errors are counted and not weighed, the closed form and Shannon's bound."""
    if channel.loss is not None:
        return [exact_line(found)]
    return [exact_line(found), closed_line(form or channel.closed_form()), shannon_line(channel)]


def line_trace(line: Line, unit: str) -> Json:
    """A dot marks where it starts, which is all there is of a useless source."""
    look = style.style(line.concept)
    trace = style.line(line.error, in_unit(line.rate, unit), line.name, line.concept, 1.5 if line.faint else 0)
    if line.concept in ("shannon", "closed"):
        return trace
    sizes = np.r_[7 if line.faint else 9, np.zeros(len(line.error) - 1, int)]
    marker = {"size": sizes, "symbol": look.symbol, "opacity": 1, "line": {"width": 0}}
    interval = {"error_x": marks.whiskers([line.floor], look.colour)} if line.floor else {}
    return trace | {"mode": "lines+markers", "marker": marker, "cliponaxis": False} | interval


def impossible_trace(line: Line, unit: str, top: float) -> Json:
    """Shading where no classifier can be: under the curve, and left of the floor up to `top` nats."""
    error = np.r_[0, line.error[0], line.error]
    return style.band(error, 0, in_unit(np.r_[top, top, line.rate], unit), "impossible", 0.13, name="Impossible")


def lines_table(lines: Sequence[Line], scale: Scale, unit: str) -> Columns:
    errors = [error for line in lines for error in (line.floor or line.error[0], *line.error[1:])]
    names = {"Curve": [line.name for line in lines for _ in line.error]}
    rates = {f"Information ({unit})": in_unit(np.concatenate([line.rate for line in lines]), unit)}
    return names | scale.column(scale.noun.capitalize(), errors) | rates


def curves_figure(
    lines: Sequence[Line],
    scale: Scale,
    unit: str,
    frame: tuple[float, float] | None = None,
    *,
    shaded: bool = True,
    labelled: bool = False,
    under: Iterable[Json] = (),
    **layout: Any,
) -> Figure:
    """What the first line rules out is `shaded`. The `frame` is the greatest error and rate, in nats, on the axes.

    Lines are named by a legend, or beside them if `labelled`. Other traces may go `under` them.
    """
    right, top = frame or (1.05 * max(line.error[-1] for line in lines), 1.1 * max(line.rate[0] for line in lines))
    traces = [line_trace(line, unit) for line in lines]
    if labelled:
        named = [line for line in lines if line.concept != "impossible" and line.rate[0] > top / 50] or lines[:1]
        heights = np.linspace(0.85, 0.2, len(named)) * top
        labels = [_label(line, height, unit) for line, height in zip(named, heights, strict=True)]
        traces += marks.direct_labels(labels, traces, right, in_unit(top, unit))
    if shaded:
        under = [impossible_trace(lines[0], unit, top), *under]
    up = style.rate_axis(unit, top, "Information in the decisions")
    table = lines_table(lines, scale, unit)
    return style.figure([*under, *traces], scale.axis(right), up, table=table, showlegend=not labelled, **layout)


def _label(line: Line, height: float, unit: str) -> marks.Label:
    rate = np.clip(height, line.rate[-1], max(0.85 * line.rate[0], line.rate[-1]))
    error = np.interp(rate, line.rate[::-1], line.error[::-1])
    return marks.Label(line.name, line.concept, float(error), in_unit(rate, unit))


def curve(channel: Channel | Mapping[str, Channel], unit: str = "bits", form: ClosedForm | None = None) -> go.Figure:
    """Draw the least information that decisions must carry for each error: the rate–distortion curve.

    Parameters
    ----------
    channel : Channel, or dict of Channel
        One is drawn beside Shannon's bound and the paper's closed form. Several are compared, by name.
    unit : {"bits", "nats"}
    form : ClosedForm, optional
        For one channel, in place of its own `closed_form()`.

    Returns
    -------
    plotly.graph_objects.Figure
        Errors are shares of one, marked in per cent. The grey region is out of any classifier's reach.

    Examples
    --------
    >>> import boundlib as bl
    >>> figure = bl.plots.curve(bl.symmetric(2, 0.1))
    >>> [trace.name for trace in figure.data]
    ['Impossible', 'Exact curve', 'Closed form', "Shannon's bound"]
    """
    if isinstance(channel, Channel):
        lines = channel_lines(channel, drawn_curve(channel), form)
    else:
        lines = [exact_line(drawn_curve(each), name, place) for place, (name, each) in enumerate(channel.items())]
        lines.sort(key=lambda line: line.error[0])
        channel = next(iter(channel.values()))
    return curves_figure(lines, SHARE if channel.loss is None else Scale("cost", PER_ROW), unit).editable()


channel_figure = curve
