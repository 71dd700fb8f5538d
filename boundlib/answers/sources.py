"""Per-source bounds: each source's floor and curve, and what noise, fewer rows and other priors do to them."""

import math
from typing import Any

import numpy as np

from boundlib.answers.caches import curve_of, frame_of, remembered
from boundlib.answers.code import applied, call, named, script
from boundlib.answers.theory import WHY_ABOVE
from boundlib.answers.wording import chosen_set, floor_clause, steps_text, subject, titled
from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots import marks
from boundlib.plots.classes import confusion_figure
from boundlib.plots.curves import curves_figure, exact_line
from boundlib.plots.names import Names, concept_of, short
from boundlib.plots.scales import Scale, information
from boundlib.plots.sources import Rows, floors_figure, floors_table, learning_figure, source_rows
from boundlib.plots.style import Figure, percent
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.workers import silent

_ABOUT = (
    "The floor is the Bayes error: the error rate that no classifier could get under, however many rows it learned "
    "from. It is an estimate. The upper end of its interval rests on an error reached on held-out rows; the lower end "
    "needs evidence of its own, and no finite sample can prove it.\n\n"
    "A source's curve is the least information that a classifier's decisions must carry to err no more than a given "
    "share of the time. It starts at the floor, and falls to zero at the error of guessing the commonest class. "
    f"Grey marks what is impossible with the chosen source, if its floor is as estimated. {WHY_ABOVE}\n\n"
    "Noise and fewer rows refit the chosen source. Other priors need no refit: they reweigh every source."
)
_UNSEEN = 5e-5
"""A smaller error prints as zero."""


def first_source(study: Study) -> str:
    """The one to show unasked: the first that says anything about the class."""
    return next((name for name in study.names if study.information(name).value > 0), study.names[0])


def class_shares(study: Study) -> np.ndarray:
    return study.measure.shares if study.measure.prior is None else study.measure.prior


def sources_view(
    study: Study,
    source: str | None = None,
    noise: float = 0.0,
    share: float = 1.0,
    odds: float = 1.0,
    favoured: object = None,
    balanced: bool = False,
    resample: int = 0,
    unit: str = "bits",
    example: str = "",
    progress: Progress = silent,
) -> View:
    """Every source beside the chosen `source`: by default the first that informs, or "all together".

    That one is refitted on a `share` of the rows, with `noise` standard deviations added to each column, and with
    another seed for each `resample`. The priors are the study's, or equal if `balanced`, with the odds of the
    `favoured` class (by default the first) multiplied by `odds`. `example` names the data in the view's code.
    """
    names = chosen_set(study, source or first_source(study))
    changes = _changes(study, noise, share, resample)
    prior = _prior(study, odds, favoured, balanced)
    shown = study.with_prior(prior) if prior else study
    chosen = shown
    if changes:
        fitted = _degraded(study, names, tuple(changes.items()), progress=progress)
        chosen = fitted.with_prior(prior) if prior else fitted
    rows = {title: (chosen if each == names else shown, each) for title, (_, each) in source_rows(shown).items()}
    focus = next(title for title, (_, each) in rows.items() if each == names)
    frame = frame_of(study, shown, progress)
    figures = {
        "The floor of each source": floors_figure(shown, rows, unit, frame[0], focus),
        f"Information against {study.measure.noun}": _curves(shown, rows, focus, unit, frame),
        "Would more rows help?": learning_figure(chosen, names, shown),
        "Which classes are confused": _confusion(chosen, names),
    }
    verdict = chosen.verdict(*names)
    details = steps_text(verdict) | {"Every source, as given": floors_table(source_rows(study), unit)}
    return View(
        answer=prose(
            "With {}{} {}. {}\n\n{}. {}",
            subject(study, names),
            _described(study, changes, prior, favoured),
            floor_clause(chosen, names, concept_of(study.names, names)),
            _carried(study, chosen, names, unit),
            verdict.headline,
            verdict.detail,
        ),
        figures={heading: figure for heading, figure in figures.items() if figure},
        details=details | _causes(chosen, names) | {"How to read this": _ABOUT},
        code=script(study, example, _lines(named(study, names), changes, prior, unit)),
    )


def _changes(study: Study, noise: float, share: float, resample: int) -> dict[str, Any]:
    """The keywords for `Study.degraded`: none where there is nothing to refit."""
    if not 0 < share <= 1:
        raise InputError(f"the share of the rows is {share}; it must be above 0 and at most 1")
    wanted = {"noise": noise, "rows": math.ceil(share * study.rows), "seed": (study.seed + resample) % 2**32}
    given = {"noise": 0, "rows": study.rows, "seed": study.seed}
    return {name: value for name, value in wanted.items() if value != given[name]}


def _place(study: Study, favoured: object) -> int:
    classes = [str(each) for each in study.classes]
    if favoured is not None and str(favoured) not in classes:
        raise InputError(f"there is no class called {favoured!r}; choose among {quoted(study.classes)}")
    return 0 if favoured is None else classes.index(str(favoured))


def _prior(study: Study, odds: float, favoured: object, balanced: bool) -> tuple[float, ...]:
    """Empty where the priors are the study's own."""
    place = _place(study, favoured)
    if not 0 < odds < math.inf:
        raise InputError(f"the odds are {odds}; they must be a positive number")
    if odds == 1 and not balanced:
        return ()
    weights = np.ones(len(study.classes)) if balanced else class_shares(study).copy()
    weights[place] *= odds
    return tuple((weights / weights.sum()).tolist())


@remembered(3)
def _degraded(study: Study, names: Names, changes: tuple, *, progress: Progress) -> Study:
    return study.degraded(*names, **dict(changes), progress=progress)


@remembered(8)
def _confusion(study: Study, names: Names) -> Figure:
    return confusion_figure(study.channel(*names))


def _curves(study: Study, rows: Rows, focus: str, unit: str, frame: tuple[float, float]) -> Figure:
    chosen, names = rows[focus]
    lines = [exact_line(curve_of(chosen, names), focus, concept_of(study.names, names), chosen.shown_floor(*names))]
    if chosen is not study:
        lines.append(exact_line(curve_of(study, names), "before the change", "guide", faint=True))
    for title, (_, each) in rows.items():
        if title != focus:
            concept = concept_of(study.names, each) if len(rows) <= marks.MOST_LABELS or each[1:] else "impossible"
            lines.append(exact_line(curve_of(study, each), title, concept, faint=True))
    height = marks.rows_height(min(len(rows), 12))
    return curves_figure(lines, Scale.of(study), unit, frame, labelled=True, height=height)


@remembered(8)
def _causes(study: Study, names: Names) -> dict[str, Any]:
    scale = Scale.of(study)
    by_class = study.class_floors(*names).sort_values("floor", ascending=False, kind="stable")
    pairs = study.confused_pairs(*names, most=20)
    causes: dict[str, Any] = {
        "The floor of each class": titled(by_class, floor=scale),
        "The pairs of classes that cause the floor": titled(
            pairs[: max((pairs["error"] >= _UNSEEN).sum(), 1)], error=scale
        ),
    }
    if study.paired or len(names) == 1:
        rows = study.ambiguous_rows(*names)
        none = "No row has a chance of error of 25 % or more."
        causes["Rows that are ambiguous for any model"] = titled(rows) if len(rows) else none
    return causes


def _described(study: Study, changes: dict[str, Any], prior: tuple[float, ...], favoured: object) -> str:
    templates = {"noise": "noise of {:g}\u00a0σ", "rows": "{:,} rows"}
    parts = [template.format(changes[name]) for name, template in templates.items() if name in changes]
    if prior:
        place = _place(study, favoured)
        moved = f"class {short(study.classes[place], 40)} as {percent(prior[place])} of the objects"
        parts.append(moved if np.ptp(prior) else "equal priors")
    return f" ({', '.join(parts)})" if parts else ""


def _carried(study: Study, chosen: Study, names: Names, unit: str) -> str:
    scale = information(unit)
    return prose(
        "{} {} of the {} that name the class.",
        "The sources carry" if names[1:] else "The source carries" if study.names[1:] else "The data carries",
        strong(scale.number(chosen.information(*names).value)),
        scale.text(chosen.channel(*names).class_entropy),
    )


def _lines(names: Names, changes: dict[str, Any], prior: tuple[float, ...], unit: str) -> list[str]:
    """A refitted study has only the chosen sources, so it cannot draw them all."""
    made = call("study.degraded", *names, **changes) if changes else "study"
    made = call(f"{made}.with_prior", list(prior)) if prior else made
    shown = "changed" if changes or prior else "study"
    figures = [applied(f"bl.plots.{name}", shown, *names) for name in ("learning_curve", "confusion")]
    if not changes:
        figures.append(applied("bl.plots.floors", shown, unit))
    return [
        *([f"changed = {made}"] if changes or prior else []),
        *(f"print({call(f'{shown}.{method}', *names)})" for method in ("floor", "information", "verdict")),
        f"# See also bl.plots.curve({call(f'{shown}.channel', *names)}), {', '.join(figures[:-1])}.",
        figures[-1],
    ]
