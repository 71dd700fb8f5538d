"""Held-out scores for every row, from the models that won the race, at each size of the learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.estimator import race
from boundlib.estimator.recipes import TEAMS, Recipe
from boundlib.features.folds import SHARES, Folds
from boundlib.workers import run_all, stretch


@dataclass(frozen=True, eq=False)
class Scores:
    """One model's evidence [row, class]: for every row at full size, then for the probe rows at the smaller sizes."""

    tables: tuple[np.ndarray, ...]

    def on_probe(self, size: int, folds: Folds) -> np.ndarray:
        table = self.tables[size]
        return table if len(table) == len(folds.probe) else table[folds.probe]


def cross_fit(
    tables: Sequence[np.ndarray], folds: Folds, progress: Progress, recipes: Sequence[Recipe] | None = None
) -> list[dict[Recipe, Scores]]:
    """For each table of scaled features, the scores of the given recipes or else of those that win a race."""
    trials = [{} for _ in tables] if recipes else _trials(tables, folds, stretch(progress, 0, 0.35))
    chosen = [list(recipes or race.survivors(trial, folds)) for trial in trials]
    classes, tried = len(folds.prior), race.trial_folds(folds)
    reusable = not recipes and race.trial_share(folds) == 1 and len(folds.probe) == len(folds.labels)
    scored = [np.arange(len(folds.labels)), folds.probe, folds.probe]
    results = [
        {recipe: Scores(tuple(np.empty((len(rows), classes), np.float32) for rows in scored)) for recipe in each}
        for each in chosen
    ]
    places = [
        (table, size, fold)
        for size in range(len(SHARES))
        for table in range(len(tables))
        for fold in range(folds.count)
        if not (reusable and size == 0 and fold in tried)
    ]
    tasks = [
        (tables[table], folds, fold, SHARES[size], scored[size][folds.fold[scored[size]] == fold], chosen[table])
        for table, size, fold in places
    ]
    fitted = run_all(race.held_out_scores, tasks, stretch(progress, 0.35, 1), "Cross-fitting the best models")
    for table, size, fold in reversed(places):
        for recipe, scores in zip(chosen[table], fitted.pop(), strict=True):
            results[table][recipe].tables[size][folds.fold[scored[size]] == fold] = scores
    if reusable:
        rows = np.concatenate([race.trial_rows(folds, fold) for fold in tried])
        for result, trial in zip(results, trials, strict=True):
            for recipe, each in result.items():
                each.tables[0][rows] = trial[recipe]
    return results


def _trials(tables: Sequence[np.ndarray], folds: Folds, progress: Progress) -> list[dict[Recipe, np.ndarray]]:
    """Every recipe's scores on the trial rows, for the recipes that suit each table."""
    tried, share = race.trial_folds(folds), race.trial_share(folds)
    tasks = [
        (table, folds, fold, share, race.trial_rows(folds, fold), team, True)
        for table in tables
        for team in TEAMS
        for fold in tried
    ]
    fitted = iter(run_all(race.held_out_scores, tasks, progress, "Racing the models"))
    trials: list[dict[Recipe, np.ndarray]] = [{} for _ in tables]
    for trial in trials:
        for team in TEAMS:
            for recipe, *parts in zip(team, *(next(fitted) for _ in tried), strict=True):
                if all(part is not None for part in parts):
                    trial[recipe] = np.vstack(parts)
    return trials
