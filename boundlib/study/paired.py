"""The study of sources that describe the same labelled rows. No independence is assumed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.fits import Fits, Names
from boundlib.estimator.learning import LearningCurve
from boundlib.estimator.measure import Measure
from boundlib.estimator.members import own_held_out
from boundlib.estimator.models import log_softmax
from boundlib.features.folds import Folds
from boundlib.features.rows import check_order
from boundlib.study.judging import judge
from boundlib.study.model import PooledClassifier
from boundlib.study.questions import Question, Readings, spanning
from boundlib.study.redundancy import Predictions, Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import SetResult, Subsets
from boundlib.theory.channel import Channel

_KEPT_CELLS = 20_000_000


class PairedStudy(Study):
    """The estimator numbers the classes as they first appear, and a study lists them in order. Here the two meet."""

    def __init__(
        self, data: Dataset, readings: Readings, seed: int, analyse: Callable[..., Study], embed: bool | str
    ) -> None:
        self._readings = readings
        self._analyse = analyse
        self._sample = sample = readings.taken.sample
        measure, self._order = Measure(sample.classes, sample.folds.prior).in_order()
        super().__init__(data, measure, len(sample.index), seed, sample.notes, embed)
        self.grouped = sample.grouped
        self._orders = 8 if readings.taken.refits else self._orders

    def _forget(self) -> None:
        self._subsets: dict[Fits, Subsets] = {}
        self._channels: dict[Names, Channel] = {}

    def _result(self, names: Iterable[str], fits: Fits | None = None) -> SetResult:
        fits = fits or self._readings.taken
        if fits not in self._subsets:
            self._subsets.setdefault(fits, Subsets(fits, self.measure.reordered(self._order.argsort())))
        return self._subsets[fits][self._named(names)]

    def _doubted(self, names: Iterable[str]) -> list[SetResult]:
        """Under each reading of each open doubt."""
        return [self._result(names, fits) for pair in self._readings.doubts.values() for fits in pair]

    def _questions(self, names: Names) -> tuple[Question, ...]:
        return tuple(
            Question.of(doubt, self.data, *(self._result(names, fits).floor for fits in pair))
            for doubt, pair in self._readings.doubts.items()
            if doubt.regroups or any(column.source in names for column in doubt.columns)
        )

    def _unsupported(self, names: Names) -> str | None:
        if self._result(names).own.supported:
            return None
        if not self._result(names).own.pooled.seen.fixed_features:
            return "no pattern"
        return "embedded" if self.options.get("embed") else "fixed features"

    def floor(self, *names: str) -> Estimate:
        return spanning(self._result(names).floor, [each.floor for each in self._doubted(names)])

    def information(self, *names: str) -> Estimate:
        counted = spanning(self._result(names).information, [each.information for each in self._doubted(names)])
        return self._under_prior(counted, names)

    def reached(self, *names: str) -> Estimate:
        return self._result(names).best.reached

    def learning_curve(self, *names: str) -> LearningCurve:
        return self._result(names).best.learning_curve(self._result(names).floor)

    def posterior(self, *names: str) -> pd.DataFrame:
        posterior = self._result(names).best.pooled.posterior()[:, self._order]
        return pd.DataFrame(posterior, self._sample.index, list(self.classes))

    @cached_property
    def _folds(self) -> Folds:
        return replace(self._sample.folds, labels=self._order.argsort()[self._sample.folds.labels])

    def folds(self, *names: str) -> Folds:
        return self._folds

    def features(self, *names: str) -> pd.DataFrame:
        names = self._named(names)
        titles = [(name, title) for name in names for title in self._sample.sources[name].column_names]
        distinct = len({title for _, title in titles}) == len(titles)
        columns = [title if distinct else f"{name}: {title}" for name, title in titles]
        return pd.DataFrame(self._sample.features(names), self._sample.index, columns, copy=True)

    def channel(self, *names: str) -> Channel:
        key = self._named(names)
        if (channel := self._channels.get(key)) is None:
            posterior = self.posterior(*names).to_numpy()
            channel = self.measure.applied(sharpened(posterior, self.measure, self.floor(*names).value))
            kept = list(self._channels.items())[::-1][: _KEPT_CELLS // posterior.size]
            self._channels = dict([*kept[::-1], (key, channel)])
        return channel

    def _drop(self, before: Names, after: Names, information: bool) -> Estimate:
        """Paired row by row. The interval leaves zero only where the larger set's log-loss is clearly lower."""
        drop = super()._drop(before, after, information)
        was = self._result(before).best
        now = self._result(after).own
        if information:
            half = margin(was.pooled.losses - now.pooled.losses, self._folds.units)
            half += abs(was.pooled.information_shortfall - now.pooled.information_shortfall)
        else:
            half = 1.5 * margin((was.incurred + was.expected - now.incurred - now.expected) / 2, self._folds.units)
            half += abs(was.shortfall - now.shortfall)
        low = drop.value - half if self._result(after).best.pooled.outdoes(was.pooled, 1.2) else 0
        return replace(drop, low=low, high=drop.value + half if before != after else 0).within(0)

    def _predictions(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Predictions:
        if not hasattr(classifier, "fit"):
            check_order({"the data": self._sample.index, "the predictions": classifier})
            return Predictions.read(classifier, classes, self.classes, self._sample.labelled)
        in_order = replace(self._sample, classes=self.classes, folds=self._folds)
        found = own_held_out(classifier, names, in_order, progress)
        confidence = np.exp(log_softmax(found.scores).max(1)) if hasattr(classifier, "predict_proba") else None
        return Predictions(found.decisions, confidence, found.second, cross_fitted=True)

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        if isinstance(classifier, Redundancy):
            predictions = classifier.predictions
        else:
            predictions = self._predictions(classifier, classes, names, progress)
        labels = self._folds.labels
        incurred = self.measure.incurred(labels, predictions.decisions)
        best = self._result(names).best.incurred
        return judge(self, names, predictions, incurred, best, self._folds.units, self.measure.weights[labels])

    def model(self, *names: str) -> PooledClassifier:
        pooled = self._result(names).best.pooled
        decide = self.measure.reordered(self._order.argsort()).decide
        return PooledClassifier.from_pooled(pooled, self._sample, self._named(names), self._analyse, decide)

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> Study:
        folds = self._folds
        share = rows / self.rows
        if noise == 0 and share == 1 and seed == self.seed:
            return self
        place = pd.Series(np.random.default_rng(seed).random(self.rows)).groupby(folds.labels).rank().to_numpy()
        kept = np.flatnonzero(place <= np.maximum(np.round(share * np.bincount(folds.labels)), 2)[folds.labels])
        sources = {}
        for name in names:
            table = self._sample.features([name])
            jitter = np.random.default_rng([seed, self.names.index(name)]).standard_normal(table.shape, np.float32)
            sources[name] = table[kept] + np.float32(noise) * table.std(0) * jitter[kept]
        every_column = tuple(map(str, range(max(table.shape[1] for table in sources.values()))))
        labels = np.array(self.classes)[folds.labels[kept]]
        truths = {} if noise else {key: floor for key, floor in self.data.true_floors.items() if key <= set(names)}
        data = Dataset(self.data.name, sources, labels, folds.units[kept], true_floors=truths, keep=every_column)
        return self._analyse(data, seed=seed, loss=self.measure.loss, prior=self.measure.prior, progress=progress)
