"""Classifiers against the curve, and their errors cut into floor, coarseness and redundancy."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from boundlib.errors import InputError
from boundlib.plots import curves, marks, style
from boundlib.plots.names import Names, short
from boundlib.plots.scales import SHARE, Scale, information
from boundlib.plots.sources import true_floor
from boundlib.plots.style import Columns, Figure, Json, escape, in_unit
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.theory.bounds import ClosedForm
from boundlib.theory.curve import Curve

Results = Mapping[str, Redundancy]


def classifiers_table(study: Study, names: Names, results: Results, unit: str) -> Columns:
    scale = Scale.of(study)
    floor = study.floor(*names).value
    found = results.values()
    return {
        "Classifier": list(results),
        **scale.column(scale.noun.capitalize(), (each.error for each in found)),
        **scale.column("Coarseness", (each.coarseness for each in found), gaps=True),
        **scale.column("Redundancy", (each.redundancy for each in found), gaps=True),
        **information(unit).column("Entropy", (each.rate for each in found)),
        "Verdict": [
            "Under the estimated floor" if each.error.value < floor else each.verdict.headline for each in found
        ],
    }


def _top(study: Study, curve: Curve, results: Results) -> float:
    """Decisions can be more even than the classes, which takes the axis a round step higher."""
    own = 1.3 * max(study.channel().class_entropy, 1e-3)
    highest = 1.1 * max(curve.rate[0], *(each.rate for each in results.values()))
    return own if highest < own else marks.ceiling(highest)


def _diamonds(
    results: Results, errors: Sequence[float], focus: str, unit: str, frame: tuple[float, float], lines: list[Json]
) -> list[Json]:
    """Classifiers as points, named clear of the `lines`. One that lies beyond the axis is an arrow at its edge."""
    x = np.minimum(errors, frame[0])
    y = in_unit(np.array([each.rate for each in results.values()]), unit)
    chosen = np.array([title == focus for title in results])
    hover = [escape(short(title, 60)) for title in results]
    dots = style.points(x, y, "Classifiers", "classifier", text=hover, hoverinfo="text+x+y", cliponaxis=False)
    colour = dots["marker"]["color"]
    dots["marker"] = {
        "size": np.where(chosen, 13, 9),
        "color": np.where(chosen, colour, "#fff"),
        "opacity": 1,
        "symbol": np.where(x < errors, "triangle-right", "diamond"),
        "line": {"color": colour, "width": 1.6},
    }
    labels = [
        marks.Label(title, "classifier" if title == focus else "shannon", across, up)
        for title, across, up in zip(results, x, y, strict=True)
    ]
    labels.sort(key=lambda label: label.text != focus)
    leaders, words = marks.direct_labels(labels[: marks.MOST_LABELS], lines, frame[0], in_unit(frame[1], unit))
    return [leaders, dots, words]


def plane_figure(
    study: Study, names: Names, curve: Curve, results: Results, focus: str, unit: str, right: float
) -> Figure:
    """The `focus`'s way from the floor: to the curve, which is coarseness, then on to its point."""
    scale = Scale.of(study)
    top = _top(study, curve, results)
    floor = study.floor(*names).value
    exact = curves.exact_line(curve, floor=study.shown_floor(*names))
    level = [in_unit(results[focus].rate, unit)] * 2
    ends = np.cumsum([floor, results[focus].coarseness.value, results[focus].redundancy.value])
    traces = [
        curves.impossible_trace(exact, unit, top),
        style.line([floor] * 2, [0, in_unit(top, unit)], "Floor", "floor"),
        style.label(floor, in_unit(top, unit), f"Floor {scale.text(floor)}", "floor", "top center"),
        curves.line_trace(exact, unit) | {"cliponaxis": True},
        style.line(ends[:2], level, "Coarseness", "coarseness", 6),
        style.line(ends[1:], level, "Redundancy", "redundancy", 6),
    ]
    if truth := true_floor(study, names):
        traces += [marks.truth([truth], [0]), style.label(truth + right / 80, 0, "True floor", "truth")]
    traces += _diamonds(results, [each.error.value for each in results.values()], focus, unit, (right, top), traces)
    y = style.rate_axis(unit, top, "Entropy of the decisions")
    table = classifiers_table(study, names, results, unit)
    return style.figure(traces, scale.axis(right), y, height=400, table=table, showlegend=False)


def redundancy(
    study: Study, classifiers: Mapping[str, Any], *, sources: Iterable[str] | str = (), unit: str = "bits"
) -> go.Figure:
    """Draw classifiers against the exact curve, with the first one's excess cut into coarseness and redundancy.

    Parameters
    ----------
    study : Study
    classifiers : dict
        By name, whatever `Study.redundancy` takes: estimators, held-out predictions, or its own results.
    sources : str or list of str
        Those that the classifiers see. None means all.
    unit : {"bits", "nats"}

    Returns
    -------
    plotly.graph_objects.Figure
        Each classifier is a point: its held-out error, and the entropy of its decisions.

    Examples
    --------
    >>> import boundlib as bl
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> study = bl.analyze(bl.example("iris"))
    >>> figure = bl.plots.redundancy(study, {"stump": DecisionTreeClassifier(max_depth=1)})
    >>> next(figure.select_traces({"name": "Classifiers"})).text
    ('stump',)
    """
    if not isinstance(classifiers, Mapping) or not classifiers:
        raise InputError('give at least one classifier, by name, as in {"my model": model}')
    names = (sources,) if isinstance(sources, str) else tuple(sources) or study.names
    results = {str(name): study.redundancy(each, sources=names) for name, each in classifiers.items()}
    right = 1.1 * max(study.chance_error, *(each.error.value for each in results.values()))
    curve = curves.drawn_curve(study.channel(*names))
    return plane_figure(study, names, curve, results, next(iter(results)), unit, right).editable()


def split_figure(study: Study, names: Names, results: Results, focus: str, unit: str, right: float) -> Figure:
    """Every bar starts with the one floor. A classifier that errs less has its mark inside that part."""
    scale = Scale.of(study)
    floor = study.floor(*names).value
    errors = [each.error for each in results.values()]
    traces = [
        style.bars([], [floor] * len(results), "Floor", "impossible", flat=True),
        style.bars([], [each.coarseness.value for each in results.values()], "Coarseness", "coarseness", flat=True),
        style.bars([], [each.redundancy.value for each in results.values()], "Redundancy", "redundancy", flat=True),
        style.points([each.value for each in errors], [], "Error", "together", 6, showlegend=False)
        | {"error_x": marks.whiskers(errors, style.INK)},
    ]
    values = [f"{'under the floor: ' if each.value < floor else ''}{scale.text(each.value)}" for each in errors]
    across = scale.axis(right, f"{scale.noun.capitalize()}, with its 95 % interval")
    table = classifiers_table(study, names, results, unit)
    height = max(400, marks.rows_height(len(results)))
    place = list(results).index(focus)
    return marks.rows_figure(traces, results, values, across, place, table=table, height=height, barmode="stack")


def paper_figure(study: Study, curve: Curve, form: ClosedForm, results: Results, focus: str, unit: str) -> Figure:
    """The paper's ε_G, which measures confidence where there are probabilities, against its closed form."""
    errors = [each.paper_error for each in results.values()]
    frame = 1.04 * max(1 - 1 / len(study.classes), *errors), _top(study, curve, results)
    traces = [curves.line_trace(line, unit) for line in (curves.exact_line(curve), curves.closed_line(form))]
    traces += _diamonds(results, errors, focus, unit, frame, traces)
    x = style.error_axis(frame[0], "The paper's ε_G")
    y = style.rate_axis(unit, frame[1], "Entropy of the decisions")
    return style.figure(traces, x, y, height=390, table=paper_table(results, unit), showlegend=True)


def paper_table(results: Results, unit: str) -> Columns:
    found = results.values()
    return {
        "Classifier": list(results),
        **SHARE.column("Counted error", (each.error.value for each in found)),
        **SHARE.column("The paper's ε_G", (each.paper_error for each in found)),
        **SHARE.column("The paper's r_G", (each.paper_redundancy for each in found), gaps=True),
        **information(unit).column("Entropy", (each.rate for each in found)),
    }
