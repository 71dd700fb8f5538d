"""Trees of elliptic primitives, and the L_p distance between them.

A node is the moment ellipse of a rectangle of the object, in the root's axes. It is cut through its centre, across
the root's long and short axes in turn. A pixel is a unit square, and a cut shares it between the two sides, so a
tree varies continuously with its picture and has every node.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.data.pictures import as_pictures, in_threads
from boundlib.errors import InputError
from boundlib.jit import kernel
from boundlib.pictures.objects import object_pixels

_MOST_NODES = 50_000_000  # of all the trees together: 1.4 GB
_ROUNDING = 1e-5  # a term whose typical difference is less than this is zero but for rounding
_TERMS = (0, 2, 6, 7)  # where the centre, the semi-axes and the brightness lie among a node's numbers


@dataclass(frozen=True, eq=False, repr=False)
class Trees:
    """A tree for each picture. Node n has the children 2n + 1 and 2n + 2."""

    nodes: np.ndarray
    """[picture, number, node]: the centre r, conjugate semi-axes u and v, and brightness z, relative to the root."""
    roots: np.ndarray
    """[picture]: the root's x and y in pixels, the angle of its long axis, and its long semi-axis in pixels."""

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def depth(self) -> int:
        return self.nodes.shape[2].bit_length() - 1

    def __repr__(self) -> str:
        return f"{len(self):,} trees of ellipses, to level {self.depth}"

    def turned(self, rows: Any) -> np.ndarray:
        """The nodes of these trees if the root pointed the other way: each level is reversed, and r changes sign."""
        order = np.concatenate([np.arange(2**level - 1, 2 ** (level + 1) - 1)[::-1] for level in range(self.depth + 1)])
        nodes = self.nodes[rows].take(order, axis=-1)
        nodes[..., :2, :] *= -1
        return nodes

    def ellipses(self, picture: int, level: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """r, u and v of one level as rows of (x, y) in the picture's pixels, and z. An outline is r + u cos + v sin."""
        x, y, angle, size = self.roots[picture]
        to_pixels = size * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        nodes = self.nodes[picture, :, 2**level - 1 : 2 ** (level + 1) - 1].T
        return nodes[:, 0:2] @ to_pixels + (x, y), nodes[:, 2:4] @ to_pixels, nodes[:, 4:6] @ to_pixels, nodes[:, 6]

    def distances(
        self, p: float = 2, objects: Any = slice(None), centres: Any = slice(None), typical: Any = slice(None)
    ) -> np.ndarray:
        """[object, centre]: d(x, x̂) = (Σ_k ρ_k(x, x̂) / mean of ρ_k(·, x̂) over the `typical` pictures)^(1/p).

        ρ_k is Σ l 2^−l |difference|^p over the nodes, of level l, for k the centres, the semi-axes and the brightness.
        Of the two ways that x̂'s root can point, the one that brings the nodes' centres nearer is taken.
        """
        if not 1 <= p < np.inf:
            raise InputError(f"p must be a finite number, 1 or more, not {p}")
        objects, centres, typical = (np.arange(len(self))[rows] for rows in (objects, centres, typical))
        needed = np.union1d(objects, typical)
        wanted, averaged = np.searchsorted(needed, objects), np.searchsorted(needed, typical)
        levels = np.log2(np.arange(self.nodes.shape[2]) + 1).astype(int)
        weights = (levels / 2.0**levels / (levels / 2.0**levels).sum()).astype(np.float32)

        def columns(rows: np.ndarray) -> np.ndarray:
            norms = _norms(self.nodes, needed, self.nodes[rows], self.turned(rows), weights, float(p))
            means = _norm(norms[:, averaged], p, axis=1) / len(averaged) ** (1 / p)
            return _norm(norms[:, wanted] / np.where(means > _ROUNDING, means, np.inf)[:, None], p, axis=0)

        result = np.empty((len(objects), len(centres)))
        parts = [slice(start, start + 8) for start in range(0, len(centres), 8)]
        for part, block in zip(parts, in_threads(lambda part: columns(centres[part]), parts, None, ""), strict=True):
            result[:, part] = block
        return result


def ellipse_trees(images: Any, depth: int = 8, *, progress: Progress | None = None) -> Trees:
    """Describe each picture's object by a binary tree of ellipses.

    Parameters
    ----------
    images : sequence of arrays, or Pictures
        One object in each picture.
    depth : int
        The last level of each tree. Past 8, it stops before nodes outnumber pixels.
    progress : callable, optional
        Called with the share done and a text. It cancels the work by raising.

    Returns
    -------
    Trees
        Their `nodes` and `roots`, with `ellipses` and `distances`.

    Examples
    --------
    >>> import boundlib as bl
    >>> import numpy as np
    >>> bar = np.pad(np.ones((4, 12)), 6)
    >>> bl.ellipse_trees([bar, bar.T], depth=3)
    2 trees of ellipses, to level 3
    """
    pictures = as_pictures(images)
    if depth < 1 or depth != int(depth):
        raise InputError(f"depth must be a whole number, 1 or more, not {depth}")
    depth = int(depth)
    if depth > 8:
        depth = min(depth, max(8, max(picture.size for picture in pictures).bit_length() - 1))
    if len(pictures) * 2 ** (depth + 1) > _MOST_NODES:
        raise InputError(f"{len(pictures):,} trees to level {depth} pass {_MOST_NODES:,} nodes; lower the depth")
    nodes, roots = np.empty((len(pictures), 7, 2 ** (depth + 1) - 1), np.float32), np.empty((len(pictures), 4))

    def grow(row: int) -> None:
        pixels = object_pixels(pictures[row])
        if not pixels.size:
            raise InputError(f"{pictures.names[row]} is blank, so it has no tree; leave it out")
        roots[row] = _tree(pixels, depth, nodes[row])

    list(in_threads(grow, range(len(pictures)), progress, "Fitting ellipses"))
    return Trees(nodes, roots)


def tree_distances(images: Any, p: float = 2, depth: int = 8) -> np.ndarray:
    """The L_p distances [object, centre] between pictures' trees; see `Trees.distances`. They are not symmetric.

    They do not depend on an object's position, rotation, size or brightness, nor on whether it is dark or light.

    Parameters
    ----------
    images : sequence of arrays, or Pictures
        One object in each picture.
    p : float
        The power of the L_p distance, 1 or more.
    depth : int
        The last level of each tree. Past 8, it stops before nodes outnumber pixels.

    Returns
    -------
    numpy.ndarray
        A square matrix [object, centre].

    Examples
    --------
    >>> import boundlib as bl
    >>> import numpy as np
    >>> bar = np.pad(np.ones((4, 12)), 6)
    >>> distances = bl.tree_distances([bar, bar.T, np.pad(np.tri(12), 6)], depth=3)
    >>> bool(distances[0, 1] < distances[0, 2] / 100)  # a turned bar is still a bar
    True
    """
    return ellipse_trees(images, depth).distances(p)


def _norm(values: np.ndarray, p: float, axis: int) -> np.ndarray:
    """(Σ values^p)^(1/p), without overflow at large p."""
    top = np.maximum(values.max(axis, keepdims=True), 1e-300)
    return np.linalg.norm(values / top, p, axis) * top.squeeze(axis)


@kernel()
def _tree(pixels: np.ndarray, depth: int, nodes: np.ndarray) -> tuple[float, float, float, float]:
    """Fill `nodes` from the rows x, y and weight of an object's pixels, and return the root."""
    total = _moments(pixels, pixels.shape[1], -np.inf, np.inf, -np.inf, np.inf)
    x, y, xx, xy, yy = _central(total)
    angle = 0.5 * math.atan2(2 * xy, xx - yy)
    size = 2 * math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy))

    # Depth first. Each level holds the pixels that touch the node being visited there, and its rectangle.
    held = np.empty((depth + 1, 3, pixels.shape[1]), np.float32)
    counts = np.full(depth + 1, pixels.shape[1])
    boxes = np.empty((depth + 1, 4))  # left, right, top, bottom
    cuts = np.zeros(depth + 1)
    cos, sin = math.cos(angle), math.sin(angle)
    for i in range(pixels.shape[1]):
        held[0, 0, i] = (pixels[0, i] - x) * cos + (pixels[1, i] - y) * sin
        held[0, 1, i] = (pixels[1, i] - y) * cos - (pixels[0, i] - x) * sin
        held[0, 2, i] = pixels[2, i]
    boxes[0, 0], boxes[0, 1], boxes[0, 2], boxes[0, 3] = -np.inf, np.inf, -np.inf, np.inf
    sums = np.zeros((nodes.shape[1], 7))
    leaves = 2**depth
    for leaf in range(leaves):
        for level in range(1, depth + 1):
            if leaf % 2 ** (depth - level):
                continue  # still below the same node of this level
            axis, side = (level - 1) % 2, (leaf >> (depth - level)) & 1
            for edge in range(4):
                boxes[level, edge] = cuts[level - 1] if edge == 2 * axis + 1 - side else boxes[level - 1, edge]
            counts[level] = _keep(held[level - 1], counts[level - 1], axis, cuts[level - 1], 2 * side - 1, held[level])
            left, right, top, bottom = boxes[level]
            if level < depth:
                cuts[level] = _centre(held[level], counts[level], level % 2, left, right, top, bottom)
            else:
                for k, moment in enumerate(_moments(held[level], counts[level], left, right, top, bottom)):
                    sums[leaves - 1 + leaf, k] = moment
    for node in range(leaves - 2, -1, -1):
        for k in range(7):
            sums[node, k] = sums[2 * node + 1, k] + sums[2 * node + 2, k]

    for node in range(len(sums)):
        rx, ry, xx, xy, yy = _central(sums[node])
        # u and v are the columns of twice the covariance's square root: unlike principal axes, they never jump.
        det = math.sqrt(max(xx * yy - xy * xy, 0.0))
        scale = 2 / (size * math.sqrt(max(xx + yy + 2 * det, 1e-30)))
        nodes[0, node], nodes[1, node] = rx / size, ry / size
        nodes[2, node], nodes[3, node] = (xx + det) * scale, xy * scale
        nodes[4, node], nodes[5, node] = xy * scale, (yy + det) * scale
        nodes[6, node] = sums[node, 6] / sums[node, 0] / (sums[0, 6] / sums[0, 0])
    return x, y, angle, size


@kernel()
def _keep(pixels: np.ndarray, count: int, axis: int, cut: float, sign: int, kept: np.ndarray) -> int:
    """Copy the pixels that reach to one side of a cut, and count them."""
    filled = 0
    for i in range(count):
        kept[0, filled], kept[1, filled], kept[2, filled] = pixels[0, i], pixels[1, i], pixels[2, i]
        filled += sign * (pixels[axis, i] - cut) > -0.5
    return filled


@kernel(inline="always")
def _clipped(middle: float, low: float, high: float) -> tuple[float, float]:
    """The middle and the length of the part of a pixel's side that lies between two cuts."""
    start, end = max(middle - 0.5, low), min(middle + 0.5, high)
    return (start + end) / 2, end - start


@kernel(fastmath={"reassoc", "nsz", "nnan", "contract"})
def _centre(pixels: np.ndarray, count: int, axis: int, left: float, right: float, top: float, bottom: float) -> float:
    mass = moment = 0.0
    for i in range(count):
        (x, width), (y, height) = _clipped(pixels[0, i], left, right), _clipped(pixels[1, i], top, bottom)
        part = pixels[2, i] * width * height
        mass += part
        moment += part * (y if axis else x)
    return moment / mass


@kernel(fastmath={"reassoc", "nsz", "nnan", "contract", "arcp"})
def _moments(pixels: np.ndarray, count: int, left: float, right: float, top: float, bottom: float) -> Any:
    """∫ w · (1, x, y, x², xy, y², w) over a rectangle, where w is the weight."""
    mass = mx = my = mxx = mxy = myy = mw = 0.0
    for i in range(count):
        (x, width), (y, height) = _clipped(pixels[0, i], left, right), _clipped(pixels[1, i], top, bottom)
        part = pixels[2, i] * width * height
        mass, mx, my, mw = mass + part, mx + part * x, my + part * y, mw + part * pixels[2, i]
        mxx += part * (x * x + width * width / 12)
        mxy += part * x * y
        myy += part * (y * y + height * height / 12)
    return mass, mx, my, mxx, mxy, myy, mw


@kernel()
def _central(sums: Any) -> tuple[float, float, float, float, float]:
    """The mean and the covariance, from `_moments`."""
    x, y = sums[1] / sums[0], sums[2] / sums[0]
    return x, y, sums[3] / sums[0] - x * x, sums[4] / sums[0] - x * y, sums[5] / sums[0] - y * y


@kernel()
def _norms(
    nodes: np.ndarray, rows: np.ndarray, centres: np.ndarray, turned: np.ndarray, weights: np.ndarray, p: float
) -> np.ndarray:
    """[term, object, centre]: ρ^(1/p)."""
    norms = np.empty((3, len(rows), len(centres)))
    for i in range(len(rows)):
        tree = nodes[rows[i]]
        for j in range(len(centres)):
            ahead, behind = _apart(tree, centres[j], 0, weights, p), _apart(tree, turned[j], 0, weights, p)
            centre = centres[j] if ahead <= behind else turned[j]
            norms[0, i, j] = min(ahead, behind)
            norms[1, i, j], norms[2, i, j] = _apart(tree, centre, 1, weights, p), _apart(tree, centre, 2, weights, p)
    return norms


@kernel(fastmath=True)
def _apart(a: np.ndarray, b: np.ndarray, term: int, weights: np.ndarray, p: float) -> Any:
    """The weighted L_p norm of the difference between two trees, in one term."""
    first, last = _TERMS[term], _TERMS[term + 1]
    total, top, power = np.float32(0), np.float32(1e-30), np.float32(p)
    if p == 1 or p == 2:
        for k in range(first, last):
            for node in range(len(weights)):
                gap = abs(a[k, node] - b[k, node])
                total += weights[node] * (gap if p == 1 else gap * gap)
        return total if p == 1 else math.sqrt(total)
    for k in range(first, last):  # other powers are taken of a share of the largest gap, so that none overflows
        for node in range(1, len(weights)):
            top = max(top, abs(a[k, node] - b[k, node]))
    for k in range(first, last):
        for node in range(1, len(weights)):
            total += weights[node] * min(abs(a[k, node] - b[k, node]) / top, np.float32(1)) ** power
    return top * total ** (1 / p)
