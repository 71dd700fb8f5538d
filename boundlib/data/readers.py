"""The formats that one library call reads, and those that are refused. Each is known by how it starts."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.feather
import pyarrow.parquet

from boundlib.data import limits
from boundlib.errors import InputError

Reader = Callable[[io.BytesIO], Any]
"""Gives a frame, an array, a sparse matrix, or a dict of arrays and matrices by name."""

FORMATS = "CSV, TSV, Excel, OpenDocument, Parquet, Feather, JSON lines, ARFF, LIBSVM, NumPy, MATLAB, Stata, SAS or SPSS"
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".data", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".feather", ".arrow"),
    *(".jsonl", ".ndjson", ".arff", ".libsvm", ".svm", ".npy", ".npz", ".mat", ".dta", ".sas7bdat", ".xpt", ".sav"),
)
"""The files of a folder or zip that are taken for tables, with or without .gz."""


def _parquet(stream: io.BytesIO) -> pd.DataFrame:
    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(stream.getvalue()))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, "it")
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    limits.CELLS.check(sum(group.column(at).num_values for group in groups for at in range(group.num_columns)), "it")
    return file.read().flatten().to_pandas()


def read_npy(stream: io.BytesIO) -> np.ndarray:
    """The array, which is never unpickled. Its stated size is checked before any memory is taken."""
    first = np.lib.format.read_magic(stream) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise InputError("it holds pickled objects, which could run code; save it with .astype(float) or .astype(str)")
    if np.prod(shape, dtype=float) * dtype.itemsize > len(stream.getvalue()):
        raise InputError("it is cut short; save it again")
    return np.load(io.BytesIO(stream.getvalue()), allow_pickle=False)


def read_npz(archive: zipfile.ZipFile, data: bytes) -> Any:
    """SciPy's sparse matrix, or the arrays by name."""
    from scipy.sparse import load_npz

    paths = archive.namelist()
    if {"format.npy", "shape.npy", "data.npy"} <= set(paths):
        return load_npz(io.BytesIO(data))
    limits.SOURCES.check(len(paths) / 2, "it")
    return {path.removesuffix(".npy"): read_npy(io.BytesIO(archive.read(path))) for path in paths}


def _statistics(reader: str, stream: io.BytesIO, **options: bool) -> pd.DataFrame:
    import pyreadstat

    return getattr(pyreadstat, reader)(stream, **options)[0]


def _matlab(stream: io.BytesIO) -> dict[str, Any]:
    from scipy.io import loadmat

    return _unpacked({name: value for name, value in loadmat(stream, simplify_cells=True).items() if name[0] != "_"})


def _unpacked(variables: dict[str, Any]) -> dict[str, Any]:
    """Each field of a struct, and each matrix of a cell array, under a name of its own."""
    arrays: dict[str, Any] = {}
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype == object and value.size and np.ndim(value.flat[0]):
            value = {f"{name} {at}": view for at, view in enumerate(value.flat, 1)}
        inner = _unpacked(value) if isinstance(value, dict) else {name: value}
        arrays |= {f"{name} {field}" if field in arrays else field: array for field, array in inner.items()}
    return arrays


def _arff(stream: io.BytesIO) -> pd.DataFrame:
    import arff

    found = arff.loads(
        re.sub(r"(?im)^(@attribute\s+('[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*", r"\1string", stream.read().decode())
    )
    frame = pd.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]])
    return frame.astype({name: "category" for name, kind in found["attributes"] if isinstance(kind, list)})


def _libsvm(stream: io.BytesIO) -> dict[str, Any]:
    from sklearn.datasets import load_svmlight_file

    matrix, labels = load_svmlight_file(stream)
    return {"features": matrix.toarray() if 2 * matrix.nnz > np.prod(matrix.shape) else matrix, "label": labels}


_LABELLED: dict[str, Any] = {"apply_value_formats": True, "formats_as_category": False}
_PICTURE = "a single picture; pictures come in a folder or zip, with a folder for each class"
BINARY: dict[bytes, Reader | str] = {
    rb"PAR1": _parquet,
    rb"ARROW1|FEA1": pyarrow.feather.read_feather,
    rb"\x93NUMPY": read_npy,
    rb"MATLAB 5": _matlab,
    rb"<stata_dta>|[h-s][\x01\x02]\x01\0": partial(_statistics, "read_dta", **_LABELLED),
    rb"\$FL[23]": partial(_statistics, "read_sav", **_LABELLED),
    rb"\0{12}\xc2\xea\x81\x60": partial(_statistics, "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": partial(_statistics, "read_xport"),
    rb"MATLAB 7": "a MATLAB 7.3 file, which is HDF5; save it with the flag -v7",
    rb"\x80[\x02-\x05]": "a pickle, which could run code if it were opened",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": _PICTURE,
    rb"\x89HDF": "an HDF5 file",
    rb"%PDF": "a PDF document",
    rb"SQLite format": "an SQLite database",
    rb"RD[XA]\d\n|X\n\0\0\0": "a file of R objects",
    rb"(?s:.{257})ustar": "a tar archive",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd": "an archive, but not one zip or gzip",
}
"""For each signature, the reader, or what to call a format that has none."""
TEXT: dict[bytes, Reader | str] = {
    rb"(?i)(%.*\n|\s)*+@relation": _arff,
    rb"(#.*\n)*+([-+\d.]+ *\n){0,20}[-+\d.]+( qid:\d+)?( +\d+:[-+\d.eE]+)++ *(#.*)?\n": _libsvm,
    rb"\s*\{.*\}\s*\n\s*\{": lambda stream: pd.json_normalize([json.loads(line) for line in stream if line.strip()]),
    rb'(\s|(#|//|```).*\n)*+(\{\s*"|\[\s*[\[{])': "JSON, but not with one record on every line",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb"\{\\rtf": "a document in rich text",
    rb"%%MatrixMarket": "a Matrix Market file",
    rb"---\n|%YAML": "YAML",
}


def reader_of(data: bytes, formats: dict[bytes, Reader | str]) -> Reader | None:
    """The reader for a file that starts so, if it is in one of these formats."""
    found = next((reader for signature, reader in formats.items() if re.match(signature, data)), None)
    if isinstance(found, str):
        raise InputError(f"it is {found}. Tables are read from {FORMATS}")
    return found
