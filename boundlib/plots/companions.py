"""The companion methods on a study: its kind of problem, and the directions that carry its classes."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from boundlib.companions.separability import Separability
from boundlib.companions.unlabelled import find_classes
from boundlib.data.dataset import Progress
from boundlib.plots import style
from boundlib.plots.style import Figure, Json, percent
from boundlib.plots.view import Table, View, prose, strong
from boundlib.study.study import Study

_ROOTS_SHOWN = 20


def companions_view(
    study: Study,
    *names: str,
    family: str = "linear",
    kept: int | None = None,
    clusters: bool = False,
    progress: Progress | None = None,
) -> View:
    """`kept` marks a number of discriminant features. `clusters` also looks for classes without the labels."""
    problem, directions = study.problem(*names, family=family), study.directions(*names)
    errors, floor = directions.mistakes.mean(), study.floor(*names)
    enough = errors.index[errors <= errors.min() + max(0.005, errors.min() / 20)][0]
    count = enough if kept is None else errors.index[errors.index <= kept][-1]
    most = errors.index[-1]
    answer = prose(
        "The problem looks {}. {}\n\n{} {}\n\nA linear rule on {} errs {}.",
        strong(problem.kind),
        problem.advice,
        problem.evidence,
        problem.sample,
        f"{count} of the {most} discriminant features" if most > 1 else "the one discriminant feature",
        strong(percent(errors[count]), "classifier"),
    )
    marks = [
        style.band(errors.index[[0, -1]], floor.low, floor.high, "exact"),
        style.line(errors.index[[0, -1]], [floor.value] * 2, "Floor, with every column", "floor"),
        style.points([count], [errors[count]], "Kept", "classifier", 13, showlegend=False, cliponaxis=False),
    ]
    details = {
        "What this many rows can show": problem.guarantee,
        "The discriminant criteria": criteria_table(directions.found),
        "The closest pairs of classes": directions.found.closest_pairs(),
    }
    if problem.kind == "deterministic, with wrong labels":
        with suppress(ValueError):  # too large for the filter
            details["Rows that keep a linear rule from fitting"] = study.exact_fit(*names)
    tables, notes = {}, directions.notes
    if clusters:
        found = find_classes(study.features(*names), seed=study.seed, progress=progress)
        labels = pd.Index(np.array(study.classes, object)[study.labels(*names)], name="label")
        tables["Classes found without the labels"] = pd.crosstab(labels, found.labels + 1).add_prefix("found ")
        notes += found.notes
    quoted = [repr(name) for name in names]
    return View(
        answer,
        {
            "What fewer features cost": kept_features_figure(errors, marks),
            "What each direction carries": spectrum_figure(directions.found),
        },
        tables,
        details,
        notes,
        code=f"print(study.problem({', '.join([*quoted, f'family={family!r}'])}))\n"
        f"print(study.separability({', '.join(quoted)}))" + f"\nstudy.find_classes({', '.join(quoted)})" * clusters,
    )


def kept_features_figure(errors: pd.Series, marks: Iterable[Json]) -> Figure:
    """Held-out error against the number of discriminant features."""
    held_out = style.line(errors.index, errors, "Linear rule, held out", "classifier", mode="lines+markers")
    across = style.axis("Discriminant features kept", dtick=1 if errors.index[-1] <= 12 else None)
    return style.figure([held_out, *marks], across, style.error_axis(1.05 * errors.max()))


def spectrum_figure(found: Separability) -> Figure:
    roots = found.spectrum[: min(found.directions.shape[1], _ROOTS_SHOWN)]
    bars = style.bars(range(1, len(roots) + 1), roots, "Root", "information")
    across = style.name_axis("Discriminant feature", range=[-0.5, max(len(roots), 4) - 0.5])
    return style.figure([bars], across, style.axis("Variance between ÷ within classes"))


def criteria_table(found: Separability) -> Table:
    values = {
        "Trace": found.trace,
        "Determinant ratio": found.determinant_ratio,
        "Evenness (at most 1)": found.evenness,
        "Evenness if one feature carried everything": found.evenness_limits[0],
    }
    return {"Criterion": list(values), "Value": [f"{value:.4g}" for value in values.values()]}
