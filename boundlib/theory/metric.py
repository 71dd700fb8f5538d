"""The paper's model of a source, from the distances between its objects.

    (15)  P(x | class i) ∝ exp(−v_i d^p(x, x_i)), over the objects of the data set
    (16)  the centre x_i is the member of class i with the least Σ d^p from the others
    (17)  v_i = ln((1 + α)/(1 − α)) / (μ_i^p ((1 + α)^p − (1 − α)^p))

μ_i and σ_i are the mean and deviation of d(x, x_i) in the class, and at step s, 1 − α = (1 − σ_i/μ_i) 4^−s.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from boundlib.theory.bounds import phi
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number

Between = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given the positions of some objects and of some centres, their distances [object, centre]."""

MOST_STEPS = 2000
_CANDIDATES = 500  # in a larger class, the centre is the best of this many members
_FOLDS = 5
_WIDEST = 0.99  # the most that σ/μ may be


def sharpness(mean: ArrayLike, alpha: ArrayLike, p: float, step: float = 0) -> Any:
    """(17). It is the logarithm of 1 − α that is carried from step to step, since α itself soon rounds to 1."""
    log_gap = np.log1p(-np.asarray(alpha, float)) - step * np.log(4)
    above = 2 - np.exp(log_gap)
    log_ratio = np.log(above) - log_gap
    return log_ratio / -np.expm1(-p * log_ratio) * (np.asarray(mean, float) * above) ** -float(p)


@dataclass(frozen=True, eq=False)
class _Clusters:
    """Each class's centre, μ and α, and every object's (d/μ)^p from each centre."""

    centres: np.ndarray
    mean: np.ndarray
    alpha: np.ndarray
    powers: np.ndarray
    p: float

    @classmethod
    def of(cls, centres: np.ndarray, distances: np.ndarray, members: list[np.ndarray], p: float) -> "_Clusters":
        own = [distances[rows, i] for i, rows in enumerate(members)]
        mean, deviation = np.array([each.mean() for each in own]), np.array([each.std() for each in own])
        spread = mean > 0  # a class of one object, or of copies, borrows the others' spread
        alpha = np.where(spread, deviation / np.where(spread, mean, 1), _WIDEST).clip(1e-6, _WIDEST)
        mean[~spread] = mean[spread].mean() if spread.any() else distances.mean() / 100 or 1.0
        return cls(centres, mean, alpha, np.minimum(distances / mean, 1e200 ** (1 / p)) ** p, p)

    def exponents(self, step: float = 0) -> np.ndarray:
        """−v_i d^p(x, x_i) as [object, class]."""
        return -sharpness(1.0, self.alpha, self.p, step) * self.powers


@dataclass(frozen=True, eq=False, repr=False)
class DistanceModel:
    """The model fitted to one source. Its figures hold within the model; they are not estimates for the data."""

    channel: Channel
    step: int
    """The s of (17)."""
    factor: float
    """What (17) is multiplied by: chosen by held-out likelihood, or 1 under the paper's rule."""
    label_error: float
    """How often the model's own decisions miss the labels, with each object held out of the centres and spreads."""
    _clusters: _Clusters
    _folds: list[tuple[np.ndarray, _Clusters]]
    _codes: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        """The position of each class's centre among the objects."""
        return self._clusters.centres

    @property
    def sharpness(self) -> np.ndarray:
        """Each class's v_i."""
        return self.factor * sharpness(self._clusters.mean, self._clusters.alpha, self._clusters.p, self.step)

    @property
    def residual(self) -> float:
        """R_(ε_max) with ε_min from (11), in nats: what the paper's rule holds against δ."""
        return _residual(self.channel)

    def sharpened(self, *, delta: float | None = None, step: int | None = None) -> "DistanceModel":
        """The same centres with the sharpness chosen anew; see `metric_model`."""
        return _fitted(self._clusters, self._folds, self._codes, self.channel.classes, delta, step)

    def __repr__(self) -> str:
        rule = f"step {self.step}" if self.factor == 1 else f"{self.factor:.3g} × (17), by held-out likelihood"
        return f"Distance model at {rule}; it errs {self.label_error:.1%} on the labels. Within it: {self.channel}"


def metric_model(
    distances: ArrayLike, labels: ArrayLike, p: float = 2, *, delta: float | None = None, step: int | None = None
) -> Channel:
    """The paper's model of a source, from a square matrix of distances [object, centre]. Priors are class shares.

    By default (17) is multiplied by the one factor that gives held-out objects the greatest likelihood (15).
    With `delta`, the paper's rule raises s until R_(ε_max) is within δ nats of zero; `step` sets s itself.
    """
    return distance_model(
        matrix_distances(distances, len(np.asarray(labels))), labels, p, delta=delta, step=step
    ).channel


def matrix_distances(distances: ArrayLike, objects: int) -> Between:
    matrix = np.asarray(distances, float)
    if matrix.shape != (objects, objects):
        raise ValueError(f"the distances have shape {matrix.shape}; {objects} labels need a square matrix of that side")
    bad = ~np.isfinite(matrix) | (matrix < 0)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise ValueError(f"the distance in row {row}, column {column} is {matrix[row, column]}; it must be 0 or more")
    return lambda rows, centres: matrix[np.ix_(rows, centres)]


def distance_model(
    between: Between, labels: ArrayLike, p: float = 2, *, delta: float | None = None, step: int | None = None
) -> DistanceModel:
    """As `metric_model`, asking only for distances within a class and to the centres."""
    if not 1 <= p <= 100:
        raise ValueError(f"p must be from 1 to 100, not {p}")
    codes, classes = pd.factorize(np.asarray(labels).ravel(), sort=True)
    if (codes < 0).any():
        raise ValueError(f"row {codes.argmin()} has no label; give it one or leave it out")
    if len(classes) < 2:
        raise ValueError("the labels hold fewer than two classes; there is nothing to tell apart")
    if len(classes) == len(codes):
        raise ValueError("every class has one object only; the model needs several to measure a class's spread")
    members = [np.flatnonzero(codes == i) for i in range(len(classes))]
    fold = np.full(len(codes), -1)  # the only member of a class is never held out
    centres = np.empty((_FOLDS + 1, len(classes)), int)  # without each fold, then with all
    for i, rows in enumerate(members):
        if len(rows) > 1:
            fold[rows] = (i + np.arange(len(rows))) % _FOLDS
        candidates = rows[np.linspace(0, len(rows) - 1, min(len(rows), _CANDIDATES)).round().astype(int)]
        within = between(rows, candidates)
        within = (within / (within.max() or 1.0)) ** p
        for k in range(_FOLDS + 1):
            centres[k, i] = candidates[np.where(fold[candidates] == k, np.inf, (fold[rows] != k) @ within).argmin()]
    distinct, columns = np.unique(centres, return_inverse=True)
    distances = between(np.arange(len(codes)), distinct)
    *partial, whole = (
        _Clusters.of(centres[k], distances[:, columns[k]], [rows[fold[rows] != k] for rows in members], p)
        for k in range(_FOLDS + 1)
    )
    folds = [(np.flatnonzero(fold == k), clusters) for k, clusters in enumerate(partial)]
    return _fitted(whole, folds, codes, tuple(classes.tolist()), delta, step)


def _fitted(
    whole: _Clusters,
    folds: list[tuple[np.ndarray, _Clusters]],
    codes: np.ndarray,
    classes: tuple[Any, ...],
    delta: float | None,
    step: int | None,
) -> DistanceModel:
    prior = np.bincount(codes) / len(codes)

    def channel(step: int, factor: float = 1.0) -> Channel:
        return Channel.from_likelihood(softmax(factor * whole.exponents(step), axis=0).T, prior, classes=classes)

    def held_out(step: int, factor: float) -> np.ndarray:
        """ln P(x | class) of each object, under the centres and spreads that were found without it."""
        return np.vstack([log_softmax(factor * clusters.exponents(step), axis=0)[rows] for rows, clusters in folds])

    truth = np.concatenate([codes[rows] for rows, _ in folds])
    factor = 1.0
    if delta is not None and step is not None:
        raise ValueError("give delta or step, not both: delta is a rule for choosing the step")
    if delta is not None:
        step = _stopping_step(channel, delta)
    elif step is not None:
        step = whole_number(step, "step", 0, MOST_STEPS)
    else:
        step, own = 0, (np.arange(len(truth)), truth)
        bounds = (-20, 10 + whole.p)  # the likelihood is concave in the factor, so it has one peak
        factor = float(np.exp(minimize_scalar(lambda t: -held_out(0, np.exp(t))[own].sum(), bounds=bounds).x))
    label_error = float(np.mean((held_out(step, factor) + np.log(prior)).argmax(1) != truth))
    return DistanceModel(channel(step, factor), step, factor, label_error, whole, folds, codes)


def _residual(channel: Channel) -> float:
    form = channel.closed_form()
    return float(form.information - phi(form.error_max - form.estimate_11, form.classes))


def _stopping_step(channel: Callable[[int], Channel], delta: float) -> int:
    """The first s ≥ 1 at which R_(ε_max), rising from below, comes within δ of zero."""
    if not delta > 0:
        raise ValueError(f"delta must be a positive number of nats, not {delta}")
    for step in range(1, MOST_STEPS + 1):
        residual = _residual(channel(step))
        if residual >= -delta:
            return step
    raise ValueError(
        f"after {MOST_STEPS:,} steps R_(ε_max) is still {residual:.3g} nats, so the paper's rule does not stop at "
        f"δ = {delta:g}; raise delta, or leave it out to choose the sharpness by held-out likelihood"
    )
