"""Sparse matrices and free text: too many columns to fill in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

_DENSE_CELLS = 50_000_000


@dataclass(frozen=True)
class Thinned:
    """A sparse matrix too wide to fill in: its busiest columns, and the leading components of the whole."""

    busiest: np.ndarray
    components: Any

    @classmethod
    def of(cls, matrix: Any, most: int) -> "Thinned":
        """Copied rows count once: else the busiest columns would tell which class was oversampled."""
        keys = matrix @ np.random.default_rng(0).random(matrix.shape[1])
        matrix = matrix[np.sort(np.unique(keys, return_index=True)[1])]
        busiest = np.sort(np.argsort(-np.asarray((matrix != 0).sum(0)).ravel(), kind="stable")[:most])
        rest = len(busiest) < matrix.shape[1] and matrix.shape[0] > 1
        return cls(busiest, TruncatedSVD(min(100, min(matrix.shape) - 1), random_state=0).fit(matrix) if rest else None)

    def __call__(self, matrix: Any) -> np.ndarray:
        rest = [self.components.transform(matrix)] if self.components else []
        return np.hstack([matrix.tocsr()[:, self.busiest].toarray(), *rest], dtype=np.float32)


def dense_columns(rows: int) -> int:
    """How many columns of a sparse matrix are filled in."""
    return max(min(3000, _DENSE_CELLS // rows), 50)


@dataclass(frozen=True)
class Words:
    """Free text, as the weights of its words."""

    place: int
    vectoriser: Any
    thinned: Thinned

    @classmethod
    def of(cls, frame: pd.DataFrame, place: int) -> "Words":
        texts = _texts(frame, place).drop_duplicates()
        spaced = texts.str.contains(" ").sum() > 0.5 * (texts != "").sum()  # else names, or a script with no spaces
        tokens = {"token_pattern": r"\w+|[^\w\s]"} if spaced else {"analyzer": "char", "ngram_range": (1, 3)}
        vectoriser = TfidfVectorizer(sublinear_tf=True, max_features=20_000, **tokens)
        weights = vectoriser.fit_transform(texts)
        return cls(place, vectoriser, Thinned.of(weights, min(500, dense_columns(len(frame)))))

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        return self.thinned(self.vectoriser.transform(_texts(frame, self.place)))


def _texts(frame: pd.DataFrame, place: int) -> pd.Series:
    return frame.iloc[:, place].astype("string").fillna("")
