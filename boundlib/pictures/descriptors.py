"""Pictures as a few blocks of numbers, for the estimator. No label is used, and the cost is linear in the pictures.

Each block sees what another misses. Trees ignore position, size and rotation, and fail under hard lighting;
gradients and texture ignore lighting, and need the objects to be framed alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from skimage.feature import hog, local_binary_pattern
from sklearn.utils.extmath import randomized_svd

from boundlib.data.dataset import Progress
from boundlib.data.pictures import Pictures, as_pictures, in_threads
from boundlib.pictures.trees import Trees, ellipse_trees
from boundlib.workers import part_of, silent

_SIDE = 64  # pictures are brought to a square of at most this side
_TREE_DEPTH = 6  # below this, nodes of like objects no longer match one to one
_COLUMNS = 192  # the most principal components that a block keeps
_SAMPLE = 1000  # pictures that those components are found from


@dataclass(frozen=True, eq=False)
class Describer:
    """What was settled on one set of pictures. Called on others, it gives the same blocks for them."""

    side: int
    direction: float | None
    """The angle that roots are made to point towards; None where the objects lie every way."""
    projections: Mapping[str, tuple[np.ndarray, np.ndarray]]
    """For each block, the mean to take off and the matrix to multiply by."""

    def __call__(self, source: Any, progress: Progress = silent) -> dict[str, np.ndarray]:
        pictures = as_pictures(source)
        parts = []
        for start in range(0, len(pictures), _SAMPLE):  # the unreduced blocks are ten times the size
            some = pictures[start : start + _SAMPLE].made()
            report = part_of(progress, start / len(pictures), (start + len(some)) / len(pictures))
            parts.append(
                self.project(_blocks(some, ellipse_trees(some, _TREE_DEPTH), self.side, self.direction, report))
            )
        return {name: np.vstack([part[name] for part in parts]) for name in self.projections}

    def project(self, blocks: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: (blocks[name] - mean) @ matrix for name, (mean, matrix) in self.projections.items()}


def fit_describer(source: Any, progress: Progress = silent) -> tuple[Describer, dict[str, np.ndarray]]:
    """A `Describer`, and its float32 blocks for these pictures: "trees", "gradients", "texture" and "tones"."""
    pictures = as_pictures(source)
    order = np.random.default_rng(0).permutation(len(pictures))
    sample, rest = pictures[order[:_SAMPLE]].made(), pictures[order[_SAMPLE:]]
    done = len(sample) / len(pictures)
    trees = ellipse_trees(sample, _TREE_DEPTH, progress=part_of(progress, 0, done / 5))
    usual = np.exp(2j * trees.roots[:, 2]).mean()
    direction = float(np.angle(usual) / 2) if abs(usual) > 0.3 else None
    side = int(np.clip(8 * np.ceil(np.median([np.sqrt(picture.size) for picture in sample]) / 8), 16, _SIDE))
    raw = _blocks(sample, trees, side, direction, part_of(progress, done / 5, done))
    # The trees' centres, semi-axes and brightness count equally, as they do in the distance between trees.
    terms = np.split(raw["trees"].var(0), trees.nodes.shape[2] * np.array([2, 5]))
    scales = {"trees": np.concatenate([np.full_like(term, max(term.sum(), 1e-6) ** -0.5) for term in terms])}
    describer = Describer(side, direction, {name: _projection(raw[name], scales.get(name, 1.0)) for name in raw})
    parts = [describer.project(raw)] + ([describer(rest, part_of(progress, done, 1))] if len(rest) else [])
    return describer, {name: np.vstack([part[name] for part in parts])[order.argsort()] for name in raw}


def _blocks(
    pictures: Pictures, trees: Trees, side: int, direction: float | None, progress: Progress
) -> dict[str, np.ndarray]:
    if direction is None:  # point each root by the object's skewness
        backward = (trees.nodes[:, 0, 2**trees.depth - 1 :] ** 3).sum(1) < 0
    else:
        backward = np.cos(trees.roots[:, 2] - direction) < 0
    nodes = np.where(backward[:, None, None], trees.turned(slice(None)), trees.nodes)
    described = in_threads(lambda picture: _describe(picture, side), pictures, progress, "Describing pictures")
    gradients, texture, tones = zip(*described, strict=True)
    return {
        "trees": np.delete(nodes, 4, axis=1).reshape(len(nodes), -1),  # number 4 repeats number 3
        "gradients": np.array(gradients),
        "texture": np.array(texture),
        "tones": np.hstack([tones, pictures.tints]),
    }


def _describe(picture: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Histograms of oriented gradients, histograms of local binary patterns in a 4 × 4 grid, and a thumbnail."""
    white = np.iinfo(picture.dtype).max if picture.dtype in (np.uint8, np.uint16) else 1
    image = Image.fromarray(np.divide(picture, white, dtype=np.float32)).resize((side, side), Image.Resampling.BILINEAR)
    square = np.asarray(image)
    square = (square - square.min()) / (np.ptp(square) or 1)
    cell = max(side // 8, 4)
    gradients = hog(square, pixels_per_cell=(cell, cell), cells_per_block=(2, 2))
    patterns = local_binary_pattern((255 * square).round().astype(np.uint8), 8, 1, "nri_uniform").astype(int)
    quarter = np.arange(side) * 4 // side
    counts = np.bincount((patterns + 59 * (4 * quarter[:, None] + quarter)).ravel(), minlength=16 * 59)
    thumbnail = np.asarray(image.resize((16, 16), Image.Resampling.BOX))
    return gradients.astype(np.float32), np.sqrt(counts, dtype=np.float32), thumbnail.ravel()


def _projection(block: np.ndarray, scale: Any) -> tuple[np.ndarray, np.ndarray]:
    """Onto the leading principal components: few enough beside the rows that each is a direction, not one picture."""
    mean = block.mean(0)
    count = int(np.clip(len(block) // 4, 8, _COLUMNS))
    _, sizes, components = randomized_svd((block - mean) * scale, count, n_iter=2, random_state=0)
    return mean, (components[: max(np.sum(sizes > 1e-4 * sizes[0]), 1)] * scale).T
