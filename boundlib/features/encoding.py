"""Any kind of source as a few tables of numbers, with the encoder that does the same to new objects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.dataset import Distances, Progress, Votes
from boundlib.data.frames import as_frame, is_sparse
from boundlib.data.pictures import as_pictures, is_pictures
from boundlib.data.votes import VoteShares
from boundlib.errors import InputError
from boundlib.features.columns import Columns
from boundlib.features.copies import row_codes, value_codes
from boundlib.features.embedding import Embedder
from boundlib.features.wide import SPARSE, Thinned, dense_columns
from boundlib.pictures.descriptors import fit_describer
from boundlib.workers import part_of

_LANDMARKS = 1200
_COORDINATES = 100


@dataclass(frozen=True, eq=False)
class Source:
    """A source as the user gave it, and as the models see it."""

    raw: Any
    tables: dict[str, Any]
    """Dense tables of float32, and perhaps a sparse one."""
    encoder: Callable[[Any], Any]
    same_units: bool = False

    def encode(self, raw: Any) -> dict[str, Any]:
        return _named(self.encoder(raw))

    @property
    def column_names(self) -> list[str]:
        """Of the dense tables, side by side."""
        names = list(self.encoder.dense_names) if isinstance(self.encoder, Columns) else []
        for title, table in self.tables.items():
            if title != SPARSE and (title or not names):
                names += [f"{title or 'column'} {number + 1}" for number in range(table.shape[1])]
        return names

    @property
    def left_out(self) -> list[Any]:
        """The names of the columns that the models do not see."""
        return list(self.encoder.names.delete(self.encoder.used)) if isinstance(self.encoder, Columns) else []

    def cells(self) -> np.ndarray:
        """A code for each row, shared by those that are equal, or within a hundredth of each column's spread."""
        table = dense(self.tables)
        sample = table[:: len(table) // 2000 + 1]
        lower, upper = np.quantile(sample, [0.25, 0.75], axis=0)
        step = np.where(upper > lower, upper - lower, 1e-6 * np.ptp(sample, axis=0) + 1e-12) / 100
        parts = [row_codes(table, step.astype(np.float32))]
        if SPARSE in self.tables:
            keys = np.random.default_rng(0).random(self.tables[SPARSE].shape[1])
            parts.append(value_codes(self.tables[SPARSE] @ keys))
        return row_codes(np.column_stack(parts))

    @property
    def fixed_features(self) -> bool:
        """Whether the models see text or pictures, and so only what some fixed features keep of them."""
        return is_pictures(self.raw) or (isinstance(self.encoder, Columns) and bool(self.encoder.prose))


def checked(source: Any, subject: str) -> tuple[Any, int]:
    """The source in a form that `take` and `encode` know, and its count of rows."""
    if isinstance(source, Votes | Distances):
        return source, np.shape(source.table if isinstance(source, Votes) else source.matrix)[0]
    if isinstance(source, str) or not hasattr(source, "__len__"):
        raise InputError(f"{subject} is a {type(source).__name__}; give an array or a DataFrame, or use boundlib.load")
    if is_pictures(source):
        return as_pictures(source), len(source)
    if isinstance(source, list | tuple) and len({np.shape(row) for row in source}) > 1:
        raise InputError(f"the rows of {subject} differ in length; give every row the same columns")
    table = source.tocsr() if is_sparse(source) else as_frame(source)
    if 0 in table.shape:
        raise InputError(f"{subject} is empty; it needs at least one row and one column")
    limits.ROWS.check(table.shape[0], subject)
    if not is_sparse(table):
        limits.COLUMNS.check(table.shape[1], subject)
        limits.CELLS.check(table.size, subject)
    return table, table.shape[0]


def take(source: Any, rows: np.ndarray) -> Any:
    if isinstance(source, Votes):
        return Votes(take(as_frame(source.table), rows), source.classes)
    if isinstance(source, Distances):
        return Distances(np.asarray(source.matrix)[np.ix_(rows, rows)])
    return source.iloc[rows] if isinstance(source, pd.DataFrame) else source[rows]


def is_table(source: Any) -> bool:
    """Whether it has columns that can be looked at one by one."""
    return isinstance(source, pd.DataFrame) or (is_sparse(source) and source.shape[1] <= dense_columns(source.shape[0]))


def encode_block(
    source: Any, subject: str, classes: Sequence[Any], embedder: Embedder | None, progress: Progress
) -> Source:
    """Pictures, votes, distances or a wide sparse matrix."""
    if is_pictures(source):
        describer, tables = fit_describer(source, part_of(progress, 0, 0.2 if embedder else 1))
        if embedder is None:
            return Source(source, tables, describer, same_units=True)
        embedder.progress = part_of(progress, 0.2, 1)
        tables["embedding"] = embedder.pictures(source)
        return Source(source, tables, partial(_describe_and_embed, describer, embedder), same_units=True)
    encoder: Callable[[Any], Any]
    if isinstance(source, Votes):
        encoder = VoteShares(tuple(classes), source.classes)
    elif isinstance(source, Distances):
        encoder = Coordinates.of(source, subject)
    elif np.isfinite(source.data).all():
        encoder = Thinned.of(source)
    else:
        raise InputError(f"{subject} is sparse and holds NaN or infinity; replace those entries by numbers")
    return Source(source, _named(encoder(source)), encoder, same_units=True)


def _describe_and_embed(describer: Callable, embedder: Embedder, source: Any) -> dict[str, np.ndarray]:
    return describer(source) | {"embedding": embedder.pictures(as_pictures(source))}


def _named(tables: Any) -> dict[str, Any]:
    return tables if isinstance(tables, dict) else {"": tables}


def side_by_side(tables: Sequence[np.ndarray]) -> np.ndarray:
    return tables[0] if len(tables) == 1 else np.hstack(tables)


def dense(tables: Mapping[str, Any]) -> np.ndarray:
    """All but the sparse table, side by side."""
    return side_by_side([table for name, table in tables.items() if name != SPARSE])


@dataclass(frozen=True)
class Coordinates:
    """Classical scaling: coordinates whose distances match those to some landmark objects."""

    landmarks: np.ndarray
    unit: float
    middle: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, source: Distances, subject: str) -> "Coordinates":
        matrix = np.asarray(source.matrix, float)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"the distances of {subject} have shape {matrix.shape}; the matrix must be square")
        if not matrix.min() >= 0 or matrix.max() == np.inf:
            raise InputError(f"the distances of {subject} must be finite and never negative, with no gaps")
        landmarks = np.sort(np.random.default_rng(0).permutation(len(matrix))[:_LANDMARKS])
        unit = float(matrix.mean()) or 1.0
        squares = np.square(matrix[np.ix_(landmarks, landmarks)] / unit)
        squares = (squares + squares.T) / 2
        middle = squares.mean(0)
        values, vectors = np.linalg.eigh((middle + middle[:, None] - squares - middle.mean()) / 2)
        count = np.clip((values > 1e-6 * values[-1]).sum(), 1, min(_COORDINATES, max(len(landmarks) // 4, 2)))
        return cls(landmarks, unit, middle, vectors[:, -count:] / np.sqrt(np.maximum(values[-count:], 1e-12)))

    def __call__(self, source: Any) -> np.ndarray:
        """From each object's distances to the study's objects."""
        matrix = np.asarray(source.matrix if isinstance(source, Distances) else source)
        return ((self.middle - np.square(matrix[:, self.landmarks] / self.unit)) @ self.axes / 2).astype(np.float32)
