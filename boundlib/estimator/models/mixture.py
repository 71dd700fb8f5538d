"""Each class as a mixture of Gaussian or Student blobs, and the subspace in which such blobs lie apart."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from boundlib.estimator.models.linear import Linear, discriminants, projection

_TAILS = np.array([2.0, 3, 4, 6, 9, 15, 30, 1000])


def _distances(points: np.ndarray, mean: np.ndarray, whitener: np.ndarray) -> np.ndarray:
    """Squared Mahalanobis distances of points [column, row]."""
    white = whitener @ points
    white -= (whitener @ mean)[:, None]
    return np.einsum("ij,ij->j", white, white)


def _moments(points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean, and the weighted scatter about it."""
    mean = points @ weights / (weights.sum() + 1e-9)
    centred = points - mean[:, None]
    return mean, centred * weights @ centred.T


def _em(points: np.ndarray, shares: np.ndarray, anchor: np.ndarray, pull: float, steps: int) -> float:
    """EM on the responsibilities [blob, row], in place. Each covariance gets `pull` made-up rows from `anchor`.

    A Gaussian's moments and its log-density are both linear in the products of columns, so a step is two products.
    """
    columns, rows = points.shape
    padded = np.vstack([points - points.mean(1, keepdims=True), np.ones(rows)])
    first, second = np.triu_indices(columns + 1)
    products = padded[first] * padded[second]
    sums = np.empty((len(shares), columns + 1, columns + 1))
    likelihood = -np.inf
    for _ in range(steps):
        sums[:, first, second] = sums[:, second, first] = shares @ products.T
        sizes = sums[:, -1:, -1:] + 1e-9
        means = sums[:, :-1, -1:] / sizes
        covariances = (sums[:, :-1, :-1] - means * sums[:, -1:, :-1] + pull * anchor) / (sizes + pull)
        lowers = np.linalg.cholesky(covariances)
        whiteners = np.linalg.inv(lowers)
        whiteners = np.concatenate([whiteners, -whiteners @ means], 2)
        forms = (whiteners.mT @ whiteners)[:, first, second] * np.where(first == second, -0.5, -1)
        forms[:, -1] += np.log(sizes.ravel() / rows) - np.log(np.einsum("kii->ki", lowers)).sum(1)
        logs = forms @ products
        top = logs.max(0)
        np.exp(np.maximum(logs - top, -40), out=shares)
        total = shares.sum(0)
        shares /= total
        before, likelihood = likelihood, top.sum() + np.log(total).sum()
        if abs(likelihood - before) < 0.1 + 2e-4 * rows:
            break
    return likelihood


def _split_class(points: np.ndarray, most: int) -> np.ndarray:
    """Responsibilities [blob, row]: split one blob after another for as long as the likelihood pays for it."""
    columns, rows = points.shape
    shares = np.ones((1, rows))
    price = 1.5 * (columns + 1 + columns * (columns + 1) / 2) / 2 + 6
    if most == 1 or rows < 4 * (columns + 2):
        return shares
    anchor = np.atleast_2d(np.cov(points)) * 0.3 + 1e-3 * np.eye(columns)
    best = _em(points, shares, anchor, 2.0, 1)
    while len(shares) < most:
        trials = sorted((trial for k in range(len(shares)) for trial in _halves(points, shares, k)), key=lambda t: t[0])
        for _, trial in trials[:2]:
            likelihood = _em(points, trial, anchor, 2.0, 30)
            if likelihood > best + price and trial.sum(1).min() > columns + 2:
                best, shares = likelihood, trial
                break
        else:
            break
    return shares


def _halves(points: np.ndarray, shares: np.ndarray, k: int) -> list[tuple[float, np.ndarray]]:
    """Blob k cut across its longest axis, ranked by how two-humped it is there (Pearson's kurtosis − skewness²)."""
    size = shares[k].sum()
    if size < 2 * (len(points) + 2):
        return []
    mean, scatter = _moments(points, shares[k])
    values, vectors = np.linalg.eigh(scatter / size)
    along = vectors[:, -3:].T @ (points - mean[:, None]) / np.sqrt(np.maximum(values[-3:, None], 1e-9))
    square = along * along
    humps = ((square * square) @ shares[k] / size - ((square * along) @ shares[k] / size) ** 2 - 3) * np.sqrt(size)
    humps[-1] -= 5  # in doubt, the longest axis
    side = along[humps.argmin()] > 0
    return [(humps.min(), np.vstack([shares[:k], shares[k + 1 :], shares[k] * side, shares[k] * ~side]))]


@dataclass(frozen=True)
class Mixture:
    owners: np.ndarray
    means: np.ndarray
    whiteners: np.ndarray
    offsets: np.ndarray
    tail: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        points = np.ascontiguousarray(x.T, float)
        distances = np.array([_distances(points, *blob) for blob in zip(self.means, self.whiteners, strict=True)])
        logs = self.offsets[:, None] - (self.tail + len(points)) / 2 * np.log1p(distances / self.tail)
        top = logs.max(0)
        starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        return np.log(np.add.reduceat(np.exp(np.maximum(logs - top, -200)), starts)).T


def _by_class(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return [np.ascontiguousarray(x[y == label].T, float) for label in range(y.max() + 1)]


def _best_tail(distances: np.ndarray, columns: int) -> float:
    """The Student degrees of freedom that fit these squared distances best, allowing each its own scale."""
    tails = _TAILS[:, None]
    scales = np.ones_like(tails)
    for _ in range(5):
        scales = ((tails + columns) * distances / (tails + distances / scales)).mean(1, keepdims=True) / columns + 1e-9
    logs = gammaln((tails + columns) / 2) - gammaln(tails / 2) - columns / 2 * np.log(tails * scales)
    return float(_TAILS[((logs - (tails + columns) / 2 * np.log1p(distances / scales / tails)).mean(1)).argmax()])


def _pooled_towards(scatters: np.ndarray, sizes: np.ndarray, blend: float | None) -> np.ndarray:
    """Covariances moved towards their mean: by `blend`, or by as much as they differ only through sampling."""
    columns = scatters.shape[1]
    pooled = scatters.sum(0) / sizes.sum()
    pooled += (1e-4 + 0.1 * columns / sizes.sum()) * np.trace(pooled) / columns * np.eye(columns) + 1e-6 * np.eye(
        columns
    )
    own = scatters / np.maximum(sizes, 1e-9)[:, None, None]
    if blend is not None:
        return (1 - blend) * own + blend * pooled
    ratios = np.linalg.solve(pooled, own) - np.eye(columns)
    apart = np.einsum("kij,kji->k", ratios, ratios) / (columns * (columns + 1))
    real = max((apart @ sizes - (len(sizes) - 1)) / sizes.sum(), 1e-6)
    pull = 1 / real + 1
    return (scatters + pull * pooled) / (sizes + pull)[:, None, None]


def fit_mixture(
    x: np.ndarray, y: np.ndarray, rng: np.random.Generator, blobs: int = 1, blend: float | None = None
) -> Mixture:
    """Up to `blobs` blobs a class, with covariances that borrow from each other and tails as heavy as the data's."""
    columns, classes = x.shape[1], _by_class(x, y)
    shares = [_split_class(points, blobs) for points in classes]
    owners = np.repeat(np.arange(len(classes)), [len(each) for each in shares])
    members = [
        (classes[owner], share) for owner, share in zip(owners, [s for each in shares for s in each], strict=True)
    ]
    damping, tail = [np.ones(len(share)) for _, share in members], 0.0
    for step in range(6):
        sizes = np.array([share.sum() for _, share in members])
        moments = [_moments(points, share * damp) for (points, share), damp in zip(members, damping, strict=True)]
        means, scatters = (np.array(part) for part in zip(*moments, strict=True))
        lowers = np.linalg.cholesky(_pooled_towards(scatters, np.maximum(sizes - 1, 0.01), blend))
        whiteners = np.linalg.inv(lowers)
        offsets = np.log(sizes / len(y) + 1e-12) - np.log(np.einsum("kii->ki", lowers)).sum(1)
        distances = [_distances(points, means[k], whiteners[k]) for k, (points, _) in enumerate(members)]
        if step < 2:
            weights = np.concatenate([share for _, share in members])
            picked = rng.choice(len(weights), 500, p=weights / weights.sum())
            tail = _best_tail(np.concatenate(distances)[picked], columns)
        if tail > 100 and blobs == 1:
            break
        damping = [(tail + columns) / (tail + each) for each in distances]
        mean_damping = sum(damp @ share for damp, (_, share) in zip(damping, members, strict=True)) / len(y)
        damping = [damp / mean_damping for damp in damping]
        for owner in np.flatnonzero(np.bincount(owners) > 1):
            mine = np.flatnonzero(owners == owner)
            logs = np.array([offsets[k] - (tail + columns) / 2 * np.log1p(distances[k] / tail) for k in mine])
            odds = np.exp(np.maximum(logs - logs.max(0), -30))
            for k, share in zip(mine, odds / odds.sum(0), strict=True):
                members[k] = classes[owner], share
    return Mixture(owners, means, whiteners, offsets, tail)


def subspace(x: np.ndarray, y: np.ndarray, rng: np.random.Generator, most: int = 20) -> Linear:
    """The few directions that carry the classes: Fisher's, found again between the blobs that each class shows."""
    blobs, width = y, 0
    for step in range(3):
        directions, _, signal = discriminants(x, blobs)
        width = int(np.clip((signal > 0.3).sum(), min(2, len(signal)), most))
        onto = projection(x, directions[:, : width + (step < 2)])
        if step == 2:
            break
        split = np.empty_like(y)
        for label, points in enumerate(_by_class(onto(x), y)):
            split[y == label] = 8 * label + _split_class(points, 6).argmax(0)
        blobs = np.unique(split, return_inverse=True)[1]
        if blobs.max() == y.max():
            return projection(x, directions[:, :width])
    return onto
