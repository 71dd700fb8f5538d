"""Lesson 7's live figure: three ways to learn, on four kinds of problem."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtr

from boundlib.companions.linear import exact_fit_filter, linear_discriminant
from boundlib.course.clouds import cloud_figure
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Button, Choice, Steps
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong

WORLDS = {"overlap": "Overlapping bells", "sharp": "A sharp law", "typos": "A sharp law, with typos", "ring": "A ring"}
LEARNERS = {"memory": "Memoriser", "plug-in": "Plug-in line", "filter": "Filter, then fit"}
TYPOS = 0.1
REACH = 4.0

Predict = Callable[[np.ndarray], np.ndarray]


def draw_world(world: str, count: int, seed: int, *, clean: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Rows of two equally likely classes. Typos spoil only training labels, so `clean` rows have none."""
    rng = np.random.default_rng(seed)
    labels, noise = np.arange(count) % 2, rng.normal(size=(count, 2))
    side = 2 * labels[:, None] - 1
    if world == "overlap":
        return noise + side * [0.8, 0.6], labels
    if world == "ring":
        return np.where(side > 0, 2.6 * noise / np.hypot(*noise.T)[:, None], 0) + rng.normal(0, 0.5, (count, 2)), labels
    # One class lies close along the boundary and the other spreads far from it, which misleads a Gaussian model.
    depth = side[:, 0] * (0.1 + rng.random(count) * np.where(labels, 3.2, 0.9))
    rows = np.column_stack([depth - 0.8, rng.uniform(-2.8, 2.8, count)]) @ [[0.8, 0.6], [-0.6, 0.8]]
    return rows, labels ^ (rng.random(count) < TYPOS * (world == "typos" and not clean))


@lru_cache(maxsize=16)
def contest(world: str, count: int, seed: int) -> tuple[dict[str, Predict], dict[str, tuple[float, float]], np.ndarray]:
    """Each learner's rule, its errors on the training rows and on 20,000 new ones, and the rows the filter removed."""
    train, test = draw_world(world, count, seed + 1), draw_world(world, 20_000, 0, clean=True)
    tree, fit = KDTree(train[0]), exact_fit_filter(*train)
    rules: dict[str, Predict] = {
        "memory": lambda rows: train[1][tree.query(rows)[1]],
        "plug-in": linear_discriminant(*train).predict,
        "filter": fit.rule.predict,
    }
    errors = {
        key: (np.mean(rule(train[0]) != train[1]), np.mean(rule(test[0]) != test[1])) for key, rule in rules.items()
    }
    return rules, errors, fit.removed


def contest_view(world: str, learner: str, count: int, seed: int) -> View:
    rules, errors, removed = contest(world, count, seed)
    rows, labels = draw_world(world, count, seed + 1)
    own, new = np.array(list(errors.values())).T
    winners = [f"“{name}”" for name, error in zip(LEARNERS.values(), new, strict=True) if error < new.min() + 0.005]
    answer = prose(
        "“{}” errs on {} of its own rows and on {} of new ones.\n\nBest on new rows: {}, with about {}.{}",
        LEARNERS[learner],
        strong(percent(errors[learner][0]), "shannon"),
        strong(percent(errors[learner][1]), "classifier"),
        " and ".join(winners),
        percent(new.min()),
        f" Rows removed by the filter: {len(removed)}." if learner == "filter" else "",
    )

    grid = np.linspace(-REACH, REACH, 121)
    decided = rules[learner](np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)).reshape(121, 121)
    shading = {"colorscale": [[0, style.tint(0)], [1, style.tint(1)]], "zmin": 0, "zmax": 1, "hoverinfo": "skip"}
    regions = style.heatmap(decided, [], [], zsmooth="best") | shading | {"x": grid.round(3), "y": grid.round(3)}
    rings = style.points(rows[removed, 0], rows[removed, 1], "Removed", "together")
    rings["marker"] |= {"symbol": "circle-open", "size": 14}
    titles = "First feature", "Second feature"
    cloud = cloud_figure(rows, labels, "AB", REACH, titles, [regions], [rings] if learner == "filter" else [])

    words = {"texttemplate": "%{y:.1%}", "insidetextanchor": "start", "textangle": 0}
    bars = [
        style.bars(LEARNERS.values(), values, name, concept)
        | words
        | {"textposition": np.where(values < 0.06, "outside", "inside")}
        for values, name, concept in [(own, "Own rows", "shannon"), (new, "New rows", "classifier")]
    ]
    if world == "overlap":
        bars.append(style.line(list(LEARNERS.values()), [ndtr(-1)] * 3, f"Floor {percent(ndtr(-1))}", "floor"))
    scores = style.figure(bars, style.name_axis(), style.error_axis(0.6 if world == "ring" else 0.35))
    typos = f"About {100 * TYPOS:g}\u00a0% of the training labels are flipped. New rows are marked by the true law."
    figures = {"What the learner decides": cloud, "Errors of all three": scores}
    return View(answer, figures, notes=[typos] * (world == "typos"))


def contest_lab() -> Panel:
    controls = [
        Choice("world", "World", "overlap", WORLDS),
        Choice("learner", "Learner", "memory", LEARNERS),
        Steps("count", "Rows", 200, (10, 20, 50, 100, 200, 500, 1000)),
        Button("seed", "Draw another sample"),
    ]
    scenarios: dict[str, dict] = {
        "The puzzle": {},
        "A sharp law": {"world": "sharp", "learner": "plug-in"},
        "Typos": {"world": "typos", "learner": "filter"},
        "A ring": {"world": "ring", "learner": "plug-in"},
    }
    return lab("contest", contest_view, controls, scenarios)
