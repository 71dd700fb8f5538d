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
from scipy.special import log_softmax

from boundlib.errors import InputError
from boundlib.theory.bounds import phi
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number

Metric = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given the positions of some objects and of some centres, their distances [object, centre]."""

MOST_STEPS = 2000
_PAIRS = 1_000_000  # the most distances within a class; past it, only some members stand for centre
_FOLDS = 5
_WIDEST = 0.99  # the most that σ/μ may be


def log_sharpness(mean: ArrayLike, alpha: ArrayLike, p: float, step: float = 0) -> np.ndarray:
    """ln v of (17). It is ln(1 − α) that is carried from step to step, since α itself soon rounds to 1."""
    log_gap = np.log1p(-np.asarray(alpha, float)) - step * np.log(4)
    log_above = np.log(2 - np.exp(log_gap))
    log_ratio = log_above - log_gap
    return np.log(log_ratio / -np.expm1(-p * log_ratio)) - p * (np.log(mean) + log_above)


class _Clusters:
    """Each class's centre, μ and σ/μ, from some of its members, and every object's distance to each centre."""

    def __init__(self, centres: np.ndarray, distances: np.ndarray, members: list[np.ndarray], p: float) -> None:
        own = [distances[rows, i] for i, rows in enumerate(members)]
        mean, deviation = np.array([each.mean() for each in own]), np.array([each.std() for each in own])
        spread = mean > 0  # a class of one object, or of copies, borrows the others' spread
        self.alpha = np.where(spread, deviation / np.where(spread, mean, 1), _WIDEST).clip(1e-6, _WIDEST)
        self.mean = np.where(spread, mean, mean[spread].mean() if spread.any() else distances.mean() or 1.0)
        self.centres, self.p = centres, p
        with np.errstate(divide="ignore"):
            self.log_powers = p * np.log(distances)

    def log_sharpness(self, step: int = 0, log_factor: float = 0.0, pooling: float = 0.0) -> np.ndarray:
        """ln v_i of (17), scaled by a factor and drawn by the share `pooling` towards the classes' mean."""
        logs = log_sharpness(self.mean, self.alpha, self.p, step)
        return log_factor + logs + pooling * (logs.mean() - logs)

    def log_likelihood(self, *setting: Any) -> np.ndarray:
        """ln of (15), as [object, class]."""
        return log_softmax(-np.exp(np.minimum(self.log_sharpness(*setting) + self.log_powers, 200)), axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class DistanceModel:
    """The model fitted to one source. Its figures hold within the model; they are not estimates for the data."""

    channel: Channel
    centres: np.ndarray
    """The position of each class's centre among the objects."""
    sharpness: np.ndarray
    """Each class's v_i."""
    step: int | None
    """The s of (17), or None where the sharpness was chosen by held-out likelihood."""
    label_error: float
    """How often the model's own decisions miss the labels, with each object held out of the centres and spreads."""

    @property
    def residual(self) -> float:
        """R_(ε_max) with ε_min from (11), in nats: what the paper's rule holds against δ."""
        return _residual(self.channel)

    def __repr__(self) -> str:
        rule = "by held-out likelihood" if self.step is None else f"at step {self.step}"
        return f"Distance model {rule}; it errs {self.label_error:.1%} on the labels. Within it: {self.channel}"


class ClassCentres:
    """A source reduced to its classes' centres. It asks only for distances within a class and to the centres."""

    def __init__(self, between: Metric, labels: ArrayLike, p: float = 2) -> None:
        if not 1 <= p < np.inf:
            raise InputError(f"p must be a finite number, 1 or more, not {p}")
        codes, classes = pd.factorize(np.asarray(labels).ravel(), sort=True)
        labelled = np.flatnonzero(codes >= 0)  # an object without a label takes no part
        codes = codes[labelled]
        if len(classes) < 2:
            raise InputError("the labels hold fewer than two classes; there is nothing to tell apart")
        if len(classes) == len(codes):
            raise InputError("every class has one object only; the model needs several to measure a class's spread")
        members = [np.flatnonzero(codes == i) for i in range(len(classes))]
        fold = np.full(len(codes), -1)  # the only member of a class is never held out
        centres = np.empty((_FOLDS + 1, len(classes)), int)  # without each fold, then with all
        for i, rows in enumerate(members):
            if len(rows) > 1:
                fold[rows] = (i + np.arange(len(rows))) % _FOLDS
            count = min(len(rows), max(_PAIRS // len(rows), 16))
            candidates = rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]
            within = between(labelled[rows], labelled[candidates])
            within = (within / (within.max() or 1.0)) ** p
            for k in range(_FOLDS + 1):
                scatter = np.where(fold[candidates] == k, np.inf, (fold[rows] != k) @ within)
                centres[k, i] = candidates[scatter.argmin()]
        distinct, columns = np.unique(centres, return_inverse=True)
        distances = between(labelled, labelled[distinct])
        *partial, self._whole = (
            _Clusters(labelled[centres[k]], distances[:, columns[k]], [rows[fold[rows] != k] for rows in members], p)
            for k in range(_FOLDS + 1)
        )
        self._folds = [(np.flatnonzero(fold == k), clusters) for k, clusters in enumerate(partial)]
        self._truth = np.concatenate([codes[rows] for rows, _ in self._folds])
        self._classes, self._prior = classes.tolist(), np.bincount(codes) / len(codes)

    def model(self, *, delta: float | None = None, step: int | None = None) -> DistanceModel:
        """The model with its sharpness chosen as in `metric_model`."""
        if delta is not None and step is not None:
            raise InputError("give delta or step, not both: delta is a rule for choosing the step")
        step = step if delta is None else self._stopping_step(delta)
        if step is None:
            setting = self._likeliest()
            posterior = np.exp(self._log_posterior(self._whole.log_likelihood(*setting)))
            channel = Channel(posterior + 1e-200, classes=self._classes).with_prior(self._prior)
        else:
            setting = whole_number(step, "step", 0, MOST_STEPS), 0.0, 0.0
            channel = self._channel(setting[0])
        label_error = float(np.mean(self._held_out(*setting).argmax(1) != self._truth))
        sharpness = np.exp(self._whole.log_sharpness(*setting).clip(max=700))
        return DistanceModel(channel, self._whole.centres, sharpness, step, label_error)

    def _channel(self, step: int) -> Channel:
        return Channel.from_likelihood(np.exp(self._whole.log_likelihood(step)).T, self._prior, classes=self._classes)

    def _log_posterior(self, log_likelihood: np.ndarray) -> np.ndarray:
        return log_softmax(log_likelihood + np.log(self._prior), axis=1)

    def _held_out(self, *setting: Any) -> np.ndarray:
        """ln P(class | x) of each object, under the centres and spreads that were found without it."""
        return self._log_posterior(np.vstack([each.log_likelihood(*setting)[rows] for rows, each in self._folds]))

    def _likeliest(self) -> tuple[int, float, float]:
        def loss(log_factor: float, pooling: float) -> float:
            own = self._held_out(0, log_factor, pooling)[np.arange(len(self._truth)), self._truth]
            return -np.logaddexp(own, -np.log(10 * len(own) * len(self._prior))).mean()  # no outlier sets it alone

        settings = []
        for pooling in 0.0, 0.5, 1.0:
            start = min(range(-12, 13, 2), key=lambda log_factor: loss(log_factor, pooling))
            best = minimize_scalar(loss, bounds=(start - 2, start + 2), args=(pooling,), options={"xatol": 0.01})
            settings.append((best.fun, (0, float(best.x), pooling)))
        return min(settings)[1]

    def _stopping_step(self, delta: float) -> int:
        """The first s ≥ 1 at which R_(ε_max), rising from below, comes within δ of zero."""
        if not delta > 0:
            raise InputError(f"delta must be a positive number of nats, not {delta}")
        for step in range(1, MOST_STEPS + 1):
            residual = _residual(self._channel(step))
            if residual >= -delta:
                return step
        raise InputError(
            f"after {MOST_STEPS:,} steps R_(ε_max) is still {residual:.3g} nats, so the paper's rule does not stop at "
            f"δ = {delta:g}; raise delta, or choose the sharpness by held-out likelihood"
        )


def metric_model(
    distances: ArrayLike, labels: ArrayLike, p: float = 2, *, delta: float | None = None, step: int | None = None
) -> Channel:
    """The paper's model of a source, from the distances between its objects. Priors are class shares.

    By default, (17) is scaled, and drawn towards one value for all classes, so as to make held-out labels most
    likely. Each object then counts once with the posterior that (15) gives it, since a sharp (15) would put all
    the probability on the centres, and report no error whatever the data.

    Parameters
    ----------
    distances : array-like
        A square matrix [object, centre].
    labels : array-like
        Each object's class.
    p : float
        The power of the L_p distance, 1 or more.
    delta : float, optional
        Raise the step s of (17) until R_(ε_max) is within this many nats of zero, as the paper does.
    step : int, optional
        Set s itself.

    Returns
    -------
    Channel
        Its figures hold within the model; they are not estimates for the data.

    Examples
    --------
    >>> import boundlib as bl
    >>> import numpy as np
    >>> x, labels = np.r_[0:10, 30:40], np.arange(20) // 10
    >>> bl.metric_model(abs(x[:, None] - x), labels).bayes_error < 0.01
    True
    """
    between = matrix_distances(distances, len(np.asarray(labels)))
    return ClassCentres(between, labels, p).model(delta=delta, step=step).channel


def matrix_distances(distances: ArrayLike, objects: int) -> Metric:
    """A checked square matrix, to be asked a block at a time."""
    matrix = np.asarray(distances, float)
    if matrix.shape != (objects, objects):
        raise InputError(f"the distances have shape {matrix.shape}; {objects} labels need a square matrix of that side")
    bad = ~np.isfinite(matrix) | (matrix < 0)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(f"the distance in row {row}, column {column} is {matrix[row, column]}; it must be 0 or more")
    return lambda rows, centres: matrix[np.ix_(rows, centres)]


def _residual(channel: Channel) -> float:
    form = channel.closed_form()
    return float(form.information - phi(form.error_max - form.estimate_11, form.classes))
