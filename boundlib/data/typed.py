"""Dates and numbers that were typed as text, read as such so that their order counts."""

import pandas as pd

from boundlib.data.cells import decimal_mark, read_number
from boundlib.data.labels import quoted
from boundlib.errors import InputError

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
        return decimal_mark([distinct], "\t")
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
