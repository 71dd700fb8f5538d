"""Which column is the label, and whether a table holds features, votes or distances."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from boundlib.data.joining import key_columns, repeated_key
from boundlib.data.labels import canonical, clean_labels, quoted
from boundlib.data.numbers import has_fractions
from boundlib.data.tables import Table
from boundlib.data.votes import are_shares, heading_classes
from boundlib.errors import InputError

KINDS = ("features", "votes", "distances")
NOT_NEEDED = "Votes and probabilities need no label."
_BY_NAME = "because of its name"
_SURE_NAMES = re.compile(r"(class[ _]?)?labels?|target|y|y[ _]?true|(ground[ _]?)?truth|метка")
_LIKELY_NAMES = (re.compile(r"class(es|e)?|класс|klasse|clase"), re.compile(r"species|outcome|diagnosis|вид|диагноз"))
_YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"false", "true"}, {"n", "y"})
_FEW_CLASSES = 10
_ROWS_TRIED = 5_000
_TALLIES = ("count", "counts", "freq", "frequency", "n")
_ROWS_FOR_KEYS = 20  # in fewer rows, counts may all differ by chance
_STEADY = 0.25  # the most that the total of votes varies, beside the votes for one class


def label_candidates(table: Table) -> dict[str, int]:
    """The columns that could hold classes, each with its number of values in a sample of the rows."""
    rows = np.unique(np.linspace(0, len(table.frame) - 1, _ROWS_TRIED).astype(int))
    sample = table.frame.iloc[rows][[] if table.answers else table.usable()]
    numbers = sample.columns[[dtype.kind == "f" for dtype in sample.dtypes]]
    head = np.sort(sample[numbers].head(4 * _FEW_CLASSES).to_numpy(float), axis=0)
    measured = ((np.diff(head, axis=0) > 0).sum(axis=0) > _FEW_CLASSES) & (head != head.round()).any(axis=0)
    sample = sample.drop(columns=numbers[measured])  # cheaply, as most are
    values = sample.nunique()
    repeating = values[(values > 1) & (values <= sample.count() * 0.6)]
    return {
        name: int(count)
        for name, count in repeating.items()
        if count <= _FEW_CLASSES or not has_fractions(sample[name])
    }


def guess_label(
    tables: Sequence[Table], taken: Sequence[str | None] = (), votes: Sequence[str] = ()
) -> tuple[str | None, str]:
    """The label and the reason for thinking so; or None, with NOT_NEEDED or words that name the candidates.

    `taken` columns have another role, and `votes` names the tables that are known to hold votes.
    """
    link = repeated_key(tables, None)
    guess, why = _likeliest(tables, [*taken, link[1]] if link else taken)
    a_count = guess is None or (why != _BY_NAME and guess in without_keys(tables[0]))
    voted = a_count and all(
        each.name in votes or each.answers or are_ballots(each.frame[without_keys(each)]) for each in tables
    )
    return (None, NOT_NEEDED) if voted else (guess, why)


def _likeliest(tables: Sequence[Table], taken: Sequence[str | None]) -> tuple[str | None, str]:
    owners = {column: table for table in tables for column in table.usable() if column not in taken}
    for pattern in _SURE_NAMES, *_LIKELY_NAMES:
        if named := [
            name for name in owners if pattern.fullmatch(canonical(name)) and _has_classes(owners[name], name)
        ]:
            rivals = [] if pattern is _SURE_NAMES else _last_flag(owners[named[0]], taken)
            return (named[0], _BY_NAME) if len({*named, *rivals}) == 1 else (None, _in_doubt([*named, *rivals]))
    found = {name: count for table in tables for name, count in label_candidates(table).items() if name in owners}
    if len(alone := [name for name in found if len(tables) > 1 and owners[name].usable() == [name]]) == 1:
        return alone[0], "because it stands alone"
    likely = [name for name, count in found.items() if count <= _FEW_CLASSES or owners[name].kind(name) == "text"]
    likely = likely or [name for name in found if _has_classes(owners[name], name)]
    if len(likely) == 1:
        return likely[0], "because no other column looks like classes"
    last = tables[0].frame.columns[-1] if len(tables) == 1 and not tables[0].has_header else ""
    if last in likely and found[last] == min(found[name] for name in likely):
        return last, "because it comes last, where files without a header keep their label"
    return None, _in_doubt(likely) if likely else f"none of {quoted(owners, 15)} looks like classes"


def _in_doubt(candidates: Iterable[str]) -> str:
    return f"the label is in doubt: it could be {quoted(dict.fromkeys(candidates), 15)}"


def _last_flag(table: Table, taken: Sequence[str | None]) -> list[str]:
    """A last column of yes or no may well be the outcome, beside a 'class' or a 'diagnosis' that is a feature.

    Not so where most columns are like it.
    """
    names = [name for name in table.usable() if name not in taken][-_ROWS_FOR_KEYS:]
    flags = [
        name
        for name in names
        if set(map(canonical, table.written(name).head(_ROWS_TRIED).dropna().unique())) in _YES_OR_NO
    ]
    return names[-1:] if names[-1] in flags and 2 * len(flags) <= len(names) else []


def _has_classes(table: Table, column: str) -> bool:
    """False for measurements, such as a coordinate called y."""
    if "x" in map(canonical, table.frame.columns) and canonical(column) == "y":
        return table.kind(column) == "text" or table.frame[column].nunique() <= _FEW_CLASSES
    try:
        clean_labels(table.written(column).iloc[:: len(table.frame) // (20 * _ROWS_TRIED) + 1])
    except InputError:
        return False
    return True


def is_numeric(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "iuf" for dtype in frame.dtypes)


def are_distances(frame: pd.DataFrame) -> bool:
    """True for a square of numbers that are never negative, and zero on the diagonal alone, or nearly so."""
    if frame.shape[0] != frame.shape[1] or len(frame) < 4 or not is_numeric(frame):
        return False
    matrix = frame.to_numpy()
    return bool(matrix.min() >= 0 and np.diag(matrix).max() <= 1e-3 * matrix.mean() and (matrix > 0).mean() > 0.5)


def without_keys(table: Table) -> list[str]:
    """The columns of numbers that are not IDs."""
    keys = key_columns(table) if len(table.frame) > _ROWS_FOR_KEYS and not table.answers else []
    return [column for column in table.usable() if table.kind(column) == "numbers" and column not in keys]


def are_ballots(frame: pd.DataFrame) -> bool:
    """True for shares, or for counts that compete: their total barely changes from row to row, as marks' would."""
    values = frame.head(_ROWS_TRIED).to_numpy(dtype=float)
    counts = values.size and (values >= 0).all() and not has_fractions(values) and values.sum(axis=1).min() > 1
    return are_shares(values) or bool(counts and values.sum(axis=1).std() < _STEADY * values.std(axis=0).max())


def vote_classes(
    frame: pd.DataFrame, labels: np.ndarray, classes: list[str], named: bool, stated: bool
) -> list[str] | None:
    """The class of each column, if a table holds votes: by its headings where `named`, else in order.

    Unless that is `stated`, the largest column must be the label at least halfway from chance to always.
    """
    if frame.shape[1] != len(classes) or not is_numeric(frame) or not (stated or are_ballots(frame)):
        return None
    groups = heading_classes(list(frame.columns), classes).values() if named else ()
    order = next((list(group) for group in groups if len(group) == len(classes)), classes)
    chance = pd.Series(labels).value_counts(normalize=True).max()
    agrees = np.mean(np.array(order, dtype=object)[frame.to_numpy().argmax(axis=1)] == labels) > (1 + chance) / 2
    return order if stated or agrees else None


def tallies(columns: Iterable[str]) -> list[str]:
    """The columns that are named like a count of rows."""
    return [name for name in columns if name.casefold() in _TALLIES]


def lists_frequencies(table: Table, label: str, count: str) -> bool:
    """Whether it lists each kind of row once, and most kinds under several classes, beside a whole number."""
    if table.kind(count) != "numbers" or has_fractions(table.frame[count]):
        return False
    rest = table.frame.drop(columns=[count, *(each for each in table.frame if table.kind(each) == "index")])
    mixed = rest.drop(columns=label).duplicated(keep=False).sum() > len(rest) / 2
    return bool(mixed and not rest.duplicated().any())
