"""Tables that describe the same rows, brought into line and cut into labels, groups and sources."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import roles
from boundlib.data.dataset import Dataset, Distances, Votes
from boundlib.data.joining import Match, Rows, check_no_key_is_missed, match_by_key, repeated_key
from boundlib.data.labels import as_name, class_names, clean_labels, counted, match_classes, quoted
from boundlib.data.tables import Table, find_column, unique_names
from boundlib.errors import InputError

_LEFT_OUT = {"index": "the file's index", "empty": "empty"}


@dataclass(frozen=True, eq=False)
class Loaded(Dataset):
    """A Dataset that remembers its files, so that predictions can be matched to it and a report can reproduce it."""

    label: str | None = None
    files: tuple[str, ...] = field(default=(), repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The keywords with which `load` reads the files this way again."""
    file_rows: Rows | None = field(default=None, repr=False)
    kept: Any = field(default=None, repr=False)
    """The position of each row among the `file_rows`."""


class Place(NamedTuple):
    """Where a column is."""

    table: Table
    column: str


@dataclass(frozen=True)
class Choice:
    """What the user said about the columns, as in `load`."""

    label: str | None
    group: str | None
    key: str | None
    sources: Mapping[str, Sequence[str] | str] | None
    ignored: Sequence[Place]
    kinds: Mapping[str, str]
    join: str | None


def feature_columns(tables: Sequence[Table]) -> dict[str, Place]:
    """Every column under a name of its own: 'file: column' where several files have it."""
    places = [Place(table, column) for table in tables if table.block is None for column in table.frame.columns]
    times = Counter(place.column for place in places)
    return {
        column if times[column] == 1 else f"{table.name}: {column}": Place(table, column) for table, column in places
    }


def select(wanted: Sequence[str] | str, places: Mapping[str, Place], role: str) -> list[Place]:
    """The columns meant by names, positions, patterns ('bill_*'), ranges ('3:8'), lists ('a,b') or a file's name."""
    names = list(places)
    found: list[Place] = []
    for item in map(str, [wanted] if isinstance(wanted, str | int) else wanted):
        if item in places:
            found.append(places[item])
        elif some := [
            at for name, at in places.items() if item in (at.column, at.table.name) or fnmatchcase(name, item)
        ]:
            found += some
        elif "," in item:
            found += select([part.strip() for part in item.split(",") if part.strip()], places, role)
        else:
            ends = [names.index(find_column(names, end, role)) for end in item.split(":", 1)]
            found += [places[name] for name in names[min(ends) : max(ends) + 1]]
    return list(dict.fromkeys(found))


def assemble(tables: Sequence[Table], choice: Choice) -> Loaded:
    """The labelled rows of the main table, with what the other tables say about them.

    The main table is the first that has the label, unless another has several rows for each of its rows.
    """
    labelled = next((table for table in tables if choice.label in table.frame), tables[0])
    main, link = (None if choice.join else repeated_key(tables, choice.key)) or (labelled, choice.key)
    rows = Rows.of(main, link)
    notes: list[str] = []
    labelled = main if choice.label in main.frame else labelled
    at = np.arange(rows.count) if labelled is main else _match(rows, main, labelled, choice).positions
    labels, kept = _labels(labelled, choice.label, at, notes)
    if labelled is not main and not choice.group:
        choice = replace(choice, group=link)
        notes.append(f"Rows with the same {link!r} share one label, so they were taken as a group.")
    positions = {main: kept}
    spent = {Place(table, role) for table in tables for role in (choice.label, choice.group, choice.key) if role}
    in_order = []
    for table in (table for table in tables if table is not main):
        match = _match(rows, main, table, choice)
        positions[table] = match.positions[kept]
        _check_labels(main, table, labels, positions[table], choice.label, match)
        if not match.keys:
            in_order.append(table.name)
            continue
        spent |= {Place(main, match.keys[0]), Place(table, match.keys[1])}
        notes += match.notes(rows, table)
        if missing := int((positions[table] < 0).sum()):
            notes.append(f"{table.name!r} has nothing for {counted(missing, 'row')}, which became gaps.")
    if in_order:
        notes.append(f"Matched {quoted(in_order)} to {main.name!r} row by row.")

    sources = {}
    plan, unused = _plan(tables, choice, spent, notes)
    for name, places in plan.items():
        if isinstance(places, Table):
            _need_all(places, positions[places])
            sources[name] = places.block[positions[places]]
        else:
            sources[name] = _source(name, places, positions, labels, choice.kinds.get(name), notes)
    if not sources:
        raise InputError("there is nothing but the label; add columns or files of features")
    groups = _groups(tables, choice.group, positions, notes) if choice.group else None
    left = _aligned(_by_table(unused), positions) if unused and groups is None else None
    return Loaded("", sources, labels, groups, tuple(notes), unused=left, label=choice.label, file_rows=rows, kept=kept)


def _labels(table: Table, label: str | None, at: np.ndarray, notes: list[str]) -> tuple[Any, np.ndarray]:
    if label is None:
        return None, np.arange(len(at))
    labels, merged = clean_labels(_taken(table.written(label), at), f"the label {label!r}")
    kept = np.flatnonzero(pd.notna(labels))
    if not len(kept):
        raise InputError(f"the label {label!r} is empty; choose another column")
    if len(kept) < len(labels):
        merged.append(f"Left out {counted(len(labels) - len(kept), 'row')} with no label (blank, ? or NA).")
    notes += merged
    return labels[kept], kept


def _match(rows: Rows, main: Table, table: Table, choice: Choice) -> Match:
    both_pictures = main.block is not None and table.block is not None
    match = None if choice.join == "row" or both_pictures else match_by_key(rows, table, choice.key)
    if match is None and choice.join != "row" and not both_pictures:
        check_no_key_is_missed(rows, table, choice.key, "join by 'row'")
    if match is None and len(table.frame) != rows.count:
        counts = f"{main.name!r} has {counted(rows.count, 'row')} and {table.name!r} has {len(table.frame):,}"
        raise InputError(f"{counts}; {_repair(main, table, choice.label)}")
    in_folders = [each.name for each in (main, table) if each.block is not None and "picture" in each.frame]
    if match is None and len(in_folders) == 1 and choice.join is None:
        raise InputError(f"nothing says which row is which picture of {in_folders[0]!r}; add a column of file names")
    return match or Match(np.arange(rows.count))


def _repair(main: Table, table: Table, label: str | None) -> str:
    repair = "name a key column that both have"
    if set(main.frame.columns) == set(table.frame.columns):
        repair += ", or join by 'stack' if they are parts of one table"
    return repair + ", or join by 'class' if they hold different objects of the same classes" * (label in table.frame)


def _check_labels(main: Table, table: Table, labels: Any, at: np.ndarray, label: str | None, match: Match) -> None:
    """Two files that both have the label must agree on it, or their rows are not the same rows."""
    if label is None or label not in table.frame:
        return
    classes = class_names(labels)
    theirs = table.written(label).iloc[at]
    differ = (match_classes(theirs, classes) != match_classes(labels, classes)) & (at >= 0) & theirs.notna().to_numpy()
    if differ.any():
        repair = "keep the label in one file only" if match.keys else _repair(main, table, label)
        if match.keys and set(main.frame.columns) == set(table.frame.columns):
            repair = f"if they are parts of one table, in each of which {match.keys[0]!r} starts again, join by 'stack'"
        rows = counted(int(differ.sum()), "row")
        raise InputError(f"{main.name!r} and {table.name!r} give {rows} different labels; {repair}")


def _plan(
    tables: Sequence[Table], choice: Choice, spent: set[Place], notes: list[str]
) -> tuple[dict[str, list[Place] | Table], list[Place]]:
    """The columns of each source, or the table whose block it is; and the numbers and text that are in none."""
    places = feature_columns(tables)
    ignored = set(choice.ignored)
    free = {name: place for name, place in places.items() if place not in spent}
    usable = {place for place in free.values() if place.table.kind(place.column) not in _LEFT_OUT} - ignored
    plan: dict[str, list[Place] | Table] = {}
    for name, wanted in (choice.sources or {}).items():
        plan[as_name(name)] = [at for at in select(wanted, places, f"part of {name!r}") if at in usable]
        if not plan[as_name(name)]:
            raise InputError(f"the source {name!r} has no column of features; the label, group and key cannot be used")
    for table in tables:
        if table.block is not None:
            plan[unique_names([*plan, table.name])[0][-1]] = table
        elif not choice.sources and (own := [at for at in free.values() if at.table is table and at in usable]):
            plan[table.name] = own
    used = {place for part in plan.values() if isinstance(part, list) for place in part}
    reasons: dict[str, list[str]] = {}
    for name, (table, column) in free.items():
        if Place(table, column) not in used:
            reasons.setdefault(_LEFT_OUT.get(table.kind(column), "in no source"), []).append(name)
        elif column in table.columns and table.columns[column].note:
            notes.append(f"In {name!r}, {table.columns[column].note}.")
    notes += [f"Left out {quoted(names)}, as {reason}." for reason, names in reasons.items()]
    return plan, [at for at in free.values() if at not in used and at.table.kind(at.column) in ("numbers", "text")]


def _by_table(places: list[Place]) -> dict[Table, pd.DataFrame]:
    return {
        table: table.frame[[place.column for place in places if place.table is table]]
        for table in dict.fromkeys(place.table for place in places)
    }


def _aligned(parts: dict[Table, pd.DataFrame], positions: dict[Table, np.ndarray]) -> pd.DataFrame:
    """The parts side by side, with their rows brought into line."""
    frame = pd.concat([_taken(part, positions[table]) for table, part in parts.items()], axis=1)
    return frame.set_axis(unique_names(list(frame.columns))[0], axis=1).set_axis(positions[next(iter(positions))])


def _source(
    name: str, places: list[Place], positions: dict[Table, np.ndarray], labels: Any, kind: str | None, notes: list[str]
) -> Any:
    parts = _by_table(places)
    table, first = next(iter(parts.items()))
    if kind == "distances" or (kind is None and len(parts) == 1 and roles.are_distances(first)):
        if first.shape[0] != len(places) or not roles.is_numeric(first):
            raise InputError(f"{name!r} is {len(first):,} by {len(places):,}; distances are a square of numbers")
        _need_all(table, positions[table])
        notes += [f"Read {name!r} as a matrix of distances."] * (kind is None)
        return Distances(first.to_numpy()[np.ix_(positions[table], positions[table])])
    frame = _aligned(parts, positions)
    if labels is None:
        frame = frame.loc[:, frame.columns.isin(roles.without_keys(table))]
        notes.append(f"There is no label, so {name!r} was read as votes or probabilities for {quoted(frame.columns)}.")
        return Votes(frame, list(frame.columns) if table.has_header else [str(at) for at in range(frame.shape[1])])
    classes = None if kind == "features" else roles.vote_classes(frame, labels, table.has_header)
    if kind == "votes" and classes is None:
        raise InputError(f"the votes {name!r} need one column of numbers for each of {quoted(class_names(labels))}")
    if classes and (kind or roles.are_votes(frame, labels, classes)):
        notes.append(f"Read {name!r} as votes or probabilities for {quoted(classes)}, in that order.")
        return Votes(frame, classes)
    return frame


def _taken(part: Any, at: np.ndarray) -> Any:
    """Rows by position, with gaps at -1, and with no copy where nothing moves."""
    return part if np.array_equal(at, np.arange(len(part))) else part.reindex(at).reset_index(drop=True)


def _need_all(table: Table, at: np.ndarray) -> None:
    if missing := int((at < 0).sum()):
        raise InputError(
            f"{table.name!r} has nothing for {counted(missing, 'labelled row')}; remove them from the table"
        )


def _groups(tables: Sequence[Table], group: str, positions: dict[Table, np.ndarray], notes: list[str]) -> np.ndarray:
    table = next(table for table in tables if group in table.frame)
    values = table.frame[group] if table.kind(group) == "text" else table.written(group)
    codes, distinct = pd.factorize(_taken(values, positions[table]))
    if alone := int((codes < 0).sum()):
        notes.append(f"With no value in the group {group!r}, {counted(alone, 'row')} counted as separate groups.")
        codes[codes < 0] = len(distinct) + np.arange(alone)
    return codes
