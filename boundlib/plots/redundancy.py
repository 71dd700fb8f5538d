"""Redundancy: how far each classifier is from the floor, and whether it decides coarsely or badly."""

import math
from collections.abc import Mapping
from typing import Any

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots import excess, marks
from boundlib.plots.memory import curve_notes, prior_of
from boundlib.plots.ready import (
    BEST,
    LINEAR,
    NEIGHBOURS,
    TREE,
    VOTERS,
    Ready,
    are_quick,
    judged,
    kinds_for,
    most_neighbours,
)
from boundlib.plots.style import in_unit, percent
from boundlib.plots.view import Table, View, prose, strong
from boundlib.plots.wording import (
    TOGETHER,
    chosen_set,
    in_per_cent,
    script,
    short,
    subject,
    true_floor,
    unavoidable,
    with_span,
)
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.workers import silent, stretch

_SLOW = "The ready classifiers take a while on data of this size. Choose one to fit it, or pass ready=True for all."
_NONE_NEEDLESS = "None: wherever this classifier errs, the pooled model errs too or is unsure."
_ABOUT = prose(
    "A classifier is a point: its error on held-out rows, and the entropy of its decisions. In truth none lies in the "
    "grey region, but the curve is an estimate, so a very good one may. The pooled model is the blend of "
    "boundlib's own models that the floor rests on; on the same rows another may beat it by luck.\n\n"
    "{} is the way from the floor to the curve. Any rule whose decisions carry so little information must pay it, "
    "such as a shallow tree that never names some classes. {} is the way on from the curve to the point: information "
    "spent on the wrong distinctions. Another rule with the same entropy could win it back.\n\n"
    "The paper's r_G sets ε_G = 1 − mean(max g / Σ g) against its closed form. Where the scores g are probabilities "
    "that measures confidence, not accuracy, and it can be negative. So no verdict here rests on it.",
    strong("Coarseness", "coarseness"),
    strong("Redundancy", "redundancy"),
)


def default_depth(study: Study) -> int:
    """One level short of a leaf for each class, so that the tree pays for both coarseness and redundancy."""
    return min(max(math.ceil(math.log2(len(study.classes))) - 1, 1), 8)


def own_titles(classifiers: Mapping[str, Any] | None) -> dict[str, str]:
    """Each of the user's classifiers by a title that no ready one has."""
    taken = TREE, NEIGHBOURS, LINEAR, VOTERS, BEST
    return {f"{name} (yours)" if name in taken else str(name): name for name in classifiers or {}}


def redundancy_view(
    study: Study,
    classifiers: Mapping[str, Any] | None = None,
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
    memory: dict | None = None,
) -> View:
    """Your `classifiers` (estimators or predictions, by name) and the ready ones, all seeing one `source` or all.

    The sentence is about `classifier`, by default the first. The `ready` ones are fitted by default where that is
    quick: a tree of some `depth`, k-NN with so many `neighbours`, and logistic regression with an L2 `penalty`; for
    votes alone, the majority of some `voters`. `zoom` shows only errors near the floor: by default, if you gave any
    classifier. Pass the same dict as `memory` while `classifiers` stay the same, and each is judged only once.
    """
    widest = TOGETHER if study.paired else study.names[0]
    names = chosen_set(study, source or widest)
    values = {TREE: default_depth(study) if depth is None else depth, LINEAR: penalty, VOTERS: voters}
    if min(neighbours, *values.values()) <= 0:
        raise InputError("the depth, the neighbours, the penalty and the voters must all be positive")
    wanted = are_quick(study) if ready is None else ready
    kinds = [kind for kind in kinds_for(study) if wanted or kind in (classifier, VOTERS)]
    values |= {NEIGHBOURS: min(neighbours, most_neighbours(study))} if NEIGHBOURS in kinds else {}
    models = {kind: Ready(kind, values[kind]) for kind in kinds}
    if study.data.labels is not None:
        models[BEST] = Ready(BEST)
    own, notes = _own(study, names, classifiers or {}, {} if memory is None else memory, stretch(progress, 0, 0.3))
    notes += [_SLOW] * (not wanted and not are_quick(study))
    results = dict(own)
    for place, (kind, model) in enumerate(models.items()):
        watch = stretch(progress, 0.3 + 0.7 * place / len(models), 0.3 + 0.7 * (place + 1) / len(models))
        results[kind] = judged(study, names, model, progress=watch)
    titles = own_titles(classifiers)
    if classifier is not None and classifier not in (*titles, *kinds_for(study), BEST):
        raise InputError(f"there is no classifier called {classifier!r}; choose among {quoted(results)}")
    focus = classifier if classifier in results else next(iter(results))
    right = _right(study, names, own, bool(own) if zoom is None else zoom)
    needless = in_per_cent(results[focus].needless_rows, "chance of the label")
    settings: dict[str, Any] = {
        "source": source,
        "classifier": classifier,
        "depth": depth,
        "ready": ready,
        "zoom": zoom,
    }
    usual = widest, next(iter(results)) if wanted or own else BEST, default_depth(study), are_quick(study), bool(own)
    settings = {name: value for (name, value), same in zip(settings.items(), usual, strict=True) if value != same}
    settings |= {"neighbours": neighbours, "penalty": penalty, "voters": voters, "unit": unit}
    named = names if names != study.names else ()
    lines = ["# `classifiers` is a dict of your estimators or predictions, as from bl.read_predictions."] * bool(titles)
    lines.append(models[focus].code(named) if focus in models else f"model = classifiers[{titles[focus]!r}]")
    lines.append(f"print(study.redundancy(model{f', sources={list(named)!r}' if named else ''}))")
    called = models[focus].describe().capitalize() if focus in models else strong(short(focus, 40))
    return View(
        answer=_answer(study, names, results[focus], called),
        figures={
            "Classifiers against the curve": excess.plane_figure(study, names, results, focus, unit, right),
            "What each error is made of": excess.split_figure(results, focus, right),
        },
        tables={"Every classifier, with 95 % intervals": _table(results, unit)},
        details={
            "Rows that it gets wrong needlessly": needless if len(needless) else _NONE_NEEDLESS,
            "The paper's own figure": excess.paper_figure(study, names, results, focus, unit),
            "The paper's redundancy r_G": _paper_table(results),
            "How to read this": _ABOUT,
        },
        notes=notes + curve_notes(study),
        code=script(study, example, lines, redundancy_view, settings, *["classifiers"] * bool(titles)),
    )


def _own(
    study: Study, names: Names, classifiers: Mapping[str, Any], memory: dict, progress: Progress
) -> tuple[dict[str, Redundancy], list[str]]:
    """One that cannot be judged on these sources is named in a note, and spoils none of the others."""
    results, notes = {}, []
    for place, (title, name) in enumerate(own_titles(classifiers).items()):
        watch = stretch(progress, place / len(classifiers), (place + 1) / len(classifiers))
        try:
            if (name, names) not in memory:
                watch(0, f"Judging {short(title)}")
                memory[name, names] = study.redundancy(classifiers[name], sources=names, progress=watch)
            results[title] = memory[name, names]
        except ValueError as error:
            notes.append(f"{title} is left out: {error}.")
    return results, notes


def _right(study: Study, names: Names, own: Mapping[str, Redundancy], zoom: bool) -> float:
    """The end of the axis of errors. No slider moves it."""
    whole = max(1.1 * prior_of(study).chance_error, 1e-3)
    errors = [each.error.high for each in own.values()]
    if zoom:
        return min(
            marks.ceiling(max([2.5 * study.floor(*names).high, *(1.2 * e for e in errors)])), max([whole, *errors])
        )
    return min(max([whole, 3 * study.floor(*names).high * (whole < 0.2), *errors]), 1.0)


def _answer(study: Study, names: Names, result: Redundancy, called: str) -> str:
    floor, truth = study.floor(*names), true_floor(study, names)
    first = prose(
        "With {} {}. {} errs {}",
        subject(study, names),
        unavoidable(floor, "exact", truth),
        called,
        strong(percent(result.error.value), "classifier"),
    )
    parts = prose(
        ": the floor, plus {} points for deciding coarsely, plus {} of redundancy",
        strong(percent(result.coarseness.value)[:-2], "coarseness"),
        strong(percent(result.redundancy.value)[:-2], "redundancy"),
    )
    return prose("{}{}.\n\n{}", first, parts if result.excess.value >= 5e-5 else "", result.verdict.text)


def _table(results: Mapping[str, Redundancy], unit: str) -> Table:
    limits = {"model": "the model", "data": "the data", "rows": "too few rows to tell", "beaten": "under the floor"}
    values = results.values()
    return {
        "Classifier": list(results),
        "Error (%)": [with_span(each.error) for each in values],
        "Coarseness (points)": [with_span(each.coarseness) for each in values],
        "Redundancy (points)": [with_span(each.redundancy) for each in values],
        f"Entropy ({unit})": [f"{in_unit(each.rate, unit):z.2f}" for each in values],
        "The limit": [limits[each.verdict.kind] for each in values],
    }


def _paper_table(results: Mapping[str, Redundancy]) -> Table:
    return {
        "Classifier": list(results),
        "Counted error (%)": [round(100 * each.error.value, 2) for each in results.values()],
        "The paper's ε_G (%)": [round(100 * each.paper_error, 2) for each in results.values()],
        "The paper's r_G (points)": [round(100 * each.paper_redundancy, 2) for each in results.values()],
    }
