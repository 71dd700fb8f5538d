"""What is lost by keeping only a few discriminant features, measured on held-out rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from boundlib.companions.rows import standard_scale
from boundlib.companions.separability import Separability, separability

MOST_ROWS = 20_000
MOST_COLUMNS = 700
COMPONENTS = 300


class Directions(NamedTuple):
    """The discriminant criteria, the positions of the rows used, and their `held_out_mistakes`."""

    found: Separability
    rows: np.ndarray
    mistakes: pd.DataFrame
    notes: tuple[str, ...]


def find_directions(features: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int) -> Directions:
    """The directions of a table of any size, and their errors in the given folds."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(labels))[:MOST_ROWS])
    notes = []
    if len(labels) > MOST_ROWS:
        notes.append(f"The discriminant features come from {MOST_ROWS:,} rows drawn at random.")
    features = features[rows]
    if min(features.shape) > MOST_COLUMNS:
        features = PCA(COMPONENTS, random_state=seed).fit_transform(features * standard_scale(features)[1])
        notes.append(f"The discriminant features come from the first {COMPONENTS} principal components.")
    found = separability(features, labels[rows])
    mistakes = held_out_mistakes(features, pd.factorize(labels[rows])[0], folds[rows])
    return Directions(found, rows, mistakes, (*notes, *found.notes))


def feature_counts(most: int) -> list[int]:
    """The numbers of features worth trying: each up to 12, and a few more up to `most`."""
    return sorted({*range(min(most, 12)), *map(round, np.geomspace(min(most, 12), most, 8))})


def held_out_mistakes(rows: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> pd.DataFrame:
    """Whether the plug-in rule on the first k discriminant features errs: a row per object and a column per k.

    Directions and rule are both fitted without the row's own fold.
    """
    counts = feature_counts(min(len(np.unique(codes)) - 1, rows.shape[1]))
    wrong = np.zeros((len(rows), len(counts)), bool)
    for fold in np.unique(folds):
        test = folds == fold
        train, known = rows[~test], codes[~test]
        if not (np.ptp(train, axis=0).any() and 1 < len(np.unique(known)) < len(known)):
            wrong[test] = (codes[test] != np.bincount(known).argmax())[:, None]  # nothing to fit, so guess
            continue
        found = separability(train, known, shrinkage="auto")
        features = found.transform(rows[test])
        for at, count in enumerate(counts):
            wrong[test, at] = np.array(found.classes)[found.scores(features[:, :count]).argmax(axis=1)] != codes[test]
    return pd.DataFrame(wrong, columns=pd.Index(counts, name="features"))
