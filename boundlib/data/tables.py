"""A table as read from any format: unique column names, typed columns, and notes on what reading changed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.cells import Column, read_column
from boundlib.data.labels import as_name, counted, folded, quoted
from boundlib.data.numbers import read_number
from boundlib.errors import InputError

_SUMMARY = re.compile(r"(grand )?totals?|sum|mean|median|average|avg|summe|gesamt|итого|всего|среднее", re.IGNORECASE)
_UNNAMED = re.compile(r"(Unnamed: \d+)?")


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

    def kind(self, column: str) -> str:
        """'numbers', 'text', 'dates', 'index' or 'empty'."""
        return self.columns[column].kind if column in self.columns else "numbers"

    def written(self, column: str) -> pd.Series:
        """A column for use as labels, groups or keys: with no word turned into a gap, and no spellings merged."""
        written = self.columns[column].written if column in self.columns else None
        return self.frame[column] if written is None else written

    def usable(self) -> list[str]:
        """The columns of numbers or text, which can serve as labels or predictions."""
        return [column for column in self.frame.columns if self.kind(column) in ("numbers", "text")]


def tidy(
    name: str, cells: pd.DataFrame, names: Sequence[Any] | None, notes: Sequence[str] = (), decimal: str = "."
) -> Table:
    """Make a table of raw cells under their headings, or under None where there is no header."""
    limits.check_shape(len(cells), cells.shape[1], "it")
    headings = [""] * cells.shape[1] if names is None else [as_name(heading) for heading in names]
    cells = cells.copy() if cells.shape[1] > 200 else cells  # one block for each type, so that wide tables are quick
    cells, more = _data_rows(cells.set_axis(range(cells.shape[1]), axis=1), headings)
    if cells.empty:
        raise InputError("there are no rows of data; check that the table was saved in full")
    notes = [*notes, *more]
    unnamed = [bool(_UNNAMED.fullmatch(heading)) for heading in headings]
    blank = cells.isna().all().to_numpy()
    cells = cells.loc[:, ~(blank & unnamed)] if (blank & unnamed).any() else cells
    kept = list(cells.columns)
    titles, repeated = unique_names([f"column {n}" if unnamed[at] else headings[at] for n, at in enumerate(kept, 1)])
    if len(kept) == 1 and unnamed[kept[0]]:
        titles = [name]
    if repeated:
        notes.append(f"Repeated column names were numbered: {quoted(repeated)}.")
    if names is None and len(kept) > 1:
        notes.append(f"There is no header, so the columns are numbered from 1 to {len(kept)}.")
    frame = cells.set_axis(titles, axis=1)
    plain = np.array([isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes])
    odd = ~plain | blank[kept]
    columns = {
        title: read_column(frame[title].astype(object), decimal)
        if frame[title].dtype.kind in "bf"
        else read_column(frame[title], decimal)
        for title in frame.columns[odd]
    }
    if columns:
        read = pd.DataFrame({title: column.values for title, column in columns.items()})
        frame = pd.concat([frame.loc[:, ~odd], read], axis=1)[titles]
    if names is not None and unnamed[kept[0]] and len(kept) > 1 and _is_index(frame[titles[0]]):
        first = columns.get(titles[0], Column(frame[titles[0]], "index"))
        columns[titles[0]] = replace(first, kind="index")
    return Table(name, frame, tuple(notes), columns, names is not None)


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A table from a DataFrame. A named index becomes a column, and a column of vectors becomes several."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.reset_index(drop=True)
    nested = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and frame.iloc[:, at].size]
    for at in reversed([at for at in nested if isinstance(frame.iat[0, at], np.ndarray | list)]):
        vectors = pd.DataFrame([dict(enumerate(cell)) if np.ndim(cell) else {} for cell in frame.iloc[:, at]])
        parts = [frame.iloc[:, :at], vectors.add_prefix(f"{frame.columns[at]} "), frame.iloc[:, at + 1 :]]
        frame = pd.concat(parts, axis=1)
    return tidy(name, frame, list(frame.columns))


def arranged(tables: Sequence[Table], join: str | None) -> list[Table]:
    """The tables as a way of joining sees them. Side by side, 'column 1' of each file needs a name of its own."""
    if join == "stack":
        return [_stack(tables)]
    if join == "class" or len(tables) == 1:
        return list(tables)
    return [table if table.has_header else _named_after_file(table) for table in tables]


def _named_after_file(table: Table) -> Table:
    names = {old: table.name + old[6:] if re.fullmatch(r"column \d+", old) else old for old in table.frame.columns}
    columns = {names[old]: column for old, column in table.columns.items()}
    return replace(table, frame=table.frame.rename(columns=names), columns=columns)


def _stack(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one under another."""
    first = tables[0]
    for table in tables:
        if table.block is not None:
            raise InputError(f"{table.name!r} cannot be stacked; put all the pictures or rows in one folder or file")
        if odd := set(table.frame.columns) ^ set(first.frame.columns):
            raise InputError(f"{first.name!r} and {table.name!r} cannot be stacked; only one has {quoted(sorted(odd))}")
    parts = [table.frame.assign(**{name: table.written(name) for name in table.columns}) for table in tables]
    headings = ["" if first.kind(name) == "index" else name for name in first.frame.columns]
    stacked = tidy(first.name, pd.concat(parts, ignore_index=True), headings)
    return replace(stacked, has_header=first.has_header)


def unique_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered, as 'x' and 'x (2)', and the new names among them."""
    times: Counter[str] = Counter()
    taken = set(names)
    result, new = [], []
    for name in names:
        times[name] += 1
        if times[name] > 1:
            while f"{name} ({times[name]})" in taken:
                times[name] += 1
            name = f"{name} ({times[name]})"
            new.append(name)
        result.append(name)
    return result, new


def find_column(names: Sequence[str], wanted: Any, role: str) -> str:
    """The column meant by a name (whatever its case, spaces and underscores), a position from 1, 'first' or 'last'."""

    def loose(name: Any) -> str:
        return re.sub(r"[ _-]", "", folded(name))

    text = as_name(wanted)
    if text in names:
        return text
    position = {"first": "1", "last": "-1"}.get(text.casefold(), text)
    if len(alike := [name for name in names if loose(name) == loose(text)]) == 1 and not re.fullmatch(r"-\d+", text):
        return alike[0]
    if re.fullmatch(r"-?\d+", position) and 0 < abs(int(position)) <= len(names):
        return names[int(position) - (int(position) > 0)]
    raise InputError(f"there is no column {text!r} to use as {role}; choose among {quoted(names, 15)}")


def _data_rows(cells: pd.DataFrame, headings: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Drop empty rows, repeats of the header, and totals or remarks under the table."""
    notes = []
    drop = np.zeros(len(cells), dtype=bool)
    if cells.empty:
        return cells, []
    last = cells.iloc[:, -1]
    suspects = np.flatnonzero(last.isna().to_numpy() | (last == headings[-1]).to_numpy(dtype=bool, na_value=False))
    rows = cells.iloc[suspects].fillna(np.nan)
    drop[suspects[rows.isna().all(axis=1).to_numpy()]] = True
    again = suspects[(rows.astype(object) == headings).all(axis=1).to_numpy()]
    if len(again):
        notes.append(f"Passed over {counted(len(again), 'repeat')} of the header.")
        drop[again] = True
    for at in np.flatnonzero(~drop)[:2:-1][:10]:
        row = cells.iloc[at].dropna()
        words = [place for place, cell in row.head(200).items() if read_number(str(cell)) is None]
        place = words[0] if len(words) == 1 else row.index[0]  # 'Average' may stand under the labels
        column, first = cells[place], row[place]
        remark = len(row) == 1 and cells.shape[1] > 1 + ("```" not in str(first))
        if not isinstance(first, str) or not (remark or _SUMMARY.match(first)) or (column == first).sum() > 1:
            break
        if not remark and not _SUMMARY.fullmatch(first.strip(" :")):
            break
        notes.append(f"Passed over a line under the table: {quoted([first])}.")
        drop[at] = True
    return (cells[~drop] if drop.any() else cells).reset_index(drop=True), notes


def _with_infinity(frame: pd.DataFrame) -> pd.Index:
    floats = frame.loc[:, [isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in frame.dtypes]]
    return floats.columns[np.isinf(floats).any().to_numpy(dtype=bool)]


def _is_index(values: pd.Series) -> bool:
    """A first column with no heading is an index, unless it holds fractions or a few values over and over."""
    whole = values.dtype.kind != "f" or not (values.dropna() % 1).any()
    return whole and values.nunique() >= len(values) / 3
