"""The one parser: a column of cells, from a file or a frame, as numbers, dates or text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from boundlib.data.dates import DATE, as_dates
from boundlib.data.labels import as_name
from boundlib.data.numbers import as_numbers, read_number

GAPS = frozenset({"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "\\n", "н/д", "#н/д"})
_UNTIDY = r"[^ -~]|^ | $|  "
_LONG = re.compile(r"\d{16,}")  # an ID that a float would round
_TRUTH = {"true": 1.0, "false": 0.0}
_VARIED = 5_000  # rows
_TRIAL = 200  # distinct cells that are tried before all are

Form = Callable[[pd.Index], np.ndarray]
"""Reads distinct texts as numbers or as dates."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values as features. Where reading changed them, `written` keeps them for use as labels or keys."""

    values: pd.Series
    kind: str
    written: pd.Series | None = None
    note: str = ""
    form: Form | None = None


def is_gap(cell: object) -> bool:
    """True for a cell that says nothing, whatever its column holds."""
    return str(cell).strip().casefold() in GAPS


def is_plain(dtype: Any) -> bool:
    """True for NumPy's numbers and booleans, which need no reading."""
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def read_column(cells: pd.Series, decimal: str = ".") -> Column:
    """Judge a column and read it. Each distinct cell is looked at once. What a user made categorical stays text."""
    if cells.dtype.kind == "M":
        return Column(cells.dt.tz_localize(None).dt.as_unit("us"), "dates")
    if cells.dtype.kind == "m":
        return Column(cells.dt.total_seconds(), "numbers", note="durations were read as seconds")
    if cells.dtype.kind in "biuf":
        numbers = pd.Series(cells.to_numpy(float, na_value=np.nan), cells.index)
        return Column(numbers, "numbers" if numbers.count() else "empty")
    codes, texts = distinct_texts(cells, decimal)
    if not len(texts):
        return Column(pd.Series(np.nan, cells.index), "empty")
    written = spread(texts, codes, cells)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column(written.astype("category"), "text")
    trial = texts[:: len(texts) // _TRIAL + 1].tolist()
    form: Form | None
    if len(texts) < _TRIAL and all(text.casefold() in _TRUTH for text in trial):
        values = spread(_truths(texts), codes, cells)
        return Column(values if values.hasnans else values.astype(bool), "numbers", written, form=_truths)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    if 2 * sum(bool(DATE.fullmatch(text)) for text in trial) > len(trial):
        kind = "dates"
        form, read, note = as_dates(texts, counts)
    elif 2 * sum(bool(read_number(text)) for text in trial) >= len(trial) and not any(map(_LONG.fullmatch, trial)):
        kind = "numbers"
        form, read, note = as_numbers(texts, counts, decimal)
    else:
        return Column(written, "text")
    return Column(spread(read, codes, cells), kind, written, note, form) if form else Column(written, "text", note=note)


def distinct_texts(cells: pd.Series, decimal: str = ".", keep_na: bool = False) -> tuple[np.ndarray, pd.Index]:
    """Each row's place among the texts, or -1 for a gap; and those texts, without stray spaces.

    Each text comes once, unless the column starts with no repeat: then it is quicker not to look for any.
    """
    varied = len(cells) > _VARIED and cells.iloc[:_VARIED].is_unique and not cells.hasnans
    codes, found = (np.arange(len(cells)), pd.Index(cells)) if varied else pd.factorize(cells)
    if found.inferred_type != "string" or pc.any(pc.match_substring_regex(pa.array(found), _UNTIDY)).as_py():
        names = [as_name(cell).replace(".", decimal) if isinstance(cell, float) else as_name(cell) for cell in found]
        places, found = pd.factorize(pd.Index(names, dtype=str))
        codes = np.append(places, -1)[codes]
    array = pa.array(found, pa.large_string())
    gaps = np.array(pc.utf8_length(array)) <= max(map(len, GAPS))
    gaps[gaps] = [is_gap(text) for text in array.filter(gaps).to_pylist()]
    if not gaps.any():
        return codes, found
    if keep_na or _are_codes(found[~gaps][:_TRIAL].tolist()):
        gaps &= found != "NA"
    return np.append(np.where(gaps, -1, np.cumsum(~gaps) - 1), -1)[codes], found[~gaps]


def spread(values: np.ndarray | pd.Index, codes: np.ndarray, like: pd.Series) -> pd.Series:
    """The value of each row's code, with a gap for -1."""
    array = pd.Series(values).array
    same = len(array) == len(codes) and np.array_equal(codes, np.arange(len(codes)))
    return pd.Series(array if same else array.take(codes, allow_fill=True), like.index, copy=False)


def _are_codes(texts: list[str]) -> bool:
    """True for codes such as EU and APAC, among which NA is one more: North America, or Namibia."""
    return 2 * sum(bool(re.fullmatch(r"(?!YES|NO$|TRUE|FALSE)[A-Z]{2,5}", text)) for text in texts) > len(texts)


def _truths(texts: pd.Index) -> np.ndarray:
    return np.array([_TRUTH.get(text.casefold(), np.nan) for text in texts], float)
