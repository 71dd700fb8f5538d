"""Which columns make each source, and what kind of source they make."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import roles
from boundlib.data.dataset import Distances, Votes
from boundlib.data.labels import as_name, counted, quoted
from boundlib.data.tables import Table, find_column, unique_names
from boundlib.errors import InputError

_LEFT_OUT = {"index": "the file's index", "empty": "empty"}

Columns = Sequence[str] | str
Positions = Mapping[Table, np.ndarray]
"""For each table, the position in it of each row of the data, or -1."""


class Place(NamedTuple):
    """Where a column is."""

    table: Table
    column: str


def feature_columns(tables: Sequence[Table]) -> dict[str, Place]:
    """Every column under a name of its own: 'file: column' where several files have it."""
    places = [Place(table, column) for table in tables if table.block is None for column in table.frame.columns]
    times = Counter(place.column for place in places)
    return {at.column if times[at.column] == 1 else f"{at.table.name}: {at.column}": at for at in places}


def select(wanted: Columns, places: Mapping[str, Place], role: str) -> list[Place]:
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
        elif "," in item and not set(item.split(":")) <= places.keys():
            found += select([part.strip() for part in item.split(",") if part.strip()], places, role)
        else:
            ends = [names.index(find_column(names, end, role)) for end in item.split(":", 1)]
            found += [places[name] for name in names[min(ends) : max(ends) + 1]]
    return list(dict.fromkeys(found))


def plan_sources(
    tables: Sequence[Table],
    wanted: Mapping[str, Columns] | None,
    spent: Collection[Place],
    ignored: Collection[Place],
    notes: list[str],
) -> dict[str, list[Place] | Table]:
    """The columns of each source, or the table whose block it is. `spent` columns have another role."""
    places = feature_columns(tables)
    free = {name: place for name, place in places.items() if place not in spent}
    usable = {place for place in free.values() if place.table.kind(place.column) not in _LEFT_OUT} - set(ignored)
    plan: dict[str, list[Place] | Table] = {}
    for name, columns in (wanted or {}).items():
        chosen = select(columns, places, f"part of {name!r}")
        if usable.intersection(chosen):
            plan[as_name(name)] = [at for at in chosen if at in usable]
        elif not set(chosen) & set(ignored):
            raise InputError(f"the source {name!r} has no column of features; the label, group and key cannot be used")
    for table in tables:
        if table.block is not None:
            plan[unique_names([*plan, table.name])[0][-1]] = table
        elif not wanted and (own := [at for at in free.values() if at.table is table and at in usable]):
            plan[table.name] = own
    if not plan:
        raise InputError("there is nothing but the label; add columns or files of features")
    used = {place for part in plan.values() if isinstance(part, list) for place in part}
    reasons: dict[str, list[str]] = {}
    for name, (table, column) in free.items():
        if Place(table, column) not in used:
            reason = "asked" if Place(table, column) in ignored else "in no source"
            reasons.setdefault(_LEFT_OUT.get(table.kind(column), reason), []).append(name)
        elif column in table.columns and table.columns[column].note:
            notes.append(f"In {name!r}, {table.columns[column].note}.")
    notes += [f"Left out {quoted(names)}, as {reason}." for reason, names in reasons.items()]
    return plan


def make_source(
    name: str,
    places: list[Place] | Table,
    positions: Positions,
    labels: np.ndarray | None,
    classes: list[str],
    kind: str | None,
    notes: list[str],
) -> object:
    """A block's rows, a matrix of distances, votes, or a frame of features."""
    if isinstance(places, Table):
        return places.block[_all_of(places, positions)]
    table = places[0].table
    own = table.frame[[column for each, column in places if each is table]]
    if kind == "distances" or (kind is None and own.shape[1] == len(places) and roles.are_distances(own)):
        if len(own) != len(places) or not roles.is_numeric(own):
            raise InputError(f"{name!r} is {len(own):,} by {len(places):,}; distances are a square of numbers")
        notes.append(f"Read {name!r} as a matrix of distances.")
        return Distances(own.to_numpy()[np.ix_(*[_all_of(table, positions)] * 2)])
    frame = aligned(places, positions)
    if table.answers and kind != "features":
        return Votes(frame.iloc[: len(_all_of(table, positions))], list(frame.columns))
    if labels is None:
        frame = frame.loc[:, frame.columns.isin(roles.without_keys(table))]
        notes.append(f"There is no label, so {name!r} was read as votes or probabilities for {quoted(frame.columns)}.")
        return Votes(frame, list(frame.columns) if table.has_header else [str(at) for at in range(frame.shape[1])])
    if kind != "features" and (order := roles.vote_classes(frame, labels, classes, table.has_header, kind == "votes")):
        notes.append(f"Read {name!r} as votes or probabilities for {quoted(order)}, in that order.")
        return Votes(frame, order)
    if kind == "votes":
        raise InputError(f"the votes {name!r} need one column of numbers for each of {quoted(classes)}")
    return frame


def aligned(places: Sequence[Place], positions: Positions) -> pd.DataFrame:
    """The columns side by side, with their rows brought into line, and indexed by their rows in the first table."""
    tables = dict.fromkeys(place.table for place in places)
    parts = [
        taken(table.frame[[column for each, column in places if each is table]], positions[table]) for table in tables
    ]
    frame = pd.concat(parts, axis=1)
    return frame.set_axis(unique_names(list(frame.columns))[0], axis=1).set_axis(next(iter(positions.values())))


def taken(part: pd.DataFrame | pd.Series, at: np.ndarray) -> pd.DataFrame | pd.Series:
    """Rows by position, with gaps at -1, and with no copy where nothing moves."""
    return part if np.array_equal(at, np.arange(len(part))) else part.reindex(at).reset_index(drop=True)


def _all_of(table: Table, positions: Positions) -> np.ndarray:
    if missing := int((positions[table] < 0).sum()):
        raise InputError(
            f"{table.name!r} has nothing for {counted(missing, 'labelled row')}; remove them from the table"
        )
    return positions[table]
