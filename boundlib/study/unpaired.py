"""The study of sources that share classes but not rows. Together they can only be the paper's product."""

from collections.abc import Iterable, Mapping, Sequence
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
from boundlib.study.questions import Question
from boundlib.study.redundancy import Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel
from boundlib.workers import part_of


def split_by_source(data: Dataset) -> list[Dataset]:
    if odd := set(data.sources) ^ set(data.labels):
        raise InputError(f"{quoted(odd)} is named among the sources or the labels, but not both")
    if not isinstance(data.groups, Mapping | str | None):
        raise InputError("where each source has its own labels, give the groups as a dict by source too")
    return [
        replace(
            data,
            sources={name: source},
            labels=data.labels[name],
            groups=data.groups.get(name) if isinstance(data.groups, Mapping) else data.groups,
            notes=(),
            unused=(data.unused or {}).get(name),
        )
        for name, source in data.sources.items()
    ]


class UnpairedStudy(Study):
    paired = False
    _orders = 8

    def __init__(self, data: Dataset, parts: Sequence[Study]) -> None:
        first = parts[0]
        self._parts = {part.names[0]: part for part in parts}
        for name, part in self._parts.items():
            if odd := set(part.classes) ^ set(first.classes):
                raise InputError(
                    f"only one of the sources {first.names[0]!r} and {name!r} has the class {quoted(odd)}; "
                    "sources with rows of their own need the same classes"
                )
        notes = [f"{name}: {note}" for name, part in self._parts.items() for note in part.notes]
        notes.append(
            "The sources share classes but not rows, so together they are taken as independent given the class, "
            f"with the class shares of {first.names[0]!r}."
        )
        super().__init__(data, first.measure, sum(part.rows for part in parts), first.seed, notes, first._embed)

    def _forget(self) -> None:
        loss, prior = self.measure.loss, self.measure.prior
        self._parts = {name: part.with_loss(loss).with_prior(prior) for name, part in self._parts.items()}
        self._products: dict[Names, list[Channel]] = {}

    def _questions(self, names: Names) -> tuple[Question, ...]:
        asked = ((name, question) for name in names for question in self._parts[name].questions)
        return tuple(replace(question, text=f"In {name!r}: {question.text}") for name, question in asked)

    def _unsupported(self, names: Names) -> str | None:
        return next(filter(None, (self._parts[name]._unsupported((name,)) for name in names)), None)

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
                floor = part.floor()
                errors = floor.value, floor.low, floor.high, part.reached().value
                ends.append([sharpened(part.posterior().to_numpy(), part.measure, error) for error in errors])
            self._products[names] = [
                self.measure.applied(first.with_prior(self.measure.shares)).product(*others, seed=self.seed)
                for first, *others in zip(*ends, strict=True)
            ]
        return self._products[names]

    def _parts_of(self, names: Names) -> list[Names]:
        """The sets that this one must do no worse than: sampling the product could blur a tiny gain."""
        return [tuple(n for n in names if n != left) for left in names] if len(names) <= 4 else [(n,) for n in names]

    def floor(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).floor()
        value, low, high, _ = (each.bayes_error for each in self._product(names))
        value = min(value, *(self.floor(*part).value for part in self._parts_of(names)))
        return Estimate(value, min(low, value), max(high, value), self.measure.unit)

    def information(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).information()
        value, high, low, _ = (each.information for each in self._product(names))
        value = max(value, *(self.information(*part).value for part in self._parts_of(names)))
        return Estimate(value, min(low, value), max(high, value), "nats")

    def reached(self, *names: str) -> Estimate:
        if len(names := self._named(names)) == 1:
            return self._one(names).reached()
        floor = self.floor(*names)
        return replace(floor, value=np.clip(self._product(names)[3].bayes_error, floor.value, floor.high))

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

    def features(self, *names: str) -> pd.DataFrame:
        return self._one(names).features()

    def model(self, *names: str) -> Any:
        return self._one(names).model()

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        return self._one(names).redundancy(classifier, classes, progress=progress)

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> Study:
        """`rows` counts all the study's rows, and each source keeps its share of them."""
        parts = []
        for place, name in enumerate(names):
            own_rows = max(round(rows * self._parts[name].rows / self.rows), 1)
            watch = part_of(progress, place / len(names), (place + 1) / len(names))
            parts.append(self._parts[name].degraded(noise=noise, rows=own_rows, seed=seed, progress=watch))
        return UnpairedStudy(
            replace(self.data, sources={n: self.data.sources[n] for n in names}, true_floors={}), parts
        )
