"""Doubts about a table: other ways to read it, which cheap checks put forward for a trial. None is settled here."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from boundlib.data.dataset import Dataset
from boundlib.data.labels import counted
from boundlib.errors import InputError
from boundlib.features import keys
from boundlib.features.columns import as_numbers
from boundlib.features.copies import RICH, copy_codes, look_oversampled, row_codes
from boundlib.features.neighbours import Neighbourhood
from boundlib.features.reading import Reading, named_keys, settled_by_name, stated_reading
from boundlib.features.recordings import running_columns, stretches
from boundlib.features.rows import UNUSED, Column, LabelledRows
from boundlib.features.wide import Words

_MOST_OF_A_KIND = 3
_APART = "If each row is a case of its own, {plain}."
WORDS = {
    "key": (
        "If {column} is an ID, of a patient, a site or the like, the floor for new ones is {wary}. "
        "If it is an ordinary feature, such as a diagnosis, {plain}.",
        "It is an ID",
        "It is a feature",
    ),
    "spare key": (
        "If {column} is an ID, of a patient, a site or the like, the floor for new ones is {wary}. " + _APART,
        "It is an ID",
        "The rows are independent",
    ),
    "counter": (
        "If {column} only numbers the rows, the floor is {wary}. If it is a measurement, {plain}.",
        "It numbers the rows",
        "It is a measurement",
    ),
    "giveaway": (
        "Is {column} known before the outcome? Without it the floor is {wary}. With it, {plain}.",
        "No, leave it out",
        "Yes, use it",
    ),
    "copies": (
        "Many rows are all but equal. If they were copied or augmented, the floor for new cases is {wary}. " + _APART,
        "They are copies",
        "The rows are independent",
    ),
    "synthetic": (
        "Many rows lie between two others. If SMOTE or the like made them, the floor for real rows is {wary}. "
        + _APART,
        "They are synthetic",
        "The rows are independent",
    ),
    "visits": (
        "Rows that repeat {column} share a class. If they are one patient's visits or the like, "
        "the floor for new patients is {wary}. " + _APART,
        "They are repeated visits",
        "The rows are independent",
    ),
    "recordings": (
        "Neighbouring rows are much alike. If they come from recordings, the floor for new ones is {wary}. "
        "If the table is only sorted, {plain}.",
        "They are recordings",
        "The rows are independent",
    ),
}
"""For each kind of doubt: its question, and the words of the wary answer and of the plain one."""
RELATIONS = ("independent", "copies", "synthetic", "visits", "recordings")


@dataclass(frozen=True, eq=False)
class Doubt:
    kind: str
    wary: Reading
    """What the wary reading adds to the plain one."""
    columns: tuple[Column, ...] = ()
    likely: bool = True
    """Whether a study takes the wary reading while the question is open."""
    alone: float = np.inf
    """The Brier score that its column reaches by itself, as a share of guessing's."""

    @property
    def regroups(self) -> bool:
        return self.wary.groups is not None or self.wary.copies is not None

    @property
    def about_rows(self) -> bool:
        """Whether its plain answer is that the rows are independent."""
        return self.regroups and self.kind != "key"

    def answers(self, data: Dataset) -> dict[str, dict[str, Any]]:
        """The keywords of `analyze` for each answer, with what was stated before."""
        titles = [column.title for column in self.columns]
        wary: dict[str, Any] = {"ignore": [*data.ignore, *titles]}
        plain: dict[str, Any] = {"keep": [*data.keep, *titles]}
        if self.kind in ("key", "spare key"):
            wary = {"groups": titles[0]}
        if self.kind in RELATIONS:
            wary = {"rows_are": self.kind}
        if self.about_rows:
            plain = {"rows_are": "independent"}
        before: dict[str, Any] = {"groups": isinstance(data.groups, str) and data.groups, "rows_are": data.rows_are}
        before = {name: value for name, value in (before | {"keep": data.keep, "ignore": data.ignore}).items() if value}
        return dict(zip(WORDS[self.kind][1:], [before | wary, before | plain], strict=True))


class Survey:
    """`reading` holds all that is settled, and `doubts` the rest. Once the user has said how the rows are related,
    nothing that is found is added to that."""

    def __init__(self, rows: LabelledRows, data: Dataset) -> None:
        self._rows = rows
        self._kept = set(rows.called(data.keep))
        self.reading = stated_reading(rows, data)
        self._may_group = self.reading.groups is None and data.rows_are is None
        self._named = named_keys(rows, self._kept)
        self.reading |= settled_by_name(rows, self._named, self._may_group)
        self._without_copies = self.reading
        self._counters, codes = self._row_names()
        self._table = rows.numbers({*self.reading.without, *self._counters, *codes})
        if data.groups is None and data.rows_are != "independent":
            self.reading |= _as_copies(copy_codes(self._table), rows.labels, "Copies of other rows")
        if data.groups is None and data.rows_are not in (None, "independent"):
            self.reading |= self._stated(data.rows_are)
        self._may_group &= self.reading.groups is None
        self.doubts = list(self._about_columns())
        if self._may_group:
            self.doubts += [doubt for kind in RELATIONS[1:] for doubt in self._about_rows(kind, stated=False)]

    def read(self, wary: Collection[Doubt], asked: Collection[Doubt]) -> Reading:
        """With the wary answer to some of the doubts that are asked, and the plain one to the rest."""
        stated = any("key" in doubt.kind if doubt in wary else doubt.about_rows for doubt in asked)
        reading = self._without_copies if stated else self.reading  # as when the groups are stated
        for doubt in filter(wary.__contains__, self.doubts):
            reading |= doubt.wary
        return reading

    def _open(self, column: Column) -> bool:
        return column.source is not UNUSED and column not in self._kept and column not in self.reading.without

    def _row_names(self) -> tuple[list[Column], list[Column]]:
        """Columns that would tell a row from its copy: whole numbers in order, and codes that never repeat."""
        counters = []
        codes = []
        for source, typed in self._rows.typed.items():
            columns = self._rows.columns[source]
            kinds = [kind.kind for kind in typed.dtypes]
            sample = typed.iloc[:: len(typed) // 500 + 1]
            counters += [columns[at] for at in keys.counters(as_numbers(sample)) if kinds[at] in "iuf"]
            for at in (at for at, kind in enumerate(kinds) if kind == "O"):
                if len(typed.iloc[:, at].cat.categories) == len(typed) and not self._is_prose(columns[at]):
                    codes.append(columns[at])
        return list(filter(self._open, counters)), codes

    @cached_property
    def _scans(self) -> list[tuple[list[Column], keys.Scan]]:
        """Of the rows that are no copies."""
        originals = np.flatnonzero(self.reading.originals(self._rows.labels))
        scans = []
        for source, typed in self._rows.typed.items():
            at = originals[keys.scanned_rows(len(originals), typed.shape[1])]
            text = np.array([kind.kind == "O" for kind in typed.dtypes])
            scans.append(
                (self._rows.columns[source], keys.Scan(as_numbers(typed.iloc[at]), text, self._rows.labels[at]))
            )
        return scans

    def _is_code(self, column: Column, scan: keys.Scan) -> bool:
        return (
            bool(scan.whole[column.place])
            and self._rows.values(column).dtype.kind != "M"
            and not self._is_prose(column)
        )

    def _is_prose(self, column: Column) -> bool:
        values = self._rows.values(column)
        return values.dtype.kind == "O" and len(values.cat.categories) > RICH and Words.are_prose(values.dropna())

    def _about_columns(self) -> Iterator[Doubt]:
        for columns, scan in self._scans:
            source = columns[0].source
            coded = [columns[at] for at in scan.keys if self._is_code(columns[at], scan)][:_MOST_OF_A_KIND]
            named = [column for column in self._named if column.source == source and self._open(column)]
            keyed = [doubt for column in dict.fromkeys(named + coded) for doubt in self._as_key(column, scan)]
            yield from keyed
            counters = [column for column in self._counters if column.source == source]
            yield from (_without(column, "counter", True, scan) for column in counters)
            taken = {*counters, *(doubt.columns[0] for doubt in keyed)}
            telling = [columns[at] for at in scan.giveaways() if self._open(columns[at])]
            if len(telling) == sum(map(self._open, columns)) and len(self._rows.raws) == 1:
                continue  # nothing would be left
            for column in [each for each in telling if each not in taken and not self._is_prose(each)][
                :_MOST_OF_A_KIND
            ]:
                yield _without(column, "giveaway", not scan.measured[column.place], scan)
                if self._is_code(column, scan) and scan.alone[column.place] < keys.FIXED:
                    yield from self._as_key(column, scan)

    def _as_key(self, column: Column, scan: keys.Scan) -> Iterator[Doubt]:
        codes = keys.without_states(self._rows.codes(column))
        many = 2 * len(self._rows.classes) <= codes.max() + 1 < 0.85 * len(codes)
        if self._may_group and many and column not in self._kept:
            likely = column in self._named or keys.disagreement(codes, self._rows.labels) < keys.FIXED
            if self._open(column):
                yield Doubt("key", Reading(frozenset([column]), codes), (column,), likely, scan.alone[column.place])
            elif likely:
                yield Doubt("spare key", Reading(groups=codes), (column,))

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(self._table)

    def _about_rows(self, kind: str, stated: bool) -> Iterator[Doubt]:
        labels = self._rows.labels
        original = self.reading.originals(labels)
        if kind == "copies":
            codes = self._neighbourhood.families(labels, stated)
            if codes is not None:
                yield Doubt(kind, _as_copies(codes, labels, "All but equal to other rows"))
            elif stated or look_oversampled(self._table if original.all() else self._table[original], labels[original]):
                yield Doubt(kind, _as_copies(row_codes(self._table), labels, "Copies of other rows"))
        elif kind == "synthetic" and (stand_ins := self._neighbourhood.stand_ins(labels, stated)) is not None:
            wary = _as_copies(
                row_codes(self._table[stand_ins]), labels, "Taken as synthetic, and replaced by real rows"
            )
            yield Doubt(kind, replace(wary, stand_ins=stand_ins))
        elif kind == "visits":
            yield from itertools.islice(self._visits(), 1)
        elif kind == "recordings":
            table = self._table if original.all() else self._table[original]
            if len(running := running_columns(table, labels[original])) or stated:
                groups = stretches(self._table[:, running if len(running) else slice(50)], labels)
                note = f"The rows were held out in {groups.max() + 1:,} long stretches, as from recordings."
                yield Doubt(kind, Reading(groups=groups, notes=(note,)))

    def _visits(self) -> Iterator[Doubt]:
        """Measurements that serve as a patient's ID: in runs of rows, in pairs, or alone."""
        for columns, scan in self._scans:
            alone = [(at,) for at in scan.keys if not self._is_code(columns[at], scan)]
            for runs, sets in (True, scan.standing()[:, None]), (False, scan.pairs()), (False, alone):
                for chosen in (tuple(columns[at] for at in places) for places in sets):
                    codes = row_codes(np.column_stack([self._rows.codes(column) for column in chosen]))
                    codes = (np.diff(codes, prepend=0) != 0).cumsum() if runs else keys.without_states(codes)
                    if all(map(self._open, chosen)) and keys.is_key(codes, self._rows.labels):
                        note = f"Rows that seem one patient's visits were held out in {codes.max() + 1:,} groups."
                        likely = keys.disagreement(codes, self._rows.labels) < keys.FIXED
                        yield Doubt("visits", Reading(groups=codes, notes=(note,)), chosen, likely)

    def _stated(self, kind: str) -> Reading:
        for doubt in self._about_rows(kind, stated=True):
            return doubt.wary
        raise InputError(f"no rows were found that look like {kind}; give each row's group instead")


def _without(column: Column, kind: str, likely: bool, scan: keys.Scan) -> Doubt:
    note = f"Left out until it is settled: column {column.title!r}."
    return Doubt(kind, Reading(frozenset([column]), notes=(note,)), (column,), likely, scan.alone[column.place])


def _as_copies(codes: np.ndarray, labels: np.ndarray, title: str) -> Reading:
    if not (repeats := int((~Reading(copies=codes).originals(labels)).sum())) and codes.max() + 1 == len(codes):
        return Reading()
    note = f"{title}: {counted(repeats, 'row')}. Each is held out with its original, and adds no certainty."
    return Reading(copies=codes, notes=(note,) if repeats else ())
