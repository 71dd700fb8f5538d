"""A frame typed by the parser that files use, and new rows read in the same way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundlib.data.cells import Form, distinct_texts, is_gap, is_plain, read_column, spread
from boundlib.data.labels import as_name, quoted
from boundlib.data.numbers import decimal_mark, read_number
from boundlib.errors import InputError

_SAMPLE = 300  # rows, and columns, that show the decimal mark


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
        decimal = decimal_mark(frame.iloc[:_SAMPLE, places[:_SAMPLE]].to_numpy(object).T)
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
            return pd.Series(pd.Categorical.from_codes(codes, texts).reorder_categories(texts.sort_values()))
        if at in self.forms and cells.dtype.kind == "O":
            codes, texts = distinct_texts(cells, self.decimal)
            return spread(self.forms[at](texts.to_numpy()), codes, cells)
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


_DAYS = "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y"
_FORMATS = ["ISO8601", *(day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S"))]


def _read(column: pd.Series, form: str) -> pd.Series:
    if form in _FORMATS:
        return pd.to_datetime(column, format=form, errors="coerce", utc=True)
    read = {cell: found for cell in column.dropna().unique() if (found := read_number(cell, form))}
    units = pd.Series([unit for _, unit in read.values()], dtype=object).value_counts()
    usual = {"", *units.index[:1]}
    numbers = {cell: number for cell, (number, unit) in read.items() if unit in usual}
    if len(numbers) < 0.95 * len(read):  # the form came from the first rows alone
        mixed = f"column {column.name!r} mixes the units {quoted(units.index)}"
        raise InputError(f"{mixed}; write it in one unit, or read the table with boundlib.load")
    return column.astype(object).map(numbers).astype(float)


def _form(distinct: pd.Series) -> str | None:
    """A date's format; or the decimal mark of numbers such as "1.234,5" and "12 kg", if they have one unit."""
    if distinct.str.match(r"\d+[-/. ]\w+[-/. ]\d+").mean() > 0.95:
        read = {form: _read(distinct, form).notna().mean() for form in _FORMATS}
        if max(read.values()) > 0.95:
            return max(read, key=read.__getitem__)
    if pd.to_numeric(distinct, errors="coerce").notna().all() or not any(map(read_number, distinct[:20])):
        return None
    units = [found[1] for cell in distinct if (found := read_number(cell))]
    if len(units) < 0.95 * len(distinct) or len(set(units)) > 1:
        return None
    try:
        return decimal_mark([distinct])
    except ValueError as error:
        raise InputError(f"in column {distinct.name!r}, {error}, which boundlib.load takes") from None


def typed_forms(frame: pd.DataFrame) -> dict[int, str]:
    """How to read each text column of many dates or numbers. A few serve as well as categories."""
    forms = {}
    for place in (place for place, kind in enumerate(frame.dtypes) if kind.kind == "O"):
        distinct = pd.Series(frame.iloc[:20_000, place].dropna().unique()[:1000], name=frame.columns[place])
        if len(distinct) > 20 and (form := _form(distinct.astype(str))):
            forms[place] = form
    return forms


def as_typed(frame: pd.DataFrame, forms: dict[int, str]) -> pd.DataFrame:
    frame = frame.copy(deep=False) if forms else frame
    for place, form in forms.items():
        if frame.dtypes.iloc[place].kind == "O":
            frame.isetitem(place, _read(frame.iloc[:, place].astype("string"), form))
    return frame
