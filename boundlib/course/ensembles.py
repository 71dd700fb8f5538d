"""Lesson 4's second figure: two sensors whose noise is shared, so that their product is wrong."""

import math

import numpy as np
from scipy.special import ndtr

from boundlib.course.clouds import cloud_figure
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Slider
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong

FIRST = 2.0  # the distance between the classes in the first sensor


def pair_floor(second: float, correlation: np.ndarray | float) -> np.ndarray:
    """Φ(−D/2) for two equally likely Gaussian classes, where D² = (a² − 2ρab + b²) / (1 − ρ²)."""
    squared = (FIRST**2 - 2 * correlation * FIRST * second + second**2) / (1 - correlation**2)
    return ndtr(-np.sqrt(squared) / 2)


def pair_view(second: float, correlation: float) -> View:
    alone, together, product = (float(pair_floor(*pair)) for pair in [(0, 0), (second, correlation), (second, 0)])
    answer = prose(
        "The first sensor alone has a floor of {}. Independence promises {} for the pair. The truth is {}.",
        strong(percent(alone)),
        strong(percent(product), "independent"),
        strong(percent(together), "exact"),
    )
    labels = np.arange(400) % 2
    mixing = [[1, correlation], [0, math.sqrt(1 - correlation**2)]]
    rows = np.random.default_rng(0).normal(size=(400, 2)) @ mixing + np.outer(labels - 0.5, [FIRST, second])
    grid = np.linspace(-0.99, 0.99, 199)
    floors = [
        style.line(grid, pair_floor(second, grid), "The truth", "exact"),
        style.line([-1, 1], [product] * 2, "If independent", "independent"),
        style.line([-1, 1], [alone] * 2, "First alone", "guide"),
        style.points([correlation], [together], "Now", "exact", 12, showlegend=False, cliponaxis=False),
    ]
    across = style.axis("Correlation of the two noises", (-1, 1))
    titles = "First sensor (deviations)", "Second sensor (deviations)"
    return View(
        answer,
        {
            "What the two sensors read": cloud_figure(rows, labels, ["Sound", "Faulty"], 4.5, titles),
            "The floor of the pair": style.figure(floors, across, style.error_axis(0.18, "Floor")),
        },
    )


def pair_lab() -> Panel:
    controls = [
        Slider("correlation", "Correlation", 0.0, -0.99, 0.99, 0.01),
        Slider("second", "Second sensor's signal", 2.0, 0, 3, 0.1, help="The first sensor's is 2."),
    ]
    scenarios: dict[str, dict] = {
        "Independent": {},
        "Nearly a copy": {"correlation": 0.99},
        "Useless alone": {"second": 0, "correlation": 0.9},
    }
    return lab("pair", pair_view, controls, scenarios)
