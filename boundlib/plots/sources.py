"""Floors side by side, and the learning curve that leads to one."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.plots import marks, style
from boundlib.plots.names import Names, concept_of, source_sets
from boundlib.plots.scales import Scale, information
from boundlib.plots.style import Columns, Concept, Figure, Json
from boundlib.study.study import Study

Rows = Mapping[str, tuple[Study, Names]]
"""For each title, the study and the sources whose floor it stands for."""


def source_rows(study: Study) -> dict[str, tuple[Study, Names]]:
    return {title: (study, names) for title, names in source_sets(study.names).items()}


def true_floor(study: Study, names: Names) -> float | None:
    """That of simulated data, which holds where every error counts alike."""
    return study.data.true_floors.get(frozenset(names)) if study.measure.plain else None


def floors_table(rows: Rows, unit: str) -> Columns:
    scale = Scale.of(next(iter(rows.values()))[0])
    table = {"Source": list(rows)} | scale.column(
        "Floor", (study.shown_floor(*names) for study, names in rows.values())
    )
    table |= scale.column(f"Pooled model's {scale.noun}", (study.reached(*names) for study, names in rows.values()))
    table |= information(unit).column("Information", (study.information(*names) for study, names in rows.values()))
    truths = [true_floor(*row) for row in rows.values()]
    return table | scale.column("True floor", truths) if any(truths) else table


def floor_marks(found: Sequence[Estimate], concepts: Sequence[Concept]) -> list[Json]:
    """For `rows_figure`: a dot with its interval for each floor, on a stem."""
    looks = [style.style(concept) for concept in concepts]
    values = [each.value for each in found]
    stems = {"type": "bar", "name": "Stems", "x": values, "hoverinfo": "skip", "showlegend": False}
    stems["marker"] = {"color": [style.tint(concept, 0.3) for concept in concepts]}
    dots = style.points(values, [], "Floor", "exact", 11, cliponaxis=False, showlegend=False)
    dots["marker"] |= {"color": [look.colour for look in looks], "symbol": [look.symbol for look in looks]}
    return [stems, dots | {"error_x": marks.whiskers(found)}]


def floors_figure(study: Study, rows: Rows, unit: str, right: float | None = None, focus: str | None = None) -> Figure:
    """A row that rests on a changed copy of the `study` has a ring where its floor was."""
    scale = Scale.of(study)
    found = [study.shown_floor(*names) for study, names in rows.values()]
    traces = floor_marks(found, [concept_of(study.names, names) for _, names in rows.values()])
    if any(truths := [true_floor(*row) for row in rows.values()]):
        traces.append(marks.truth(truths, []))
    if any(before := [None if own is study else study.floor(*names).value for own, names in rows.values()]):
        ring = {"symbol": "circle-open", "color": style.MUTED, "size": 10, "line": {"width": 2}}
        traces.append(
            style.points(np.array(before, float), [], "Before the change", "guide", marker=ring, cliponaxis=False)
        )
    values = [
        f"{scale.text(own.floor(*names).value)} · {style.amount(own.information(*names).value, unit)}"
        for own, names in rows.values()
    ]
    across = scale.axis(right or 1.05 * max(each.high for each in found), "Floor, with its 95 % interval")
    place = None if focus is None else list(rows).index(focus)
    return marks.rows_figure(traces, rows, values, across, place, table=floors_table(rows, unit), showlegend=True)


def floors(study: Study, unit: str = "bits") -> go.Figure:
    """Draw the floor (the Bayes error) of each source and of all together, with 95 % intervals.

    Parameters
    ----------
    study : Study
    unit : {"bits", "nats"}
        Of the information, which stands beside each floor.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import boundlib as bl
    >>> figure = bl.plots.floors(bl.analyze(bl.example("iris")))
    >>> figure.data[1].y
    ('sepal', 'petal', 'all together')
    """
    return floors_figure(study, source_rows(study), unit).editable()


def learning_figure(study: Study, names: Names, original: Study) -> Figure | None:
    """`study` is the `original`, or a changed copy of it, which is drawn on the original's axes where it fits."""
    curve = study.learning_curve(*names)
    frame = original.learning_curve(*names)
    if curve is None or frame is None:
        return None
    scale = Scale.of(study)
    floor = study.shown_floor(*names)
    left = max(min(frame.rows[0] / 12, curve.rows[0] / 1.2), 0.8)
    right = max(frame.rows[-1] * 12, 1.5 * (original.verdict(*names).rows_needed or 0))
    ahead = np.geomspace(curve.rows[-1], right, 24)
    low, high = curve.band(ahead)
    projected = curve.projected(ahead)
    top = marks.ceiling(1.12 * max(*frame.error, *curve.error, *high, floor.high, original.floor(*names).high))
    carried = style.line(ahead, projected, "If the trend holds", "independent")
    # The lines meet at the floor, and often run together all the way, so a legend names them.
    traces = [
        style.band(ahead, low, high, "independent", name="The projection's band"),
        style.line(curve.rows, curve.error, "Pooled model", "together", mode="lines+markers", cliponaxis=False),
        carried,
        style.line([left, right], [floor.value] * 2, "Floor", "floor"),
        style.points([right / 1.15], [floor.value], "Floor's interval", "floor", 6, showlegend=False)
        | {"error_y": marks.whiskers([floor], style.style("floor").colour)},
        style.label(curve.rows[-1], curve.error[-1] + top / 50, f"{scale.text(curve.error[-1])} now", "together"),
    ]
    if truth := true_floor(study, names):
        traces.append(style.line([left, right], [truth] * 2, "True floor", "truth"))
    needed = study.verdict(*names).rows_needed
    if needed and needed < right:
        traces.append(style.line([needed] * 2, [0, curve.projected(needed)], f"Need {needed:,} rows", "guide"))
    decades = [10**power for power in range(10) if left <= 10**power <= right]
    x = style.axis("Rows (log scale)", np.log10([left, right]).tolist(), type="log", tickvals=decades, tickformat=",d")
    table = {
        "Series": ["Pooled model"] * len(curve.rows) + ["If the trend holds"] * len(ahead) + ["Floor"],
        "Rows": [*curve.rows, *ahead.round(), None],
        **scale.column(scale.noun.capitalize(), [*curve.error, *map(Estimate, projected, low, high), floor]),
    }
    return style.figure(traces, x, scale.axis(top), table=table, showlegend=True)


def learning_curve(study: Study, *names: str) -> go.Figure:
    """Draw the held-out error against the number of rows, and its projection to more rows, with a band.

    Parameters
    ----------
    study : Study
    *names : str
        The sources. None means all together.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import boundlib as bl
    >>> figure = bl.plots.learning_curve(bl.analyze(bl.example("iris")), "petal")
    >>> figure.data[1].x[-1]
    150
    """
    found = learning_figure(study, names or study.names, study)
    if found is None:
        raise InputError("no model was trained on these sources together; name one source that has labelled rows")
    return found.editable()
