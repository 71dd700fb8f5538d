"""Tables with a column for each class: votes, probabilities and scores. Columns are matched by name, never sorted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.dataset import Votes
from boundlib.data.frames import in_pandas
from boundlib.data.labels import canonical, match_classes, quoted
from boundlib.errors import InputError


def are_shares(table: pd.DataFrame | np.ndarray) -> bool:
    """True where every row is a distribution, give or take rounding."""
    values = np.asarray(table, float)
    return values.shape[1] > 1 and bool((values >= 0).all() and np.allclose(values.sum(axis=1), 1, atol=0.02))


def heading_classes(headings: Sequence[str], classes: Sequence[str]) -> dict[str, dict[str, str]]:
    """Headings that name a class, as 'cat' or 'p(cat)' do, gathered by the rest: {'p': {class: heading}}."""
    groups: dict[str, dict[str, str]] = {}
    known = {canonical(name): name for name in classes}
    for heading, position in zip(headings, match_classes(list(headings), classes), strict=True):
        if position >= 0:
            groups.setdefault("", {})[classes[position]] = heading
            continue
        text = canonical(heading).rstrip(")]")
        cuts = [found.start() for found in re.finditer(r"[ _.:=(\[-]", text)]
        splits = [(text[at + 1 :], text[:at]) for at in cuts] + [(text[:at], text[at + 1 :]) for at in cuts[::-1]]
        for name, rest in splits:
            if match := known.get(canonical(name)) or known.get(name.replace("_", " ")):
                groups.setdefault(rest.strip(" _."), {})[match] = heading
                break
    return groups


def headings(table: Any, names: Any) -> list[Any] | None:
    """The names given for a table's columns, or else its own, unless those merely number the columns."""
    if (
        names is None
        and isinstance(table := in_pandas(table), pd.DataFrame)
        and not isinstance(table.columns, pd.RangeIndex)
    ):
        names = table.columns
    return None if names is None else list(names)


def column_classes(table: Any, names: Any, classes: Sequence[Any], subject: str) -> np.ndarray:
    """The class of each column, or −1. Unnamed columns follow scikit-learn's order, where that is the obvious one."""
    names, width = headings(table, names), np.shape(table)[1]
    if names is None:
        if width != len(classes):
            raise InputError(f"{subject} have {width} columns for {len(classes)} classes; name them with classes=")
        if all(isinstance(name, str) for name in classes) and sorted(classes) != list(classes):
            raise InputError(
                f"the columns of {subject} could follow {quoted(classes, 4)} or {quoted(sorted(classes), 4)}; "
                "name them with classes=, for instance classes=model.classes_"
            )
        return np.arange(width)
    if len(names) != width:
        raise InputError(f"{len(names)} class names were given for the {width} columns of {subject}")
    codes = match_classes(names, classes)
    if (codes >= 0).sum() < min(2, width) or (codes < 0).mean() > 0.5:
        raise InputError(f"the columns of {subject} are {quoted(names)}, but the classes are {quoted(classes)}")
    if len(set(codes[codes >= 0])) < (codes >= 0).sum():
        raise InputError(f"two columns of {subject} stand for the same class; the names are {quoted(names)}")
    return codes


def vote_counts(table: Any) -> np.ndarray:
    counts = np.asarray(table, float)
    if counts.ndim != 2 or counts.shape[1] < 2:
        raise InputError(f"the votes have shape {counts.shape}; give a row for each object and a column for each class")
    bad = ~np.isfinite(counts.sum(1)) | (counts.min(1) < 0) | (counts.sum(1) == 0)
    if bad.any():
        raise InputError(f"row {bad.argmax()} of the votes is empty, negative or has a gap; mend or remove it")
    return counts


@dataclass(frozen=True)
class VoteShares:
    """Each class's share of a row's votes."""

    classes: tuple[Any, ...]
    names: Any

    def __call__(self, source: Any) -> np.ndarray:
        table = source.table if isinstance(source, Votes) else source
        counts = vote_counts(table)
        codes = column_classes(table, self.names, self.classes, "the votes")
        shares = np.zeros((len(counts), len(self.classes)), np.float32)
        shares[:, codes[codes >= 0]] = (counts / counts.sum(1, keepdims=True))[:, codes >= 0]
        return shares
