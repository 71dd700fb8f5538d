"""The pooled model that reached the floor's upper end, as a scikit-learn classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.members import train_pool
from boundlib.estimator.pooled import Pooled
from boundlib.features.columns import Columns
from boundlib.features.sample import Sample


class PooledClassifier(ClassifierMixin, BaseEstimator):
    """The models that won the race, trained on all rows and pooled. `fit` runs a whole new analysis.

    `X` is what the source was: for several sources a dict by name, or one table with all their columns.
    `models_` names the models in the pool, with their weights.
    """

    def __init__(self, analyse: Callable[..., Any], seed: int = 0) -> None:
        self.analyse = analyse
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None) -> "PooledClassifier":
        self.__dict__.update(self.analyse(X, y, groups, self.seed).model().__dict__)
        return self

    @classmethod
    def from_pooled(
        cls, pooled: Pooled, sample: Sample, names: Sequence[str], analyse: Callable[..., Any], decide: Callable
    ) -> "PooledClassifier":
        model = cls(analyse, sample.folds.seed)
        model._decide = decide
        model._scorer, model._prior = train_pool(pooled.members, pooled.pool, sample), pooled.pool.prior
        model._sources = {name: replace(sample.sources[name], raw=None, tables={}) for name in names}
        model.classes_, model._columns = np.unique(sample.classes, return_index=True)
        weights = zip(pooled.members, pooled.pool.weights, strict=False)
        model.models_ = [(member.name, round(float(weight), 3)) for member, weight in weights if weight > 0]
        return model

    def _by_source(self, X: Any) -> Mapping[str, Any]:
        if isinstance(X, Mapping) and set(self._sources) <= set(X):
            return X
        if len(self._sources) == 1 and not isinstance(X, Mapping):
            return dict.fromkeys(self._sources, X)
        headings = [each.encoder.names for each in self._sources.values() if isinstance(each.encoder, Columns)]
        if len(headings) == len(self._sources) and not isinstance(X, Mapping):
            if isinstance(X, pd.DataFrame) and all(names.inferred_type == "string" for names in headings):
                return dict.fromkeys(self._sources, X)
            parts = np.split(np.asarray(X), np.cumsum([len(names) for names in headings])[:-1], axis=1)
            return dict(zip(self._sources, parts, strict=True))
        raise InputError(f"give a dict with the sources {quoted(self._sources)}")

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        raw = self._by_source(X)
        tables = {name: source.encode(raw[name]) for name, source in self._sources.items()}
        posterior = (np.exp(self._scorer(raw, tables)) * self._prior)[:, self._columns]
        return posterior / posterior.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        places = np.argsort(self._columns)
        return self.classes_[places[self._decide(self.predict_proba(X)[:, places])]]
