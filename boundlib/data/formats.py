"""From paths, or from bytes in memory, to tables. Nothing is written to disk, and nothing is unpickled."""

import csv
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.arrays import from_array, from_arrays, from_parquet, read_array
from boundlib.data.dataset import Dataset, Progress
from boundlib.data.delimited import Reading, read_delimited
from boundlib.data.labels import as_name, quoted
from boundlib.data.tables import Table, from_frame, unique_names
from boundlib.data.workbooks import check_sheets, from_workbook
from boundlib.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".data", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".npz")
_UNLABELLED = re.compile(r"submission|^test$", re.IGNORECASE)  # the other tables of a competition
_OTHER_FORMATS = {
    b"\x80": "a pickle, which could run code if it were opened",
    b"%PDF": "a PDF document",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a single picture (pictures come in a folder or zip, with a folder for each class)",
    b"\xff\xd8\xff": "a single picture (pictures come in a folder or zip, with a folder for each class)",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
}


class File(NamedTuple):
    """A file held in memory, such as an upload."""

    name: str
    data: bytes


def read_tables(files: Any, reading: Reading | None = None, progress: Progress | None = None) -> list[Table]:
    """The tables in a path, `File`, DataFrame or array, in a list of those, or in a dict of them by name."""
    named = listed(files)
    if not named:
        raise InputError("no file was given")
    tables = []
    for done, ((name, file), path) in enumerate(zip(named, file_names(files), strict=True)):
        title = Path(path).name or path
        if progress:
            progress(done / len(named), f"Reading {title}")
        try:
            found = _read(title, file, reading or Reading(), progress)
        except (ValueError, OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{title!r} cannot be read: {_cause(error)}") from error
        tables += [replace(found[0], name=str(name))] if name and len(found) == 1 else found
    names, _ = unique_names([as_name(table.name) or "data" for table in tables])
    return [replace(table, name=name) for table, name in zip(tables, names, strict=True)]


def read_table(file: Any, **reading: Any) -> pd.DataFrame:
    """One table, however it was saved. The options are encoding, separator, decimal, header and sheet."""
    tables = read_tables(file, Reading(**reading))
    if len(tables) > 1 or tables[0].block is not None:
        raise InputError(f"this is not one table but {quoted(table.name for table in tables)}; open it with `load`")
    return tables[0].frame


def file_names(files: Any) -> tuple[str, ...]:
    """The path or name of each file."""
    return tuple(
        os.fspath(file) if isinstance(file, str | os.PathLike) else str(name or _own_name(file))
        for name, file in listed(files)
    )


def _own_name(file: Any) -> Any:
    return "data" if isinstance(file, pd.DataFrame) else getattr(file, "name", None) or "data"


def listed(files: Any) -> list[tuple[Any, Any]]:
    """One file, a list or a dict as pairs of a name (or None) and a file. Open files are read into memory."""
    several = files if type(files) in (list, tuple) else [files]
    pairs = files.items() if isinstance(files, Mapping) else [(None, file) for file in several]
    return [(name, _in_memory(file) if isinstance(file, io.IOBase) else file) for name, file in pairs]


def _in_memory(file: Any) -> File:
    if file.seekable():
        file.seek(0)
    content = file.read()
    return File(str(_own_name(file)), content.encode() if isinstance(content, str) else content)


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "its text is not in one encoding; save it as UTF-8, or give the option 'encoding'"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, csv.Error):
        return f"{error}; look for a quotation mark that is never closed"
    if type(error) in (ValueError, InputError):
        return str(error)
    return f"it is damaged or cut short ({error}); save it again"


def _read(name: str, file: Any, reading: Reading, progress: Progress | None) -> list[Table]:
    if isinstance(file, pd.DataFrame | pd.Series):
        return [from_frame(name, pd.DataFrame(file))]
    if isinstance(file, np.ndarray | list):
        return [from_array(name, np.asarray(file))]
    if isinstance(file, str | os.PathLike) and Path(file).expanduser().is_dir():
        return _from_folder(Path(file).expanduser(), reading, progress)
    if isinstance(file, str | os.PathLike):
        data = Path(file).expanduser().read_bytes()
    elif isinstance(file, File):
        data = file.data
    else:
        raise InputError(f"give a path, an open file, a DataFrame or an array, not a {type(file).__name__}")
    return _from_bytes(PurePosixPath(name).stem, data, reading, progress)


def _from_bytes(name: str, data: bytes, reading: Reading, progress: Progress | None) -> list[Table]:
    """Formats are told by their first bytes, so a wrong suffix does no harm."""
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _from_zip(name, data, reading, progress)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return [from_workbook(name, data, reading)]
    if data.startswith(b"PAR1"):
        return [from_parquet(name, data)]
    if data.startswith(b"\x93NUMPY"):
        return [from_array(name, read_array(data))]
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"it is {what}; give a table as CSV, Excel, Parquet or NumPy")
    return [read_delimited(name, data, reading)]


def _from_folder(folder: Path, reading: Reading, progress: Progress | None) -> list[Table]:
    from boundlib.data.pictures import folder_files, is_picture_file

    if any(is_picture_file(path.name) for path in folder.rglob("*")):
        return _from_pictures(folder.resolve().name, folder_files(folder), reading, progress)
    paths = sorted(path for path in folder.iterdir() if _is_table_file(path.name))
    if not paths:
        raise InputError("the folder holds neither pictures nor tables")
    return read_tables(paths, reading, progress)


def _from_zip(name: str, data: bytes, reading: Reading, progress: Progress | None) -> list[Table]:
    """A zip of pictures or of tables, or one of the formats that are zips: workbooks and NumPy's."""
    limits.MEMBERS.check(data.count(b"PK\x01\x02"), "it")  # the entries of its directory, before they are parsed
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = [member for member in archive.infolist() if not member.is_dir()]
    limits.UNPACKED.check(sum(member.file_size for member in members) / limits.MEGABYTE, "it")
    if any(member.flag_bits & 1 for member in members):
        raise InputError("it is locked with a password; zip it again without one")
    if any(member.compress_type not in (0, 8, 12, 14) for member in members):
        raise InputError("it uses a rare kind of compression; zip it again with another program")
    paths = [member.filename for member in members]
    if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(paths):
        check_sheets(archive)
        return [from_workbook(name, data, reading)]
    if {"format.npy", "shape.npy", "data.npy"} <= set(paths):
        from scipy.sparse import load_npz

        matrix = load_npz(io.BytesIO(data))
        limits.ROWS.check(matrix.shape[0], "it")
        return [Table(name, pd.DataFrame(index=range(matrix.shape[0])), block=matrix.tocsr())]
    if paths and all(path.endswith(".npy") and "/" not in path for path in paths):
        limits.SOURCES.check(len(paths) / 2, "it")
        return from_arrays({path[:-4]: read_array(archive.read(path)) for path in paths})
    if not all(map(_is_table_file, paths)):
        from boundlib.data.pictures import is_picture_file

        if any(map(is_picture_file, paths)):
            return _from_pictures(name, [(path, partial(archive.read, path)) for path in paths], reading, progress)
    wanted = [path for path in paths if _is_table_file(path)]
    wanted = wanted or [path for path in paths if path.lower().endswith((".txt", ".dat")) and not _is_stray(path)]
    if not wanted:
        raise InputError("the zip holds neither pictures nor tables")
    limits.SOURCES.check(len(wanted) - 2, "it")  # two may be labels and groups
    contents = [File(PurePosixPath(path).name, archive.read(path)) for path in wanted]
    _check_no_archives(contents)
    tables = read_tables(contents, reading)
    if others := [path for path in paths if path not in wanted and not _is_stray(path)]:
        tables[0] = replace(tables[0], notes=(*tables[0].notes, f"Passed over in the zip: {quoted(others)}."))
    return tables


def _is_stray(path: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(path).parts)


def _is_table_file(path: str) -> bool:
    return path.lower().endswith(TABLE_SUFFIXES) and not _is_stray(path)


def _from_pictures(name: str, files: list[tuple[str, Any]], reading: Reading, progress: Progress | None) -> list[Table]:
    """Pictures in a folder for each class; or all together, with the tables beside them that may hold their labels."""
    from boundlib.data.pictures import is_picture_file, pictures_from_members, unlabelled_pictures

    data = unlabelled_pictures(files, name, progress)
    if data is None:
        return list(_picture_tables(pictures_from_members(files, name, progress=progress)))
    others = {path: read for path, read in files if not is_picture_file(path) and not _is_stray(path)}
    wanted = [path for path in others if _is_table_file(path) and not _UNLABELLED.search(PurePosixPath(path).stem)]
    limits.SOURCES.check(len(wanted), "it")
    if passed := [path for path in others if path not in wanted]:
        data = replace(data, notes=(*data.notes, f"Passed over, as neither pictures nor labels: {quoted(passed)}."))
    beside = [File(PurePosixPath(path).name, others[path]()) for path in wanted]
    _check_no_archives(beside)
    return [*_picture_tables(data), *(read_tables(beside, reading) if beside else ())]


def _check_no_archives(files: list[File]) -> None:
    if any(file.data.startswith(b"PK") and not file.name.endswith((".xlsx", ".ods")) for file in files):
        raise InputError("it holds another archive; unpack it first")


def _picture_tables(data: Dataset) -> Iterator[Table]:
    for position, (name, pictures) in enumerate(data.sources.items()):
        labels = data.labels[name] if isinstance(data.labels, Mapping) else data.labels
        table = from_frame(name, pd.DataFrame({"picture": list(pictures.names)}))
        frame = table.frame if labels is None else table.frame.assign(**{"class": np.asarray(labels, dtype=object)})
        yield replace(table, frame=frame, block=pictures, notes=() if position else data.notes)
