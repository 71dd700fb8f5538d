"""Free text, many-valued categories and sparse matrices: too many columns to fill in."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

SPARSE = "sparse"
"""The name of a source's sparse table."""
_BUCKETS = 2**20
_DENSE_CELLS = 50_000_000
_SPARSE_CELLS = 30_000_000
_MOST_GRAMS = 100_000
_FITTED_ROWS = 20_000
_MANY_VALUES = 24
_MANY_NUMBERS = 100  # trees tell fewer apart by themselves
_MOST_CODES = 12
_LONGEST_TEXT = 5000


def coded_texts(typed: pd.DataFrame, place: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the distinct texts, and those. A gap is the empty text."""
    column = typed.iloc[:, place].array
    return column.codes.astype(int) + 1, np.append("", column.categories.to_numpy(object))


def texts_of(typed: pd.DataFrame, place: int) -> pd.Series:
    codes, texts = coded_texts(typed, place)
    return pd.Series(texts[codes], dtype=object)


def _leading_axes(matrix: sparse.csr_array, count: int) -> np.ndarray:
    """[column, axis]."""
    return randomized_svd(matrix[:_FITTED_ROWS], count, n_iter=2, random_state=0)[2].T.astype(np.float32)


def _grams(texts: pd.Series) -> list[sparse.csr_array]:
    """Counts of words and their pairs; and of runs of letters, which are found once for each distinct word."""
    texts = "^ " + texts.str[:_LONGEST_TEXT]
    options = {"n_features": _BUCKETS, "alternate_sign": False, "norm": None, "dtype": np.float32}
    words = HashingVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **options).transform(texts)
    counter = CountVectorizer(token_pattern=r"\S+", dtype=np.float32)
    tokens = counter.fit_transform(texts)
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(1, 5), **options)
    return [words, tokens @ letters.transform(counter.get_feature_names_out())]


@dataclass(frozen=True)
class Words:
    """Text as the tf–idf weights of its word and character n-grams, and as their leading components."""

    place: int
    prose: bool
    blocks: list[tuple[np.ndarray, TfidfTransformer]]
    axes: np.ndarray
    names: list[str]

    @staticmethod
    def are_prose(texts: pd.Index | pd.Series) -> bool:
        """Several words, or a script with no spaces; as opposed to codes such as S-0042 or "case 17"."""
        return bool(
            pd.Series(texts[:200], dtype=object).str.contains(r"[^\W\d]\S*\s+\S*[^\W\d]|[\u0e00-\ud7ff]{4}").mean()
            > 0.5
        )

    @classmethod
    def of(cls, typed: pd.DataFrame, place: int) -> "Words":
        """Copied rows count once: else the weights would tell which class was oversampled."""
        texts = texts_of(typed, place).drop_duplicates()
        texts = texts.iloc[:: len(texts) // _FITTED_ROWS + 1]
        blocks = []
        weights = []
        for counts in _grams(texts):
            rows = np.bincount(counts.indices)
            common = np.flatnonzero(rows > 1)
            common = np.sort(common[np.argsort(-rows[common], kind="stable")[:_MOST_GRAMS]])
            blocks.append((common, TfidfTransformer(sublinear_tf=True)))
            weights.append(blocks[-1][1].fit_transform(counts[:, common]))
        axes = _leading_axes(sparse.hstack(weights, "csr"), 32)
        names = [f"{typed.columns[place]} topic {number + 1}" for number in range(axes.shape[1])]
        return cls(place, cls.are_prose(texts), blocks, axes, names)

    def weights(self, typed: pd.DataFrame) -> sparse.csr_array:
        pairs = zip(_grams(texts_of(typed, self.place)), self.blocks, strict=True)
        return sparse.hstack([weigher.transform(counts[:, common]) for counts, (common, weigher) in pairs], "csr")

    def components(self, weights: sparse.csr_array) -> np.ndarray:
        return (weights @ self.axes).astype(np.float32)


@dataclass(frozen=True)
class Codes:
    """A sparse column for each value of some columns, and for each pair of values."""

    places: list[int]
    terms: list[tuple[int, int]]

    @classmethod
    def of(cls, typed: pd.DataFrame, categories: Sequence[int], numeric: np.ndarray) -> "Codes | None":
        """For categories and repeating whole numbers, if any has more values than dense columns can tell apart."""
        sample = typed.iloc[:: len(typed) // _FITTED_ROWS + 1]
        whole = (np.nan_to_num(sample.iloc[:200, numeric].to_numpy(float)) % 1 == 0).all(0)
        values = {place: sample.iloc[:, place].nunique() for place in [*categories, *numeric[whole][:100]]}
        places = [place for place in values if 1 < values[place] < 0.9 * len(sample)]
        places = sorted(places, key=lambda place: -values[place])[:_MOST_CODES]
        if all(values[place] <= (_MANY_VALUES if place in categories else _MANY_NUMBERS) for place in places):
            return None
        singles = [(number, number) for number in range(len(places))]
        pairs = list(itertools.combinations(range(len(places)), 2))[::-1]
        return cls(places, singles + pairs[: _SPARSE_CELLS // len(typed)])

    def __call__(self, typed: pd.DataFrame) -> sparse.csr_array:
        columns = (typed.iloc[:, place].array for place in self.places)
        hashes = [pd.util.hash_array(each if each.dtype.kind == "O" else each.to_numpy(float)) for each in columns]
        buckets = np.empty((len(typed), len(self.terms)), np.int32)
        for number, (first, second) in enumerate(self.terms):
            buckets[:, number] = pd.util.hash_array(hashes[first] * 3 + hashes[second] * 2 + number) % _BUCKETS
        single = np.array([first == second for first, second in self.terms])
        weights = np.where(single, single.sum(), max((~single).sum(), 1)).astype(np.float32) ** -0.5
        starts = np.arange(0, buckets.size + 1, len(self.terms))
        return sparse.csr_array((np.tile(weights, len(typed)), buckets.ravel(), starts), (len(typed), _BUCKETS))


def dense_columns(rows: int) -> int:
    """How many columns of a sparse matrix are filled in."""
    return max(min(1000, _DENSE_CELLS // rows), 50)


@dataclass(frozen=True)
class Thinned:
    """A sparse matrix too wide to fill in: itself, its busiest columns, and its leading components."""

    busiest: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Thinned":
        """Copied rows count once: else the busiest columns would tell which class was oversampled."""
        most = dense_columns(matrix.shape[0])
        keys = matrix @ np.random.default_rng(0).random(matrix.shape[1])
        matrix = matrix[np.sort(np.unique(keys, return_index=True)[1])]
        busiest = np.sort(np.argsort(-np.bincount(matrix.indices), kind="stable")[:most])
        return cls(busiest, _leading_axes(matrix.astype(float), 64))

    def __call__(self, matrix: sparse.csr_array) -> dict[str, np.ndarray | sparse.csr_array]:
        matrix = sparse.csr_array(matrix, dtype=np.float32)
        return {"": np.hstack([matrix[:, self.busiest].toarray(), matrix @ self.axes]), SPARSE: normalize(matrix)}
