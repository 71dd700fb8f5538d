"""Pictures beside their trees of ellipses."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from boundlib.plots.style import INK, Figure, Json, escape, figure, percent, style
from boundlib.plots.view import View, prose, strong
from boundlib.sources.objects import background_tone
from boundlib.sources.trees import Trees, ellipse_trees
from boundlib.theory.checks import whole_number

DEPTH = 8
_SHADES = 10
_GAP = 0.06  # between tiles, whose side is 1


def tree_view(
    picture: np.ndarray, level: int = 5, rotation: float = 0, *, notes: Sequence[str] = (), code: str = ""
) -> View:
    """A picture, turned by `rotation` degrees, beside its ellipses at one level, and its tree at every level."""
    level = whole_number(level, "level", 1, DEPTH)
    upright, back = _squared(picture)
    turned = np.asarray(upright.rotate(rotation, Image.Resampling.BICUBIC, fillcolor=round(back)))
    trees, side = ellipse_trees([np.asarray(upright), turned], DEPTH), len(turned)
    nodes = slice(2**level - 1, 2 ** (level + 1) - 1)
    before = trees.nodes[0, :, nodes]
    after = min((trees.nodes[1, :, nodes], trees.turned(1)[:, nodes]), key=lambda each: _moved(before, each))

    points, span = 12 if level > 5 else 32, 2.3 * np.abs(trees.nodes[0, :2]).max() + 0.2
    traces = [
        _line(_placed(trees, 1, 0, 48) / side, style("classifier").colour, 2),
        *_filled([_placed(trees, 1, level, points) / side + _corner(1)], [_brightness(trees, 1, level)], back),
        _line(_outlines(before, points) / span + _corner(2) + 0.5, "#c5ccd6", 4),
        _line(_outlines(after, points) / span + _corner(2) + 0.5, style("exact").colour, 1),
    ]
    titles = ["The picture and its root", f"Level {level}: {2**level} ellipses", "In the root's axes (grey: unturned)"]
    beside = _tiles(traces, {0: turned}, titles, [_grey(back), _grey(back), "#f7f8fa"], height=330)
    levels = range(1, DEPTH + 1)
    outlines = [_placed(trees, 0, each, max(30 - 4 * each, 5)) / side + _corner(each - 1) for each in levels]
    traces = _filled(outlines, [_brightness(trees, 0, each) for each in levels], back)
    strip = _tiles(traces, {}, [f"Level {each}" for each in levels], [_grey(back)] * DEPTH, height=160)
    if rotation % 360:
        moved = strong(percent(_moved(before, after)), "exact")
        effect = prose("Turning it by {}° moves them, in the root's axes, by {} of its radius.", f"{rotation:g}", moved)
    else:
        effect = prose("Turn it: in the root's axes they stay where they are.")
    answer = prose("At level {} the object is {} ellipses. {}", level, strong(2**level), effect)
    return View(answer, {"One level": beside, "Every level": strip}, notes=notes, code=code)


def gallery(rows: Sequence[Sequence[np.ndarray]], headings: Sequence[str]) -> Figure:
    """Groups of small pictures in one strip, with a heading over each group."""
    pictures = [np.asarray(_squared(picture, fit=False)[0]) for row in rows for picture in row]
    titles = [
        heading if not place else "" for row, heading in zip(rows, headings, strict=True) for place in range(len(row))
    ]
    return _tiles([], dict(enumerate(pictures)), titles, ["#fff"] * len(pictures), height=120)


def _squared(picture: np.ndarray, fit: bool = True) -> tuple[Image.Image, float]:
    """The picture on a square of its background, which if `fit` holds the object at any rotation; and that tone."""
    tones = np.asarray(picture, float)
    tones = ((tones - tones.min()) * (255 / (np.ptp(tones) or 1))).round().astype(np.uint8)
    back = background_tone(tones)
    height, width = tones.shape
    rows, columns = np.nonzero(np.abs(tones - back) > 20)
    reach = np.hypot(rows - (height - 1) / 2, columns - (width - 1) / 2).max(initial=1)
    side = int(2 * reach) + 6 if fit else max(height, width)
    canvas = Image.new("L", (side, side), round(back))
    canvas.paste(Image.fromarray(tones), ((side - width) // 2, (side - height) // 2))
    canvas.thumbnail((400, 400) if fit else (128, 128))
    return canvas, back


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.hypot(*(before[:2] - after[:2])).mean())


def _outlines(nodes: np.ndarray, points: int) -> np.ndarray:
    """[node, point, xy] from a column of numbers for each node."""
    angle = np.linspace(0, 2 * np.pi, points + 1)[:, None]
    return nodes[0:2].T[:, None] + nodes[2:4].T[:, None] * np.cos(angle) + nodes[4:6].T[:, None] * np.sin(angle)


def _placed(trees: Trees, picture: int, level: int, points: int) -> np.ndarray:
    """`_outlines` in the picture, measured in pixels from its corner."""
    return _outlines(np.hstack(trees.ellipses(picture, level)[:3]).T, points) + 0.5


def _brightness(trees: Trees, picture: int, level: int) -> np.ndarray:
    return trees.ellipses(picture, level)[3] / trees.nodes[picture, 6].max()


def _corner(tile: int) -> np.ndarray:
    return np.array([tile * (1 + _GAP), 0])


def _path(groups: Sequence[np.ndarray]) -> Json:
    """Groups of separate outlines as one trace.

    Plotly makes an element of each outline that has a line of its own, but only one of a fill, and that is quick.
    """
    gaps = [np.concatenate([outlines, np.nan * outlines[:, :1]], axis=1) for outlines in groups]
    x, y = np.concatenate([each.reshape(-1, 2) for each in gaps]).round(3).T
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False}


def _line(outlines: np.ndarray, colour: str, width: float) -> Json:
    return {"mode": "lines", "line": {"color": colour, "width": width}} | _path([outlines])


def _grey(tone: float) -> str:
    return "rgb({0},{0},{0})".format(round(tone))


def _filled(levels: Sequence[np.ndarray], brightness: Sequence[np.ndarray], back: float) -> list[Json]:
    """Ellipses that stand out from the background as their parts of the object do, with a trace for each shade."""
    shades, far = [np.ceil(_SHADES * each) for each in brightness], 0 if back > 127 else 255
    traces = [
        _path([outlines[own == shade] for outlines, own in zip(levels, shades, strict=True)])
        | {"mode": "none", "fill": "toself", "fillcolor": _grey(back + (far - back) * min(shade / _SHADES, 1))}
        for shade in np.unique(np.concatenate(shades))
    ]
    edged = [outlines for outlines in levels if len(outlines) <= (64 if len(levels) == 1 else 16)]
    pen = {"mode": "lines", "line": {"color": _grey((back + 127) / 2), "width": 0.5}}
    return traces + ([pen | _path(edged)] if edged else [])


def _tiles(
    traces: list[Json], pictures: dict[int, np.ndarray], titles: Sequence[str], backs: Sequence[str], height: int
) -> Figure:
    """Traces over a row of square tiles, some of which hold a picture. y runs downwards, as in a picture."""
    lefts = np.arange(len(titles)) * (1 + _GAP)
    under: dict[str, Any] = {"xref": "x", "yref": "y", "layer": "below"}
    shapes = [
        under | {"type": "rect", "x0": x, "x1": x + 1, "y0": 0, "y1": 1, "fillcolor": back, "line": {"width": 0}}
        for tile, (x, back) in enumerate(zip(lefts, backs, strict=True))
        if tile not in pictures
    ]
    frames = [
        under | {"type": "rect", "x0": x, "x1": x + 1, "y0": 0, "y1": 1, "line": {"color": "#c5ccd6", "width": 1}}
        for x in lefts
    ]
    images = [
        under | {"source": _png(tones), "x": lefts[tile], "y": 0, "sizex": 1, "sizey": 1}
        for tile, tones in pictures.items()
    ]
    words: Json = {
        "type": "scatter",
        "mode": "text",
        "x": lefts,
        "y": 0 * lefts,
        "text": [escape(each) for each in titles],
    }
    words |= {"textposition": "top right", "textfont": {"color": INK}, "cliponaxis": False, "hoverinfo": "skip"}
    x = {"visible": False, "range": [-0.01, lefts[-1] + 1.01], "constrain": "domain"}
    y = {"visible": False, "range": [1.01, -0.01], "scaleanchor": "x", "constrain": "domain"}
    layout = {"shapes": shapes + frames, "images": images, "margin": {"l": 4, "r": 4, "t": 26, "b": 4}}
    return figure([*traces, words], x, y, height=height, wide=True, showlegend=False, **layout)


def _png(tones: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(tones).save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
