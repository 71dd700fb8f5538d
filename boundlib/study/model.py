"""The pooled model that reached the floor's upper end, as a scikit-learn classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from boundlib.data.frames import as_frame, is_sparse
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.members import train_pool
from boundlib.estimator.pooled import Pooled
from boundlib.features.columns import Columns
from boundlib.features.sample import Sample


class PooledClassifier(ClassifierMixin, BaseEstimator):
    """The models that won the race, trained on all rows and pooled. `fit` runs a whole new analysis.

    `X` is what the source was: for several sources a dict by name, or one table with all their columns.

    Attributes
    ----------
    models_ : list of (str, float)
        The models in the pool, with their weights.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn. The last two count the columns as they were given, if the sources were tables.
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
        raws = [sample.sources[name].raw for name in names]
        model._sparse_width = raws[0].shape[1] if len(raws) == 1 and is_sparse(raws[0]) else 0
        model.classes_, model._columns = np.unique(sample.classes, return_index=True)
        weights = zip(pooled.members, pooled.pool.weights, strict=False)
        model.models_ = [(member.name, round(float(weight), 3)) for member, weight in weights if weight > 0]
        return model

    @property
    def _headings(self) -> list[pd.Index]:
        """Each source's columns. Sources that are no tables have none, and nor has the model then."""
        encoders = [each.encoder for each in self._sources.values()]
        if not all(isinstance(each, Columns) for each in encoders):
            raise AttributeError("not all the sources are tables")
        return [each.names for each in encoders if isinstance(each, Columns)]

    @property
    def feature_names_in_(self) -> np.ndarray:
        if not all(names.inferred_type == "string" for names in self._headings):
            raise AttributeError("the columns had no names")
        return np.concatenate([names.to_numpy(object) for names in self._headings])

    @property
    def n_features_in_(self) -> int:
        return self._sparse_width or sum(map(len, self._headings))

    def _by_source(self, X: Any) -> Mapping[str, Any]:
        """One table is cut by the names of its columns, or by their places where it has none, or all in order."""
        if isinstance(X, Mapping) and set(self._sources) <= set(X):
            return X
        if isinstance(X, Mapping) or (len(self._sources) > 1 and not hasattr(self, "_headings")):
            raise InputError(f"give a dict with the sources {quoted(self._sources)}")
        frame = as_frame(X) if hasattr(self, "_headings") else pd.DataFrame()
        named = frame.columns.inferred_type == "string" and hasattr(self, "feature_names_in_")
        if named and list(frame.columns) != list(self.feature_names_in_):
            parts = [frame.loc[:, names.intersection(frame.columns, sort=False)] for names in self._headings]
        elif len(self._sources) == 1:
            parts = [X]
        elif frame.shape[1] == self.n_features_in_:
            ends = np.cumsum([0, *map(len, self._headings)])
            parts = [frame.iloc[:, start:stop] for start, stop in pairwise(ends)]
        else:
            raise InputError(f"there are {frame.shape[1]:,} columns where the study had {self.n_features_in_:,}")
        return dict(zip(self._sources, parts, strict=True))

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        raw = self._by_source(X)
        tables = {name: source.encode(raw[name]) for name, source in self._sources.items()}
        posterior = (np.exp(self._scorer(raw, tables)) * self._prior)[:, self._columns]
        return posterior / posterior.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        places = np.argsort(self._columns)
        return self.classes_[places[self._decide(self.predict_proba(X)[:, places])]]
