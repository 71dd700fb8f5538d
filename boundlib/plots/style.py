"""One look for every figure.

A figure is first made as plain plotly JSON, because plotly's validation is too slow for a slider, and `editable`
turns that into plotly's own object. The helpers here escape the names and titles that they are given. Text put in a
trace by hand needs `escape`.
"""

import html
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
from numpy.typing import ArrayLike

from boundlib.errors import InputError
from boundlib.estimator import estimate

Json = dict[str, Any]
Columns = Mapping[str, Any]
Table = pd.DataFrame | Columns
"""A DataFrame, or a dict of columns. A DataFrame's index is shown if it has a name or holds text."""

INK = "#1b2430"
MUTED = "#5b6675"
RULE = "#c5ccd6"
FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'
CONFIG = {"displayModeBar": False, "displaylogo": False, "showSendToCloud": False, "typesetMath": False}
UNITS = {"bits": 1 / math.log(2), "nats": 1.0}
BLUES = [[0, "#f7fafd"], [0.35, "#9cc7e4"], [1, "#004f7c"]]


class Style(NamedTuple):
    """How one concept is drawn. Colour is never the only cue: the dash and the symbol differ too."""

    colour: str
    dash: str = "solid"
    width: float = 2.2
    symbol: str = "circle"


STYLES = {
    "exact": Style("#0072b2", width=3),
    "shannon": Style("#6b7280", "dot", symbol="x"),
    "closed": Style("#c98200", "dash", symbol="square"),
    "crossing": Style("#d55e00", width=3),
    "impossible": Style("#8a94a3"),
    "floor": Style("#0072b2", "dot", 1.5),
    "together": Style(INK, width=3),
    "independent": Style("#b85c94", "dashdot", symbol="square-open"),
    "information": Style("#00876a"),
    "classifier": Style("#d55e00", symbol="diamond"),
    "coarseness": Style("#2f93cf"),
    "redundancy": Style("#d55e00"),
    "truth": Style(INK, "longdash", 1.5, "star"),
    "guide": Style("#8a94a3", "dot", 1.2),
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b85c94", "#c98200", "#3fa3dc", "#5e4fa2", "#7a6a53")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")
_AXIS = {
    "gridcolor": "#e9ecf1",
    "zeroline": False,
    "showline": True,
    "linecolor": RULE,
    "ticklabelstandoff": 4,
    "title": {"standoff": 10, "font": {"size": 13}},
}
_LOOK = {
    "xaxis": _AXIS,
    "yaxis": _AXIS,
    "font": {"family": FONT, "size": 13, "color": MUTED},
    "colorway": _COLOURS,
    "paper_bgcolor": "#fff",
    "plot_bgcolor": "#fff",
}
"""It is a plotly template, so that another template restyles a figure."""

Concept = str | int
"""A key of `STYLES`, or the position of a source or class in its list."""


def style(concept: Concept) -> Style:
    if isinstance(concept, str):
        return STYLES[concept]
    colour, dash, symbol = (choices[concept % len(choices)] for choices in (_COLOURS, _DASHES, _SYMBOLS))
    return Style(colour, dash, symbol=symbol)


def tint(concept: Concept, opacity: float = 0.15) -> str:
    """A concept's colour, see-through, for shading."""
    red, green, blue = bytes.fromhex(style(concept).colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object) -> str:
    """Text that plotly shows as it is, and never as a tag or a link."""
    return html.escape(str(text), quote=False)


def in_unit(nats: Any, unit: str) -> Any:
    """A number or an array of nats, in "bits" or "nats"."""
    if unit not in UNITS:
        raise InputError(f"the unit is {unit!r}; use 'bits' or 'nats'")
    return nats * UNITS[unit]


def amount(nats: float, unit: str) -> str:
    """Information for reading: "1.58 bits"."""
    return f"{in_unit(nats, unit):z.2f}\u00a0{unit}"


def percent(share: float) -> str:
    """An error as a study prints it, kept on one line."""
    return estimate.percent(share).replace(" ", "\u00a0")


def plain(value: Any) -> Any:
    """`value` in JSON's own types. Infinities and NaN become None, which plotly draws as a gap."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        finite = np.isfinite(value)
        return (value if finite.all() else np.where(finite, value, None)).tolist()  # type: ignore[call-overload]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class Figure(dict[str, Any]):
    """Plotly's `data` and `layout`, as plain JSON."""

    table: Columns | None = None
    """The results that it shows, with their names, intervals and units."""
    wide = False

    @classmethod
    def of(cls, given: go.Figure) -> "Figure":
        """The JSON of one of plotly's own figures."""
        parts = {"data": [trace.to_plotly_json() for trace in given.data], "layout": given.layout.to_plotly_json()}
        return cls(json.loads(pio.json.to_json_plotly(parts)))

    def editable(self) -> go.Figure:
        """Plotly's own object, which zooms, and has room for a title."""
        if pio.renderers.default == "plotly_mimetype":  # Jupyter's default, which nbconvert's HTML cannot show
            pio.renderers.default += "+notebook"
        made = go.Figure(self)
        made.update_layout(dragmode="zoom", modebar_remove="sendChartToCloud", height=made.layout.height + 50)
        return made.update_layout(margin_t=made.layout.margin.t + 50)

    def _ipython_display_(self) -> None:
        self.editable().show()


def figure(
    traces: Iterable[Json],
    x: Json,
    y: Json,
    *,
    height: int = 360,
    wide: bool = False,
    table: Columns | None = None,
    **layout: Any,
) -> Figure:
    """A figure from traces and two `axis`es. A `wide` one takes a whole row. Other keywords go to plotly's layout."""
    base = {
        "template": {"layout": _LOOK},
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 58, "r": 16, "t": 34, "b": 56},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "closest",
        "dragmode": False,
    }
    made = Figure(plain({"data": list(traces), "layout": base | layout}))
    made.table = table
    made.wide = wide
    return made


def axis(title: str, span: Sequence[float] | None = None, **more: Any) -> Json:
    """An axis whose title names its unit. With a `span` it holds still while a slider moves."""
    fixed = {} if span is None else {"range": list(span)}
    return {"title": {"text": escape(title)}} | fixed | more


def error_axis(top: float | None = None, title: str = "Error", **more: Any) -> Json:
    """An axis for errors given as shares from 0 to 1, marked in per cent."""
    span = None if top is None else (0, top)
    return axis(f"{title} (%)", span, **{"tickformat": ".3~%", "hoverformat": ".2%", "rangemode": "tozero"} | more)


def rate_axis(unit: str, top: float | None = None, title: str = "Information", **more: Any) -> Json:
    """An axis of information. `top` is in nats; the traces must already be `in_unit`."""
    span = None if top is None else (0, in_unit(top, unit))
    return axis(f"{title} ({unit})", span, **{"hoverformat": ".3f", "rangemode": "tozero"} | more)


def name_axis(title: str = "", **more: Any) -> Json:
    """An axis of (escaped) names, which stay names even where they look like numbers or dates."""
    names: Json = {"type": "category", "automargin": True, "showgrid": False}
    return axis(title, **names | more)


def line(x: ArrayLike, y: ArrayLike, name: object, concept: Concept, width: float = 0, **more: Any) -> Json:
    look = style(concept)
    pen = {"color": look.colour, "dash": look.dash, "width": width or look.width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": escape(name), "line": pen} | more


def points(x: ArrayLike, y: ArrayLike, name: object, concept: Concept, size: float = 10, **more: Any) -> Json:
    look = style(concept)
    marker = {"color": look.colour, "symbol": look.symbol, "size": size}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": escape(name), "marker": marker} | more


def bars(names: Iterable[object], values: ArrayLike, name: object, concept: Concept, *, flat: bool = False) -> Json:
    """A bar for each name: upright, or lying `flat`. Add to it with `|`."""
    ticks = [escape(each) for each in names]
    place = {"x": values, "y": ticks, "orientation": "h"} if flat else {"x": ticks, "y": values}
    return {"type": "bar", "name": escape(name), "marker": {"color": style(concept).colour}} | place


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, concept: Concept, opacity: float = 0.15, **more: Any) -> Json:
    """Shading between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "fill": "toself", "mode": "none"}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "fillcolor": tint(concept, opacity)} | outline | quiet | more


def heatmap(values: ArrayLike, columns: Iterable[object], rows: Iterable[object], **more: Any) -> Json:
    names = {"x": [escape(each) for each in columns], "y": [escape(each) for each in rows]}
    return {"type": "heatmap", "z": values, "colorscale": BLUES, "showscale": False, "name": ""} | names | more


def label(x: float, y: float, text: object, concept: Concept, position: str = "top right") -> Json:
    """A direct label in a concept's colour. It is a trace, which plotly redraws faster than an annotation."""
    font = {"color": style(concept).colour, "size": 12.5, "weight": 600}
    words = {"text": [f" {escape(text)} "], "textposition": position, "textfont": font, "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "x": [x], "y": [y], "showlegend": False, "hoverinfo": "skip"} | words
