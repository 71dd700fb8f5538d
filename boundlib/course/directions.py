"""Lesson 8's live figures: discriminant features on real data, and a far class that hijacks them."""

from functools import lru_cache

import numpy as np
import pandas as pd

from boundlib.companions.directions import held_out_mistakes
from boundlib.companions.rows import labelled_rows
from boundlib.companions.separability import Separability, separability
from boundlib.course.clouds import cloud_figure
from boundlib.course.lab import lab
from boundlib.dashboard.controls import Choice, Slider
from boundlib.dashboard.panel import Panel
from boundlib.data.examples import example
from boundlib.plots import style
from boundlib.plots.companions import criteria_table, kept_features_figure, spectrum_figure
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong

DATA = {"small-digits": "Digits", "wine": "Wine", "iris": "Iris"}


@lru_cache
def _analysis(key: str) -> tuple[Separability, np.ndarray, np.ndarray, pd.Series, list[float]]:
    """The criteria; the transformed rows and their classes; and by count, the held-out error and the floor."""
    data = example(key)
    table = pd.concat(data.sources.values(), axis=1)
    found, (rows, codes, _) = separability(table, data.labels), labelled_rows(table, data.labels)
    errors = held_out_mistakes(rows, codes, np.random.default_rng(0).permutation(len(rows)) % 5).mean()
    return found, found.transform(rows), codes, errors, [found.channel(count).bayes_error for count in errors.index]


def directions_view(data: str, kept: int) -> View:
    found, features, codes, errors, floors = _analysis(data)
    most = features.shape[1]
    count = min(kept, most)
    answer = prose(
        "Keeping {} of the {} discriminant features keeps {} of the signal. The floor is {}, against {} with all."
        "\n\nThat floor assumes Gaussian classes with one covariance. On held-out rows the rule errs {}, against {}.",
        strong(count),
        most,
        percent(found.spectrum[:count].sum() / found.trace),
        strong(percent(floors[count]), "exact"),
        percent(floors[most]),
        strong(percent(errors[count]), "classifier"),
        percent(errors[most]),
    )
    shown = slice(None, None, 1 + len(features) // 700)
    titles = "Discriminant 1 (deviations)", "Discriminant 2 (deviations)"
    halo = {"textfont": {"size": 16, "weight": 700, "color": style.INK, "shadow": ", ".join(["0 0 3px #fff"] * 6)}}
    names = [
        style.label(x, y, name, "together", "middle center") | halo
        for (x, y), name in zip(found.centres[:, :2], found.classes, strict=True)
    ]
    reach = 1.05 * np.abs(features[shown, :2]).max()
    cloud = cloud_figure(features[shown, :2], codes[shown], found.classes, reach, titles, over=names)
    cloud["layout"]["showlegend"] = False
    marks = [
        style.line(errors.index, floors, "Floor, if Gaussian", "floor"),
        style.points([count], [floors[count]], "Kept", "exact", 12, showlegend=False, cliponaxis=False),
    ]
    return View(
        answer,
        {"The first two directions": cloud, "What fewer features cost": kept_features_figure(errors, marks)},
        details={
            "The spectrum": spectrum_figure(found),
            "The criteria": criteria_table(found),
            "The closest pairs": found.closest_pairs(5),
        },
        notes=[f"{most + 1} classes have only {most} discriminant features."] if kept > most else [],
        code=f"import boundlib as bl\nimport pandas as pd\n\ndata = bl.example({data!r})\n"
        "found = bl.separability(pd.concat(data.sources.values(), axis=1), data.labels)\n"
        f"print(found, found.channel({count}), sep='\\n')",
    )


def directions_lab() -> Panel:
    controls = [Choice("data", "Data", "small-digits", DATA), Slider("kept", "Features kept", 3, 1, 9)]
    return lab("directions", directions_view, controls)


def outlier_view(far: float) -> View:
    """A and B are four deviations apart, one above the other. C lies `far` to their right."""
    codes = np.arange(300) % 3
    noise = np.random.default_rng(0).normal(size=(100, 2))
    noise = 10 * np.linalg.qr(noise - noise.mean(axis=0))[0]  # exactly round, so that luck tilts no direction
    rows = noise.repeat(3, axis=0) + np.array([[-far / 2, 2], [-far / 2, -2], [far / 2, 0]])[codes]
    found = separability(rows, codes)
    floors = [found.channel(count).bayes_error for count in (1, 2)]
    answer = prose(
        "The trace is {}, and the first feature holds {} of it. "
        "With that feature alone the floor is {}; with both, {}.",
        strong(f"{found.trace:.1f}"),
        strong(percent(found.spectrum[0] / found.trace)),
        strong(percent(floors[0]), "exact"),
        strong(percent(floors[1]), "exact"),
    )
    arrow = 30 * found.directions[:, 0] / np.hypot(*found.directions[:, 0])
    first = style.line([-arrow[0], arrow[0]], [-arrow[1], arrow[1]], "First direction", "truth")
    bars = style.bars(["The first feature", "Both features"], floors, "Floor", "exact") | {"texttemplate": "%{y:.1%}"}
    return View(
        answer,
        {
            "Three classes": cloud_figure(rows, codes, "ABC", 12, over=[first]),
            "The floor": style.figure([bars], style.name_axis(), style.error_axis(0.4, "Floor")),
        },
    )


def outlier_lab() -> Panel:
    return lab("far", outlier_view, [Slider("far", "Distance to C", 2, 2, 18)])
