"""Dates typed as text, in any mixture of formats, as times on the local clock."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from boundlib.data.labels import counted, quoted

DATE = re.compile(
    r"\d{4}-\d\d|(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    r"|\d\d?[- ]?[A-Za-z]{3,9}[- ,]*(\d\d){1,2}|[A-Za-z]{3,9}\.? \d\d?,? \d{4})(,?[T ]\d\d?:.*)?"
)
_ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AP]M)?) ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?)$"
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_SLIPS = 0.1  # the largest share of cells that may be something else in a column of dates


@dataclass(frozen=True)
class Dates:
    """Reads texts as times. A text that is none becomes a gap."""

    day_first: bool

    def __call__(self, texts: pd.Index) -> np.ndarray:
        local = _replaced(texts.astype("string[pyarrow]"), _ZONE, r"\1")
        iso = _replaced(local, _YEAR_LAST, r"\3-\2-\1" if self.day_first else r"\3-\1-\2")
        times = np.array(
            pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True, cache=False).tz_localize(None), "M8[us]"
        )
        rest = [at for at in np.flatnonzero(np.isnat(times)) if DATE.fullmatch(texts[at]) and texts[at][4] != "-"]
        times[rest] = pd.to_datetime(
            local[rest], format="mixed", dayfirst=self.day_first, errors="coerce", utc=True
        ).tz_localize(None)
        return times


def as_dates(texts: pd.Index, counts: np.ndarray) -> tuple[Dates | None, np.ndarray, str]:
    """How a column's distinct texts are read as dates (None if they are not), the dates, and what was assumed."""
    starts = texts[texts.str.match(r"\d\d?[-/.]")].str[:6].unique()
    pairs = [found for start in starts if (found := re.match(r"(\d\d?)([-/.])(\d\d?)\2", start))]
    days_first, months_first = (sum(int(found[place]) > 12 for found in pairs) for place in (1, 3))
    dotted = any(found[2] == "." for found in pairs)
    form = Dates(days_first > months_first or (days_first == months_first and dotted))
    times = form(texts)
    lost = np.isnat(times)
    notes = []
    if pairs and bool(days_first) == bool(months_first):
        first = "day" if form.day_first else "month"
        notes.append(f"dates that could be read either way were read {first} first; write 2024-01-31 to leave no doubt")
    if lost.any():
        notes.append(f"{counted(counts[lost].sum(), 'cell')} with no date became gaps ({quoted(texts[lost], 3)})")
    return (None, times, "") if counts[lost].sum() > _SLIPS * counts.sum() else (form, times, ", and ".join(notes))


def _replaced(texts: pd.Index, pattern: str, by: str) -> pd.Index:
    """To look is many times quicker than to replace."""
    found = pc.any(pc.match_substring_regex(pa.array(texts), pattern)).as_py()
    return texts.str.replace(pattern, by, regex=True) if found else texts
