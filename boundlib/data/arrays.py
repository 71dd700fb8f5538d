"""Arrays and sparse matrices as tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.frames import is_sparse
from boundlib.data.labels import quoted
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError


def from_arrays(arrays: Mapping[str, Any]) -> list[Table]:
    """The arrays that describe the rows. Single numbers and short lists (names of classes or columns) do not.

    The rows are the length that most arrays have. Where that is an array's last axis alone, as in MATLAB, it is turned.
    """
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    lengths = [shape[0] for shape in shapes.values() if shape] or [1]
    rows = max(sorted(lengths, reverse=True), key=lambda count: sum(count in shape for shape in shapes.values()))
    others = [name for name, shape in shapes.items() if len(shape) < 2 and sum(shape) < rows / 2]
    turned = [name for name, shape in shapes.items() if shape[:1] != shape[-1:] == (rows,)]
    tables = [
        from_array(
            name,
            array.transpose(np.roll(range(array.ndim), 1).tolist() if array.ndim > 2 else None)
            if name in turned
            else array,
        )
        for name, array in arrays.items()
        if name not in others
    ]
    if not tables:
        raise InputError("it holds no table")
    remarks = {
        "Passed over {}, as not a value for each row.": others,
        "Turned {}, to have a row for each object.": turned,
    }
    return [tables[0].noting(*(text.format(quoted(names)) for text, names in remarks.items() if names)), *tables[1:]]


def from_array(name: str, array: Any) -> Table:
    if array.dtype.names:
        return tidy(name, pd.DataFrame(array), array.dtype.names)
    if array.dtype.kind == "c" or not 0 < array.ndim <= 4:
        raise InputError(f"an array of {array.dtype} with shape {array.shape} is not a table or a stack of pictures")
    limits.ROWS.check(array.shape[0], "it")
    if array.ndim > 2 or is_sparse(array):
        return Table(
            name, pd.DataFrame(index=range(array.shape[0])), block=array.tocsr() if is_sparse(array) else array
        )
    one_hot = array.ndim == 2 and name.casefold() in ("y", "label", "labels") and array.shape[1] > 1
    if one_hot and np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        array = array.argmax(axis=1)
    array = array.astype(str if array.dtype.kind == "S" else array.dtype.newbyteorder("="), copy=False)
    cells = pd.DataFrame(array.reshape(len(array), -1 if array.size else 0))
    names = [name] if cells.shape[1] == 1 else [f"{name} {at + 1}" for at in cells.columns]
    return replace(tidy(name, cells, names), has_header=False)
