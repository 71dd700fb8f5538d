"""Lesson 6's live figures: empirical risk in its tube, and the rows that each bound asks for."""

from functools import lru_cache

import numpy as np

from boundlib.companions.sample_size import sample_size, vc_sample_size
from boundlib.companions.tube import RiskTube, risk_tube
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Button, Slider, Steps
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong

TRIALS = 1000
_ROWS = (5, 10, 20, 30, 40, 50, 70, 94, 130, 200, 300, 415, 530, 700, 1000)


@lru_cache(maxsize=8)
def _failures(rules: int, error: float, noise: float) -> np.ndarray:
    """For each number of rows, the share of samples that mislead, and the bound on it."""
    tubes = (risk_tube(rules, error, rows, noise=noise, trials=TRIALS) for rows in _ROWS)
    return np.array(
        [(t.escaped.mean(), t.escape_bound) if noise else (t.fooled.mean(), t.fooled_bound) for t in tubes]
    ).T


def tube_view(rows: int, rules: int, error: float, noise: float, seed: int) -> View:
    """Without noise the question is whether a bad rule looks perfect; with it, whether any rule leaves the tube."""
    tube = risk_tube(rules, error, rows, noise=noise, trials=1, seed=seed)
    real, bound = _failures(rules, error, noise)
    at = _ROWS.index(rows)
    name, event, happened = "Hoeffding's bound", "some rule leaves the tube", tube.escaped
    if not noise:
        name, happened = "The bound", tube.fooled
        event = f"a rule with a true error of {100 * error:g}\u00a0% or more looks perfect"
    answer = prose(
        "With {} rows, {} in {} of samples. {} promises {}.\n\nThe sample in the first chart {}.",
        rows,
        event,
        strong(percent(real[at]), "classifier"),
        name,
        f"at most {percent(bound[at])}" if bound[at] < 1 else "nothing with so few rows",
        "is one of them" if happened[0] else "does not mislead",
    )
    rates = [
        style.line(_ROWS, bound, name, "shannon"),
        style.line(_ROWS, real, f"In {TRIALS:,} samples", "classifier"),
        style.points([rows], [real[at]], "Now", "classifier", 12, showlegend=False, cliponaxis=False),
    ]
    across = style.axis("Rows", np.log10([4.5, 1100]).tolist(), type="log", tickvals=[5, 10, 30, 100, 300, 1000])
    return View(
        answer,
        {
            "One sample": _tube(tube, noise),
            "How often a sample misleads": style.figure(rates, across, style.error_axis(1.03, "Share of samples")),
        },
        code=f"import boundlib as bl\n\nprint(bl.risk_tube({rules}, {error}, {rows}, noise={noise}))",
    )


def _tube(tube: RiskTube, noise: float) -> style.Figure:
    x, true, seen = tube.thresholds, tube.true, tube.empirical[0]
    bad = np.abs(seen - true) > tube.error + 1e-12 if noise else (seen == 0) & (true >= tube.error - 1e-12)
    traces = [
        style.band(x, true - tube.error, true + tube.error, "exact", name="ε-tube", showlegend=True),
        style.line(x, true, "True", "exact"),
        style.line(x, seen, "In the sample", "together") | {"line": {"color": style.INK, "width": 1.5}},
        style.points(x[bad], seen[bad], "Misleading", "classifier", 8, cliponaxis=False),
    ]
    return style.figure(traces, style.axis("The rule's threshold", (0, 1)), style.error_axis(0.8))


def tube_lab() -> Panel:
    controls = [
        Steps("rows", "Rows", 10, _ROWS),
        Steps("rules", "Rules", 100, (10, 100, 1000)),
        Steps("error", "Tolerance ε", 0.1, {0.05: "5 %", 0.1: "10 %", 0.2: "20 %"}),
        Steps("noise", "Wrong labels", 0, {0: "0 %", 0.1: "10 %", 0.2: "20 %", 0.3: "30 %"}),
        Button("seed", "Draw another sample"),
    ]
    scenarios: dict[str, dict] = {
        "Ten rows": {},
        "What the theorem asks": {"rules": 1000, "rows": 94},
        "No rule is perfect": {"rules": 1000, "rows": 94, "noise": 0.2},
    }
    return lab("tube", tube_view, controls, scenarios)


def budget_view(digits: int, error: float, risk: float, dimension: int) -> View:
    """The rows that each of the four bounds needs, for 10^`digits` rules or a family of this VC dimension."""
    bounds = {
        "N rules, one perfect": (sample_size, 10**digits, True),
        "N rules, none perfect": (sample_size, 10**digits, False),
        "VC family, one perfect": (vc_sample_size, dimension, True),
        "VC family, none perfect": (vc_sample_size, dimension, False),
    }
    rows = [bound(size, error, risk, perfect=perfect) for bound, size, perfect in bounds.values()]
    answer = prose(
        "To choose among {} rules you need {} rows if one of them is perfect, and {} if none is.",
        f"{10**digits:,}",
        strong(f"{rows[0]:,}", "exact"),
        strong(f"{rows[1]:,}", "exact"),
    )
    words = {"text": [f"{count:,}" for count in rows], "textposition": "outside", "cliponaxis": False}
    across = style.axis("Rows needed", (0, 9), type="log", dtick=1, exponentformat="power")
    bars = [style.bars(bounds, rows, "Rows", "exact", flat=True) | words]
    return View(
        answer,
        {"Four bounds": style.figure(bars, across, style.name_axis(autorange="reversed"), height=240, wide=True)},
        code=f"import boundlib as bl\n\nfor perfect in True, False:\n"
        f"    print(bl.sample_size(10**{digits}, {error}, {risk}, perfect=perfect))\n"
        f"    print(bl.vc_sample_size({dimension}, {error}, {risk}, perfect=perfect))",
    )


def budget_lab() -> Panel:
    controls = [
        Steps("digits", "Rules", 3, {digits: f"{10**digits:,}" for digits in range(1, 10)}),
        Slider("error", "Tolerance ε", 0.1, 0.01, 0.3, 0.01, "%"),
        Slider("risk", "Chance of being fooled η", 0.05, 0.01, 0.3, 0.01, "%"),
        Slider("dimension", "VC dimension", 3, 1, 100),
    ]
    return lab("budget", budget_view, controls)
