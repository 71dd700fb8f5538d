"""Section 2: per-source bounds."""

from functools import partial
from typing import Any

import ipywidgets

from boundlib.answers.sources import class_shares, first_source, sources_view
from boundlib.answers.wording import best_first
from boundlib.dashboard.companions import companions_panel, labels_panel, subgroups_panel
from boundlib.dashboard.controls import Button, Choice, Control, Slider, Steps, Toggle
from boundlib.dashboard.fold import Fold
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.plots.names import short, source_sets
from boundlib.study.study import Study

SHARES = {share: f"{100 * share:g} %" for share in (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)}
_FACTORS = (1.5, 2, 3, 5, 10, 20, 50)
ODDS = {round(1 / k, 6): f"÷ {k}" for k in _FACTORS[::-1]} | {1.0: "unchanged"} | {k: f"× {k}" for k in _FACTORS}
_REFITS = [
    Slider("noise", "Added noise", 0, 0, 3, 0.25, "σ", help="σ is each column's own spread."),
    Steps("share", "Rows used", 1.0, SHARES),
    Button("resample", "Resample", help="Other rows, noise and folds.", folded=True),
]
_FOLDS = {
    "subgroups": ("Subgroups: where is the floor highest?", subgroups_panel),
    "labels": ("Labels: which are likely to be wrong?", labels_panel),
    "problem": ("Go further: what kind of problem is this, and which directions carry it?", companions_panel),
}
_UNEVEN = 0.01
"""Priors with a smaller spread are as good as equal."""


def controls(study: Study) -> list[Control]:
    titles = {title: short(title, 40) for title in source_sets(study.names)}
    classes = {str(each): short(each, 40) for each in study.classes}
    found: list[Control] = [Choice("source", "Source", first_source(study), titles)] if study.names[1:] else []
    if study.data.labels is not None:
        found += _REFITS
    return [
        *found,
        Steps("odds", "Priors", 1.0, ODDS, help="One class rarer or commoner."),
        Choice("favoured", "The class whose prior moves", next(iter(classes)), classes, folded=True),
        Toggle("balanced", "Start from equal priors", False, folded=True),
    ]


def scenarios(study: Study) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {"As measured": {}}
    if study.names[1:]:
        shown = first_source(study)
        others = [name for name in best_first(study, study.names) if name != shown]
        best = study.floor(others[0]).value < study.floor(shown).value
        found["The best source" if best else "The weakest source"] = {"source": others[0 if best else -1]}
        found["All together"] = {"source": [*source_sets(study.names)][-1]}
    if study.data.labels is not None:
        found |= {"A noisy sensor": {"noise": 1}, "A fifth of the rows": {"share": 0.2}}
    prior = class_shares(study)
    found["One class dominates"] = {"favoured": str(study.classes[prior.argmax()]), "odds": 20}
    if prior.std() > _UNEVEN:
        found["Equal priors"] = {"balanced": True}
    return found


class SourcesSection(ipywidgets.VBox):
    """The `panel`, with subgroups, labels and the companion methods folded under it."""

    def __init__(self, state: State, name: str) -> None:
        self.panel = Panel(
            sources_view,
            controls,
            scenarios=scenarios,
            question="How low can the error go with each source?",
            intro="The floor is the least error that any classifier could reach. Spoil the data, and see it rise.",
            name=name,
            state=state,
        )
        folds = [Fold(title, partial(make, state), key, state) for key, (title, make) in _FOLDS.items()]
        super().__init__([self.panel, *folds])


def sources_section(study: Study | State, /, *, name: str = "sources", **settings: Any) -> SourcesSection:
    """Make the section that asks how low the error can go with each source.

    Parameters
    ----------
    study : Study or State
    name : str
        Under which its settings stand in a link.
    **settings
        How it opens: `source`, `noise`, `share` (of the rows), `odds`, `favoured` (a class) and `balanced`.

    Returns
    -------
    ipywidgets.VBox
        Its `panel` is the `Panel`.

    Examples
    --------
    >>> import boundlib as bl
    >>> section = sources_section(bl.analyze(bl.example("iris")), source="petal")
    >>> repr(section.panel.wait()).startswith("With petal alone")
    True
    """
    section = SourcesSection(State.of(study), name)
    section.panel.set(**settings)
    return section
