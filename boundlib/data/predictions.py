"""Files of a classifier's predictions, matched to the rows and classes of the data."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.assembly import Loaded
from boundlib.data.cells import Column
from boundlib.data.classifiers import classifiers_in, decisions
from boundlib.data.dataset import Dataset
from boundlib.data.delimited import Reading
from boundlib.data.formats import file_names, listed, read_tables
from boundlib.data.frames import in_pandas
from boundlib.data.joining import Match, counts_rows, key_columns, match_rows
from boundlib.data.labels import class_names, clean_labels, counted, match_classes
from boundlib.data.names import says_id, words
from boundlib.data.numbers import has_fractions
from boundlib.data.tables import Table, loose, unique_names
from boundlib.data.votes import heading_classes
from boundlib.errors import InputError

_ROW = re.compile(r"row ?(index|ids?|number|no|nr)?")  # as caret, tidymodels and mlr3 head the rows' numbers
_CLEARLY = 3  # standard errors


class Predictions(dict[str, Any]):
    """Classifiers by name, as `Study.redundancy` takes them: a class for each row, or a table of scores by class."""

    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def read_predictions(files: object, data: Dataset, key: str | None = None, **reading: str | bool | None) -> Predictions:
    """Read predicted classes, scores or probabilities for the rows of `data`. A file may hold several classifiers.

    Parameters
    ----------
    files : path, open file, File or frame; or a list of those, or a dict of them by name
    data : Dataset
        The data that was predicted.
    key : str, optional
        A column that both have. With none, rows are matched by a shared ID or by stated row numbers; and where
        nothing speaks against it, by position among the rows of the data's file, or among those with a label.
    **reading
        `encoding`, `separator`, `decimal`, `header` and `sheet`, where a file is misread.

    Returns
    -------
    dict
        What `Study.redundancy` takes, for each classifier by name. Its `notes` say how the files were read.

    Examples
    --------
    >>> import boundlib as bl
    >>> data = bl.load(bl.File("pets.csv", b"id,mass,kind\\na,4.5,cat\\nb,30,dog\\nc,3.9,cat\\n"), label="kind")
    >>> list(bl.read_predictions(bl.File("rule.csv", b"id,guess\\nc,dog\\nb,dog\\na,cat\\n"), data)["rule"])
    ['cat', 'dog', 'dog']
    """
    if data.labels is None or isinstance(data.labels, Mapping):
        raise InputError("predictions can be judged only against data with one label for each row")
    labels, _ = clean_labels(data.labels)
    frames = [frame for part in data.sources.values() if isinstance(frame := in_pandas(part), pd.DataFrame)]
    index = next(
        (part.index for part in (data.labels, *frames) if isinstance(part, pd.Series | pd.DataFrame)),
        pd.RangeIndex(len(labels)),
    )
    rows = data.table if isinstance(data, Loaded) and data.table else _in_memory(data.name, frames, index)
    kept = data.kept if isinstance(data, Loaded) and data.kept is not None else np.arange(len(labels))
    own = {column for frame in frames for column in frame.columns}
    found, notes = [], []
    for name, file in listed(files):
        for table in _read({name: file} if name else file, Reading(**reading), {len(rows.frame), len(kept)}):  # type: ignore[arg-type]
            match, number = _match(rows, table, kept, key)
            frame = _columns(table, class_names(labels), own, {number, *match.keys[1:]}).iloc[match.positions]
            try:
                each, more = classifiers_in(
                    frame.reset_index(drop=True), labels, getattr(data, "label", None) or "label", table.has_header
                )
            except InputError as error:
                raise InputError(f"{table.name!r} cannot be judged: ", *error.args) from None
            if number:
                _check_numbers(table, number, match.positions, kept, labels, each)
                more.insert(0, f"its rows were matched by the row numbers in {number!r}.")
            notes += [
                *(match.notes(rows, table) if match.keys else ()),
                *(f"{table.name}: {note}" for note in (*table.notes, *more)),
            ]
            found += [(f"{table.name}: {title}" if len(each) > 1 else table.name, one) for title, one in each.items()]
    titles, _ = unique_names([title for title, _ in found])
    predictions = Predictions(
        zip(titles, (one.set_axis(index) if one.ndim == 2 else one for _, one in found), strict=True)
    )
    predictions.notes = tuple(notes)
    predictions.files = file_names(files)
    return predictions


def _in_memory(name: str, frames: list[pd.DataFrame], index: pd.Index) -> Table:
    """Data that came from no file, as if it had been saved with its index."""
    first = pd.Series(index.to_flat_index(), name=index.name or "column 1")
    frame = pd.concat([first, *(frame.reset_index(drop=True) for frame in frames)], axis=1)
    frame = frame.set_axis(unique_names([str(name) for name in frame.columns])[0], axis=1)
    return Table(name, frame, columns={} if index.name else {"column 1": Column(first, "index")})


def _read(file: Any, reading: Reading, counts: set[int]) -> list[Table]:
    """A header such as '0' or '1,2,10' looks like data, and data like a header. The number of rows settles it."""
    tables = read_tables(file, reading)
    table = tables[0]
    first = table.frame.iloc[0].dropna()
    if len(tables) > 1 or reading.header is not None or len(table.frame) in counts:
        return tables
    if table.has_header:
        wrong = len(table.frame) + 1 in counts and table.frame.columns.str.fullmatch(r"[-+\d.e]+( \(\d+\))?").all()
    else:
        heads = list(first) == [0] or (
            first.is_unique and len(first) > 1 and not has_fractions(pd.to_numeric(first, errors="coerce"))
        )
        wrong = len(table.frame) - 1 in counts and heads
    return read_tables(file, replace(reading, header=not table.has_header)) if wrong else tables


def _match(rows: Table, table: Table, kept: np.ndarray, key: str | None) -> tuple[Match, str | None]:
    """Where each row of the data is in the table, and the column of row numbers that said so, if one did."""
    numbers = [
        name
        for name in table.frame.columns
        if _ROW.fullmatch(words(name)) and loose(name) not in map(loose, rows.frame.columns)
    ]
    idle = [
        [name for name in each.columns if each.kind(name) == "index" and counts_rows(each.frame[name])]
        for each in (rows, table)
    ]
    mine, theirs = (
        replace(each, frame=each.frame.drop(columns=names)) for each, names in zip((rows, table), idle, strict=True)
    )
    match = None if numbers and not key else match_rows(mine, theirs, key, ("remove that column",))
    if match and (missing := int((match.positions[kept] < 0).sum())):
        raise InputError(
            f"{table.name!r} has no prediction for {missing:,} of the {len(kept):,} rows; predict every row, "
            "as cross_val_predict does, or analyse only the rows that were predicted"
        )
    if match:
        return Match(match.positions[kept], match.keys), None
    if len(table.frame) not in (len(rows.frame), len(kept)):
        raise InputError(
            f"{table.name!r} has {counted(len(table.frame), 'row')} and the data has {len(rows.frame):,}; "
            "give a prediction for every row in order, or a key column that both have"
        )
    in_order = _in_order(table, kept)
    for name in numbers or [name for name in key_columns(theirs) if table.kind(name) == "index" or says_id(name)]:
        values = table.frame[name]
        if values.dtype.kind not in "iuf" or values.is_monotonic_increasing:
            continue
        if any(np.array_equal(np.sort(values), base + at) for base in (0, 1) for at in (np.arange(len(values)), kept)):
            return Match(np.argsort(values.to_numpy())[in_order]), name
        if numbers or table.kind(name) == "index":
            raise InputError(
                f"{name!r} in {table.name!r} is out of order, and does not number the data's rows once each; "
                "add a key column to both files, or remove it if the rows are in the same order"
            )
    return Match(in_order), None


def _in_order(table: Table, kept: np.ndarray) -> np.ndarray:
    return np.arange(len(kept)) if len(table.frame) == len(kept) else kept


def _check_numbers(
    table: Table, name: str, positions: np.ndarray, kept: np.ndarray, labels: np.ndarray, found: dict[str, Any]
) -> None:
    """Row numbers may date from before the data's file was shuffled. The labels can show that, but never choose."""
    chosen = pd.Series(decisions(next(iter(found.values()))), positions)
    standing = chosen[~chosen.index.duplicated()].reindex(_in_order(table, kept))
    lead = ((standing == labels).to_numpy(int) - (chosen == labels).to_numpy(int))[standing.notna()]
    if lead.sum() > _CLEARLY * np.linalg.norm(lead):
        raise InputError(
            f"the row numbers in {name!r} of {table.name!r} do not seem to be those of the data's file, as the rows "
            "fit the labels far better as they stand; remove that column, or add a key column to both files"
        )


def _columns(table: Table, classes: list[str], own: set[Any], spent: set[str | None]) -> pd.DataFrame:
    """Without keys and copies of the data's own columns. Class names stay as written, and '75 %' becomes 0.75."""
    names = [name for name in table.usable() if name not in spent and not _ROW.fullmatch(words(name))]
    names = [
        name for name in names if not table.has_header or name not in own or heading_classes([name], classes)
    ] or names
    columns = {name: table.frame[name] for name in names}
    for name in names:
        written = table.written(name)
        if written.dtype.kind == "O" and table.kind(name) == "numbers":
            named = (match_classes(written, classes) >= 0).mean() > 0.9
            columns[name] = written if named else columns[name] / (100 if written.str.endswith("%").any() else 1)
    return pd.DataFrame(columns, index=table.frame.index)
