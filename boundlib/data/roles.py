"""Which column is the label, and whether a table holds features, votes or distances."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from boundlib.data.joining import Rows, repeated_key
from boundlib.data.labels import class_names, clean_labels, folded, match_classes, quoted
from boundlib.data.tables import Table

KINDS = ("features", "votes", "distances")
NOT_NEEDED = "Votes and probabilities need no label."
_BY_NAME = "because of its name"
_LABEL_NAMES = (
    re.compile(r"(class[ _]?)?labels?|class(es|e)?|target|y|y[ _]?true|класс|метка|klasse|clase"),
    re.compile(r"species|outcome|diagnosis|category|вид|диагноз"),
)
_FEW_CLASSES = 10
_ROWS_TRIED = 5_000
_ROWS_FOR_KEYS = 20  # in fewer rows, counts may all differ by chance


def label_candidates(table: Table) -> dict[str, int]:
    """The columns that could hold classes, each with its number of values in a sample of the rows."""
    rows = np.unique(np.linspace(0, len(table.frame) - 1, _ROWS_TRIED).astype(int))
    sample = table.frame[table.usable()].iloc[rows]
    head = np.sort(sample.select_dtypes("number").head(40).to_numpy(dtype=float, na_value=np.nan), axis=0)
    measured = ((np.diff(head, axis=0) > 0).sum(axis=0) > _FEW_CLASSES) & (head % 1 > 0).any(axis=0)
    sample = sample.drop(columns=sample.head(0).select_dtypes("number").columns[measured])  # cheaply, as most are
    values = sample.nunique()
    repeating = values[(values > 1) & (values <= sample.count() * 0.6)]
    return {
        column: int(count)
        for column, count in repeating.items()
        if count <= _FEW_CLASSES or table.kind(column) == "text" or not (sample[column].dropna() % 1).any()
    }


def guess_label(
    tables: Sequence[Table], taken: Sequence[str | None] = (), votes: Sequence[str] = ()
) -> tuple[str | None, str]:
    """The label and the reason for thinking so; or None, with NOT_NEEDED or a message that names the candidates.

    `taken` columns have another role, and `votes` names the tables that are known to hold votes.
    """
    link = repeated_key(tables, None)
    guess, why = _likeliest(tables, [*taken, link[1]] if link else taken)
    a_count = guess is None or (why != _BY_NAME and guess in without_keys(tables[0]))
    return (None, NOT_NEEDED) if a_count and all(t.name in votes or are_ballots(t) for t in tables) else (guess, why)


def _likeliest(tables: Sequence[Table], taken: Sequence[str | None]) -> tuple[str | None, str]:
    for pattern in _LABEL_NAMES:
        named = {
            column: table
            for table in tables
            for column in table.usable()
            if column not in taken and pattern.fullmatch(folded(column)) and _has_classes(table, column)
        }
        if len(named) == 1:
            return next(iter(named)), _BY_NAME
        if named:
            return None, _in_doubt(named)
    alone = [table for table in tables if len(tables) > 1 and len(table.usable()) == 1]
    alone = [table for table in alone if label_candidates(table) and table.usable()[0] not in taken]
    if len(alone) == 1:
        return alone[0].usable()[0], "because it stands alone"
    found = {
        column: (count, table)
        for table in tables
        for column, count in label_candidates(table).items()
        if column not in taken
    }
    likely = [name for name, (count, table) in found.items() if count <= _FEW_CLASSES or table.kind(name) == "text"]
    likely = likely or [name for name, (_, table) in found.items() if _has_classes(table, name)]
    if len(likely) == 1:
        return likely[0], "because no other column looks like classes"
    last = tables[0].frame.columns[-1] if len(tables) == 1 and not tables[0].has_header else None
    if last in likely and found[last][0] == min(found[name][0] for name in likely):
        return last, "because it comes last, where files without a header keep their label"
    if not likely:
        columns = [column for table in tables for column in table.usable()]
        return None, f"none of {quoted(columns, 15)} looks like classes; choose one with the option 'label'"
    return None, _in_doubt(likely)


def _in_doubt(candidates: Iterable[str]) -> str:
    return f"the label is in doubt: it could be {quoted(candidates, 15)}; choose one with the option 'label'"


def _has_classes(table: Table, column: str) -> bool:
    """False for measurements, such as a coordinate called y."""
    if "x" in map(folded, table.frame.columns) and folded(column) == "y":
        return table.kind(column) == "text" or table.frame[column].nunique() <= _FEW_CLASSES
    try:
        clean_labels(table.written(column))
    except ValueError:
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


def are_shares(frame: pd.DataFrame) -> bool:
    """True where every row is a distribution, give or take rounding."""
    if frame.shape[1] < 2 or not is_numeric(frame):
        return False
    return bool((frame.min() >= 0).all() and np.allclose(frame.sum(axis=1), 1, atol=0.02))


def without_keys(table: Table) -> pd.Index:
    """The columns of numbers that are not IDs."""
    keys = Rows.of(table).keys if len(table.frame) > _ROWS_FOR_KEYS else {}
    return pd.Index([column for column in table.usable() if table.kind(column) == "numbers" and column not in keys])


def are_ballots(table: Table) -> bool:
    """True where a table's numbers are shares, or counts whose total barely changes from row to row."""
    frame = table.frame.head(1000)[without_keys(table)]
    values = frame.to_numpy(dtype=float)
    counts = values.size and (values >= 0).all() and not (values % 1).any() and values.sum(axis=1).min() > 1
    return are_shares(frame) or bool(counts and values.sum(axis=1).std() < 0.25 * values.std(axis=0).max())


def heading_classes(headings: Sequence[str], classes: Sequence[str]) -> dict[str, dict[str, str]]:
    """Headings that name a class, as 'cat' or 'p(cat)' do, gathered by the rest: {'p': {class: heading}}."""
    groups: dict[str, dict[str, str]] = {}
    known = {folded(name): name for name in classes}
    for heading, position in zip(headings, match_classes(list(headings), classes), strict=True):
        if position >= 0:
            groups.setdefault("", {})[classes[position]] = heading
            continue
        text = folded(heading).rstrip(")]")
        cuts = [found.start() for found in re.finditer(r"[ _.:=(\[-]", text)]
        splits = [(text[at + 1 :], text[:at]) for at in cuts] + [(text[:at], text[at + 1 :]) for at in cuts[::-1]]
        for name, rest in splits:
            if match := known.get(folded(name)) or known.get(name.replace("_", " ")):
                groups.setdefault(rest.strip(" _"), {})[match] = heading
                break
    return groups


def vote_classes(frame: pd.DataFrame, labels: np.ndarray, named: bool) -> list[str] | None:
    """The class of each column, if a table has one for each class: by its headings where `named`, else in order."""
    classes = class_names(labels)
    if frame.shape[1] != len(classes) or not is_numeric(frame):
        return None
    for group in heading_classes(list(frame.columns), classes).values() if named else ():
        if len(group) == len(classes):
            owners = {heading: name for name, heading in group.items()}
            return [owners[heading] for heading in frame.columns]
    return classes


def are_votes(frame: pd.DataFrame, labels: np.ndarray, classes: Sequence[str]) -> bool:
    """True for counts or shares whose largest column is the label, at least halfway from chance to always."""
    values = frame.to_numpy(dtype=float)
    if not (values >= 0).all() or not (are_shares(frame) or not (values % 1).any()):
        return False
    totals = values.sum(axis=1)
    if totals.std() > 0.25 * totals.mean():  # about as many people vote on each row
        return False
    chance = pd.Series(labels).value_counts(normalize=True).max()
    return bool(np.mean(np.array(classes, dtype=object)[values.argmax(axis=1)] == labels) > (1 + chance) / 2)
