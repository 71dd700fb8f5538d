"""Users' own classifiers, trained as `cross_val_predict` trains them: on their own table, with their own labels."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.base import RegressorMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import _safe_indexing, get_tags

from boundlib.data.dataset import Distances, Progress, Votes
from boundlib.data.frames import as_frame, is_sparse
from boundlib.data.names import says_id
from boundlib.data.pictures import is_pictures
from boundlib.errors import InputError
from boundlib.workers import run_all

_LEAST = 1e-4  # added to a probability before its logarithm is taken
_SURE = 3.0  # the lead, in nats, of a bare decision, and of any class over one that was never seen


@dataclass(frozen=True)
class Feed:
    """What an estimator is given: the user's own "table", the "encoded" columns, or the table's "text"."""

    way: str
    hidden: tuple[Any, ...] = ()
    """Columns that the study leaves out. They are blanked, not dropped, so that the others keep their places."""
    columns: pd.Index | None = None

    def __call__(self, sources: Sequence[Any], encoded: np.ndarray) -> Any:
        if self.way == "encoded":
            return encoded
        if self.columns is None:
            return np.asarray(sources[0].matrix) if isinstance(sources[0], Distances) else sources[0]
        frame = _side_by_side(sources)
        if self.columns.inferred_type == "string" and self.columns.is_unique:
            named = frame.columns.inferred_type == "string"
            frame = frame.loc[:, ~frame.columns.duplicated()] if named else frame.set_axis(self.columns, axis=1)
            frame = frame.reindex(columns=self.columns)
        if self.way == "text":
            return _text(frame.drop(columns=list(self.hidden)))
        for name in self.hidden:
            frame[name] = 0
        return frame if self.columns.inferred_type == "string" else frame.to_numpy()


@dataclass(frozen=True)
class OwnModel:
    """A fitted clone of a user's estimator, which answers in the study's class codes."""

    estimator: Any
    spelling: np.ndarray
    """What the estimator calls each class that it saw, in the order of its columns."""
    codes: np.ndarray
    """The study's code for each of those."""
    class_count: int
    trained: np.ndarray | None
    """For an estimator of distances or kernels, the objects that it knows."""

    @classmethod
    def fit(
        cls,
        estimator: Any,
        table: Any,
        labels: np.ndarray,
        classes: Sequence[Any],
        seed: int,
        groups: np.ndarray | None = None,
        rows: np.ndarray | None = None,
    ) -> "OwnModel":
        """Train on those `rows` of the table, or on all. Its settings may name classes, so it is tried on their names
        first, and then, as XGBoost demands, on 0, 1, 2."""
        rows = np.arange(len(labels)) if rows is None else rows
        trained = rows if _is_pairwise(estimator) else None
        table = _known(_safe_indexing(table, rows), trained)
        seen, places = np.unique(labels[rows], return_inverse=True)
        keywords = {} if groups is None else dict.fromkeys(_takers_of_groups(estimator), groups[rows])
        failures = []
        for names in _spellings(np.array(classes)[seen]):
            model = _seeded_clone(estimator, seed)
            try:
                model.fit(table, names[places], **keywords)
            except Exception as error:  # an estimator may raise anything
                failures.append(error)
                continue
            return cls(model, np.sort(names), seen[np.argsort(names)], len(classes), trained)
        raise InputError(" With numbered classes: ".join(dict.fromkeys(map(_said, failures)))) from failures[0]

    def own_scores(self, table: Any) -> np.ndarray | None:
        """Probabilities or signed scores on the estimator's scale, a column for each class that it saw; or None."""
        table = _known(table, self.trained)
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(table), float)
        by_pairs = any(isinstance(value, str) and value == "ovo" for value in self.estimator.get_params().values())
        if not hasattr(self.estimator, "decision_function") or (by_pairs and len(self.codes) > 2):
            return None
        scores = np.asarray(self.estimator.decision_function(table), float).reshape(np.shape(table)[0], -1)
        return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores

    def scores(self, table: Any) -> np.ndarray:
        """A score for each row and class, on a logarithmic scale."""
        return self._spread(self.own_scores(table), self.decisions(table))

    def decisions(self, table: Any) -> np.ndarray:
        """The class code that the estimator predicts for each row."""
        places, found = pd.factorize(np.ravel(self.estimator.predict(_known(table, self.trained))))
        known = dict(zip(self.spelling.tolist(), self.codes, strict=True))
        known |= {str(name): code for name, code in known.items()}
        if strangers := [name for name in found.tolist() if name not in known]:
            raise InputError(f"it predicts {strangers[0]!r}, which is no class")
        return np.array([known[name] for name in found.tolist()])[places]

    def _spread(self, own: np.ndarray | None, decisions: np.ndarray) -> np.ndarray:
        if own is None:
            own = _SURE * (decisions[:, None] == self.codes)
        elif hasattr(self.estimator, "predict_proba"):
            own = np.log(own + _LEAST)
        elif len(self.codes) == 2:
            own = own / 2
        scores = np.repeat(own.min(1, keepdims=True) - _SURE, self.class_count, axis=1)
        scores[:, self.codes] = own
        return scores


@dataclass(frozen=True)
class HeldOut:
    """An estimator's answers for rows that it was not trained on."""

    scores: np.ndarray
    decisions: np.ndarray
    second: np.ndarray | None
    """For two classes, the second one's probability or signed score, if the estimator gives any."""
    feed: Feed


def cross_fit(
    estimator: Any,
    sources: Sequence[Any],
    encoded: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[Any],
    splits: Sequence[tuple[np.ndarray, np.ndarray]],
    seed: int,
    progress: Progress,
    *,
    groups: np.ndarray | None = None,
    hidden: Collection[Any] = (),
    feed: Feed | None = None,
) -> HeldOut:
    """Train a clone for each split. With no `feed`, it gets the first that it can take in every split."""
    _check(estimator)
    failures: list[InputError] = []
    for each in [feed] if feed else _feeds(estimator, sources, hidden):
        settings = estimator, each(sources, encoded), labels, classes, seed, groups
        tasks = [(get_config(), settings, *split) for split in splits]
        try:
            answers = run_all(_fold, tasks, progress, "Cross-fitting your classifier")
        except InputError as error:
            failures.append(error)
            continue
        order = np.argsort(np.concatenate([held_out for _, held_out in splits]))
        scores, decisions, second = (np.concatenate(part)[order] for part in zip(*answers, strict=True))
        return HeldOut(scores, decisions, None if np.isnan(second).any() else second, each)
    first, *others = dict.fromkeys(map(str, failures[:2]))
    also = "".join(f" On other forms of the table: {other}" for other in others)
    raise InputError(f"{type(estimator).__name__} cannot be cross-validated on this data. {first}{also}") from failures[
        0
    ]


def _fold(
    config: dict[str, Any], settings: tuple, training: np.ndarray, held_out: np.ndarray
) -> tuple[np.ndarray, ...]:
    with config_context(**config):  # scikit-learn's settings do not reach other threads
        model = OwnModel.fit(*settings, rows=training)  # type: ignore[misc]
        table = _safe_indexing(settings[1], held_out)
        try:
            own = model.own_scores(table)
            decisions = model.decisions(table)
        except Exception as error:
            raise InputError(_said(error)) from error
    two = own is not None and model.class_count == len(model.codes) == 2
    second = own[:, model.codes.argmax()] if own is not None and two else np.full(len(held_out), np.nan)
    return model._spread(own, decisions), decisions, second


def _check(estimator: Any) -> None:
    if not hasattr(estimator, "get_params"):
        raise InputError(f"{type(estimator).__name__} is not a scikit-learn estimator; pass its predictions instead")
    if isinstance(estimator, type):
        raise InputError(f"give an estimator, not its class: {estimator.__name__}()")
    if isinstance(estimator, RegressorMixin):
        raise InputError(f"{type(estimator).__name__} predicts numbers, not classes; give a classifier")


def _feeds(estimator: Any, sources: Sequence[Any], hidden: Collection[Any]) -> Iterator[Feed]:
    """The user's own table first. A pipeline that picks columns would not find them among the encoded ones."""
    tabular = not any(isinstance(each, Votes | Distances) or is_sparse(each) or is_pictures(each) for each in sources)
    frame = _side_by_side(sources) if tabular else pd.DataFrame()
    blanked = tuple(name for name in frame.columns if name in hidden)
    if tabular and (blanked or len(sources) > 1):
        yield Feed("table", blanked, frame.columns)
    elif len(sources) == 1 and (tabular or hasattr(sources[0], "shape") or _is_pairwise(estimator)):
        yield Feed("table")
    if not (tabular and any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values())):
        yield Feed("encoded")
    if any(dtype.kind == "O" for dtype in frame.drop(columns=list(blanked)).dtypes):
        yield Feed("text", blanked, frame.columns)


def _side_by_side(sources: Sequence[Any]) -> pd.DataFrame:
    return pd.concat([as_frame(source).reset_index(drop=True) for source in sources], axis=1)


def _text(frame: pd.DataFrame) -> pd.Series:
    """One text for each row: from the columns of phrases, or else from those of single words."""
    texts = [
        cells.astype("string").fillna("")
        for name, cells in frame.items()
        if cells.dtype.kind == "O" and not says_id(name)
    ]
    phrases = [cells for cells in texts if cells.str.contains(" ").mean() > 0.5]
    first, *others = phrases or texts or [pd.Series("", frame.index)]
    return (first.str.cat(others, sep=" ") if others else first).astype(object)


def _spellings(names: np.ndarray) -> Iterator[np.ndarray]:
    """The classes by name; as the numbers that a file's labels spell; and counted from 0."""
    yield names
    numbers = pd.to_numeric(names, errors="coerce")
    counted = np.arange(len(names))
    if names.dtype.kind == "U" and numbers.dtype.kind == "i" and not np.array_equal(numbers, counted):
        yield numbers
    if not np.array_equal(names, counted):
        yield counted


def _seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with every random state that was left open set from the seed."""
    try:
        copy = clone(estimator)
    except (TypeError, RuntimeError) as error:
        raise InputError(_said(error)) from error
    unset = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unset, seed)) if unset else copy


def _takers_of_groups(estimator: Any) -> list[str]:
    """The keywords of `fit` that reach a search which splits by group."""
    splitters = [name for name, value in estimator.get_params().items() if "Group" in type(value).__name__]
    routed = get_config()["enable_metadata_routing"]
    return ["groups" if routed else name.removesuffix("cv") + "groups" for name in splitters if name.endswith("cv")]


def _is_pairwise(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def _known(table: Any, trained: np.ndarray | None) -> Any:
    return table if trained is None else np.asarray(table)[:, trained]


def _said(error: Exception) -> str:
    """An estimator's complaint on one line. A search that failed throughout puts its cause last."""
    lines = str(error).strip().splitlines() or [""]
    return f"{type(error).__name__}: {(lines[-1] if 'Traceback' in str(error) else lines[0]).rstrip('.')}."
