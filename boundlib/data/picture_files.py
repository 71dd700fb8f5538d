"""Pictures read from the files of a folder or zip."""

import io
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageFile, ImageOps

from boundlib.data import limits
from boundlib.data.archives import Members
from boundlib.data.class_folders import is_flat, sort_into_classes
from boundlib.data.dataset import Progress
from boundlib.data.labels import clean_labels, quoted
from boundlib.data.pictures import Parts, Pictures, in_threads, taken_apart
from boundlib.data.tables import Table
from boundlib.errors import InputError

SIDE = 256
"""A picture whose longer side is more than this is reduced to it on reading."""
_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "TIFF", "GIF", "WEBP")
_DEEP_COLOUR = re.compile(r"RGBX?;16[BLN]")
_MOST_NAMED = 50


def picture_tables(files: Members, name: str, progress: Progress | None) -> list[Table]:
    """A table for each source, with each picture's path, and its class where folders name one."""
    limits.PICTURES.check(len(files), repr(name))
    if is_flat(files):
        found = pd.DataFrame({"source": name, "picture": sorted(files)})
        notes: list[str] = []
    else:
        found, notes = sort_into_classes(files, name)
        found["class"], merged = clean_labels(found["class"], "the names of the folders")
        notes += merged
    read, left_out = _read_all(list(found["picture"]), files, name, progress)
    tables = []
    for source, rows in found.groupby("source", sort=False):
        rows = rows[rows["picture"].isin(list(read))].drop(columns="source").reset_index(drop=True)
        if rows.get("class", rows["picture"]).nunique() < 2:
            fault = f"{source!r} has readable pictures of fewer than two classes; give a folder for each class."
            raise InputError(" ".join([fault, *left_out]))
        tables.append(
            Table(source, rows, block=Pictures.gathered(map(read.__getitem__, rows["picture"]), rows["picture"]))
        )
    return [tables[0].noting(*notes, *left_out), *tables[1:]]


def _read_all(
    paths: list[str], files: Members, name: str, progress: Progress | None
) -> tuple[dict[str, Parts], list[str]]:
    """The parts of each sound picture, and notes on the others."""
    read = {}
    pixels = 0
    faults: dict[str, list[str]] = {"blank": [], "broken": []}
    results = in_threads(lambda path: _read(path, files[path]), paths, progress, "Reading pictures")
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, str):
            faults[result].append(path)
        else:
            read[path] = result
            pixels += result[0].size
            limits.CELLS.check(pixels, f"{name!r}, at a cell for each pixel,")
    return read, [f"Left out, as {fault}: {quoted(bad, _MOST_NAMED)}." for fault, bad in faults.items() if bad]


def _read(path: str, content: Callable[[], bytes]) -> Parts | str:
    """The parts of one file, or the word for what is wrong with it."""
    try:
        data = content()
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        limits.PIXELS.check(image.width * image.height, repr(path))
        deep = any(_DEEP_COLOUR.search(str(tile.args)) for tile in image.tile)
        parts = taken_apart(_deep_colour(image, data) if deep else _decoded(image), path)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"{path!r} has more than the limit of pixels; {limits.PIXELS.repair}") from None
    except InputError:
        raise
    except Exception:  # Pillow's decoders raise many kinds
        return "broken"
    return "blank" if parts[0].min() == parts[0].max() else parts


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


def _deep_colour(image: ImageFile.ImageFile, data: bytes) -> np.ndarray:
    """Pillow keeps the high byte of 16-bit colour. Told that the bytes lie the other way round, it gives the low."""
    low = Image.open(io.BytesIO(data), formats=_FORMATS)
    low.tile = [tile._replace(args=_swapped(tile.args)) for tile in low.tile]
    high_bytes, low_bytes = (np.asarray(ImageOps.exif_transpose(each), np.uint16) for each in (image, low))
    return np.dstack(
        [_decoded(Image.fromarray(plane)) for plane in np.moveaxis(256 * high_bytes + low_bytes, 2, 0)[:3]]
    )


def _swapped(layout: Any) -> Any:
    """A decoder's arguments start with the layout of a pixel, whose last letter is the order of its bytes."""
    if isinstance(layout, str):
        return layout[:-1] + ("L" if layout.endswith("B") else "B")
    return _swapped(layout[0]), *layout[1:]
