"""Per-source bounds: each source's floor and curve, and what noise, fewer rows and other priors do to them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.plots import curves, marks
from boundlib.plots.classes import cause_tables, confusion_figure, worst_classes
from boundlib.plots.floors import Floor, bold_curve, faint_curves, floors_figure, floors_table, true_line
from boundlib.plots.learning import learning_figure
from boundlib.plots.memory import curve_of, drawn_curve, prior_of, remembered
from boundlib.plots.style import Figure, amount, percent
from boundlib.plots.view import View, prose, strong
from boundlib.plots.wording import call, chosen_set, script, short, source_sets, span, subject
from boundlib.sources.workers import silent
from boundlib.study.estimate import Estimate
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

_REWEIGHED_CELLS = 30_000
_ABOUT = (
    "The floor is the Bayes error: the share of errors that no classifier could avoid, however many rows it learned "
    "from. It is an estimate. The upper end of its interval rests on an error reached on held-out rows; the lower end "
    "is extrapolated from the learning curve, and no finite sample can prove it.\n\n"
    "A source's curve is the least information that a classifier's decisions must carry to err no more than a given "
    "share of the time. It starts at the floor, and falls to zero at the error of guessing the commonest class.\n\n"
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
    """Every source beside the chosen `source`: by default the first, or "all together".

    That one is refitted on a `share` of the rows, with `noise` standard deviations added to each column, and with
    another seed for each `resample`. The priors are the data's, or equal if `balanced`, with the odds of the
    `favoured` class (by default the first) multiplied by `odds`. `example` names the data in the view's code.
    """
    settings = {
        "source": None if source == study.names[0] else source,
        "noise": noise,
        "share": share,
        "odds": odds,
        "favoured": favoured,
    }
    settings |= {"balanced": balanced, "resample": resample, "unit": unit}
    names = chosen_set(study, study.names[0] if source is None else source)
    changes = _changes(study, noise, share, resample)
    shown = _degraded(study, names, tuple(changes.items()), progress=progress) if changes else study
    favoured = _class_named(study, favoured)
    prior = _prior(study, favoured, odds, balanced)
    settings |= {} if favoured and odds != 1 else {"favoured": None}

    rows, lines, sets = {}, {}, source_sets(study)
    for place, (title, each) in enumerate(sets.items()):
        progress(place / len(sets), "Working out the curves")
        fitted, row = shown if each == names else study, Floor.of(study, title, each)
        if prior is None:
            measured = {"floor": fitted.floor(*each), "information": fitted.information(*each).value}
            rows[each] = replace(row, truth=None if noise and each == names else row.truth, **measured)
            lines[each] = curve_of(fitted, each)
        else:
            error, information, lines[each] = _under_prior(fitted, each, prior)
            rows[each] = Floor(title, row.concept, Estimate(error, error, error), information)
    channel, was = _light(shown, names), None
    if changes:
        was = curve_of(study, names) if prior is None else _under_prior(study, names, prior)[2]
    channel = channel if prior is None else channel.with_prior(prior)
    right, top = _axes(study, channel)
    focus, before = rows[names].title, was.error[0] if was else None
    figures = {
        "The floor of each source": floors_figure(list(rows.values()), unit, right, focus, before),
        "Information against error": _curves(rows, lines, names, was, unit, right, top),
        "Which classes are confused": confusion_figure(channel, worst_classes(study, names)),
        "Would more rows help?": learning_figure(
            shown, names, study, None if noise else Floor.of(study, "", names).truth
        ),
    }
    first = _sentence(study, shown, names, rows[names], channel, noise, share, prior is None, unit)
    second = shown.verdict(*names).text if prior is None else _on_priors(shown, names, channel, favoured, odds)
    details = {"Every source, as given": floors_table(study, unit), **cause_tables(shown, names)}
    details |= {"Notes on the data": "\n\n".join(study.notes)} if study.notes else {}
    return View(
        answer=prose("{}\n\n{}", first, second),
        figures={heading: figure for heading, figure in figures.items() if figure},
        details=details | {"How to read this": _ABOUT},
        code=script(study, example, _code(study, names, changes, favoured, odds, balanced), sources_view, settings),
    )


def _changes(study: Study, noise: float, share: float, resample: int) -> dict[str, Any]:
    """The keywords for `Study.degraded`."""
    if not 0 < share <= 1:
        raise ValueError(f"the share of the rows is {share}; it must be above 0 and at most 1")
    changes = {"noise": noise} if noise else {}
    changes |= {"rows": math.ceil(share * study.rows)} if math.ceil(share * study.rows) < study.rows else {}
    return changes | ({"seed": (study.seed + resample) % 2**32} if resample else {})


@remembered(6)
def _degraded(study: Study, names: Names, changes: tuple, *, progress: Progress) -> Study:
    return study.degraded(*names, **dict(changes), progress=progress)


def _class_named(study: Study, name: Any) -> int:
    texts = [str(each) for each in study.classes]
    if name is not None and str(name) not in texts:
        raise ValueError(f"there is no class called {name!r}; the classes are {quoted(study.classes)}")
    return 0 if name is None else texts.index(str(name))


def _prior(study: Study, favoured: int, odds: float, balanced: bool) -> tuple[float, ...] | None:
    """None where the priors are the data's own."""
    if not 0 < odds < math.inf:
        raise ValueError(f"the odds are {odds}; they must be a positive number")
    if odds == 1 and not balanced:
        return None
    weights = (prior_of(study).prior > 0) * 1.0 if balanced else prior_of(study).prior.copy()
    weights[favoured] *= odds
    return tuple(weights / weights.sum())


@remembered(32)
def _light(study: Study, names: Names) -> Channel:
    count = len(study.classes)
    return study.channel(*names).thinned(max(_REWEIGHED_CELLS // count, min(12 * count, 1200)))


@remembered(1024)
def _under_prior(study: Study, names: Names, prior: tuple[float, ...]) -> tuple[float, float, Curve]:
    channel = _light(study, names).with_prior(prior)
    return channel.bayes_error, channel.information, drawn_curve(channel)


def _axes(study: Study, channel: Channel) -> tuple[float, float]:
    """The data's own priors set the axes. Priors that are more even take them, in one step, to their widest."""
    own, count = prior_of(study), len(study.classes)
    if own.chance_error < 0.7 * (1 - 1 / count) and channel.class_entropy < 1.02 * own.class_entropy:
        return 1.15 * max(own.chance_error, 1e-4), 1.15 * max(own.class_entropy, 1e-3)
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
    named = [(row.title, row.concept, lines[focus]), *(each for each in behind if each[1] != "impossible")]
    traces = [curves.impossible_trace(lines[focus], unit, top), *faint_curves(behind, unit)]
    traces += [*true_line(row.truth, unit, top), *bold_curve(lines[focus], unit, row.title, row.concept, row.floor)]
    traces += marks.curve_labels(named, unit, right, top)
    height = min(marks.row_layout([each.title for each in rows.values()])["height"], 560)
    return curves.curve_figure(traces, unit, right, top, height=height, showlegend=False)


def _sentence(
    study: Study,
    shown: Study,
    names: Names,
    row: Floor,
    channel: Channel,
    noise: float,
    share: float,
    measured: bool,
    unit: str,
) -> str:
    changes = [f"noise of {noise:g}\u00a0σ"] * (noise > 0) + [f"{shown.rows:,} rows"] * (share < 1)
    return prose(
        "With {}{} about {} of errors are unavoidable{}{}. {} {} of the {} that name the class.",
        subject(study, names),
        f" ({', '.join(changes)})" if changes else "",
        strong(percent(row.floor.value), row.concept),
        f" ({span(row.floor)})" if measured else " at these priors",
        "" if row.truth is None else f"; the true floor is {percent(row.truth)}",
        "They carry" if len(names) > 1 else "It carries",
        strong(amount(row.information, unit)),
        amount(channel.class_entropy, unit),
    )


def _on_priors(study: Study, names: Names, channel: Channel, favoured: int, odds: float) -> str:
    moved = f"Class {short(study.classes[favoured], 40)} is now {percent(channel.prior[favoured])} of the objects"
    hardest = int(np.argmax(missed := 1 - channel.confusion().diagonal() / np.maximum(channel.prior, 1e-300)))
    return (
        f"{'The classes are now equally common' if odds == 1 else moved}, and the best rule misses "
        f"{percent(missed[hardest])} of class {short(study.classes[hardest], 40)}. This what-if has no interval; "
        f"the learning curve and the tables keep the data's own priors, where the floor is {study.floor(*names)}."
    )


def _code(study: Study, names: Names, changes: dict, favoured: int, odds: float, balanced: bool) -> list[str]:
    named, fitted = names if len(names) < len(study.names) else (), "changed" if changes else "study"
    lines = [f"changed = {call('study.degraded', *named, **changes)}"] if changes else []
    asked = (call(f"{fitted}.{method}", *named) for method in ("floor", "information", "verdict"))
    lines.append(f"print({', '.join(asked)}, sep='\\n')")
    if odds != 1 or balanced:
        own = "(study.channel().prior > 0) * 1.0" if balanced else "study.channel().prior.copy()"
        lines += [f"prior = {own}", *[f"prior[{favoured}] *= {odds!r}"] * (odds != 1)]
        lines.append(f"print({call(f'{fitted}.channel', *named)}.with_prior(prior / prior.sum()))")
    return lines
