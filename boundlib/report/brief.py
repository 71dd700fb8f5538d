"""A study in brief: a few lines for a terminal, or plain values for JSON."""

import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from boundlib import __version__
from boundlib.answers.code import listed
from boundlib.answers.judge import Classifiers, Judge
from boundlib.answers.purchases import Costs, purchases_of, purchases_view
from boundlib.answers.subgroups import chosen_column, has_rows, subgroups_view
from boundlib.answers.verdict import groups, judged_view, notes_of, size, task, verdict_of
from boundlib.estimator.estimate import Estimate
from boundlib.plots.names import short
from boundlib.plots.style import Json, Table, plain
from boundlib.plots.view import View, cell_text, columns_of
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.study.verdict import Verdict

_WIDTH = 100


def summary_text(
    study: Study,
    classifiers: Classifiers = None,
    unit: str = "bits",
    *,
    by: str | None = None,
    costs: Costs = None,
    settle: Callable[[Mapping[str, Any]], str] = lambda keywords: listed(**keywords),
) -> str:
    """Any open questions, then the verdict, what to buy and where the floor is highest, for a terminal.

    `settle` says how to give an answer, from its keywords of `analyze`.
    """
    judge = Judge(classifiers)
    lines = []
    for question in study.questions:
        lines += _wrapped(question.text, "Question: ")
        lines += [*(f"  {words}: {settle(keywords)}" for words, keywords in question.answers.items()), ""]
    lines += [f"{study.data.name}: {size(study)}", *_wrapped(task(study))]
    views = [judged_view(study, judge, unit)]
    if study.names[1:] or costs:
        views.append(purchases_view(study, costs))
    if chosen_column(study, by) is not None:
        views.append(View(subgroups_view(study, judge, by).answer))
    for view in views:
        lines += ["", *(line for text in view.answer.split("\n\n") for line in _wrapped(repr(View(text))))]
        for table in view.tables.values():
            lines += ["", *_aligned(table)]
    notes = [line for note in views[0].notes for line in _wrapped(note, "- ")]
    return "\n".join(lines + (["", "Notes", *notes] if notes else []))


def _wrapped(text: str, mark: str = "") -> list[str]:
    """Lines that never part a number from its per cent sign."""
    indents: Json = {"initial_indent": mark, "subsequent_indent": "  " if mark else ""}
    return [line.replace("\u00a0", " ") for line in textwrap.wrap(text.replace(" %", "\u00a0%"), _WIDTH, **indents)]


def _aligned(table: Table) -> list[str]:
    columns = [[title, *(short(cell_text(each), 40) for each in cells)] for title, cells in columns_of(table)]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return ["   ".join(row).rstrip() for row in zip(*padded, strict=True)]


def summary(study: Study, classifiers: Classifiers = None, *, by: str | None = None, costs: Costs = None) -> Json:
    """Give a study's results as plain values, ready for JSON.

    Parameters
    ----------
    study : Study
    classifiers : dict, optional
        Estimators or held-out predictions, by name. The verdict is then on the best of them.
    by : str, optional
        The column that makes subgroups. By default, the one whose subgroups differ most clearly.
    costs : dict, optional
        The price of each source. By default 1 each.

    Returns
    -------
    dict
        Errors are shares of one, or costs for each row. Information is in nats.

    Examples
    --------
    >>> import boundlib as bl
    >>> from boundlib.report import summary
    >>> summary(bl.analyze(bl.example("iris")))["classes"]
    ['setosa', 'versicolor', 'virginica']
    """

    def figures(*names: str) -> Json:
        return {what: _ends(getattr(study, what)(*names)) for what in ("floor", "reached", "information")}

    judge = Judge(classifiers)
    results = judge.ranked(study)
    column = chosen_column(study, by)
    best = next(iter(results.values()), None)
    noise = study.label_noise() if has_rows(study) else None
    found = {
        "questions": [{"text": q.text, "columns": q.columns, "answers": dict(q.answers)} for q in study.questions],
        "rows": study.rows,
        "groups": groups(study),
        "label": getattr(study.data, "label", None),
        "classes": [str(name) for name in study.classes],
        "measure": {"name": study.measure.noun} | {name: study.options.get(name) for name in ("loss", "prior")},
        "chance_error": study.chance_error,
        **figures(),
        "auc": _ends(study.auc()) if has_rows(study) and len(study.classes) == 2 else None,
        "label_noise": None if noise is None else _ends(noise) | {"mended_floor": _ends(noise.mended)},
        "verdict": _verdict(verdict_of(study, judge)),
        "sources": {name: figures(name) for name in study.names},
        "classifiers": {str(name): _classifier(study, result) for name, result in results.items()},
        "purchases": _records(purchases_of(study, costs)),
        "subgroups": None
        if column is None
        else {"by": column, "floors": _records(study.floors_by(column, classifier=best))},
        "notes": notes_of(study, judge),
        "seed": study.seed,
        "version": __version__,
    }
    return plain(found)


def _ends(estimate: Estimate) -> Json:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _verdict(verdict: Verdict) -> Json:
    steps = [{"kind": each.kind, "text": each.text, "gain": each.gain and _ends(each.gain)} for each in verdict.steps]
    return {name: getattr(verdict, name) for name in ("kind", "text", "rows_needed", "headline")} | {"steps": steps}


def _classifier(study: Study, result: Redundancy) -> Json:
    found: Json = {what: _ends(getattr(result, what)) for what in ("error", "excess", "coarseness", "redundancy")}
    if has_rows(study) and len(study.classes) == 2 and result.predictions.scores is not None:
        own = study.ranking(result)
        found |= {what: _ends(getattr(own, what)) for what in ("auc", "poor_threshold", "poor_ranking")}
        found |= {"best_threshold": own.threshold}
    return found | {"rate": result.rate, "verdict": _verdict(result.verdict)}


def _records(table: pd.DataFrame) -> list[Json]:
    table = table.rename(index=str).reset_index()
    return table.rename(columns=lambda heading: heading.replace(" ", "_")).to_dict("records")
