"""Sources side by side: their floors with intervals, their curves, and a table of both."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundlib.estimator.estimate import Estimate
from boundlib.plots import curves, marks, style
from boundlib.plots.memory import remembered
from boundlib.plots.style import Concept, Figure, Json, amount, escape, in_unit, percent
from boundlib.plots.view import Table
from boundlib.plots.wording import concept_of, source_sets, ticks, true_floor, with_span
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.curve import Curve


@dataclass(frozen=True)
class Floor:
    """One row of the comparison."""

    title: str
    concept: Concept
    floor: Estimate
    information: float
    truth: float | None = None

    @classmethod
    def of(cls, study: Study, title: str, names: Names) -> "Floor":
        measured = study.floor(*names), study.information(*names).value
        return cls(title, concept_of(study, names), *measured, true_floor(study, names))


def floors_figure(rows: Sequence[Floor], unit: str, right: float, focus: str, was: float | None) -> Figure:
    """The row titled `focus` is shaded, with a ring where its floor `was` before the data was changed."""
    names, floors = ticks((row.title for row in rows), 26), [row.floor for row in rows]
    y, looks = [escape(name) for name in names], [style.style(row.concept) for row in rows]
    dots = style.points([each.value for each in floors], y, "Floor", "exact", cliponaxis=False, showlegend=False)
    dots["marker"] |= {"color": [look.colour for look in looks], "symbol": [look.symbol for look in looks], "size": 11}
    stems = style.bars(names, dots["x"], "", "guide", flat=True) | {"hoverinfo": "skip", "showlegend": False}
    stems |= {"marker": {"color": [style.tint(row.concept, 0.3) for row in rows]}, "width": min(0.04 * len(rows), 0.4)}
    traces = [stems, dots | {"error_x": marks.whiskers(floors)}]
    if known := [(row.truth, name) for row, name in zip(rows, y, strict=True) if row.truth is not None]:
        traces.append(marks.truth(*zip(*known, strict=True)))
    place = [row.title for row in rows].index(focus)
    if was is not None:
        ring = style.points([was], [y[place]], "Before the change", "guide", cliponaxis=False, showlegend=True)
        traces.append(ring | {"marker": ring["marker"] | {"symbol": "circle-open", "line": {"width": 2}}})
    values = [f"{percent(row.floor.value)} · {amount(row.information, unit)}" for row in rows]
    spread = any(each.high > each.low for each in floors)
    across = style.error_axis(right, "Floor, with its 95 % interval" if spread else "Floor")
    if len(rows) > marks.MOST_LABELS:
        layout: Json = marks.row_layout(names) | {"showlegend": len(traces) > 2, "shapes": [marks.shade(place, 0.5)]}
        return style.figure(traces, across, marks.row_axis(names), **layout)
    return marks.ledger(traces, names, values, across, place, showlegend=len(traces) > 2)


def faint_curves(named: Sequence[marks.Named], unit: str) -> list[Json]:
    """Curves in the background, with a dot at each floor, which is all there is of a useless source."""
    traces = [curves.exact_trace(curve, unit, title, concept) for title, concept, curve in named]
    ends = style.points([each["x"][0] for each in traces], [each["y"][0] for each in traces], "", "guide", 7)
    looks = [style.style(concept) for _, concept, _ in named]
    ends["marker"] |= {"color": [look.colour for look in looks], "symbol": [look.symbol for look in looks]}
    ends["marker"] |= {"opacity": 1, "line": {"width": 0}}
    thin = [each | {"line": each["line"] | {"width": 1.5}} for each in traces]
    thin = [
        each | {"opacity": 0.4} if entry[1] == "impossible" else each for each, entry in zip(thin, named, strict=True)
    ]
    return [*thin, ends | {"hoverinfo": "skip", "cliponaxis": False}]


def bold_curve(curve: Curve, unit: str, title: str, concept: Concept, floor: Estimate | None = None) -> list[Json]:
    trace = curves.exact_trace(curve, unit, title, concept)
    end = curves.floor_trace(curve, unit, f"Floor: {title}", concept)
    interval = {"error_x": marks.whiskers([floor], style.style(concept).colour)} if floor else {}
    return [trace | {"line": trace["line"] | {"width": 3.2}, "showlegend": False}, end | interval]


def true_line(truth: float | None, unit: str, top: float) -> list[Json]:
    """An upright line at the true floor, where that is known. `top` is in nats."""
    if truth is None:
        return []
    upright = style.line([truth, truth], [0, in_unit(top, unit)], "True floor", "truth", showlegend=False)
    return [upright, style.label(truth, in_unit(top, unit), "True floor", "truth", "top center")]


@remembered()
def floors_table(study: Study, unit: str) -> Table:
    sets = source_sets(study)
    table = {
        "Source": list(sets),
        "Floor (%)": [with_span(study.floor(*names)) for names in sets.values()],
        "Pooled model's error (%)": [with_span(study.reached(*names)) for names in sets.values()],
        f"Information ({unit})": [with_span(study.information(*names), unit) for names in sets.values()],
    }
    truths = [true_floor(study, names) for names in sets.values()]
    known = {"True floor (%)": ["–" if each is None else f"{100 * each:.1f}" for each in truths]}
    return table | (known if study.data.true_floors else {})
