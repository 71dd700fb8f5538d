"""Files of a classifier's predictions, matched to the rows and classes of the data."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import roles
from boundlib.data.dataset import Dataset
from boundlib.data.delimited import Reading
from boundlib.data.formats import listed, read_tables
from boundlib.data.joining import Rows, match_by_key
from boundlib.data.labels import class_names, clean_labels, counted, folded, match_classes, quoted
from boundlib.data.tables import Table, unique_names

_TRUTH = re.compile(r"(^|[ _.])(true|truth|actual|gold|observed)($|[ _.])")
_SCORE = re.compile(r"prob|score|logit|pred|decision|^p$|^p[ _(]")


class Predictions(dict[str, Any]):
    """Classifiers by name, as `Study.redundancy` takes them: a class for each row, or a table of scores by class."""

    notes: tuple[str, ...] = ()


def read_predictions(files: Any, data: Dataset, key: str | None = None, **reading: Any) -> Predictions:
    """Read predicted classes, scores or probabilities for the rows of `data`; a file may hold several classifiers.

    Rows are matched by a key column where there is one, and otherwise by position: among the rows of the data's
    file, or among those of them that have a label.
    """
    if data.labels is None or isinstance(data.labels, Mapping):
        raise ValueError("predictions can be judged only against data with one label for each row")
    labels, _ = clean_labels(data.labels)
    rows = getattr(data, "file_rows", None) or Rows(data.name, len(labels), {})
    kept = getattr(data, "kept", None)
    kept = np.arange(len(labels)) if kept is None else kept
    found, notes = [], []
    for name, file in listed(files):
        for table in _read({name: file} if name else file, Reading(**reading), {rows.count, len(kept)}):
            notes += [f"{table.name}: {note}" for note in table.notes]
            frame = _aligned(table, rows, kept, key or getattr(data, "options", {}).get("key"), notes)
            own = _classifiers(table, _without_data(frame, table, data, labels, notes), labels, notes)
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


def _aligned(table: Table, rows: Rows, kept: np.ndarray, key: str | None, notes: list[str]) -> pd.DataFrame:
    frame = table.frame.assign(**{name: table.written(name) for name in table.columns if table.kind(name) == "text"})
    frame = frame[table.usable()]
    if match := match_by_key(rows, table, key):
        notes += match.notes(rows, table)
        positions = match.positions[kept]
        if missing := int((positions < 0).sum()):
            raise ValueError(
                f"{table.name!r} has no prediction for {missing:,} of the {len(kept):,} rows; predict every row, "
                "as cross_val_predict does, or analyse only the rows that were predicted"
            )
        return frame.drop(columns=match.keys[1], errors="ignore").iloc[positions]
    if len(frame) not in (rows.count, len(kept)):
        raise ValueError(
            f"{table.name!r} has {counted(len(frame), 'row')} and the data has {rows.count:,}; "
            "give a prediction for every row in order, or a key column that both have"
        )
    return frame if len(frame) == len(kept) else frame.iloc[kept]


def _without_data(frame: pd.DataFrame, table: Table, data: Dataset, labels: np.ndarray, notes: list[str]) -> Any:
    """Drop the data's own columns, and the true labels, which must agree with the data's if the rows are in line."""
    classes = class_names(labels)
    truth = match_classes(labels, classes)
    own = {column for source in data.sources.values() if isinstance(source, pd.DataFrame) for column in source.columns}
    own = (
        {column for column in own if not roles.heading_classes([str(column)], classes)}
        if len(frame.columns) > 1
        else set()
    )
    copies = [column for column in frame.columns if column in own and table.has_header]
    frame = frame.drop(columns=copies) if len(copies) < frame.shape[1] else frame
    hard = {name: codes for name in frame.columns if ((codes := match_classes(frame[name], classes)) >= 0).mean() > 0.9}
    label = folded(getattr(data, "label", None) or "label")
    for column, codes in hard.items():
        named = bool(_TRUTH.search(folded(column))) or (folded(column) == label and len(hard) > 1)
        wrong = int((codes != truth).sum())
        if named and wrong:
            raise ValueError(
                f"{column!r} in {table.name!r} differs from the data's labels in {counted(wrong, 'row')}, so the rows "
                "are not in the same order; put them in order, or add a key column to both files"
            )
        if not wrong and frame.shape[1] > 1 and (named or folded(column) == label):
            frame = frame.drop(columns=column)
            notes.append(f"{table.name}: {column!r} holds the true labels, and they agree with the data's.")
    return frame


def _classifiers(table: Table, frame: pd.DataFrame, labels: np.ndarray, notes: list[str]) -> dict[str, Any]:
    classes = class_names(labels)
    numbers = [column for column in frame.columns if frame[column].dtype.kind in "iuf"]
    found: dict[str, Any] = {}
    counting = [folded(column) for column in numbers] == [str(at) for at in range(len(classes))] != classes
    groups = roles.heading_classes(numbers, classes) if table.has_header and not counting else {}
    for title, group in groups.items():
        scores = frame[list(group.values())].set_axis(list(group), axis=1)
        if len(group) > 1 and _are_scores(scores, classes) and (len(group) == len(classes) or roles.are_shares(scores)):
            found[title or "scores"] = scores.reindex(columns=classes, fill_value=0.0).reset_index(drop=True)
            frame = frame.drop(columns=list(group.values()))
    numbers = [column for column in numbers if column in frame and column not in Rows.of(table).keys]
    if not found and len(numbers) == len(classes) and _are_scores(frame[numbers], classes):
        order = _assumed_order(frame[numbers].to_numpy().argmax(axis=1), labels, table.name)
        found["scores"] = frame[numbers].set_axis(order, axis=1).reset_index(drop=True)
        notes.append(f"{table.name}: its columns do not name the classes, and were taken as {quoted(order)}.")
        frame = frame.drop(columns=numbers)
    tables = list(found.values())
    passed = []
    for column in frame.columns:
        alone = frame.shape[1] == 1 and not tables
        decisions, note = _decisions(frame[column], labels, alone, f"{column!r} in {table.name!r}")
        if decisions is None:
            passed.append(column)
        elif not any(np.array_equal(decisions, scores.idxmax(axis=1)) for scores in tables):
            found[column] = decisions
            notes += [f"{table.name}: {note}"] if note else []
    if not found:
        raise ValueError(
            f"{table.name!r} holds no predictions of {quoted(classes)}; "
            "give a column of class names, or a column of scores for each class with its name as the heading"
        )
    notes += [f"{table.name}: passed over {quoted(passed)}, as not predictions."] if passed else []
    return found


def _are_scores(frame: pd.DataFrame, classes: list[str]) -> bool:
    """False for several columns of predicted classes that happen to be numbers."""
    if frame.isna().any(axis=None) and (frame % 1).any(axis=None):
        row = int(frame.isna().any(axis=1).argmax()) + 1
        raise ValueError(f"the scores have a gap in row {row:,}; give a score for every row and class")
    return roles.are_shares(frame) or bool((match_classes(frame.to_numpy().ravel(), classes) < 0).mean() > 0.1)


def _decisions(values: pd.Series, labels: np.ndarray, alone: bool, where: str) -> tuple[Any, str]:
    """One column as a classifier, or None, and a note: from names, codes 0, 1, 2, or one of two classes' score."""
    classes = class_names(labels)
    codes = match_classes(values, classes)
    numeric = values.dtype.kind in "iuf"
    fractions = numeric and bool((values.dropna() % 1).any())
    named = (codes >= 0).mean() > 0.5 and not fractions
    coded = numeric and values.dropna().isin(range(len(classes))).all() and (codes < 0).any() and values.nunique() > 1
    scored = fractions and len(classes) == 2
    expected = alone or _SCORE.search(folded(values.name)) or roles.heading_classes([str(values.name)], classes)
    if not (named or ((coded or scored) and expected)):
        return None, ""
    if values.isna().any():
        raise ValueError(f"{where} has no prediction in {counted(int(values.isna().sum()), 'row')}; predict every row")
    if coded and expected:
        order = _assumed_order(values.to_numpy(dtype=int), labels, where)
        return np.array(order, dtype=object)[values.astype(int)], f"the codes 0, 1, … were taken as {quoted(order)}."
    if scored:
        cut = 0.5 if values.between(0, 1).all() else 0
        above = (values > cut).to_numpy(dtype=int)
        meant = [name for group in roles.heading_classes([str(values.name)], classes).values() for name in group]
        order = sorted(classes, key=meant.__contains__) if meant else _assumed_order(above, labels, where)
        scores = pd.DataFrame({order[0]: 2 * cut - values, order[1]: values}).reset_index(drop=True)
        return scores, f"{values.name!r} above {cut} was taken to mean {order[1]!r}."
    note = f"{quoted(values[codes < 0].unique())} is no class, and counts as wrong." if min(codes) < 0 else ""
    return np.where(codes >= 0, np.array(classes, dtype=object)[codes], values.to_numpy(dtype=object)), note


def _assumed_order(positions: np.ndarray, labels: np.ndarray, where: str) -> list[str]:
    """The classes as scikit-learn orders them, unless another order would make the classifier far better."""
    classes = class_names(labels)
    order = classes if all(re.fullmatch(r"-?[\d.]+", name) for name in classes) else sorted(classes)
    counts = pd.crosstab(positions, match_classes(labels, order))
    right = np.mean(positions == match_classes(labels, order))
    by_chance = pd.Series(labels).value_counts(normalize=True).max()
    best = counts.max(axis=1).sum() / len(labels)
    if best > max(right, by_chance) + 0.1 + 1 / np.sqrt(len(labels)):
        raise ValueError(
            f"{where} does not name the classes, and does not seem to follow their sorted order ({quoted(order)}); "
            "use the classes' names"
        )
    return order
