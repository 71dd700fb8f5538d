"""The models that compete for a source. Each is a view of the columns, learned from training rows, and a fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from boundlib.sources.models import Fit, Model
from boundlib.sources.models.boosting import fit_boosting
from boundlib.sources.models.borrowed import fit_forest
from boundlib.sources.models.grid import fit_grid
from boundlib.sources.models.kernel import fit_kernel
from boundlib.sources.models.linear import fit_linear, principal_components
from boundlib.sources.models.mixture import fit_mixture, subspace
from boundlib.sources.models.network import fit_network
from boundlib.sources.screening import relevance

_MOST_USEFUL = 300


@dataclass(frozen=True, eq=False)
class Recipe:
    name: str
    view: str
    fit: Fit
    price: float = 1.0
    """The nats of held-out likelihood that it must add to stay in the race: more for slow models."""
    columns: int = 10**6
    classes: int = 10**6
    rows: int = 10**6
    """It sits out past that many columns or classes, and trains on at most that many rows."""


LINEAR = Recipe("linear discriminant", "all", fit_linear)
QUADRATIC = Recipe("quadratic discriminant", "useful", fit_mixture, columns=60, classes=200)
_MIXTURE = partial(fit_mixture, blobs=8)
GAUSSIAN = (
    LINEAR,
    Recipe("linear discriminant, hardly shrunk", "all", partial(fit_linear, shrink=0.03, trim=False), columns=1000),
    Recipe("linear discriminant, diagonal", "all", partial(fit_linear, shrink=np.inf)),
    Recipe("linear discriminant on useful columns", "useful", fit_linear),
    QUADRATIC,
    Recipe("quadratic discriminant on components", "components", partial(fit_mixture, blend=0.1), classes=200),
    Recipe("mixtures", "useful", _MIXTURE, 1.5, columns=20, classes=200, rows=30_000),
    Recipe("mixtures in a subspace", "subspace", _MIXTURE, 1.5, classes=200, rows=30_000),
    Recipe("logistic regression", "useful", partial(fit_network, hidden=(), decay=2, lasso=1, epochs=30), classes=200),
    Recipe("histogram rule", "strongest", fit_grid, classes=40, rows=30_000),
    Recipe("boosted trees", "useful", fit_boosting, 1.5, classes=40, rows=50_000),
)
FLEXIBLE = (
    Recipe("neural network", "useful", partial(fit_network, decay=2, lasso=12), 2, classes=200),
    Recipe("neural network, smooth", "useful", partial(fit_network, decay=10, lasso=6), 2, classes=200),
    Recipe("kernel, smooth", "useful", partial(fit_kernel, ridge=1.0), 2, rows=20_000),
    Recipe("kernel", "all", partial(fit_kernel, width=1.5, ridge=0.03), 2, rows=20_000),
    Recipe("extra trees", "useful", fit_forest, 4, classes=100, rows=20_000),
)
RECIPES = GAUSSIAN + FLEXIBLE


@dataclass(frozen=True)
class Trained:
    """A fitted recipe. It scores every class, those that it never saw included."""

    steps: tuple[Model, ...]
    seen: np.ndarray

    def __call__(self, x: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        rows = np.arange(len(x)) if rows is None else rows
        scores = np.zeros((len(rows), len(self.seen)), np.float32)
        for start in range(0, len(rows) if self.steps else 0, 2048):
            part = x[rows[start : start + 2048]]
            for step in self.steps:
                part = step(part)
            scores[start : start + 2048] = part.max(1, keepdims=True) - 12
            scores[start : start + 2048, self.seen] = part
        return scores


class Workbench:
    """One training set. Its views are learned once, and shared among the recipes."""

    def __init__(self, x: np.ndarray, labels: np.ndarray, classes: int, seed: list[int], share: float = 1.0) -> None:
        self._x, self._seed, self._share = x, seed, share
        self._seen = np.bincount(labels, minlength=classes) > 0
        self._y = (self._seen.cumsum() - 1)[labels]
        self._views: dict[str, tuple[tuple[Model, ...], np.ndarray]] = {"all": ((), x)}

    @cached_property
    def _useful(self) -> np.ndarray:
        """Columns in order of relevance: those that pass the screen, or all if most of them do, or none does."""
        evidence = relevance(self._x[:20_000], np.unique(self._y[:20_000], return_inverse=True)[1])
        passed = (evidence > 0).sum()
        return np.argsort(-evidence)[: min(passed if 0 < passed < 0.75 * len(evidence) else 10**6, _MOST_USEFUL)]

    def _view(self, name: str) -> tuple[tuple[Model, ...], np.ndarray]:
        if name not in self._views:
            rng = np.random.default_rng(self._seed)
            steps, x = self._view("useful" if name == "subspace" else "all")
            step: Callable[[np.ndarray], np.ndarray]
            if name == "subspace":
                rows = self._first(20_000)
                step = subspace(x[rows], self._y[rows], rng)
            elif name == "components":
                step = principal_components(x, min(30, *x.shape), rng)
            else:
                step = itemgetter((slice(None), self._useful[: 12 if name == "strongest" else None]))
            self._views[name] = (*steps, step), np.ascontiguousarray(step(x))
        return self._views[name]

    def _first(self, most: float) -> np.ndarray | slice:
        """About that many rows, with at least one of each class."""
        if len(self._y) <= most:
            return slice(None)
        return np.union1d(np.arange(int(most)), np.unique(self._y, return_index=True)[1])

    def suits(self, recipe: Recipe) -> bool:
        if len(self._seen) > recipe.classes or (recipe.view == "components" and self._x.shape[1] <= 40):
            return False
        return self._seen.sum() < 2 or self._view(recipe.view)[1].shape[1] <= recipe.columns

    def train(self, recipe: Recipe) -> Trained:
        if self._seen.sum() < 2:
            return Trained((), self._seen)
        steps, x = self._view(recipe.view)
        if x.shape[1] > recipe.columns:  # this training set's screen passed more than the trial's did
            steps = (*steps, itemgetter((slice(None), slice(recipe.columns))))
            x = np.ascontiguousarray(steps[-1](x))
        rows = self._first(recipe.rows * self._share)
        try:
            return Trained((*steps, recipe.fit(x[rows], self._y[rows], np.random.default_rng(self._seed))), self._seen)
        except np.linalg.LinAlgError:  # columns too degenerate for this model: it abstains, and the others decide
            return Trained((), self._seen)
