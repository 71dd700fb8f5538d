"""The files in a folder or a zip, and which of them to read."""

import io
import os
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

import chardet

from boundlib.data import limits
from boundlib.data.class_folders import is_flat
from boundlib.data.delimited import ASIAN_PAGES, UNICODE
from boundlib.data.readers import SUFFIXES
from boundlib.errors import InputError

Members = dict[str, Callable[[], bytes]]
"""The path of each file, and a function that reads it."""

_PICTURES = (".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".tif", ".tiff", ".gif", ".webp")
_HIDDEN = re.compile(r"(^|/)(\.[^/]|~\$|(__macosx|thumbs\.db|desktop\.ini|@eadir|\$recycle\.bin)(/|$))", re.IGNORECASE)
_UNLABELLED = re.compile(r"submission|^test$", re.IGNORECASE)  # the other tables of a competition
_DOS_PAGES = ["cp850", "cp852", "cp866"]  # Windows writes a zip's names in these, or in the Asian ones
_LOCKED = 0x1
_NAMED_IN_UTF8 = 0x800


def folder_files(folder: str | os.PathLike) -> Members:
    """The files under a folder, but for what an operating system leaves behind."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"{str(folder)!r} is not a folder; give one that holds a folder of pictures for each class")
    members: Members = {}
    visited = set()
    for place, folders, names in os.walk(root, followlinks=True):
        visited.add(Path(place).resolve())
        folders[:] = [
            name for name in folders if not _HIDDEN.search(name) and Path(place, name).resolve() not in visited
        ]
        paths = [Path(place, name) for name in sorted(names) if not _HIDDEN.search(name)]
        members |= {path.relative_to(root).as_posix(): path.read_bytes for path in paths if path.is_file()}
    return members


def open_zip(data: bytes) -> zipfile.ZipFile:
    """The archive, once it is known to be within the limits."""
    limits.MEMBERS.check(data.count(b"PK\x01\x02"), "it")  # the entries of its directory, before they are parsed
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.UNPACKED.check(sum(member.file_size for member in archive.infolist()) / limits.MEGABYTE, "it")
    if any(member.flag_bits & _LOCKED or member.compress_type not in (0, 8, 12, 14) for member in archive.infolist()):
        raise InputError("it has a password, or a rare kind of compression; zip it again without")
    return archive


def zip_files(archive: zipfile.ZipFile, given: str | None) -> tuple[Members, list[str]]:
    """The files of a zip under their names as typed, and a note if the code page of those was a guess."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    raw = {member: member.filename.encode("cp437") for member in files if not member.flag_bits & _NAMED_IN_UTF8}
    known = UNICODE[:2] + _DOS_PAGES + ASIAN_PAGES
    found = (
        chardet.detect(b"\n".join(raw.values()), include_encodings=known, no_match_encoding="cp850")["encoding"]
        or "cp850"
    )
    encoding = found if found in UNICODE else given or found
    paths = [raw[member].decode(encoding, "replace") if member in raw else member.filename for member in files]
    members: Members = {
        path.replace("\\", "/"): partial(archive.read, member)
        for path, member in zip(paths, files, strict=True)
        if not _HIDDEN.search(path.replace("\\", "/"))
    }
    guess = f"The names in the zip were read as {encoding}. If they look wrong, give their encoding."
    return members, [] if given or found in UNICODE else [guess]


def sorted_out(members: Members, zipped: bool) -> tuple[Members, list[str], list[str]]:
    """The pictures, the paths of the tables to read, and the other paths.

    Beside pictures, tables matter only where no folders name the classes. A plain folder's are those at its top.
    """
    pictures = {path: read for path, read in members.items() if path.lower().endswith(_PICTURES)}
    tables = [path for path in members if path.lower().removesuffix(".gz").endswith(SUFFIXES)]
    if pictures:
        tables = (
            [path for path in tables if not _UNLABELLED.search(PurePosixPath(path).stem)] if is_flat(pictures) else []
        )
    elif zipped:
        tables = tables or [path for path in members if path.lower().endswith((".txt", ".dat"))]
    else:
        tables = [path for path in tables if "/" not in path]
    return pictures, tables, sorted(members.keys() - pictures.keys() - set(tables))
