"""A drop zone. Files travel in pieces that fit any websocket, and stay in this visitor's memory."""

import io
import itertools
import json
import zipfile

import traitlets

from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import Part, web
from boundlib.data import limits
from boundlib.data.formats import File
from boundlib.errors import InputError

PIECE = 4 * limits.MEGABYTE


class Drop(Part):
    """Receives one stream, a JSON list of [path, size] and then the files' bytes, and passes it to `receive`."""

    _css = web("base.css", "upload.css")
    bounds = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        bounds = {"megabytes": limits.UPLOAD.most, "repair": limits.UPLOAD.repair, "files": limits.MEMBERS.most}
        super().__init__(state, bounds=bounds | {"piece": PIECE})
        self.files: list[File] = []
        self._stream = io.BytesIO()
        self._ticket: str | None = None
        self._size = 0

    def receive(self, files: list[File]) -> None:
        """Take the files of a finished upload. A dropped folder arrives as a zip."""
        raise NotImplementedError

    def _receive(self, widget: object, message: dict, buffers: list) -> None:
        super()._receive(widget, message | {"piece": buffers[0]} if buffers else message, buffers)

    def _on_begin(self, ticket: str, size: int) -> None:
        self._on_cancel()
        total = size + sum(len(file.data) for file in self.files)
        try:
            limits.UPLOAD.check(total / limits.MEGABYTE - 1, "With the files already here, this")  # less their list
        except InputError as error:
            self.status = {"error": str(error)}
            return
        self._ticket = ticket
        self._size = size
        self._ask()

    def _on_piece(self, ticket: str, piece: bytes) -> None:
        if ticket != self._ticket:
            return
        self._stream.write(piece)
        if self._stream.tell() < self._size:
            self._ask()
            return
        files = _unpacked(self._stream)
        self._end_stream({})
        self.receive(files)

    def _on_refuse(self, error: str) -> None:
        self._on_cancel()
        self.status = {"error": error}

    def _on_cancel(self) -> None:
        if self._ticket:
            self._end_stream({"cancelled": True})
        super()._on_cancel()

    def _end_stream(self, status: dict) -> None:
        self._stream = io.BytesIO()
        self._ticket = None
        self.status = status

    def _ask(self) -> None:
        self.status = {"share": self._stream.tell() / self._size, "text": "Uploading"}
        self.send({"upload": self._ticket, "from": self._stream.tell()})


def renamed(files: list[File], earlier: list[File]) -> list[File]:
    """A second "model.csv" becomes "model (2).csv", and replaces nothing."""
    kept = list(earlier)
    for name, content in files:
        stem, dot, suffixes = name.partition(".")
        names = (f"{stem} ({count}){dot}{suffixes}" if count > 1 else name for count in itertools.count(1))
        kept.append(File(next(each for each in names if each not in dict(kept)), content))
    return kept[len(earlier) :]


def _unpacked(stream: io.BytesIO) -> list[File]:
    stream.seek(0)
    files: list[File] = []
    folders: dict[str, list[File]] = {}
    for path, size in json.loads(stream.readline()):
        folder, _, inner = path.partition("/")
        (folders.setdefault(folder, []) if inner else files).append(File(inner or path, stream.read(size)))
    for folder, members in folders.items():
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for inner, content in members:
                archive.writestr(inner, content)
        files.append(File(f"{folder}.zip", packed.getvalue()))
    return files
