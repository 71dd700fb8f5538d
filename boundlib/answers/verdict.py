"""The verdict and the few numbers behind it: the same in a notebook, on a page, in a report and in a terminal."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from boundlib.answers.code import listed
from boundlib.answers.judge import Classifiers, Judge
from boundlib.answers.wording import guessing, widest
from boundlib.data.labels import counted, quoted
from boundlib.plots.classifiers import classifiers_table
from boundlib.plots.sources import floors_figure, floors_table, source_rows
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.study.verdict import Verdict

_NAMED = 12
_OPEN = "The floor's interval covers each answer above. Until you choose, the other figures assume {}."


def verdict_of(study: Study, judge: Judge) -> Verdict:
    """On the best classifier, if there are any."""
    return next((each.verdict for each in judge.ranked(study).values()), None) or study.verdict()


def notes_of(study: Study, judge: Judge) -> list[str]:
    """On how the data and the predictions were read."""
    return list(dict.fromkeys([*study.notes, *getattr(judge.given, "notes", ())]))


def groups(study: Study) -> int | None:
    """How many groups were held out whole; None where the rows were not grouped."""
    if not (study.grouped if study.paired else study.data.groups):
        return None
    return sum(int(study.folds(name).units.max()) + 1 for name in (study.names[:1] if study.paired else study.names))


def size(study: Study) -> str:
    """'344 rows in 40 groups, 3 classes, 1 source'."""
    rows = counted(study.rows, "row") + (f" in {counted(count, 'group')}" if (count := groups(study)) else "")
    return f"{rows}, {len(study.classes):,} classes, {counted(len(study.names), 'source')}"


def task(study: Study) -> str:
    """What is predicted, by what measure, and how well with no data."""
    label = getattr(study.data, "label", None)
    said = f"The label is {label!r}, with the classes" if label else "The classes are"
    return " ".join([f"{said} {quoted(study.classes, _NAMED)}.", *_stated(study), f"With no data, {guessing(study)}."])


def _stated(study: Study) -> Iterator[str]:
    """The loss and the prior in words, so that a reader can see which way round they are."""
    loss = study.measure.loss
    prior = study.measure.prior
    names = [quoted([each]) for each in study.classes]
    if loss is not None:
        unusual = np.argwhere(loss != 1 - np.eye(len(loss)))
        costs = [f"{loss[true, said]:g} for taking {names[true]} for {names[said]}" for true, said in unusual]
        yield f"A mistake costs 1{', but ' if costs else ''}{quoted(costs, _NAMED, marks=False)}."
    if prior is not None:
        shares = (f"{100 * share:.3g} % {name}" for name, share in zip(names, prior, strict=True))
        yield f"The cases to come are taken to be {quoted(shares, _NAMED, marks=False)}."


def judged_view(study: Study, judge: Judge, unit: str) -> View:
    """The verdict and its steps in words, a row for each source and classifier, and the notes.

    Whatever shows it puts any open questions above it.
    """
    verdict = verdict_of(study, judge)
    assumed = " and ".join(f"“{question.taken}”" for question in study.questions)
    detail = _OPEN.format(assumed) if verdict.kind == "question" else verdict.detail
    paragraphs = [prose("{} {}", strong(f"{verdict.headline}."), detail)]
    tables = {"Sources": floors_table(source_rows(study), unit)}
    if results := judge.ranked(study):
        paragraphs.append(prose("This is the verdict on {}.", strong(next(iter(results)))))
        tables["Classifiers"] = classifiers_table(study, widest(study), results, unit)
    paragraphs += [prose("{} {}", strong(f"{place}."), step.text) for place, step in enumerate(verdict.steps, 1)]
    return View(prose("\n\n").join(paragraphs), tables=tables, notes=notes_of(study, judge))


def verdict_view(study: Study, classifiers: Classifiers = None, unit: str = "bits") -> View:
    """`judged_view`, with what was analysed."""
    view = judged_view(study, Judge(classifiers), unit)
    return replace(view, answer=prose("{}\n\nFrom {}: {}. {}", view.answer, study.data.name, size(study), task(study)))


def show_study(study: Study) -> None:
    """Display a study in a notebook: its verdict, any questions and how to answer them, a table and a figure."""
    from IPython.display import display

    view = verdict_view(study, unit="nats")
    asked: list[str] = []
    for question in study.questions:
        ways = (f"“{words}”: analyze it with {listed(**keywords)}." for words, keywords in question.answers.items())
        asked += [strong(question.text), *ways]
    figures = {"The floor of each source": floors_figure(study, source_rows(study), "nats")}
    display(replace(view, answer=prose("\n\n").join([*asked, view.answer]), figures=figures))
