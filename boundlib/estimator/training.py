"""Train recipes on one training set. Its views are learned once, and shared among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from boundlib.estimator import views
from boundlib.estimator.combinations import combinations
from boundlib.estimator.models import Fit, Model
from boundlib.estimator.models.mixture import subspace
from boundlib.estimator.recipes import Recipe
from boundlib.estimator.screening import MOSTLY, relevance

Inputs = Mapping[str, Any]
"""The columns of some rows: "all" on a common scale, "raw" as they came, and perhaps "sparse"."""
_MOST_USEFUL = 300
_MOST_RANKED = 100
_STRONGEST = 12
_VIEW_ROWS = 20_000
_CHUNK = 2048
_LEARNED: dict[str, tuple[str, Callable]] = {
    "subspace": ("useful", subspace),
    "bumps": ("useful", views.bumps),
    "components": ("all", views.components),
    "without factors": ("all", views.without_factors),
    "stretched": ("all", views.stretched),
    "combinations": ("ranked", combinations),
}
"""Each learned view, with the view that it starts from."""


@dataclass(frozen=True)
class Trained:
    """A fitted recipe. It scores every class, those that it never saw included; with no steps, it abstains."""

    start: str
    steps: tuple[Model, ...]
    seen: np.ndarray

    def __call__(self, inputs: Inputs, rows: np.ndarray | None = None) -> np.ndarray:
        x = inputs[self.start]
        rows = np.arange(x.shape[0]) if rows is None else rows
        scores = np.zeros((len(rows), len(self.seen)), np.float32)
        for start in range(0, len(rows) if self.steps else 0, _CHUNK):
            part = x[rows[start : start + _CHUNK]]
            for step in self.steps:
                part = step(part)
            if self.seen.all():
                scores[start : start + _CHUNK] = part
            else:
                scores[start : start + _CHUNK] = part.max(1, keepdims=True) - 12
                scores[start : start + _CHUNK, self.seen] = part
        return scores


class TrainingSet:
    """`share` scales the recipes' limits on rows, so that a learning curve falls even where a limit binds."""

    def __init__(
        self, inputs: Inputs, rows: np.ndarray, labels: np.ndarray, seed: list[int], share: float = 1.0
    ) -> None:
        self._inputs = inputs
        self._rows = rows
        self._seed = seed
        self._share = share
        self._seen = np.bincount(labels[rows], minlength=labels.max() + 1) > 0
        self._y = (self._seen.cumsum() - 1)[labels[rows]]
        self._views: dict[str, tuple[str, tuple[Model, ...], Any]] = {}
        self._fitted_to_all: set[Fit] = set()

    @cached_property
    def _relevance(self) -> np.ndarray:
        rows = self._first(_VIEW_ROWS)
        return relevance(self._view("all")[2][rows], self._y[rows])

    def _chosen(self, name: str) -> np.ndarray | slice:
        """Columns in order of relevance. The useful ones pass the screen; or are all, if most of them do, or none."""
        count = self._inputs["all"].shape[1]
        if name == "ranked":
            return np.argsort(-self._relevance)[:_MOST_RANKED] if count > _MOST_RANKED else slice(None)
        passed = (self._relevance > 0).sum()
        most = _MOST_USEFUL if name == "useful" else _STRONGEST
        return np.argsort(-self._relevance)[: min(passed if 0 < passed < MOSTLY * count else count, most)]

    def _view(self, name: str) -> tuple[str, tuple[Model, ...], Any]:
        """The input that it starts from, the steps from there, and the training rows after them, if it found any."""
        if name in self._inputs and name not in self._views:
            self._views[name] = name, (), self._inputs[name][self._rows]
        if name not in self._views:
            before, learn = _LEARNED.get(name, ("raw" if name == "ranked" else "all", None))
            start, steps, x = self._view(before)
            rows = self._first(_VIEW_ROWS * self._share)
            step = (
                learn(x[rows], self._y[rows], np.random.default_rng(self._seed))
                if learn
                else _columns(self._chosen(name))
            )
            self._views[name] = (start, (*steps, step), np.ascontiguousarray(step(x))) if step else self._view(before)
        return self._views[name]

    def _first(self, most: float) -> np.ndarray | slice:
        """About that many rows, with at least one of each class."""
        if len(self._y) <= most:
            return slice(None)
        return np.union1d(np.arange(int(most)), np.unique(self._y, return_index=True)[1])

    def suits(self, recipe: Recipe) -> bool:
        """False also where the screen kept every column, so that the recipe would repeat an earlier one."""
        if recipe.view == "sparse":
            return "sparse" in self._inputs
        if len(self._seen) > recipe.classes:
            return False
        if self._seen.sum() < 2:
            return True
        if recipe.view == "combinations":
            return self._view(recipe.view) is not self._view("ranked")
        width = self._view(_LEARNED.get(recipe.view, [recipe.view])[0])[2].shape[1]
        repeats = (
            recipe.view == "useful" and width == self._inputs["all"].shape[1] and recipe.fit in self._fitted_to_all
        )
        return recipe.columns[0] <= width <= recipe.columns[1] and not repeats

    def train(self, recipe: Recipe) -> Trained:
        abstains = Trained("all", (), self._seen)
        if self._seen.sum() < 2 or (recipe.view == "sparse" and "sparse" not in self._inputs):
            return abstains
        if recipe.view == "all":
            self._fitted_to_all.add(recipe.fit)
        try:
            start, steps, x = self._view(recipe.view)
            rows = self._first(recipe.rows * self._share)
            if recipe.view == "useful" and x.shape[1] > recipe.columns[1]:  # more passed here than in the trial
                steps = (*steps, _columns(slice(recipe.columns[1])))
                x = np.ascontiguousarray(steps[-1](x))
            model = recipe.fit(x[rows], self._y[rows], np.random.default_rng(self._seed))
        except np.linalg.LinAlgError:  # columns too degenerate for this model: the others decide
            return abstains
        return Trained(start, (*steps, model), self._seen)


def _columns(places: np.ndarray | slice) -> Model:
    return itemgetter((slice(None), places))
