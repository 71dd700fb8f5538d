"""Classifiers against the curve, and their errors cut into floor, coarseness and redundancy."""

from collections.abc import Mapping

import numpy as np

from boundlib.plots import curves, marks, style
from boundlib.plots.floors import bold_curve
from boundlib.plots.memory import curve_of, prior_of, remembered
from boundlib.plots.style import Figure, Json, escape, in_unit, percent
from boundlib.plots.wording import short, ticks, true_floor
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.bounds import ClosedForm

Results = Mapping[str, Redundancy]


def _top(study: Study, results: Results) -> float:
    """Decisions can be more even than the classes, which takes the axis, in one step, to its highest."""
    own, most = 1.3 * max(prior_of(study).class_entropy, 1e-3), float(np.log(len(study.classes)))
    return own if max(each.rate for each in results.values()) < 0.95 * own else 1.3 * most


def _diamonds(
    results: Results, errors: list[float], focus: str, unit: str, right: float, top: float, lines: list[Json]
) -> list[Json]:
    """Classifiers as points, named clear of the `lines`. One that lies beyond the axis is an arrow at its edge."""
    x, y = np.minimum(errors, right), in_unit(np.array([each.rate for each in results.values()]), unit)
    top, chosen = in_unit(top, unit), np.array([title == focus for title in results])
    hover = [f"{escape(short(title, 60))}: {percent(error)}" for title, error in zip(results, errors, strict=True)]
    dots = style.points(x, y, "Classifiers", "classifier", text=hover, hoverinfo="text", cliponaxis=False)
    colour = dots["marker"]["color"]
    dots["marker"] |= {"size": np.where(chosen, 13, 9), "color": np.where(chosen, colour, "#fff"), "opacity": 1}
    dots["marker"] |= {
        "symbol": np.where(x < errors, "triangle-right", "diamond"),
        "line": {"color": colour, "width": 1.6},
    }
    named = [
        (title, "classifier" if title == focus else "shannon", across, up)
        for title, across, up in zip(results, x, y, strict=True)
        if title == focus or len(results) <= marks.MOST_LABELS
    ]
    obstacles = np.vstack([_along(line) for line in lines])
    leaders, names = marks.point_labels(sorted(named, key=lambda each: each[0] != focus), obstacles, right, top)
    return [leaders, dots, names]


def _along(line: Json) -> np.ndarray:
    """Evenly spread points of a trace."""
    places = np.linspace(0, len(line["x"]) - 1, 60)
    return np.column_stack([np.interp(places, np.arange(len(line[axis])), line[axis]) for axis in "xy"])


def _true_floor(truth: float | None, right: float) -> list[Json]:
    return (
        [] if truth is None else [marks.truth([truth], [0]), style.label(truth + right / 80, 0, "True floor", "truth")]
    )


def plane_figure(study: Study, names: Names, results: Results, focus: str, unit: str, right: float) -> Figure:
    """The chosen classifier's way from the floor: to the curve, which is coarseness, then on to its point."""
    top, curve, floor, chosen = _top(study, results), curve_of(study, names), study.floor(*names), results[focus]
    level = [in_unit(chosen.rate, unit)] * 2
    ends = np.cumsum([floor.value, chosen.coarseness.value, chosen.redundancy.value])
    traces = [
        curves.impossible_trace(curve, unit, top),
        style.line([floor.value] * 2, [0, in_unit(top, unit)], "Floor", "floor"),
        style.label(floor.value, in_unit(top, unit), f"Floor {percent(floor.value)}", "floor", "top center"),
        style.label(0.03 * right, in_unit(top, unit) / 12, "Impossible", "shannon"),
        *_true_floor(true_floor(study, names), right),
        *bold_curve(curve, unit, "Exact curve", "exact"),
    ]
    for part, concept in (ends[:2], "coarseness"), (ends[1:], "redundancy"):
        stretch = style.line(part, level, concept.capitalize(), concept)
        traces.append(stretch | {"line": stretch["line"] | {"width": 6}})
    lines = [each for each in traces if each["mode"] == "lines"]
    traces += _diamonds(results, [each.error.value for each in results.values()], focus, unit, right, top, lines)
    y = style.rate_axis(unit, top, "Entropy of the decisions")
    return style.figure(traces, style.error_axis(right), y, height=min(_height(results), 560), showlegend=False)


def _height(results: Results) -> int:
    return max(390, marks.ledger_height(len(results)))


def split_figure(results: Results, focus: str, right: float) -> Figure:
    rows, values = ticks(results, 32), list(results.values())
    parts = {
        ("Floor", "impossible"): [each.error.value - each.excess.value for each in values],
        ("Coarseness", "coarseness"): [each.coarseness.value for each in values],
        ("Redundancy", "redundancy"): [each.redundancy.value for each in values],
    }
    width = {"width": min(0.36, 0.058 * len(rows))}
    traces = [style.bars(rows, sizes, *look, flat=True) | width for look, sizes in parts.items()]
    errors = [each.error for each in values]
    ends = style.points([each.value for each in errors], [escape(row) for row in rows], "Error", "together", 1)
    traces.append(ends | {"error_x": marks.whiskers(errors, style.INK), "showlegend": False})
    texts = [percent(each.value) + " →" * (each.value > right) for each in errors]
    across, place = style.error_axis(right, "Error, with its 95 % interval"), list(results).index(focus)
    return marks.legend_on_top(
        marks.ledger(traces, rows, texts, across, place, height=_height(results), barmode="stack")
    )


@remembered()
def _closed_form(study: Study, names: Names) -> ClosedForm:
    return study.channel(*names).closed_form()


def paper_figure(study: Study, names: Names, results: Results, focus: str, unit: str) -> Figure:
    """The paper's ε_G, which measures confidence where there are probabilities, against its closed form."""
    form, top, errors = _closed_form(study, names), _top(study, results), [r.paper_error for r in results.values()]
    right = 1.04 * max(1 - 1 / len(study.classes), *errors)
    upright = style.line([form.error_min] * 2, in_unit(np.array([form.information, top]), unit), "", "closed")
    traces = [
        curves.exact_trace(curve_of(study, names), unit),
        curves.closed_trace(form, unit),
        upright | {"showlegend": False, "hoverinfo": "skip"},
    ]
    traces += _diamonds(results, errors, focus, unit, right, top, traces)
    x, y = style.error_axis(right, "The paper's ε_G"), style.rate_axis(unit, top, "Entropy of the decisions")
    return style.figure(traces, x, y, height=390, showlegend=True)
