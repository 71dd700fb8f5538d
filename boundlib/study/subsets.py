"""Every set of sources has one floor and one information, and no set does worse than a part of it.

Sources are combined by pooling their posteriors with weights that are learned, so a copy or noise gains nothing.
Models are also fitted to the columns of all sources side by side. Where that shows more than the pool does, the
sources inform together, and every set gets such a fit of its own.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from boundlib.data.dataset import Progress, Votes
from boundlib.estimator.crossfit import cross_fit
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.evidence import Evidence
from boundlib.estimator.members import Member, Scalers, own_member, scaled, tables_of, train_recipe, vote_members
from boundlib.estimator.race import choose_scaler
from boundlib.estimator.recipes import Recipe
from boundlib.features.sample import Sample
from boundlib.workers import run_all, silent, stretch

HANDFUL = 6
"""Up to this many sources, every set is worked out."""
Names = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Figures:
    floor: Estimate
    information: Estimate
    best: Evidence
    """What the floor rests on: this set's own evidence, or that of a part that does as well."""
    own: Evidence


class Subsets:
    def __init__(self, sample: Sample, estimators: Mapping[str, Any], progress: Progress) -> None:
        self.sample, self.names = sample, tuple(sample.sources)
        self._known: dict[Names, Figures] = {}
        self._joint_recipes: list[Recipe] = []
        self._estimators, folds, several = estimators, sample.folds, len(self.names) > 1
        places = [(name, table) for name, source in sample.sources.items() for table in source.tables]
        tasks = [(sample.sources[name].tables[table], folds, sample.sources[name].same_units) for name, table in places]
        chosen = run_all(choose_scaler, tasks, stretch(progress, 0, 0.05), "Choosing scales")
        self._scalers = dict(zip(places, chosen, strict=True))
        groups = [{place: scaler} for place, scaler in self._scalers.items()] + [self._scalers] * several
        raced = self._fit(groups, stretch(progress, 0.05, 0.7 if several else 1))
        self._singles: dict[str, Member] = {}
        for name, source in sample.sources.items():
            members = [
                each for place, fit in zip(places, raced, strict=False) if place[0] == name for each in fit.values()
            ]
            members += vote_members(name, sample) if isinstance(source.raw, Votes) else []
            own = self._evidence((name,), [*members, *self._own((name,), stretch(progress, 0.7, 0.7))])
            self._known[name,] = Figures(own.floor, own.information, own, own)
            self._singles |= {name: own.as_member(name)} if several else {}
        if several:
            self._settle_all(raced[-1], stretch(progress, 0.7, 1))

    def _fit(
        self, groups: Sequence[Scalers], progress: Progress, recipes: Sequence[Recipe] | None = None
    ) -> list[dict[Recipe, Member]]:
        tables = [scaled(group, tables_of(self.sample)) for group in groups]
        return [
            {
                recipe: Member(recipe.name, scores, partial(train_recipe, recipe, group), recipe.parametric)
                for recipe, scores in fit.items()
            }
            for group, fit in zip(groups, cross_fit(tables, self.sample.folds, progress, recipes), strict=True)
        ]

    def _own(self, names: Names, progress: Progress) -> list[Member]:
        return [own_member(title, each, names, self.sample, progress) for title, each in self._estimators.items()]

    def _pooled(self, names: Names, joint: Iterable[Member]) -> Evidence:
        return self._evidence(names, [*(self._singles[name] for name in names), *joint])

    def _evidence(self, names: Names, members: list[Member]) -> Evidence:
        columns = sum(table.shape[1] for name in names for table in self.sample.sources[name].tables.values())
        return Evidence(members, self.sample.folds, columns)

    def _settle_all(self, joint: dict[Recipe, Member], progress: Progress) -> None:
        own = self._own(self.names, stretch(progress, 0, 0))
        apart, together = self._pooled(self.names, own), self._pooled(self.names, [*own, *joint.values()])
        matters = together.information.value - apart.information.value > 0.015 and together.outdoes(apart, 1.5)
        if matters or len(self.names) <= 3:
            self._joint_recipes = list(joint)
        else:
            together = apart
        if len(self.names) <= HANDFUL:
            parts = [
                self.ordered(n for k, n in enumerate(self.names) if bits >> k & 1)
                for bits in range(1, 2 ** len(self.names) - 1)
            ]
            for done, part in enumerate(sorted(parts, key=len)):
                self.figures(part, stretch(progress, done / len(parts), (done + 1) / len(parts)))
        self._record(self.names, together)

    @property
    def refits(self) -> bool:
        """Whether a new set needs models of its own, and so takes a while."""
        return bool(self._joint_recipes)

    def ordered(self, names: Iterable[str]) -> Names:
        wanted = set(names)
        return tuple(name for name in self.names if name in wanted)

    def figures(self, names: Names, progress: Progress = silent) -> Figures:
        if names not in self._known:
            progress(0, "Combining sources")
            group = {place: scaler for place, scaler in self._scalers.items() if place[0] in names}
            joint = self._fit([group], progress, self._joint_recipes)[0] if self.refits else {}
            self._record(names, self._pooled(names, joint.values()))
        return self._known[names]

    def _record(self, names: Names, own: Evidence) -> None:
        """A set's own evidence counts only where it beats its best part's. No figure crosses one already given."""
        known, inside = list(self._known.items()), set(names)
        parts = [figures for other, figures in known if inside > set(other)]
        lowest = min(parts, key=lambda figures: figures.floor.value)
        richest = max(parts, key=lambda figures: figures.information.value)
        floor, best, information = lowest.floor, lowest.best, richest.information
        if own.floor.value < floor.value and own.outdoes(best, 0.5):
            floor, best = own.floor, own
        if own.information.value > information.value and own.outdoes(richest.best, 0.5):
            information = own.information
        for figures in (figures for other, figures in known if inside < set(other)):
            floor = replace(floor, value=max(floor.value, figures.floor.value))
            information = replace(information, value=min(information.value, figures.information.value))
        self._known.setdefault(names, Figures(floor, information, best, own))
