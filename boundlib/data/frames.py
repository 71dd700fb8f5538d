"""Tables held in memory, as plain pandas frames."""

from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from boundlib.errors import InputError

_CELLS_TRIED = 50


def is_sparse(source: object) -> bool:
    return hasattr(source, "tocsr")


def in_pandas(source: Any) -> Any:
    """A frame or series of polars, Arrow and the like as pandas' own, with its names. Anything else is left alone."""
    if isinstance(source, pd.DataFrame | pd.Series | np.ndarray | list):
        return source
    source = pa.chunked_array([source]) if isinstance(source, pa.Array) else source
    source = pa.table(source) if isinstance(source, pa.RecordBatch) else source
    found = nw.from_native(source, allow_series=True, pass_through=True)
    found = found.collect() if isinstance(found, nw.LazyFrame) else found
    if isinstance(found, nw.Series):
        return found.to_pandas().rename(found.name or None)
    return found.to_pandas() if isinstance(found, nw.DataFrame) else source


def as_frame(source: Any) -> pd.DataFrame:
    """Any frame, series, array or list, with one level of names. A column of vectors becomes as many columns."""
    frame = in_pandas(source)
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(frame.toarray() if is_sparse(frame) else frame, copy=False).infer_objects()
    if frame.index.nlevels > 1:
        frame = frame.set_axis(frame.index.to_flat_index())
    if frame.columns.nlevels > 1:
        frame = frame.set_axis([" ".join(map(str, levels)).strip() for levels in frame.columns], axis=1)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return frame
    odd = [at for at, dtype in enumerate(frame.dtypes) if _is_odd(frame, at, dtype)]
    parts = [_plain(column) if at in odd else column for at, (_, column) in enumerate(frame.items())] if odd else []
    return pd.concat(parts, axis=1) if odd else frame


def _is_odd(frame: pd.DataFrame, at: int, dtype: Any) -> bool:
    return (
        dtype.kind == "c"
        or isinstance(dtype, pd.ArrowDtype)
        or (dtype == np.dtype("O") and _is_packed(frame.iloc[:, at]))
    )


def _is_packed(column: pd.Series) -> bool:
    head = column.array[:_CELLS_TRIED]
    return any(map(types.is_list_like, column.dropna().array[:_CELLS_TRIED] if head.isna().all() else head))


def _plain(column: pd.Series) -> pd.Series | pd.DataFrame:
    if column.dtype.kind == "c":
        raise InputError(f"column {column.name!r} is complex; give its two parts as two columns")
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas().set_axis(column.index).rename(column.name)
    if not _is_packed(column):
        return column
    filled = column.notna().to_numpy()
    try:
        vectors = pd.DataFrame(np.array(column[filled].tolist(), float), np.flatnonzero(filled))
    except (ValueError, TypeError):
        raise InputError(
            f"column {column.name!r} holds lists or records; flatten it, or make them numbers and all of one length"
        ) from None
    return vectors.reindex(range(len(column))).set_axis(column.index).add_prefix(f"{column.name} ")
