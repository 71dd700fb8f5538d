"""Where two readings of the data give different floors, both are worked out, and the user is asked."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from boundlib.data.dataset import Dataset, Progress
from boundlib.data.labels import quoted
from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import Fits
from boundlib.estimator.measure import Measure
from boundlib.estimator.trial import telling_doubts
from boundlib.features.doubts import WORDS, Doubt, Survey
from boundlib.features.rows import LabelledRows
from boundlib.features.sample import Sample
from boundlib.study.subsets import Subsets
from boundlib.workers import part_of, sized_for


@dataclass(frozen=True)
class Question:
    """Something that only the user knows, and that changes the floor.

    Attributes
    ----------
    text : str
        The question, with the floor for each answer.
    columns : tuple of str
        The columns that it is about, if any.
    answers : dict
        For the words of each answer, the keywords of `analyze` that settle it.
    taken : str
        The answer that the study's values assume meanwhile. Its intervals cover both.

    Examples
    --------
    >>> import boundlib as bl
    >>> table = bl.example("penguins").sources["bill"]
    >>> labels = bl.example("penguins").labels
    >>> (question,) = bl.analyze(table.assign(tag=labels), list(labels)).questions
    >>> question.answers
    {'No, leave it out': {'ignore': ['tag']}, 'Yes, use it': {'keep': ['tag']}}
    """

    text: str
    columns: tuple[str, ...]
    answers: Mapping[str, Mapping[str, Any]]
    taken: str

    @classmethod
    def of(cls, doubt: Doubt, data: Dataset, wary: Estimate, plain: Estimate) -> "Question":
        titles = tuple(column.title for column in doubt.columns)
        text = WORDS[doubt.kind][0].format(
            column=quoted(titles), wary=wary.show(wary.value), plain=plain.show(plain.value)
        )
        return cls(text, titles, doubt.answers(data), WORDS[doubt.kind][1 if doubt.likely else 2])

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Readings:
    """The models under the reading that the study takes, and under the wary and the plain one of each open doubt."""

    taken: Fits
    doubts: Mapping[Doubt, tuple[Fits, Fits]]


def fit_readings(
    rows: LabelledRows, data: Dataset, seed: int, estimators: Mapping[str, Any], progress: Progress
) -> Readings:
    """A doubt that the quick model raised is dropped again if the full analyses agree."""
    progress(0, "Looking for IDs, copies and leaks")
    survey = Survey(rows, data)
    doubts = telling_doubts(rows, survey.reading, survey.doubts, seed)
    steps = len(doubts) + 1
    known: dict[tuple[frozenset[Doubt], bool], Fits] = {}

    def fitted(wary: frozenset[Doubt]) -> Fits:
        reading = survey.read(wary, doubts)
        if (key := (wary, reading.copies is None)) not in known:
            watch = part_of(progress, min(len(known) / steps, 1), min((len(known) + 1) / steps, 1))
            if rows.embedder:
                rows.embedder.progress = part_of(watch, 0, 0.8)
                watch = part_of(watch, 0.8, 1)
            sample = Sample.of(rows, reading, seed)
            with nullcontext() if estimators else sized_for(sample.cells * len(sample.classes)):
                known[key] = Fits(sample, estimators, watch)
        return known[key]

    while True:
        wary = frozenset(doubts)
        pairs = {doubt: (fitted(wary), fitted(wary - {doubt})) for doubt in doubts}
        doubts = [doubt for doubt, pair in pairs.items() if _differ(*pair)]
        if len(doubts) == len(pairs):
            return Readings(fitted(frozenset(doubt for doubt in doubts if doubt.likely)), pairs)


def _differ(wary: Fits, plain: Fits) -> bool:
    """Whether the plain reading promises clearly less error, counted as it falls or with the classes even."""
    counted = Measure(wary.sample.classes, wary.sample.folds.prior)
    for measure in counted, counted.with_prior("equal"):
        higher, lower = (Subsets(fits, measure)[fits.names].best.reached for fits in (wary, plain))
        if higher.value > max(lower.high, lower.value + tuning.WORTH_ASKING * measure.chance):
            return True
    return False


def spanning(estimate: Estimate, others: list[Estimate]) -> Estimate:
    """The same value, with an interval that covers the others' too."""
    everything = [estimate, *others]
    return replace(estimate, low=min(each.low for each in everything), high=max(each.high for each in everything))
