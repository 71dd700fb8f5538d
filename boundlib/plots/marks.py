"""Marks that the views of a study share: intervals, rows of names, true floors and direct labels."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boundlib.estimator.estimate import Estimate
from boundlib.plots import style
from boundlib.plots.style import Concept, Figure, Json, escape, in_unit
from boundlib.plots.wording import ticks
from boundlib.theory.curve import Curve

HEIGHT = 340
Named = tuple[str, Concept, Curve]
MOST_LABELS = 9
_LETTERS = 18
_LETTER = 0.025
"""The width of a letter, as a share of the narrowest plot: half a tablet's page."""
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


def legend_on_top(figure: Figure) -> Figure:
    """Hang the legend from the figure's top edge, so that it stays off the plot when a new width rewraps it."""
    figure["layout"]["legend"] |= {"yref": "container", "y": 0.99, "yanchor": "top", "traceorder": "normal"}
    return figure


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


def callouts(items: Sequence[Callout], letters: int = _LETTERS) -> list[Json]:
    """Direct labels, each joined to its mark by a thin line."""
    x, y = ([end for item in items for end in (item.mark[k], item.place[k], np.nan)] for k in (0, 1))
    leaders = style.line(x, y, "", "guide", showlegend=False, hoverinfo="skip")
    leaders["line"] |= {"dash": "solid", "width": 0.8}
    x, y = ([item.place[k] for item in items] for k in (0, 1))
    colours = [style.style(item.concept).colour for item in items]
    texts = ticks((item.text for item in items), letters)
    return [leaders, words(x, y, texts, [item.side for item in items], colours)]


def _width(text: str) -> float:
    return _LETTER * (min(len(text), _LETTERS) + 1)


def point_labels(
    named: Sequence[tuple[str, Concept, float, float]], obstacles: np.ndarray, right: float, top: float
) -> list[Json]:
    """Each label takes the nearest place where neither it nor its leader hides a point or another label.

    Among those it covers the fewest `obstacles`, rows of (x, y).
    """
    items, obstacles = [], obstacles / [right, top]
    spots = np.array([(x / right, y / top) for *_, x, y in named])
    boxes = np.c_[spots, np.full((len(spots), 2), 0.02)]  # the centre, half the width and half the height
    for (text, concept, *mark), (x, y) in zip(named, spots, strict=True):
        half, sides = _width(text) / 2, x + np.array([0.04, 0.12, 0.25, -0.04, -0.12, -0.25])
        end, level = (grid.ravel() for grid in np.meshgrid(sides, y + 0.035 * np.arange(-14, 15)))
        middle = end + half * np.sign(end - x)
        own = np.c_[middle, level, np.full((len(end), 2), [half, 0.032])]
        leaders = np.linspace([x, y], np.c_[end, level], 9, axis=1)[:, 1:]
        crossed = (abs(leaders[:, :, None] - boxes[:, :2]) < boxes[:, 2:]).all(3).any(1)
        crossed[:, : len(spots)] &= np.hypot(*(spots - [x, y]).T) > 0.04  # any leader starts over these
        hidden = (abs(own[:, None, :2] - boxes[:, :2]) < own[:, None, 2:] + boxes[:, 2:]).all(2)
        covered = (abs(obstacles[:, 0] - middle[:, None]) < half) & (abs(obstacles[:, 1] - level[:, None]) < 0.035)
        outside = (middle - half < 0) | (middle + half > 1.05) | (abs(level - 0.5) > 0.485)
        faults = 1000 * outside + 50 * hidden.sum(1) + 2 * crossed.sum(1) + covered.sum(1)
        best = np.argmin(faults + np.hypot(end - x, level - y))
        side = "middle right" if end[best] > x else "middle left"
        items.append(Callout(text, concept, (mark[0], mark[1]), (end[best] * right, level[best] * top), side))
        boxes, obstacles = np.r_[boxes, own[[best]]], np.r_[obstacles, leaders[best]]
    return callouts(items)


def curve_labels(named: Sequence[Named], unit: str, right: float, top: float) -> list[Json]:
    """A label for each curve at a height of its own, clear of the others where there is room. `top` is in nats."""
    items, level, step = [], top, top * min(0.1, 0.68 / len(named))
    order = sorted(named, key=lambda each: (-round(8 * each[2].rate[0] / top), each[2].error[0]))
    for place, (text, concept, curve) in enumerate(order):
        level = max(min(level - step, 0.9 * curve.rate[0]), 0.07 * top + step * (len(named) - 1 - place))
        height = min(level, 0.9 * curve.rate[0])
        own = _error_at(curve, height)
        passing = [own, *(_error_at(other, level) for *_, other in named if other.rate[0] >= level - top / 25)]
        end, side = _gap(np.array(passing) / right, _width(text))
        items.append(Callout(text, concept, (own, in_unit(height, unit)), (end * right, in_unit(level, unit)), side))
    return callouts(items)


def _gap(passing: np.ndarray, width: float) -> tuple[float, str]:
    """Where a label ends: inside the plot, over the fewest of the `passing` curves, and near the first of them."""
    starts = np.r_[passing + 0.05, passing - 0.05 - width].clip(0, 1.05 - width)[:, None]
    crossed = ((starts < passing) & (passing < starts + width)).sum(1)
    apart = passing[abs(passing - passing[0]) > 0.02]
    passed = ((apart - passing[0]) * (apart - starts) < 0).any(1)  # by the leader
    away = abs(starts[:, 0] + width / 2 - passing[0]) + 0.3 * (starts[:, 0] < passing[0])
    start = float(starts[np.argmin(3 * crossed + 0.35 * passed + away), 0])
    return (start, "middle right") if start + width / 2 > passing[0] else (start + width, "middle left")


def _error_at(curve: Curve, rate: float) -> float:
    return float(np.interp(rate, curve.rate[::-1], curve.error[::-1]))
