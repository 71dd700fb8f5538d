"""Ensemble gain: what sources give together, beside what independence would promise."""

from collections.abc import Sequence
from typing import Any

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots import curves, marks, steps, subsets
from boundlib.plots.floors import bold_curve, faint_curves, true_line
from boundlib.plots.memory import curve_notes, curve_of, frame_of
from boundlib.plots.steps import best_first
from boundlib.plots.style import Figure, percent
from boundlib.plots.view import View, prose, strong
from boundlib.plots.wording import call, concept_of, script, short, span, subject, true_floor, unavoidable
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.checks import whole_number
from boundlib.workers import silent, stretch

ORDERS = {"worst": "Weakest first", "best": "Best first", "listed": "As listed"}
_UNRANKED = 'This takes a while for so many sources. Ask for it with "Rank the sources", or ranked=True.'
_ABOUT = prose(
    "Where the sources describe the same rows, their {} floor is estimated from those rows, with no assumption about "
    "how they depend on each other. Gains are compared row by row, so their intervals are paired.\n\n"
    "{} is the paper's product of the sources: a what-if. Sources that repeat each other give less than it promises, "
    "and sources that inform only together give more. Looks are such a product too: each is a fresh object of the same "
    "class, not the same object measured again.\n\n"
    "What a source adds in the chain rule depends on those before it. Its Shapley share is the mean over all orders.",
    strong("measured", "together"),
    strong("If independent", "independent"),
)


def ensemble_view(
    study: Study,
    sources: Sequence[str] | None = None,
    looks: int = 1,
    order: str = "worst",
    by_budget: bool = False,
    budget: float = 0.5,
    costs: str = "",
    ranked: bool | None = None,
    unit: str = "bits",
    example: str = "",
    progress: Progress = silent,
) -> View:
    """These `sources` together (by default all), arriving in one of the `ORDERS`, and seen in so many `looks`.

    `by_budget` takes instead the best set for the share `budget` of the total of `costs` (text; 1 each by default).
    Shares and best sets are worked out if `ranked`: by default, where that is quick.
    """
    settings: dict[str, Any] = {"looks": whole_number(looks, "the number of looks", 1, 20), "order": order}
    settings |= {"by_budget": by_budget, "budget": budget, "costs": costs, "ranked": ranked, "unit": unit}
    lines, opening = [], prose("With")
    if by_budget:
        names, money, prices = subsets.bought(study, budget, costs, progress)
        lines.append(f"print({call('study.best_within', money, prices)})")
        spent = sum(price for name, price in zip(study.names, prices, strict=True) if name in names)
        opening = prose("On a budget of {:g}, the best set costs {:g}. With", money, spent)
    else:
        names = _ticked(study, sources)
        settings["sources"] = None if names == study.names else list(names)
    arrivals = _arrivals(study, names, order)
    chain = steps.steps_of(study, arrivals, stretch(progress, 0, 0.3))
    figures = {
        "Information against error": _curves(study, names, looks, unit, stretch(progress, 0.3, 0.4)),
        "The chain rule": steps.chain_figure(study, chain, unit),
    }
    repeated = steps.looks_figure(study, names, looks, stretch(progress, 0.4, 0.8))
    best: list[Names] = []
    details: dict[str, Any] = {}
    if len(study.names) > 1:
        shares: Any = _UNRANKED
        if subsets.is_quick_to_rank(study) if ranked is None else ranked:
            best, table = subsets.ranking(study, progress=stretch(progress, 0.8, 1))
            shares = subsets.shares_figure(table, unit)
        details["Each source's share of the information (Shapley)"] = shares
        details["The best set of each size"] = subsets.best_table(study, best, unit) if best else _UNRANKED
        figures["The floor, source by source"] = steps.count_figure(study, chain, best)
    heading = f"What each source gains over the row above ({ORDERS[order].lower()}), with 95 % intervals"
    named = names if names != study.names else ()
    lines.append(f"print({call('study.chain', *arrivals)})")
    lines += [f"print({call('study.independent', *named)})"] * (len(names) > 1)
    lines += [f"print({call('study.channel', *named)}.{call('looks', looks, study.seed)})"] * (looks > 1)
    return View(
        answer=prose("{} {}\n\n{}", opening, _sentence(study, names, looks), _comment(study, names)),
        figures=figures | {"The floor, look by look": repeated},
        tables={heading: steps.steps_table(study, chain, unit)},
        details=details | {"How to read this": _ABOUT},
        notes=curve_notes(study),
        code=script(study, example, lines, ensemble_view, settings),
    )


def _ticked(study: Study, sources: Sequence[str] | None) -> Names:
    wanted = [sources] if isinstance(sources, str) else list(sources or study.names)
    if unknown := [name for name in wanted if name not in study.names]:
        raise InputError(f"there is no source called {quoted(unknown)}; the sources are {quoted(study.names)}")
    return steps.in_order(study, wanted)


def _arrivals(study: Study, names: Names, order: str) -> list[str]:
    if order not in ORDERS:
        raise InputError(f"the order is {order!r}; choose among {quoted(ORDERS)}")
    return list(names) if order == "listed" else best_first(study, names)[:: 1 if order == "best" else -1]


def _curves(study: Study, names: Names, looks: int, unit: str, progress: Progress) -> Figure:
    right, top = frame_of(study)
    title, concept, curve = "together" if names[1:] else names[0], concept_of(study, names), curve_of(study, names)
    lowest = steps.looks_curve(study, names, looks) if looks > 1 else curve
    traces, named = [curves.impossible_trace(lowest, unit, top)], [(title, concept, curve)]
    few, behind = len(names) <= marks.MOST_LABELS - 3, []
    for place, name in enumerate(names if names[1:] else ()):
        progress(place / len(names), "Working out the curves")
        behind.append((name, concept_of(study, (name,)) if few else "impossible", curve_of(study, (name,))))
    named += behind if few else []
    traces += faint_curves(behind, unit)
    traces += [*true_line(true_floor(study, names), unit, top)]
    traces += bold_curve(curve, unit, title, concept, study.floor(*names))
    if study.paired and names[1:]:
        product = steps.independent_curve(study, names)
        traces.append(curves.exact_trace(product, unit, "if independent", "independent"))
        named.append(("if independent", "independent", product))
    if looks > 1:
        line, end = bold_curve(lowest, unit, "several looks", "independent")  # a new name would redraw it all
        traces += [line | {"line": line["line"] | {"dash": "solid"}}, end]
        named.append((f"{looks} looks", "independent", lowest))
    traces += marks.curve_labels(named, unit, right, top)
    height = marks.row_layout([*names, "still unknown"])["height"]
    return curves.curve_figure(traces, unit, right, top, height=height, showlegend=False)


def _sentence(study: Study, names: Names, looks: int) -> str:
    floor, best, truth = study.floor(*names), best_first(study, names)[0], true_floor(study, names)
    against = prose(", against {} with {}", percent(study.floor(best).value), subject(study, (best,)))
    repeated = strong(percent(steps.looks_curve(study, names, looks).error[0]), "independent")
    return prose(
        "{} {}{}.{}",
        subject(study, names),
        unavoidable(floor, concept_of(study, names), truth),
        against if names[1:] else "",
        prose(" With {} looks it is {}.", looks, repeated) if looks > 1 else "",
    )


def _points(share: float) -> str:
    return f"{percent(share)[:-2]}\u00a0points"


def _comment(study: Study, names: Names) -> str:
    if len(study.names) == 1:
        second = percent(steps.looks_floor(study, names, 2))
        return (
            f"There is only one source. A second, as good and independent of it, would bring the floor to {second}. "
            "To compare groups of columns, give each group as a source."
        )
    if len(names) == 1:
        return "With a second source, the measured gain is set beside the gain that independence would give."
    best = best_first(study, names)[0]
    gain, floor = study.gain(*names, given=[best]), study.floor(*names)
    interval = f"({span(gain)[:-2]})"
    if not study.paired:
        return prose(
            "That is a gain of {} {} over {}, if the sources are independent given the class. They share no rows, "
            "so that cannot be checked.",
            strong(_points(gain.value)),
            interval,
            short(best, 40),
        )
    product = steps.independent_curve(study, names).error[0]
    moral = "."
    if product < floor.low:
        moral = ", so the sources partly repeat each other."
    elif product > floor.high:
        moral = ", so the sources say more together than apart."
    return prose(
        "The measured gain over the best single source is {} {}{}. Independent sources would gain {}{}",
        strong(_points(gain.value), "together"),
        interval,
        "" if gain.low > 0 else ", which may be no gain at all",
        strong(_points(max(study.floor(best).value - product, 0)), "independent"),
        moral,
    )
