"""Input checks for the methods that take a plain table of numbers."""

from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.frames import as_frame
from boundlib.errors import InputError


def numeric_rows(features: Any) -> np.ndarray:
    """The features as a finite float matrix with a row per object."""
    if np.ndim(features) not in (1, 2) or 0 in np.shape(features):
        raise InputError(f"the features have shape {np.shape(features)}; give a table with a row per object")
    frame = as_frame(features)
    try:
        rows = frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        names = frame.infer_objects().select_dtypes(exclude=["number", "bool"]).columns
        raise InputError(f"the columns {list(names)} are not numeric; leave them out or encode them") from None
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise InputError(f"row {row} has a gap or an infinity in column {frame.columns[column]!r}; drop or fill it")
    return rows


def labelled_rows(features: Any, labels: Any) -> tuple[np.ndarray, np.ndarray, tuple]:
    """The numeric rows, each row's class number, and the sorted class names."""
    rows = numeric_rows(features)
    codes, classes = pd.factorize(np.ravel(labels), sort=True)
    if len(codes) != len(rows):
        raise InputError(f"there are {len(rows)} rows and {len(codes)} labels; give one label for each row")
    if codes.min() < 0:
        raise InputError(f"row {codes.argmin()} has no label; drop it or label it")
    if len(classes) < 2:
        raise InputError("every row has the same label; give rows of at least two classes")
    if len(classes) == len(rows) > 2:
        raise InputError("every row is a class of its own; give labels that several rows share")
    return rows, codes, tuple(classes.tolist())


def standard_scale(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and the factor that gives it unit variance. A constant column gets the factor 0."""
    varies = np.ptp(rows, axis=0) > 0
    if not varies.any():
        raise InputError("every row is the same; give at least one column that varies")
    return rows.mean(axis=0), varies / np.where(varies, rows.std(axis=0), 1)


def principal_axes(centred: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the rows, the direction of most variance first."""
    tall = len(centred) >= centred.shape[1]
    variances, vectors = np.linalg.eigh(centred.T @ centred if tall else centred @ centred.T)
    keep = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    return vectors[:, keep] if tall else centred.T @ vectors[:, keep] / np.sqrt(variances[keep])
