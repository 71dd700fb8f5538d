"""What `analyze` takes: named sources with their labels, and the two kinds of source that are not features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Progress = Callable[[float, str], None]
"""Called with the share of the work done and what is under way. An exception raised in it cancels the work."""


@dataclass(frozen=True, eq=False)
class Votes:
    """A source of soft labels: vote counts or probabilities, with a row per object and a column per class.

    Parameters
    ----------
    table : array or DataFrame
        The counts or probabilities.
    classes : sequence, optional
        The class of each column. By default a DataFrame's headings, or else the sorted labels.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.analyze(bl.Votes([[0.9, 0.1], [0.1, 0.9]] * 50, ["cat", "dog"])).classes
    ('cat', 'dog')
    """

    table: Any
    classes: Any = None


@dataclass(frozen=True, eq=False)
class Distances:
    """A source known only by a square matrix of distances between its objects.

    Parameters
    ----------
    matrix : array of shape (objects, objects)
        Finite distances, none of them negative.

    Examples
    --------
    >>> import boundlib as bl
    >>> import numpy as np
    >>> places = np.r_[0:20, 100:120]
    >>> bl.analyze(bl.Distances(abs(places - places[:, None])), places > 50).floor().value < 0.05
    True
    """

    matrix: Any


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled data, ready for `analyze`.

    Parameters
    ----------
    name : str
        What pages and reports call the data.
    sources : dict
        By name, each an array, a frame, a sparse matrix, a sequence of pictures, `Votes` or `Distances`.
    labels : array-like or dict
        Each row's class. A dict by source, where the sources share classes but not rows.
    groups : array-like or str, optional
        Each row's group, or the name of that column in a source or in `unused`.
    notes : tuple of str
        What was left out, merged or assumed.
    credit : str
        Who made the data, and its licence.
    true_floors : dict
        For simulated data, the Bayes error of each frozenset of sources.
    keep, ignore : tuple
        Columns that are features even if they look like IDs, and columns to leave out.
    rows_are : str, optional
        How the rows are related, as for `analyze`.
    unused : DataFrame, optional
        Columns that are in no source. An ID among them still tells which rows belong together.

    Examples
    --------
    >>> import boundlib as bl
    >>> iris = bl.example("iris")
    >>> bl.analyze(bl.Dataset("Petals", {"petal": iris.sources["petal"]}, iris.labels)).names
    ('petal',)
    """

    name: str
    sources: Mapping[str, Any] = field(repr=False)
    labels: Any = field(repr=False)
    groups: Any = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    credit: str = ""
    true_floors: Mapping[frozenset[str], float] = field(default_factory=dict, repr=False)
    keep: tuple[Any, ...] = field(default=(), repr=False)
    ignore: tuple[Any, ...] = field(default=(), repr=False, kw_only=True)
    rows_are: str | None = field(default=None, repr=False, kw_only=True)
    unused: Any = field(default=None, repr=False)
