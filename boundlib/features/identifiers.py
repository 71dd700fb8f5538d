"""Columns that name the rows, or the patients behind them, and so would give the answer away."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boundlib.features.copies import equal_pairs

_ID = re.compile(r"(^|_)(id|uuid|unnamed|serial)(_?\d*)$|^(row_?)?(idx|index|row|no|nr|num|number|#|№)_?$")
_PERSON = re.compile(r"(patient|subject|participant|person|user|customer|writer|speaker|session)(_?(no|nr|number))?$")
_TIME = re.compile(r"time|date|stamp|epoch|^ts?$")
_CODE = re.compile(r"[!-~]*\d[!-~]*|\S+ \d+")
_FEWEST = 20


class Role(Enum):
    """What a column turned out to be, and the note that says so."""

    ID = "left out as an ID or row number: column {}. Name it in `keep` if it is a measurement."
    GROUP = "column {} seems to name who or what several rows come from, so it was left out, and used as the group."
    SHARED = "rows with the same text in column {} have the same class, so they were held out together."
    MAYBE_GROUP = "column {} was used as a feature. If it names patients or the like, give it as the group."
    LABEL = "left out as the label itself: column {}."
    TELLING = "column {} gives the label away exactly. Remove it if it is not known when predicting."

    @property
    def left_out(self) -> bool:
        return self in (Role.ID, Role.GROUP, Role.LABEL)


def are_codes(texts: pd.Index) -> bool:
    """Such as S-0042 or "case 17", as opposed to words."""
    return bool(np.mean([bool(_CODE.fullmatch(text)) for text in texts[:200]]) > 0.5)


def _words(name: Any) -> str:
    return re.sub(r"[^\w#№]+|(?<=[a-z])(?=I[dD]$)", "_", str(name).strip()).casefold()


def is_named_as_id(name: Any) -> bool:
    return bool(_ID.search(_words(name)) or _PERSON.search(_words(name)))


@dataclass(frozen=True, eq=False)
class Inspector:
    labels: np.ndarray
    label_name: Any = None
    keep: tuple[Any, ...] = ()

    @cached_property
    def chance_disagreement(self) -> float:
        """The chance that two rows differ in class."""
        return 1 - np.square(np.bincount(self.labels) / len(self.labels)).sum()

    @cached_property
    def _sorted_by_class(self) -> bool:
        changes = (np.diff(self.labels) != 0).sum()
        return changes <= max(0.15 * self.chance_disagreement * len(self.labels), self.labels.max())

    def disagreement(self, codes: np.ndarray) -> float:
        """The chance that two rows with one value differ in class."""
        return 1 - equal_pairs(codes * (self.labels.max() + 1) + self.labels) / max(equal_pairs(codes), 1)

    def fixes_the_class(self, codes: np.ndarray) -> bool:
        return self.disagreement(codes) < 0.1 * self.chance_disagreement

    def suspects(self, numbers: pd.DataFrame) -> np.ndarray:
        """Which of these numeric columns deserve a look at all their rows."""
        head = np.nan_to_num(numbers.iloc[:200].to_numpy(float, na_value=np.nan))
        ordered = np.abs(np.sign(np.diff(head, axis=0)).sum(0)) > 0.3 * len(head)
        return (head % 1 == 0).all(0) | ordered | np.array([*map(is_named_as_id, numbers.columns)], bool)

    def role(self, column: pd.Series, kind: str, alone: bool) -> Role | None:
        """`kind` is "number", "time" or "text". A source's only column is taken for an ID only by its name."""
        if column.name in self.keep or str(column.name) in self.keep:
            return None
        codes, distinct = pd.factorize(column, use_na_sentinel=False)  # in order of first appearance
        if len(distinct) == self.labels.max() + 1 and (codes == pd.factorize(self.labels)[0]).all():
            return Role.LABEL if isinstance(column.name, str) and column.name == self.label_name else Role.TELLING
        if len(distinct) < _FEWEST:
            return None
        words, sizes, named = _words(column.name), np.bincount(codes), is_named_as_id(column.name)
        if named or kind == "text":
            coded = named or are_codes(distinct)
            if 2 * (self.labels.max() + 1) < len(distinct) < 0.9 * len(codes) and self.fixes_the_class(codes):
                return Role.GROUP if coded else Role.SHARED
            if len(distinct) < 0.5 * len(codes):
                return Role.MAYBE_GROUP if named else None
            return Role.ID if coded else None
        once_each = len(distinct) > 0.9 * len(codes) or np.ptp(sizes) == 0  # or all copied alike
        numbers, timed = pd.Series(distinct).dropna().to_numpy(float), kind == "time" or bool(_TIME.search(words))
        return Role.ID if not alone and self._numbers_rows(numbers[np.isfinite(numbers)], once_each, timed) else None

    def _numbers_rows(self, numbers: np.ndarray, once_each: bool, timed: bool) -> bool:
        """A count; or, in a file sorted by class, whole numbers or times that follow the file's order."""
        steps, whole = np.diff(numbers), (numbers % 1 == 0).all()
        follows_file = len(steps) >= _FEWEST - 1 and abs((steps > 0).mean() - 0.5) > 0.4
        if follows_file and self._sorted_by_class:
            timed |= np.abs(numbers).min() > 1e9 or np.ptp(steps) < 1e-3 * abs(steps[0])
            return timed or (whole and once_each)
        return bool(whole and once_each and len(numbers) >= _FEWEST and np.ptp(numbers) < 1.5 * len(numbers))
