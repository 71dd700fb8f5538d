"""The study of sources that describe the same labelled rows. No independence is assumed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress
from boundlib.data.decisions import read_decisions
from boundlib.estimator.estimate import Estimate, margin
from boundlib.estimator.learning import LearningCurve
from boundlib.estimator.members import own_scores
from boundlib.estimator.models import log_softmax
from boundlib.features.folds import Folds
from boundlib.features.sample import check_order, prepare
from boundlib.study.judging import judge
from boundlib.study.redundancy import Redundancy
from boundlib.study.sharpen import sharpened
from boundlib.study.study import Study
from boundlib.study.subsets import Figures, Names, Subsets
from boundlib.theory.channel import Channel
from boundlib.workers import stretch

_KEPT_CELLS = 20_000_000


class PairedStudy(Study):
    def __init__(self, data: Dataset, seed: int, estimators: Mapping[str, Any], progress: Progress) -> None:
        self._sample = sample = prepare(data, seed, stretch(progress, 0, 0.1))
        super().__init__(data, sample.classes, len(sample.index), seed, sample.notes)
        self._subsets = Subsets(sample, estimators, stretch(progress, 0.1, 1))
        progress(1, "Done")
        self._channels: dict[Names, Channel] = {}
        self.grouped = sample.grouped
        self._orders = 8 if self._subsets.refits else self._orders

    def _figures(self, names: Iterable[str]) -> Figures:
        return self._subsets.figures(self._named(names))

    def floor(self, *names: str) -> Estimate:
        return self._figures(names).floor

    def information(self, *names: str) -> Estimate:
        return self._figures(names).information

    @property
    def chance_error(self) -> float:
        return float(1 - self._sample.folds.prior.max())

    def reached(self, *names: str) -> Estimate:
        return self._figures(names).best.reached

    def learning_curve(self, *names: str) -> LearningCurve:
        return self._figures(names).best.learning_curve()

    def posterior(self, *names: str) -> pd.DataFrame:
        return pd.DataFrame(self._figures(names).best.posterior(), self._sample.index, list(self.classes))

    def folds(self, *names: str) -> Folds:
        return self._sample.folds

    def features(self, *names: str) -> np.ndarray:
        view = self._sample.features(self._named(names)).view()
        view.setflags(write=False)
        return view

    def channel(self, *names: str) -> Channel:
        key, figures = self._named(names), self._figures(names)
        if (channel := self._channels.get(key)) is None:
            posterior = sharpened(figures.best.posterior(), self._sample.folds.prior, figures.floor.value)
            channel = Channel(posterior, classes=self.classes)
            kept = list(self._channels.items())[::-1][: _KEPT_CELLS // posterior.size]
            self._channels = dict([*kept[::-1], (key, channel)])
        return channel

    def _drop(self, before: Names, after: Names, information: bool) -> Estimate:
        """Paired row by row. The interval leaves zero only where the larger set's log-loss is clearly lower."""
        value, was, now = super()._drop(before, after, information), self._figures(before).best, self._figures(after)
        if information:
            saved = was.losses - now.own.losses
            unsure = abs(was.information_shortfall - now.own.information_shortfall)
        else:
            saved = (was.wrong + was.doubts - now.own.wrong - now.own.doubts) / 2
            unsure = abs(was.shortfall - now.own.shortfall)
        half = margin(saved, self._sample.folds.units) * (1 if information else 1.5) + unsure
        low = value.value - half if now.best.outdoes(was, 1.2) else 0
        return replace(value, low=low, high=value.value + half if before != after else 0).within(0)

    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy:
        sample = self._sample
        if hasattr(classifier, "fit"):
            scores, decisions = own_scores(classifier, names, sample, 1.0, progress)
            confidence = np.exp(log_softmax(scores).max(1)) if hasattr(classifier, "predict_proba") else None
        else:
            check_order({"the data": sample.index, "the predictions": classifier})
            decisions, confidence = read_decisions(classifier, classes, self.classes, sample.labelled)
        wrong, best = decisions != sample.folds.labels, self._figures(names).best
        return judge(
            self, names, decisions, confidence, wrong, best.wrong, sample.folds.units, hasattr(classifier, "fit")
        )

    def model(self, *names: str) -> Any:
        from boundlib.study.model import PooledClassifier

        return PooledClassifier.from_evidence(self._figures(names).best, self._sample, self._named(names))

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> Study:
        folds, share = self._sample.folds, rows / self.rows
        if noise == 0 and share == 1 and seed == self.seed:
            return self
        rng = np.random.default_rng(seed)
        place = pd.Series(rng.random(self.rows)).groupby(folds.labels).rank().to_numpy()
        kept = np.flatnonzero(place <= np.maximum(np.round(share * np.bincount(folds.labels)), 2)[folds.labels])
        sources = {}
        for name in names:
            table = self.features(name)
            jitter = np.random.default_rng([seed, self.names.index(name)]).standard_normal(table.shape, np.float32)
            sources[name] = table[kept] + np.float32(noise) * table.std(0) * jitter[kept]
        labels, groups = np.array(self.classes)[folds.labels[kept]], folds.units[kept]
        return PairedStudy(Dataset(self.data.name, sources, labels, groups), seed, {}, progress)
