"""Redundancy: how far each classifier is from the floor, and whether it decides coarsely or badly."""

from collections.abc import Iterable
from typing import Any

from boundlib.answers.caches import curve_of, remembered
from boundlib.answers.code import applied, classifiers_line, named, script
from boundlib.answers.judge import Classifiers, Judge
from boundlib.answers.ready import (
    BEST,
    LINEAR,
    NEIGHBOURS,
    TITLES,
    TREE,
    VOTERS,
    StockClassifier,
    are_quick,
    default_depth,
    kinds_for,
    most_neighbours,
)
from boundlib.answers.wording import chosen_set, floor_clause, steps_text, subject, titled, widest
from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots import marks
from boundlib.plots.classifiers import classifiers_table, paper_figure, paper_table, plane_figure, split_figure
from boundlib.plots.names import Names, short
from boundlib.plots.ranking import roc_figure
from boundlib.plots.scales import Scale
from boundlib.plots.view import View, prose, strong
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.workers import part_of, silent

_SLOW = "The ready classifiers take a while on data of this size. Choose one to fit it, or pass ready=True for all."
_LIKELIEST = "Only the pooled model decides by these costs and priors. Each other classifier keeps its own threshold."
_NONE_NEEDLESS = "None: wherever this classifier errs, the pooled model errs too or is unsure."
_ABOUT = prose(
    "A classifier is a point: its error on held-out rows, and the entropy of its decisions. In truth none lies in the "
    "grey region, but the curve is an estimate, so a very good one may. The pooled model is the blend of "
    "boundlib's own models that the floor rests on; on the same rows another may beat it by luck.\n\n"
    "{} is the way from the floor to the curve. Any rule whose decisions carry so little information must pay it, "
    "such as a shallow tree that never names some classes. To cut it, let the model draw more distinctions: more "
    "depth, less regularisation, or a threshold that names the rarer classes.\n\n"
    "{} is the way on from the curve to the point: information spent on the wrong distinctions. To cut it, "
    "regularise, add rows or try another kind of model, and look at the rows that it gets wrong needlessly.\n\n"
    "The paper's r_G sets ε_G = 1 − mean(max g / Σ g) against its closed form. Where the scores g are probabilities "
    "that measures confidence, not accuracy, and it can be negative. So no verdict here rests on it.",
    strong("Coarseness", "coarseness"),
    strong("Redundancy", "redundancy"),
)


def own_titles(names: Iterable[str]) -> dict[str, str]:
    """The names of the user's classifiers, by titles that no ready one has."""
    return {f"{name} (yours)" if name in TITLES else str(name): name for name in names}


def redundancy_view(
    study: Study,
    classifiers: Classifiers | Judge = None,
    source: str | None = None,
    classifier: str | None = None,
    depth: int | None = None,
    neighbours: int = 5,
    penalty: float = 1.0,
    voters: int = 1,
    ready: bool | None = None,
    zoom: bool | None = None,
    unit: str = "bits",
    example: str = "",
    progress: Progress = silent,
) -> View:
    """Your `classifiers` (estimators or predictions, by name) and the ready ones, all seeing one `source` or all.

    The sentence is about `classifier`, by default the first. The `ready` ones are fitted by default where that is
    quick: a tree of some `depth`, k-NN with so many `neighbours`, and logistic regression with an L2 `penalty`; for
    votes alone, the majority of some `voters`. `zoom` shows only errors near the floor: by default, if you gave any
    classifier.
    """
    judge = Judge.of(classifiers)
    names = chosen_set(study, source) if source else widest(study)
    values = {TREE: default_depth(study) if depth is None else depth, LINEAR: penalty, VOTERS: voters}
    if min(neighbours, *values.values()) <= 0:
        raise InputError("the depth, the neighbours, the penalty and the voters must all be positive")
    wanted = are_quick(study) if ready is None else ready
    models: dict[str, str | StockClassifier] = {**own_titles(judge.given)}
    for kind in kinds_for(study):
        if wanted or kind in (classifier, VOTERS):
            models[kind] = StockClassifier(
                kind, min(neighbours, most_neighbours(study)) if kind == NEIGHBOURS else values[kind]
            )
    if study.data.labels is not None:
        models[BEST] = StockClassifier(BEST)
    if classifier not in (None, *models):
        raise InputError(f"there is no classifier called {classifier!r}; choose among {quoted(models)}")
    titles = {key: model.title if isinstance(model, StockClassifier) else key for key, model in models.items()}
    results = {}
    notes = [] if wanted or are_quick(study) else [_SLOW]
    for place, (key, model) in enumerate(models.items()):
        try:
            watch = part_of(progress, place / len(models), (place + 1) / len(models))
            results[titles[key]] = judge.result(study, names, model, watch)
        except InputError as error:
            notes.append(f"{titles[key]} is left out: {error}.")
    key = next(key for key in (classifier, *models) if key and titles[key] in results)
    focus = titles[key]
    own = [results[title].error.high for title in own_titles(judge.given) if title in results]
    right = _right(study, names, own, bool(own) if zoom is None else zoom)
    curve = curve_of(study, names)
    needless = results[focus].needless_rows
    details = steps_text(results[focus].verdict) | _ranking(study, names, focus, results[focus])
    details["Rows that it gets wrong needlessly"] = titled(needless) if len(needless) else _NONE_NEEDLESS
    if study.measure.plain:
        form = study.channel(*names).closed_form()
        details["The paper's own figure"] = paper_figure(study, curve, form, results, focus, unit)
        details["The paper's redundancy r_G"] = paper_table(results, unit)
    else:
        notes.append(_LIKELIEST)
    return View(
        answer=_answer(study, names, results[focus], focus),
        figures={
            "Classifiers against the curve": plane_figure(study, names, curve, results, focus, unit, right),
            f"What each {study.measure.noun} is made of": split_figure(study, names, results, focus, unit, right),
        },
        tables={"Every classifier, with 95 % intervals": classifiers_table(study, names, results, unit)},
        details=details | {"How to read this, and what to do": _ABOUT},
        notes=notes,
        code=script(study, example, _lines(study, judge, models[key], focus, named(study, names), unit)),
    )


def _right(study: Study, names: Names, own: list[float], zoom: bool) -> float:
    """The end of the axis of errors, which holds those of the user's `own` classifiers. No slider moves it."""
    floor = study.floor(*names).high
    whole = max(1.1 * study.chance_error, 1e-3)
    widest = max([whole, 3 * floor if whole < 0.2 else 0, *own])
    return min(marks.ceiling(max([2.5 * floor, *(1.2 * each for each in own)])), widest) if zoom else widest


@remembered(8)
def _ranking(study: Study, names: Names, title: str, result: Redundancy) -> dict[str, Any]:
    """For two classes, the best ROC curve; and the classifier's own, if it gives scores."""
    if len(study.classes) != 2 or study.data.labels is None:
        return {}
    own = {} if result.predictions.scores is None else {title: study.ranking(result, sources=names)}
    words = {"A poor threshold, or a poor ranking?": own[title].text} if own else {}
    return {"Against the best ROC curve": roc_figure(study.roc(*names), own)} | words


def _answer(study: Study, names: Names, result: Redundancy, title: str) -> str:
    scale = Scale.of(study)
    verdict = study.verdict(*names) if title == StockClassifier(BEST).title else result.verdict
    under = result.error.value < study.floor(*names).value
    parts = prose(
        ": the floor, plus {} for deciding coarsely, plus {} of redundancy",
        strong(scale.gap(result.coarseness.value), "coarseness"),
        strong(scale.number(result.redundancy.value), "redundancy"),
    )
    if under:
        parts = prose(", which is under that estimate")
    elif scale.number(result.excess.value) == scale.number(0):
        parts = prose("")
    return prose(
        "With {} {}. {} {}{}.\n\n{}. {}",
        subject(study, names),
        floor_clause(study, names, "exact", doubted=under or verdict.kind not in ("data", "model")),
        strong(short(title, 40)),
        scale.makes(strong(scale.text(result.error.value), "classifier")),
        parts,
        verdict.headline,
        verdict.detail,
    )


def _lines(study: Study, judge: Judge, model: str | StockClassifier, title: str, names: Names, unit: str) -> list[str]:
    seen = {"sources": list(names)} if names else {}
    making = f"{classifiers_line(judge.given)}\nmodel = classifiers[{model!r}]"
    if isinstance(model, StockClassifier):
        making = model.code(study, names)
    return [
        making,
        f"result = {applied('study.redundancy', 'model', **seen)}",
        "print(result)",
        applied("bl.plots.redundancy", f"study, {{{title!r}: result}}", **seen, unit=unit),
    ]
