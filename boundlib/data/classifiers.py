"""Which columns of a file of predictions are classifiers, and which are the truth or bookkeeping."""

import re
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.decisions import both_scores, check_filled
from boundlib.data.labels import canonical, class_names, counted, match_classes, quoted
from boundlib.data.names import words
from boundlib.data.numbers import has_fractions
from boundlib.data.votes import are_shares, heading_classes
from boundlib.errors import InputError

_TRUTH = re.compile(r"\b(true|truth|actual|gold|obs|observed|expected|real|y ?(test|val|valid|true)|groundtruth)\b")
_LABEL = re.compile(r"y|labels?|class|target|reference")  # the truth beside a prediction, but a prediction alone
_PREDICTED = re.compile(r"pred|guess|\bhat\b|yhat|response")
_SCORE = re.compile(r"prob|score|logit|pred|decision|^p\b")
_PERCENT = re.compile(r"prob|percent|pct|%")
_BOOKKEEPING = re.compile(
    r"(\w+ )?(k?fold|split|resample|seed|run|epoch|(in)?correct|wrong|error|loss|weights?)( id| number)?"
)
_NAMED = 0.9  # the least share of a column of predicted classes that names a class
_BETTER = 0.1  # how much more accurate another order of the classes must be to speak against the sorted one


def classifiers_in(
    frame: pd.DataFrame, labels: np.ndarray, label: str, has_header: bool
) -> tuple[dict[str, Any], list[str]]:
    """The classifiers in a table whose rows are the data's, and notes on how its columns were read."""
    classes = class_names(labels)
    notes: list[str] = []
    asked = frame.shape[1] == 1
    kept = [
        name for name in frame if asked or heading_classes([name], classes) or not _BOOKKEEPING.fullmatch(words(name))
    ]
    found, used = _score_tables(frame[kept], labels, has_header, notes)
    rest = [name for name in kept if name not in used]
    hard = {name: codes for name in rest if (codes := _codes(frame[name], classes)) is not None}
    for name in _truths(hard, match_classes(labels, classes), label, len(kept) > 1):
        notes.append(f"{name!r} holds the true labels, and they agree with the data's.")
        used.append(name)
        del hard[name]
    spare = bool(hard or found)
    flags = _flags(hard, match_classes(labels, classes))
    for name in sorted((name for name in rest if name not in used and name not in flags), key=hard.__contains__):
        if name in hard:  # after the scores, which say more than their decisions
            each = _names(frame[name], hard[name], classes, notes)
        else:
            each = _from_numbers(frame[name], labels, spare, len(kept) - len(used) == 1, notes)
        if each is not None:
            used.append(name)
            if each.ndim == 2 or not any(
                np.array_equal(each, decisions(table)) for table in found.values() if table.ndim == 2
            ):
                found[name] = each
    if not found:
        raise InputError(
            f"there are no predictions of {quoted(classes)} in {quoted(frame.columns)}; "
            "give a column of class names, or a column of scores for each class with its name as the heading"
        )
    if passed := [name for name in frame if name not in used]:
        notes.append(f"passed over {quoted(passed)}, as not predictions.")
    return found, notes


def decisions(classifier: Any) -> np.ndarray:
    """The class chosen in each row."""
    return np.asarray(classifier.idxmax(axis=1) if classifier.ndim == 2 else classifier, dtype=object)


def _codes(values: pd.Series, classes: list[str]) -> np.ndarray | None:
    """A column of class names as positions among the classes; None for any other."""
    codes = match_classes(values, classes) if (match_classes(values.dropna().head(200), classes) >= 0).any() else None
    named = codes is not None and (codes >= 0).sum() > (_NAMED if values.dtype.kind in "iuf" else 0.5) * values.count()
    return codes if codes is not None and named and not has_fractions(values[codes < 0]) else None


def _names(values: pd.Series, codes: np.ndarray, classes: list[str], notes: list[str]) -> np.ndarray:
    check_filled(values.to_numpy())
    if min(codes) < 0:
        notes.append(f"{quoted(values[codes < 0].unique())} is no class, and counts as wrong.")
    return np.where(codes >= 0, np.array(classes, dtype=object)[codes], values.to_numpy(dtype=object))


def _truths(hard: dict[str, np.ndarray], truth: np.ndarray, label: str, accompanied: bool) -> list[str]:
    """The columns of true labels, known by name or by being right in every row. They check the order of the rows."""
    open_to = {
        name: codes
        for name, codes in hard.items()
        if canonical(name) == canonical(label) or not _PREDICTED.search(words(name))
    }
    named = []
    for name, codes in open_to.items():
        beside = len(hard) > 1 or (accompanied and np.array_equal(np.sort(codes), np.sort(truth)))
        if _TRUTH.search(words(name)) or (
            beside and (_LABEL.fullmatch(words(name)) or canonical(name) == canonical(label))
        ):
            named.append(name)
            if wrong := int((codes != truth).sum()):
                raise InputError(
                    f"{name!r} differs from the data's labels in {counted(wrong, 'row')}, so the rows "
                    "are not in the same order; put them in order, or add a key column to both files"
                )
    return named or [name for name, codes in open_to.items() if accompanied and (codes == truth).all()][:1]


def _flags(hard: dict[str, np.ndarray], truth: np.ndarray) -> list[str]:
    """Columns of 0 and 1 that only mark the rows which another column gets right."""
    flags: list[str] = []
    for name in reversed(hard):
        hits = [
            codes == truth for other, codes in hard.items() if other != name and other not in flags and np.ptp(codes)
        ]
        if (
            truth.max() == 1
            and not _PREDICTED.search(words(name))
            and any(len(set(hit == hard[name])) == 1 for hit in hits)
        ):
            flags.append(name)
    return flags


def _score_tables(
    frame: pd.DataFrame, labels: np.ndarray, has_header: bool, notes: list[str]
) -> tuple[dict[str, Any], list[str]]:
    """The sets of columns with a score for each class, and all their headings."""
    classes = class_names(labels)
    numbers = [name for name in frame if frame[name].dtype.kind in "iuf"]
    counting = [name for name in numbers if name.isdigit()] == [str(at) for at in range(len(classes))] != classes
    found = {}
    used: list[str] = []
    for title, group in (heading_classes(numbers, classes) if has_header and not counting else {}).items():
        scores = frame[list(group.values())].set_axis(list(group), axis=1)
        if (
            len(group) > 1
            and (len(group) == len(classes) or are_shares(scores))
            and _are_scores(scores, classes, bool(title))
        ):
            found[title or "scores"] = scores.reindex(columns=classes, fill_value=0.0)
            used += group.values()
    stems = [re.sub(r"\d+", "", name) for name in numbers]
    alike = [name for name, stem in zip(numbers, stems, strict=True) if stems.count(stem) == len(classes)]
    soft = [name for name in numbers if has_fractions(frame[name])]
    for columns in () if found else (alike, soft, numbers):
        scores = frame[columns]
        if len(columns) != len(classes) or not _are_scores(scores, classes, True):
            continue
        opposed = columns == soft and len(columns) == 2 and scores.corr().iloc[0, 1] < 0
        if columns == alike == soft and len(columns) == 2 and not opposed:
            raise InputError(
                f"{quoted(columns)} could be one classifier's scores for two classes, or two classifiers'; "
                "head them with the classes' names, or give each classifier a file"
            )
        if (
            are_shares(scores)
            or are_shares(scores / 100)
            or opposed
            or (columns == alike and (len(columns) > 2 or not soft))
        ):
            order = _assumed_order(scores.to_numpy().argmax(axis=1), labels, quoted(columns, 3))
            notes.append(f"its columns do not name the classes, and were taken as {quoted(order)}.")
            return {"scores": scores.set_axis(order, axis=1)}, columns
    return found, used


def _are_scores(frame: pd.DataFrame, classes: list[str], may_be_rivals: bool) -> bool:
    """False for several classifiers side by side: classes that are numbers, or probabilities that rise together."""
    values = frame.to_numpy(float)
    rivals = (
        may_be_rivals and len(classes) == 2 and values.min() >= 0 and values.max() <= 1 and frame.corr().iloc[0, 1] > 0
    )
    filled = values[values.any(1)]
    if not are_shares(filled) and (rivals or (match_classes(values.ravel(), classes) >= 0).mean() > _NAMED):
        return False
    check_filled(values)
    return True


def _from_numbers(values: pd.Series, labels: np.ndarray, spare: bool, alone: bool, notes: list[str]) -> Any:
    """Codes 0, 1, 2, or one of two classes' score, as a classifier; or None. A `spare` column has others beside it."""
    classes = class_names(labels)
    name = str(values.name)
    if values.dtype.kind not in "iuf" or values.nunique() < 2:
        return None
    headed = [(rest, each) for rest, group in heading_classes([name], classes).items() for each in group]
    expected = headed or _SCORE.search(words(name)) or (not spare and (alone or values.dropna().between(0, 1).all()))
    if expected and values.dropna().isin(range(len(classes))).all():
        check_filled(values.to_numpy())
        order = _assumed_order(values.to_numpy(dtype=int), labels, repr(name))
        notes.append(f"the codes 0, 1, … were taken as {quoted(order)}.")
        return np.array(order, dtype=object)[values.astype(int)]
    whole = 100 if _PERCENT.search(words(name)) and values.min() >= 0 and 1 < values.max() <= 100 else 1
    if len(classes) != 2 or not (whole == 100 or (expected and has_fractions(values))):
        return None
    check_filled(values.to_numpy())
    meant = [
        each for rest, each in headed if not each.isdigit() or rest in ("", "class") or _SCORE.search(rest)
    ]  # not model_0
    try:
        scores = both_scores(values.to_numpy() / whole, sure=bool(meant))
    except InputError as error:
        if spare:  # such as the chosen class's probability
            return None
        raise InputError(f"in {name!r}, ", *error.args) from None
    order = sorted(classes, key=meant.__contains__) if meant else _assumed_order(scores.argmax(1), labels, repr(name))
    notes.append(f"{name!r} above {whole / 2 if values.min() >= 0 else 0:g} was taken to mean {order[1]!r}.")
    return pd.DataFrame(scores, columns=order)


def _assumed_order(positions: np.ndarray, labels: np.ndarray, where: str) -> list[str]:
    """The classes as scikit-learn orders them, unless another order would make the classifier far better."""
    classes = class_names(labels)
    order = classes if all(re.fullmatch(r"-?[\d.]+", name) for name in classes) else sorted(classes)
    truth = match_classes(labels, order)
    best = pd.crosstab(positions, truth).max(axis=1).sum() / len(labels)
    if best > max(np.mean(positions == truth), np.bincount(truth).max() / len(truth)) + _BETTER + 1 / np.sqrt(
        len(labels)
    ):
        raise InputError(
            f"{where} does not name the classes, and does not seem to follow their sorted order ({quoted(order)}); "
            "use the classes' names"
        )
    return order
