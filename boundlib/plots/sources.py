"""Per-source bounds: each source's floor and curve, and what noise, fewer rows and other priors do to them."""

import math
from collections.abc import Mapping
from typing import Any

from boundlib.data.dataset import Progress
from boundlib.plots import curves, marks
from boundlib.plots.classes import cause_tables, class_figure, confusion_figure, worst_classes
from boundlib.plots.floors import Floor, bold_curve, faint_curves, floors_figure, floors_table, true_line
from boundlib.plots.learning import learning_figure
from boundlib.plots.memory import curve_notes, frame_of, prior_of
from boundlib.plots.style import Figure, amount, percent
from boundlib.plots.view import View, prose, strong
from boundlib.plots.what_if import WhatIf
from boundlib.plots.wording import chosen_set, first_source, script, short, source_sets, subject, unavoidable
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve
from boundlib.workers import silent

_ABOUT = (
    "The floor is the Bayes error: the error rate that no classifier could get under, however many rows it learned "
    "from. It is an estimate. The upper end of its interval rests on an error reached on held-out rows; the lower end "
    "is extrapolated from the learning curve, and no finite sample can prove it.\n\n"
    "A source's curve is the least information that a classifier's decisions must carry to err no more than a given "
    "share of the time. It starts at the floor, and falls to zero at the error of guessing the commonest class. "
    f"Grey marks what is impossible with the chosen source. {curves.WHY_ABOVE}\n\n"
    "Noise and fewer rows refit the chosen source. Other priors need no refit: they reweigh every source."
)


def sources_view(
    study: Study,
    source: str | None = None,
    noise: float = 0.0,
    share: float = 1.0,
    odds: float = 1.0,
    favoured: Any = None,
    balanced: bool = False,
    resample: int = 0,
    unit: str = "bits",
    example: str = "",
    progress: Progress = silent,
) -> View:
    """Every source beside the chosen `source`: by default the first that informs, or "all together".

    That one is refitted on a `share` of the rows, with `noise` standard deviations added to each column, and with
    another seed for each `resample`. The priors are the data's, or equal if `balanced`, with the odds of the
    `favoured` class (by default the first) multiplied by `odds`. `example` names the data in the view's code.
    """
    source = first_source(study) if source is None else source
    names, sets = chosen_set(study, source), source_sets(study)
    what = WhatIf(study, names, noise, share, resample, odds, favoured, balanced)
    fitted, rows, lines = what.refitted(progress), {}, {}
    for place, (title, each) in enumerate(sets.items()):
        progress(place / len(sets), "Working out the curves")
        rows[each], lines[each] = what.measure(fitted if each == names else study, title, each)
    was = what.measure(study, source, names)[1] if what.changes else None
    decisions, worst = what.decisions(fitted), worst_classes(study, names)
    classes = prior_of(study) if what.prior is None else Channel([what.prior])
    right, top = _axes(study, classes)
    figures: dict[str, Figure | None] = {}
    if len(rows) > 1:
        before = was.error[0] if was else None
        figures["The floor of each source"] = floors_figure([*rows.values()], unit, right, rows[names].title, before)
    figures["Information against error"] = _curves(rows, lines, names, was, unit, right, top)
    figures["Would more rows help?"] = learning_figure(fitted, names, study, what.truth(names))
    figures["Which classes are confused"] = confusion_figure(decisions, worst)
    if len(rows) == 1:
        figures["The classes that are missed"] = class_figure(decisions, worst)
    comment = fitted.verdict(*names).text if what.prior is None else _on_priors(what, fitted, classes)
    details = {"Every source, as given": floors_table(study, unit), **cause_tables(fitted, names)}
    details |= {"Notes on the data": "\n\n".join(study.notes)} if study.notes else {}
    settings: dict[str, Any] = {"source": None if source == first_source(study) else source, "noise": noise}
    settings |= {"share": share, "odds": odds, "favoured": favoured if what.moved_class else None, "balanced": balanced}
    return View(
        answer=prose("{}\n\n{}", _sentence(what, fitted, rows[names], classes, unit), comment),
        figures={heading: figure for heading, figure in figures.items() if figure},
        details=details | {"How to read this": _ABOUT},
        notes=curve_notes(study),
        code=script(study, example, what.code(), sources_view, settings | {"resample": resample, "unit": unit}),
    )


def _axes(study: Study, channel: Channel) -> tuple[float, float]:
    """The data's own priors set the axes. Priors that are more even take them, in one step, to their widest."""
    own, count = prior_of(study), len(study.classes)
    if own.chance_error < 0.7 * (1 - 1 / count) and channel.class_entropy < 1.09 * own.class_entropy:
        return frame_of(study)
    return 1.04 * (1 - 1 / count), 1.1 * math.log(count)


def _curves(
    rows: Mapping[Names, Floor],
    lines: Mapping[Names, Curve],
    focus: Names,
    was: Curve | None,
    unit: str,
    right: float,
    top: float,
) -> Figure:
    row, few = rows[focus], len(rows) <= marks.MOST_LABELS
    others = [each for each in rows if each != focus]
    behind = [(rows[n].title, rows[n].concept if few or n[1:] else "impossible", lines[n]) for n in others]
    behind += [("before the change", "guide", was)] if was else []
    named = [(row.title, row.concept, lines[focus]), *(each for each in behind if _is_labelled(each, top))]
    traces = [curves.impossible_trace(lines[focus], unit, top), *faint_curves(behind, unit)]
    traces += [*true_line(row.truth, unit, top), *bold_curve(lines[focus], unit, row.title, row.concept, row.floor)]
    traces += marks.curve_labels(named, unit, right, top)
    height = (
        marks.ledger_height(len(rows)) if few else marks.row_layout([each.title for each in rows.values()])["height"]
    )
    return curves.curve_figure(traces, unit, right, top, height=height, showlegend=False)


def _is_labelled(curve: marks.Named, top: float) -> bool:
    """Curves that are no more than a point all lie in one place."""
    return curve[1] != "impossible" and curve[2].rate[0] > top / 50


def _sentence(what: WhatIf, fitted: Study, row: Floor, classes: Channel, unit: str) -> str:
    changes = [f"noise of {what.noise:g}\u00a0σ"] * (what.noise > 0) + [f"{fitted.rows:,} rows"] * (what.share < 1)
    reweighed = prose(
        "an error of about {} is unavoidable at these priors", strong(percent(row.floor.value), row.concept)
    )
    return prose(
        "With {}{} {}; always guessing the commonest class errs {}. {} {} of the {} that name the class.",
        subject(what.study, what.names),
        f" ({', '.join(changes)})" if changes else "",
        unavoidable(row.floor, row.concept, row.truth) if what.prior is None else reweighed,
        percent(fitted.chance_error if what.prior is None else classes.chance_error),
        "The sources carry" if what.names[1:] else "The source carries" if what.study.names[1:] else "The data carries",
        strong(amount(row.information, unit).split()[0]),
        amount(classes.class_entropy, unit),
    )


def _on_priors(what: WhatIf, fitted: Study, classes: Channel) -> str:
    (names, _, missed), place = what.decisions(fitted), what.moved_class
    moved = f"Class {short(names[place], 40)} is now {percent(classes.prior[place])} of the objects"
    return (
        f"{'The classes are now equally common' if what.odds == 1 else moved}, and the best rule misses "
        f"{percent(missed.max())} of class {short(names[missed.argmax()], 40)}. This what-if has no interval; the "
        f"learning curve and the tables keep the data's own priors, where the floor is {fitted.floor(*what.names)}."
    )
