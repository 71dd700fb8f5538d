"""The pooled models of each set of sources.

Sources are combined by pooling their posteriors with weights that are learned, so a copy or noise gains nothing.
Models are also fitted to the columns of all sources side by side. Where that shows more than the pool does, the
sources inform together, and every set gets such a fit of its own.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from boundlib.data.dataset import Progress, Votes
from boundlib.estimator import tuning
from boundlib.estimator.crossfit import cross_fit
from boundlib.estimator.members import Member, Scalers, inputs, own_member, tables_of, train_recipe, vote_members
from boundlib.estimator.pooled import Pooled, Seen
from boundlib.estimator.race import Entrants, choose_scaler, run_race
from boundlib.estimator.recipes import SCALABLE, Recipe
from boundlib.features.copies import row_codes
from boundlib.features.sample import Sample
from boundlib.features.wide import SPARSE
from boundlib.workers import part_of, run_all, silent

HANDFUL = 6
"""Up to this many sources, every set is worked out."""
Names = tuple[str, ...]


class Fits:
    def __init__(self, sample: Sample, estimators: Mapping[str, Any], progress: Progress) -> None:
        self.sample = sample
        self.names = tuple(sample.sources)
        self._estimators = estimators
        self._known: dict[Names, Pooled] = {}
        self._joint_recipes: list[Recipe] = []
        self._singles: dict[str, Member] = {}
        self._most: float = tuning.FIRST_ROWS
        self._cells = {name: source.cells() for name, source in sample.sources.items()}
        places = [
            (name, table) for name, source in sample.sources.items() for table in source.tables if table != SPARSE
        ]
        tasks = [
            (sample.sources[name].tables[table], sample.folds, bool(table) or sample.sources[name].same_units)
            for name, table in places
        ]
        chosen = run_all(choose_scaler, tasks, part_of(progress, 0, 0.05), "Choosing scales")
        self._scalers = dict(zip(places, chosen, strict=True))
        groups: list[Scalers] = [{place: scaler} for place, scaler in self._scalers.items()]
        if len(self.names) > 1:
            groups.append(self._scalers)
        tables = [inputs(group, tables_of(sample)) for group in groups]
        entrants = run_race(tables, sample.folds, part_of(progress, 0.05, 0.3))
        del tables
        large = sample.folds.size(self._most) < 1
        if large:
            entrants = [{recipe: [] for recipe in (*each, *SCALABLE)} for each in entrants]
        middle = 0.4 if large else 0.7 if len(self.names) > 1 else 1
        fitted = self._fit(groups, entrants, part_of(progress, 0.3, middle))
        if large:
            self._use_all_rows(groups, fitted, part_of(progress, middle, 0.9))
        progress = part_of(progress, 0.9 if large else middle, 1)
        for name, source in sample.sources.items():
            members = [
                each for place, fit in zip(places, fitted, strict=False) if place[0] == name for each in fit.values()
            ]
            members += vote_members(name, sample) if isinstance(source.raw, Votes) else []
            self._known[name,] = self._pool((name,), [*members, *self._own((name,), progress)])
        if len(self.names) > 1:
            self._combine(fitted[-1], progress)

    def _fit(
        self, groups: Sequence[Scalers], entrants: Sequence[Entrants], progress: Progress
    ) -> list[dict[Recipe, Member]]:
        tables = [inputs(group, tables_of(self.sample)) for group in groups]
        return [
            {
                recipe: Member(recipe.name, scores, partial(train_recipe, recipe, group, self._most), recipe.parametric)
                for recipe, scores in fit.items()
            }
            for group, fit in zip(
                groups, cross_fit(tables, entrants, self.sample.folds, self._most, progress), strict=True
            )
        ]

    def _use_all_rows(self, groups: Sequence[Scalers], fitted: list[dict[Recipe, Member]], progress: Progress) -> None:
        """Where the curve still falls, the models that carry the pool are trained again on all the rows."""
        entrants: list[Entrants] = []
        for each in fitted:
            pooled = self._pool(self.names, each.values())
            weights = pooled.pool.weights[:-1] * pooled.is_improving
            carrying = [recipe for recipe, weight in zip(each, weights, strict=False) if weight > 0.15 * weights.sum()]
            entrants.append({recipe: [] for recipe in carrying})
        if any(entrants):
            self._most = np.inf
            for each, refitted in zip(fitted, self._fit(groups, entrants, progress), strict=True):
                each |= refitted

    def _own(self, names: Names, progress: Progress) -> list[Member]:
        waiting = part_of(progress, 0, 0)
        return [own_member(title, each, names, self.sample, waiting) for title, each in self._estimators.items()]

    def _pool(self, names: Names, members: Iterable[Member]) -> Pooled:
        sources = [self.sample.sources[name] for name in names]
        cells = row_codes(np.column_stack([self._cells[name] for name in names]))
        columns = sum(len(source.column_names) for source in sources)
        fixed = any(source.fixed_features for source in sources)
        return Pooled(list(members), self.sample.folds, Seen(columns, cells, fixed, self.sample.folds.size(self._most)))

    def _combine(self, joint: dict[Recipe, Member], progress: Progress) -> None:
        self._singles = {name: self._known[name,].as_member(name) for name in self.names}
        members = [*self._singles.values(), *self._own(self.names, progress)]
        apart = self._pool(self.names, members)
        together = self._pool(self.names, [*members, *joint.values()])
        gain = apart.losses.mean() - together.losses.mean()
        if len(self.names) <= 3 or (gain > tuning.JOINT_GAIN and together.outdoes(apart, 1.5)):
            self._joint_recipes = list(joint)
        self._known[self.names] = together if self.refits else apart
        sizes = range(2, len(self.names) if len(self.names) <= HANDFUL else 0)
        parts = [part for size in sizes for part in itertools.combinations(self.names, size)]
        for done, part in enumerate(parts):
            self.pooled(part, part_of(progress, done / len(parts), (done + 1) / len(parts)))

    @property
    def refits(self) -> bool:
        """Whether a new set needs models of its own, and so takes a while."""
        return bool(self._joint_recipes)

    def pooled(self, names: Names, progress: Progress = silent) -> Pooled:
        if names not in self._known:
            progress(0, "Combining sources")
            members = [self._singles[name] for name in names]
            if self.refits:
                group = {place: scaler for place, scaler in self._scalers.items() if place[0] in names}
                members += self._fit([group], [{recipe: [] for recipe in self._joint_recipes}], progress)[0].values()
            self._known.setdefault(names, self._pool(names, members))
        return self._known[names]
