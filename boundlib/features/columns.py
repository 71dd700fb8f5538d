"""A table as users have it, with text, gaps and IDs, turned into float32 columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from boundlib.data import limits
from boundlib.data.frames import as_frame
from boundlib.data.labels import counted, folded, quoted
from boundlib.data.typed import as_typed, typed_forms
from boundlib.errors import InputError
from boundlib.features.copies import value_codes
from boundlib.features.identifiers import Inspector, Role, are_codes, is_named_as_id
from boundlib.features.wide import Words

_MOST_FLAGS = 50
_CHUNK = 2_000_000  # cells


def _floats(frame: pd.DataFrame) -> np.ndarray:
    """Numbers, with NaN for gaps, infinities and stray words."""
    if not all(types.is_numeric_dtype(kind) for kind in set(frame.dtypes)):
        frame = pd.concat([_as_number(column) for _, column in frame.items()], axis=1)
    values = frame.to_numpy(float, na_value=np.nan)
    return values if np.isfinite(values).all() else np.where(np.isfinite(values), values, np.nan)


def _as_number(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "mM":
        return column.dt.as_unit("s").astype("int64").where(column.notna())
    return pd.to_numeric(column, errors="coerce")


@dataclass(frozen=True)
class Numbers:
    """Gaps take the median, and are flagged in a column of their own. Only times, and columns too large or too far
    from zero for float32, are rescaled."""

    places: np.ndarray
    fill: np.ndarray
    offset: np.ndarray
    scale: np.ndarray
    flagged: np.ndarray

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        count = len(self.places)
        table = np.empty((len(frame), count + len(self.flagged)), np.float32)
        for start in range(0, len(frame), step := _CHUNK // count + 1):
            values = _floats(frame.iloc[start : start + step, self.places])
            gaps = np.isnan(values)
            values = ((np.where(gaps, self.fill, values) - self.offset) / self.scale).clip(-1e15, 1e15)
            table[start : start + step, :count], table[start : start + step, count:] = values, gaps[:, self.flagged]
        return table


def _numbers(frame: pd.DataFrame, places: np.ndarray) -> tuple[Numbers, int]:
    """The encoder of those columns that vary, and the count of their gaps."""
    low, high, gaps = np.full(len(places), np.inf), np.full(len(places), -np.inf), np.zeros(len(places), int)
    for start in range(0, len(frame), step := _CHUNK // len(places) + 1):
        values = _floats(frame.iloc[start : start + step, places])
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        gaps += np.isnan(values).sum(0)
    varies = (high > low) | ((gaps > 0) & (gaps < len(frame)))
    places, low, high, gaps = places[varies], low[varies], high[varies], gaps[varies]
    sample = np.sort(np.vstack([_floats(frame.iloc[:: len(frame) // 5000 + 1, places]), low]), axis=0)
    places_in_sample = (np.isfinite(sample).sum(0) * np.array([[0.25], [0.5], [0.75]])).astype(int)
    lower, fill, upper = np.take_along_axis(sample, places_in_sample, 0)
    span = np.select([upper > lower, high > low], [upper - lower, high - low], 1)  # a wild value must not set the scale
    odd = (np.abs(fill) > 1000 * span) | (np.abs(np.log10(span)) > 9)
    odd |= np.array([kind.kind in "mM" for kind in frame.dtypes.iloc[places]], bool)
    return Numbers(places, fill, odd * fill, np.where(odd, span, 1), np.flatnonzero(gaps)), int(gaps.sum())


def _as_text(column: pd.Series) -> pd.Series:
    """With case and spaces ignored. A gap is the empty text."""
    codes, distinct = pd.factorize(column)
    return pd.Series(np.array([*map(folded, distinct), ""], object)[codes], name=column.name, dtype=object)


@dataclass(frozen=True)
class Levels:
    """A column of zeros and ones for each common value; where there are very many, also one that numbers them all.

    The numbers follow the alphabet. Numbers by frequency would tell which class was oversampled.
    """

    place: int
    levels: pd.Index
    flagged: np.ndarray
    numbered: bool

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        places = self.levels.get_indexer(_as_text(frame.iloc[:, self.place]))[:, None]
        return np.hstack([*[places] * self.numbered, places == self.flagged], dtype=np.float32, casting="unsafe")


@dataclass(frozen=True)
class Columns:
    """Encodes this table, and new rows like it."""

    names: pd.Index
    forms: dict[int, str]
    parts: tuple[Numbers | Levels | Words, ...]
    roles: dict[int, Role]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, frame: pd.DataFrame, subject: str, inspector: Inspector) -> "Columns":
        forms = typed_forms(frame)
        frame = as_typed(frame, forms)
        numeric = np.array([types.is_numeric_dtype(kind) for kind in frame.dtypes], bool)
        looked_at = ~numeric
        looked_at[numeric] = inspector.suspects(frame.loc[:, numeric])
        parts: list[Numbers | Levels | Words] = []
        roles = {}
        for place in np.flatnonzero(looked_at).tolist():
            column = frame.iloc[:, place]
            kind = (
                "time"
                if column.dtype.kind in "mM"
                else "number"
                if numeric[place] or _holds_numbers(column)
                else "text"
            )
            column = _as_text(column) if kind == "text" else _as_number(column)
            if role := inspector.role(column, kind, alone=frame.shape[1] == 1):
                roles[place] = role
            used = not (role and role.left_out)
            numeric[place] = used and kind != "text"
            parts += _text_encoders(frame, place, column.value_counts()) if used and kind == "text" else []
        gaps = 0
        if numeric.any():
            numbers, gaps = _numbers(frame, np.flatnonzero(numeric))
            parts[:0] = [numbers] if len(numbers.places) else []
        width = sum(len(part.flagged) for part in parts if isinstance(part, Levels)) + numeric.sum()
        limits.CELLS.check(width * len(frame), f"{subject}, with a column for each value of its text columns,")
        notes = [
            f"In {subject}, {role.value.format(quoted(frame.columns[places]))}"
            for role in Role
            if (places := [place for place in roles if roles[place] is role])
        ]
        if gaps:
            notes.append(
                f"In {subject}, {counted(gaps, 'gap')} took the column's median, flagged so that the models know."
            )
        if not parts:
            notes.append(f"No column of {subject} varies usefully, so it says nothing about the class.")
        return cls(frame.columns, forms, tuple(parts), roles, tuple(notes))

    @property
    def _left_out(self) -> list[int]:
        return [place for place, role in self.roles.items() if role.left_out]

    def group_codes(self, source: Any) -> list[np.ndarray]:
        """For each column that names rows or groups, the rows that share a value. A gap is shared with none."""
        places = [place for place, role in self.roles.items() if role in (Role.ID, Role.GROUP, Role.SHARED)]
        return [value_codes(source.iloc[:, place]) for place in places if isinstance(source, pd.DataFrame)]

    def __call__(self, source: Any) -> np.ndarray:
        frame = as_frame(source)
        if frame.columns.inferred_type == self.names.inferred_type == "string" and not self.names.equals(frame.columns):
            if not self.names.delete(self._left_out).isin(frame.columns).all():
                raise InputError(f"the columns must be {quoted(self.names)}, not {quoted(frame.columns)}")
            frame = frame.reindex(columns=self.names)
        if frame.shape[1] != len(self.names):
            raise InputError(f"there are {counted(frame.shape[1], 'column')} where the study had {len(self.names)}")
        frame = as_typed(frame, self.forms)
        tables = [table for part in self.parts if (table := part(frame)).shape[1]]
        return tables[0] if len(tables) == 1 else np.hstack(tables or [np.zeros((len(frame), 1), np.float32)])


def _holds_numbers(column: pd.Series) -> bool:
    """Numbers typed as text, perhaps with a word or two for gaps."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    distinct = pd.Series(column.iloc[:5000].dropna().unique())
    words = _as_number(distinct).isna().sum()
    return bool(len(distinct) and words <= min(0.15 * len(distinct), 3 + 0.01 * len(distinct)))


def _text_encoders(frame: pd.DataFrame, place: int, counts: pd.Series) -> list[Levels | Words]:
    """Values that mostly repeat are categories. Many values with spaces, or with few repeats, have words too."""
    levels = counts.index[counts > 1][: 1 if len(counts) == 2 else None]
    repeats = counts[counts > 1].sum() > 0.5 * len(frame)
    phrases = np.mean([" " in text for text in counts.index[:200]]) > 0.5 and not are_codes(counts.index)
    wordy = len(counts) > _MOST_FLAGS and (phrases or not repeats)
    encoders: list[Levels | Words] = [Words.of(frame, place)] if wordy else []
    if len(counts) > 1 and len(levels) and (repeats or not wordy):
        known = counts.index.sort_values()
        encoders.append(Levels(place, known, known.get_indexer(levels[:_MOST_FLAGS]), len(levels) > _MOST_FLAGS))
    return encoders


def groups_among(unused: pd.DataFrame, inspector: Inspector) -> list[np.ndarray]:
    """For each of these columns that names who or what several rows come from, the rows that share a value."""
    found = []
    for name, column in unused.items():
        if text := not types.is_numeric_dtype(column):
            column = _as_text(column)
        if (text or is_named_as_id(name)) and inspector.role(column, "text", alone=True) is Role.GROUP:
            found.append(value_codes(unused[name]))
    return found
