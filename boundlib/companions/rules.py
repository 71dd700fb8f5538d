"""Decision rules on a line, for classes whose distributions are known: their errors, their risks, and the best one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundlib.errors import InputError
from boundlib.theory.channel import Channel
from boundlib.theory.checks import shares

Distributions = Sequence[Any] | Mapping[Any, Any]
"""One distribution from `scipy.stats` for each class. A dict's keys name the classes."""

_TAIL = np.geomspace(1e-12, 1e-3, 30, endpoint=False)
_LEVELS = np.r_[_TAIL, np.linspace(1e-3, 1 - 1e-3, 999), 1 - _TAIL[::-1]]


@dataclass(frozen=True, eq=False)
class Rule:
    """Decide `decisions[k]` between `boundaries[k − 1]` and `boundaries[k]`; a boundary belongs to its left side.

    `confusion` is P(class, decision), `error` its sum off the diagonal, and `risk` the expected cost.
    `channel` is the observation in narrow bins, judged by the same costs.
    """

    boundaries: tuple[float, ...]
    decisions: tuple
    error: float
    risk: float
    confusion: np.ndarray = field(repr=False)
    channel: Channel = field(repr=False)

    def decide(self, x: ArrayLike) -> np.ndarray:
        return np.asarray(self.decisions)[np.searchsorted(self.boundaries, x)]

    def __repr__(self) -> str:
        steps = "".join(
            f"{name!r} up to {x:.6g}, then " for name, x in zip(self.decisions[:-1], self.boundaries, strict=True)
        )
        risk = "" if self.channel.loss is None else f", risk {self.risk:.6f}"
        return f"Decide {steps}{self.decisions[-1]!r}: error {self.error:.6f}{risk}"


def bayes_rule(distributions: Distributions, prior: ArrayLike | None = None, costs: ArrayLike | None = None) -> Rule:
    """The rule of least risk: at each x, the decision j that minimises Σ_i P_i f_i(x) L[i, j].

    Boundaries are bracketed by a thousand quantiles of each class and found by bisection; errors then come from the
    distribution functions.

    Parameters
    ----------
    distributions : sequence or dict
        One distribution from `scipy.stats` for each class, all continuous or all discrete. A dict's keys name the
        classes.
    prior : array-like, optional
        The classes' shares; equal by default.
    costs : array-like, optional
        The matrix L[true class, decision], or the cost of missing each class.

    Returns
    -------
    Rule
        Its `boundaries`, `decisions`, `error` and `risk`.

    Examples
    --------
    >>> import boundlib as bl
    >>> from scipy.stats import norm
    >>> bl.bayes_rule({"sound": norm(0, 1), "cracked": norm(2, 1)})
    Decide 'sound' up to 1, then 'cracked': error 0.158655
    """
    line = _Line(distributions, prior, costs)
    points = line.points[line.density(line.points).sum(axis=1) > 0]  # where no class occurs, any decision will do
    if len(points) == 0:
        raise InputError("no class has any density; check the distributions' parameters")
    best = line.best(points)
    changes = np.flatnonzero(np.diff(best))
    low, high, left = points[changes], points[changes + 1], best[changes]
    for _ in range(50):
        middle = line.snap((low + high) / 2)
        stays = line.best(middle) == left
        low, high = np.where(stays, middle, low), np.where(stays, high, middle)
    return line.rule((low + high) / 2, np.r_[left, best[-1]])


def threshold_rule(
    distributions: Distributions, thresholds: ArrayLike, prior: ArrayLike | None = None, costs: ArrayLike | None = None
) -> Rule:
    """The error and risk of the rule that decides the classes in their order, moving on at each threshold.

    Parameters
    ----------
    distributions : sequence or dict
        One distribution from `scipy.stats` for each class, all continuous or all discrete. A dict's keys name the
        classes.
    thresholds : float or array-like
        One fewer than the classes, in rising order.
    prior : array-like, optional
        The classes' shares; equal by default.
    costs : array-like, optional
        The matrix L[true class, decision], or the cost of missing each class.

    Returns
    -------
    Rule

    Examples
    --------
    >>> import boundlib as bl
    >>> from scipy.stats import norm
    >>> round(bl.threshold_rule([norm(0, 1), norm(2, 1)], thresholds=0).error, 3)
    0.261
    """
    line, boundaries = _Line(distributions, prior, costs), np.ravel(thresholds).astype(float)
    if len(boundaries) != len(line.classes) - 1 or np.isnan(boundaries).any() or (np.diff(boundaries) < 0).any():
        raise InputError(f"{len(line.classes)} classes need {len(line.classes) - 1} thresholds, in rising order")
    return line.rule(boundaries, np.arange(len(line.classes)))


class _Line:
    """Checked distributions, priors and costs, with the quantiles that cover them."""

    def __init__(self, distributions: Distributions, prior: ArrayLike | None, costs: ArrayLike | None) -> None:
        named = distributions if isinstance(distributions, Mapping) else dict(enumerate(distributions))
        self.classes, self.laws, count = tuple(named), list(named.values()), len(named)
        if count < 2 or not all(hasattr(law, "cdf") and hasattr(law, "median") for law in self.laws):
            raise InputError("give at least two one-dimensional distributions, such as [norm(0, 1), norm(1, 1)]")
        quantiles = np.array([(law.ppf if hasattr(law, "ppf") else law.icdf)(_LEVELS) for law in self.laws])
        if np.isnan(quantiles).any():
            name = self.classes[np.isnan(quantiles).any(axis=1).argmax()]
            raise InputError(f"the distribution of class {name!r} has invalid parameters; a scale must be positive")
        kinds = {
            hasattr(law, "pmf") and bool(law.pmf(row[len(row) // 2]) > 0)
            for law, row in zip(self.laws, quantiles, strict=True)
        }
        if len(kinds) > 1:
            raise InputError("some distributions are discrete and some continuous; give all of one kind")
        self.discrete = kinds.pop()
        self.points = np.unique(quantiles[np.isfinite(quantiles)])
        self.snap: Callable[[np.ndarray], np.ndarray] = np.asarray
        if self.discrete:
            self.snap = np.floor if (self.points % 1 == 0).all() else self._point_below
        self.prior = shares(prior, count, "prior")
        self.loss = None if costs is None else _loss(costs, count)

    def _point_below(self, x: np.ndarray) -> np.ndarray:
        return self.points[np.searchsorted(self.points, x, side="right") - 1]

    def density(self, x: np.ndarray) -> np.ndarray:
        """P_i f_i(x), with a row per point."""
        heights = np.column_stack([law.pmf(x) if self.discrete else law.pdf(x) for law in self.laws])
        return self.prior * np.minimum(heights, 1e200)

    def best(self, x: np.ndarray) -> np.ndarray:
        density = self.density(x)
        return density.argmax(axis=1) if self.loss is None else (density @ self.loss).argmin(axis=1)

    def masses(self, edges: np.ndarray) -> np.ndarray:
        """P(x in each interval | class), with a row per class."""
        below = [law.cdf(np.floor(edges) if self.snap is np.floor else edges) for law in self.laws]
        return np.maximum(np.diff(below, prepend=0, append=1), 0)

    def rule(self, boundaries: np.ndarray, decisions: np.ndarray) -> Rule:
        right = np.eye(len(self.classes))
        confusion = self.prior[:, None] * self.masses(boundaries) @ right[decisions]
        error = float((confusion * (1 - right)).sum())
        risk = error if self.loss is None else float((confusion * self.loss).sum())
        bins = self.masses(np.union1d(self.points, boundaries))
        channel = Channel.from_likelihood(bins, self.prior, classes=self.classes, loss=self.loss)
        names = tuple(self.classes[index] for index in decisions)
        return Rule(tuple(boundaries.tolist()), names, error, risk, confusion, channel)


def _loss(costs: ArrayLike, count: int) -> np.ndarray:
    given = np.asarray(costs, float)
    if given.shape not in ((count,), (count, count)) or not np.isfinite(given).all() or (given < 0).any():
        raise InputError(f"give a cost of zero or more for missing each of the {count} classes, or a matrix of them")
    return given if given.ndim == 2 else given[:, None] * (1 - np.eye(count))
