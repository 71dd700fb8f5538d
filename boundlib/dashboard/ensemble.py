"""Section 3: ensemble gain."""

from typing import Any

from boundlib.dashboard.ahead import drawing_ahead
from boundlib.dashboard.controls import Choice, Control, Entry, Slider, Ticks, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.plots.ensemble import ORDERS, ensemble_view
from boundlib.plots.steps import MOST_LOOKS, best_first, in_order
from boundlib.plots.subsets import is_quick_to_rank
from boundlib.plots.wording import short
from boundlib.study.study import Study

_BY_HAND, _BY_BUDGET = {"by_budget": [False]}, {"by_budget": [True]}


def controls(study: Study) -> list[Control]:
    looks = Slider("looks", "Looks", 1, 1, MOST_LOOKS, help="Objects of one class, judged together.")
    if len(study.names) == 1:
        return [looks]
    listed = ", ".join(short(name, 16) for name in study.names[:8]) + ", …" * (len(study.names) > 8)
    ranked = Toggle("ranked", "Rank the sources", False, help="Shapley shares and best sets. Slow.", folded=True)
    return [
        Ticks("sources", "Sources", study.names, {name: short(name, 40) for name in study.names}, when=_BY_HAND),
        Slider("budget", "Budget", 0.5, 0.05, 1, 0.05, "%", help="Of the cost of all sources.", when=_BY_BUDGET),
        Entry("costs", "Costs", help=f"A number each for {listed}. Empty means 1 each.", when=_BY_BUDGET),
        looks,
        Toggle("by_budget", "Choose within a budget", False),
        Choice("order", "Order of arrival", "worst", ORDERS, folded=True),
        *[ranked] * (not is_quick_to_rank(study)),
    ]


def scenarios(study: Study) -> dict[str, dict[str, Any]]:
    if len(study.names) == 1:
        return {"One look": {}, "A second look": {"looks": 2}, "Five looks": {"looks": 5}}
    ranked = best_first(study, study.names)
    found: dict[str, dict[str, Any]] = {"All the sources": {}}
    if len(ranked) > 2:
        found["The two strongest"] = {"sources": in_order(study, ranked[:2])}
        found["The two weakest"] = {"sources": in_order(study, ranked[-2:])}
    return found | {
        "Best first": {"order": "best"},
        "One source, three looks": {"sources": ranked[-1:] if _informs(study, ranked[-1]) else ranked[:1], "looks": 3},
        "Half the budget": {"by_budget": True},
    }


def _informs(study: Study, name: str) -> bool:
    return study.information(name).low > 0


def next_settings(study: Study, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The changes that a visitor can make with one click or one drag."""
    looks: list[dict[str, Any]] = [{"looks": MOST_LOOKS}]
    if not is_quick_to_rank(study):
        return looks
    if settings.get("by_budget"):
        return [{"budget": step / 10} for step in range(1, 11)] + looks
    ticked = set(settings.get("sources", study.names))
    return [{"sources": in_order(study, [*ticked ^ {name}])} for name in study.names] + looks


def ensemble_section(study: Study | State, /, *, name: str = "ensemble", **settings: Any) -> Panel:
    """The section for a Study, opened at any of the settings that `ensemble_view` takes."""
    return Panel(
        drawing_ahead(ensemble_view, next_settings),
        controls,
        scenarios=scenarios,
        question="What does another source add?",
        intro="Tick sources and watch the curve move. Sources that repeat each other gain less than independent ones.",
        name=name,
        state=State.of(study),
    ).set(**settings)
