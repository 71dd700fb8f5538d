"""Pictures: how one becomes a tree of ellipses, and the paper's experiment on a set of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PIL import Image

from boundlib.data.dataset import Dataset, Distances, Progress
from boundlib.data.pictures import Pictures, as_pictures, is_pictures
from boundlib.pictures.objects import background_tone
from boundlib.pictures.paper import Experiment, paper_experiment
from boundlib.pictures.trees import ellipse_trees
from boundlib.plots.names import short
from boundlib.plots.pictures import gallery, level_figure, levels_figure
from boundlib.plots.style import Figure, percent
from boundlib.plots.view import View, prose, strong
from boundlib.theory.checks import whole_number
from boundlib.workers import part_of

DEPTH = 8
_FAINT = 20
"""A tone this near the background's, of 255, is not part of the object."""


def tree_view(
    picture: np.ndarray, level: int = 5, rotation: float = 0, *, notes: Sequence[str] = (), code: str = ""
) -> View:
    """A picture, turned by `rotation` degrees, beside its ellipses at one level, and its tree at every level."""
    level = whole_number(level, "level", 1, DEPTH)
    upright, back = _squared(picture)
    turned = np.asarray(upright.rotate(rotation, Image.Resampling.BICUBIC, fillcolor=round(back)))
    trees = ellipse_trees([np.asarray(upright), turned], DEPTH)
    nodes = slice(2**level - 1, 2 ** (level + 1) - 1)
    before = trees.nodes[0, :, nodes]
    after = min((trees.nodes[1, :, nodes], trees.turned(1)[:, nodes]), key=lambda each: _moved(before, each))
    effect = prose("Turn it: in the root's axes they stay where they are.")
    if rotation % 360:
        moved = strong(percent(_moved(before, after)), "exact")
        effect = prose("Turning it by {}° moves them off the grey ones by {} of its radius.", f"{rotation:g}", moved)
    figures = {
        "One level": level_figure(turned, back, trees, level, before, after),
        "Every level": levels_figure(len(turned), back, trees, DEPTH),
    }
    answer = prose("At level {} the object is {} ellipses. {}", level, strong(2**level), effect)
    return View(answer, figures, notes=notes, code=code)


def _squared(picture: np.ndarray, fit: bool = True) -> tuple[Image.Image, float]:
    """The picture on a square of its background, which if `fit` holds the object at any rotation; and that tone."""
    tones = np.asarray(picture, float)
    tones = ((tones - tones.min()) * (255 / (np.ptp(tones) or 1))).round().astype(np.uint8)
    back = background_tone(tones)
    height, width = tones.shape
    rows, columns = np.nonzero(np.abs(tones - back) > _FAINT)
    reach = np.hypot(rows - (height - 1) / 2, columns - (width - 1) / 2).max(initial=1)
    side = int(2 * reach) + 6 if fit else max(height, width)
    canvas = Image.new("L", (side, side), round(back))
    canvas.paste(Image.fromarray(tones), ((side - width) // 2, (side - height) // 2))
    canvas.thumbnail((400, 400) if fit else (128, 128))
    return canvas, back


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.hypot(*(before[:2] - after[:2])).mean())


def has_distances(source: object) -> bool:
    return isinstance(source, Distances) or is_pictures(source)


def pictures_of(data: Dataset) -> dict[str, Pictures]:
    return {name: as_pictures(source) for name, source in data.sources.items() if is_pictures(source)}


def experiments_on(data: Dataset, progress: Progress) -> list[Experiment]:
    """The paper's experiment at p = 1 and 2, on the sources that have distances."""
    sources = {name: source for name, source in data.sources.items() if has_distances(source)}
    first = paper_experiment(sources, data.labels, 1, progress=part_of(progress, 0, 0.8))
    progress(0.8, "Finding the centres at p = 2")
    return [first, first.redone(2)]


def samples_of(data: Dataset) -> dict[str, Figure]:
    """A few pictures of each of two classes, from the first two sources."""
    groups = {}
    for name, pictures in list(pictures_of(data).items())[:2]:
        codes, classes = pd.factorize(np.ravel(data.labels[name] if isinstance(data.labels, dict) else data.labels))
        for code in 0, 1:
            chosen = pictures[np.flatnonzero(codes == code)[:3]]
            groups[name, short(classes[code])] = [np.asarray(_squared(each, fit=False)[0]) for each in chosen]
    return {"Pictures of two classes": gallery(groups)} if groups else {}
