"""A classifier's predictions, given as an array or a frame, as one decision for each row."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.labels import match_classes, quoted
from boundlib.data.votes import column_classes
from boundlib.errors import InputError


def read_decisions(
    predictions: Any, names: Any, classes: Sequence[Any], labelled: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each labelled row's decision (−1 for a name that is no class), and its confidence where that is known."""
    if isinstance(predictions, str | PathLike):
        raise InputError("a file of predictions must be read first, with boundlib.read_predictions(file, data)")
    values = np.asarray(predictions, dtype=None if hasattr(predictions, "shape") else object)
    if values.ndim not in (1, 2) or len(values) not in (len(labelled), labelled.sum()):
        raise InputError(
            f"the predictions have shape {values.shape} but the data has {len(labelled):,} rows; "
            "give a label, or a score for each class, for every row"
        )
    values = values[labelled] if len(values) == len(labelled) else values
    if values.ndim == 1 or values.shape[1] == 1:
        return _from_column(values.reshape(-1), names, classes)
    codes = column_classes(predictions, names, classes, "the scores")
    scores = pd.DataFrame(values).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if np.isnan(scores).any():
        raise InputError(f"row {np.isnan(scores).any(1).argmax()} of the scores has a gap or a word; give numbers only")
    are_probabilities = scores.min() >= 0 and np.abs(scores.sum(1) - 1).max() < 0.02
    return codes[scores.argmax(1)], scores.max(1) / scores.sum(1) if are_probabilities else None


def _from_column(values: np.ndarray, names: Any, classes: Sequence[Any]) -> tuple[np.ndarray, np.ndarray | None]:
    """Labels; or, for two classes, the second one's probability or signed score."""
    if pd.isna(values).any():
        raise InputError(f"row {pd.isna(values).argmax()} has no prediction; give one for every row")
    decisions = match_classes(values, classes)
    if (decisions >= 0).all():
        return decisions, None
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    if len(classes) == 2 and np.isfinite(numbers).all() and (numbers % 1).any():
        codes = column_classes(np.empty((0, 2)), names, classes, "the scores")
        if numbers.min() >= 0 and numbers.max() <= 1 and numbers.min() < 0.5:
            return codes[(numbers > 0.5).astype(int)], np.maximum(numbers, 1 - numbers)
        if numbers.min() < 0 < numbers.max():
            return codes[(numbers > 0).astype(int)], None
        raise InputError(
            f"the scores run from {numbers.min():g} to {numbers.max():g}, so it is not clear where to cut them; give "
            "the second class's probability from 0 to 1, a score for each class, or the predicted labels"
        )
    if names is not None and np.isin(numbers, np.arange(len(names))).all():
        return match_classes(list(names), classes)[numbers.astype(int)], None
    if (decisions < 0).mean() > 0.2 or (np.isfinite(numbers).all() and len(set(decisions)) == len(classes)):
        unknown = pd.unique(values[decisions < 0])
        raise InputError(
            f"the predictions hold {quoted(unknown, 4)}, but the classes are {quoted(classes)}; "
            "use the classes' own names, or say which number is which with classes="
        )
    return decisions, None
