"""A reading of the rows: which columns stay out, and which rows belong together. Here, all that needs no trial."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from boundlib.data.dataset import Dataset
from boundlib.data.labels import counted, quoted
from boundlib.data.names import says_id
from boundlib.errors import InputError
from boundlib.features.copies import firsts, joined, value_codes
from boundlib.features.keys import FIXED, disagreement
from boundlib.features.rows import UNUSED, Column, LabelledRows


@dataclass(frozen=True, eq=False)
class Reading:
    without: frozenset[Column] = frozenset()
    groups: np.ndarray | None = None
    """Shared by the rows of one patient, recording or the like."""
    copies: np.ndarray | None = None
    """Shared by a row and those made from it, which add nothing."""
    stand_ins: np.ndarray | None = None
    """For each row, the one whose features are used in its place."""
    notes: tuple[str, ...] = field(default=())

    def __or__(self, other: "Reading") -> "Reading":
        """Both at once. Only copies are ever joined: the groups of one key are never chained to another's."""
        return Reading(
            self.without | other.without,
            other.groups if self.groups is None else self.groups,
            _joined(self.copies, other.copies),
            other.stand_ins if self.stand_ins is None else self.stand_ins,
            self.notes + other.notes,
        )

    def units(self, rows: int) -> np.ndarray:
        """Shared by the rows that must be held out together."""
        units = _joined(self.groups, self.copies)
        return np.arange(rows) if units is None else units

    def originals(self, labels: np.ndarray) -> np.ndarray:
        """False for a row that repeats an earlier one, label and all."""
        original = np.full(len(labels), self.copies is None)
        if self.copies is not None:
            original[firsts(self.copies * (labels.max() + 1) + labels)] = True
        return original


def _joined(codes: np.ndarray | None, others: np.ndarray | None) -> np.ndarray | None:
    if codes is None or others is None:
        return others if codes is None else codes
    return joined(codes, others)


def stated_reading(rows: LabelledRows, data: Dataset) -> Reading:
    """What the user said. The label's own column is never a feature."""
    ignored = [column for column in rows.called(data.ignore) if column.source is not UNUSED]
    note = f"Left out {quoted(column.title for column in ignored)}, as asked."
    reading = Reading(frozenset(ignored), notes=(note,) if ignored else ())
    if isinstance(data.groups, str) and (keys := rows.called([data.groups])):
        reading |= Reading(frozenset(keys) - set(rows.called(data.keep)), rows.codes(keys[0]))
    elif data.groups is not None and not isinstance(data.groups, str):
        reading |= Reading(groups=_group_codes(data.groups, rows.labelled))
    name = getattr(data.labels, "name", None)
    for column in rows.called([name] if isinstance(name, str) else []):
        if column.source is not UNUSED and (rows.codes(column) == rows.labels).all():
            reading |= Reading(frozenset([column]), notes=(f"Left out as the label itself: column {column.title!r}.",))
    return reading


def _group_codes(groups: Any, labelled: np.ndarray) -> np.ndarray:
    if np.size(groups) != len(labelled):
        raise InputError(f"there are {np.size(groups):,} groups for {len(labelled):,} rows; give each row's group")
    return value_codes(np.asarray(groups, object).reshape(-1)[labelled])


def named_keys(rows: LabelledRows, kept: set[Column]) -> list[Column]:
    """The columns whose names plainly say ID. Fractions and dates are measurements, whatever they are called."""

    def could_be_id(column: Column) -> bool:
        values = rows.values(column)
        return values.dtype.kind in "Oiu" or (values.dtype.kind == "f" and not (values % 1 > 0).any())

    named = [column for columns in rows.columns.values() for column in columns if says_id(rows.name(column))]
    return [column for column in named if column not in kept and could_be_id(column)]


def settled_by_name(rows: LabelledRows, keys: list[Column], may_group: bool) -> Reading:
    """An ID that hardly repeats is left out. So is one that the class belongs to, and the coarsest is the group.

    The others, such as a shop's number, may be features: they are left to a trial.
    """
    settled = []
    group = None
    fewest = len(rows.labels) if may_group else 0
    for column in keys:
        codes = rows.codes(column)
        fixed = disagreement(codes, rows.labels) < FIXED
        if fixed or (np.bincount(codes)[codes] == 1).mean() > 0.7:
            settled.append(column)
        if fixed and len(rows.classes) < codes.max() + 1 < fewest:
            group, fewest = column, int(codes.max()) + 1
    reading = Reading(frozenset(settled))
    if group:
        note = (
            f"Column {group.title!r} names who or what several rows come from, so it was used as the group: "
            f"{counted(fewest, 'group')}, each held out whole."
        )
        reading |= Reading(groups=rows.codes(group), notes=(note,))
    if used := [column.title for column in settled if column.source is not UNUSED and column != group]:
        reading |= Reading(notes=(f"Left out as an ID: column {quoted(used)}. Name it in `keep` if it is a feature.",))
    return reading
