"""Pictures beside their trees of ellipses."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from boundlib.pictures.objects import background_tone
from boundlib.pictures.trees import Trees, ellipse_trees
from boundlib.plots.style import INK, Figure, Json, escape, figure, percent, style
from boundlib.plots.view import View, prose, strong
from boundlib.theory.checks import whole_number

DEPTH = 8
_SHADES = 10
_GAP = 0.06  # between tiles, whose side is 1
_SIDE = 2000  # a tile's side on the axes, where coordinates are whole numbers
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_FRAME = "#c5ccd6"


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

    span = 2.3 * np.abs(trees.nodes[0, :2]).max() + 0.2
    shapes = [
        _line([_placed(trees, 1, 0) / side], style("classifier").colour, 2),
        *_filled([_placed(trees, 1, level) / side + _corner(1)], [_brightness(trees, 1, level)], back),
        _line([_outlines(before) / span + _corner(2) + 0.5], _FRAME, 4),
        _line([_outlines(after) / span + _corner(2) + 0.5], style("exact").colour, 1),
    ]
    titles = ["The root", f"Level {level}", "Root's axes"]
    beside = _tiles(shapes, {0: turned}, titles, {_grey(back): [1], "#f7f8fa": [2]}, height=330)
    levels = range(1, DEPTH + 1)
    outlines = [_placed(trees, 0, each) / side + _corner(each - 1) for each in levels]
    shapes = _filled(outlines, [_brightness(trees, 0, each) for each in levels], back)
    strip = _tiles(shapes, {}, [*map(str, levels)], {_grey(back): range(DEPTH)}, height=160)
    if rotation % 360:
        moved = strong(percent(_moved(before, after)), "exact")
        effect = prose("Turning it by {}° moves them off the grey ones by {} of its radius.", f"{rotation:g}", moved)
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
    return _tiles([], dict(enumerate(pictures)), titles, {}, height=120)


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


def _outlines(nodes: np.ndarray) -> np.ndarray:
    """[node, point, xy] of cubic Bézier arcs round each ellipse, from a column of numbers for each node."""
    arcs = 4 if nodes.shape[1] <= 32 else 2  # two stray by 2 % of the radius, which is not seen in small ellipses
    ends, handle = np.exp(2j * np.pi * np.arange(arcs) / arcs), 4j / 3 * np.tan(np.pi / 2 / arcs)
    circle = np.roll(np.outer(ends, [1 - handle, 1, 1 + handle]), -1).ravel()[np.r_[: 3 * arcs, 0], None]
    return nodes[0:2].T[:, None] + nodes[2:4].T[:, None] * circle.real + nodes[4:6].T[:, None] * circle.imag


def _placed(trees: Trees, picture: int, level: int) -> np.ndarray:
    """`_outlines` in the picture, measured in pixels from its corner."""
    return _outlines(np.hstack(trees.ellipses(picture, level)[:3]).T) + 0.5


def _brightness(trees: Trees, picture: int, level: int) -> np.ndarray:
    return trees.ellipses(picture, level)[3] / trees.nodes[picture, 6].max()


def _corner(tile: int) -> np.ndarray:
    return np.array([tile * (1 + _GAP), 0])


def _shape(groups: Sequence[np.ndarray], step: str = "C%d,%d %d,%d %d,%d", **look: Any) -> Json:
    """Groups of closed outlines as one SVG path, which plotly draws several times as fast as traces."""
    path = "".join(
        (f"M%d,%d{step * ((each.shape[1] - 1) // step.count(','))}Z" * len(each))
        % tuple((_SIDE * each).round().ravel().tolist())
        for each in groups
    )
    return {"type": "path", "path": path, "fillrule": "nonzero", "line": {"width": 0}} | look


def _line(groups: Sequence[np.ndarray], colour: str, width: float) -> Json:
    return _shape(groups, line={"color": colour, "width": width})


def _squares(tiles: Iterable[int], **look: Any) -> Json:
    return _shape([np.array([_corner(tile) + _SQUARE for tile in tiles])], "L%d,%d", **look)


def _grey(tone: float) -> str:
    return "rgb({0},{0},{0})".format(round(tone))


def _filled(levels: Sequence[np.ndarray], brightness: Sequence[np.ndarray], back: float) -> list[Json]:
    """Ellipses that stand out from the background as their parts of the object do, with a shape for each shade."""
    shades, far = [np.ceil(_SHADES * each) for each in brightness], 0 if back > 127 else 255
    shapes = [
        _shape(
            [outlines[own == shade] for outlines, own in zip(levels, shades, strict=True)],
            fillcolor=_grey(back + (far - back) * min(shade / _SHADES, 1)),
        )
        for shade in np.unique(np.concatenate(shades))
    ]
    edged = [outlines for outlines in levels if len(outlines) <= (64 if len(levels) == 1 else 16)]
    return shapes + ([_line(edged, _grey((back + 127) / 2), 0.5)] if edged else [])


def _tiles(
    shapes: list[Json],
    pictures: dict[int, np.ndarray],
    titles: Sequence[str],
    backs: Mapping[str, Iterable[int]],
    height: int,
) -> Figure:
    """Shapes over a row of square tiles, which hold a picture or have a colour. y runs downwards, as in a picture."""
    lefts = _SIDE * (1 + _GAP) * np.arange(len(titles))
    shapes = [
        *(_squares(tiles, fillcolor=colour) for colour, tiles in backs.items()),
        *shapes,
        _squares(range(len(titles)), line={"color": _FRAME, "width": 1}),
    ]
    placed = {"xref": "x", "yref": "y", "layer": "below", "y": 0, "sizex": _SIDE, "sizey": _SIDE}
    images = [placed | {"source": _png(tones), "x": lefts[tile]} for tile, tones in pictures.items()]
    words: Json = {"type": "scatter", "mode": "text", "x": lefts, "y": 0 * lefts, "text": list(map(escape, titles))}
    words |= {"textposition": "top right", "textfont": {"color": INK}, "cliponaxis": False, "hoverinfo": "skip"}
    x = {"visible": False, "range": [-0.01 * _SIDE, lefts[-1] + 1.01 * _SIDE], "constrain": "domain"}
    y = {"visible": False, "range": [1.01 * _SIDE, -0.01 * _SIDE], "scaleanchor": "x", "constrain": "domain"}
    layout = {"shapes": shapes, "images": images, "margin": {"l": 4, "r": 4, "t": 26, "b": 4}}
    return figure([words], x, y, height=height, wide=True, showlegend=False, **layout)


def _png(tones: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(tones).save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
