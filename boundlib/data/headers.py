"""Where a table starts in a sheet or a text file: titles above it, its header if it has one, a row of units."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlib.data.cells import is_gap
from boundlib.data.labels import as_name, canonical, counted, quoted
from boundlib.data.numbers import LIMIT_SIGNS, read_number
from boundlib.errors import InputError

Row = Sequence[str]
_PREAMBLE = 150
_ROWS_TRIED = 60
_COLUMNS_TRIED = 60


@dataclass(frozen=True)
class Layout:
    """The column names (None without a header), the position of the first row of data, and what was passed over."""

    names: list[str] | None
    start: int
    width: int
    notes: list[str]


def filled(row: Iterable[Any]) -> list[Any]:
    """The cells of a row that are not blank."""
    return [cell for cell in row if str(cell).strip()]


def find_layout(rows: Sequence[Row], header: bool | None = None) -> Layout:
    """Judge the layout from a table's first rows, none of them blank. `header` settles whether it has a header."""
    if not rows:
        raise InputError("it is empty")
    body = rows[len(rows) // 2 :][-_ROWS_TRIED:]
    width = max(Counter(map(len, body)).items(), key=lambda item: item[::-1])[0]
    tried = np.unique(np.linspace(0, width - 1, _COLUMNS_TRIED).astype(int))
    columns = {int(at): [row[at] for row in body if at < len(row) and not is_gap(row[at])] for at in tried}
    numeric = [at for at, cells in columns.items() if sum(bool(read_number(cell)) for cell in cells) > 0.8 * len(cells)]
    usual = float(np.median([len(filled(row)) for row in body]))

    def is_value(row: Row, at: int) -> bool:
        """A number, or a limit such as '<2' that other rows repeat, as they would not a heading."""
        cell = str(row[at])
        limit = cell.startswith(LIMIT_SIGNS) and sum(list(other[at : at + 1]) == [cell] for other in rows) > 1
        return limit or bool(read_number(cell))

    def words(row: Row) -> int:
        return sum(not is_gap(row[at]) and not is_value(row, at) for at in numeric if at < len(row))

    def is_full(row: Row) -> bool:
        corner = len(row) == 2 and not filled(row[:1])  # the header of an index and one column
        long = len(row) >= min(width - 1, max(3, width / 2))
        return long and (len(filled(row)) > usual / 2 or corner) and not _is_comment(row, width)

    def is_data(row: Row) -> bool:
        numbers = sum(is_value(row, at) for at in numeric if at < len(row))
        return is_full(row) and len(row) >= width and (numbers > words(row) or not numeric)

    def heads_an_index(at: int) -> bool:
        """A blank corner, then names: all that a header can show where the index is the only column of numbers."""
        row = rows[at]
        novel = all(row[-1] != other[-1] for other in rows[at + 1 :])
        return numeric == [0] and not filled(row[:1]) and len(filled(row)) == width - 1 and novel

    start = next((at for at, row in enumerate(rows[:_PREAMBLE]) if is_data(row)), min(1, len(rows) - 1))
    above = [at for at in range(start) if is_full(rows[at]) and (words(rows[at]) or not numeric or heads_an_index(at))]
    # Of two full rows the first is the header and the second its units, but a title easily fills a narrow table.
    top = min(above if width > 2 else above[::-1], key=lambda at: abs(len(filled(rows[at])) - width), default=start)
    if header is None:
        header = bool(above) or _names_columns(rows[top], rows[top + 1 :], columns, numeric, words(rows[top]))
    start = top + header
    notes = [_passed_over(rows[:top], "above the table")] if top else []
    if header and start + 1 < len(rows) and _is_units(rows[start], numeric, usual):
        notes.append(_passed_over(rows[start : start + 1], "under the header"))
        start += 1
    names = [as_name(cell).removeprefix("# ") for cell in rows[top]]
    return Layout(names[names[0] == "#" and len(names) > width :] if header else None, start, width, notes)


def _is_comment(row: Row, width: int) -> bool:
    """A line that starts with '#', unless it has a cell for each column: NumPy writes its header so."""
    first = str(row[0])
    return first.startswith("#" if width > 1 else "# ") and (
        width == 1 or len(row) - (first == "#" and len(row) > width) != width
    )


def _is_units(row: Row, numeric: list[int], usual: float) -> bool:
    """Words over most columns of numbers, no number there, and, if they are few, nothing over the others."""
    cells = [row[at] for at in numeric if at < len(row) and not is_gap(row[at])]
    wordy = len(cells) > len(numeric) / 2 and not any(map(read_number, cells))
    return wordy and (len(cells) > 2 or len(filled(row)) < usual)


def _passed_over(rows: Sequence[Row], where: str) -> str:
    lines = (" ".join(map(as_name, filled(row))) for row in rows)
    return f"Passed over {counted(len(rows), 'line')} {where}: {quoted(lines, 2)}."


def _names_columns(
    first: Row, rest: Sequence[Row], columns: dict[int, list[Any]], numeric: list[int], words: int
) -> bool:
    """Whether a first row is a header although few `words` in it, if any, stand over numbers.

    It is if it holds text that its column never repeats, beside numbers unlike the others in their
    columns; or numbers that count or rise where other rows' do not.
    """
    if not rest:
        return not any(map(read_number, first))
    novel = []
    for at in sorted(columns.keys() - set(numeric)):
        seen = Counter(canonical(row[at]) for row in rest if at < len(row))
        if at < len(first) and not is_gap(first[at]) and len(seen) <= 0.5 * len(rest) + 1:
            novel.append(canonical(first[at]) not in seen)
    if not numeric:
        return not novel or novel[-1] or sum(novel) * 2 > len(novel)
    if words:
        return any(novel) or 2 * words >= len(numeric) or (not novel and _steps(first, numeric, exact=False) >= 0.9)
    if not filled(first[:1]) and all(filled(row[:1]) for row in rest) and _steps(first, numeric[1:]) == 1:
        return True  # the blank corner over an index
    if len(numeric) == 1:
        return any(novel) and str(first[numeric[0]]) == "0"

    def unusual(test: Any) -> bool:
        return bool(test(first)) and sum(map(test, rest[:50])) <= len(rest[:50]) / 25

    def beyond(at: int) -> bool:
        number, *others = ((read_number(cell) or [np.nan])[0] for cell in [*first[at : at + 1], *columns[at]])
        return bool(number < np.nanmin(others) or number > np.nanmax(others))

    whole = unusual(lambda row: all(str(row[at]).strip().isdigit() for at in numeric if at < len(row)))
    rising = unusual(lambda row: _steps(row, numeric, exact=False) == 1)
    counting = unusual(lambda row: _steps(row, range(min(len(row), _COLUMNS_TRIED))) >= 0.8)
    if counting and (len(numeric) > 3 or whole or any(novel)):
        return True
    return (rising and len(numeric) > 9) or (any(novel) and (rising or all(map(beyond, numeric))))


def _steps(row: Row, columns: Sequence[int], exact: bool = True) -> float:
    """The share of steps from one number of the row to the next that go up (if `exact`, up by one)."""
    steps = np.diff([found[0] for at in columns if at < len(row) and (found := read_number(row[at]))])
    return float(np.mean(steps == 1 if exact else steps > 0)) if len(steps) else 1.0
