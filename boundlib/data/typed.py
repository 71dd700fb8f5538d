"""A frame typed by the parser that files use, and new rows read in the same way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundlib.data.cells import Form, distinct_texts, is_gap, is_plain, read_column, spread
from boundlib.data.labels import TYPOGRAPHY, as_name, quoted
from boundlib.data.numbers import decimal_mark
from boundlib.errors import InputError


@dataclass(frozen=True)
class Typing:
    """Calling it gives a frame's columns as NumPy numbers or booleans, as naive times, or, for text, as categoricals.

    Columns are known by their positions. Gaps are NaN or NaT, and infinities in columns of numbers are left alone.

    >>> frame = pd.DataFrame({"mass": ["2.31 kg", "1850 g", "2 kg"], "gene": ["AA", " Aa", "?"]})
    >>> Typing.of(frame)(frame[1:]).to_dict("list")
    {'mass': [1.85, 2.0], 'gene': ['Aa', nan]}
    """

    kinds: dict[int, str]
    """The kind of each column that was not plain numbers."""
    forms: dict[int, Form]
    decimal: str
    codes: frozenset[int]
    """The columns in which 'NA' is a value."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Typing":
        places = _to_read(frame)
        decimal = decimal_mark(frame) if places else "."
        columns = {at: read_column(frame.iloc[:, at], decimal) for at in places}
        return cls(
            {at: column.kind for at, column in columns.items()},
            {at: column.form for at, column in columns.items() if column.form},
            decimal,
            frozenset(at for at, column in columns.items() if column.kind == "text" and column.values.eq("NA").any()),
            tuple(f"In {as_name(frame.columns[at])!r}, {each.note}." for at, each in columns.items() if each.note),
        )

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        places = sorted({*_to_read(frame), *self.kinds})
        if not places:
            return frame
        numbered = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
        read = pd.DataFrame({at: self._read(at, frame.iloc[:, at].reset_index(drop=True)) for at in places})
        typed = pd.concat([numbered.drop(columns=places), read], axis=1)[numbered.columns]
        return typed.set_axis(frame.columns, axis=1).set_axis(frame.index)

    def _read(self, at: int, cells: pd.Series) -> pd.Series:
        kind = self.kinds.get(at, "numbers")
        if kind == "text":
            codes, texts = distinct_texts(cells, self.decimal, keep_na=at in self.codes)
            return spread(pd.CategoricalIndex(texts.astype(str).str.translate(TYPOGRAPHY)), codes, cells)
        if at in self.forms and cells.dtype.kind == "O":
            codes, texts = distinct_texts(cells, self.decimal)
            return spread(self.forms[at](texts), codes, cells)
        column = read_column(cells, self.decimal)
        if kind == "empty" or column.values.isna().all():
            return pd.Series(np.full(len(cells), None, "M8[us]" if kind == "dates" else float))
        if column.kind != kind or (column.form and column.note):
            found = quoted((cell for cell in cells.dropna().unique() if not is_gap(cell)), 3)
            raise InputError(f"column {cells.name!r} held plain {kind} in the study, and now holds {found}")
        return column.values


def _to_read(frame: pd.DataFrame) -> list[int]:
    dtypes = frame.dtypes.tolist()
    return [] if all(map(is_plain, set(dtypes))) else [at for at, dtype in enumerate(dtypes) if not is_plain(dtype)]
