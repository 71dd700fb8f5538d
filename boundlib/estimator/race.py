"""Choose a scale and a few models for a table of features, on a part of the rows, so that losers cost little."""

import math
from collections.abc import Sequence

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.estimator import scaling, tuning
from boundlib.estimator.pool import Likelihood, Pool, log_odds
from boundlib.estimator.recipes import LINEAR, QUADRATIC, TEAMS, Recipe
from boundlib.estimator.training import Inputs, TrainingSet
from boundlib.features.folds import Folds
from boundlib.workers import run_all

Entrants = dict[Recipe, list[np.ndarray]]
"""Recipes, each with its log-odds on the trial rows of the first folds."""


def trial_folds(folds: Folds) -> range:
    """Enough folds to tell the models apart."""
    return range(min(folds.count, math.ceil(tuning.RACE_HELD_OUT * folds.count / folds.original.sum())))


def trial_share(folds: Folds) -> float:
    return folds.size(tuning.RACE_TRAINING)


def trial_rows(folds: Folds, fold: int) -> np.ndarray:
    rows = np.flatnonzero(folds.fold == fold)
    return rows[:: len(rows) // 10_000 + 1]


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
    tried = trial_folds(folds)
    tasks = [
        (table, folds, fold, trial_share(folds), trial_rows(folds, fold), team, None)
        for table in tables
        for team in TEAMS
        for fold in tried
    ]
    fitted = iter(run_all(held_out_scores, tasks, progress, "Racing the models"))
    results = []
    for _ in tables:
        entrants: Entrants = {}
        for team in TEAMS:
            for recipe, *parts in zip(team, *(next(fitted) for _ in tried), strict=True):
                if all(part is not None for part in parts):
                    entrants[recipe] = parts
        kept = _survivors({recipe: np.vstack(parts) for recipe, parts in entrants.items()}, folds)
        results.append({recipe: entrants[recipe] for recipe in kept})
    return results


def _survivors(scores: dict[Recipe, np.ndarray], folds: Folds) -> list[Recipe]:
    """Pool all the recipes, then drop them one by one while each adds less than its price. The best one stays."""
    rows = np.concatenate([trial_rows(folds, fold) for fold in trial_folds(folds)])
    judged = np.arange(len(rows))[:: math.ceil(len(rows) * len(folds.prior) / 300_000)]

    def pool(recipes: list[Recipe], start: Pool | None = None) -> Pool:
        return _pool([scores[each][judged] for each in recipes], folds, rows[judged], start)

    def without(pooled: Pool, places: np.ndarray | int) -> Pool:
        return Pool(np.delete(pooled.weights, places), pooled.noise, pooled.prior)

    kept, dearness = list(scores), max(len(judged) / 1500, 1)  # on many rows, a few nats are a trifle
    best = min(kept, key=lambda recipe: pool([recipe]).loss + recipe.price)
    pooled = pool(kept)
    idle = np.flatnonzero(
        [weight < 0.01 and recipe is not best for recipe, weight in zip(kept, pooled.weights, strict=False)]
    )
    kept = [recipe for place, recipe in enumerate(kept) if place not in idle]
    pooled = pool(kept, without(pooled, idle))
    while len(kept) > 1:
        trials = {
            recipe: pool([each for each in kept if each is not recipe], without(pooled, place))
            for place, recipe in enumerate(kept)
            if recipe is not best
        }
        worst = min(trials, key=lambda recipe: trials[recipe].loss - dearness * recipe.price)
        if trials[worst].loss - dearness * worst.price > pooled.loss and len(kept) <= tuning.MOST_MODELS:
            break
        kept.remove(worst)
        pooled = trials[worst]
    return kept
