"""Marks that the views of a study share: intervals, rows of names, true floors and direct labels."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boundlib.plots import style
from boundlib.plots.style import Concept, Figure, Json, escape, in_unit
from boundlib.plots.wording import short
from boundlib.study.estimate import Estimate
from boundlib.theory.curve import Curve

HEIGHT = 340
Named = tuple[str, Concept, Curve]
MOST_LABELS = 9
_LADDER = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75)


def ceiling(error: float) -> float:
    """A round end for an axis of errors, which therefore moves only when a mark would leave it."""
    return next((step for step in _LADDER if step >= error), 1.0)


def whiskers(estimates: Sequence[Estimate], colour: str = style.MUTED, scale: float = 1.0) -> Json:
    """The 95 % intervals, as plotly's `error_x` or `error_y`."""
    above, below = [scale * (e.high - e.value) for e in estimates], [scale * (e.value - e.low) for e in estimates]
    return {"array": above, "arrayminus": below, "symmetric": False, "color": colour, "thickness": 1.5, "width": 4}


def row_axis(rows: Sequence[str]) -> Json:
    """Names down the side, in this order. The margin is set by `row_layout`, as plotly's own search is slow."""
    order: Json = {
        "categoryorder": "array",
        "categoryarray": [escape(row) for row in rows],
        "range": [len(rows) - 0.4, -0.6],
    }
    return style.name_axis(
        automargin=False, showline=False, ticklabelstandoff=10, tickfont={"color": style.INK}, **order
    )


def row_layout(rows: Sequence[str]) -> Json:
    left = 26 + int(6.8 * max(map(len, rows)))
    return {"height": max(HEIGHT, 22 * len(rows) + 82), "margin": {"l": left, "r": 12, "t": 28, "b": 48}}


def ledger(
    traces: Sequence[Json], rows: Sequence[str], values: Sequence[str], x: Json, focus: int | None, **layout: Any
) -> Figure:
    """Rows of marks that take the whole width. Over each stand its name and its value, and the `focus` is shaded."""
    y, right = [escape(row) for row in rows], x["range"][1]
    lift = {"mode": "markers+text", "marker": {"size": 13, "opacity": 0}}
    x = x | {"showgrid": False, "ticks": "outside", "tickcolor": "#c5ccd6"}
    sides = ["top right"] * len(rows) + ["top left"] * len(rows)
    texts = words([0] * len(rows) + [right] * len(rows), y + y, [*rows, *values], sides, pad="") | lift
    axis = row_axis(rows) | {"showticklabels": False, "range": [len(rows) - 0.6, -0.8], "showgrid": True}
    if focus is not None and len(rows) > 1:
        layout["shapes"] = [shade(focus, 0.72)]
    frame: Json = {"height": ledger_height(len(rows)), "margin": {"l": 22, "r": 20, "t": 28, "b": 48}}
    return style.figure([*traces, texts], x, axis, **frame | layout)


def shade(row: int, above: float) -> Json:
    """A band behind one row, which starts that far above its mark."""
    place = {"type": "rect", "xref": "paper", "x0": -0.03, "x1": 1.02, "y0": row - above, "y1": row - above + 1}
    return place | {"fillcolor": style.tint("exact", 0.07), "line": {"width": 0}, "layer": "below"}


def ledger_height(rows: int) -> int:
    return max(HEIGHT, 41 * rows + 84)


def words(
    x: Iterable, y: Iterable, texts: Iterable[str], sides: object, colours: object = style.INK, pad: str = "\u00a0"
) -> Json:
    """Many labels in one trace."""
    font = {"color": colours, "size": 12, "weight": 550}
    text = {"text": [f"{pad}{escape(each)}{pad}" for each in texts], "textposition": sides, "textfont": font}
    quiet = {"showlegend": False, "hoverinfo": "skip", "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "x": list(x), "y": list(y)} | text | quiet


def beside(rows: Sequence[str], ends: Iterable[float], texts: Iterable[str]) -> Json:
    """A text after the end of each row's mark."""
    return words(ends, map(escape, rows), texts, "middle right")


def truth(x: Iterable, y: Iterable) -> Json:
    """Stars at the true floors of simulated data."""
    stars = style.points(list(x), list(y), "True floor", "truth", 15, cliponaxis=False, showlegend=True)
    stars["marker"] |= {"color": "rgba(255,210,77,0.45)", "line": {"color": style.INK, "width": 1}}
    return stars


class Callout(NamedTuple):
    text: str
    concept: Concept
    mark: tuple[float, float]
    place: tuple[float, float]
    side: str


def callouts(items: Sequence[Callout]) -> list[Json]:
    """Direct labels, each joined to its mark by a thin line."""
    x, y = ([end for item in items for end in (item.mark[k], item.place[k], np.nan)] for k in (0, 1))
    leaders = style.line(x, y, "", "guide", showlegend=False, hoverinfo="skip")
    leaders["line"] |= {"dash": "solid", "width": 0.8}
    x, y = ([item.place[k] for item in items] for k in (0, 1))
    colours = [style.style(item.concept).colour for item in items]
    return [leaders, words(x, y, [short(item.text) for item in items], [item.side for item in items], colours)]


def point_labels(
    named: Sequence[tuple[str, Concept, float, float]], obstacles: np.ndarray, right: float, top: float
) -> list[Json]:
    """Each label takes the nearest place that covers no earlier label and the fewest `obstacles`, rows of (x, y)."""
    items, taken = [], obstacles / [right, top]
    for text, concept, x, y in named:
        width = 0.02 * len(short(text)) + 0.02
        starts = x / right + np.array([0.035, 0.12, 0.25, -0.035 - width, -0.12 - width])
        start, level = (grid.ravel() for grid in np.meshgrid(starts, y / top + 0.06 * np.arange(-9, 10)))
        end = np.where(start > x / right, start, start + width)
        covered = (abs(taken[:, :1] - start - width / 2) < width / 2 + 0.01) & (abs(taken[:, 1:] - level) < 0.05)
        outside = (start < 0.01) | (start + width > 1.04) | (abs(level - 0.5) > 0.485)
        best = np.argmin(100 * outside + covered.sum(0) + np.hypot(end - x / right, level - y / top))
        side = "middle right" if end[best] > x / right else "middle left"
        items.append(Callout(text, concept, (x, y), (end[best] * right, level[best] * top), side))
        taken = np.r_[taken, np.c_[start[best] + np.linspace(0, width, 40), np.full(40, level[best])]]
    return callouts(items)


def curve_labels(named: Sequence[Named], unit: str, right: float, top: float) -> list[Json]:
    """A label for each curve at a height of its own, clear of the others where there is room. `top` is in nats."""
    items, level, step = [], top, top * min(0.1, 0.68 / len(named))
    order = sorted(named, key=lambda each: (-round(8 * each[2].rate[0] / top), each[2].error[0]))
    for place, (text, concept, curve) in enumerate(order):
        level = max(min(level - step, 0.9 * curve.rate[0]), 0.07 * top + step * (len(named) - 1 - place))
        height = min(level, 0.9 * curve.rate[0])
        own = _error_at(curve, height)
        passing = [own, *(_error_at(other, level) for *_, other in named if other.rate[0] >= level)]
        if max(passing) < 0.66 * right or (min(passing) < 0.3 * right and own < 0.66 * right):
            x, side = max(each for each in passing if each < 0.66 * right) + 0.05 * right, "middle right"
        else:
            x, side = min(each for each in passing if each >= 0.3 * right) - 0.05 * right, "middle left"
        items.append(Callout(text, concept, (own, in_unit(height, unit)), (x, in_unit(level, unit)), side))
    return callouts(items)


def _error_at(curve: Curve, rate: float) -> float:
    return float(np.interp(rate, curve.rate[::-1], curve.error[::-1]))
