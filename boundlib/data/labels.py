"""Class labels as people type them, turned into one name for each class."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.frames import in_pandas
from boundlib.errors import InputError

_WHOLE = re.compile(r"\+?(-?)0*(\d+)(?:\.0*)?")
TYPOGRAPHY = str.maketrans("’‘“”–−", "''\"\"--")
_FEW_VALUES = 20


def quoted(names: Iterable[Any], most: int = 8, marks: bool = True) -> str:
    """A short list of users' names for a message: 'a', 'b' and 3 more."""
    texts = [str(name) for name in names]
    shown = ", ".join(
        map(repr if marks else str, (text if len(text) <= 60 else text[:59] + "…" for text in texts[:most]))
    )
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_name(value: Any) -> str:
    """A value as text, without stray spaces; the number 1.0 is '1'."""
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return " ".join(unicodedata.normalize("NFC", str(value)).replace("\0", "").split())


def canonical(value: Any) -> str:
    """What is left of a name when case, spaces, a full stop and the spelling of a whole number are ignored."""
    name = unicodedata.normalize("NFKC", as_name(value)).casefold().translate(TYPOGRAPHY)
    name = name[:-1] if name.endswith(".") and name[-2:-1].isalpha() else name
    whole = _WHOLE.fullmatch(name)
    return whole[1] + whole[2] if whole else name


def class_names(labels: Iterable[Any]) -> list[str]:
    """The distinct names among clean labels, with numbers in numeric order: '1', '2', '10'."""

    def order(name: str) -> tuple[float, list[Any], str]:
        parts = [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
        return float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else np.inf, parts, name

    return sorted({str(label) for label in set(labels) if label is not None}, key=order)


def match_classes(values: Any, classes: Sequence[Any]) -> np.ndarray:
    """The position of each value among `classes`, or -1. An exact match comes before a looser one."""
    codes, distinct = pd.factorize(_column(values, "the predictions"))
    exact = {as_name(name): position for position, name in enumerate(classes)}
    loose = {canonical(name): position for position, name in enumerate(classes)}
    return np.array([*(exact.get(as_name(value), loose.get(canonical(value), -1)) for value in distinct), -1])[codes]


def clean_labels(values: Any, name: str = "the label") -> tuple[np.ndarray, list[str]]:
    """Each row's class as text, or None where it has none, and notes on the spellings that were merged.

    Spellings that differ by case, by spaces or as 1 and 1.0 take the commonest among them.
    Measurements are refused: they have no classes.
    """
    codes, distinct = pd.factorize(_column(values, name))
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    _refuse_measurements(pd.Series(distinct), counts, name)
    limits.CLASSES.check(len(distinct) / 10, name)  # spare the work below where no merging could help
    names, merged = merge_spellings([as_name(value) for value in distinct], counts)
    limits.CLASSES.check(len(set(names)), name)
    note = f"In {name}, spellings that differ only by case or spaces were merged into {quoted(merged)}."
    return np.array([*(text or None for text in names), None], dtype=object)[codes], [note] if merged else []


def merge_spellings(names: Sequence[str], counts: np.ndarray) -> tuple[list[str], list[str]]:
    """Each name's commonest spelling, and the spellings that took others in."""
    keys = [canonical(name) for name in names]
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for key, name, count in zip(keys, names, counts, strict=True):
        rows[key][name] += count
    if _case_matters(rows):
        return list(names), []
    commonest = {key: max(sorted(spellings), key=spellings.__getitem__) for key, spellings in rows.items()}
    merged = sorted(commonest[key] for key, times in Counter(keys).items() if times > 1 and key)
    return [commonest[key] for key in keys], merged


def one_spelling(values: pd.Series) -> pd.Series:
    """Names of patients or items, with slips of case or spacing mended, so that they part no one's rows."""
    if values.dtype.kind != "O":
        return values
    counts = values.value_counts()
    return values.map(
        dict(zip(counts.index, merge_spellings(counts.index.tolist(), counts.to_numpy())[0], strict=True))
    )


def _column(values: Any, name: str) -> pd.Series:
    values = in_pandas(values)
    if not isinstance(values, pd.Series | pd.Categorical):
        values = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise InputError(f"{name} must be one column with a class for each row, not of shape {values.shape}")
    return pd.Series(values)


def _case_matters(rows: dict[str, Counter[str]]) -> bool:
    """True for genotypes (AA, Aa, aa), and for an alphabet with many of its letters common in both cases."""
    if len(rows) == 1:
        return all(len(key) == 2 and key[0] == key[1] for key in rows)
    letters = [sorted(spellings.values()) for key, spellings in rows.items() if len(key) == 1 and len(spellings) == 2]
    return sum(rarer * 3 > commoner for rarer, commoner in letters) > 10


def _refuse_measurements(distinct: pd.Series, counts: np.ndarray, name: str) -> None:
    """Fractions with many values are measurements. So are many whole numbers that thin out into rare ones."""
    numbers = pd.to_numeric(distinct.astype(object), errors="coerce").to_numpy(dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) < max(3, 0.9 * len(distinct)):
        return
    if (numbers % 1).any():
        measured = len(numbers) > min(_FEW_VALUES, counts.sum() / 2)
    else:
        numbered = numbers.min() in (0, 1) and np.ptp(numbers) < 1.1 * len(numbers)
        measured = len(numbers) > _FEW_VALUES and not numbered and float(np.mean(counts <= 2)) > 0.15
    if measured:
        raise InputError(
            f"{name} is continuous, with {len(numbers):,} different numbers from {numbers.min():g} to "
            f"{numbers.max():g}; choose a column of classes, or cut this one into a few named ranges"
        )
