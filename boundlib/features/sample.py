"""Labelled rows, checked and made ready: class codes, encoded sources, folds, and notes on all that was done."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.data.labels import class_names, clean_labels, counted, quoted
from boundlib.errors import InputError
from boundlib.features.columns import Columns, groups_among
from boundlib.features.copies import copy_codes, joined, near_copy_codes, row_codes, value_codes
from boundlib.features.encoding import Source, checked, encode, take
from boundlib.features.folds import Folds
from boundlib.features.identifiers import Inspector
from boundlib.features.recordings import leaking_stretches, running_columns
from boundlib.features.visits import visit_codes
from boundlib.workers import stretch

_RARE = 5


@dataclass(frozen=True, eq=False)
class Sample:
    sources: dict[str, Source]
    classes: tuple[Any, ...]
    folds: Folds
    labelled: np.ndarray
    """Which of the rows that were given had a label, and so are here."""
    index: pd.Index
    """What the user calls each row."""
    grouped: bool
    notes: tuple[str, ...]

    def features(self, names: Sequence[str]) -> np.ndarray:
        return side_by_side([table for name in names for table in self.sources[name].tables.values()])


def check_order(named: Mapping[str, Any]) -> None:
    """Rows are matched by position. Two pandas indexes with the same entries in different orders make that doubtful."""
    indexes = {name: getattr(each, "index", each) for name, each in named.items()}
    indexes = {name: index for name, index in indexes.items() if isinstance(index, pd.Index)}
    for (name, index), (other_name, other) in itertools.pairwise(indexes.items()):
        if len(index) == len(other) and not index.equals(other) and index.is_unique and index.isin(other).all():
            raise InputError(
                f"{name} and {other_name} have the same index in different orders; put them in one order with "
                ".reindex(), or drop the index with .to_numpy() if their rows already match by position"
            )


def side_by_side(tables: Sequence[np.ndarray]) -> np.ndarray:
    return tables[0] if len(tables) == 1 else np.hstack(tables)


def prepare(data: Dataset, seed: int, progress: Progress) -> Sample:
    subjects = {name: f"source {name!r}" if len(data.sources) > 1 else "the data" for name in data.sources}
    names, notes = clean_labels(data.labels)
    labelled = pd.notna(names)
    raws = {}
    for name, source in data.sources.items():
        source, rows = checked(source, subjects[name])
        if rows != len(names):
            raise InputError(
                f"{subjects[name]} has {counted(rows, 'row')} but there are {counted(len(names), 'label')}; "
                "give one label for each row"
            )
        raws[name] = source if labelled.all() else take(source, np.flatnonzero(labelled))
    if not labelled.all():
        notes.append(f"Left out: {counted(int((~labelled).sum()), 'row')} with no label.")
    labels, classes = _codes(names[labelled], np.asarray(data.labels).reshape(-1)[labelled])
    limits.CELLS.check(len(labels) * len(classes), "the table of posteriors (rows times classes)")
    inspector = Inspector(labels, getattr(data.labels, "name", None), data.keep)
    sources = {
        name: encode(
            raw, subjects[name], classes, inspector, stretch(progress, place / len(raws), (place + 1) / len(raws))
        )
        for place, (name, raw) in enumerate(raws.items())
    }
    named = [
        codes
        for each in sources.values()
        if isinstance(each.encoder, Columns)
        for codes in each.encoder.group_codes(each.raw)
    ]
    if data.groups is None and data.unused is not None:
        named += groups_among(data.unused[labelled], inspector)
    groups = joined([_group_codes(data.groups, labelled), *named])
    grouped = bool(groups.max() + 1 < 0.9 * len(groups))
    tables = [side_by_side(list(each.tables.values())) for each in sources.values() if not isinstance(each.raw, Votes)]
    units, original, copy_notes = _with_copies(tables, labels, groups)
    notes += [note for source in sources.values() for note in source.notes] + copy_notes
    if data.groups is None and grouped:
        notes.append(f"Rows that share an ID were held out together, in {counted(int(groups.max()) + 1, 'group')}.")
    elif data.groups is None:
        found, found_notes = _unnamed_groups(tables, labels, units)
        units, grouped = (units, False) if found is None else (found, True)
        notes += found_notes
    if units.max() == 0:
        raise InputError("all rows are in one group, so none can be held out; give at least two groups")
    folds = Folds.deal(labels, units, original, seed)
    spread = pd.Series(folds.units).groupby(labels).nunique().to_numpy()
    unit = "group" if grouped else "row"
    if spread.max() == 1:
        raise InputError(f"every class has only one distinct {unit}, so none can be held out; give several for each")
    if (rare := np.flatnonzero(spread < (2 if grouped else _RARE))).size:
        notes.append(
            f"Too few {unit}s to learn from in class {quoted(classes[k] for k in rare)}: "
            "errors there count against the data, so the floor reads high."
        )
    return Sample(sources, classes, folds, labelled, _index(list(raws.values()), labelled), grouped, tuple(notes))


def _codes(names: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, tuple[Any, ...]]:
    """Each row's class code, and the classes: as numbers or booleans where they were given so, else as text."""
    ordered = class_names(names)
    if len(ordered) < 2:
        found = f"only the class {ordered[0]!r}" if ordered else "no class"
        raise InputError(f"the labels hold {found}; at least two classes are needed")
    labels = pd.Index(ordered, dtype=object).get_indexer(names).astype(np.int64)
    values = pd.Series(given[np.unique(labels, return_index=True)[1]]).infer_objects()
    return labels, tuple(values.tolist() if values.dtype.kind in "biuf" else ordered)


def _group_codes(groups: Any, labelled: np.ndarray) -> np.ndarray:
    if groups is None:
        return np.arange(labelled.sum())
    if np.size(groups) != len(labelled):
        raise InputError(f"there are {np.size(groups):,} groups for {len(labelled):,} rows; give each row's group")
    return value_codes(np.asarray(groups, object).reshape(-1)[labelled])


def _with_copies(
    tables: list[np.ndarray], labels: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Copies in any source share a unit. Of copies in all of them, label included, only the first is an original."""
    copies = joined([np.arange(len(labels)), *map(copy_codes, tables)])
    original, notes = np.ones(len(labels), bool), []
    if copies.max() + 1 < len(labels):
        keys = pd.DataFrame(np.column_stack([copies, labels, *map(row_codes, tables)]))
        original = ~keys.duplicated().to_numpy()
    if not original.all():
        repeats = counted(int((~original).sum()), "row")
        notes.append(f"Copies of other rows: {repeats}. Each is held out with its original, and adds no certainty.")
    units = joined([groups, copies])
    with_near = joined([units, *map(near_copy_codes, tables)])
    if merged := int(units.max() - with_near.max()):
        notes.append(f"All but equal to other rows: {counted(merged, 'row')}. Each is held out with its like.")
        units = with_near
    return units, original, notes


def _unnamed_groups(
    tables: list[np.ndarray], labels: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    """Larger units that no ID names. Stretches are made of whole visits, and take their place."""
    visits, visit_notes = _visits(tables, labels, units)
    stretches, notes = _stretches(tables, labels, units if visits is None else visits)
    return (visits, visit_notes + notes) if stretches is None else (stretches, notes)


def _visits(tables: list[np.ndarray], labels: np.ndarray, units: np.ndarray) -> tuple[np.ndarray | None, list[str]]:
    """Larger units, if several rows seem to come from one patient or the like."""
    runs = [codes for table in tables if (codes := visit_codes(table, labels)) is not None]
    if not runs or not _RARE <= (larger := joined([units, *runs])).max() < 0.95 * units.max():
        return None, []
    return larger, [
        "Some rows repeat measurements and share a class, as one patient's visits do, so they were held out "
        f"together, in {counted(int(larger.max()) + 1, 'group')}. Give the groups if you know them."
    ]


def _stretches(tables: list[np.ndarray], labels: np.ndarray, units: np.ndarray) -> tuple[np.ndarray | None, list[str]]:
    """Larger units, if the rows are from recordings and their neighbours give them away."""
    firsts, notes = np.unique(units, return_index=True)[1], []
    for table in tables:
        if not len(columns := running_columns(table, labels, firsts)):
            continue
        alike = "Neighbouring rows are much alike, as in a recording"
        advice = "For new recordings the floor may be higher; give each row's recording as its group."
        notes = [f"{alike}. {advice}"]
        if (codes := leaking_stretches(table[np.ix_(firsts, columns)], labels[firsts])) is not None:
            held = f"so they were held out in {codes.max() + 1:,} long stretches"
            return codes[units], [f"{alike}, and would give each other's labels away, {held}. {advice}"]
    return None, notes


def _index(raws: list[Any], labelled: np.ndarray) -> pd.Index:
    if isinstance(raws[0], pd.DataFrame):
        return raws[0].index.rename("row")
    return pd.Index(getattr(raws[0], "names", np.flatnonzero(labelled)), name="row")
