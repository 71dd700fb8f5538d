"""Writing files: never over an input, and whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from boundlib.errors import InputError

_DATA = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".npy", ".npz", ".zip")


def check_target(path: Path, inputs: Iterable[str], folder: bool = False) -> None:
    """Refuse a place to write to, before the work is done. An input is recognised through links too."""
    given = [Path(each).expanduser() for each in inputs]
    if os.path.exists(path):
        folders = [] if path.suffix == ".html" else [each.resolve() for each in given if each.is_dir()]
        inside = (path.resolve().is_relative_to(each) for each in folders)
        if any(os.path.exists(each) and path.samefile(each) for each in given) or any(inside):
            raise InputError(f"{str(path)!r} is one of the inputs; write to another name")
        if not (path.is_dir() if folder else path.is_file()):
            raise InputError(f"{str(path)!r} is not a {'folder' if folder else 'file'}; write to another name")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {str(path.parent)!r} to write to; make it first")
    if not os.access(path if path.is_dir() else path.parent, os.W_OK):
        raise InputError(f"there is no permission to write {str(path)!r}; choose another folder")


def check_report_target(path: Path, inputs: Iterable[str]) -> None:
    """As `check_target`. A file of data is spared too, as a study of arrays does not know where they came from."""
    check_target(path, inputs)
    if path.suffix.lower() in _DATA:
        raise InputError(f"the report is a web page, and {path.name!r} is a name for data; end the name with .html")


def write_whole(path: Path, content: bytes) -> None:
    """Write beside `path`, then rename, so that a failure leaves what was there before."""
    draft = path.with_name(f".boundlib-{secrets.token_hex(6)}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
