"""Choose a scale and a few models for a table of features, on a part of the rows, so that losers cost little."""

import math
from collections.abc import Sequence

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.estimator import scaling, tuning
from boundlib.estimator.pool import Likelihood, Pool, log_odds
from boundlib.estimator.recipes import ALWAYS, FIRST_ROUND, LINEAR, QUADRATIC, SECOND_ROUND, Recipe
from boundlib.estimator.training import Inputs, TrainingSet
from boundlib.features.folds import Folds
from boundlib.workers import part_of, run_all

Entrants = dict[Recipe, list[np.ndarray]]
"""Recipes, each with its log-odds on the trial rows of the first folds."""


def trial_folds(folds: Folds) -> range:
    """Enough folds to tell the models apart, but never all: the rest are free of the luck of the choice."""
    return range(math.ceil(folds.count * min(tuning.RACE_HELD_OUT / folds.original.sum(), 0.6)))


def trial_share(folds: Folds) -> float:
    return folds.size(tuning.RACE_TRAINING)


def trial_rows(folds: Folds, fold: int) -> np.ndarray:
    rows = np.flatnonzero(folds.fold == fold)
    return rows[:: len(rows) // 5000 + 1]


def held_out_scores(
    inputs: Inputs,
    folds: Folds,
    fold: int,
    share: float,
    rows: np.ndarray,
    recipes: Sequence[Recipe],
    size: float | None,
) -> list[np.ndarray | None]:
    """Each recipe's log-odds on these rows of the fold, after training on a share of the other folds.

    `size` is the place on the learning curve. In the race it is None, and a recipe that does not suit gives None.
    """
    training = TrainingSet(inputs, folds.training(fold, share), folds.labels, [folds.seed, fold], size or 1.0)
    return [
        log_odds(training.train(each)(inputs, rows), folds.trained_prior) if size or training.suits(each) else None
        for each in recipes
    ]


def _pool(scores: list[np.ndarray], folds: Folds, rows: np.ndarray, start: Pool | None = None) -> Pool:
    return Likelihood(scores, folds.labels[rows], folds.prior).fit(np.full(len(rows), folds.original.mean()), start)


def choose_scaler(x: np.ndarray, folds: Folds, same_units: bool) -> scaling.Scaler:
    """The scale on which Gaussian classes predict best. The plainer ones start a few nats ahead."""
    sample = folds.training(None, folds.size(5000))
    ordered = np.sort(x[sample], axis=0)
    candidates: list[scaling.Scaler] = [scaling.uniform(ordered)] if same_units else []
    candidates += filter(None, [scaling.power(ordered)])
    candidates += [scaling.standard(ordered), scaling.ranks(ordered)]
    candidates += filter(None, [scaling.whitened(x[sample], candidates[0])])
    held_out = [trial_rows(folds, fold)[:3000] for fold in trial_folds(folds)]
    trainings = [folds.training(fold, folds.size(5000)) for fold in trial_folds(folds)]
    recipes = [LINEAR, QUADRATIC] if x.shape[1] <= 30 and len(folds.prior) <= 200 else [LINEAR]

    def loss(scaler: scaling.Scaler) -> float:
        scores = []
        for training, rows in zip(trainings, held_out, strict=True):
            labels = np.append(folds.labels[training], len(folds.prior) - 1)
            fitter = TrainingSet({"all": scaler(x[training])}, np.arange(len(training)), labels, [folds.seed])
            asked = {"all": scaler(x[rows])}
            scores.append([log_odds(fitter.train(each)(asked), folds.trained_prior) for each in recipes])
        return _pool([np.vstack(each) for each in zip(*scores, strict=True)], folds, np.concatenate(held_out)).loss

    return candidates[int(np.argmin([loss(each) + 3 * place for place, each in enumerate(candidates)]))]


def run_race(tables: Sequence[Inputs], folds: Folds, progress: Progress) -> list[Entrants]:
    """For each table, the recipes that earn their place in its pool."""
    entrants = _run_round(tables, FIRST_ROUND, folds, part_of(progress, 0, 0.7))
    judges = [_Judge(each, folds) for each in entrants]
    curved = [place for place, judge in enumerate(judges) if judge.curves_pay()]
    later = _run_round([tables[place] for place in curved], SECOND_ROUND, folds, part_of(progress, 0.7, 1))
    for place, more in zip(curved, later, strict=True):
        entrants[place] |= more
    return [
        {recipe: each[recipe] for recipe in judge.survivors()} for each, judge in zip(entrants, judges, strict=True)
    ]


def _run_round(tables: Sequence[Inputs], recipes: Sequence[Recipe], folds: Folds, progress: Progress) -> list[Entrants]:
    tried = trial_folds(folds)
    share = trial_share(folds)
    tasks = [(table, folds, fold, share, trial_rows(folds, fold), recipes, None) for table in tables for fold in tried]
    fitted = iter(run_all(held_out_scores, tasks, progress, "Racing the models"))
    return [
        {
            recipe: parts
            for recipe, *parts in zip(recipes, *(next(fitted) for _ in tried), strict=True)
            if all(part is not None for part in parts)
        }
        for _ in tables
    ]


class _Judge:
    """Compares recipes by the likelihood of their pool on the trial rows."""

    def __init__(self, entrants: Entrants, folds: Folds) -> None:
        self._entrants = entrants
        self._folds = folds
        rows = np.concatenate([trial_rows(folds, fold) for fold in trial_folds(folds)])
        self._judged = slice(None, None, math.ceil(len(rows) * len(folds.prior) / 300_000))
        self._rows = rows[self._judged]
        self._alone: dict[Recipe, float] = {}

    def _pool(self, recipes: Sequence[Recipe], start: Pool | None = None) -> Pool:
        return _pool(
            [np.vstack(self._entrants[each])[self._judged] for each in recipes], self._folds, self._rows, start
        )

    def best(self) -> Recipe:
        for recipe in self._entrants:
            if recipe not in self._alone:
                self._alone[recipe] = self._pool([recipe]).loss + recipe.price
        return min(self._alone, key=self._alone.__getitem__)

    def curves_pay(self) -> bool:
        """Whether a curved model does best, or clearly better than any straight one and nearly as well as the best."""
        best = self._alone[self.best()]
        curved = min(loss for recipe, loss in self._alone.items() if recipe.curved)
        straight = min(loss for recipe, loss in self._alone.items() if recipe.parametric and not recipe.curved)
        return curved < straight - tuning.LUCK and curved < (1 + tuning.IN_REACH) * best

    def survivors(self) -> list[Recipe]:
        """Pool them all, then drop them one by one while each adds less than its price. The best one stays too."""
        staying = {self.best(), *ALWAYS}
        kept = list(self._entrants)
        dearness = max(len(self._rows) / 1500, 1)  # on many rows, a few nats are a trifle
        pooled = self._pool(kept)
        idle = [place for place, recipe in enumerate(kept) if pooled.weights[place] < 0.01 and recipe not in staying]
        kept = [recipe for place, recipe in enumerate(kept) if place not in idle]
        pooled = self._pool(kept, _without(pooled, idle))
        while not staying.issuperset(kept):
            trials = {
                recipe: self._pool([each for each in kept if each is not recipe], _without(pooled, [place]))
                for place, recipe in enumerate(kept)
                if recipe not in staying
            }
            worst = min(trials, key=lambda recipe: trials[recipe].loss - dearness * recipe.price)
            if trials[worst].loss - dearness * worst.price > pooled.loss and len(kept) <= tuning.MOST_MODELS:
                break
            kept.remove(worst)
            pooled = trials[worst]
        return kept


def _without(pooled: Pool, places: list[int]) -> Pool:
    return Pool(np.delete(pooled.weights, places), pooled.noise, pooled.prior)
