"""Choose a scale and a few models for a table of features, on a part of the rows, so that losers cost little."""

import math
from collections.abc import Sequence

import numpy as np

from boundlib.estimator import scaling
from boundlib.estimator.pool import Likelihood, Pool, evidence
from boundlib.estimator.recipes import LINEAR, QUADRATIC, Recipe
from boundlib.estimator.workbench import Workbench
from boundlib.features.folds import Folds

_TRIAL_TRAINING = 16_000
_TRIAL_HELD_OUT = 550
_MOST_KEPT = 5


def trial_folds(folds: Folds) -> range:
    """Enough folds to tell the models apart."""
    return range(min(folds.count, math.ceil(_TRIAL_HELD_OUT * folds.count / folds.original.sum())))


def trial_share(folds: Folds) -> float:
    return folds.size(_TRIAL_TRAINING) / folds.size()


def trial_rows(folds: Folds, fold: int) -> np.ndarray:
    return folds.probe[folds.fold[folds.probe] == fold]


def held_out_scores(
    x: np.ndarray,
    folds: Folds,
    fold: int,
    share: float,
    rows: np.ndarray,
    recipes: Sequence[Recipe],
    trial: bool = False,
) -> list[np.ndarray | None]:
    """Each recipe's evidence on these rows of the fold, after training on a share of the other folds.

    In a trial, a recipe that does not suit the data gives None.
    """
    training, prior = folds.training(fold, share), folds.trained_prior
    bench = Workbench(x[training], folds.labels[training], len(prior), [folds.seed, fold], 1.0 if trial else share)
    return [
        None if trial and not bench.suits(each) else evidence(bench.train(each)(x, rows), prior) for each in recipes
    ]


def _pool(scores: list[np.ndarray], folds: Folds, rows: np.ndarray, start: Pool | None = None) -> Pool:
    return Likelihood(scores, folds.labels[rows], folds.prior).fit(np.full(len(rows), folds.original.mean()), start)


def choose_scaler(x: np.ndarray, folds: Folds, same_units: bool) -> scaling.Scaler:
    """The scale on which Gaussian classes predict best. The plainer ones start a few nats ahead."""
    sample = folds.training(None, folds.size(5000) / folds.size())
    ordered = np.sort(x[sample], axis=0)
    candidates: list[scaling.Scaler] = [scaling.uniform(ordered)] if same_units else []
    candidates += filter(None, [scaling.power(ordered)])
    candidates += [scaling.standard(ordered), scaling.ranks(ordered)]
    candidates += filter(None, [scaling.whitened(x[sample], candidates[0])])
    held_out = [trial_rows(folds, fold)[:3000] for fold in trial_folds(folds)]
    trainings = [folds.training(fold, folds.size(5000) / folds.size()) for fold in trial_folds(folds)]

    def loss(scaler: scaling.Scaler) -> float:
        scores = []
        for training, rows in zip(trainings, held_out, strict=True):
            bench = Workbench(scaler(x[training]), folds.labels[training], len(folds.prior), [folds.seed])
            recipes = [LINEAR, QUADRATIC] if x.shape[1] <= 30 and len(folds.prior) <= 200 else [LINEAR]
            scores.append([evidence(bench.train(each)(scaler(x[rows])), folds.trained_prior) for each in recipes])
        return _pool([np.vstack(each) for each in zip(*scores, strict=True)], folds, np.concatenate(held_out)).loss

    return candidates[int(np.argmin([loss(each) + 3 * place for place, each in enumerate(candidates)]))]


def survivors(scores: dict[Recipe, np.ndarray], folds: Folds) -> list[Recipe]:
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
        if trials[worst].loss - dearness * worst.price > pooled.loss and len(kept) <= _MOST_KEPT:
            break
        kept.remove(worst)
        pooled = trials[worst]
    return kept
