"""What the cells of one column mean: numbers however they are spelled, gaps, dates or text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.labels import as_name, counted, folded, merge_spellings, quoted
from boundlib.errors import InputError

GAPS = frozenset({"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "\\n", "н/д", "#н/д"})
_NO_NUMBER = re.compile(r"[-–—.]+|none|[-+]?inf(inity)?|#[\w/]+[!?]")  # gaps among numbers, but names among text
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_DIGITS = {
    point: re.compile(
        rf"([-+]?)([$€£¥₽]?) ?([1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{point}](\d*))?(e[-+]?\d+)?"
        r" ?([%‰$€£¥₽°]?[^\W\d]{0,6}(?:/[^\W\d]{1,3}\d?)?)"
    )
    for point, other in (".,", ",.")
}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4})([T ]\d\d?:.*)?"
)
_DURATION = re.compile(r"(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_CLOCK = "h:mm:ss"
_SCALES: tuple[dict[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237, "lbs": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048},
    {"ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l": 1},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, _CLOCK: 1},
)
_TRIAL = 200
_MANY = 20  # more different numbers than this are measurements


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values as features. Where reading changed them, `written` keeps them for use as labels or keys."""

    values: pd.Series
    kind: str
    written: pd.Series | None = None
    note: str = ""


def is_gap(cell: Any) -> bool:
    """True for a cell that says nothing, whatever its column holds."""
    return str(cell).strip().casefold() in GAPS


def read_number(cell: Any, decimal: str = ".") -> tuple[float, str] | None:
    """The number in a cell and the unit beside it: '1 234,5 kg' gives (1234.5, 'kg'). None if it holds none."""
    if not isinstance(cell, str):
        return (float(cell), "") if isinstance(cell, Real | Decimal) and not isinstance(cell, bool) else None
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip().casefold()
    if text[:1] + text[-1:] == "()" or text.endswith("-"):  # negative, as accountants write it
        text = "-" + text[:-1].lstrip("(")
    if clock := _DURATION.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), _CLOCK
    match = _DIGITS[decimal].fullmatch(text) or _DIGITS["," if decimal == "." else "."].fullmatch(text)
    if not match or not (match[3] or match[4]):
        return None
    sign, currency, whole, fraction, power, unit = match.groups("")
    return float(f"{sign}{re.sub(r'[^0-9]', '', whole)}.{fraction}0{power}"), currency + unit


def decimal_mark(columns: Iterable[Iterable[Any]], separator: str) -> str:
    """The decimal mark that a sample of columns shows. Only where the choice would reorder numbers is doubt refused.

    '1,25' and '1.234,5' show a comma. '1,250' shows nothing, and beside '950' it could be smaller or larger.
    """
    shown = {".": 0, ",": 0}
    doubtful = ""
    for column in columns:
        texts = {cell.strip() for cell in column if isinstance(cell, str)}
        has_whole = any(text.isdigit() and len(text) == 3 for text in texts)
        for text in texts:
            if grouped := _GROUPED.fullmatch(text):
                if has_whole and (grouped[1] == "," or separator == ";"):
                    doubtful = text
            elif (last := re.search(r"([.,])\d+\D*$", text)) and read_number(text):
                shown[last[1]] += 1 if text.count(last[1]) == 1 else -1
    if shown["."] != shown[","]:
        return max(shown, key=shown.__getitem__)
    if doubtful and separator != ",":
        raise InputError(
            f"{doubtful!r} could be a fraction or a number of thousands; "
            "say which mark is the decimal one with the option 'decimal'"
        )
    return "."


def read_column(cells: pd.Series, decimal: str = ".") -> Column:
    """Read a column that is not plain numbers already. Each distinct cell is looked at once."""
    if cells.dtype.kind == "M":
        return Column(cells, "dates", cells.astype(str).where(cells.notna()))
    if cells.dtype.kind == "m":
        return Column(cells.dt.total_seconds(), "numbers", note="durations were read as seconds")
    codes, found = pd.factorize(cells)
    distinct = np.asarray(found, dtype=object)
    gaps = np.array([is_gap(cell) for cell in distinct], dtype=bool)
    if sum(isinstance(cell, str) and len(cell) == 2 and cell.isupper() for cell in distinct) > 3:
        gaps &= distinct != "NA"  # one code among others: North America, Namibia
    if gaps.all():
        return Column(pd.Series(np.nan, index=cells.index), "empty")
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))

    def spread(values: Any, dtype: type) -> pd.Series:
        return pd.Series(np.append(np.where(gaps, np.nan, np.array(values, dtype)), np.nan)[codes], cells.index, dtype)

    names = [as_name(cell) for cell in distinct]
    trial = np.flatnonzero(~gaps)[:_TRIAL]
    if np.mean([bool(_DATE.fullmatch(names[at])) for at in trial]) > 0.9:
        return Column(spread(names, object), "dates")
    if any(read_number(distinct[at]) for at in trial):
        numbers, note = _as_numbers(distinct, counts, gaps, decimal)
        if numbers is not None:
            twins = pd.Series(numbers[numbers % 1 > 0]).duplicated().any() and len(distinct) < len(cells) / 2
            as_written = note or twins or any(re.fullmatch(r"0\d+", names[at]) for at in trial)
            return Column(spread(numbers, float), "numbers", spread(names, object) if as_written else None, note)
        if note:
            return Column(spread(names, object), "text", note=note)
    if len(distinct) > limits.CLASSES.most:
        return Column(spread(names, object), "text")
    merged, changed = merge_spellings(names, counts)
    if not changed:
        return Column(spread(names, object), "text")
    note = f"spellings that differ only by case or spaces were merged into {quoted(changed)}"
    return Column(spread(merged, object), "text", spread(names, object), note)


def _as_numbers(
    distinct: np.ndarray, counts: np.ndarray, gaps: np.ndarray, decimal: str
) -> tuple[np.ndarray | None, str]:
    """The cells as numbers in their commonest unit, or None if the column is text, and a note on what was lost.

    A few words among many different numbers are slips. Among a few numbers they are categories: 0, 1, 2, 3+.
    """
    read = [None if gap else read_number(cell, decimal) for cell, gap in zip(distinct, gaps, strict=True)]
    many = sum(map(bool, read)) > _MANY
    bounds = [at for at, cell in enumerate(distinct) if many and not read[at] and str(cell).lstrip()[:1] in "<>≤≥"]
    for at in bounds:
        read[at] = read_number(str(distinct[at]).lstrip(" <>≤≥="), decimal)
    units = pd.Series(counts).groupby(pd.Series([found[1] if found else None for found in read], dtype=object)).sum()
    unit = units.idxmax()
    scale = next((scale for scale in _SCALES if unit in scale), {unit: 1})
    factors = {"": 1.0} | {name: size / scale[unit] for name, size in scale.items()}
    numbers = np.array([found[0] * factors.get(found[1], np.nan) if found else np.nan for found in read])
    lost = ~np.isfinite(numbers) & ~gaps
    words = lost.copy()
    words[lost] = [not _NO_NUMBER.fullmatch(folded(cell)) for cell in distinct[lost]]
    if words.any() and (counts[words].sum() > 0.1 * counts[~gaps].sum() or np.isfinite(numbers).sum() < 5):
        odd = f"cells such as {quoted(distinct[words], 2)} made categories of the numbers; write them all in one unit"
        return None, odd if many and units.sum() > counts[~gaps].sum() / 2 else ""
    notes = [f"the unit {unit!r} was taken off the numbers"] if unit else []
    notes = ["times were read as seconds"] if unit == _CLOCK else notes
    if others := [name for name in units.index if name in scale and name != unit]:
        notes.append(f"those in {quoted(others)} were converted")
    if bounds := [at for at in bounds if not lost[at] and not gaps[at]]:
        notes.append(f"limits such as {quoted(distinct[bounds], 2)} were read as the limit itself")
    if lost.any():
        notes.append(f"{counted(counts[lost].sum(), 'cell')} with no number became gaps ({quoted(distinct[lost], 3)})")
    return np.where(lost, np.nan, numbers), ", and ".join(notes)
