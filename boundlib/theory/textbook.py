"""Textbook channels. Priors are equal unless given."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from boundlib.errors import InputError
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number


def _identity(classes: int, chance: float = 0.0) -> np.ndarray:
    if not 0 <= chance <= 1:
        raise InputError(f"the noise is a probability, so it must lie between 0 and 1, not {chance}")
    return np.eye(whole_number(classes, "the number of classes", 2, 2000))


def noiseless(classes: int, prior: ArrayLike | None = None) -> Channel:
    """The observation is the class.

    Parameters
    ----------
    classes : int
        The number of classes.
    prior : array-like, optional
        The classes' shares; equal by default.

    Returns
    -------
    Channel

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.noiseless(4).bayes_error
    0.0
    """
    return Channel.from_likelihood(_identity(classes), prior)


def symmetric(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """With probability `noise` the observation is another class, each as likely as the next.

    Parameters
    ----------
    classes : int
        The number of classes.
    noise : float
        The chance of a wrong observation.
    prior : array-like, optional
        The classes' shares; equal by default.

    Returns
    -------
    Channel

    Examples
    --------
    >>> import boundlib as bl
    >>> round(bl.symmetric(3, noise=0.1).bayes_error, 3)
    0.1
    """
    right = _identity(classes, noise)
    return Channel.from_likelihood((1 - noise) * right + noise * (1 - right) / (classes - 1), prior)


def erasure(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """With probability `noise` the observation is blank; otherwise it is the class.

    Parameters
    ----------
    classes : int
        The number of classes.
    noise : float
        The chance of a blank.
    prior : array-like, optional
        The classes' shares; equal by default.

    Returns
    -------
    Channel

    Examples
    --------
    >>> import boundlib as bl
    >>> round(bl.erasure(2, noise=0.3).bayes_error, 3)
    0.15
    """
    right = _identity(classes, noise)
    return Channel.from_likelihood(np.column_stack([(1 - noise) * right, np.full(len(right), noise)]), prior)


def look_alike(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """Classes come in pairs, and are taken for their twin with probability `noise`. With an odd count, 0 has none.

    Parameters
    ----------
    classes : int
        The number of classes.
    noise : float
        The chance that a class is taken for its twin.
    prior : array-like, optional
        The classes' shares; equal by default.

    Returns
    -------
    Channel

    Examples
    --------
    >>> import boundlib as bl
    >>> round(bl.look_alike(4, noise=0.2).bayes_error, 3)
    0.2
    """
    right = _identity(classes, noise)
    odd = len(right) % 2
    twins = np.r_[np.zeros(odd, int), (np.arange(len(right) - odd) ^ 1) + odd]
    return Channel.from_likelihood((1 - noise) * right + noise * right[twins], prior)


def gaussian(classes: int, noise: float, prior: ArrayLike | None = None) -> Channel:
    """Class i is normal with mean i and deviation `noise`, observed in narrow bins with an edge at each midpoint.

    Parameters
    ----------
    classes : int
        The number of classes.
    noise : float
        The standard deviation of each class.
    prior : array-like, optional
        The classes' shares; equal by default.

    Returns
    -------
    Channel

    Examples
    --------
    >>> import boundlib as bl
    >>> round(bl.gaussian(2, noise=0.5).bayes_error, 4)
    0.1587
    """
    means = np.arange(len(_identity(classes)))
    if not 0 <= noise < np.inf:
        raise InputError(f"the noise is a standard deviation, so it must be zero or more, not {noise}")
    if noise < 0.06:  # the classes overlap by less than a double can hold
        return noiseless(classes, prior)
    fine = math.ceil(min(40 / noise, max(2000 / classes, 4)))  # bins between two means
    tail = np.linspace(0, 6 * noise, 201)[1:]
    edges = np.r_[-tail[::-1], np.linspace(0, means[-1], 2 * math.ceil(fine / 2) * means[-1] + 1), means[-1] + tail]
    below = ndtr((edges - means[:, None]) / noise)
    return Channel.from_likelihood(np.diff(below, prepend=0.0, append=1.0), prior)
