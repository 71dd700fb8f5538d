"""A drop zone. Files travel in pieces that fit any websocket, and stay in this visitor's memory."""

import io
import json
import zipfile
from typing import Any

import traitlets

from boundlib.dashboard.widgets import Widget, web
from boundlib.data import limits
from boundlib.data.formats import File

PIECE = 4 * limits.MEGABYTE


class Drop(Widget):
    """Receives one stream, a JSON list of [path, size] and then the files' bytes, and passes it to `receive`."""

    _css = web("base.css", "upload.css")
    bounds = traitlets.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        bounds = {"megabytes": limits.UPLOAD.most, "repair": limits.UPLOAD.repair, "files": limits.MEMBERS.most}
        super().__init__(bounds=bounds | {"piece": PIECE}, **traits)
        self._stream = io.BytesIO()
        self._ticket: str | None = None
        self._size = 0

    def receive(self, files: list[File]) -> None:
        """Take the files of a finished upload. A dropped folder arrives as a zip."""
        raise NotImplementedError

    def wait(self) -> None:
        """Block until the files are read, and raise what reading raised."""
        self._worker.wait()

    def _receive(self, widget: object, message: dict, buffers: list) -> None:
        super()._receive(widget, message | {"piece": buffers[0]} if buffers else message, buffers)

    def _on_begin(self, ticket: str, size: int) -> None:
        self._on_cancel()
        try:
            limits.UPLOAD.check(size / limits.MEGABYTE - 1, "This")  # the list of files takes a little
        except ValueError as error:
            self.status = {"error": str(error)}
            return
        self._ticket, self._size = ticket, size
        self._ask()

    def _on_piece(self, ticket: str, piece: bytes) -> None:
        if ticket != self._ticket:
            return
        self._stream.write(piece)
        if self._stream.tell() < self._size:
            self._ask()
            return
        stream, self._stream, self._ticket = self._stream, io.BytesIO(), None
        self.status = {"share": 0, "text": "Reading"}
        self.receive(_unpacked(stream))

    def _on_refuse(self, error: str) -> None:
        self._on_cancel()
        self.status = {"error": error}

    def _on_cancel(self) -> None:
        if self._ticket:
            self._stream, self._ticket, self.status = io.BytesIO(), None, {"cancelled": True}
        super()._on_cancel()

    def _ask(self) -> None:
        self.status = {"share": self._stream.tell() / self._size, "text": "Uploading"}
        self.send({"upload": self._ticket, "from": self._stream.tell()})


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
