"""Files of a classifier's predictions, matched to the rows and classes of the data."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import roles
from boundlib.data.classifiers import classifiers_in, decisions
from boundlib.data.dataset import Dataset
from boundlib.data.delimited import Reading
from boundlib.data.formats import listed, read_tables
from boundlib.data.joining import Rows, check_no_key_is_missed, match_by_key, row_numbers
from boundlib.data.labels import class_names, clean_labels, counted, match_classes
from boundlib.data.tables import Table, unique_names
from boundlib.errors import InputError

Found = tuple[dict[str, Any], list[str]]  # classifiers by name, and notes


class Predictions(dict[str, Any]):
    """Classifiers by name, as `Study.redundancy` takes them: a class for each row, or a table of scores by class."""

    notes: tuple[str, ...] = ()


def read_predictions(files: Any, data: Dataset, key: str | None = None, **reading: Any) -> Predictions:
    """Read predicted classes, scores or probabilities for the rows of `data`; a file may hold several classifiers.

    Rows are matched by a key column where there is one, and otherwise by position: among the rows of the data's
    file, or among those of them that have a label.
    """
    if data.labels is None or isinstance(data.labels, Mapping):
        raise InputError("predictions can be judged only against data with one label for each row")
    labels, _ = clean_labels(data.labels)
    rows = getattr(data, "file_rows", None) or Rows(data.name, len(labels), {})
    kept = getattr(data, "kept", None)
    kept = np.arange(len(labels)) if kept is None else kept
    inherited = getattr(data, "options", {}).get("key", "")
    inherited = inherited if inherited in rows.keys and rows.keys[inherited].is_unique else None
    found, notes = [], []
    for name, file in listed(files):
        for table in _read({name: file} if name else file, Reading(**reading), {rows.count, len(kept)}):
            read = partial(_classifiers, table, data, labels)
            own, more = _aligned(table, rows, kept, labels, key, inherited, read)
            notes += [*(f"{table.name}: {note}" for note in table.notes), *more]
            found += [(f"{table.name}: {title}" if len(own) > 1 else table.name, each) for title, each in own.items()]
    predictions = Predictions(
        zip(unique_names([name for name, _ in found])[0], [each for _, each in found], strict=True)
    )
    predictions.notes = tuple(notes)
    return predictions


def _read(file: Any, reading: Reading, counts: set[int]) -> list[Table]:
    """A header such as '0' or '1,2,10' looks like data, and data like a header. The number of rows settles it."""
    tables = read_tables(file, reading)
    table = tables[0]
    count = len(table.frame)
    if len(tables) > 1 or reading.header is not None or count in counts:
        return tables
    headings = pd.to_numeric(table.frame.columns.str.replace(r" \(\d+\)$", "", regex=True), errors="coerce")
    if count - 1 in counts and not table.has_header:
        first = table.frame.iloc[0].dropna()
        header = list(first) == [0] or (first.is_unique and len(first) > 1 and not any(first.map(_is_fraction)))
        return read_tables(file, replace(reading, header=True)) if header else tables
    return (
        read_tables(file, replace(reading, header=False)) if count + 1 in counts and headings.notna().all() else tables
    )


def _is_fraction(value: Any) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _aligned(
    table: Table,
    rows: Rows,
    kept: np.ndarray,
    labels: np.ndarray,
    key: str | None,
    inherited: str | None,
    read: Callable[..., Found],
) -> Found:
    """What `read` finds in the table's rows, once they are in the data's order. `inherited` is the data's own key."""
    match = match_by_key(rows, table, key or inherited)
    numbered = None if key else row_numbers(table, rows.count, kept)
    if match and not (numbered and (match.positions[kept] < 0).any()):
        if missing := int((match.positions[kept] < 0).sum()):
            raise InputError(
                f"{table.name!r} has no prediction for {missing:,} of the {len(kept):,} rows; predict every row, "
                "as cross_val_predict does, or analyse only the rows that were predicted"
            )
        found, notes = read(match.positions[kept], match.keys[1])
        return found, match.notes(rows, table) + notes
    if not numbered:
        check_no_key_is_missed(rows, table, key, "remove it if the rows are in the same order")
    if len(table.frame) not in (rows.count, len(kept)):
        raise InputError(
            f"{table.name!r} has {counted(len(table.frame), 'row')} and the data has {rows.count:,}; "
            "give a prediction for every row in order, or a key column that both have"
        )
    in_order = np.arange(len(kept)) if len(table.frame) == len(kept) else kept
    if not numbered:
        return read(in_order, None)
    by_number = pd.Index(table.frame[numbered]).get_indexer(kept)
    if np.array_equal(by_number, in_order):
        return read(in_order, numbered)
    orders = {f"by the row numbers in {numbered!r}": by_number, f"as they stand, not by {numbered!r}": in_order}
    return _better_order(table, numbered, orders, labels, read)


def _better_order(
    table: Table, column: str, orders: dict[str, np.ndarray], labels: np.ndarray, read: Callable[..., Found]
) -> Found:
    """Shuffled row numbers may point into the data's file, or date from before that file was shuffled too.

    In the wrong order a classifier is at chance, so a sign test on the rows that only one order gets right decides.
    """
    results, errors = {}, []
    for how, positions in orders.items():
        try:
            results[how] = read(positions, column)
        except ValueError as error:  # as where a column of true labels disagrees
            errors.append(error)
    if not results:
        raise errors[0]
    hits = {how: np.mean([decisions(each) == labels for each in own.values()], 0) for how, (own, _) in results.items()}
    best = max(hits, key=lambda how: hits[how].sum())
    leads = [hits[best] - other for how, other in hits.items() if how != best]
    if any(lead.sum() < 3 * np.linalg.norm(lead) for lead in leads):
        raise InputError(
            f"{column!r} in {table.name!r} holds shuffled row numbers, and the data has none to match them to; "
            "save the predictions in the data's order without that column, or add a key column to both files"
        )
    found, notes = results[best]
    return found, [f"{table.name}: its rows were taken {best}; only so do they fit the labels.", *notes]


def _classifiers(table: Table, data: Dataset, labels: np.ndarray, positions: np.ndarray, key: str | None) -> Found:
    """The classifiers in some rows of a table, leaving aside its key and any copy of the data's own columns."""
    classes = class_names(labels)
    columns = {name: _values(table, name, classes) for name in table.usable() if name != key}
    frame = pd.DataFrame(columns, index=table.frame.index).iloc[positions]
    frames = [source for source in data.sources.values() if isinstance(source, pd.DataFrame)]
    own = {column for source in frames for column in source.columns} if table.has_header else set()
    copies = [name for name in frame.columns if name in own and not roles.heading_classes([name], classes)]
    frame = frame.drop(columns=copies) if len(copies) < frame.shape[1] else frame
    found, notes = classifiers_in(frame, labels, getattr(data, "label", None) or "label", table.has_header, table.name)
    index = next((part.index for part in (data.labels, *frames) if isinstance(part, pd.Series | pd.DataFrame)), None)
    if index is not None:  # so that nobody takes the scores for a reordering of the data
        found = {name: each.set_axis(index) if each.ndim == 2 else each for name, each in found.items()}
    return found, [f"{table.name}: {note}" for note in notes]


def _values(table: Table, name: str, classes: list[str]) -> pd.Series:
    """Class names as they were written, even where they look like numbers, and '75 %' as 0.75."""
    written = table.written(name)
    if written.dtype.kind in "iuf":
        return written
    if table.kind(name) == "text" or (match_classes(written, classes) >= 0).mean() > 0.9:
        return written
    return table.frame[name] / (100 if written.str.endswith("%").any() else 1)
