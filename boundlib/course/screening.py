"""Lesson 10's live figure: whom to call back, when few are ill and a miss is dear."""

from functools import cache

import numpy as np

from boundlib.course.lab import lab
from boundlib.dashboard.controls import Steps
from boundlib.dashboard.examples import example_study
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.view import View, prose, strong

ODDS = (201, 101, 51, 34, 21, 15, 11, 8, 6, 4, 3, 2)
"""A person is called back if the chance of illness is over one in this many."""

_study = cache(example_study)


def screening_view(odds: int, cost: int) -> View:
    """A false alarm costs 1 and a miss `cost`. Each chance comes from a model that never saw that person."""
    study = _study("screening")
    ill = study.labels() == study.classes.index("ill")
    called = study.posterior()["ill"].to_numpy() > 1 / np.array(ODDS)[:, None]
    missed = (ill & ~called).sum(axis=1)
    alarms = (~ill & called).sum(axis=1)
    bills = cost * missed + alarms
    nobody = cost * ill.sum()
    floor = study.with_loss([[0, 1], [cost, 0]]).floor()
    at = ODDS.index(odds)
    answer = prose(
        "Of {:,} people, your rule {} of the {} who are ill, and raises {}. It costs {}, and “nobody is ill” {:,}."
        "\n\nThe {} is estimated at {:,.0f} ({:,.0f}–{:,.0f}).",
        study.rows,
        strong(f"misses {missed[at]}", 1),
        ill.sum(),
        strong(f"{alarms[at]} false alarms", 0),
        strong(f"{bills[at]:,}", "classifier"),
        nobody,
        strong("floor", "exact"),
        *(study.rows * np.array([floor.value, floor.low, floor.high])),
    )

    chances = 1 / np.array(ODDS)
    ticks = {"tickvals": [1 / 101, 1 / 21, 1 / 6, 1 / 2], "ticktext": ["1 in 101", "1 in 21", "1 in 6", "1 in 2"]}
    across = style.axis("Call back above a chance of", np.log10([1 / 220, 0.6]).tolist(), type="log", **ticks)
    mistakes = [
        style.line(chances, alarms, "False alarms", 0),
        style.line(chances, missed, "Misses", 1),
        style.line([1 / odds] * 2, [0, alarms.max()], "Your rule", "truth"),
    ]
    costs = [
        style.band(chances, study.rows * floor.low, study.rows * floor.high, "exact", name="Floor", showlegend=True),
        style.line(chances, bills, "Each rule", "together"),
        style.line(chances[[0, -1]], [nobody] * 2, "Nobody is ill", "guide"),
        style.points([1 / odds], [bills[at]], "Your rule", "classifier", 13, showlegend=False),
    ]
    top = 1.1 * max(nobody, bills.max())
    return View(
        answer,
        {
            "The two kinds of mistake": style.figure(mistakes, across, style.axis("People", (0, 1.05 * alarms.max()))),
            "What each rule costs": style.figure(costs, across, style.axis("Cost, in false alarms", (0, top))),
        },
        code="import boundlib as bl\n\nstudy = bl.analyze(bl.example('screening'))\n"
        f"print(study.with_loss([[0, 1], [{cost}, 0]]).floor())",
    )


def screening_lab() -> Panel:
    controls = [
        Steps("odds", "Call back above", 2, {odds: f"1 in {odds}" for odds in ODDS}, help="The chance of illness."),
        Steps("cost", "Cost of a miss", 20, (1, 2, 5, 10, 20, 50, 100), help="A false alarm costs 1."),
    ]
    scenarios = {"The likelier class": {}, "A cautious clinic": {"odds": 21}, "Equal costs": {"cost": 1}}
    return lab("screening", screening_view, controls, scenarios)
