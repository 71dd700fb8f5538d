"""Lesson 1's live figure: a threshold between two bells."""

import numpy as np
from scipy.stats import norm

from boundlib.companions.rules import bayes_rule, threshold_rule
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Slider, Steps
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong

_SHARES = {a / b: f"{a} in {b}" for a, b in [(1, 100), (1, 10), (3, 10), (1, 3), (1, 2), (2, 3), (7, 10), (9, 10)]}
_READINGS = np.linspace(-4, 7, 221)


def threshold_view(threshold: float, cracked: float, distance: float, scrap: float, miss: float) -> View:
    """Sound parts read N(0, 1) and cracked ones N(distance, 1). `scrap` and `miss` are the costs of the two errors."""
    laws, prior, costs = [norm(0, 1), norm(distance, 1)], [1 - cracked, cracked], [scrap, miss]
    yours, best = threshold_rule(laws, threshold, prior, costs), bayes_rule(laws, prior, costs)
    plain = scrap == miss == 1
    show = percent if plain else "{:.3f}".format
    judged = "Your rule gets {} of the parts wrong." if plain else "Your rule costs {} a part."
    if yours.risk - best.risk < 5e-5:
        rest = prose("That is the {}: no rule of any kind does better.", strong("floor", "exact"))
    else:
        rest = prose("The {} is {}. Keep going.", strong("floor", "exact"), show(best.risk))
    (_, scrapped), (passed, _) = yours.confusion
    parts = prose(
        "{} of all parts are {}, and {} are {}.",
        percent(scrapped),
        strong("sound but scrapped", 0),
        percent(passed),
        strong("cracked but passed", 1),
    )

    weights = np.multiply(prior, costs)
    risks = weights[0] * laws[0].sf(_READINGS) + weights[1] * laws[1].cdf(_READINGS)
    top = 0.6 if plain else 1.2 * 2 ** np.ceil(np.log2(weights.max()))
    curve = [
        style.line(_READINGS, risks, "Each threshold", "together"),
        style.line(_READINGS[[0, -1]], [best.risk] * 2, "Floor", "floor"),
        style.points([threshold], [yours.risk], "Your rule", "classifier", 13),
    ]
    up = style.error_axis(top) if plain else style.axis("Cost per part", (0, top))
    return View(
        prose("{} {}\n\n{}", prose(judged, strong(show(yours.risk), "classifier")), rest, parts),
        {
            "Where the mistakes are": _bells(laws, weights, threshold, plain),
            "What each threshold would give": style.figure(curve, style.axis("Threshold (gauge units)", (-4, 7)), up),
        },
        code="import boundlib as bl\nfrom scipy.stats import norm\n\n"
        f"parts = {{'sound': norm(0, 1), 'cracked': norm({distance}, 1)}}\n"
        f"print(bl.threshold_rule(parts, {threshold}, {np.round(prior, 6).tolist()}, costs={costs}))\n"
        f"print(bl.bayes_rule(parts, {np.round(prior, 6).tolist()}, costs={costs}))",
    )


def _bells(laws: list, weights: np.ndarray, threshold: float, plain: bool) -> style.Figure:
    top, heights = 1.2, weights / weights.max() / norm.pdf(0)
    traces = []
    for at, (name, end) in enumerate([("Sound", _READINGS[-1]), ("Cracked", _READINGS[0])]):
        wrong = np.linspace(threshold, end, 120)
        traces.append(style.band(wrong, 0, heights[at] * laws[at].pdf(wrong), at, 0.3))
        traces.append(style.line(_READINGS, heights[at] * laws[at].pdf(_READINGS), name, at))
    traces += [
        style.line([threshold] * 2, [0, 0.9 * top], "Threshold", "truth", showlegend=False),
        style.label(threshold, 0.94 * top, "← pass", "together", "middle left"),
        style.label(threshold, 0.94 * top, "scrap →", "together", "middle right"),
    ]
    up = style.axis(f"{'Share' if plain else 'Cost × share'} × density (peak = 1)", (0, top))
    return style.figure(traces, style.axis("Reading (gauge units)", (-4, 7)), up)


def threshold_lab() -> Panel:
    controls = [
        Slider("threshold", "Threshold", 2.0, -3, 5, 0.02),
        Steps("cracked", "Cracked parts", 0.5, _SHARES),
        Slider("distance", "Distance", 1.0, 0.2, 4, 0.02, help="Between the two means."),
        Slider("scrap", "Cost of scrapping a sound part", 1, 1, 10),
        Slider("miss", "Cost of passing a cracked part", 1, 1, 10),
    ]
    scenarios: dict[str, dict] = {
        "The puzzle": {},
        "Cracks are rare": {"cracked": 0.01, "distance": 2},
        "Cracks are dangerous": {"cracked": 0.1, "distance": 2, "miss": 10},
    }
    return lab("gauge", threshold_view, controls, scenarios)
