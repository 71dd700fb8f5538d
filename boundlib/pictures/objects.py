"""Telling the object in a picture from its background."""

import math

import numpy as np

from boundlib.jit import kernel

_PLAIN = 0.1  # a border is plain if three quarters of it lie within this share of the picture's range of tones
_FAINT = 0.25  # contrast under this share of the object's own is background
_GLARING = 1.25  # and contrast is capped at this multiple of it, so that a speck of dirt does not outweigh the object


def object_pixels(picture: np.ndarray) -> np.ndarray:
    """Rows x, y and weight, with a column for each pixel of the object; no columns if the picture is blank.

    Where the border is plain, or shades evenly from side to side, it is the background, and a weight is how far the
    pixel's contrast with it, dark or light, exceeds a threshold. That threshold depends on the object and on the
    border's noise, and not on how much background there is. Otherwise the object fills the frame, and a weight is
    the brightness above the darkest pixel.
    """
    low, high = float(picture.min()), float(picture.max())
    if low == high:
        return np.empty((3, 0), np.float32)
    tones = np.subtract(picture, low, dtype=np.result_type(picture, np.float32), order="C")
    tones /= high - low
    return _object_pixels(tones.astype(np.float32, copy=False), *_background(tones))


def background_tone(picture: np.ndarray) -> float:
    """The usual value of the pixels that are not the object's."""
    x, y = object_pixels(picture)[:2].astype(int)
    outside = np.ones(picture.shape, bool)
    outside[y, x] = False
    return float(np.median(picture[outside].astype(float)))


def _background(tones: np.ndarray) -> tuple[float, float, float, float]:
    """The border's noise about a plane, then the plane's level and its slopes in x and y. Level if that will do."""
    height, width = tones.shape
    x, y = np.arange(width), np.arange(height)
    top, bottom, left, right = tones[0], tones[-1], tones[:, 0], tones[:, -1]

    def plane(across: float, down: float) -> tuple[float, float, float, float]:
        rows = top - across * x, bottom - across * x - down * y[-1]
        border = np.concatenate([*rows, left - down * y, right - down * y - across * x[-1]])
        level = _quantile(border, 0.5)
        return _quantile(np.abs(border - level), 0.75), level, across, down

    flat = plane(0.0, 0.0)
    if flat[0] == 0:
        return flat
    across = (_quantile(right, 0.5) - _quantile(left, 0.5)) / max(width - 1, 1)
    tilted = plane(across, (_quantile(bottom, 0.5) - _quantile(top, 0.5)) / max(height - 1, 1))
    return tilted if tilted[0] < flat[0] / 2 else flat


def _quantile(values: np.ndarray, share: float) -> float:
    """np.quantile's midpoint method, whose overhead would be most of the time that a tree takes."""
    ordered, rank = np.sort(values), share * (len(values) - 1)
    return float(ordered[math.floor(rank)] + ordered[math.ceil(rank)]) / 2


@kernel(fastmath=True)
def _object_pixels(tones: np.ndarray, noise: float, level: float, across: float, down: float) -> np.ndarray:
    """As `object_pixels`, from tones that run from 0 to 1 and their `_background`."""
    height, width = tones.shape
    cubes = fourths = 0.0
    for y in range(height):
        for x in range(width):
            contrast = abs(tones[y, x] - (level + across * x + down * y))
            cubes, fourths = cubes + contrast**3, fourths + contrast**4
    typical = fourths / max(cubes, 1e-30)  # high powers, so that a wide and faint background counts for nothing
    threshold = min(max(_FAINT * typical, 4 * noise), typical / 2)
    ceiling = _GLARING * typical
    if noise >= _PLAIN or typical < _PLAIN / 5:
        threshold, ceiling, level, across, down = 0.0, 1.0, 0.0, 0.0, 0.0
    pixels = np.empty((3, tones.size), np.float32)
    count = 0
    for y in range(height):
        for x in range(width):
            weight = min(abs(tones[y, x] - (level + across * x + down * y)), ceiling) - threshold
            if weight > 1e-6:
                pixels[0, count], pixels[1, count], pixels[2, count] = x, y, weight
                count += 1
    return pixels[:, :count].copy()
