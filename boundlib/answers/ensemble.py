"""Ensemble gain: what sources give together, beside what independence would promise."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from boundlib.answers.caches import curve_of, frame_of, remembered
from boundlib.answers.code import applied, call, named, script
from boundlib.answers.purchases import Costs, prices, purchases_view
from boundlib.answers.wording import best_first, floor_clause, subject
from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.fits import HANDFUL
from boundlib.plots import marks
from boundlib.plots.curves import curves_figure, drawn_curve, exact_line
from boundlib.plots.ensemble import MOST_LOOKS, chain_figure, gains_figure, gains_table, looks_figure, shares_figure
from boundlib.plots.names import Names, concept_of, short
from boundlib.plots.scales import Scale, estimates, information
from boundlib.plots.style import Columns, Figure
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number
from boundlib.theory.curve import Curve
from boundlib.workers import part_of, silent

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


def is_quick_to_rank(study: Study) -> bool:
    """Whether every set of sources has been worked out already, or soon can be."""
    return len(study.names) <= (HANDFUL if study.paired else 3)


def ensemble_view(
    study: Study,
    sources: Sequence[str] | None = None,
    looks: int = 1,
    order: str = "worst",
    by_budget: bool = False,
    budget: float = 0.5,
    costs: Costs = None,
    ranked: bool | None = None,
    unit: str = "bits",
    example: str = "",
    progress: Progress = silent,
) -> View:
    """These `sources` together (by default all), arriving in one of the `ORDERS`, and seen in so many `looks`.

    `by_budget` takes instead the best set for the share `budget` of the total of `costs`. Purchases, shares and best
    sets are worked out if `ranked`: by default, where that is quick.
    """
    looks = whole_number(looks, "the number of looks", 1, 20)
    if order not in ORDERS:
        raise InputError(f"the order is {order!r}; choose among {quoted(ORDERS)}")
    price = prices(study, costs)
    names, opening = _bought(study, budget, price, progress) if by_budget else (_ticked(study, sources), "With")
    arrivals = names if order == "listed" else tuple(best_first(study, names)[:: 1 if order == "best" else -1])
    steps, products = _chain(study, arrivals, progress=part_of(progress, 0, 0.3))
    figures = {
        f"Information against {study.measure.noun}": _curves(study, names, looks, unit, part_of(progress, 0.3, 0.4)),
        "The chain rule": chain_figure(study, steps, unit),
    }
    repeated = _looks(study, names, looks, part_of(progress, 0.4, 0.8))
    heading = f"What each source gains over the row above ({ORDERS[order].lower()}), with 95 % intervals"
    tables = {heading: gains_table(study, steps, products, unit)}
    details: dict[str, Any] = {}
    if study.names[1:]:
        lowest = []
        details = {"What to buy, Shapley shares and best sets": _UNRANKED}
        if is_quick_to_rank(study) if ranked is None else ranked:
            best, shares = _ranking(study, progress=part_of(progress, 0.8, 1))
            lowest = best["floor"].tolist()
            details = {
                **purchases_view(study, costs, progress).tables,
                "Each source's share of the information (Shapley)": shares_figure(study, shares, unit),
                "The best set of each size": _best_table(study, best, unit),
            }
        figures["The floor, source by source"] = gains_figure(study, steps, products, lowest)
    lines = [f"print({call('study.chain', *arrivals)})"]
    if costs or by_budget:
        lines.append(f"print({call('study.purchases', price)})")
    if looks > 1:
        lines.append(f"print({call('study.looks', looks, *named(study, names))})")
    lines.append(f"# See also {applied('bl.plots.gains', 'study', *arrivals)} and bl.plots.looks(study).")
    return View(
        answer=prose("{} {}\n\n{}", opening, _sentence(study, names, looks), _comment(study, names, products[-1])),
        figures=figures | {"The floor, look by look": repeated},
        tables=tables,
        details=details | {"How to read this": _ABOUT},
        code=script(study, example, [*lines, applied("bl.plots.chain", "study", *arrivals, unit=unit)]),
    )


def _ticked(study: Study, sources: Sequence[str] | None) -> Names:
    wanted = [sources] if isinstance(sources, str) else list(sources or study.names)
    if unknown := [name for name in wanted if name not in study.names]:
        raise InputError(f"there is no source called {quoted(unknown)}; the sources are {quoted(study.names)}")
    return tuple(name for name in study.names if name in wanted)


def _bought(study: Study, budget: float, price: dict[str, float], progress: Progress) -> tuple[Names, str]:
    """The best set for that share of the total price, and the words that open the answer."""
    money = round(budget * sum(price.values()), 9)
    try:
        names = study.best_within(money, price, progress)
    except InputError as refusal:
        names = (min(best_first(study, study.names), key=price.__getitem__),)
        return names, prose("{} {}. The cheapest is shown. With", strong("Nothing is bought:", "crossing"), refusal)
    return names, f"On a budget of {money:g}, the best set costs {sum(price[name] for name in names):g}. With"


@remembered()
def _chain(study: Study, order: Names, *, progress: Progress) -> tuple[pd.DataFrame, list[float]]:
    """`Study.chain`, and the floor so far if the sources were independent given the class."""
    products = []
    for count in range(len(order)):
        progress(count / len(order), "Combining sources")
        products.append(_product_floor(study, _ticked(study, order[: count + 1]), 0))
    return study.chain(*order), products


@remembered(1)
def _ranking(study: Study, *, progress: Progress) -> tuple[pd.DataFrame, pd.DataFrame]:
    return study.best_subsets(part_of(progress, 0, 0.4)), study.shares(part_of(progress, 0.4, 1))


def _product(study: Study, names: Names, looks: int) -> Channel:
    """That of several looks; or, for none, that of the sources if they were independent."""
    return study.looks(looks, *names) if looks else study.independent(*names)


@remembered()
def _product_curve(study: Study, names: Names, looks: int) -> Curve:
    return drawn_curve(_product(study, names, looks))


@remembered(1024)
def _product_floor(study: Study, names: Names, looks: int) -> float:
    return _product(study, names, looks).bayes_error


def _curves(study: Study, names: Names, looks: int, unit: str, progress: Progress) -> Figure:
    frame = frame_of(study, study, progress)
    title = "together" if names[1:] else names[0]
    lines = [exact_line(curve_of(study, names), title, concept_of(study.names, names), study.shown_floor(*names))]
    if looks > 1:
        lines.insert(0, exact_line(_product_curve(study, names, looks), f"{looks} looks", "information"))
    if study.paired and names[1:]:
        lines.append(exact_line(_product_curve(study, names, 0), "if independent", "independent"))
    for name in names if names[1:] else ():
        concept = concept_of(study.names, (name,)) if len(names) <= HANDFUL else "impossible"
        lines.append(exact_line(curve_of(study, (name,)), name, concept, faint=True))
    height = marks.rows_height(min(len(names) + 1, 12))
    return curves_figure(lines, Scale.of(study), unit, frame, labelled=True, height=height)


def _looks(study: Study, names: Names, looks: int, progress: Progress) -> Figure:
    """The strongest sources alone for every number of looks, and all together up to the number chosen."""
    singles = best_first(study, names)[: HANDFUL if len(study.classes) <= 100 else 2]
    counts: dict[Names, int] = {(name,): max(looks, MOST_LOOKS) for name in singles}
    counts.setdefault(names, looks)
    found = {}
    for place, (each, most) in enumerate(counts.items()):
        progress(place / len(counts), "Taking more looks")
        found[each] = [_product_floor(study, each, count + 1) for count in range(most)]
    return looks_figure(study, found, looks)


def _best_table(study: Study, best: pd.DataFrame, unit: str) -> Columns:
    title = "Sources" if len(study.names) <= HANDFUL else "Sources (grown one at a time)"
    return {
        "Size": list(best.index),
        title: [", ".join(names) for names in best["sources"]],
        **Scale.of(study).column("Floor", (study.shown_floor(*names) for names in best["sources"])),
        **information(unit).column("Information", estimates(best, "information")),
    }


def _sentence(study: Study, names: Names, looks: int) -> str:
    scale = Scale.of(study)
    sentence = prose("{} {}", subject(study, names), floor_clause(study, names, concept_of(study.names, names)))
    if names[1:]:
        best = best_first(study, names)[0]
        sentence += prose(", against {} with {}", scale.text(study.floor(best).value), subject(study, (best,)))
    if looks > 1:
        floor = strong(scale.text(_product_floor(study, names, looks)), "information")
        sentence += prose(". With {} looks it is {}", looks, floor)
    return sentence + "."


def _comment(study: Study, names: Names, product: float) -> str:
    scale = Scale.of(study)
    if len(study.names) == 1:
        return (
            "There is only one source. A second, as good and independent of it, would bring the floor to "
            f"{scale.text(_product_floor(study, names, 2))}. To compare groups of columns, give each group as a source."
        )
    if len(names) == 1:
        return "With a second source, the measured gain is set beside the gain that independence would give."
    best = best_first(study, names)[0]
    gain = study.gain(*names, given=[best])
    measured = prose("{} ({}–{})", strong(scale.gap(gain.value), "together"), *map(scale.number, (gain.low, gain.high)))
    if not study.paired:
        return prose(
            "That is a gain of {} over {}, if the sources are independent given the class. They share no rows, "
            "so that cannot be checked.",
            measured,
            short(best, 40),
        )
    moral = ""
    if product < study.floor(*names).low:
        moral = ", so the sources partly repeat each other"
    elif product > study.floor(*names).high:
        moral = ", so the sources say more together than apart"
    return prose(
        "The measured gain over the best single source is {}{}. Independent sources would gain {}{}.",
        measured,
        "" if gain.low > 0 else ", which may be no gain at all",
        strong(scale.gap(max(study.floor(best).value - product, 0)), "independent"),
        moral,
    )
