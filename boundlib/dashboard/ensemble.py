"""Section 3: ensemble gain."""

from typing import Any

from boundlib.answers.ensemble import ORDERS, ensemble_view, is_quick_to_rank
from boundlib.answers.wording import best_first
from boundlib.dashboard.controls import Choice, Control, Entry, Slider, Ticks, Toggle
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.plots.ensemble import MOST_LOOKS
from boundlib.plots.names import short
from boundlib.study.study import Study


def controls(study: Study) -> list[Control]:
    looks = Slider("looks", "Looks", 1, 1, MOST_LOOKS, help="Objects of one class, judged together.")
    if len(study.names) == 1:
        return [looks]
    titles = {name: short(name, 40) for name in study.names}
    listed = ", ".join(short(name, 12) for name in study.names[:6]) + (", …" if study.names[6:] else "")
    found = [
        Ticks("sources", "Sources", study.names, titles, when={"by_budget": [False]}),
        Slider("budget", "Budget", 0.5, 0.05, 1, 0.05, "%", help="Of the cost of all.", when={"by_budget": [True]}),
        looks,
        Toggle("by_budget", "Choose within a budget", False),
        Entry("costs", "Costs", help=f"In order: {listed}. Empty means 1 each."),
        Choice("order", "Order of arrival", "worst", ORDERS, folded=True),
    ]
    if not is_quick_to_rank(study):
        found.append(Toggle("ranked", "Rank the sources", False, help="What to buy, and shares. Slow.", folded=True))
    return found


def scenarios(study: Study) -> dict[str, dict[str, Any]]:
    if len(study.names) == 1:
        return {"One look": {}, "A second look": {"looks": 2}, "Five looks": {"looks": 5}}
    ranked = best_first(study, study.names)
    found: dict[str, dict[str, Any]] = {"All the sources": {}}
    if len(ranked) > 2:
        found["The two strongest"] = {"sources": sorted(ranked[:2], key=study.names.index)}
        found["The two weakest"] = {"sources": sorted(ranked[-2:], key=study.names.index)}
    weak = ranked[-1] if study.information(ranked[-1]).low > 0 else ranked[0]
    return found | {
        "Best first": {"order": "best"},
        "One source, three looks": {"sources": [weak], "looks": 3},
        "Half the budget": {"by_budget": True},
    }


def ensemble_section(study: Study | State, /, *, name: str = "ensemble", **settings: Any) -> Panel:
    """Make the section that asks what another source adds, and which are worth buying.

    Parameters
    ----------
    study : Study or State
    name : str
        Under which its settings stand in a link.
    **settings
        How it opens: `sources`, `looks`, `order` ("worst", "best" or "listed"), `costs` (as text), `by_budget`, and
        `budget` (a share of all the costs).

    Returns
    -------
    Panel

    Examples
    --------
    >>> import boundlib as bl
    >>> view = ensemble_section(bl.analyze(bl.example("iris")), order="best").wait()
    >>> view.figure("The chain rule").data[0].y
    ('petal', 'sepal', 'still unknown')
    """
    return Panel(
        ensemble_view,
        controls,
        scenarios=scenarios,
        question="What does another source add?",
        intro="Tick sources and watch the curve move. Sources that repeat each other gain less than independent ones.",
        name=name,
        state=State.of(study),
    ).set(**settings)
