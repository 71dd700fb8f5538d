"""From paths, or from bytes in memory, to tables. Nothing is written to disk, and nothing is unpickled."""

import gzip
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boundlib.data import limits, readers
from boundlib.data.archives import Members, folder_files, open_zip, sorted_out, zip_files
from boundlib.data.arrays import from_array, from_arrays
from boundlib.data.dataset import Progress
from boundlib.data.delimited import Reading, as_utf8, read_delimited
from boundlib.data.frames import in_pandas, is_sparse
from boundlib.data.labels import as_name, quoted
from boundlib.data.picture_files import picture_tables
from boundlib.data.tables import Table, from_frame, unique_names
from boundlib.data.workbooks import from_workbook
from boundlib.errors import InputError


class File(NamedTuple):
    """A file held in memory, such as an upload. It serves wherever a path does.

    Parameters
    ----------
    name : str
        The file's name. Without its suffix, it names the source.
    data : bytes
        The content.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.read_table(bl.File("pets.csv", b"mass,kind\\n4.5,cat\\n30,dog\\n")).shape
    (2, 2)
    """

    name: str
    data: bytes


def read_table(file: object, **reading: str | bool | None) -> pd.DataFrame:
    """Read one table, however it was saved.

    Parameters
    ----------
    file : path, open file or File
        A table in any of the formats that `load` reads.
    **reading
        `encoding`, `separator`, `decimal`, `header` and `sheet`, where the file is misread.

    Returns
    -------
    pandas.DataFrame
        Its columns as numbers, dates or text, without any title, units or totals.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.read_table(bl.File("pets.csv", b"mass;kind\\n4,5 kg;cat\\n30 kg;dog\\n")).to_dict("list")
    {'mass': [4.5, 30.0], 'kind': ['cat', 'dog']}
    """
    tables = read_tables(file, Reading(**reading))  # type: ignore[arg-type]
    if len(tables) > 1 or tables[0].block is not None:
        raise InputError(f"this is not one table but {quoted(table.name for table in tables)}; open it with `load`")
    return tables[0].frame


def read_tables(
    files: Any, reading: Reading | None = None, progress: Progress | None = None, depth: int = 0
) -> list[Table]:
    """The tables in a path, `File`, frame or array, in a list of those, or in a dict of them by name.

    `depth` counts the archives that they lie in.
    """
    named = listed(files)
    if not named:
        raise InputError("no file was given")
    tables = []
    for done, ((name, file), path) in enumerate(zip(named, file_names(files), strict=True)):
        title = Path(path).name or path
        if progress:
            progress(done / len(named), f"Reading {title}")
        try:
            found = _read(title, file, reading or Reading(), progress, depth)
        except (InputError, OSError) as error:
            cause = [error.strerror.lower()] if isinstance(error, OSError) and error.strerror else error.args
            raise InputError(f"{title!r} cannot be read: ", *cause) from error
        tables += [replace(found[0], name=str(name))] if name and len(found) == 1 else found
    names, _ = unique_names([as_name(table.name) or "data" for table in tables])
    return [replace(table, name=name) for table, name in zip(tables, names, strict=True)]


def file_names(files: Any) -> tuple[str, ...]:
    """The path or name of each file."""
    return tuple(
        os.fspath(file) if isinstance(file, str | os.PathLike) else str(name or _own_name(file))
        for name, file in listed(files)
    )


def listed(files: Any) -> list[tuple[Any, Any]]:
    """One file, a list or a dict as pairs of a name (or None) and a file. Open files are read into memory."""
    several = files if type(files) in (list, tuple) else [files]
    pairs = files.items() if isinstance(files, Mapping) else [(None, file) for file in several]
    return [(name, _in_memory(file) if isinstance(file, io.IOBase) else in_pandas(file)) for name, file in pairs]


def _own_name(file: Any) -> Any:
    return "data" if isinstance(file, pd.DataFrame) else getattr(file, "name", None) or "data"


def _in_memory(file: Any) -> File:
    if file.seekable():
        file.seek(0)
    content = file.read()
    return File(str(_own_name(file)), content.encode() if isinstance(content, str) else content)


@contextmanager
def _damage() -> Iterator[None]:
    """Round a library's reader, which may raise anything at a broken file."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"it is damaged, cut short or locked with a password ({error}); save it again") from error


def _read(name: str, file: Any, reading: Reading, progress: Progress | None, depth: int) -> list[Table]:
    if isinstance(file, str | os.PathLike) and Path(file).expanduser().is_dir():
        folder = Path(file).expanduser().resolve()
        return _from_members(folder.name, folder_files(folder), reading, progress, False)
    if isinstance(file, str | os.PathLike | File):
        data = file.data if isinstance(file, File) else Path(file).expanduser().read_bytes()
        return _from_bytes(PurePosixPath(name.removesuffix(".gz")).stem, data, reading, progress, depth)
    if isinstance(file, pd.DataFrame | pd.Series) and file.index.names == [None] and file.index.is_unique:
        file = (
            file if file.index.is_monotonic_increasing else pd.DataFrame(file).reset_index(names="")
        )  # it may be a key
    return _from_memory(name, file)


def _from_memory(name: str, found: Any) -> list[Table]:
    if isinstance(found, pd.DataFrame | pd.Series):
        return [from_frame(name, pd.DataFrame(found))]
    if isinstance(found, np.ndarray | list) or is_sparse(found):
        return [from_array(name, np.asarray(found) if isinstance(found, list) else found)]
    if isinstance(found, dict):
        return from_arrays(found)
    raise InputError(f"give a path, an open file, a DataFrame or an array, not a {type(found).__name__}")


def _from_bytes(name: str, data: bytes, reading: Reading, progress: Progress | None, depth: int) -> list[Table]:
    """A format is told by how the file starts, so a wrong suffix does no harm."""
    with _damage():
        if data.startswith(b"\x1f\x8b"):
            size = gzip.GzipFile(fileobj=io.BytesIO(data)).seek(limits.UNPACKED.most * limits.MEGABYTE + 1)
            limits.UNPACKED.check(size / limits.MEGABYTE, "it")
            data = gzip.decompress(data)
        archive = open_zip(data) if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None
        paths = set(archive.namelist() if archive else ())
        if data.startswith(b"\xd0\xcf\x11\xe0") or paths & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}:
            return [from_workbook(name, data, reading, archive)]
        if archive and paths and all(path.endswith(".npy") and "/" not in path for path in paths):
            return _from_memory(name, readers.read_npz(archive, data))
    if archive:
        if depth or "[Content_Types].xml" in paths:
            raise InputError(
                "it is an archive inside another; unpack it first" if depth else "it is a Word or PowerPoint document"
            )
        members, notes = zip_files(archive, reading.encoding)
        first, *others = _from_members(name, members, reading, progress, True)
        return [first.noting(*notes), *others]
    notes = []
    if not (reader := readers.reader_of(data, readers.BINARY)):
        data, notes = as_utf8(data, reading.encoding)
        if not (reader := readers.reader_of(data, readers.TEXT)):
            return [read_delimited(name, data, reading).noting(*notes)]
    with _damage():
        found = reader(io.BytesIO(data))
    return [table.noting(*notes) for table in _from_memory(name, found)]


def _from_members(
    name: str, members: Members, reading: Reading, progress: Progress | None, zipped: bool
) -> list[Table]:
    """Pictures in a folder for each class; pictures all together, with the tables that hold their labels; or tables."""
    pictures, wanted, passed = sorted_out(members, zipped)
    limits.SOURCES.check(len(wanted) - 2, "it")  # two may be labels and groups
    tables = picture_tables(pictures, name, progress) if pictures else []
    with _damage():
        files = [File(PurePosixPath(path).name, members[path]()) for path in wanted]
    tables += read_tables(files, reading, progress, depth=1) if files else []
    if not tables:
        raise InputError("it holds neither pictures nor tables")
    note = f"Passed over, as neither pictures nor tables to read: {quoted(passed)}."
    return [tables[0].noting(note), *tables[1:]] if passed else tables
