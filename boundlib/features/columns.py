"""Typed columns, with their text, dates and gaps, as tables of numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from boundlib.data import limits
from boundlib.data.frames import as_frame
from boundlib.data.labels import counted, quoted
from boundlib.data.typed import Typing
from boundlib.errors import InputError
from boundlib.features.embedding import Embedder
from boundlib.features.wide import SPARSE, Codes, Words, coded_texts, texts_of

_FEW_VALUES = 32
_FLAGS_OF_MANY = 10
_CHUNK = 2_000_000  # cells


def as_numbers(typed: pd.DataFrame) -> np.ndarray:
    """Dates as seconds, and text as its place in the alphabet. Gaps and infinities are NaN."""
    if any(kind.kind in "OmM" for kind in set(typed.dtypes)):
        values = np.column_stack([_as_number(column) for _, column in typed.items()])
    else:
        values = typed.to_numpy(float)
    return values if np.isfinite(values).all() else np.where(np.isfinite(values), values, np.nan)


def _as_number(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "O":
        return np.where(column.array.codes < 0, np.nan, column.array.codes)
    if column.dtype.kind in "mM":
        return np.where(column.isna(), np.nan, column.dt.as_unit("s").to_numpy().view(np.int64))
    return column.to_numpy(float)


@dataclass(frozen=True)
class Numbers:
    """Gaps take the median, and are flagged in a column of their own. Only times, and columns too large or too far
    from zero for float32, are rescaled."""

    places: np.ndarray
    fill: np.ndarray
    offset: np.ndarray
    scale: np.ndarray
    flagged: np.ndarray
    names: list[str]
    gaps: int

    @classmethod
    def of(cls, typed: pd.DataFrame, places: np.ndarray) -> "Numbers":
        """The encoder of those among these columns that vary."""
        low = np.full(len(places), np.inf)
        high = -low
        gaps = np.zeros(len(places), int)
        for start in range(0, len(typed), step := _CHUNK // len(places) + 1):
            values = as_numbers(typed.iloc[start : start + step, places])
            low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
            gaps += np.isnan(values).sum(0)
        varies = (high > low) | ((gaps > 0) & (gaps < len(typed)))
        places, low, high, gaps = places[varies], low[varies], high[varies], gaps[varies]
        sample = np.sort(np.vstack([as_numbers(typed.iloc[:: len(typed) // 5000 + 1, places]), low]), axis=0)
        quartiles = (np.isfinite(sample).sum(0) * np.array([[0.25], [0.5], [0.75]])).astype(int)
        lower, fill, upper = np.take_along_axis(sample, quartiles, 0)
        span = np.select([upper > lower, high > low], [upper - lower, high - low], 1)  # not set by a wild value
        odd = (np.abs(fill) > 1000 * span) | (np.abs(np.log10(span)) > 9)
        odd |= np.array([kind.kind in "mM" for kind in typed.dtypes.iloc[places]], bool)
        names = [*map(str, typed.columns[places]), *(f"{name} is missing" for name in typed.columns[places[gaps > 0]])]
        return cls(places, fill, odd * fill, np.where(odd, span, 1), np.flatnonzero(gaps), names, int(gaps.sum()))

    def __call__(self, typed: pd.DataFrame) -> np.ndarray:
        count = len(self.places)
        table = np.empty((len(typed), len(self.names)), np.float32)
        for start in range(0, len(typed), step := _CHUNK // count + 1):
            values = as_numbers(typed.iloc[start : start + step, self.places])
            gaps = np.isnan(values)
            values = (np.where(gaps, self.fill, values) - self.offset) / self.scale
            table[start : start + step, :count] = values.clip(-1e15, 1e15)
            table[start : start + step, count:] = gaps[:, self.flagged]
        return table


@dataclass(frozen=True)
class Clock:
    """A date's hour, weekday and month. A gap is −1."""

    place: int
    names: list[str]

    def __call__(self, typed: pd.DataFrame) -> np.ndarray:
        when = typed.iloc[:, self.place].dt
        parts = np.column_stack([when.hour + when.minute / 60, when.day_of_week, when.month])
        return np.nan_to_num(parts, nan=-1).astype(np.float32)


@dataclass(frozen=True)
class Levels:
    """A column of zeros and ones for each common value; of very many values, also one that numbers them all.

    The numbers follow the alphabet. Numbers by frequency would tell which class was oversampled.
    """

    place: int
    known: pd.Index
    flagged: np.ndarray
    names: list[str]

    @classmethod
    def of(cls, place: int, name: Any, counts: pd.Series) -> "Levels":
        known = counts.index.sort_values()
        many = len(counts) > _FEW_VALUES
        common = counts.index[counts > 1][: 1 if len(counts) == 2 else _FLAGS_OF_MANY if many else None]
        names = [f"{name} is {value or 'missing'}" for value in common]
        if many:
            names.append(str(name))
        return cls(place, known, known.get_indexer(common), names)

    def __call__(self, typed: pd.DataFrame) -> np.ndarray:
        codes, texts = coded_texts(typed, self.place)
        places = self.known.get_indexer(texts)[codes, None]
        return np.hstack([places == self.flagged, places], dtype=np.float32, casting="unsafe")[:, : len(self.names)]


@dataclass(frozen=True)
class Columns:
    """Encodes a table, and new rows like it: into one dense table, and perhaps a sparse one and embeddings."""

    names: pd.Index
    typing: Typing
    used: np.ndarray
    parts: tuple[Numbers | Clock | Levels | Words, ...]
    codes: Codes | None
    embedder: Embedder | None

    @classmethod
    def of(
        cls, typed: pd.DataFrame, typing: Typing, without: Collection[int], embedder: Embedder | None, subject: str
    ) -> "Columns":
        used = np.setdiff1d(np.arange(typed.shape[1]), list(without))
        kinds = np.array([kind.kind for kind in typed.dtypes])[used]
        parts: list[Numbers | Clock | Levels | Words] = []
        if (kinds != "O").any():
            parts.append(Numbers.of(typed, used[kinds != "O"]))
        for place in used[kinds == "M"]:
            parts.append(Clock(place, [f"{typed.columns[place]} {part}" for part in ("hour", "weekday", "month")]))
        for place in used[kinds == "O"]:
            parts += _text_encoders(typed, place)
        parts = [part for part in parts if part.names]
        limits.CELLS.check(sum(len(part.names) for part in parts) * len(typed), f"{subject}, once it is encoded,")
        categories = [part.place for part in parts if isinstance(part, Levels)]
        codes = Codes.of(typed, categories, used[np.isin(kinds, list("iuf"))])
        return cls(typed.columns, typing, used, tuple(parts), codes, embedder)

    @property
    def dense_names(self) -> list[str]:
        return [name for part in self.parts for name in part.names] or ["constant"]

    @property
    def prose(self) -> list[int]:
        """The places of the columns of free text."""
        return [part.place for part in self.parts if isinstance(part, Words) and part.prose]

    def notes(self, subject: str) -> Sequence[str]:
        if not self.parts:
            return [f"No column of {subject} varies usefully, so it says nothing about the class."]
        if gaps := sum(part.gaps for part in self.parts if isinstance(part, Numbers)):
            return [f"In {subject}, {counted(gaps, 'gap')} took the column's median, flagged so that the models know."]
        return []

    def tables(self, typed: pd.DataFrame) -> dict[str, Any]:
        dense = []
        wide = [self.codes(typed)] if self.codes else []
        for part in self.parts:
            if isinstance(part, Words):
                wide.append(part.weights(typed))
                dense.append(part.components(wide[-1]))
            else:
                dense.append(part(typed))
        tables = {"": dense[0] if len(dense) == 1 else np.hstack(dense or [np.zeros((len(typed), 1), np.float32)])}
        if wide:
            tables[SPARSE] = sparse.hstack(wide, "csr", np.float32)
        if self.embedder and self.prose:
            tables["embedding"] = np.hstack([self.embedder.texts(texts_of(typed, place)) for place in self.prose])
        return tables

    def __call__(self, source: Any) -> dict[str, Any]:
        frame = as_frame(source)
        if frame.columns.inferred_type == self.names.inferred_type == "string" and not self.names.equals(frame.columns):
            if not self.names[self.used].isin(frame.columns).all():
                raise InputError(f"the columns must be {quoted(self.names)}, not {quoted(frame.columns)}")
            frame = frame.reindex(columns=self.names)
        if frame.shape[1] != len(self.names):
            raise InputError(
                f"the study had {counted(len(self.names), 'column')}, and these rows have {frame.shape[1]:,}; "
                "give even a single row as a table"
            )
        return self.tables(self.typing(frame.set_axis(self.names, axis=1)))


def _text_encoders(typed: pd.DataFrame, place: int) -> list[Levels | Words]:
    """Values that mostly repeat are categories. Many values with spaces, or with few repeats, have words too."""
    codes, texts = coded_texts(typed, place)
    sizes = np.bincount(codes)
    common = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    counts = pd.Series(sizes[common], pd.Index(texts[common], object))
    repeats = sizes[sizes > 1].sum() > 0.5 * len(typed)
    wordy = len(counts) > _FEW_VALUES and (not repeats or Words.are_prose(counts.index))
    encoders: list[Levels | Words] = [Words.of(typed, place)] if wordy else []
    if len(counts) > 1 and (repeats or not wordy):
        encoders.append(Levels.of(place, typed.columns[place], counts))
    return encoders
