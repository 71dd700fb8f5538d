"""Textbook channels. Priors are equal unless given."""

import math

import numpy as np
from numpy.typing import ArrayLike

from boundlib.errors import InputError
from boundlib.jit import kernel
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number


def _identity(classes: int, chance: float = 0.0) -> np.ndarray:
    if not 0 <= chance <= 1:
        raise InputError(f"the noise is a probability, so it must lie between 0 and 1, not {chance}")
    return np.eye(whole_number(classes, "the number of classes", 2, 2000))


def noiseless(classes: int, prior: ArrayLike | None = None) -> Channel:
    """The observation is the class."""
    return Channel.from_likelihood(_identity(classes), prior)


def symmetric(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """With probability `noise` the observation is another class, each as likely as the next."""
    right = _identity(classes, noise)
    return Channel.from_likelihood((1 - noise) * right + noise * (1 - right) / (classes - 1), prior)


def erasure(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """With probability `noise` the observation is blank; otherwise it is the class."""
    right = _identity(classes, noise)
    return Channel.from_likelihood(np.column_stack([(1 - noise) * right, np.full(len(right), noise)]), prior)


def look_alike(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """Classes come in pairs, and are taken for their twin with probability `noise`. With an odd count, 0 has none."""
    right = _identity(classes, noise)
    odd = len(right) % 2
    twins = np.r_[np.zeros(odd, int), (np.arange(len(right) - odd) ^ 1) + odd]
    return Channel.from_likelihood((1 - noise) * right + noise * right[twins], prior)


def gaussian(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """Class i is normal with mean i and deviation `noise`, observed in narrow bins with an edge at each midpoint."""
    means = np.arange(len(_identity(classes)))
    if not 0 <= noise < np.inf:
        raise InputError(f"the noise is a standard deviation, so it must be zero or more, not {noise}")
    if noise < 0.06:  # the classes overlap by less than a double can hold
        return noiseless(classes, prior)
    fine = math.ceil(min(40 / noise, max(2000 / classes, 4)))  # bins between two means
    tail = np.linspace(0, 6 * noise, 201)[1:]
    edges = np.r_[-tail[::-1], np.linspace(0, means[-1], 2 * math.ceil(fine / 2) * means[-1] + 1), means[-1] + tail]
    below = _normal_share((edges - means[:, None]) / noise)
    return Channel.from_likelihood(np.diff(below, prepend=0.0, append=1.0), prior)


@kernel()
def _normal_share(z: np.ndarray) -> np.ndarray:
    """The normal distribution function. Importing SciPy's would hold up the dashboard's first figure."""
    return np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in z.ravel()]).reshape(z.shape)
