"""Maximum likelihood for a mixture of Gaussians that share one covariance, by EM.

The rows are first whitened, so that their covariance is I. The shared covariance is then I − Σ p_j m_j m_jᵀ, fixed
by the weights and means, and Woodbury's identity reduces its inverse and determinant to a k × k matrix. A step of EM
costs O(n k d), in place of O(n k d²).
"""

from typing import NamedTuple

import numpy as np

from boundlib.jit import kernel

RIDGE = 1e-6  # keeps the likelihood finite where a column takes one value in each class
TRIAL_STEPS = 8


class Mixture(NamedTuple):
    """A fit: its log-likelihood over that of one Gaussian, and `posterior[class, row]`."""

    gain: float
    posterior: np.ndarray


class Sample:
    """Rows with a covariance of full rank, ready for fitting."""

    def __init__(self, rows: np.ndarray) -> None:
        self.raw = np.ascontiguousarray((rows - rows.mean(axis=0)).T)
        self.standard = self.raw / self.raw.std(axis=1, keepdims=True)
        self.white = np.linalg.inv(np.linalg.cholesky(self.standard @ self.standard.T / len(rows))) @ self.standard

    def fit(self, start: np.ndarray, steps: int = 60, tolerance: float = 0.01) -> Mixture:
        """Run EM from the posterior `start` until a step gains less than `tolerance` in log-likelihood."""
        posterior = np.array(start, dtype=float, order="C")
        return Mixture(_em(self.white, posterior, steps, tolerance), posterior)

    def search(self, starts: list[np.ndarray]) -> Mixture:
        """Give each start a few steps, and finish the most promising."""
        best = max((self.fit(start, TRIAL_STEPS) for start in starts), key=lambda mixture: mixture.gain)
        return self.fit(best.posterior)

    def grow(self, smaller: Mixture, rng: np.random.Generator) -> Mixture:
        """The best fit found with one more class: by splitting each class, and by starting afresh."""
        return self.search(self.splits(smaller.posterior) + self.fresh_starts(len(smaller.posterior) + 1, rng))

    def fresh_starts(self, count: int, rng: np.random.Generator) -> list[np.ndarray]:
        """k-means in three scalings, since each hides some kind of cluster that another shows."""
        return [_k_means(view, rng.random(count)) for view in (self.raw, self.standard, self.white)]

    def splits(self, posterior: np.ndarray) -> list[np.ndarray]:
        """Halve each class across its widest direction, and across the column in which it looks most two-humped."""
        _, covariance = moments(self.standard, posterior)
        sphered = np.linalg.inv(np.linalg.cholesky(covariance)) @ self.standard
        starts = []
        for index, share in enumerate(posterior):
            weights = (share + 1e-12) / (share + 1e-12).sum()
            spread = sphered - (sphered @ weights)[:, None]
            widest = np.linalg.eigh((spread * weights) @ spread.T)[1][:, -1] @ spread
            columns = self.standard - (self.standard @ weights)[:, None]
            squares = columns * columns
            variance = squares @ weights + RIDGE
            # Kurtosis less squared skewness is least, 1, for two points.
            humps = (squares * squares) @ weights / variance**2 - ((squares * columns) @ weights) ** 2 / variance**3
            # A lone class, once sphered, has no widest direction.
            for side in (columns[humps.argmin()] > 0, widest > 0)[: len(posterior)]:
                starts.append(np.vstack([np.delete(posterior, index, axis=0), share * side, share * ~side]))
        return starts

    def extend(self, partial: np.ndarray) -> np.ndarray:
        """A posterior for every row, from the fit to those rows whose column of `partial` is not zero."""
        known = partial.any(axis=0)
        centred = self.standard - self.standard[:, known].mean(axis=1, keepdims=True)
        means, covariance = moments(centred[:, known], partial[:, known])
        slopes = means @ np.linalg.pinv(covariance, hermitian=True)
        offsets = np.log(partial.sum(axis=1) + 1e-12) - (slopes * means).sum(axis=1) / 2
        posterior = np.empty(partial.shape)
        _normalise(slopes @ centred, offsets, posterior)
        return posterior

    def simulate(self, posterior: np.ndarray, rng: np.random.Generator) -> tuple["Sample", np.ndarray]:
        """As many new rows from the fitted mixture, and their classes as a posterior of zeros and ones."""
        means, covariance = moments(self.standard, posterior)
        count, size = posterior.shape
        classes = rng.choice(count, size, p=posterior.sum(axis=1) / posterior.sum())
        rows = means[classes] + rng.standard_normal((size, len(covariance))) @ np.linalg.cholesky(covariance).T
        return Sample(rows * self.raw.std(axis=1)), np.eye(count)[:, classes]


def moments(standard: np.ndarray, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class means and the shared covariance of `standard[column, row]`, whose columns have mean 0."""
    sizes = posterior.sum(axis=1, keepdims=True) + 1e-12
    means = posterior @ standard.T / sizes
    return means, ((1 + RIDGE) * standard @ standard.T - (sizes * means).T @ means) / standard.shape[1]


@kernel()
def _em(white: np.ndarray, posterior: np.ndarray, steps: int, tolerance: float) -> float:
    """Improve `posterior` in place, and return the log-likelihood over that of one Gaussian."""
    count, size = posterior.shape
    gain = -np.inf
    for _ in range(steps):
        means = posterior @ white.T
        prior = np.empty(count)
        for j in range(count):
            total = posterior[j].sum() + 1e-12
            prior[j] = total / size
            means[j] /= total
        gram = means @ means.T
        core = np.empty((count, count))
        for i in range(count):
            for j in range(count):
                core[i, j] = (1 + RIDGE) * (i == j) - gram[i, j] * prior[j]
        log_determinant = _invert(core)
        scores = (core @ means) @ white  # xᵀ Σ⁻¹ m_j
        offsets, trace = np.log(prior), 0.0
        for i in range(count):
            trace += core[i, i] - 1 / (1 + RIDGE)
            for j in range(count):
                offsets[i] -= core[i, j] * gram[j, i] / 2
        previous = gain
        gain = _normalise(scores, offsets, posterior) - size * (log_determinant - count * np.log1p(RIDGE) + trace) / 2
        if gain - previous < tolerance:
            break
    return gain


@kernel()
def _invert(matrix: np.ndarray) -> float:
    """Invert in place a matrix similar to a positive definite one, and return its log-determinant.

    LAPACK through numba takes several seconds longer to compile, and is slower at this size.
    """
    log_determinant = 0.0
    for i in range(len(matrix)):
        pivot, matrix[i, i] = matrix[i, i], 1.0
        log_determinant += np.log(pivot)
        for j in range(len(matrix)):
            matrix[i, j] /= pivot
        for other in range(len(matrix)):
            if other != i:
                factor, matrix[other, i] = matrix[other, i], 0.0
                for j in range(len(matrix)):
                    matrix[other, j] -= factor * matrix[i, j]
    return log_determinant


@kernel()
def _normalise(scores: np.ndarray, offsets: np.ndarray, posterior: np.ndarray) -> float:
    """Write the softmax of scores + offsets into `posterior`, and return the sum of the log normalisers."""
    count, size = scores.shape
    log_total, product = 0.0, 1.0
    for row in range(size):
        top, total = -np.inf, 0.0
        for j in range(count):
            top = max(top, scores[j, row] + offsets[j])
        for j in range(count):
            below = scores[j, row] + offsets[j] - top
            posterior[j, row] = 1.0 if below == 0 else np.exp(below) if below > -30 else 0.0
            total += posterior[j, row]
        for j in range(count):
            posterior[j, row] /= total
        log_total += top
        product *= total
        if product > 1e200:  # one logarithm serves hundreds of rows
            log_total, product = log_total + np.log(product), 1.0
    return log_total + np.log(product)


@kernel()
def _k_means(points: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """A rough k-means++ partition of `points[column, row]` as a hard posterior, seeded by a uniform draw per class.

    A test makes thousands of these, and scikit-learn's set-up alone would cost more than all the EM.
    """
    count, (columns, size) = len(draws), points.shape
    centres, labels, nearest = np.empty((count, columns)), np.zeros(size, np.int64), np.ones(size)
    members = np.zeros((count, size))
    for sweep in range(4):
        for j in range(count):
            if sweep == 0:
                seed, left = 0, draws[j] * nearest.sum() - nearest[0]
                while left > 0 and seed < size - 1:
                    seed += 1
                    left -= nearest[seed]
            distance = np.zeros(size)
            for column in range(columns):
                centre = points[column, seed] if sweep == 0 else centres[j, column]
                for row in range(size):
                    distance[row] += (points[column, row] - centre) ** 2
            for row in range(size):
                if j == 0 or distance[row] < nearest[row]:
                    labels[row], nearest[row] = j, distance[row]
        for j in range(count):
            for row in range(size):
                members[j, row] = labels[row] == j
        centres = members @ points.T
        for j in range(count):
            centres[j] /= max(members[j].sum(), 1.0)
    return members
