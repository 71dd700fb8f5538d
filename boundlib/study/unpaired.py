"""The study of sources that share classes but not rows. Together they can only be the paper's product."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.learning import LearningCurve
from boundlib.features.folds import Folds
from boundlib.study.paired import PairedStudy
from boundlib.study.redundancy import Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel
from boundlib.workers import stretch


class UnpairedStudy(Study):
    paired = False
    _orders = 8

    def __init__(self, data: Dataset, parts: Mapping[str, Study]) -> None:
        first = next(iter(parts.values()))
        for name, part in parts.items():
            if odd := set(part.classes) ^ set(first.classes):
                raise InputError(
                    f"only one of the sources {first.names[0]!r} and {name!r} has the class {quoted(odd)}; "
                    "sources with rows of their own need the same classes"
                )
        notes = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
        notes.append(
            "The sources share classes but not rows, so together they are taken as independent given the class, "
            f"with the class shares of {first.names[0]!r}."
        )
        super().__init__(data, first.classes, sum(part.rows for part in parts.values()), first.seed, notes)
        self._parts, self._prior = dict(parts), first.channel().prior
        self._products: dict[Names, list[Channel]] = {}

    @classmethod
    def fit(cls, data: Dataset, seed: int, estimators: Mapping[str, Any], progress: Progress) -> "UnpairedStudy":
        if odd := set(data.sources) ^ set(data.labels):
            raise InputError(f"{quoted(odd)} is named among the sources or the labels, but not both")
        if data.groups is not None and not isinstance(data.groups, Mapping):
            raise InputError("where each source has its own labels, give the groups as a dict by source too")
        parts, count = {}, len(data.sources)
        for place, (name, source) in enumerate(data.sources.items()):
            groups, unused = (data.groups or {}).get(name), (data.unused or {}).get(name)
            part = Dataset(data.name, {name: source}, data.labels[name], groups, keep=data.keep, unused=unused)
            parts[name] = PairedStudy(part, seed, estimators, stretch(progress, place / count, (place + 1) / count))
        return cls(data, parts)

    def _one(self, names: Iterable[str] | str) -> Study:
        first, *others = self._named(names)
        if others:
            raise InputError(f"these sources share no rows, so name one of them: {quoted(self.names)}")
        return self._parts[first]

    def _product(self, names: Names) -> list[Channel]:
        """With every source at its floor, at the low end, at the high end, and at the error reached."""
        if names not in self._products:
            ends = []
            for part in (self._parts[name] for name in names):
                floor, posterior, prior = part.floor(), part.posterior().to_numpy(), part.channel().prior
                errors = floor.value, floor.low, floor.high, part.reached().value
                ends.append([Channel(sharpened(posterior, prior, error)) for error in errors])
            products = (
                first.with_prior(self._prior).product(*others, seed=self.seed)
                for first, *others in zip(*ends, strict=True)
            )
            self._products[names] = [Channel(each.posterior, each.weights, classes=self.classes) for each in products]
        return self._products[names]

    def _parts_of(self, names: Names) -> list[Names]:
        """The sets that this one must do no worse than: sampling the product could blur a tiny gain."""
        return [tuple(n for n in names if n != left) for left in names] if len(names) <= 4 else [(n,) for n in names]

    def floor(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).floor()
        value, low, high, _ = (each.bayes_error for each in self._product(names))
        return Estimate(min(value, *(self.floor(*part).value for part in self._parts_of(names))), low, high)

    def information(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).information()
        value, high, low, _ = (each.information for each in self._product(names))
        return Estimate(
            max(value, *(self.information(*part).value for part in self._parts_of(names))), low, high, "nats"
        )

    def reached(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).reached()
        return replace(self.floor(*names), value=max(self._product(names)[3].bayes_error, self.floor(*names).value))

    def channel(self, *names: str) -> Channel:
        return self._one(names).channel() if len(names := self._named(names)) == 1 else self._product(names)[0]

    def independent(self, *names: str) -> Channel:
        return self.channel(*names)

    def learning_curve(self, *names: str) -> LearningCurve | None:
        return self._one(names).learning_curve() if len(self._named(names)) == 1 else None

    def posterior(self, *names: str) -> pd.DataFrame:
        return self._one(names).posterior()

    def folds(self, *names: str) -> Folds:
        return self._one(names).folds()

    def features(self, *names: str) -> np.ndarray:
        return self._one(names).features()

    def model(self, *names: str) -> Any:
        return self._one(names).model()

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        return self._one(names).redundancy(classifier, classes, progress=progress)

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> Study:
        """`rows` counts all the study's rows, and each source keeps its share of them."""
        parts = {}
        for place, name in enumerate(names):
            part, watch = self._parts[name], stretch(progress, place / len(names), (place + 1) / len(names))
            own_rows = max(round(rows * part.rows / self.rows), 1)
            parts[name] = part.degraded(noise=noise, rows=own_rows, seed=seed, progress=watch)
        return UnpairedStudy(
            replace(self.data, sources={n: self.data.sources[n] for n in names}, true_floors={}), parts
        )
