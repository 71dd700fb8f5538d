"""Pictures as a few blocks of numbers, for the estimator. No label is used, and the cost is linear in the pictures.

Each block sees what another misses. Trees ignore position, size and rotation, and fail under hard lighting;
gradients and texture ignore lighting, and need the objects to be framed alike.
"""

from typing import Any

import numpy as np
from PIL import Image
from skimage.feature import hog, local_binary_pattern
from sklearn.utils.extmath import randomized_svd

from boundlib.data.dataset import Progress
from boundlib.data.pictures import as_pictures, in_threads
from boundlib.sources.trees import Trees, ellipse_trees

_SIDE = 64  # pictures are brought to a square of at most this side
_TREE_DEPTH = 6  # below this, nodes of like objects no longer match one to one
_COLUMNS = 192  # the most principal components that a block keeps
_SAMPLE = 1000  # pictures that those components are found from


def picture_features(source: Any, progress: Progress | None = None) -> dict[str, np.ndarray]:
    """Named float32 blocks with a row for each picture: "trees", "gradients", "texture" and "tones"."""
    pictures = as_pictures(source)
    trees = ellipse_trees(
        pictures, _TREE_DEPTH, progress=progress and (lambda share, doing: progress(share / 4, doing))
    )
    typical = np.median([np.sqrt(picture.size) for picture in pictures])
    side = int(np.clip(8 * np.ceil(typical / 8), 16, _SIDE))
    report = progress and (lambda share, doing: progress((1 + 3 * share) / 4, doing))
    described = in_threads(lambda picture: _describe(picture, side), pictures, report, "Describing pictures")
    gradients, texture, tones = zip(*described, strict=True)
    blocks = {
        "trees": _tree_features(trees),
        "gradients": np.array(gradients),
        "texture": np.array(texture),
        "tones": np.hstack([tones, pictures.tints]),
    }
    return {name: _reduced(block) for name, block in blocks.items()}


def _tree_features(trees: Trees) -> np.ndarray:
    """Every node's numbers, once each root has been given one of its two directions."""
    angles = trees.roots[:, 2]
    usual = np.exp(2j * angles).mean()
    if abs(usual) > 0.3:  # the objects mostly lie one way, so keep them that way up
        backward = np.cos(angles - np.angle(usual) / 2) < 0
    else:
        backward = (trees.nodes[:, 0, 2**trees.depth - 1 :] ** 3).sum(1) < 0
    nodes = trees.nodes.copy()
    nodes[backward] = trees.turned(backward)
    terms = nodes[:, :2], nodes[:, [2, 3, 5]], nodes[:, 6:]
    return np.hstack([term.reshape(len(term), -1) / max(np.sqrt(term.var(0).sum()), 1e-3) for term in terms])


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


def _reduced(block: np.ndarray) -> np.ndarray:
    """The leading principal components: few enough beside the rows that each is a direction and not one picture."""
    block = block.astype(np.float32, copy=False)
    sample = block[np.random.default_rng(0).permutation(len(block))[:_SAMPLE]]
    mean = sample.mean(0)
    count = int(np.clip(len(block) // 4, 8, _COLUMNS))
    _, sizes, components = randomized_svd(sample - mean, count, n_iter=2, random_state=0)
    return (block - mean) @ components[: max(np.sum(sizes > 1e-4 * sizes[0]), 1)].T
