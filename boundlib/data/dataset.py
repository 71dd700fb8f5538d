"""What `analyze` takes: named sources with their labels, and the two kinds of source that are not features."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Progress = Callable[[float, str], None]
"""Called with the share of the work done and what is under way. An exception raised in it cancels the work."""


@dataclass(frozen=True, eq=False)
class Votes:
    """A source of soft labels: vote counts or probabilities, with a row per object and a column per class.

    The columns are named by `classes` or by a DataFrame's headings; otherwise they are the sorted labels.
    """

    table: Any
    classes: Any = None


@dataclass(frozen=True, eq=False)
class Distances:
    """A source known only by a square matrix of distances between its objects."""

    matrix: Any


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled data, ready for `analyze`.

    A source is an array, a DataFrame, a sparse matrix, a sequence of pictures, `Votes` or `Distances`.
    Where the sources share classes but not rows, `labels` is a dict with each source's own labels.
    `groups` has a value for each row, or is the name of a column of the sources or of `unused`.
    """

    name: str
    sources: Mapping[str, Any] = field(repr=False)
    labels: Any = field(repr=False)
    groups: Any = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    credit: str = ""
    true_floors: Mapping[frozenset[str], float] = field(default_factory=dict, repr=False)
    """For simulated data, the Bayes error of each set of sources."""
    keep: tuple[Any, ...] = field(default=(), repr=False)
    """Columns that are features, even if they look like IDs."""
    ignore: tuple[Any, ...] = field(default=(), repr=False, kw_only=True)
    """Columns of the sources that are left out."""
    rows_are: str | None = field(default=None, repr=False, kw_only=True)
    """How the rows are related, if the user has said so: as for `analyze`."""
    unused: Any = field(default=None, repr=False)
    """A table of columns that are in no source. An ID among them still tells which rows belong together."""
