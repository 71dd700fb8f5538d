"""The labelled rows, checked and typed, before anything is settled about their columns or how they are related."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.data.frames import as_frame
from boundlib.data.labels import clean_labels, counted
from boundlib.data.typed import Typing
from boundlib.errors import InputError
from boundlib.features.columns import Numbers
from boundlib.features.copies import firsts, value_codes
from boundlib.features.embedding import Embedder
from boundlib.features.encoding import checked, dense, encode_block, is_table, side_by_side, take
from boundlib.workers import part_of

UNUSED = None
"""Stands for the source of a column that is in none."""


class Column(NamedTuple):
    source: str | None
    place: int
    title: str
    """Its name, with its source's before it where several sources have that name."""


class LabelledRows:
    """Classes are numbered in order of first appearance, so that no result depends on what they are called."""

    def __init__(self, data: Dataset, embedder: Embedder | None, progress: Progress) -> None:
        self.embedder = embedder
        self.subjects = {name: f"source {name!r}" if len(data.sources) > 1 else "the data" for name in data.sources}
        names, self.notes = clean_labels(data.labels)
        self.labelled = pd.notna(names)
        self.raws = {name: self._checked(source, self.subjects[name]) for name, source in data.sources.items()}
        if not self.labelled.all():
            self.notes.append(f"Left out: {counted(int((~self.labelled).sum()), 'row')} with no label.")
        self.labels, self.classes = _codes(names[self.labelled], np.asarray(data.labels).reshape(-1)[self.labelled])
        limits.CELLS.check(len(self.labels) * len(self.classes), "the table of posteriors (rows times classes)")
        self._frames: dict[str | None, pd.DataFrame] = {
            name: as_frame(raw) for name, raw in self.raws.items() if is_table(raw)
        }
        if data.unused is not None and data.unused.shape[1]:
            self._frames[UNUSED] = data.unused[self.labelled]
        self.typings = {name: Typing.of(frame) for name, frame in self._frames.items()}
        self.typed = {name: self.typings[name](frame) for name, frame in self._frames.items()}
        self.notes += [note for name in self.raws if name in self.typings for note in self.typings[name].notes]
        self.blocks = {}
        for place, (name, raw) in enumerate(self.raws.items()):
            if name not in self.typed:
                watch = part_of(progress, place / len(self.raws), (place + 1) / len(self.raws))
                self.blocks[name] = encode_block(raw, self.subjects[name], self.classes, embedder, watch)
        times = Counter(name for frame in self.typed.values() for name in set(map(str, frame.columns)))
        self.columns = {
            source: [
                Column(source, place, name if times[name] == 1 else f"{source}: {name}")
                for place, name in enumerate(map(str, frame.columns))
            ]
            for source, frame in self.typed.items()
        }

    def _checked(self, source: Any, subject: str) -> Any:
        source, rows = checked(source, subject)
        if rows != len(self.labelled):
            raise InputError(
                f"{subject} has {counted(rows, 'row')} but there are {counted(len(self.labelled), 'label')}; "
                "give one label for each row"
            )
        return source if self.labelled.all() else take(source, np.flatnonzero(self.labelled))

    @property
    def index(self) -> pd.Index:
        """What the user calls each row."""
        first = next(iter(self.raws.values()))
        if isinstance(first, pd.DataFrame):
            return first.index if first.index.nlevels > 1 else first.index.rename("row")
        return pd.Index(getattr(first, "names", np.flatnonzero(self.labelled)), name="row")

    def name(self, column: Column) -> Any:
        return self.typed[column.source].columns[column.place]

    def values(self, column: Column) -> pd.Series:
        return self.typed[column.source].iloc[:, column.place]

    def codes(self, column: Column) -> np.ndarray:
        """Shared by the rows with one value there. Numbers are taken as written: a long ID is no float."""
        text = self.values(column).dtype.kind == "O"
        return value_codes(self.values(column) if text else self._frames[column.source].iloc[:, column.place])

    def called(self, names: Iterable[Any]) -> list[Column]:
        wanted = set(map(str, names))
        columns = itertools.chain(*self.columns.values()) if wanted else ()
        return [column for column in columns if {column.title, str(self.name(column))} & wanted]

    def numbers(self, without: Collection[Column], at: np.ndarray | slice = slice(None)) -> np.ndarray:
        """All sources as one plain table, with text as codes: enough to compare rows, and for a quick model."""
        tables = [dense(each.tables)[at] for each in self.blocks.values() if not isinstance(each.raw, Votes)]
        for source in (name for name in self.raws if name in self.typed):
            if places := [column.place for column in self.columns[source] if column not in without]:
                typed = self.typed[source].iloc[at]
                if len((encoder := Numbers.of(typed, np.array(places))).places):
                    tables.append(encoder(typed))
        return side_by_side(tables or [np.zeros((len(self.labels[at]), 1), np.float32)])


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


def _codes(names: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, tuple[Any, ...]]:
    """Each row's class code, and the classes: as numbers or booleans where they were given so, else as text."""
    labels, distinct = pd.factorize(names)
    if len(distinct) < 2:
        found = f"only the class {distinct[0]!r}" if len(distinct) else "no class"
        raise InputError(f"the labels hold {found}; at least two classes are needed")
    values = pd.Series(given[firsts(labels)]).infer_objects()
    return labels.astype(np.int64), tuple(values.tolist() if values.dtype.kind in "biuf" else distinct)
