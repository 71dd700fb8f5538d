"""Which columns of a file of predictions are classifiers, and which are the truth or bookkeeping."""

import re
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data import roles
from boundlib.data.labels import class_names, counted, folded, match_classes, quoted
from boundlib.errors import InputError

_TRUTH = re.compile(r"\b(true|truth|actual|gold|observed|expected|real|y (test|val|valid)|ytrue|ytest|groundtruth)\b")
_LABEL = re.compile(r"y|labels?|class|target|reference")  # the truth beside a prediction, but a prediction alone
_PREDICTED = re.compile(r"pred|guess|\bhat\b|yhat")
_SCORE = re.compile(r"prob|score|logit|pred|decision|^p\b")
_PERCENT = re.compile(r"prob|percent|pct|%")
_BOOKKEEPING = re.compile(r"(\w+ )?(k?fold|split|seed|run|epoch|(in)?correct|wrong|error|loss|weight)( id| number)?")


def classifiers_in(
    frame: pd.DataFrame, labels: np.ndarray, label: str | None, has_header: bool, file: str
) -> tuple[dict[str, Any], list[str]]:
    """The classifiers in a table whose rows are the data's, and notes on how its columns were read."""
    classes = class_names(labels)
    frame = frame.reset_index(drop=True)
    truths = _truths(frame, labels, label, file)
    notes = [f"{column!r} holds the true labels, and they agree with the data's." for column in truths]
    frame = frame.drop(columns=truths)
    passed = _bookkeeping(frame, labels) if frame.shape[1] > 1 else []
    found, frame = _score_tables(frame.drop(columns=passed), labels, has_header, file, notes)
    hard = _hard(frame, classes)
    for column in sorted(frame.columns, key=hard.__contains__):  # scores first: they say more than their decisions
        values, where = frame[column], f"{column!r} in {file!r}"
        alone = frame.shape[1] == 1 and not found
        bare = not hard and roles.is_numeric(frame[[column]]) and values.between(0, 1).all()
        expected = bool(alone or bare or _SCORE.search(_words(column)) or roles.heading_classes([column], classes))
        each, note = _classifier(values, labels, expected, column in hard, bool(hard or found), where)
        tables = [table for table in found.values() if table.ndim == 2]
        if each is None:
            passed.append(column)
        elif not any(np.array_equal(decisions(each), decisions(table)) for table in tables if each.ndim == 1):
            found[column] = each
            notes += [note] if note else []
    if not found:
        raise InputError(
            f"{file!r} holds no predictions of {quoted(classes)} in {quoted([*truths, *passed])}; "
            "give a column of class names, or a column of scores for each class with its name as the heading"
        )
    return found, notes + [f"passed over {quoted(passed)}, as not predictions."] * bool(passed)


def decisions(classifier: Any) -> np.ndarray:
    """The class chosen in each row."""
    return np.asarray(classifier.idxmax(axis=1) if classifier.ndim == 2 else classifier, dtype=object)


def _words(heading: Any) -> str:
    """'TrueLabel' and 'true_label' are both 'true label'."""
    return re.sub(r"[_.-]", " ", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(heading))))


def _has_fractions(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and bool((values.dropna() % 1).any())


def _hard(frame: pd.DataFrame, classes: list[str]) -> dict[str, np.ndarray]:
    """The columns of class names, each as positions among the classes."""
    found = {}
    for column, values in frame.items():
        if (match_classes(values.head(200), classes) >= 0).any():
            codes = match_classes(values, classes)
            if (codes >= 0).mean() > 0.9 and not _has_fractions(values[codes < 0]):
                found[column] = codes
    return found


def _truths(frame: pd.DataFrame, labels: np.ndarray, label: str | None, file: str) -> list[str]:
    """The columns of true labels, known by name or by being right in every row. They check the order of the rows."""
    classes = class_names(labels)
    truth, hard = match_classes(labels, classes), _hard(frame, classes)
    scored = roles.heading_classes(list(frame.columns), classes).values()
    one_hot = {column for group in scored if len(group) == len(classes) for column in group.values()}
    named, right = [], []
    for column, codes in hard.items():
        words, wrong = _words(column), int((codes != truth).sum())
        if column in one_hot or (_PREDICTED.search(words) and folded(column) != folded(label)):
            continue
        beside = len(hard) > 1 or (frame.shape[1] > 1 and _is_shuffle(codes, truth))
        if _TRUTH.search(words) or (beside and (_LABEL.fullmatch(words) or folded(column) == folded(label))):
            named.append(column)
            if wrong:
                raise InputError(
                    f"{column!r} in {file!r} differs from the data's labels in {counted(wrong, 'row')}, so the rows "
                    "are not in the same order; put them in order, or add a key column to both files"
                )
        elif not wrong:
            right.append(column)
    others = len(hard) > 1 or any(_has_fractions(values) for name, values in frame.items() if name not in hard)
    return named or right[: int(others)]


def _is_shuffle(codes: np.ndarray, truth: np.ndarray) -> bool:
    """True for exactly the labels' count of each class, with about as many mistakes as chance makes."""
    by_chance = 1 - np.sum((np.unique(truth, return_counts=True)[1] / len(truth)) ** 2)
    return np.array_equal(np.sort(codes), np.sort(truth)) and bool(np.mean(codes != truth) > 0.75 * by_chance)


def _bookkeeping(frame: pd.DataFrame, labels: np.ndarray) -> list[str]:
    """Folds and the like; flags for the rows that another column gets right; the chosen class's own probability."""
    classes = class_names(labels)
    named = [name for name in frame if _BOOKKEEPING.fullmatch(_words(name))]
    named = [name for name in named if not roles.heading_classes([name], classes)]
    frame = frame.drop(columns=named)
    hard = {name: codes for name, codes in _hard(frame, classes).items() if len(set(codes)) > 1}
    hits = {name: codes == match_classes(labels, classes) for name, codes in hard.items()}
    flags: list[str] = []
    for column in reversed(frame.columns if len(classes) == 2 else []):
        values = frame[column]
        others = [hit for name, hit in hits.items() if name != column and name not in flags]
        if not others or _PREDICTED.search(_words(column)):
            continue
        if values.nunique() == 2:
            first = (values == values[0]).to_numpy()
            flags += [column] * any((first == hit).all() or (first != hit).all() for hit in others)
        elif values.dtype.kind in "iuf" and values.nunique() > 2 and not roles.heading_classes([column], classes):
            flags += [column] * bool(values.between(0.5, 1).all() or values.between(50, 100).all())
    return named + flags


def _score_tables(
    frame: pd.DataFrame, labels: np.ndarray, has_header: bool, file: str, notes: list[str]
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The sets of columns with a score for each class, and the columns that are left."""
    classes = class_names(labels)
    numbers = [column for column in frame.columns if frame[column].dtype.kind in "iuf"]
    found: dict[str, Any] = {}
    counting = [name for name in numbers if name.isdigit()] == [str(at) for at in range(len(classes))] != classes
    groups = roles.heading_classes(numbers, classes) if has_header and not counting else {}
    for title, group in groups.items():
        scores = frame[list(group.values())].set_axis(list(group), axis=1)
        complete = len(group) == len(classes) or roles.are_shares(scores)
        if len(group) > 1 and _are_scores(scores, classes, file) and complete and not (title and _are_rivals(scores)):
            found[title or "scores"] = scores.reindex(columns=classes, fill_value=0.0)
            frame = frame.drop(columns=list(group.values()))
    if found:
        return found, frame
    stems = {name: re.sub(r"\d+", "", name) for name in numbers}
    alike = [name for name in numbers if list(stems.values()).count(stems[name]) == len(classes)]
    soft = [name for name in numbers if _has_fractions(frame[name])]
    for columns in (alike, soft, numbers):
        scores = frame[columns]
        if len(columns) != len(classes) or not _are_scores(scores, classes, file) or _are_rivals(scores):
            continue
        opposed = columns == soft and len(columns) == 2 and scores.corr().iloc[0, 1] < 0
        if columns == alike == soft and len(columns) == 2 and not opposed:
            raise InputError(
                f"{quoted(columns)} in {file!r} could be one classifier's scores for two classes, or two classifiers'; "
                "head them with the classes' names, or give each classifier a file"
            )
        mixed = len(columns) == 2 and len(_hard(scores, classes)) == 1
        if roles.are_shares(scores) or roles.are_shares(scores / 100) or opposed or (columns == alike and not mixed):
            order = _assumed_order(scores.to_numpy().argmax(axis=1), labels, f"{quoted(columns, 3)} in {file!r}")
            notes.append(f"its columns do not name the classes, and were taken as {quoted(order)}.")
            return {"scores": scores.set_axis(order, axis=1)}, frame.drop(columns=columns)
    return {}, frame


def _are_rivals(scores: pd.DataFrame) -> bool:
    """Two probabilities that rise together are two classifiers' for one class, not one classifier's for two."""
    bounded = scores.shape[1] == 2 and scores.min(axis=None) >= 0 and scores.max(axis=None) <= 1
    return bool(bounded and scores.corr().iloc[0, 1] > 0)


def _are_scores(frame: pd.DataFrame, classes: list[str], file: str) -> bool:
    """False for several columns of predicted classes that happen to be numbers."""
    if frame.isna().any(axis=None) and (frame % 1).any(axis=None):
        row, column = np.argwhere(frame.isna().to_numpy())[0]
        raise InputError(
            f"{frame.columns[column]!r} in {file!r} has a gap in row {row + 1:,}; give a score for every row and class"
        )
    return roles.are_shares(frame) or bool((match_classes(frame.to_numpy().ravel(), classes) < 0).mean() > 0.1)


def _classifier(
    values: pd.Series, labels: np.ndarray, expected: bool, hard: bool, spare: bool, where: str
) -> tuple[Any, str]:
    """One column as a classifier, or None, and a note: from names, codes 0, 1, 2, or one of two classes' score.

    An `expected` column should be a classifier, by its name or place. A `spare` one has others beside it.
    """
    classes = class_names(labels)
    codes = match_classes(values, classes)
    numeric = values.dtype.kind in "iuf"
    percent = numeric and bool(_PERCENT.search(_words(values.name))) and values.max() > 1 and values.min() >= 0
    soft = not hard and (percent or _has_fractions(values))
    coded = expected and numeric and values.dropna().isin(range(len(classes))).all()
    coded = coded and (codes < 0).any() and values.nunique() > 1
    scored = soft and len(classes) == 2 and (expected or percent)
    named = hard or (not soft and (codes >= 0).mean() > 0.5 and (expected or not numeric))
    if not (named or coded or scored):
        return None, ""
    if values.isna().any():
        raise InputError(f"{where} has no prediction in {counted(int(values.isna().sum()), 'row')}; predict every row")
    if coded:
        order = _assumed_order(values.to_numpy(dtype=int), labels, where)
        return np.array(order, dtype=object)[values.astype(int)], f"the codes 0, 1, … were taken as {quoted(order)}."
    if scored:
        return _from_score(values, labels, 100 if percent else 1, spare, where)
    note = f"{quoted(values[codes < 0].unique())} is no class, and counts as wrong." if min(codes) < 0 else ""
    return np.where(codes >= 0, np.array(classes, dtype=object)[codes], values.to_numpy(dtype=object)), note


def _from_score(values: pd.Series, labels: np.ndarray, whole: int, spare: bool, where: str) -> tuple[Any, str]:
    """A probability out of `whole` is cut at a half, and a score of both signs at 0. Any other has no known cut."""
    classes = class_names(labels)
    signed = values.min() < 0 < values.max()
    if not (signed or values.between(0, whole).all()):
        if spare:
            return None, ""
        raise InputError(
            f"{where} runs from {values.min():g} to {values.max():g}, so nothing says where one class ends; "
            "give probabilities (headed 'percent' if they are out of 100), or the predicted classes"
        )
    cut, share = 0 if signed else 0.5, values / whole
    groups = roles.heading_classes([str(values.name)], classes)
    headed = [(rest, name) for rest, group in groups.items() for name in group]  # but model_0 names no class
    meant = [name for rest, name in headed if not name.isdigit() or rest in ("", "class") or _SCORE.search(rest)]
    above = (share > cut).to_numpy(dtype=int)
    order = sorted(classes, key=meant.__contains__) if meant else _assumed_order(above, labels, where)
    note = f"{values.name!r} above {cut * whole:g} was taken to mean {order[1]!r}."
    return pd.DataFrame({order[0]: 2 * cut - share, order[1]: share}), note


def _assumed_order(positions: np.ndarray, labels: np.ndarray, where: str) -> list[str]:
    """The classes as scikit-learn orders them, unless another order would make the classifier far better."""
    classes = class_names(labels)
    order = classes if all(re.fullmatch(r"-?[\d.]+", name) for name in classes) else sorted(classes)
    counts = pd.crosstab(positions, match_classes(labels, order))
    right = np.mean(positions == match_classes(labels, order))
    by_chance = pd.Series(labels).value_counts(normalize=True).max()
    best = counts.max(axis=1).sum() / len(labels)
    if best > max(right, by_chance) + 0.1 + 1 / np.sqrt(len(labels)):
        raise InputError(
            f"{where} does not name the classes, and does not seem to follow their sorted order ({quoted(order)}); "
            "use the classes' names"
        )
    return order
