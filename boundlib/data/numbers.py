"""Numbers as people type them: with decimal commas, groups of thousands, units, or as times on a clock."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundlib.data.labels import canonical, counted, quoted
from boundlib.errors import InputError, Option

_NO_NUMBER = re.compile(r"[-–—.]+|none|[-+]?inf(inity)?|#[\w/]+[!?]")  # gaps among numbers, but names among text
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_TIMES = {"k": 3, "K": 3, "M": 6, "B": 9, " k": 3, "bn": 9, " bn": 9, " thousand": 3, " million": 6, " billion": 9}
_DIGITS = {
    point: re.compile(
        rf"([-+]?)([$€£¥₽]?) ?([1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{point}](\d*))?(?:[eE]([-+]?\d+))?"
        rf"(?:({'|'.join(_TIMES)})\b)? ?([%‰$€£¥₽°]?[^\W\d]{{0,6}}(?:/[^\W\d]{{1,3}}\d?)?)"
    )
    for point, other in (".,", ",.")
}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_DURATION = re.compile(r"(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_CLOCK = "h:mm:ss"
_SCALES: tuple[dict[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237, "lbs": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048},
    {"ml": 1e-3, "cl": 1e-2, "dl": 0.1, "l": 1},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, _CLOCK: 1},
    *({sign: 1.0} for sign in "%$€£¥₽"),
)
LIMIT_SIGNS = ("<", ">", "≤", "≥")
_SAMPLE = 300  # rows, and columns, that show the decimal mark
_MANY = 20  # more different numbers than this are measurements
_FEWEST = 5  # beside fewer different numbers than this, a word is a category: 0, 1, 2, 3+
_SIZE = 10  # numbers within this factor of each other are of one size
_SLIPS = 0.1  # the largest share of cells that may be words in a column of numbers

Reading = tuple[float, str] | None


def read_number(cell: str, decimal: str = ".") -> Reading:
    """The number in a cell and the unit beside it: '1 234,5 kg' gives (1234.5, 'kg'). None if it holds none."""
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip()
    if text[:1] + text[-1:] == "()" or text.endswith("-"):  # negative, as accountants write it
        text = "-" + text[:-1].lstrip("(")
    if clock := _DURATION.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), _CLOCK
    match = _DIGITS[decimal].fullmatch(text) or _DIGITS["," if decimal == "." else "."].fullmatch(text)
    if not match or not (match[3] or match[4]):
        return None
    sign, currency, whole, fraction, power, times, unit = match.groups("")
    exponent = int(power or 0) + _TIMES.get(times, 0)
    return float(f"{sign}{re.sub(r'[^0-9]', '', whole)}.{fraction}0e{exponent}"), currency + unit.casefold()


def has_fractions(values: pd.Series | np.ndarray) -> bool:
    """True where there is a number that is not whole."""
    numbers = np.asarray(values)
    return numbers.dtype.kind == "f" and bool((numbers != np.round(numbers))[~np.isnan(numbers)].any())


def decimal_mark(frame: pd.DataFrame, separator: str = "") -> str:
    """The decimal mark that a table's first rows show. Only where the choice would reorder numbers is doubt refused.

    '1,25' and '1.234,5' show a comma. '1,250' shows nothing, and beside '950' it could be smaller or larger.
    """
    shown = {".": 0, ",": 0}
    doubtful = ""
    head = frame.iloc[:_SAMPLE, np.flatnonzero([dtype.kind == "O" for dtype in frame.dtypes])[:_SAMPLE]]
    samples = [(name, {cell.strip() for cell in cells if isinstance(cell, str)}) for name, cells in head.items()]
    for name, texts in samples if separator == ";" or any("," in "".join(texts) for _, texts in samples) else ():
        has_whole = any(text.isdigit() and len(text) == 3 for text in texts)
        for text in sorted(texts):
            if grouped := _GROUPED.fullmatch(text):
                if has_whole and (grouped[1] == "," or separator == ";"):
                    doubtful = f"{text!r} in column {name!r}"
            elif (last := re.search(r"([.,])\d+\D*$", text)) and read_number(text):
                shown[last[1]] += 1 if text.count(last[1]) == 1 else -1
    if shown["."] == shown[","] and doubtful and separator != ",":
        raise InputError(
            f"{doubtful} could be a fraction or a number of thousands; say which mark is the decimal one with ",
            Option("decimal"),
            " when the table is loaded",
        )
    return max(shown, key=shown.__getitem__)


@dataclass(frozen=True)
class Numbers:
    """Reads texts as numbers in one unit. `factors` converts each unit that it knows; the rest become gaps."""

    decimal: str
    factors: dict[str, float]

    def __call__(self, texts: pd.Index) -> np.ndarray:
        return self.converted([read_number(text.lstrip("<>≤≥= "), self.decimal) for text in texts])

    def converted(self, read: list[Reading]) -> np.ndarray:
        numbers = np.array([found[0] * self.factors.get(found[1], np.nan) if found else np.nan for found in read])
        return np.where(np.isfinite(numbers), numbers, np.nan)


def as_numbers(texts: pd.Index, counts: np.ndarray, decimal: str) -> tuple[Numbers | None, np.ndarray, str]:
    """How a column's distinct texts are read as numbers (None if they are not), the numbers, and what was changed."""
    read = [read_number(text, decimal) for text in texts.tolist()]
    many = sum(map(bool, read)) > _MANY
    bounds = [at for at, text in enumerate(texts.tolist()) if many and text.startswith(LIMIT_SIGNS)]
    for at in bounds:
        read[at] = read_number(texts[at].lstrip("<>≤≥= "), decimal)
    units: Counter[str] = Counter()
    for found, count in zip(read, counts, strict=True):
        if found:
            units[found[1]] += count
    unit, factors = _unit(units, read)
    form = Numbers(decimal, factors)
    numbers = form.converted(read)
    lost = np.isnan(numbers)
    words = [at for at in np.flatnonzero(lost) if not _NO_NUMBER.fullmatch(canonical(texts[at]))]
    if words and (counts[words].sum() > _SLIPS * counts.sum() or (~lost).sum() < _FEWEST):
        odd = f"cells such as {quoted(texts[words], 2)} made categories of the numbers; write them all in one unit"
        return None, numbers, odd if many and units.total() > counts.sum() / 2 else ""
    notes = []
    if unit:
        notes.append("times were read as seconds" if unit == _CLOCK else f"the unit {unit!r} was taken off the numbers")
    if others := [name for name in units if name in factors and name not in ("", unit)]:
        notes.append(f"those in {quoted(others)} were converted")
    if bounds := [at for at in bounds if not lost[at]]:
        notes.append(f"limits such as {quoted(texts[bounds], 2)} were read as the limit itself")
    if lost.any():
        notes.append(f"{counted(counts[lost].sum(), 'cell')} with no number became gaps ({quoted(texts[lost], 3)})")
    return form, numbers, ", and ".join(notes)


def _unit(units: Counter[str], read: list[Reading]) -> tuple[str, dict[str, float]]:
    """The commonest unit, and the factor to it from each of its kind.

    Bare numbers beside it are in that unit too, unless they are of another size, as 0.45 is beside 45 %.
    """
    ranked = sorted(units, key=lambda name: (-units[name], name))
    known = [name for name in ranked if any(name in scale for scale in _SCALES)]
    unit = ranked[0] or next(iter(known), "")
    scale = next((scale for scale in _SCALES if unit in scale), {unit: 1})
    factors = {name: size / scale[unit] for name, size in scale.items()}
    bare, marked = ([abs(found[0]) for found in read if found and found[1] == name] for name in ("", unit))
    if not unit or not any(bare) or np.median(marked) / _SIZE < np.median(bare) < np.median(marked) * _SIZE:
        return unit, factors | {"": 1.0}
    return (unit, factors) if ranked[0] else ("", {"": 1.0})
