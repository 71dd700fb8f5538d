"""Held-out scores for every row, from the models that won the race, at each size of the learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.estimator import race
from boundlib.estimator.recipes import Recipe
from boundlib.estimator.training import Inputs
from boundlib.features.folds import SHARES, Folds
from boundlib.workers import run_all


@dataclass(frozen=True, eq=False)
class Scores:
    """One model's log-odds [row, class]: for every row at full size, then for the curve's rows at the smaller sizes."""

    tables: tuple[np.ndarray, ...]

    def on_curve(self, size: int, folds: Folds) -> np.ndarray:
        table = self.tables[size]
        return table if len(table) == len(folds.curve_rows) else table[folds.curve_rows]


def cross_fit(
    tables: Sequence[Inputs], entrants: Sequence[race.Entrants], folds: Folds, most: float, progress: Progress
) -> list[dict[Recipe, Scores]]:
    """For each table, the scores of its recipes, trained on at most that many rows. What the race has done stands."""
    share = folds.size(most)
    scored = [np.arange(len(folds.labels)), folds.curve_rows, folds.curve_rows]
    results = [
        {
            recipe: Scores(tuple(np.empty((len(rows), len(folds.prior)), np.float32) for rows in scored))
            for recipe in each
        }
        for each in entrants
    ]
    places = []
    tasks = []
    for size, rows in enumerate(scored):
        for fold in np.unique(folds.fold[rows]).tolist():
            held = folds.fold[rows] == fold
            for table, entered, result in zip(tables, entrants, results, strict=True):
                raced = (
                    size == 0 and race.trial_share(folds) == share and len(race.trial_rows(folds, fold)) == held.sum()
                )
                recipes = [recipe for recipe in entered if not (raced and fold < len(entered[recipe]))]
                for recipe in entered.keys() - recipes:
                    result[recipe].tables[0][held] = entered[recipe][fold]
                if recipes:
                    places.append([(result[recipe].tables[size], held) for recipe in recipes])
                    tasks.append((table, folds, fold, share * SHARES[size], rows[held], recipes, SHARES[size]))
    fitted = run_all(race.held_out_scores, tasks, progress, "Cross-fitting the best models")
    for targets, found in zip(places, fitted, strict=True):
        for (target, held), scores in zip(targets, found, strict=True):
            target[held] = scores
    return results
