"""Tables that describe the same rows, brought into line and cut into labels, groups and sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.dataset import Dataset
from boundlib.data.joining import Match, Repair, key_columns, match_rows, repeated_key
from boundlib.data.labels import as_name, class_names, clean_labels, counted, match_classes, one_spelling
from boundlib.data.numbers import has_fractions
from boundlib.data.sources import Columns, Place, Positions, aligned, feature_columns, make_source, plan_sources, taken
from boundlib.data.tables import Table
from boundlib.errors import InputError, Option

_IN_ORDER = "give ", Option("join", "row")


@dataclass(frozen=True, eq=False)
class Loaded(Dataset):
    """A Dataset that remembers its files, so that predictions can be matched to it and a report can reproduce it."""

    label: str | None = None
    files: tuple[str, ...] = field(default=(), repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The keywords with which `load` reads the files this way again."""
    ignored: tuple[str, ...] = field(default=(), repr=False)
    """The columns that `load` was asked to leave out."""
    table: Table | None = field(default=None, repr=False)
    """The table that has a row for each object."""
    kept: np.ndarray | None = field(default=None, repr=False)
    """The position of each row in that table."""


class Choice(NamedTuple):
    """What the user said about the columns, as in `load`."""

    label: str | None
    group: str | None
    key: str | None
    counts: str | None
    sources: Mapping[str, Columns] | None
    ignored: Sequence[Place]
    kinds: Mapping[str, str]
    join: str | None


def assemble(tables: Sequence[Table], choice: Choice) -> Loaded:
    """The labelled rows of the main table, with what the other tables say about them.

    The main table is the first that has the label, unless another has several rows for each of its rows.
    """
    notes: list[str] = []
    labelled = next((table for table in tables if choice.label in table.frame), tables[0])
    main, link = (None if choice.join else repeated_key(tables, choice.key)) or (labelled, None)
    labelled = main if choice.label in main.frame else labelled
    if labelled is not main and not choice.group:
        choice = choice._replace(group=link)
        notes.append(f"Rows with the same {link!r} share one label, so they were taken as a group.")
    matches = {main: Match(np.arange(len(main.frame)))}
    matches |= {
        table: _match(main, table, link if link in table.frame else choice.key, choice)
        for table in tables
        if table is not main
    }
    everywhere = {table: match.positions for table, match in matches.items()}
    labels, kept = _labels(choice, everywhere, notes)
    classes = [] if labels is None else class_names(pd.unique(labels))
    positions = {table: at[kept] for table, at in everywhere.items()}
    spent = {
        Place(table, name)
        for table in tables
        for name in (choice.label, choice.group, choice.key, choice.counts)
        if name
    }
    for table, match in list(matches.items())[1:]:
        if choice.label and choice.label in table.frame and table is not labelled:
            _check_labels(main, table, labels, positions[table], choice.label, match)
        spent |= {Place(each, name) for each, name in zip((main, table), match.keys, strict=False)}
        notes += match.notes(main, table) or [f"Matched {table.name!r} to {main.name!r} row by row."]
        if missing := int((positions[table] < 0).sum()):
            notes.append(f"{table.name!r} has nothing for {counted(missing, 'row')}, which became gaps.")
    plan = plan_sources(tables, choice.sources, spent, choice.ignored, notes)
    sources = {
        name: make_source(name, places, positions, labels, classes, choice.kinds.get(name), notes)
        for name, places in plan.items()
    }
    used = {place for places in plan.values() if isinstance(places, list) for place in places}
    left = {
        at.column: at
        for at in reversed(feature_columns(tables).values())
        if at not in used
        and at.column not in (choice.label, choice.counts)
        and at.table.kind(at.column) in ("numbers", "text")
    }
    return Loaded(
        "",
        sources,
        labels,
        _groups(choice.group, positions, notes) if choice.group else None,
        tuple(notes),
        rows_are="independent" if choice.counts else None,
        unused=aligned([*reversed(left.values())], positions) if left else None,
        label=choice.label,
        table=main,
        kept=kept,
    )


def _column(name: str, positions: Positions, written: bool = True) -> pd.Series:
    table = next(table for table in positions if name in table.frame)
    return taken(table.written(name) if written else table.frame[name], positions[table])


def _labels(choice: Choice, positions: Positions, notes: list[str]) -> tuple[Any, np.ndarray]:
    """The labels, and the position of each in the main table. A row comes as often as its count says."""
    kept = next(iter(positions.values()))
    labels = None
    if choice.label is not None:
        written = _column(choice.label, positions)
        labels, merged = clean_labels(written, f"the label {choice.label!r}")
        notes += merged
        if not len(kept := np.flatnonzero(written.notna())):
            raise InputError(f"the label {choice.label!r} is empty; choose another column")
        if len(kept) < len(labels):
            notes.append(f"Left out {counted(len(labels) - len(kept), 'row')} with no label (blank, ? or NA).")
        if written.eq("NA").any():
            notes.append("'NA' was taken for a class, as the others are codes like it. Blank it if it means no label.")
    if choice.counts is not None:
        counts = _column(choice.counts, positions, written=False).iloc[kept]
        if counts.dtype.kind not in "iuf" or has_fractions(counts) or not (counts >= 0).all() or not counts.any():
            raise InputError(f"the count {choice.counts!r} must hold a whole number of 0 or more in every row")
        limits.check_shape(
            counts.astype(float).sum(), sum(table.frame.shape[1] for table in positions), "the data, once counted out,"
        )
        kept = np.repeat(kept, counts.astype(int))
        notes.append(
            f"Each row was repeated as often as {choice.counts!r} says, which makes {counted(len(kept), 'row')}."
        )
    return None if labels is None else labels[kept], kept


def _match(main: Table, table: Table, key: str | None, choice: Choice) -> Match:
    in_folders = [each.name for each in (main, table) if each.block is not None and "picture" in each.frame]
    if choice.join != "row" and len(in_folders) < 2 and (match := match_rows(main, table, key, _IN_ORDER)):
        return match
    for first, second in (main, table), (table, main):
        if len(first.frame) != len(second.frame) and any(
            first.written(name).map(as_name).isin(second.frame.columns).mean() > 0.5 for name in key_columns(first)
        ):
            raise InputError(
                f"{second.name!r} is transposed: the rows of {first.name!r} are its columns; swap its axes"
            )
    if len(table.frame) != len(main.frame):
        counts = f"{main.name!r} has {counted(len(main.frame), 'row')} and {table.name!r} has {len(table.frame):,}; "
        raise InputError(counts, *_repair(main, table, choice.label))
    if len(in_folders) == 1 and choice.join is None:
        raise InputError(f"nothing says which row is which picture of {in_folders[0]!r}; add a column of file names")
    return Match(np.arange(len(main.frame)))


def _repair(main: Table, table: Table, label: str | None) -> Repair:
    repair: Repair = "name a column that both have with ", Option("key")
    if set(main.frame.columns) == set(table.frame.columns):
        repair += "; if they are parts of one table, give ", Option("join", "stack")
    if label in table.frame:
        repair += "; if they hold different objects of the same classes, give ", Option("join", "class")
    return repair


def _check_labels(main: Table, table: Table, labels: Any, at: np.ndarray, label: str, match: Match) -> None:
    """Two files that both have the label must agree on it, or their rows are not the same rows."""
    classes = class_names(labels)
    theirs = taken(table.written(label), at)
    if differ := ((match_classes(theirs, classes) != match_classes(labels, classes)) & theirs.notna()).sum():
        repair = ("keep the label in one file only",) if match.keys else _repair(main, table, label)
        if match.keys and set(main.frame.columns) == set(table.frame.columns):
            repair = (
                f"if they are parts of one table, in each of which {match.keys[0]!r} starts again, give ",
                Option("join", "stack"),
            )
        raise InputError(f"{main.name!r} and {table.name!r} give {counted(differ, 'row')} different labels; ", *repair)


def _groups(group: str, positions: Positions, notes: list[str]) -> np.ndarray:
    codes, _ = pd.factorize(one_spelling(_column(group, positions)))
    if alone := int((codes < 0).sum()):
        notes.append(f"With no value in the group {group!r}, {counted(alone, 'row')} counted as separate groups.")
        codes[codes < 0] = codes.max() + 1 + np.arange(alone)
    return codes
