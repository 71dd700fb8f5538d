"""The models whose held-out scores are the evidence. Each can also be trained on all rows, to score new ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from boundlib.data.dataset import Progress
from boundlib.data.frames import as_frame
from boundlib.errors import InputError
from boundlib.estimator.crossfit import Scores
from boundlib.estimator.models.borrowed import Borrowed, seeded_clone
from boundlib.estimator.pool import Pool, evidence
from boundlib.estimator.recipes import Recipe
from boundlib.estimator.scaling import Scaler
from boundlib.estimator.workbench import Workbench
from boundlib.features.folds import SHARES
from boundlib.features.sample import Sample, side_by_side
from boundlib.workers import run_all

Raw = Mapping[str, Any]
Tables = Mapping[str, Mapping[str, np.ndarray]]
Scorer = Callable[[Raw, Tables], np.ndarray]
"""The evidence for new objects, from their sources as given and as encoded."""
Scalers = Mapping[tuple[str, str], Scaler]
"""The scaler for each (source, table)."""


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    scores: Scores
    train: Callable[[Sample], Scorer]
    parametric: float = 0.0
    """How far it is a model with a fixed number of parameters: for a pool, by its members' weights."""


def tables_of(sample: Sample) -> Tables:
    return {name: source.tables for name, source in sample.sources.items()}


def _raw_of(sample: Sample) -> Raw:
    return {name: source.raw for name, source in sample.sources.items()}


def scaled(scalers: Scalers, tables: Tables) -> np.ndarray:
    return side_by_side([scaler(tables[source][table]) for (source, table), scaler in scalers.items()])


def train_recipe(recipe: Recipe, scalers: Scalers, sample: Sample) -> Scorer:
    rows = sample.folds.training(None)
    x = scaled(scalers, tables_of(sample))[rows]
    bench = Workbench(x, sample.folds.labels[rows], len(sample.classes), [sample.folds.seed])
    return partial(_score_recipe, bench.train(recipe), scalers, sample.folds.trained_prior)


def _score_recipe(model: Callable, scalers: Scalers, prior: np.ndarray, raw: Raw, tables: Tables) -> np.ndarray:
    return evidence(model(scaled(scalers, tables)), prior)


def train_pool(members: Sequence[Member], pool: Pool, sample: Sample) -> Scorer:
    return partial(_score_pool, [member.train(sample) for member in members], pool)


def _score_pool(scorers: list[Scorer], pool: Pool, raw: Raw, tables: Tables) -> np.ndarray:
    rows = len(next(iter(next(iter(tables.values())).values())))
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
    return evidence(np.log(tables[name][""] + doubt) * (1 + 5 * doubt), prior)


def _untrained(scorer: Scorer, sample: Sample) -> Scorer:
    return scorer


def _own_input(estimator: Any, names: Sequence[str], raw: Raw, tables: Tables) -> Any:
    """The user's own table for a pipeline that encodes columns itself; plain numbers for any other estimator."""
    kinds = [type(step) for step in estimator.get_params().values()]
    if not any(kind.__name__.endswith(("ColumnTransformer", "Encoder", "Vectorizer")) for kind in kinds):
        return side_by_side([table for name in names for table in tables[name].values()])
    frame = pd.concat([as_frame(raw[name]).reset_index(drop=True) for name in names], axis=1)
    reads_text = type(getattr(estimator, "steps", [[None]])[0][-1]).__name__.endswith("Vectorizer")
    return frame.iloc[:, 0] if reads_text else frame


def _rows(table: Any, rows: np.ndarray) -> Any:
    return table[rows] if isinstance(table, np.ndarray) else table.iloc[rows]


def _fit_own(estimator: Any, table: Any, labels: np.ndarray, classes: tuple, seed: int) -> Borrowed:
    """Fitted to the user's own class names, which its settings may mention."""
    return Borrowed(seeded_clone(estimator, seed).fit(table, np.array(classes)[labels]), classes)


def _own_fold(estimator: Any, table: Any, labels: np.ndarray, classes: tuple, seed: int, held_out: Any) -> tuple:
    model = _fit_own(estimator, table, labels, classes, seed)
    return model(held_out), model.decisions(held_out)


def own_scores(
    estimator: Any, names: Sequence[str], sample: Sample, share: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """A clone's held-out scores and decisions for every row, after training on that share of the other folds."""
    if not hasattr(estimator, "get_params"):
        raise InputError(f"{type(estimator).__name__} is not a scikit-learn estimator; pass its predictions instead")
    if isinstance(estimator, type):
        raise InputError(f"give an estimator, not its class: {estimator.__name__}()")
    if isinstance(estimator, RegressorMixin):
        raise InputError(f"{type(estimator).__name__} predicts numbers, not classes; give a classifier")
    folds, raw = sample.folds, _raw_of(sample)
    table = _own_input(estimator, names, raw, tables_of(sample))
    splits = [
        (folds.training(fold, share, copies=True), np.flatnonzero(folds.fold == fold)) for fold in range(folds.count)
    ]
    tasks = [
        (estimator, _rows(table, training), folds.labels[training], sample.classes, folds.seed, _rows(table, held_out))
        for training, held_out in splits
    ]
    scores, decisions = zip(*run_all(_own_fold, tasks, progress, "Cross-fitting your classifier"), strict=True)
    order = np.argsort(np.concatenate([held_out for _, held_out in splits]))
    return np.vstack(scores)[order], np.concatenate(decisions)[order]


def own_member(title: str, estimator: Any, names: Sequence[str], sample: Sample, progress: Progress) -> Member:
    tables = [
        evidence(own_scores(estimator, names, sample, share, progress)[0], sample.folds.prior) for share in SHARES
    ]
    return Member(title, Scores(tuple(tables)), partial(_train_own, estimator, names))


def _train_own(estimator: Any, names: Sequence[str], sample: Sample) -> Scorer:
    rows, raw = sample.folds.training(None, copies=True), _raw_of(sample)
    table = _rows(_own_input(estimator, names, raw, tables_of(sample)), rows)
    model = _fit_own(estimator, table, sample.folds.labels[rows], sample.classes, sample.folds.seed)
    return partial(_score_own, model, names, sample.folds.prior)


def _score_own(model: Borrowed, names: Sequence[str], prior: np.ndarray, raw: Raw, tables: Tables) -> np.ndarray:
    return evidence(model(_own_input(model.estimator, names, raw, tables)), prior)
