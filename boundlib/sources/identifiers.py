"""Columns that name or number the rows. In a file sorted by class they would give the answer away."""

import re
from typing import Any

import numpy as np
import pandas as pd

_ID_NAME = re.compile(r"(^|[\W_])(id|idx|index|uuid|row|rownum|unnamed|serial)($|[\W_\d]+$)|^(no|nr|#|№)\.?$")
_FEWEST = 20


def _named_like_one(name: Any) -> bool:
    words = re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", str(name).strip()).casefold()
    return bool(_ID_NAME.search(words)) and not re.search(r"[a-z][\W_]+index$", words.replace("row", ""))


def numbering_columns(numbers: pd.DataFrame) -> list[int]:
    """The positions of whole-number columns that are IDs: by name, by following the file's order, or by counting."""
    head = numbers.iloc[:200].to_numpy(float, na_value=np.nan)
    whole = np.flatnonzero((np.nan_to_num(head) % 1 == 0).all(0))
    named = np.array([_named_like_one(numbers.columns[place]) for place in whole], bool)
    changing = (np.diff(head[:, whole], axis=0) != 0).sum(0) > 0.3 * len(head)
    found, counting = [], []
    for place, by_name in zip(whole[named | changing], named[named | changing], strict=True):
        codes, distinct = pd.factorize(numbers.iloc[:, place].dropna().to_numpy(float))  # in order of appearance
        if len(distinct) < _FEWEST:
            continue
        once_each = len(distinct) > 0.9 * len(codes) or np.ptp(np.bincount(codes)) == 0  # or all copied alike
        if by_name or (once_each and abs((np.diff(distinct) > 0).mean() - 0.5) > 0.4):
            found.append(place)
        elif once_each and np.ptp(distinct) < 3 * len(distinct):
            counting.append(place)
    return found + (counting if len(counting) == 1 < numbers.shape[1] else [])  # several such columns are ranks


def is_clock(column: pd.Series) -> bool:
    """A time stamp that follows the order of the file is a row number too."""
    return column.nunique() > max(_FEWEST, 0.9 * len(column)) and column.dropna().is_monotonic_increasing


def names_rows(name: Any, counts: pd.Series) -> bool:
    """For a text column with these counts of its values."""
    return len(counts) >= _FEWEST and (_named_like_one(name) or bool((counts <= 2).sum() > 0.9 * len(counts)))
