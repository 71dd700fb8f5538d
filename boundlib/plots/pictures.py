"""Pictures beside their trees of ellipses, on rows of square tiles."""

import base64
import io
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from boundlib.pictures.trees import Trees
from boundlib.plots import marks
from boundlib.plots.style import RULE, Figure, Json, figure, style

_SHADES = 10
_PITCH = 1.06  # from one tile to the next, whose side is 1
_CIRCLE = np.exp(2j * np.pi * np.arange(25) / 24)


def level_figure(
    picture: np.ndarray, back: float, trees: Trees, level: int, before: np.ndarray, after: np.ndarray
) -> Figure:
    """A picture on its `back` tone with its root; the ellipses of one level; and those in the root's own axes.

    The last tile has the nodes `after` the picture was turned over those `before`.
    """
    side = len(picture)
    span = 2.3 * np.abs(trees.nodes[0, :2]).max() + 0.2
    traces = [
        _outlined(_placed(trees, 1, 0) / side, "The root", style("classifier").colour, 2),
        *_filled([_placed(trees, 1, level) / side + [_PITCH, 0]], [_brightness(trees, 1, level)], back),
        _outlined(outlines(before) / span + [2 * _PITCH + 0.5, 0.5], "Upright", RULE, 4),
        _outlined(outlines(after) / span + [2 * _PITCH + 0.5, 0.5], "Turned", style("exact").colour, 1),
    ]
    tiles = {"The root": picture, f"Level {level}": np.full((1, 1), back), "Root's axes": np.full((1, 1), 248)}
    return _tiles(traces, list(tiles.values()), list(tiles), height=290)


def levels_figure(side: int, back: float, trees: Trees, depth: int) -> Figure:
    """The ellipses of the first picture, whose `side` is in pixels, at every level."""
    levels = range(1, depth + 1)
    placed = [_placed(trees, 0, each) / side + [(each - 1) * _PITCH, 0] for each in levels]
    traces = _filled(placed, [_brightness(trees, 0, each) for each in levels], back)
    return _tiles(traces, [np.full((1, 1), back)] * depth, [*map(str, levels)], height=160)


def gallery(groups: Mapping[tuple[str, str], Sequence[np.ndarray]]) -> Figure:
    """Small square pictures in one strip. They come by source and class, and the class stands over each group."""
    titles = ["" if place else name for (_, name), group in groups.items() for place in range(len(group))]
    return _tiles([], [picture for group in groups.values() for picture in group], titles, height=120)


def outlines(nodes: np.ndarray) -> np.ndarray:
    """[node, point, xy] round each ellipse, from a column for each node: its centre and its two half axes."""
    circle = _CIRCLE[:: 1 if nodes.shape[1] <= 32 else 2, None]
    return nodes[0:2].T[:, None] + nodes[2:4].T[:, None] * circle.real + nodes[4:6].T[:, None] * circle.imag


def _placed(trees: Trees, picture: int, level: int) -> np.ndarray:
    """`outlines` in the picture, measured in pixels from its corner."""
    return outlines(np.hstack(trees.ellipses(picture, level)[:3]).T) + 0.5


def _brightness(trees: Trees, picture: int, level: int) -> np.ndarray:
    return trees.ellipses(picture, level)[3] / trees.nodes[picture, 6].max()


def _outlined(shapes: Sequence[np.ndarray] | np.ndarray, name: str, colour: str, width: float) -> Json:
    x, y = np.vstack([part for shape in shapes for part in (shape, [np.nan, np.nan])]).round(4).T
    pen = {"color": colour, "width": width, "shape": "spline"}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": pen, "hoverinfo": "skip"}


def _filled(levels: Sequence[np.ndarray], brightness: Sequence[np.ndarray], back: float) -> list[Json]:
    """Ellipses that stand out from the background as their parts of the object do, with a trace for each shade."""
    shapes = [shape for level in levels for shape in level]
    shades = np.ceil(_SHADES * np.concatenate(brightness))
    traces = []
    for shade in np.unique(shades):
        tone = round(back + ((0 if back > 127 else 255) - back) * min(shade / _SHADES, 1))
        trace = _outlined([shapes[at] for at in np.flatnonzero(shades == shade)], "Ellipses", "#8885", 0.5)
        traces.append(trace | {"fill": "toself", "fillcolor": f"rgb({tone},{tone},{tone})"})
    return traces


def _tiles(traces: list[Json], pictures: Sequence[np.ndarray], titles: Sequence[str], height: int) -> Figure:
    """Traces over a row of pictures. y runs downwards, as in a picture."""
    lefts = _PITCH * np.arange(len(titles))
    placed = {"xref": "x", "yref": "y", "layer": "below", "y": 0, "sizex": 1, "sizey": 1}
    images = [placed | {"source": _png(tones), "x": left} for left, tones in zip(lefts, pictures, strict=True)]
    edge = {"type": "rect", "y0": 0, "y1": 1, "line": {"color": RULE, "width": 1}}
    edges = [edge | {"x0": left, "x1": left + 1} for left in lefts]
    x = {"visible": False, "range": [-0.01, lefts[-1] + 1.01], "constrain": "domain"}
    y = {"visible": False, "range": [1.01, -0.01], "scaleanchor": "x", "constrain": "domain"}
    layout: Json = {"shapes": edges, "images": images, "margin": {"l": 4, "r": 4, "t": 26, "b": 4}, "showlegend": False}
    return figure(
        [*traces, marks.words(lefts, 0 * lefts, titles, "top right")], x, y, height=height, wide=True, **layout
    )


def _png(tones: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(tones.astype(np.uint8)).save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
