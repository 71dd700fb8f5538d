"""Lesson 9's live figure: the sequential test at work on rows with no labels."""

import numpy as np
from scipy.special import ndtr

from boundlib.companions.unlabelled import FoundClasses, find_classes
from boundlib.course.clouds import cloud_figure
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Button, Choice, Slider, Steps
from boundlib.dashboard.panel import Panel
from boundlib.data.dataset import Progress
from boundlib.plots import style
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong
from boundlib.workers import silent


def draw_classes(classes: int, distance: float, count: int, shape: str, seed: int) -> np.ndarray:
    """Equally likely classes of unit variance at the corners of a regular polygon whose side is `distance`."""
    rng = np.random.default_rng(seed)
    angles = 2 * np.pi * rng.integers(classes, size=count) / classes
    radius = distance / (2 * np.sin(np.pi / classes)) if classes > 1 else 0
    noise = rng.normal(size=(count, 2))
    if shape == "skewed":
        noise[:, 0] = rng.gamma(4, 0.5, count) - 2
    return noise + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def count_view(classes: int, distance: float, count: int, shape: str, seed: int, progress: Progress = silent) -> View:
    rows = draw_classes(classes, distance, count, shape, seed)
    found = find_classes(rows, max_classes=6, progress=progress)
    verdict = "right" if found.count == classes else f"wrong: the rows came from {classes}"
    floor = f"Within the fitted model the floor is {percent(found.channel.bayes_error)}."
    if (classes, shape) == (2, "bells"):
        floor += f" The true floor is {percent(ndtr(-distance / 2))}."
    counted = strong(f"{found.count} class{'es' * (found.count > 1)}")
    names = [f"Found {at + 1}" for at in range(found.count)]
    return View(
        prose("The test stops at {}, which is {}.\n\n{}", counted, verdict, floor),
        {
            "The rows, coloured by the class found": cloud_figure(rows, found.labels, names, 7.5),
            "Each test: does one more class help?": _tests(found),
        },
        details={"The tests as a table": found.tests},
        notes=found.notes,
        code="import boundlib as bl\nfrom boundlib.course.unlabelled import draw_classes\n\n"
        f"rows = draw_classes({classes}, {distance}, {count}, {shape!r}, seed={seed})\n"
        "print(bl.find_classes(rows, max_classes=6))",
    )


def _tests(found: FoundClasses) -> style.Figure:
    """The real statistic of each test beside the simulated ones. The axis is logarithmic, so both start at 0.1."""
    steps = np.arange(len(found.tests))
    places = np.concatenate([at + np.linspace(-0.2, 0.2, len(values)) for at, values in enumerate(found.simulated)])
    traces = [
        style.points(places, np.concatenate(found.simulated).clip(0.1), "By luck (simulated)", "impossible", 5),
        style.points(steps, found.tests["statistic"].clip(0.1), "In these rows", "classifier", 14),
    ]
    ticks = [f"{at + 1} → {at + 2}<br>p = {p:.2f}" for at, p in enumerate(found.tests["p-value"])]
    across = style.axis("Classes", (-0.5, max(len(steps), 3) - 0.5), tickvals=steps, ticktext=ticks, automargin=True)
    return style.figure(traces, across, style.axis("Gain in fit (2 ln of the ratio)", (-1.1, 3.6), type="log", dtick=1))


def count_lab() -> Panel:
    controls = [
        Slider("classes", "True classes", 2, 1, 4),
        Slider("distance", "Distance", 4.0, 1, 6, 0.5, help="Between neighbours, in deviations."),
        Steps("count", "Rows", 200, (50, 100, 200, 500, 1000, 3000)),
        Choice("shape", "Shape of a class", "bells", {"bells": "Gaussian", "skewed": "Skewed"}),
        Button("seed", "Draw another sample"),
    ]
    scenarios: dict[str, dict] = {
        "Two clear classes": {},
        "Two close classes": {"distance": 2},
        "One class": {"classes": 1},
        "One skewed class": {"classes": 1, "shape": "skewed", "count": 500},
    }
    return lab("count", count_view, controls, scenarios)
