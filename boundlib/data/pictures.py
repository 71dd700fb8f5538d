"""Pictures as a source: the container, and reading them from folders or from the members of a zip."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from PIL import Image, ImageOps

from boundlib.data import limits
from boundlib.data.class_folders import is_flat, is_hidden, sort_into_classes
from boundlib.data.dataset import Dataset, Progress
from boundlib.data.labels import clean_labels, counted, quoted
from boundlib.errors import InputError

SIDE = 256
"""A picture whose longer side is more than this is reduced to it on reading."""

_TINTS = 4  # colour is kept as the mean of each cell of a grid this wide
NO_TINTS = np.zeros(2 * _TINTS**2, np.float32)
_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "TIFF", "GIF", "WEBP")
_SUFFIXES = {".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".tif", ".tiff", ".gif", ".webp"}
_BATCH = 128

Content = bytes | Callable[[], bytes]
T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Pictures(Sequence):
    """Grey pictures of any sizes, as 2-D arrays, with a name for each.

    A picture may be held as a function that makes it, and then takes no memory until it is asked for.
    `tints` has a row for each picture: the coarse layout of its colour, all zeros if it was grey.
    """

    held: tuple[np.ndarray | Callable[[], np.ndarray], ...]
    names: tuple[str, ...]
    tints: np.ndarray

    @classmethod
    def of(cls, arrays: Iterable[Any], names: Iterable[str] | None = None) -> "Pictures":
        """From arrays of shape (height, width), or with a last axis of RGB or RGBA."""
        arrays = list(arrays)
        names = tuple(names or (f"picture {number}" for number in range(len(arrays))))
        if not arrays:
            raise InputError("there are no pictures; give a list of 2-D arrays")
        greys, tints = zip(*map(_grey_and_tints, arrays, names), strict=True)
        return cls(greys, names, np.array(tints))

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, index: Any) -> Any:
        """One array, or `Pictures` for a slice, a mask or several positions."""
        if isinstance(index, int | np.integer):
            picture = self.held[index]
            return picture() if callable(picture) else picture
        rows = np.arange(len(self))[index]
        return Pictures(tuple(self.held[i] for i in rows), tuple(self.names[i] for i in rows), self.tints[rows])

    def made(self) -> "Pictures":
        """The same pictures, all held as arrays, for work that reads each more than once."""
        return Pictures(tuple(self), self.names, self.tints)

    def __repr__(self) -> str:
        return counted(len(self), "picture")


def is_pictures(source: Any) -> bool:
    """True for `Pictures`, a list of 2-D arrays or colour pictures, and a stack of either."""
    if isinstance(source, np.ndarray) and source.dtype != object:
        return source.ndim in (3, 4)
    listed = isinstance(source, list | tuple | np.ndarray) and len(source) > 0
    return isinstance(source, Pictures) or (listed and np.ndim(source[0]) in (2, 3))


def as_pictures(source: Any) -> Pictures:
    return source if isinstance(source, Pictures) else Pictures.of(source)


def is_picture_file(name: str) -> bool:
    """True for a path with a picture's suffix that is not a system file."""
    return PurePosixPath(name).suffix.lower() in _SUFFIXES and not is_hidden(name)


def in_threads(work: Callable[[Any], T], items: Sequence[Any], progress: Progress | None, doing: str) -> Iterator[T]:
    """`work` on each item, in order, on all cores. Progress is reported, and may cancel, between batches."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        for start in range(0, len(items), _BATCH):
            if progress:
                progress(start / len(items), doing)
            yield from pool.map(work, items[start : start + _BATCH])


def read_pictures(folder: str | os.PathLike | Mapping[str, Any], *, progress: Progress | None = None) -> Dataset:
    """Read a folder that holds one folder of pictures for each class.

    For several sources, give a folder that holds one such folder for each, or a dict of folders by name.
    Blank and broken pictures are left out, and named in the notes.
    """
    if isinstance(folder, Mapping):
        files = [
            (f"{str(name).replace('/', ' ')}/{path}", content)
            for name, place in folder.items()
            for path, content in folder_files(place)
        ]
        return _dataset(files, " and ".join(map(str, folder)), True, progress)
    return _dataset(folder_files(folder), Path(folder).resolve().name, False, progress)


def pictures_from_members(
    members: Iterable[tuple[str, Content]], name: str = "pictures", *, progress: Progress | None = None
) -> Dataset:
    """As `read_pictures`, from pairs of a path and its bytes, or a function that returns them."""
    return _dataset([(path.replace("\\", "/"), content) for path, content in members], name, False, progress)


def unlabelled_pictures(files: list[tuple[str, Content]], name: str, progress: Progress | None) -> Dataset | None:
    """The pictures among these files, with no labels; or None if their folders name classes."""
    contents = {path.replace("\\", "/"): content for path, content in files if is_picture_file(path)}
    if not is_flat(contents):
        return None
    limits.PICTURES.check(len(contents), repr(name))
    read, left_out = _read_all(sorted(contents), contents, name, progress)
    if not read:
        raise InputError(" ".join([f"{name!r} has no readable picture.", *left_out]))
    greys, tints = zip(*read.values(), strict=True)
    return Dataset(name, {name: Pictures(greys, tuple(read), np.array(tints))}, None, notes=tuple(left_out))


def folder_files(folder: str | os.PathLike) -> list[tuple[str, Content]]:
    """The path of each file under a folder, and a function that reads it."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise InputError(f"{str(folder)!r} is not a folder; give one that holds a folder of pictures for each class")
    files: list[tuple[str, Content]] = []
    visited = set()
    for place, folders, names in os.walk(root, followlinks=True):
        visited.add(Path(place).resolve())
        folders[:] = [name for name in folders if not is_hidden(name) and Path(place, name).resolve() not in visited]
        paths = [Path(place, name) for name in names]
        files += [(path.relative_to(root).as_posix(), path.read_bytes) for path in paths if path.is_file()]
    return files


def _dataset(files: list[tuple[str, Content]], name: str, top_is_source: bool, progress: Progress | None) -> Dataset:
    contents = {path: content for path, content in files if is_picture_file(path)}
    if not contents:
        raise InputError(f"{name!r} holds no pictures; they must be PNG, JPEG, PGM, BMP or TIFF files")
    limits.PICTURES.check(len(contents), repr(name))
    table, notes = sort_into_classes(contents, name, top_is_source)
    others = [path for path, _ in files if path not in contents and not is_hidden(path)]
    if others:
        notes.append(f"Passed over, as not pictures: {quoted(others)}.")
    table["label"], merged = clean_labels(table["label"], "the names of the folders")
    read, left_out = _read_all(list(table["path"]), contents, name, progress)

    sources, labels, objects = {}, {}, set()
    for source, rows in table.groupby("source", sort=False):
        rows = rows[rows["path"].isin(list(read))]
        if rows["label"].nunique() < 2:
            fault = f"{source!r} has readable pictures of fewer than two classes; give a folder for each class."
            raise InputError(" ".join([fault, *left_out]))
        greys, tints = zip(*(read[path] for path in rows["path"]), strict=True)
        sources[source] = Pictures(greys, tuple(rows["path"]), np.array(tints))
        labels[source] = rows["label"].to_numpy(dtype=object)
        objects.add(tuple(zip(rows["label"], rows["object"], strict=True)))
    paired = len(objects) == 1
    if len(sources) > 1:
        notes.append(
            "The sources have the same file names, so pictures of the same name count as views of one object."
            if paired
            else "The sources' file names differ, so they are taken to share classes but not objects."
        )
    return Dataset(name, sources, labels[source] if paired else labels, notes=(*notes, *merged, *left_out))


def _read_all(
    paths: list[str], contents: dict[str, Content], name: str, progress: Progress | None
) -> tuple[dict[str, Any], list[str]]:
    """The grey array and the tints of each sound picture, and notes on the others."""
    read, pixels = {}, 0
    faults: dict[str, list[str]] = {"blank": [], "broken": []}
    results = in_threads(lambda path: _read(path, contents[path]), paths, progress, "Reading pictures")
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, str):
            faults[result].append(path)
            continue
        read[path] = result
        pixels += result[0].size
        limits.CELLS.check(pixels, f"{name!r}, at a cell for each pixel,")
    return read, [f"Left out, as {fault}: {quoted(bad, 50)}." for fault, bad in faults.items() if bad]


def _read(path: str, content: Content) -> tuple[np.ndarray, np.ndarray] | str:
    """The grey array and the tints of one file, or the word for what is wrong with it."""
    data = content() if callable(content) else content
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"{path!r} has more than the limit of pixels; {limits.PIXELS.repair}") from None
    except Exception:  # Pillow's decoders raise many kinds
        return "broken"
    limits.PIXELS.check(image.width * image.height, repr(path))
    try:
        grey, tints = _grey_and_tints(_decoded(image), path)
    except Exception:
        return "broken"
    return "blank" if grey.min() == grey.max() else (grey, tints)


def _decoded(image: Image.Image) -> np.ndarray:
    """Upright, at most SIDE long, and grey, RGB or RGBA."""
    image.draft(None, (SIDE, SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    deep = image.mode.startswith(("I", "F"))
    mode = "F" if deep else "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    sixteen_bits = image.mode.startswith("I;16") or (deep and image.format == "PPM")
    image = image if image.mode == mode else image.convert(mode)
    image.thumbnail((SIDE, SIDE), Image.Resampling.HAMMING)
    return np.asarray(image).round().astype(np.uint16) if sixteen_bits else np.asarray(image)


def _grey_and_tints(picture: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise InputError(f"{name} has shape {array.shape}; a picture is a 2-D array of numbers, or has 3 colours")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity; fill those pixels with the background's value")
    if array.ndim == 2:
        return array, NO_TINTS
    if array.dtype != np.uint8:
        white = next((top for top in (1, 255, 65535) if array.max() <= top), array.max())
        array = (array.clip(0) * (255 / white)).round().astype(np.uint8)
    image = Image.fromarray(array)
    if image.mode == "RGBA":
        # What is transparent becomes white, unless the object is nearly white itself and would vanish.
        tone, cover = np.asarray(image.convert("L"), np.float32), array[..., 3]
        behind = "black" if (tone * cover).sum() > 200.0 * cover.sum() else "white"
        image = Image.alpha_composite(Image.new("RGBA", image.size, behind), image).convert("RGB")
    cells = np.asarray(image.resize((_TINTS, _TINTS), Image.Resampling.BOX), np.float32) / 255
    return np.asarray(image.convert("L")), np.diff(cells).ravel()
