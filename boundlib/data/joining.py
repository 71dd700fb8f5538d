"""Finding the same rows in two tables: by a key that they share, or by position where nothing speaks against it."""

import re
from collections.abc import Sequence
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from boundlib.data.labels import as_name, canonical, counted, quoted
from boundlib.data.names import says_id, words
from boundlib.data.numbers import has_fractions
from boundlib.data.tables import Table, loose
from boundlib.errors import InputError, Option

_KEY_WORD = re.compile(r"\b(key|code|name|file|filename|picture)\b")
_ENDS = 3  # columns at each end of a table that may be keys, whatever their names
_DISTINCT = 0.9  # the least share of different values in a key: the rest are slips
_TRIED = 1000  # rows
_COPIES_TRIED = 20  # columns
_SUFFIX = r"(?:\.[A-Za-z]{3,4})?$"

Repair = tuple[str | Option, ...]


class Match(NamedTuple):
    """For each row of one table, its position in another, or -1; and the key columns that said so, if any did."""

    positions: np.ndarray
    keys: tuple[str, ...] = ()

    def notes(self, mine: Table, theirs: Table) -> list[str]:
        """What a match by key did."""
        notes = [f"Matched {theirs.name!r} to {mine.name!r} by the column {key!r}." for key in self.keys[1:]]
        if unused := len(theirs.frame) - len(np.unique(self.positions[self.positions >= 0])):
            notes.append(f"Left out {counted(unused, 'row')} of {theirs.name!r} with no match in {mine.name!r}.")
        return notes


def key_columns(table: Table, also: Sequence[str] = ()) -> list[str]:
    """The columns that may name the rows: by their headings, or by values that hardly ever repeat."""
    names = list(table.frame.columns)
    tried = dict.fromkeys(
        [
            *filter(says_id, names),
            *names[:_ENDS],
            *(n for n in names if _KEY_WORD.search(words(n))),
            *names[-_ENDS:],
            *also,
        ]
    )
    heads = {name: table.frame[name].head(_TRIED) for name in tried}
    return [
        name
        for name, head in heads.items()
        if says_id(name) or (head.nunique() >= max(2, _DISTINCT * len(head)) and not has_fractions(head))
    ]


def counts_rows(values: pd.Series) -> bool:
    """True for 0, 1, 2… or 1, 2, 3…, as pandas and R write before each row."""
    return values.dtype.kind in "iuf" and values.iloc[0] in (0, 1) and bool((np.diff(values) == 1).all())


def match_rows(mine: Table, theirs: Table, key: str | None, otherwise: Repair) -> Match | None:
    """Match by the column `key`, or by one that the tables evidently share. None where only position is left.

    Whatever speaks against position is refused, with `otherwise` as the way to insist on it.
    """
    if key is not None:
        return _by_stated_key(mine, theirs, key)
    common = list(mine.frame.columns.intersection(theirs.frame.columns)[:_COPIES_TRIED])
    pairs = product(key_columns(mine, common), key_columns(theirs, common))
    objections = []
    for name, other in sorted(pairs, key=lambda pair: loose(pair[0]) != loose(pair[1])):
        found = _by_pair(mine, name, theirs, other)
        if isinstance(found, Match):
            return found
        objections += [found] if found else []
    objections += [
        (f"{name!r} holds the same values in {mine.name!r} and {theirs.name!r}, in other orders; add a key",)
        for name in common
        if mine.frame[name].nunique() > _COPIES_TRIED and _is_shuffle(mine.frame[name], theirs.frame[name])
    ]
    if objections:
        raise InputError(*objections[0], "; or, if the rows are in the same order, ", *otherwise)
    return None


def _by_pair(mine: Table, name: str, theirs: Table, other: str) -> Match | Repair | None:
    """What two columns say about the rows: a match, an objection to matching by position, or nothing."""
    indexes = mine.kind(name) == "index", theirs.kind(other) == "index"
    idle = indexes[0] and counts_rows(mine.frame[name]), indexes[1] and counts_rows(theirs.frame[other])
    alike = loose(name) == loose(other) or all(indexes)
    texts = mine.frame[name].dtype.kind == "O", theirs.frame[other].dtype.kind == "O"
    paths = "picture" in (name, other)
    if all(idle) or (not alike and (any(idle) or (texts[0] != texts[1] and not paths))):
        return None
    named = (says_id(name) or indexes[0]) and (says_id(other) or indexes[1])
    values, their_values = _comparable(mine, name, theirs, other)
    same_length = len(values) == len(their_values)
    if same_length and ((values == their_values) | values.isna() | their_values.isna()).all():
        telling = (alike or named or any(texts)) and values.nunique() >= _DISTINCT * len(values)
        return Match(np.arange(len(values)), (name, other)) if telling else None
    shared = min(values.isin(their_values).sum(), their_values.isin(values).sum()) / min(len(values), len(their_values))
    both = f"{name!r} in {mine.name!r} and {other!r} in {theirs.name!r}"
    if shared > 0.5 and (alike or any(texts) or any(indexes)) and not any(idle):
        repeats = _repeats(theirs, other, their_values)
        return (repeats,) if repeats else Match(_positions(values, their_values), (name, other))
    if shared > 0.5 and not alike and (named or same_length):
        return (f"{both} hold the same IDs in different orders; give them one name",)
    if (alike and (named or all(texts))) or (shared and named):
        return f"{both} differ row by row, and share {shared:.0%} of their IDs; to match by them, give ", Option(
            "key", name
        )
    return None


def repeated_key(tables: Sequence[Table], key: str | None) -> tuple[Table, str] | None:
    """A table with several rows for each row of another, as visits are to patients, and the column that links them."""
    for one, many in permutations(tables, 2):
        for name in [key] if key else key_columns(one) if len(one.frame) != len(many.frame) else ():
            if name in one.frame and name in many.frame and one.frame[name].dropna().is_unique:
                ones, theirs = _comparable(one, name, many, name)
                repeats = theirs.dropna().duplicated().sum() > max(2, (1 - _DISTINCT) * len(theirs))
                if repeats and theirs.isin(ones).mean() > 0.5:
                    return many, name
    return None


def _by_stated_key(mine: Table, theirs: Table, key: str) -> Match:
    found = [[name for name in table.frame.columns if loose(name) == loose(key)] for table in (mine, theirs)]
    if not all(found):
        lacking = mine if found[1] else theirs
        match = match_rows(mine, theirs, None, ()) if any(found) and "picture" in lacking.frame else None
        if match:
            return match
        hint = f" (is it {quoted(others, 3)}?)" if (others := key_columns(lacking)) else ""
        raise InputError(
            f"{lacking.name!r} has no column {key!r} to use as the key{hint}; "
            "give the column one name in both files, or name no key if the rows are in the same order"
        )
    (name, *_), (other, *_) = found
    values, their_values = _comparable(mine, name, theirs, other)
    if repeats := _repeats(theirs, other, their_values):
        raise InputError(repeats)
    if not values.dropna().isin(their_values).any():
        raise InputError(
            f"the key {name!r} has no value in common between {mine.name!r} ({quoted(values.head(2))}) and "
            f"{theirs.name!r} ({quoted(their_values.head(2))}); spell the keys alike"
        )
    return Match(_positions(values, their_values), (name, other))


def _comparable(mine: Table, name: str, theirs: Table, other: str) -> list[pd.Series]:
    """Two columns of keys in one spelling. Case, and zeros in front, count only where they tell keys apart."""
    pair = [mine.written(name), theirs.written(other)]
    if all(values.dtype.kind in "iuf" for values in pair) or (
        pair[0].dtype == pair[1].dtype and set(pair[0].tolist()) == set(pair[1].tolist())
    ):
        return pair
    pair = [values.astype(object).map(as_name, na_action="ignore").astype(object) for values in pair]
    ends = [rf"((?:[^/\\]*[/\\]){{{folders}}}[^/\\]*?){_SUFFIX}" for folders in (0, 1) if "picture" in (name, other)]
    for end in (*ends, "(.*)"):  # a picture may be named with or without its folders and suffix
        plain = [
            values.str.extract(end)[0].str.replace("\\", "/").map(canonical, na_action="ignore").astype(object)
            for values in pair
        ]
        if all(short.nunique() == full.nunique() for short, full in zip(plain, pair, strict=True)):
            return plain
    return pair


def _positions(mine: pd.Series, theirs: pd.Series) -> np.ndarray:
    present = np.flatnonzero(theirs.notna())
    return np.append(present, -1)[pd.Index(theirs.iloc[present]).get_indexer(mine)]


def _repeats(table: Table, name: str, values: pd.Series) -> str:
    """What is wrong with a key that repeats, if it does."""
    repeats = quoted(map(as_name, table.written(name)[values.duplicated() & values.notna()].unique()), 3)
    return repeats and f"the key {name!r} in {table.name!r} repeats {repeats}; keep one row for each value"


def _is_shuffle(first: pd.Series, second: pd.Series) -> bool:
    return not first.equals(second) and first.sort_values(ignore_index=True).equals(
        second.sort_values(ignore_index=True)
    )
