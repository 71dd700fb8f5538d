"""Views of the columns, learned from training rows, in which a model can see a pattern that it otherwise misses."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from boundlib.estimator.models import class_sums
from boundlib.estimator.models.linear import Linear, projection
from boundlib.estimator.models.network import fit_network


def _leading_axes(x: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The largest variances of centred rows, and their axes [axis, column]."""
    _, sizes, axes = randomized_svd(x, min(count, *x.shape), n_iter=2, random_state=rng.integers(2**31))
    return sizes**2 / len(x), axes


def components(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Linear:
    """Thirty principal components."""
    return projection(x, _leading_axes(x[:4000] - x[:4000].mean(0), 30, rng)[1].T)


@dataclass(frozen=True)
class Deflated:
    spread: np.ndarray
    axes: np.ndarray
    removed: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scaled = x / self.spread
        return scaled - (scaled @ self.axes.T * self.removed) @ self.axes


def without_factors(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Deflated:
    """Noise that many columns share is turned down to the level of each column's own, by factor analysis.

    A factor counts if its variance passes the Marchenko–Pastur edge.
    """
    residuals = (x - (class_sums(x, y) / np.bincount(y)[:, None].astype(np.float32))[y])[:4000]
    variance = np.square(residuals).mean(0) + np.float32(1e-6)
    spread, edge = np.sqrt(variance), (1 + np.sqrt(x.shape[1] / len(residuals))) ** 2
    for _ in range(3):
        used = spread
        sizes, axes = _leading_axes(residuals / used, 20, rng)
        shared = np.where(sizes > 1.1 * edge, sizes - 1, 0)
        spread = np.sqrt(np.maximum(variance - used**2 * (shared @ axes**2), 0.002 * variance))
    return Deflated(used, axes, 1 - 1 / np.sqrt(1 + shared))


@dataclass(frozen=True)
class Basis:
    columns: np.ndarray
    centres: np.ndarray
    widths: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.hstack([x, 2 * np.exp(-np.minimum(np.square((x[:, self.columns] - self.centres) / self.widths), 30))])


def bumps(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Basis:
    """Beside each column, bumps along it, so that a linear model becomes additive. Few values get a bump each."""
    parts = [np.empty((3, 0))]
    for column, values in enumerate(x[:5000].T):
        distinct = np.unique(values)
        if 2 < len(distinct) <= 16:
            centres, width = distinct, np.diff(distinct).min() / 2
        elif len(distinct) > 16:
            low, high = np.quantile(distinct, [0.02, 0.98])
            centres, width = np.linspace(low, high, 7), (high - low) / 6
        else:
            continue
        parts.append(np.array(np.broadcast_arrays(column, centres, 1.2 * width)))
    columns, centres, widths = np.hstack(parts).astype(np.float32)
    return Basis(columns.astype(int), centres, widths)


def stretched(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Linear:
    """The directions that a network leans on, stretched, and the others shrunk; then the same again."""
    x, y = x[:4000], np.unique(y[:4000], return_inverse=True)[1]
    view = projection(x, np.eye(x.shape[1], dtype=np.float32))
    for _ in range(2):
        network = fit_network(view(x), y, rng, decay=4, lasso=0, epochs=40)
        axes, sizes, _ = np.linalg.svd(view.weights @ network.first_layer, full_matrices=False)
        weights = (sizes[:12] / (sizes[0] + 1e-12)) ** 2
        view = projection(x, axes[:, :12] * weights)
        view = Linear(*(part * np.float32(1.5 * np.sqrt((weights**2).mean())) for part in (view.weights, view.offset)))
    return view
