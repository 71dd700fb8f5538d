"""Telling the object in a picture from its background."""

import numpy as np
from numba import njit

_PLAIN = 0.1  # a border is plain if three quarters of it lie within this share of the picture's range of tones
_FAINT = 0.25  # contrast under this share of the object's own is background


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
    return _object_pixels(tones.astype(np.float32, copy=False))


@njit(cache=True, nogil=True)
def _background(tones: np.ndarray, tilted: bool) -> tuple[float, float, float, float]:
    """The border's noise about a plane, then the plane's level and its slopes in x and y."""
    height, width = tones.shape
    across = (np.median(tones[:, -1]) - np.median(tones[:, 0])) / max(width - 1, 1) if tilted else 0.0
    down = (np.median(tones[-1]) - np.median(tones[0])) / max(height - 1, 1) if tilted else 0.0
    border = np.empty(2 * (width + height))
    for x in range(width):
        border[2 * x], border[2 * x + 1] = tones[0, x] - across * x, tones[-1, x] - across * x - down * (height - 1)
    for y in range(height):
        at = 2 * (width + y)
        border[at], border[at + 1] = tones[y, 0] - down * y, tones[y, -1] - down * y - across * (width - 1)
    level = np.median(border)
    rank = 3 * len(border) // 4
    return np.partition(np.abs(border - level), rank)[rank], level, across, down


@njit(cache=True, nogil=True, fastmath=True)
def _object_pixels(tones: np.ndarray) -> np.ndarray:
    """As `object_pixels`, from tones that run from 0 to 1."""
    height, width = tones.shape
    noise, level, across, down = _background(tones, False)
    if noise > 0:
        tilted = _background(tones, True)
        if tilted[0] < noise / 2:
            noise, level, across, down = tilted
    cubes = fourths = 0.0
    for y in range(height):
        for x in range(width):
            contrast = abs(tones[y, x] - (level + across * x + down * y))
            cubes, fourths = cubes + contrast**3, fourths + contrast**4
    typical = fourths / max(cubes, 1e-30)  # high powers, so that a wide and faint background counts for nothing
    threshold = min(max(_FAINT * typical, 4 * noise), typical / 2)
    if noise >= _PLAIN or typical < _PLAIN / 5:
        threshold = level = across = down = 0.0
    pixels = np.empty((3, tones.size), np.float32)
    count = 0
    for y in range(height):
        for x in range(width):
            weight = abs(tones[y, x] - (level + across * x + down * y)) - threshold
            if weight > 1e-6:
                pixels[0, count], pixels[1, count], pixels[2, count] = x, y, weight
                count += 1
    return pixels[:, :count].copy()
