"""The ellipse trees and their distances in plain NumPy: the slow, obvious twin that the kernels are held against."""

import numpy as np


def tree(pixels: np.ndarray, depth: int) -> np.ndarray:
    """[number, node], from rows x, y and weight."""
    points, weight = pixels[:2].T.astype(float), pixels[2].astype(float)
    centre = np.average(points, axis=0, weights=weight)
    (xx, xy), (_, yy) = spread = np.cov(points.T, aweights=weight, ddof=0) + np.eye(2) / 12
    angle = np.arctan2(2 * xy, xx - yy) / 2
    points = (points - centre) @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    nodes = np.empty((7, 2 ** (depth + 1) - 1))

    def grow(node: int, level: int, low: np.ndarray, high: np.ndarray, weight: np.ndarray) -> None:
        """`low` and `high` are the corners of what is left of each pixel."""
        inside = (high > low).all(1)
        low, high, weight = low[inside], high[inside], weight[inside]
        middle, mass = (low + high) / 2, weight * (high - low).prod(1)
        centre = np.average(middle, axis=0, weights=mass)
        own = np.diag(np.average((high - low) ** 2 / 12, axis=0, weights=mass))
        values, vectors = np.linalg.eigh((middle - centre).T * mass @ (middle - centre) / mass.sum() + own)
        axes = vectors * 2 * np.sqrt(values) @ vectors.T
        nodes[:, node] = *centre, *axes.ravel(), np.average(weight, weights=mass)
        if level < depth:
            across = np.arange(2) == level % 2
            grow(2 * node + 1, level + 1, low, np.minimum(high, np.where(across, centre, np.inf)), weight)
            grow(2 * node + 2, level + 1, np.maximum(low, np.where(across, centre, -np.inf)), high, weight)

    grow(0, 0, points - 0.5, points + 0.5, weight)
    nodes[:6] /= 2 * np.sqrt(np.linalg.eigvalsh(spread).max())
    nodes[6] /= nodes[6, 0]
    return nodes


def distances(trees: np.ndarray, p: float) -> np.ndarray:
    """[object, centre], from a stack of trees."""
    level = np.floor(np.log2(np.arange(trees.shape[2]) + 1)).astype(int)
    mirror = 3 * 2**level - 3 - np.arange(trees.shape[2])
    result = np.empty((len(trees), len(trees)))
    for column, centre in enumerate(trees.astype(float)):
        both = []
        for way in centre, centre[:, mirror] * np.c_[[-1, -1, 1, 1, 1, 1, 1]]:
            gaps = np.abs(trees - way) ** p @ (level / 2.0**level)
            both.append(np.c_[gaps[:, :2].sum(1), gaps[:, 2:6].sum(1), gaps[:, 6]])
        terms = np.where(both[0][:, :1] <= both[1][:, :1], *both)
        result[:, column] = (terms / terms.mean(0)).sum(1) ** (1 / p)
    return result
