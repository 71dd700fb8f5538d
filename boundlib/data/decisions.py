"""The one reading of a classifier's predictions, from memory or from a file, as a decision for each row."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data.frames import in_pandas
from boundlib.data.labels import match_classes, quoted
from boundlib.data.numbers import has_fractions
from boundlib.data.votes import are_shares, column_classes
from boundlib.errors import InputError

_STRANGERS = 0.2  # the largest share of predictions that may name no class
_UNDECIDED = 0.01  # the largest share of rows whose scores may all be zero by chance, if they are no probabilities


class Decided(NamedTuple):
    """What a classifier says of each row."""

    decisions: np.ndarray
    """The position among the classes, or −1 for a name that is no class."""
    confidence: np.ndarray | None
    """The chosen class's probability, where the scores are probabilities."""
    second: np.ndarray | None
    """For two classes, the second one's probability or signed score, where there are scores."""


def decide(predictions: Any, names: Any, classes: Sequence[Any], labelled: np.ndarray) -> Decided:
    """From labels, a score for each class, or one score for two classes. `names` says which column or code is which."""
    if isinstance(predictions, str | PathLike):
        raise InputError("a file of predictions must be read first, with boundlib.read_predictions(file, data)")
    predictions = in_pandas(predictions)
    values = np.asarray(predictions, dtype=None if hasattr(predictions, "shape") else object)
    if values.ndim not in (1, 2) or len(values) not in (len(labelled), labelled.sum()):
        raise InputError(
            f"the predictions have shape {values.shape} but the data has {len(labelled):,} rows; "
            "give a label, or a score for each class, for every row"
        )
    values = values[labelled] if len(values) == len(labelled) else values
    if values.ndim == 1 or values.shape[1] == 1:
        return _from_column(values.reshape(-1), names, classes)
    scores = pd.DataFrame(values).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    return _from_scores(scores, column_classes(predictions, names, classes, "the scores"), len(classes))


def both_scores(second: np.ndarray, sure: bool = False) -> np.ndarray:
    """A probability is cut at a half, and a score of both signs at 0. Any other has no known cut.

    Unless one is `sure` whose they are, probabilities that never fall under a half may be the chosen class's.
    """
    low, high = second.min(), second.max()
    if low >= 0 and high <= 1 and (sure or low < 0.5):
        return np.column_stack([1 - second, second])
    if low < 0 < high:
        return np.column_stack([-second, second])
    raise InputError(
        f"the scores run from {low:g} to {high:g}, so it is not clear where to cut them; give "
        "the second class's probability from 0 to 1, a score for each class, or the predicted labels"
    )


def check_filled(values: np.ndarray) -> None:
    """Refuse rows that were never predicted: gaps, or the zeros that a table of scores started with."""
    empty = pd.isna(values).reshape(len(values), -1).any(1)
    if values.ndim == 2 and not empty.any():
        zeros = ~values.any(1)
        empty = zeros & (are_shares(values[~zeros]) or zeros.mean() > _UNDECIDED)
    if len(rows := np.flatnonzero(empty)):
        shown = (
            f"row {rows[0]:,} has" if len(rows) == 1 else f"{len(rows):,} rows, from {rows[0]:,} to {rows[-1]:,}, have"
        )
        raise InputError(
            f"{shown} no prediction, but a gap, a word or only zeros (the first row is 0); predict every row"
        )


def _from_scores(scores: np.ndarray, codes: np.ndarray, class_count: int) -> Decided:
    check_filled(scores)
    shares = are_shares(scores)
    second = None
    if class_count == 2 and sorted(codes) == [0, 1]:
        own, other = scores[:, codes.argmax()], scores[:, codes.argmin()]
        second = own if shares or np.array_equal(own, -other) else own - other
    return Decided(codes[scores.argmax(1)], scores.max(1) / scores.sum(1) if shares else None, second)


def _from_column(values: np.ndarray, names: Any, classes: Sequence[Any]) -> Decided:
    check_filled(values)
    decisions = match_classes(values, classes)
    if (decisions >= 0).all():
        return Decided(decisions, None, None)
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    if len(classes) == 2 and not np.isnan(numbers).any() and has_fractions(numbers):
        return _from_scores(both_scores(numbers), column_classes(np.empty((0, 2)), names, classes, "the scores"), 2)
    if names is not None and np.isin(numbers, np.arange(len(names))).all():
        return Decided(match_classes(list(names), classes)[numbers.astype(int)], None, None)
    if (decisions < 0).mean() > _STRANGERS or (np.isfinite(numbers).all() and len(set(decisions)) == len(classes)):
        raise InputError(
            f"the predictions hold {quoted(pd.unique(values[decisions < 0]), 4)}, but the classes are "
            f"{quoted(classes)}; use the classes' own names, or say which number is which with classes="
        )
    return Decided(decisions, None, None)
