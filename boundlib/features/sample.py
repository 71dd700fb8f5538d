"""The labelled rows under one reading, made ready for the models: encoded sources, folds, and notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.frames import is_sparse
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.features.columns import Columns
from boundlib.features.encoding import Source, dense, side_by_side, take
from boundlib.features.folds import Folds
from boundlib.features.reading import Reading
from boundlib.features.rows import LabelledRows

_RARE = 5


@dataclass(frozen=True, eq=False)
class Sample:
    sources: dict[str, Source]
    classes: tuple[Any, ...]
    """In order of first appearance."""
    folds: Folds
    labelled: np.ndarray
    """Which of the rows that were given had a label, and so are here."""
    index: pd.Index
    """What the user calls each row."""
    grouped: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, rows: LabelledRows, reading: Reading, seed: int) -> "Sample":
        sources = {name: _source(rows, reading, name) for name in rows.raws}
        notes = [*rows.notes, *reading.notes]
        for name, source in sources.items():
            notes += source.encoder.notes(rows.subjects[name]) if isinstance(source.encoder, Columns) else []
        if rows.embedder:
            notes += [f"The {kind} got features from {name}." for kind, name in rows.embedder.models.items()]
        units = reading.units(len(rows.labels))
        if units.max() == 0:
            raise InputError("all rows are in one group, so none can be held out; give at least two groups")
        grouped = reading.groups is not None and bool(reading.groups.max() + 1 < 0.9 * len(units))
        unit = "group" if grouped else "row"
        folds = Folds.deal(rows.labels, units, reading.originals(rows.labels), seed)
        spread = folds.class_units
        if spread.max() == 1:
            raise InputError(
                f"every class has only one distinct {unit}, so none can be held out; give several for each"
            )
        if (rare := np.flatnonzero(spread < (2 if grouped else _RARE))).size:
            notes.append(
                f"Too few {unit}s to learn from in class {quoted(rows.classes[k] for k in rare)}: "
                "errors there count against the data, so the floor reads high."
            )
        return cls(sources, rows.classes, folds, rows.labelled, rows.index, grouped, tuple(notes))

    @property
    def cells(self) -> int:
        return sum(table.size for source in self.sources.values() for table in source.tables.values())

    def features(self, names: Sequence[str]) -> np.ndarray:
        return side_by_side([dense(self.sources[name].tables) for name in names])


def _source(rows: LabelledRows, reading: Reading, name: str) -> Source:
    raw = rows.raws[name]
    if (source := rows.blocks.get(name)) is None:
        without = [column.place for column in reading.without if column.source == name]
        columns = Columns.of(rows.typed[name], rows.typings[name], without, rows.embedder, rows.subjects[name])
        source = Source(raw, columns.tables(rows.typed[name]), columns, is_sparse(raw))
    if reading.stand_ins is None:
        return source
    tables = {title: table[reading.stand_ins] for title, table in source.tables.items()}
    return replace(source, raw=take(source.raw, reading.stand_ins), tables=tables)
