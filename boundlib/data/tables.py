"""A table as read from any format: unique column names, typed columns, and notes on what reading changed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.cells import Column, is_plain, read_column
from boundlib.data.frames import as_frame
from boundlib.data.labels import as_name, canonical, counted, quoted
from boundlib.data.numbers import decimal_mark, has_fractions, read_number
from boundlib.errors import InputError

_SUMMARY = re.compile(r"(grand )?totals?|sum|mean|median|average|avg|summe|gesamt|итого|всего|среднее", re.IGNORECASE)
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_WIDE = 200  # columns
_LINES_UNDER = 10  # the most totals and remarks that are looked for


@dataclass(frozen=True, eq=False)
class Table:
    """One file, sheet or array. Pictures or a sparse matrix are its `block`, and `frame` describes their rows."""

    name: str
    frame: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()
    columns: dict[str, Column] = field(default_factory=dict, repr=False)
    """How each column was read, for those that were not plain numbers."""
    has_header: bool = True
    block: Any = field(default=None, repr=False)
    decimal: str = "."
    answers: str | None = None
    """For votes that were counted from a crowd's answers, the column that held those."""

    def kind(self, column: str) -> str:
        """'numbers', 'text', 'dates', 'index' or 'empty'."""
        return self.columns[column].kind if column in self.columns else "numbers"

    def written(self, column: str) -> pd.Series:
        """A column for use as labels, groups or keys: with no word turned into a gap or a number."""
        written = self.columns[column].written if column in self.columns else None
        return self.frame[column] if written is None else written

    def usable(self) -> list[str]:
        """The columns of numbers or text, which can serve as labels or predictions."""
        return [column for column in self.frame.columns if self.kind(column) in ("numbers", "text")]

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))


def tidy(
    name: str, cells: pd.DataFrame, names: Sequence[Any] | None, notes: Sequence[str] = (), decimal: str = "."
) -> Table:
    """Make a table of raw cells under their headings, or under None where there is no header."""
    limits.check_shape(len(cells), cells.shape[1], "it")
    headings = [""] * cells.shape[1] if names is None else [as_name(heading) for heading in names]
    cells = cells.copy() if cells.shape[1] > _WIDE else cells  # one block for each type, so that wide tables are quick
    notes = list(notes)
    cells = cells if cells.empty else _data_rows(cells.set_axis(range(cells.shape[1]), axis=1), headings, notes)
    if cells.empty:
        raise InputError("there are no rows of data; check that the table was saved in full")
    unnamed = [bool(_UNNAMED.fullmatch(heading)) for heading in headings]
    blank = [at for at in np.flatnonzero(cells.iloc[0].isna()) if not cells[at].count()]
    cells = cells.drop(columns=spare) if (spare := [at for at in blank if unnamed[at]]) else cells
    numbered = [f"column {n}" if unnamed[at] else headings[at] for n, at in enumerate(cells.columns, 1)]
    titles, repeated = unique_names([name] if numbered == ["column 1"] else numbered)
    if repeated:
        notes.append(f"Repeated column names were numbered: {quoted(repeated)}.")
    if names is None and len(titles) > 1:
        notes.append(f"There is no header, so the columns are numbered from 1 to {len(titles)}.")
    frame = cells.set_axis(titles, axis=1)
    odd = frame.columns[np.array([not is_plain(dtype) for dtype in frame.dtypes]) | cells.columns.isin(blank)]
    columns = {title: read_column(frame[title], decimal) for title in odd}
    if columns:
        read = pd.DataFrame({title: column.values for title, column in columns.items()}, copy=False)
        frame = pd.concat([frame.drop(columns=odd), read], axis=1)[titles]
    first = frame[titles[0]]
    if names is not None and unnamed[cells.columns[0]] and len(titles) > 1 and _is_index(first):
        columns[titles[0]] = replace(columns.get(titles[0], Column(first, "index")), kind="index")
    return Table(name, frame, tuple(notes), columns, names is not None, decimal=decimal)


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A table from a DataFrame. A named index becomes a column, and a column of vectors becomes several."""
    frame = as_frame(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True))
    return tidy(name, frame, list(frame.columns), decimal=decimal_mark(frame))


def unique_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered, as 'x' and 'x (2)', and the new names among them."""
    times: Counter[str] = Counter()
    taken = set(names)
    result = []
    for name in names:
        times[name] += 1
        while times[name] > 1 and f"{name} ({times[name]})" in taken:
            times[name] += 1
        result.append(f"{name} ({times[name]})" if times[name] > 1 else name)
    return result, [name for name in result if name not in taken]


def find_column(names: Sequence[str], wanted: object, role: str) -> str:
    """The column meant by a name (whatever its case, spaces and underscores), a position from 1, 'first' or 'last'."""
    text = as_name(wanted)
    if text in names:
        return text
    position = {"first": "1", "last": "-1"}.get(text.casefold(), text)
    if len(alike := [name for name in names if loose(name) == loose(text)]) == 1 and not re.fullmatch(r"-\d+", text):
        return alike[0]
    if re.fullmatch(r"-?\d+", position) and 0 < abs(int(position)) <= len(names):
        return names[int(position) - (int(position) > 0)]
    raise InputError(f"there is no column {text!r} to use as {role}; choose among {quoted(names, 15)}")


def loose(name: object) -> str:
    """What is left of a heading when case, spaces and underscores are ignored."""
    return re.sub(r"[ _-]", "", canonical(name))


def _data_rows(cells: pd.DataFrame, headings: list[str], notes: list[str]) -> pd.DataFrame:
    """Without empty rows, repeats of the header, and totals or remarks under the table."""
    drop = np.zeros(len(cells), dtype=bool)
    last = cells.iloc[:, -1]
    suspects = np.flatnonzero(last.isna().to_numpy() | (last == headings[-1]).to_numpy(dtype=bool, na_value=False))
    rows = cells.iloc[suspects].to_numpy(object)
    rows = np.where(pd.isna(rows), "", rows)
    drop[suspects] = (rows == "").all(axis=1)
    if len(again := suspects[(rows == np.array(headings, object)).all(axis=1) & ~drop[suspects]]):
        notes.append(f"Passed over {counted(len(again), 'repeat')} of the header.")
        drop[again] = True
    for at in np.flatnonzero(~drop)[:2:-1][:_LINES_UNDER]:
        row = cells.iloc[at].dropna()
        words = [place for place, cell in row.head(_WIDE).items() if read_number(str(cell)) is None]
        place = words[0] if len(words) == 1 else row.index[0]  # 'Average' may stand under the labels
        first = row[place]
        remark = len(row) == 1 and cells.shape[1] > 1 + ("```" not in str(first))
        if (
            not isinstance(first, str)
            or not (remark or _SUMMARY.fullmatch(first.strip(" :")))
            or (cells[place] == first).sum() > 1
        ):
            break
        notes.append(f"Passed over a line under the table: {quoted([first])}.")
        drop[at] = True
    return cells[~drop].reset_index(drop=True) if drop.any() else cells


def _is_index(values: pd.Series) -> bool:
    """A first column with no heading is an index, unless it holds fractions or a few values over and over."""
    return not has_fractions(values) and (
        (values.is_monotonic_increasing and values.is_unique) or values.nunique() >= len(values) / 3
    )
