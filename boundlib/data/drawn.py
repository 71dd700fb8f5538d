"""A stand-in for the paper's data: faces and signatures of invented people, drawn from a seed.

A person is five hidden traits for each source, and a picture is drawn from those traits plus noise. So people do
overlap, and some error is unavoidable. Pose, light and pen vary on top of that.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from boundlib.data import limits
from boundlib.data.dataset import Dataset
from boundlib.data.pictures import NO_TINTS, Pictures
from boundlib.errors import InputError

_TRAITS = 5
_NOISE = 0.3  # of a trait within a person, at variability 1; between people it is 1
_DETAILS = 96  # numbers that shape one picture, each a mixture of the traits
_ARC = np.linspace(0, np.pi, 17)


def drawn(
    seed: int = 0, variability: float = 1.0, *, classes: int = 25, per_class: int = 40, size: int = 256
) -> Dataset:
    """Two sources, "faces" and "signatures", that share classes but not objects. The defaults are the paper's size.

    A picture is drawn each time it is asked for, so the data set takes almost no memory.

    Parameters
    ----------
    seed : int
        Fixes the people and the noise.
    variability : float
        From 0 to 3: how much one person's pictures differ.
    classes, per_class : int
        The number of people, and of pictures of each in each source.
    size : int
        A picture's side, in pixels.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.drawn(classes=3, per_class=4, size=32).sources["faces"]
    12 pictures
    """
    if not 0 <= variability <= 3:
        raise InputError(f"variability must be from 0 to 3, not {variability}")
    if classes < 2 or per_class < 1 or not 32 <= size <= 1024:
        raise InputError("draw at least 2 classes and 1 picture of each, at a size from 32 to 1,024")
    limits.PICTURES.check(classes * per_class, "each source")
    labels = np.repeat([f"person {number + 1:02}" for number in range(classes)], per_class).astype(object)

    def source(place: int, name: str, draw: Callable[[np.ndarray, np.ndarray, int], np.ndarray]) -> Pictures:
        mixing, people, noise = np.random.default_rng([seed, place]).spawn(3)
        mixture = mixing.normal(size=(_TRAITS, _DETAILS))
        traits = people.normal(size=(classes, 1, _TRAITS))
        traits = traits + _NOISE * variability * noise.normal(size=(classes, per_class, _TRAITS))
        details = np.tanh(0.8 * traits.reshape(-1, _TRAITS) @ (mixture / np.linalg.norm(mixture, axis=0)))
        chances = variability * noise.normal(size=details.shape).clip(-2, 2)
        names = tuple(f"{name}/{label}/{row % per_class + 1:02}" for row, label in enumerate(labels))
        makers = tuple(partial(draw, *each, size) for each in zip(details, chances, strict=True))
        return Pictures(makers, names, np.tile(NO_TINTS, (len(names), 1)))

    sources = {"faces": source(0, "faces", _face), "signatures": source(1, "signatures", _signature)}
    note = "These pictures are drawn by the program: they are not real faces or signatures."
    credit = f"Drawn by boundlib from seed {seed}, with variability {variability:g}."
    return Dataset("Drawn faces and signatures", sources, dict.fromkeys(sources, labels), notes=(note,), credit=credit)


def _face(details: np.ndarray, chances: np.ndarray, size: int) -> np.ndarray:
    """Flat tones, multiplied by the shading of a relief under one lamp. Points are complex, with y downwards."""
    wide, jaw, skin, hair, mane, bulk, fringe, parting, apart, eye, brow, arch, nose, broad, lips, full = details[:16]
    tilt, zoom, right, down, turn, smile, squint, lamp_x, lamp_y = chances[:9]
    pose = 0.62 * np.exp(0.04 * zoom + 0.05j * tilt)
    shift = 0.025 * (right + 1j * down) + 0.04j
    canvas = Image.new("L", (2 * size, 2 * size), 0)
    pen = ImageDraw.Draw(canvas)

    def paint(points: np.ndarray, tone: float) -> None:
        pen.polygon(((points * pose + shift + 1 + 1j) * size).view(float).tolist(), fill=int(tone))

    def lens(centre: complex, half: float, above: float, below: float, tone: float, sharp: float = 1.0) -> None:
        bulge = np.sin(_ARC) ** sharp
        top, bottom = half * np.cos(_ARC) - 1j * above * bulge, -half * np.cos(_ARC) + 1j * below * bulge
        paint(centre + np.concatenate([top, bottom]), tone)

    width, skin, hair = 0.74 + 0.09 * wide, 205 + 35 * skin, 105 + 50 * hair
    middle, apart, nose, mouth = 0.025 * turn, 0.31 + 0.045 * apart, 0.29 + 0.05 * nose, 0.56 + 0.04 * nose
    lens(-0.2j + 0.25j * max(mane, 0), width + 0.13 + 0.07 * bulk, 0.98 + 0.25 * max(mane, 0), 0.65 + 0.5 * mane, hair)
    lens(0.8j, 0.4 + 0.05 * jaw, 0.4, 0.5, 0.7 * skin, 0.4)
    for side in (-1, 1):
        lens(side * width + 0.1j, 0.09, 0.17, 0.2, 0.85 * skin)
    chin = width * np.cos(_ARC) * (1 + (0.1 + 0.16 * jaw) * np.sin(_ARC) ** 2) + 1j * np.sin(_ARC)
    paint(np.concatenate([chin, -width * np.cos(_ARC) - 0.95j * np.sin(_ARC)]), skin)
    across = np.cos(_ARC)
    line = (0.6 + 0.14 * fringe) * np.sin(_ARC) ** 0.6 + 0.16 * np.exp(-np.abs(across - 0.6 * parting) * 4)
    paint(np.concatenate([(width + 0.01) * across - 1j * line, -(width + 0.04) * across - 1.05j * np.sin(_ARC)]), hair)
    for side in (-1, 1):
        centre, opening = middle + side * apart - 0.06j, (0.068 + 0.016 * eye) * (1 - 0.08 * squint)
        lens(centre - 0.17j + 0.02 * side, 0.18, 0.085 + 0.03 * arch + 0.02 * brow, -0.03 - 0.03 * arch, 0.6 * hair)
        lens(centre, 0.15, opening + 0.022, 0.75 * opening + 0.006, 0.3 * skin, 1.6)
        lens(centre, 0.135, opening, 0.75 * opening, 250, 1.6)
        lens(centre - 0.008j, 0.058, min(0.058, opening), min(0.058, 0.85 * opening), 0.7 * hair)
        lens(centre - 0.008j, 0.026, 0.026, 0.026, 25)
        lens(centre + 0.02 - 0.028j, 0.011, 0.011, 0.011, 255)
        lens(1.3 * middle + side * (0.065 + 0.018 * broad) + 1j * (nose + 0.03), 0.036, 0.02, 0.014, 0.45 * skin)
    half, curve, thick = 0.23 + 0.045 * lips + 0.008 * smile, 0.025 + 0.016 * smile, 0.055 + 0.02 * full
    lens(middle + 1j * mouth, half, 0.85 * thick - curve, 1.2 * thick + curve, 0.72 * skin, 1.8)
    lens(middle + 1j * mouth, half + 0.012, 0.01 - curve, 0.01 + curve, 0.3 * skin, 1.8)

    steps = (np.arange(80) + 0.5) / 40 - 1
    grid = ((steps + 1j * steps[:, None] - shift) / pose).astype(np.complex64)

    def bump(x: float, y: float, spread_x: float, spread_y: float) -> np.ndarray:
        return np.exp(-(((np.abs(grid.real - middle) - x) / spread_x) ** 2) - ((grid.imag - y) / spread_y) ** 2)

    relief = -0.42 * (grid.real / width) ** 2 - 0.24 * grid.imag**2 - 0.05 * bump(apart, -0.06, 0.2, 0.13)
    relief += 0.09 * bump(0, 0.1, 0.08, 0.2) + 0.1 * bump(0, nose - 0.04, 0.125 + 0.03 * broad, 0.1)
    relief += 0.035 * bump(0.4, 0.28, 0.2, 0.2) + 0.04 * bump(0, 0.82, 0.2, 0.12) + 0.03 * bump(0, mouth, 0.25, 0.12)
    slope_y, slope_x = np.gradient(relief, 1 / (40 * abs(pose)))
    lamp_x, lamp_y = 0.2 + 0.18 * lamp_x, -0.3 + 0.1 * lamp_y
    light = (1 - lamp_x * slope_x - lamp_y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2) / np.hypot(1, lamp_x)
    shading = Image.fromarray((255 * (0.38 + 0.6 * light).clip(0.3, 1)).astype(np.uint8))
    return np.array(ImageChops.multiply(canvas.reduce(2), shading.resize((size, size), Image.Resampling.BILINEAR)))


def _signature(details: np.ndarray, chances: np.ndarray, size: int) -> np.ndarray:
    """Two words of joined-up loops and a flourish. Points are complex, with y upwards."""
    slant, rise, stretch, sweep, gap, weight = details[:6]
    tilt, zoom, right, down, press = chances[:5]
    strokes, x = [], 0.0
    for letters in np.split(details[6:51].reshape(9, 5), [4]):
        points = []
        for place, (tall, deep, loop, wide, bowl) in enumerate(letters):
            height = 1.0 + 2.0 * max(tall, 0) ** 1.5 + 0.3 * tall if place else 3.6 + tall
            width = 0.85 + 0.3 * wide if place else 1.7 + 0.5 * wide
            loop, drop = (0.2 + 0.22 * loop) * height**0.6, 3 * max(deep - 0.3, 0)
            top = x + width / 2
            if not place:
                points += [x - 0.5 + 1j * (1.4 + 1.3 * bowl), x + 0.2 * bowl + 1j * (0.6 + 0.6 * bowl)]
            points += [top + loop + 0.7j * height, top + 0.2 * bowl + 1j * height, top - loop + 0.6j * height]
            points += [top + 0.05 + 0.2j - 0.8j * drop, top + 0.3 - 0.45 * drop - 0.75j * drop, x + width + 0.2j]
            x += width
        strokes.append(np.array([*points, x + 0.6 + 0.7j]))
        x += 1.1 + 0.4 * gap
    strokes.append(x * np.array([0.95, 0.7, 0.45 - 0.1 * sweep, 0.3 - 0.25 * sweep]) - 1j * (1 + 0.4 * details[51:55]))

    canvas = Image.new("L", (2 * size, 2 * size), 244)
    pen = ImageDraw.Draw(canvas)
    pose = 1.4 / x * np.exp(0.04 * zoom + 0.06j * tilt + 0.18j * (rise + 0.6))
    for stroke in strokes:
        shake = chances[5 : 5 + len(stroke)] + 1j * chances[-len(stroke) :]
        path = _spline(len(stroke)) @ (stroke + 0.035 * shake)
        path = path.real + (0.3 + 0.35 * slant) * path.imag - x / 2 - 0.3 + 1j * (path.imag - 1) * (1.1 + 0.3 * stretch)
        path = ((path * pose).conj() + 0.02 * (right + 1j * down) + 1 + 1j) * size
        for start in range(0, len(path) - 1, 4):
            piece = path[start : start + 5]
            pull = np.sin(np.angle(piece[-1] - piece[0]))  # a pen presses harder on the way down
            thickness = max(round(size * (0.0145 + 0.002 * weight + 0.003 * pull)), 1)
            pen.line(piece.view(float).tolist(), fill=int(70 - 25 * pull + 8 * press), width=thickness)
    return np.array(canvas.reduce(2))


@cache
def _spline(points: int) -> np.ndarray:
    """The matrix that takes points to a smooth path through them."""
    from scipy.interpolate import CubicSpline

    return CubicSpline(np.arange(points), np.eye(points))(np.linspace(0, points - 1, 8 * points - 7))
