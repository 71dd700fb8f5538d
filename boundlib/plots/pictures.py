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

DEPTH = 8
_SHADES = 10
_GAP = 0.06  # between tiles, whose side is 1


def tree_view(
    picture: np.ndarray, level: int = 5, rotation: float = 0, *, notes: Sequence[str] = (), code: str = ""
) -> View:
    """A picture, turned by `rotation` degrees, beside its ellipses at one level, and its tree at every level."""
    upright, turned = _squared(picture, 0), _squared(picture, rotation)
    trees = ellipse_trees([upright, turned], DEPTH)
    nodes = slice(2**level - 1, 2 ** (level + 1) - 1)
    before = trees.nodes[0, :, nodes]
    after = min((trees.nodes[1, :, nodes], trees.turned(1)[:, nodes]), key=lambda each: _moved(before, each))

    side = len(turned)
    radius = 1.15 * np.abs(trees.nodes[0, :2]).max() + 0.1
    overlay = [
        _line(_outlines(each, 24) / (2 * radius) + _middle(2), colour, width)
        for each, colour, width in ((before, "#c5ccd6", 4), (after, style("exact").colour, 1))
    ]
    root = _line(_placed(trees, 1, 0, 48) / side + _middle(0) - 0.5, style("classifier").colour, 2)
    beside = _tiles(
        [*_filled(trees, 1, level, turned, 1), root, *overlay],
        {0: turned},
        ["The picture and its root", f"Level {level}: {2**level} ellipses", "In the root's axes (grey: unturned)"],
        [_grey(background_tone(turned))] * 2 + ["#f7f8fa"],
        height=330,
    )
    levels = range(1, DEPTH + 1)
    strip = _tiles(
        [trace for each in levels for trace in _filled(trees, 0, each, upright, each - 1)],
        {},
        [f"Level {each}" for each in levels],
        [_grey(background_tone(upright))] * DEPTH,
        height=160,
    )
    if rotation % 360:
        moved = strong(percent(_moved(before, after)), "exact")
        effect = prose("Turning it by {}° moves them, in the root's axes, by {} of its radius.", f"{rotation:g}", moved)
    else:
        effect = prose("Turn it: in the root's axes they stay where they are.")
    answer = prose("At level {} the object is {} ellipses. {}", level, strong(2**level), effect)
    return View(answer, {"One level": beside, "Every level": strip}, notes=notes, code=code)


def gallery(rows: Sequence[Sequence[np.ndarray]], headings: Sequence[str]) -> Figure:
    """Groups of small pictures in one strip, with a heading over each group."""
    pictures = [_squared(picture, 0, fit=False).astype(np.uint8) for row in rows for picture in row]
    titles = [
        heading if not place else "" for row, heading in zip(rows, headings, strict=True) for place in range(len(row))
    ]
    return _tiles([], dict(enumerate(pictures)), titles, ["#fff"] * len(pictures), height=120)


def _squared(picture: np.ndarray, rotation: float, fit: bool = True) -> np.ndarray:
    """Tones from 0 to 255 on a square of background, which if `fit` holds the object at any rotation."""
    tones = picture.astype(np.float32)
    tones = (tones - tones.min()) * (255 / (np.ptp(tones) or 1))
    back = background_tone(tones) if np.ptp(tones) else 0.0
    height, width = tones.shape
    rows, columns = np.nonzero(np.abs(tones - back) > 40)
    reach = np.hypot(rows - (height - 1) / 2, columns - (width - 1) / 2).max(initial=1)
    side = int(2 * reach) + 6 if fit else max(height, width)
    canvas = Image.new("F", (side, side), back)
    canvas.paste(Image.fromarray(tones), ((side - width) // 2, (side - height) // 2))
    if side > 400 or not fit:
        canvas.thumbnail((400, 400) if fit else (128, 128))
    return np.asarray(canvas.rotate(rotation, Image.Resampling.BICUBIC, fillcolor=back)).clip(0, 255)


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.hypot(*(before[:2] - after[:2])).mean())


def _outlines(nodes: np.ndarray, points: int) -> np.ndarray:
    """[node, point, xy] from a column of numbers for each node."""
    angle = np.linspace(0, 2 * np.pi, points + 1)[:, None]
    return nodes[0:2].T[:, None] + nodes[2:4].T[:, None] * np.cos(angle) + nodes[4:6].T[:, None] * np.sin(angle)


def _placed(trees: Trees, picture: int, level: int, points: int) -> np.ndarray:
    """`_outlines` in the picture, measured in pixels from its corner."""
    return _outlines(np.hstack(trees.ellipses(picture, level)[:3]).T, points) + 0.5


def _middle(tile: int) -> np.ndarray:
    return np.array([tile * (1 + _GAP) + 0.5, 0.5])


def _path(outlines: np.ndarray) -> Json:
    """Separate outlines as one trace."""
    x, y = ([value for each in outlines[..., axis].round(4).tolist() for value in (*each, None)] for axis in (0, 1))
    return {"x": x, "y": y, "hoverinfo": "skip", "showlegend": False}


def _line(outlines: np.ndarray, colour: str, width: float) -> Json:
    return {"type": "scatter", "mode": "lines", "line": {"color": colour, "width": width}} | _path(outlines)


def _grey(tone: float) -> str:
    return "rgb({0},{0},{0})".format(round(tone))


def _filled(trees: Trees, picture: int, level: int, tones: np.ndarray, tile: int) -> list[Json]:
    """One level's ellipses on a tile, each as bright as its part of the object."""
    outlines = _placed(trees, picture, level, 10 if level > 6 else 24) / len(tones) + _middle(tile) - 0.5
    back = background_tone(tones)
    brightness = trees.ellipses(picture, level)[3] / trees.nodes[picture, 6].max()
    shades = np.ceil(_SHADES * brightness)
    far = 0 if back > 127 else 255
    pen = {"color": _grey((back + 127) / 2), "width": 0.5 * (level < 7)}
    look = {"type": "scatter", "mode": "lines", "fill": "toself", "line": pen}
    return [
        look | _path(outlines[shades == shade]) | {"fillcolor": _grey(back + (far - back) * min(shade / _SHADES, 1))}
        for shade in np.unique(shades)
    ]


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
    Image.fromarray(tones.astype(np.uint8)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
