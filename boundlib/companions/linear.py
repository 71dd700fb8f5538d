"""Two ways to a linear rule: estimate the Bayes rule of Gaussian classes, or remove rows until a rule fits exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from boundlib.companions.rows import labelled_rows, numeric_rows, standard_scale
from boundlib.companions.separability import separability
from boundlib.errors import InputError

MAX_ROWS = 20_000
MAX_WORK = 4_000_000  # rows to try back × weights², which the linear programs' time follows
_MARGIN = 1e-6  # in deviations of the columns; a narrower gap between classes counts as none


@dataclass(frozen=True, eq=False)
class LinearRule:
    """Decide the class with the largest score x · weights[class] + offsets[class]."""

    weights: np.ndarray
    offsets: np.ndarray
    classes: tuple

    def scores(self, features: Any) -> np.ndarray:
        rows = numeric_rows(features)
        if rows.shape[1] != self.weights.shape[1]:
            raise InputError(f"the rows have {rows.shape[1]} columns; the rule takes {self.weights.shape[1]}")
        return rows @ self.weights.T + self.offsets

    def predict(self, features: Any) -> np.ndarray:
        return np.asarray(self.classes)[self.scores(features).argmax(axis=1)]

    def discriminant(self, features: Any) -> np.ndarray:
        """g(x), the first class's score less the second's: g > 0 means the first class."""
        return self.scores(features)[:, :2] @ [1, -1]

    def __repr__(self) -> str:
        if self.weights.shape[0] > 2 or self.weights.shape[1] > 6:
            return f"Linear rule for {len(self.classes)} classes and {self.weights.shape[1]:,} columns"
        terms = " ".join(f"{weight:+.4g} x{i}" for i, weight in enumerate(self.weights[0] - self.weights[1], 1))
        first, second = self.classes
        return f"Decide {first!r} where {terms} {self.offsets[0] - self.offsets[1]:+.4g} > 0, else {second!r}"


@dataclass(frozen=True, eq=False)
class ExactFit:
    """The positions of the `removed` rows, and a `rule` that makes no mistake on the others."""

    removed: np.ndarray
    rule: LinearRule

    def __repr__(self) -> str:
        shown = np.array2string(self.removed, separator=", ", threshold=12)
        return f"An exact fit after removing {len(self.removed):,} of the rows, at the positions {shown}\n{self.rule}"


def linear_discriminant(features: Any, labels: Any) -> LinearRule:
    """The plug-in Bayes rule for Gaussian classes with one covariance S. For two classes,

        g(x) = xᵀS⁻¹(m0 − m1) − m0ᵀS⁻¹m0 / 2 + m1ᵀS⁻¹m1 / 2 + ln(p0 / p1),

    with the sample's means, shares and pooled covariance. A singular S is treated as in `separability`.

    Parameters
    ----------
    features : array-like or pandas.DataFrame
        Numbers without gaps, a row for each object.
    labels : array-like
        Each row's class.

    Returns
    -------
    LinearRule
        Its `weights` and `offsets`, with `predict`, `scores` and `discriminant`.

    Examples
    --------
    >>> import boundlib as bl
    >>> from sklearn.datasets import load_iris
    >>> features, labels = load_iris(return_X_y=True)
    >>> int((bl.linear_discriminant(features, labels).predict(features) != labels).sum())
    3
    """
    found = separability(features, labels)
    origin = found.transform(np.zeros((1, len(found.mean))))
    return LinearRule(found.centres @ found.directions.T, found.scores(origin)[0], found.classes)


def exact_fit_filter(features: Any, labels: Any) -> ExactFit:
    """Donskoy's filter: rows whose removal lets a linear rule fit all the others, none of which can be put back.

    The set is minimal, which does not make it the smallest: finding that is NP-hard. A logistic fit that learns to
    ignore its mistakes proposes the rows, and a linear program then tries each of them back in.

    Parameters
    ----------
    features : array-like or pandas.DataFrame
        Numbers without gaps, a row for each object.
    labels : array-like
        Each row's class.

    Returns
    -------
    ExactFit
        The positions of the `removed` rows, and the `rule` that fits the rest.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.exact_fit_filter([1, 2, 3, 4, 5, 6, 7, 8], [0, 1, 0, 0, 0, 1, 1, 1]).removed.tolist()
    [1]
    """
    rows, codes, classes = labelled_rows(features, labels)
    if len(rows) > MAX_ROWS:
        raise InputError(f"the filter takes up to {MAX_ROWS:,} rows, not {len(rows):,}; pass a sample of them")
    mean, scale = standard_scale(rows)
    points = np.column_stack([(rows - mean) * scale, np.ones(len(rows))])
    table = _few_mistakes(points, codes)
    margins = _margins(points, codes, table).min(axis=1)
    kept = margins > _MARGIN
    if (~kept).sum() * max(table.size, 30) ** 2 > MAX_WORK:
        raise InputError(
            f"about {(~kept).sum():,} rows stand in the way of a linear rule with {table.size:,} weights, too many to "
            "try back one by one; pass a sample of the rows, or fewer columns or classes"
        )
    for row in np.argsort(-margins)[kept.sum() :]:
        kept[row] = True
        attempt = _separate(points[kept], codes[kept], table)
        if attempt is None:
            kept[row] = False
        else:
            table = attempt
    slopes = table[:, :-1] * scale
    return ExactFit(np.flatnonzero(~kept), LinearRule(slopes, table[:, -1] - slopes @ mean, classes))


def _margins(points: np.ndarray, codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    """By how much each row's own class outscores each rival; infinite against itself."""
    scores, own = points @ table.T, codes[:, None] == np.arange(len(table))
    return np.where(own, np.inf, scores[own][:, None] - scores)


def _few_mistakes(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Logistic regression, refitted with each row weighted by its own class's probability. Weights lie in [−1, 1]."""
    model = LogisticRegression(C=1e4, fit_intercept=False, max_iter=1000, warm_start=True)
    trust = np.ones(len(points))
    for _ in range(8):
        trust = model.fit(points, codes, trust).predict_proba(points)[np.arange(len(points)), codes] ** 0.5 + 1e-6
    table = model.coef_ if len(model.coef_) > 1 else np.vstack([-model.coef_, model.coef_])
    return table / max(np.abs(table).max(), 1e-12)


def _separate(points: np.ndarray, codes: np.ndarray, table: np.ndarray) -> np.ndarray | None:
    """Weights that fit every row, or None. Only the tightest pairs of a row and a rival enter each linear program."""
    working, classes = np.zeros((len(points), len(table)), bool), np.eye(len(table))
    while (margins := np.where(working, np.inf, _margins(points, codes, table))).min() <= _MARGIN:
        working.flat[np.argsort(margins, axis=None)[: min(3 * table.size, np.isfinite(margins).sum())]] = True
        row, rival = np.nonzero(working)
        tight = ((classes[codes[row]] - classes[rival])[:, :, None] * points[row, None]).reshape(len(row), -1)
        # Maximise t with tight @ w ≥ t and |w| ≤ 1.
        system = np.column_stack([-tight, np.ones(len(tight))])
        solved = optimize.linprog(np.r_[np.zeros(table.size), -1], system, np.zeros(len(tight)), bounds=(-1, 1))
        if solved.x[-1] <= _MARGIN:
            return None
        table = solved.x[:-1].reshape(table.shape)
    return table
