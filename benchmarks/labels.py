"""Flipped labels in real tables: `suspect_labels` beside cleanlab on LightGBM's probabilities, and `label_noise`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from lightgbm import LGBMClassifier
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import boundlib as bl

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "real"
FILES = ["phoneme", "banana", "twonorm", "pima", "german", "churn", "car", "kr-vs-k", "page-blocks", "hypothyroid"]
NOISES = 0.05, 0.1, 0.2
METHODS = "self_confidence", "normalized_margin"
MOST_ROWS = 4000


def tables() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Two tables that scikit-learn ships, and those that lie beside the checkout."""
    yield "breast cancer", *load_breast_cancer(return_X_y=True, as_frame=True)
    yield "digits", *load_digits(return_X_y=True, as_frame=True)
    for name in FILES if FOLDER.is_dir() else []:
        table = pd.read_csv(FOLDER / f"{name}.csv.gz").sample(frac=1, random_state=0, ignore_index=True)[:MOST_ROWS]
        yield name, table.drop(columns="class"), table["class"]


def compare(table: pd.DataFrame, labels: pd.Series, noise: float) -> tuple[float, float, bl.Estimate]:
    """The average precision of our ranking and of cleanlab's better one, and the estimated share of wrong labels."""
    rng = np.random.default_rng(0)
    codes, classes = pd.factorize(labels)
    flipped = rng.permutation(len(codes)) < noise * len(codes)
    codes = np.where(flipped, (codes + rng.integers(1, len(classes), len(codes))) % len(classes), codes)
    study = bl.analyze(table, codes)
    ours = -study.suspect_labels()["chance of the label"].sort_index()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    numbers = pd.get_dummies(table).to_numpy(float)
    chances = cross_val_predict(LGBMClassifier(verbose=-1, n_jobs=1), numbers, codes, cv=folds, method="predict_proba")
    theirs = [-get_label_quality_scores(codes, chances, method=method) for method in METHODS]
    own, *others = (average_precision_score(flipped, scores) for scores in (ours, *theirs))
    return own, max(others), study.label_noise()


def run() -> Iterator[tuple[str, str, str]]:
    for name, table, labels in tables():
        ours, theirs, shares = zip(*(compare(table, labels, noise) for noise in NOISES), strict=True)
        ours_text, theirs_text = (", ".join(f"{each:.3f}" for each in scores) for scores in (ours, theirs))
        yield f"{name}, 5, 10 and 20 % flipped: average precision", ours_text, f"cleanlab's {theirs_text}"
        yield f"{name}: label_noise", ", ".join(map(str, shares)), "5, 10 and 20 %, plus its own"
