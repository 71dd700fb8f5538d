"""Which directions carry the classes? The discriminant criteria of the class means and the spread within classes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import linalg, special
from scipy.spatial.distance import pdist
from sklearn.covariance import ledoit_wolf_shrinkage

from boundlib.companions.rows import labelled_rows, numeric_rows, principal_axes, standard_scale
from boundlib.errors import InputError
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number

MAX_DIMENSION = 5000


@dataclass(frozen=True, eq=False)
class Separability:
    """The roots Δ of |K − ΔR| = 0, where K is the covariance of the class means and R that within classes.

    `spectrum` holds all d roots, largest first; at most classes − 1 are positive. `directions[column, k]` gives
    discriminant feature k, which has unit variance within classes, and `centres[class, k]` are its class means.
    """

    spectrum: np.ndarray
    directions: np.ndarray
    centres: np.ndarray
    mean: np.ndarray
    prior: np.ndarray
    classes: tuple
    notes: tuple[str, ...]

    @property
    def trace(self) -> float:
        """tr(R⁻¹K) = Σ Δ."""
        return float(self.spectrum.sum())

    @property
    def determinant_ratio(self) -> float:
        """D = |K + R| / |R| = Π (1 + Δ). Its reciprocal is Wilks' lambda."""
        with np.errstate(over="ignore"):
            return float(np.prod(1 + self.spectrum))

    @property
    def evenness(self) -> float:
        """α = D^(1/d) / (1 + trace/d). A small α means that a few features carry the separation."""
        return float(np.exp(np.log1p(self.spectrum).mean()) / (1 + self.spectrum.mean()))

    @property
    def evenness_limits(self) -> tuple[float, float]:
        """α if one feature carried the whole trace, as it does for two classes, and α if all shared it equally."""
        return float((1 + self.trace) ** (1 / len(self.spectrum)) / (1 + self.spectrum.mean())), 1.0

    def closest_pairs(self, count: int = 10) -> pd.DataFrame:
        """The pairs of classes with the least 1 + xᵀR⁻¹x, where x is the difference of their means."""
        first, second = np.triu_indices(len(self.classes), 1)
        squared = pdist(self.centres, "sqeuclidean")
        order = np.argsort(squared, kind="stable")[:count]
        names = pd.Index(self.classes)
        return pd.DataFrame(
            {
                "class": names[first[order]],
                "other class": names[second[order]],
                "criterion": 1 + squared[order],
                "distance": np.sqrt(squared[order]),
            }
        )

    def transform(self, features: Any, count: int | None = None) -> np.ndarray:
        """The first `count` discriminant features of these rows; by default all that separate the classes."""
        rows = numeric_rows(features)
        if rows.shape[1] != len(self.mean):
            raise InputError(f"the rows have {rows.shape[1]} columns; give the {len(self.mean)} that were analysed")
        return (rows - self.mean) @ self.directions[:, : self._count(count)]

    def scores(self, discriminants: np.ndarray) -> np.ndarray:
        """ln P(class | first few discriminant features), up to a constant in each row, for Gaussian classes."""
        centres = self.centres[:, : discriminants.shape[1]]
        return discriminants @ centres.T - (centres**2).sum(axis=1) / 2 + np.log(self.prior)

    def channel(self, count: int | None = None, seed: int = 0) -> Channel:
        """The first `count` features, within the model of Gaussian classes with one covariance. It is sampled."""
        classes, width = self.centres.shape
        each = max(min(20_000, 2_000_000 // classes) // classes, 2)
        draws = np.repeat(self.centres, each, axis=0) + np.random.default_rng(seed).normal(size=(each * classes, width))
        posterior = special.softmax(self.scores(draws[:, : self._count(count)]), axis=1)
        return Channel(posterior, np.repeat(self.prior, each), classes=self.classes)

    def _count(self, count: int | None) -> int:
        most = self.directions.shape[1]
        return most if count is None else whole_number(count, "the number of discriminant features", 0, most)

    def __repr__(self) -> str:
        pair = self.closest_pairs(1)
        roots = ", ".join(f"{root:.4g}" for root in self.spectrum[: min(self.directions.shape[1], 6)])
        lines = [
            f"Separability of {len(self.classes)} classes in {len(self.spectrum)} dimensions",
            f"  largest roots      {roots}",
            f"  trace              {self.trace:.6g}",
            f"  determinant ratio  {self.determinant_ratio:.6g}",
            f"  evenness           {self.evenness:.4f} (limits {self.evenness_limits[0]:.4f} and 1)",
            f"  closest pair       {pair.iat[0, 0]} and {pair.iat[0, 1]}, {pair.iat[0, 3]:.3g} deviations apart",
        ]
        return "\n".join([*lines, *self.notes])


def separability(features: Any, labels: Any, *, shrinkage: float | Literal["auto"] | None = None) -> Separability:
    """The spectrum of Fisher's linear discriminants. K and R are weighted by class share, with divisor n.

    Constant and dependent columns add no dimension. If R is singular in what remains, as with more columns than rows,
    some roots are infinite. R is then replaced by (1 − s) R + s diag(K + R), with Ledoit and Wolf's s.

    Parameters
    ----------
    features : array-like or pandas.DataFrame
        Numbers without gaps, a row for each object.
    labels : array-like
        Each row's class.
    shrinkage : float or "auto", optional
        Shrink R whatever the data: by this s, or by Ledoit and Wolf's.

    Returns
    -------
    Separability
        The `spectrum`, its `trace` and `determinant_ratio`, and `transform` to the discriminant features.

    Examples
    --------
    >>> import boundlib as bl
    >>> from sklearn.datasets import load_iris
    >>> features, labels = load_iris(return_X_y=True)
    >>> round(bl.separability(features, labels).trace, 2)
    32.48
    """
    rows, codes, classes = labelled_rows(features, labels)
    if shrinkage not in (None, "auto") and (isinstance(shrinkage, str) or not 0 < shrinkage <= 1):
        raise InputError(f"the shrinkage is {shrinkage}; give a share above 0 and up to 1, 'auto' or None")
    if min(rows.shape) > MAX_DIMENSION:
        raise InputError(f"both the rows and the columns number over {MAX_DIMENSION:,}; pass fewer of either")
    mean, scale = standard_scale(rows)
    standard = (rows - mean) * scale
    axes = principal_axes(standard)
    spanned = standard @ axes
    prior = np.bincount(codes) / len(codes)
    means = pd.DataFrame(spanned, copy=False).groupby(codes).mean().to_numpy()
    total = np.einsum("ij,ij->j", spanned, spanned) / len(codes)
    spanned -= means[codes]
    within, size = spanned.T @ spanned / len(codes), len(total)

    notes = []
    if size < rows.shape[1]:
        notes.append(f"The {rows.shape[1]:,} columns span only {size:,} dimensions here, so d is {size:,}.")
    if shrinkage == "auto":
        shrinkage = _shrinkage(spanned)
    elif shrinkage is None and np.linalg.eigvalsh(within / np.sqrt(np.outer(total, total)))[0] < 1e-10:
        shrinkage = _shrinkage(spanned)
        notes.append(
            "In some direction no class has any spread, so the exact trace is infinite. "
            f"R is moved {100 * shrinkage:.3g} % of the way to the columns' variances. Few rows still inflate it."
        )
    if shrinkage:
        within = (1 - shrinkage) * within + shrinkage * np.eye(size)

    count = min(len(classes) - 1, size)
    roots, vectors = linalg.eigh(means.T * prior @ means, within, subset_by_index=(size - count, size - 1))
    vectors = (vectors * np.where(means[0] @ vectors > 0, -1, 1))[:, ::-1]  # the first class lies on the negative side
    spectrum = np.pad(roots[::-1].clip(0), (0, size - count))
    chance = size * (len(classes) - 1) / max(len(codes) - len(classes) - size - 1, 1)
    if not shrinkage and chance > spectrum.sum() / 5:
        notes.append(f"With so few rows, labels drawn at random would give a trace of about {chance:.2g}.")
    directions = scale[:, None] * (axes @ vectors)
    return Separability(spectrum, directions, means @ vectors, mean, prior, classes, tuple(notes))


def _shrinkage(residuals: np.ndarray) -> float:
    """Ledoit and Wolf's shrinkage for these residuals, kept above zero so that the result can be inverted."""
    return float(np.clip(ledoit_wolf_shrinkage(residuals, assume_centered=True), 1 / len(residuals), 1))
