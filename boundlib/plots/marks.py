"""Marks that figures share: intervals, rows of names, true floors and direct labels."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boundlib.estimator.estimate import Estimate
from boundlib.plots import style
from boundlib.plots.names import ticks
from boundlib.plots.style import Concept, Figure, Json, escape

MOST_LABELS = 9
_LETTERS = 22
_LETTER = 0.021
"""The width of a letter, as a share of the narrowest plot: half a tablet's page."""
_ROUND = np.outer(10.0 ** np.arange(-3, 16), [1, 2, 3, 5, 7.5]).ravel()


class Label(NamedTuple):
    """Words for the mark at (x, y)."""

    text: str
    concept: Concept
    x: float
    y: float


def ceiling(value: float) -> float:
    """A round end for an axis, which therefore moves only when a mark would leave it."""
    return float(min(_ROUND[value <= _ROUND], default=value))


def whiskers(estimates: Sequence[Estimate], colour: str = style.MUTED) -> Json:
    """The 95 % intervals, as plotly's `error_x` or `error_y`."""
    above = [each.high - each.value for each in estimates]
    below = [each.value - each.low for each in estimates]
    return {"array": above, "arrayminus": below, "symmetric": False, "color": colour, "thickness": 1.5, "width": 4}


def truth(x: Iterable, y: Iterable) -> Json:
    """Stars at the true floors of simulated data."""
    stars = style.points(list(x), list(y), "True floor", "truth", 15, cliponaxis=False, showlegend=True)
    stars["marker"] |= {"color": "rgba(255,210,77,0.45)", "line": {"color": style.INK, "width": 1}}
    return stars


def rows_height(rows: int) -> int:
    return max(360, 38 * rows + 90)


def rows_figure(
    traces: Sequence[Json],
    names: Iterable[object],
    values: Iterable[str],
    x: Json,
    focus: int | None = None,
    **more: Any,
) -> Figure:
    """Traces with a point or a bar for each name, from the top down. Over each row stand its name and its value.

    The traces get their `y` here, and the row of the `focus` is shaded.
    """
    rows = [escape(name) for name in ticks(names, 34)]
    lying = {"orientation": "h", "width": min(0.06 * len(rows), 0.3)}
    placed = [trace | {"y": rows} | (lying if trace["type"] == "bar" else {}) for trace in traces]
    over = {"xref": "paper", "yanchor": "bottom", "yshift": 7, "showarrow": False, "font": {"color": style.INK}}
    texts = [
        over | {"x": side, "y": place, "text": text}
        for side, column in enumerate([rows, map(escape, values)])
        for place, text in enumerate(column)
    ]
    shade = {"type": "rect", "xref": "paper", "x0": -0.03, "x1": 1.03, "layer": "below", "line": {"width": 0}}
    if focus is not None and len(rows) > 1:
        more["shapes"] = [shade | {"y0": focus - 0.7, "y1": focus + 0.3, "fillcolor": style.tint("exact", 0.07)}]
    x = x | {"showgrid": False, "ticks": "outside", "tickcolor": style.RULE}
    y = style.name_axis(range=[len(rows) - 0.6, -0.8], showticklabels=False, showline=False, showgrid=True)
    frame: Json = {"height": rows_height(len(rows)), "margin": {"l": 22, "r": 22, "t": 28, "b": 56}}
    return style.figure(placed, x, y, annotations=texts, **frame | more)


def words(x: Iterable, y: Iterable, texts: Iterable[object], sides: object, colours: object = style.INK) -> Json:
    """Many labels in one trace."""
    font = {"color": colours, "size": 12, "weight": 550}
    text = {"text": [f"\u00a0{escape(each)}\u00a0" for each in texts], "textposition": sides, "textfont": font}
    quiet = {"name": "Labels", "showlegend": False, "hoverinfo": "skip", "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "x": list(x), "y": list(y)} | text | quiet


def direct_labels(
    labels: Sequence[Label], traces: Iterable[Json], right: float, top: float, left: float = 0
) -> list[Json]:
    """Labels joined to their marks by thin lines, on axes from (`left`, 0) to (`right`, `top`).

    Each takes the nearest place where neither it nor its leader hides a mark or another label, and among those it
    covers the least of the `traces`' lines.
    """
    origin = np.array([left, 0])
    size = np.array([right - left, top])
    obstacles = (np.vstack([_along(each) for each in traces if "lines" in each["mode"]]) - origin) / size
    spots = (np.array([(label.x, label.y) for label in labels]) - origin) / size
    boxes = np.c_[spots, np.full((len(spots), 2), 0.02)]  # the centre, half the width and half the height
    texts = ticks((label.text for label in labels), _LETTERS)
    ends = []
    for text, (x, y) in zip(texts, spots, strict=True):
        half = _LETTER * (len(text) + 1) / 2
        sides = x + np.array([0.03, 0.08, 0.15, 0.25, 0.4, -0.03, -0.08, -0.15, -0.25, -0.4])
        end, level = (grid.ravel() for grid in np.meshgrid(sides, y + 0.035 * np.arange(-14, 15)))
        middle = end + half * np.sign(end - x)
        own = np.c_[middle, level, np.full((len(end), 2), [half, 0.032])]
        leaders = np.linspace([x, y], np.c_[end, level], 9, axis=1)[:, 1:]
        crossed = (abs(leaders[:, :, None] - boxes[:, :2]) < boxes[:, 2:]).all(3).any(1)
        crossed[:, : len(spots)] &= np.hypot(*(spots - [x, y]).T) > 0.04  # any leader starts over these
        hidden = (abs(own[:, None, :2] - boxes[:, :2]) < own[:, None, 2:] + boxes[:, 2:]).all(2)
        covered = (abs(obstacles[:, 0] - middle[:, None]) < half) & (abs(obstacles[:, 1] - level[:, None]) < 0.035)
        outside = (middle - half < 0) | (middle + half > 1.02) | (abs(level - 0.5) > 0.47)
        faults = 1000 * outside + 50 * hidden.sum(1) + 2 * crossed.sum(1) + covered.sum(1)
        best = np.argmin(faults + np.hypot(end - x, level - y))
        ends.append((end[best], level[best]))
        boxes = np.r_[boxes, own[[best]]]
        obstacles = np.r_[obstacles, leaders[best]]
    path = np.stack([spots, ends, spots * np.nan], 1) * size + origin
    x, y = path.reshape(-1, 2).T
    thin = style.line(x, y, "Leaders", "impossible", 0.8, showlegend=False, hoverinfo="skip")
    facing = np.where(x[1::3] > x[::3], "middle right", "middle left")
    return [thin, words(x[1::3], y[1::3], texts, facing, [style.style(label.concept).colour for label in labels])]


def _along(line: Json) -> np.ndarray:
    """Evenly spread points of a trace, and of the whisker at its start."""
    places = np.linspace(0, len(line["x"]) - 1, 60)
    points = np.column_stack([np.interp(places, np.arange(len(line[axis])), line[axis]) for axis in "xy"])
    if whisker := line.get("error_x"):
        return np.r_[points, points[0] + np.linspace([-whisker["arrayminus"][0], 0], [whisker["array"][0], 0], 20)]
    return points
