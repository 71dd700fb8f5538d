"""Any kind of source as a few tables of numbers, with the encoder that does the same to new objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from boundlib.features.identifiers import Inspector
from boundlib.features.wide import Thinned, dense_columns

_LANDMARKS = 1200
_COORDINATES = 100


@dataclass(frozen=True, eq=False)
class Source:
    """A source as the user gave it, and as the models see it."""

    raw: Any
    tables: dict[str, np.ndarray]
    """One table, named "", for all but pictures."""
    encoder: Callable[[Any], Any]
    same_units: bool = False
    notes: tuple[str, ...] = ()

    def encode(self, raw: Any) -> dict[str, np.ndarray]:
        tables = self.encoder(raw)
        return tables if isinstance(tables, dict) else {"": tables}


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


def encode(source: Any, subject: str, classes: Sequence[Any], inspector: Inspector, progress: Progress) -> Source:
    if is_pictures(source):
        from boundlib.pictures.descriptors import fit_describer

        describer, tables = fit_describer(source, progress)
        return Source(source, tables, describer, same_units=True)
    encoder: Callable[[Any], np.ndarray]
    notes: tuple[str, ...] = ()
    if isinstance(source, Votes):
        encoder = VoteShares(tuple(classes), source.classes)
    elif isinstance(source, Distances):
        encoder = Coordinates.of(source, subject)
    elif is_sparse(source) and source.shape[1] > (most := dense_columns(source.shape[0])):
        if not np.isfinite(source.data).all():
            raise InputError(f"{subject} is sparse and holds NaN or infinity; replace those entries by numbers")
        encoder = Thinned.of(source, most)
        notes = (f"Of {subject}, the {most:,} busiest columns and the leading components of the whole were used.",)
    else:
        encoder = Columns.of(as_frame(source), subject, inspector)
        notes = encoder.notes
    same_units = isinstance(source, Votes | Distances) or is_sparse(source)
    return Source(source, {"": encoder(source)}, encoder, same_units, notes)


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
