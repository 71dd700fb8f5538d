"""Section 2: per-source bounds."""

import math
from functools import partial
from typing import Any

import ipywidgets

from boundlib.dashboard.ahead import drawing_ahead
from boundlib.dashboard.controls import Button, Choice, Control, Slider, Steps, Toggle
from boundlib.dashboard.fold import Fold
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.plots.memory import prior_of
from boundlib.plots.sources import sources_view
from boundlib.plots.steps import best_first
from boundlib.plots.wording import TOGETHER, first_source, short, source_sets
from boundlib.study.study import Study

SHARES = {share: f"{100 * share:g} %" for share in (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)}
_FACTORS = (1.5, 2, 3, 5, 10, 20, 50)
ODDS = {round(1 / k, 6): f"÷ {k}" for k in _FACTORS[::-1]} | {1.0: "unchanged"} | {k: f"× {k}" for k in _FACTORS}


def controls(study: Study) -> list[Control]:
    titles, first = {title: short(title, 40) for title in source_sets(study)}, str(study.classes[0])
    source: list[Control] = [Choice("source", "Source", first_source(study), titles)]
    refits: list[Control] = [
        Slider("noise", "Added noise", 0, 0, 3, 0.25, "σ", help="σ is each column's own spread."),
        Steps("share", "Rows used", 1.0, SHARES),
        Button("resample", "Resample", help="Other rows, noise and folds.", folded=True),
    ]
    priors: list[Control] = [
        Steps("odds", "Priors", 1.0, ODDS, help="One class rarer or commoner."),
        Choice(
            "favoured",
            "The class whose prior moves",
            first,
            {str(each): short(each, 40) for each in study.classes},
            folded=True,
        ),
        Toggle("balanced", "Start from equal priors", False, folded=True),
    ]
    return source * (len(titles) > 1) + refits[:2] * _can_refit(study) + priors + refits[2:] * _can_refit(study)


def _can_refit(study: Study) -> bool:
    return study.data.labels is not None


def scenarios(study: Study) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {"As measured": {}}
    if len(study.names) > 1:
        shown = first_source(study)
        others = [name for name in best_first(study, study.names) if name != shown]
        best = study.floor(others[0]).value < study.floor(shown).value
        found["The best source" if best else "The weakest source"] = {"source": others[0 if best else -1]}
        found["All together"] = {"source": TOGETHER}
    if _can_refit(study):
        found |= {"A noisy sensor": {"noise": 1}, "A fifth of the rows": {"share": 0.2}}
    commonest = {"favoured": str(study.classes[prior_of(study).prior.argmax()])}
    found["One class dominates"] = commonest | {"odds": 20}
    return found | ({"Equal priors": {"balanced": True}} if prior_of(study).prior.std() > 0.01 else {})


def next_settings(study: Study, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Every position of the priors' slider, nearest first."""
    return [{"odds": odds} for odds in sorted(ODDS, key=lambda odds: abs(math.log(odds / settings["odds"])))]


class SourcesSection(ipywidgets.VBox):
    """The `panel`, with the companion methods folded under it."""

    def __init__(self, state: State, name: str) -> None:
        self.panel = Panel(
            drawing_ahead(sources_view, next_settings),
            controls,
            scenarios=scenarios,
            question="How low can the error go with each source?",
            intro="The floor is the error that no classifier could avoid. Spoil the data, and see how far it rises.",
            name=name,
            state=state,
        )
        title = "Go further: what kind of problem is this, and which directions carry it?"
        further = Fold(title, partial(_companions, state), "problem", state)
        super().__init__([self.panel, further])


def _companions(state: State) -> Panel:
    from boundlib.dashboard.companions import companions_panel

    return companions_panel(state)


def sources_section(study: Study | State, /, *, name: str = "sources", **settings: Any) -> SourcesSection:
    """The section for a Study, opened at any of the settings that `sources_view` takes."""
    section = SourcesSection(State.of(study), name)
    if settings:
        section.panel.set(**settings)
    return section
