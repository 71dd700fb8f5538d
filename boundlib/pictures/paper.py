"""The paper's experiment: distances, the distance model of each source, and the ensemble of the sources."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from boundlib.data.dataset import Dataset, Distances, Progress, Votes
from boundlib.data.frames import as_frame, is_sparse
from boundlib.data.labels import clean_labels, quoted
from boundlib.data.pictures import is_pictures
from boundlib.errors import InputError
from boundlib.pictures.metric import ClassCentres, DistanceModel, Metric, matrix_distances
from boundlib.pictures.trees import ellipse_trees
from boundlib.theory.channel import Channel
from boundlib.workers import part_of, silent

ENSEMBLE = "ensemble"
_TYPICAL = 1000  # with more pictures, the mean of each term of a tree distance is taken over this many
_CATEGORIES = 100  # a text column with more values than this names the rows, and says nothing of their distance


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """The distance model of each source, at one p. Every figure holds within that model, and is no estimate."""

    p: float
    models: Mapping[str, DistanceModel]
    _centred: Callable[[str, float], ClassCentres]
    _products: dict[tuple[str, ...], Channel] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.models)

    def redone(self, p: float, *, delta: float | None = None, step: int | None = None) -> "Experiment":
        """The same sources at another p, or under another rule for the sharpness. The trees are not built again."""
        models = {name: self._centred(name, p).model(delta=delta, step=step) for name in self.names}
        return Experiment(p, models, self._centred)

    def channel(self, *names: str) -> Channel:
        """One source, or the ensemble of several, taken as independent given the class. No name means all."""
        if unknown := [name for name in names if name not in self.models]:
            raise InputError(f"there is no source {quoted(unknown)}; choose among {quoted(self.names)}")
        chosen = tuple(name for name in self.names if name in names or not names)
        if chosen not in self._products:
            first, *others = (self.models[name].channel for name in chosen)
            self._products[chosen] = first.product(*others)
        return self._products[chosen]

    def table(self, study: Any = None) -> pd.DataFrame:
        """I in nats, the closed form's ε_min and the Bayes error, for each source and the ensemble.

        Given the `Study` of the same data, its cross-fitted floor stands beside them.
        """
        subsets = list(dict.fromkeys([*((name,) for name in self.names), self.names]))
        rows = []
        for subset in subsets:
            channel = self.channel(*subset)
            row = {
                "information": channel.information,
                "error_min": channel.closed_form().error_min,
                "bayes_error": channel.bayes_error,
                "label_error": self.models[subset[0]].label_error if len(subset) == 1 else np.nan,
            }
            rows.append(row if study is None else row | {"cross_fitted_floor": study.floor(*subset)})
        return pd.DataFrame(rows, pd.Index([*self.names, ENSEMBLE][: len(rows)], name="source"))

    def chain(self) -> pd.DataFrame:
        """H(class) split as sources are added, the most informative first: what each `adds`, and what is `left`."""
        order = sorted(self.names, key=lambda name: -self.channel(name).information)
        # A sampled product can read a little low, but a further source never takes information away.
        known = np.maximum.accumulate([self.channel(*order[: count + 1]).information for count in range(len(order))])
        left = self.channel(order[0]).class_entropy - known
        columns = {"adds": np.diff(known, prepend=0), "information": known, "left": left}
        return pd.DataFrame(columns, pd.Index(order, name="source"))

    def __repr__(self) -> str:
        return f"Within the distance model, at p = {self.p:g} (information in nats):\n{self.table().round(4)}"


def paper_experiment(
    sources: Any,
    labels: Any = None,
    p: float = 2,
    *,
    delta: float | None = None,
    step: int | None = None,
    depth: int = 8,
    progress: Progress | None = None,
) -> Experiment:
    """Fit the paper's distance model to each source, and combine the sources as it does.

    Pictures are compared by their trees, and feature vectors by the L_p distance of their standardised columns.
    `Distances` are taken as they are.

    Parameters
    ----------
    sources : Dataset, a source, or a dict of sources
        Pictures, tables or `Distances`.
    labels : array-like or dict, optional
        Each object's class, or those by source. A Dataset brings its own.
    p : float
        The power of the L_p distance, 1 or more.
    delta : float, optional
        Raise the step s of (17) until R_(ε_max) is within this many nats of zero, as the paper does.
    step : int, optional
        Set s itself.
    depth : int
        The last level of each tree. Past 8, it stops before nodes outnumber pixels.
    progress : callable, optional
        Called with the share done and a text. It cancels the work by raising.

    Returns
    -------
    Experiment
        Each source's `models`, with `table`, `chain` and `channel`.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.paper_experiment(bl.example("penguins")).table().index.tolist()
    ['bill', 'body', 'island', 'ensemble']
    """
    if isinstance(sources, Dataset):
        labels = sources.labels if labels is None else labels
        sources = sources.sources
    if labels is None:
        raise InputError("the labels are missing; give a class for each object")
    sources = sources if isinstance(sources, Mapping) else {"data": sources}
    labels = labels if isinstance(labels, Mapping) else dict.fromkeys(sources, labels)
    if not sources or set(sources) - set(labels):
        raise InputError("give at least one source, and labels for each")
    columns = [clean_labels(labels[name])[0] for name in sources]
    alike = np.split(clean_labels(np.concatenate(columns))[0], np.cumsum([len(each) for each in columns]))
    classes = dict(zip(sources, alike, strict=False))  # spelt alike in every source
    metrics: dict[str, Callable[[float], Metric]] = {}

    @cache
    def centred(name: str, p: float) -> ClassCentres:
        return ClassCentres(metrics[name](p), classes[name], p)

    models = {}
    for place, (name, source) in enumerate(sources.items()):
        part = part_of(progress or silent, place / len(sources), (place + 0.5) / len(sources))
        metrics[name] = _metric(name, source, len(classes[name]), depth, part)
        part(1, f"Finding the centres of {name}")
        models[name] = centred(name, p).model(delta=delta, step=step)
    return Experiment(p, models, centred)


def _metric(name: str, source: Any, count: int, depth: int, progress: Progress) -> Callable[[float], Metric]:
    """For any p, the distances between a source's objects."""
    if isinstance(source, Distances):
        between = matrix_distances(source.matrix, count)
        return lambda p: between
    if isinstance(source, Votes):
        raise InputError(f"{name!r} holds votes, which have no distances; give pictures, features or Distances")
    rows = source.shape[0] if is_sparse(source) else len(source)
    if rows != count:
        raise InputError(f"{name!r} has {rows:,} objects and {count:,} labels; give one label for each")
    if is_pictures(source):
        trees = ellipse_trees(source, depth, progress=progress)
        typical = np.random.default_rng(0).permutation(count)[:_TYPICAL]
        return lambda p: lambda rows, centres: trees.distances(p, rows, centres, typical)
    features = _standardised(source)
    return lambda p: lambda rows, centres: cdist(features[rows], features[centres], "minkowski", p=p)


def _standardised(source: Any) -> np.ndarray:
    """Columns of unit variance, with a gap at its column's mean, and text as indicators."""
    table = as_frame(source).infer_objects()
    numbers = table.select_dtypes(["number", "bool"]).astype(float).replace([np.inf, -np.inf], np.nan)
    text = table.select_dtypes(exclude=["number", "bool"])
    indicators = [pd.get_dummies(column, dtype=float) for _, column in text.items() if column.nunique() <= _CATEGORIES]
    return np.hstack([((numbers - numbers.mean()) / numbers.std()).fillna(0), *indicators])
