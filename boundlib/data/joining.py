"""Finding the same rows in two tables: by a key column where they share one, otherwise by position."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pandas as pd

from boundlib.data.labels import as_name, counted, folded, quoted
from boundlib.data.tables import Table
from boundlib.errors import InputError

_KEY_NAME = re.compile(r"(?:^|[ _])(?:id|key|index|name|file|picture)|id$", re.IGNORECASE)
_ENDS = 3
_SUFFIX = r"(?:\.[A-Za-z]{3,4})?$"


@dataclass(frozen=True, eq=False)
class Rows:
    """What identifies the rows of a table: their number, and the columns in which no value repeats."""

    name: str
    count: int
    keys: dict[str, pd.Series]

    @classmethod
    def of(cls, table: Table, key: str | None = None) -> "Rows":
        """Keys are looked for at both ends of the table and by name. The column `key` counts even with repeats."""
        names = list(table.frame.columns)
        tried = dict.fromkeys([*names[:_ENDS], *filter(_KEY_NAME.search, names), *names[-_ENDS:]])
        keys = {name: table.written(name) for name in tried if _identifies(table.written(name))}
        keys |= {name: table.written(name) for name in names if key is not None and folded(name) == folded(key)}
        return cls(table.name, len(table.frame), keys)


@dataclass(frozen=True, eq=False)
class Match:
    """For each row of one table, its position in another, or -1; and the key columns that said so, if any did."""

    positions: np.ndarray
    keys: tuple[str, ...] = ()

    def notes(self, mine: Rows, theirs: Table) -> list[str]:
        """What a match by key did."""
        notes = [f"Matched {theirs.name!r} to {mine.name!r} by the column {key!r}." for key in self.keys[1:]]
        if unused := len(theirs.frame) - len(np.unique(self.positions[self.positions >= 0])):
            notes.append(f"Left out {counted(unused, 'row')} of {theirs.name!r} with no match in {mine.name!r}.")
        return notes


def match_by_key(mine: Rows, table: Table, key: str | None = None) -> Match | None:
    """Match by the column `key`, or by one that both tables evidently share. None if there is no such column.

    Columns of numbers must have the same name. An index that only counts the rows, as pandas and R write, is no key.
    """
    theirs = Rows.of(table, key)
    for their_name, their_values in theirs.keys.items():
        for name, values in mine.keys.items():
            alike = folded(name) == folded(their_name)
            asked = key is not None and folded(name) == folded(key)
            are_paths = "picture" in (name, their_name) and "O" in (values.dtype.kind, their_values.dtype.kind)
            indexed = table.kind(their_name) == "index" and not _counts_rows(their_values)
            if not (alike or indexed or are_paths or values.dtype.kind == their_values.dtype.kind == "O"):
                continue
            if not (asked and alike) and table.kind(their_name) == "index" and not indexed:
                continue
            if key is not None and not asked and folded(key) in map(folded, mine.keys):
                continue
            positions = _positions(values, their_values, f"{their_name!r} in {table.name!r}", are_paths)
            found = int((positions >= 0).sum())
            if found > min(mine.count, theirs.count) / 2 or (asked and alike and found):
                return Match(positions, (name, their_name))
            if asked and alike:
                raise InputError(
                    f"the key {name!r} has no value in common between {mine.name!r} ({quoted(values.head(2))}) and "
                    f"{table.name!r} ({quoted(their_values.head(2))}); spell the keys alike"
                )
    return None


def check_no_key_is_missed(mine: Rows, table: Table, key: str | None, otherwise: str) -> None:
    """Before rows are matched in order: refuse if a key was asked for, or if the same IDs go by two names."""
    theirs = Rows.of(table, key)
    if key is not None:
        lacking = next((rows for rows in (theirs, mine) if folded(key) not in map(folded, rows.keys)), theirs)
        hint = f" (is it {quoted(lacking.keys, 3)}?)" if lacking.keys else ""
        raise InputError(
            f"{lacking.name!r} has no column {key!r} to use as the key{hint}; "
            "give the column one name in both files, or name no key if the rows are in the same order"
        )
    for name, their_name in product(filter(_KEY_NAME.search, mine.keys), filter(_KEY_NAME.search, theirs.keys)):
        values, their_values = mine.keys[name], theirs.keys[their_name]
        if len(values) == len(their_values) and values.isin(their_values).all() and (values != their_values).any():
            raise InputError(
                f"{name!r} in {mine.name!r} and {their_name!r} in {table.name!r} hold the same IDs in different "
                f"orders; give the column one name in both files, or {otherwise}"
            )


def row_numbers(table: Table, count: int, needed: np.ndarray) -> str | None:
    """An index or ID that numbers `count` rows from 0 in an order of its own, and covers the `needed` ones."""
    for name, values in Rows.of(table).keys.items():
        shuffled = values.dtype.kind in "iuf" and not _counts_rows(values)
        named = table.kind(name) == "index" or _KEY_NAME.search(name) or folded(name) in ("row", "idx")
        if shuffled and named and values.between(0, count - 1).all() and np.isin(needed, values).all():
            return name
    return None


def repeated_key(tables: Sequence[Table], key: str | None) -> tuple[Table, str] | None:
    """A table with several rows for each row of another, as visits are to patients, and the column that links them."""
    keys = {table: Rows.of(table, key).keys for table in tables if len(tables) > 1}
    for one, many in permutations(tables, 2):
        if key is None and len(one.frame) == len(many.frame):
            continue
        for name, values in keys[one].items():
            if name in many.frame and key in (None, name) and values.dropna().is_unique:
                theirs = many.written(name).dropna()
                repeats = theirs.duplicated().sum() > max(2, len(theirs) / 10)  # fewer are slips, and are refused
                if repeats and (_positions(theirs, values, name, False) >= 0).mean() > 0.5:
                    return many, name
    return None


def _identifies(values: pd.Series) -> bool:
    head = values.head(1000).dropna()
    if len(head) < 2 or not head.is_unique or (head.dtype.kind == "f" and (head % 1).any()):
        return False
    return bool(values.count() > 0.9 * len(values) and values.dropna().is_unique)


def _counts_rows(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and values.iloc[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _key_text(value: object) -> str:
    """A spreadsheet turns 007 into 7."""
    text = as_name(value)
    return text.lstrip("0") or "0" if text.isdigit() else text


def _positions(mine: pd.Series, theirs: pd.Series, where: str, are_paths: bool) -> np.ndarray:
    if not (mine.dtype.kind in "iuf" and theirs.dtype.kind in "iuf"):
        mine, theirs = (values.map(_key_text, na_action="ignore") for values in (mine, theirs))
    for folders in (0, 1) if are_paths else ():  # a picture may be named with or without its folders and suffix
        ends = [paths.str.extract(rf"((?:[^/]*/){{{folders}}}[^/]*?){_SUFFIX}")[0] for paths in (mine, theirs)]
        if all(end.dropna().is_unique for end in ends):
            mine, theirs = (end.map(_key_text, na_action="ignore") for end in ends)
            break
    present = np.flatnonzero(theirs.notna())
    index = pd.Index(theirs.iloc[present])
    if not index.is_unique:
        repeats = map(as_name, index[index.duplicated()].unique())
        raise InputError(f"the key {where} repeats {quoted(repeats, 3)}; keep one row for each value")
    return np.append(present, -1)[index.get_indexer(mine)]
