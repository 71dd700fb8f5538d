"""The companion methods on a study: its kind of problem, and the directions that carry its classes."""

from contextlib import suppress

import numpy as np
import pandas as pd

from boundlib.answers.code import call, script
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.plots import style
from boundlib.plots.companions import criteria_table, kept_features_figure, spectrum_figure
from boundlib.plots.style import percent
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study

_NEARLY = 0.005
"""By default, features are kept until the error is this near its least, or within a twentieth of it."""


def companions_view(
    study: Study,
    *names: str,
    family: str = "linear",
    kept: int | None = None,
    clusters: bool = False,
    example: str = "",
    progress: Progress | None = None,
) -> View:
    """`kept` marks a number of discriminant features. `clusters` also looks for classes without the labels."""
    problem = study.problem(*names, family=family)
    directions = study.directions(*names)
    errors = directions.mistakes.mean()
    enough = max(errors.index[errors <= errors.min() + max(_NEARLY, errors.min() / 20)][0], 1)
    count = enough if kept is None else errors.index[errors.index <= kept][-1]
    most = errors.index[-1]
    answer = prose(
        "The problem looks {}. {}\n\n{} {}\n\nA linear rule on {} errs {}.",
        strong(problem.kind),
        problem.advice,
        problem.evidence,
        problem.sample,
        f"{count} of the {most} discriminant features" if count * most != 1 else "the one discriminant feature",
        strong(percent(errors[count]), "classifier"),
    )
    marks = [style.points([count], [errors[count]], "Kept", "classifier", 13, showlegend=False, cliponaxis=False)]
    notes = directions.notes
    if study.measure.plain:
        floor = study.floor(*names)
        marks.append(style.band(errors.index[[0, -1]], floor.low, floor.high, "exact"))
        marks.append(style.line(errors.index[[0, -1]], [floor.value] * 2, "Floor, with every column", "floor"))
    else:
        notes += ("These methods count every error alike, whatever the costs and priors chosen.",)
    details = {
        "What this many rows can show": problem.guarantee,
        "The discriminant criteria": criteria_table(directions.found),
        "The closest pairs of classes": directions.found.closest_pairs(),
    }
    if problem.kind == "deterministic, with wrong labels":
        with suppress(InputError):  # too large for the filter
            details["Rows that keep a linear rule from fitting"] = study.exact_fit(*names)
    tables = {}
    lines = [f"print({call('study.problem', *names, family=family)})"]
    if clusters:
        found = study.find_classes(*names, seed=study.seed, progress=progress)
        labels = pd.Index(np.array(study.classes, object)[study.labels(*names)], name="label")
        tables["Classes found without the labels"] = pd.crosstab(labels, found.labels + 1).add_prefix("found ")
        notes += found.notes
        lines.append(f"print({call('study.find_classes', *names, seed=study.seed)})")
    figures = {
        "What fewer features cost": kept_features_figure(errors, marks),
        "What each direction carries": spectrum_figure(directions.found),
    }
    lines.append(f"bl.plots.spectrum({call('study.directions', *names)}.found)")
    return View(answer, figures, tables, details, notes, script(study, example, lines))
