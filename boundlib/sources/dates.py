"""Dates that were typed as text, read as points in time so that their order counts."""

import pandas as pd

_DAYS = "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y"
_FORMATS = ["ISO8601", *(day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S"))]


def _read(column: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(column, format=form, errors="coerce", utc=True)


def date_formats(frame: pd.DataFrame) -> dict[int, str]:
    """For each text column of many dates, a format that reads them all. A few dates serve as well as categories."""
    formats: dict[int, str] = {}
    for place in (place for place, kind in enumerate(frame.dtypes) if kind.kind == "O"):
        distinct = pd.Series(frame.iloc[:20_000, place].dropna().unique()[:1000]).astype(str)
        if len(distinct) > 20 and distinct.str.match(r"\d+[-/. ]\w+[-/. ]\d+").mean() > 0.95:
            read = {form: _read(distinct, form).notna().mean() for form in _FORMATS}
            formats |= {place: max(read, key=read.__getitem__)} if max(read.values()) > 0.95 else {}
    return formats


def with_dates(frame: pd.DataFrame, formats: dict[int, str]) -> pd.DataFrame:
    frame = frame.copy(deep=False) if formats else frame
    for place, form in formats.items():
        frame.isetitem(place, _read(frame.iloc[:, place].astype("string"), form))
    return frame
