"""NumPy and Parquet files. Their stated sizes are checked before any memory is taken."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.labels import quoted
from boundlib.data.tables import Table, from_frame, tidy
from boundlib.errors import InputError


def from_parquet(name: str, data: bytes) -> Table:
    import pyarrow
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, "it")
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    limits.CELLS.check(sum(group.column(at).num_values for group in groups for at in range(group.num_columns)), "it")
    if nested := [field.name for field in file.schema_arrow if pyarrow.types.is_struct(field.type)]:
        raise InputError(f"{quoted(nested)} holds records, not single values; flatten it or drop it")
    return from_frame(name, file.read().to_pandas())


def read_array(data: bytes) -> np.ndarray:
    """The array in a .npy file, which is never unpickled."""
    stream = io.BytesIO(data)
    first = np.lib.format.read_magic(stream) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise InputError("it holds pickled objects, which could run code; save it with .astype(float) or .astype(str)")
    if np.prod(shape, dtype=float) * dtype.itemsize > len(data):
        raise InputError("it is cut short; save it again")
    return np.load(io.BytesIO(data), allow_pickle=False)


def from_arrays(arrays: dict[str, np.ndarray]) -> list[Table]:
    """Single numbers, and lists shorter than every matrix (names of classes or columns), describe no rows."""
    rows = min((len(array) for array in arrays.values() if array.ndim > 1), default=1)
    others = [name for name, array in arrays.items() if array.ndim < 2 and (not array.ndim or array.size < rows / 2)]
    tables = [from_array(name, array) for name, array in arrays.items() if name not in others or others == list(arrays)]
    notes = (f"Passed over {quoted(others)}, as not a value for each row.",) if others else ()
    return [replace(tables[0], notes=(*notes, *tables[0].notes)), *tables[1:]]


def from_array(name: str, array: np.ndarray) -> Table:
    if array.dtype.names:
        return from_frame(name, pd.DataFrame(array))
    if array.dtype.kind == "c" or not 0 < array.ndim <= 4:
        raise InputError(f"an array of {array.dtype} with shape {array.shape} is not a table or a stack of pictures")
    limits.ROWS.check(len(array), "it")
    if array.ndim > 2:
        return Table(name, pd.DataFrame(index=range(len(array))), block=array)
    one_hot = array.ndim == 2 and name.casefold() in ("y", "label", "labels") and array.shape[1] > 1
    if one_hot and np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        array = array.argmax(axis=1)
    array = array.astype(str if array.dtype.kind == "S" else array.dtype.newbyteorder("="), copy=False)
    array = array.reshape(len(array), -1 if array.size else 0)
    array = array.view(np.uint8) if array.dtype == bool and array.shape[1] > 1 else array
    limits.check_shape(*array.shape, "it")
    names = [name] if array.shape[1] == 1 else [f"{name} {at}" for at in range(1, array.shape[1] + 1)]
    return replace(tidy(name, pd.DataFrame(array), names), has_header=False)
