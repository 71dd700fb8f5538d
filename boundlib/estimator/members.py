"""The models whose held-out scores are pooled. Each can also be trained on all rows, to score new ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from boundlib.data.dataset import Progress
from boundlib.estimator import own
from boundlib.estimator.crossfit import Scores
from boundlib.estimator.pool import Pool, log_odds
from boundlib.estimator.recipes import Recipe
from boundlib.estimator.scaling import Scaler
from boundlib.estimator.training import Inputs, Trained, TrainingSet
from boundlib.features.encoding import dense, side_by_side
from boundlib.features.folds import SHARES
from boundlib.features.sample import Sample
from boundlib.features.wide import SPARSE

Raw = Mapping[str, Any]
Tables = Mapping[str, Mapping[str, Any]]
Scorer = Callable[[Raw, Tables], np.ndarray]
"""The log-odds for new objects, from their sources as given and as encoded."""
Scalers = Mapping[tuple[str, str], Scaler]
"""The scaler for each (source, dense table)."""


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    scores: Scores
    train: Callable[[Sample], Scorer]
    parametric: float = 0.0
    """How far it is a model with a fixed number of parameters: for a pool, by its members' weights."""


def tables_of(sample: Sample) -> Tables:
    return {name: source.tables for name, source in sample.sources.items()}


def inputs(scalers: Scalers, tables: Tables) -> Inputs:
    """Those tables side by side. A source's sparse table goes with its main one."""
    found = {
        "all": side_by_side([scaler(tables[source][table]) for (source, table), scaler in scalers.items()]),
        "raw": side_by_side([tables[source][table] for source, table in scalers]),
    }
    wide = [tables[source][SPARSE] for source, table in scalers if table == "" and SPARSE in tables[source]]
    return found | {"sparse": sparse.hstack(wide, "csr")} if wide else found


def train_recipe(recipe: Recipe, scalers: Scalers, most: float, sample: Sample) -> Scorer:
    folds = sample.folds
    rows = folds.training(None, folds.size(most))
    trained = TrainingSet(inputs(scalers, tables_of(sample)), rows, folds.labels, [folds.seed]).train(recipe)
    return partial(_score_recipe, trained, scalers, folds.trained_prior)


def _score_recipe(model: Trained, scalers: Scalers, prior: np.ndarray, raw: Raw, tables: Tables) -> np.ndarray:
    return log_odds(model(inputs(scalers, tables)), prior)


def train_pool(members: Sequence[Member], pool: Pool, sample: Sample) -> Scorer:
    return partial(_score_pool, [member.train(sample) for member in members], pool)


def _score_pool(scorers: list[Scorer], pool: Pool, raw: Raw, tables: Tables) -> np.ndarray:
    rows = len(dense(next(iter(tables.values()))))
    return np.log(pool([scorer(raw, tables) for scorer in scorers], rows) / pool.prior.astype(np.float32))


def vote_members(name: str, sample: Sample) -> list[Member]:
    """The votes themselves, taken at their word to three degrees. The pool calibrates them against the labels."""
    members = []
    for doubt in 0.001, 0.03, 1.0:
        scorer = partial(_score_votes, name, doubt, sample.folds.prior)
        table = scorer({}, tables_of(sample))
        members.append(Member("the votes", Scores((table,) * len(SHARES)), partial(_untrained, scorer)))
    return members


def _score_votes(name: str, doubt: float, prior: np.ndarray, raw: Raw, tables: Tables) -> np.ndarray:
    return log_odds(np.log(tables[name][""] + doubt) * (1 + 5 * doubt), prior)


def _untrained(scorer: Scorer, sample: Sample) -> Scorer:
    return scorer


def own_held_out(
    estimator: Any,
    names: Sequence[str],
    sample: Sample,
    progress: Progress,
    share: float = 1.0,
    feed: own.Feed | None = None,
) -> own.HeldOut:
    """A clone's answers for every row, after training on that share of the other folds."""
    folds = sample.folds
    splits = [
        (np.sort(folds.training(fold, share, copies=True)), np.flatnonzero(folds.fold == fold))
        for fold in range(folds.count)
    ]
    given = [sample.sources[name].raw for name in names]
    return own.cross_fit(
        *(estimator, given, sample.features(names), folds.labels, sample.classes, splits, folds.seed, progress),
        groups=folds.units,
        hidden=[column for name in names for column in sample.sources[name].left_out],
        feed=feed,
    )


def own_member(title: str, estimator: Any, names: Sequence[str], sample: Sample, progress: Progress) -> Member:
    whole = own_held_out(estimator, names, sample, progress)
    parts = [own_held_out(estimator, names, sample, progress, share, whole.feed) for share in SHARES[1:]]
    tables = tuple(log_odds(each.scores, sample.folds.prior) for each in [whole, *parts])
    return Member(title, Scores(tables), partial(_train_own, estimator, whole.feed, names))


def _train_own(estimator: Any, feed: own.Feed, names: Sequence[str], sample: Sample) -> Scorer:
    folds = sample.folds
    table = feed([sample.sources[name].raw for name in names], sample.features(names))
    model = own.OwnModel.fit(estimator, table, folds.labels, sample.classes, folds.seed, folds.units)
    return partial(_score_own, model, feed, names, folds.prior)


def _score_own(
    model: own.OwnModel, feed: own.Feed, names: Sequence[str], prior: np.ndarray, raw: Raw, tables: Tables
) -> np.ndarray:
    table = feed([raw[name] for name in names], side_by_side([dense(tables[name]) for name in names]))
    return log_odds(model.scores(table), prior)
