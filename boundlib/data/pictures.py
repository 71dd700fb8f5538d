"""Pictures as a source: grey arrays of any sizes, with the coarse layout of their colour."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from PIL import Image

from boundlib.data.dataset import Progress
from boundlib.data.labels import counted
from boundlib.errors import InputError

_TINTS = 4  # colour is kept as the mean of each cell of a grid this wide
NO_TINTS = np.zeros(2 * _TINTS**2, np.float32)
_LUMA = np.array([0.299, 0.587, 0.114])
_BATCH = 128

T = TypeVar("T")
Parts = tuple[np.ndarray, np.ndarray, np.ndarray | None]  # grey, tints and chroma


@dataclass(frozen=True, eq=False, repr=False)
class Pictures(Sequence):
    """Grey pictures of any sizes, as 2-D arrays, with a name for each.

    A picture may be held as a function that makes it, and then takes no memory until it is asked for.
    `tints` has a row for each picture: the coarse layout of its colour, all zeros if it was grey.
    """

    held: tuple[np.ndarray | Callable[[], np.ndarray], ...]
    names: tuple[str, ...]
    tints: np.ndarray
    chroma: tuple[np.ndarray | None, ...] = ()
    """Each picture's two planes of colour at half its size, or None if it was grey."""

    @classmethod
    def of(cls, arrays: Iterable[Any], names: Iterable[str] | None = None) -> "Pictures":
        """From arrays of shape (height, width), or with a last axis of RGB or RGBA."""
        arrays = list(arrays)
        names = tuple(names or (f"picture {number}" for number in range(len(arrays))))
        if not arrays:
            raise InputError("there are no pictures; give a list of 2-D arrays")
        return cls.gathered(map(taken_apart, arrays, names), names)

    @classmethod
    def gathered(cls, parts: Iterable[Parts], names: Iterable[str]) -> "Pictures":
        greys, tints, chroma = zip(*parts, strict=True)
        return cls(greys, tuple(names), np.array(tints), chroma)

    def photograph(self, row: int) -> np.ndarray:
        """One picture in colour, as 8-bit RGB."""
        grey = Image.fromarray(_eight_bits(self[row]))
        if not self.chroma or (small := self.chroma[row]) is None:
            return np.asarray(grey.convert("RGB"))
        return np.asarray(
            Image.merge("YCbCr", [grey, *(Image.fromarray(plane).resize(grey.size) for plane in small)]).convert("RGB")
        )

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, index: Any) -> Any:
        """One array, or `Pictures` for a slice, a mask or several positions."""
        if isinstance(index, int | np.integer):
            picture = self.held[index]
            return picture() if callable(picture) else picture
        rows = np.arange(len(self))[index]
        held, names, chroma = (
            tuple(part[i] for i in rows) if part else () for part in (self.held, self.names, self.chroma)
        )
        return Pictures(held, names, self.tints[rows], chroma)

    def made(self) -> "Pictures":
        """The same pictures, all held as arrays, for work that reads each more than once."""
        return replace(self, held=tuple(self))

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


def in_threads(work: Callable[[Any], T], items: Sequence[Any], progress: Progress | None, doing: str) -> Iterator[T]:
    """`work` on each item, in order, on all cores. Progress is reported, and may cancel, between batches."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        for start in range(0, len(items), _BATCH):
            if progress:
                progress(start / len(items), doing)
            yield from pool.map(work, items[start : start + _BATCH])


def _eight_bits(array: np.ndarray) -> np.ndarray:
    white = next((top for top in (1, 255, 4095, 65535) if array.max() <= top), array.max())
    return array if array.dtype == np.uint8 else (array.clip(0) * (255 / white)).round().astype(np.uint8)


def taken_apart(picture: Any, name: str) -> Parts:
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise InputError(f"{name} has shape {array.shape}; a picture is a 2-D array of numbers, or has 3 colours")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity; fill those pixels with the background's value")
    if array.ndim == 2:
        return array, NO_TINTS, None
    deep = (array @ _LUMA).round().astype(np.uint16) if array.dtype == np.uint16 and array.shape[2] == 3 else None
    image = Image.fromarray(array := _eight_bits(array))
    if image.mode == "RGBA":
        # What is transparent becomes white, unless the object is nearly white itself and would vanish.
        tone, cover = np.asarray(image.convert("L"), np.float32), array[..., 3]
        behind = "black" if (tone * cover).sum() > 200.0 * cover.sum() else "white"
        image = Image.alpha_composite(Image.new("RGBA", image.size, behind), image).convert("RGB")
    chroma = np.stack([np.asarray(plane.reduce(2)) for plane in image.convert("YCbCr").split()[1:]])
    cells = np.asarray(image.resize((_TINTS, _TINTS), Image.Resampling.BOX), np.float32) / 255
    return np.asarray(image.convert("L")) if deep is None else deep, np.diff(cells).ravel(), chroma
