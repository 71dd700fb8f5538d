"""Observations as they arrive: the chain rule, and the floor against the number of sources and of looks."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from boundlib.estimator.estimate import Estimate
from boundlib.plots import marks, style
from boundlib.plots.names import Names, concept_of, short, source_sets, ticks
from boundlib.plots.scales import SHARE, Scale, estimates, information
from boundlib.plots.sources import true_floor
from boundlib.plots.style import Columns, Concept, Figure, Json, in_unit
from boundlib.study.study import Study

MOST_LOOKS = 6
_MOST_NAMED = 3


def chain_figure(study: Study, steps: pd.DataFrame, unit: str) -> Figure:
    """H(class), cut into what each source of `Study.chain` adds to those above it, and what is left."""
    scale = information(unit)
    whole = study.channel().class_entropy
    starts = np.r_[0, steps["added"].cumsum()]
    left = max(whole - starts[-1], 0)
    colours = [style.style(concept_of(study.names, (name,))).colour for name in steps.index] + [style.RULE]
    sizes = in_unit(np.r_[steps["added"], left], unit)
    bars = {"type": "bar", "name": "Information added", "x": sizes, "base": in_unit(starts, unit)}
    bars["marker"] = {"color": colours, "line": {"color": colours, "width": 1.5}}
    names = [*steps.index, "still unknown"]
    values = [f"+{scale.text(added)}" for added in steps["added"]] + [scale.text(left)]
    x = style.rate_axis(unit, 1.02 * max(whole, starts[-1], 0.01), f"Information, of {scale.number(whole)}")
    table = {"Source": names} | scale.column("Information added", [*estimates(steps, "added"), left])
    return marks.rows_figure([bars], names, values, x, table=table, showlegend=False)


def chain(study: Study, *names: str, unit: str = "bits") -> go.Figure:
    """Draw the chain rule: the information about the class that each source adds to those before it.

    Parameters
    ----------
    study : Study
    *names : str
        The sources, in their order of arrival. None means all, as listed.
    unit : {"bits", "nats"}

    Returns
    -------
    plotly.graph_objects.Figure
        Bars that add up to the entropy of the class.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.plots.chain(bl.analyze(bl.example("iris")), "petal", "sepal").data[0].y
    ('petal', 'sepal', 'still unknown')
    """
    return chain_figure(study, study.chain(*names), unit).editable()


def _floors(study: Study, steps: pd.DataFrame) -> list[Estimate]:
    return [study.shown_floor(*steps.index[: count + 1]) for count in range(len(steps))]


def _floor_axis(study: Study) -> Json:
    return Scale.of(study).axis(1.14 * max(1e-3, *(study.floor(name).high for name in study.names)), "Floor")


def _joined(y: Sequence[float], name: str, concept: Concept, width: float) -> Json:
    x = range(1, len(y) + 1)
    marker = style.points(x, y, name, concept, 8)["marker"]
    return style.line(x, y, name, concept, width, mode="lines+markers", marker=marker, cliponaxis=False)


def gains_table(study: Study, steps: pd.DataFrame, products: Sequence[float], unit: str) -> Columns:
    """`products` are the floors so far if the sources were independent. The first row is the guess."""
    scale = Scale.of(study)
    table = {"Source added": ["none (guessing)", *steps.index]}
    table |= scale.column("Floor so far", [study.chance_error, *_floors(study, steps)])
    table |= scale.column("Measured gain" if study.paired else "Gain", [None, *estimates(steps, "gain")], gaps=True)
    if study.paired:
        promised = np.maximum(-np.diff([study.chance_error, *products]), 0)
        table |= scale.column("Gain if independent", [None, *promised], gaps=True)
    return table | information(unit).column("Information added", [None, *estimates(steps, "added")])


def gains_figure(
    study: Study, steps: pd.DataFrame, products: Sequence[float], best: Sequence[float] = (), named: bool = False
) -> Figure:
    """The floor as the sources arrive, beside what independence would give and the `best` set of each size.

    The axis counts many sources, unless they must be `named` because no table stands beside it.
    """
    scale = Scale.of(study)
    found = _floors(study, steps)
    name = "Measured" if study.paired else "Product"
    traces = [_joined(steps["floor"].tolist(), name, "together", 2.6) | {"error_y": marks.whiskers(found)}]
    table = {"Source added": list(steps.index)} | scale.column(f"{name} floor", found)
    others: list[tuple[str, Concept, Sequence[float]]] = [("Best set", "guide", best)] if best else []
    if study.paired:
        others.append(("If independent", "independent", products))
    for title, concept, values in others:
        traces.insert(0, _joined(values, title, concept, 1.8))
        table |= scale.column(title, values[: len(steps)])
    counts = range(1, len(steps) + 1)
    if any(truths := [true_floor(study, tuple(steps.index[:count])) for count in counts]):
        traces.append(marks.truth(counts, truths))
    if len(steps) <= marks.MOST_LABELS:
        traces.append(marks.words(counts, steps["floor high"], map(scale.text, steps["floor"]), "top center"))
    x = style.axis("Number of sources", (0.6, len(study.names) + 0.4), tickvals=counts, showgrid=False)
    if named or len(study.names) <= _MOST_NAMED:
        x |= style.axis("Source added", ticktext=[style.escape(f"+ {name}") for name in ticks(steps.index, 14)])
    return style.figure(traces, x, _floor_axis(study), table=table, showlegend=True)


def gains(study: Study, *names: str) -> go.Figure:
    """Draw the floor as sources are added, with 95 % intervals, beside what independent sources would give.

    Parameters
    ----------
    study : Study
    *names : str
        The sources, in their order of arrival. None means all, as listed.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import boundlib as bl
    >>> figure = bl.plots.gains(bl.analyze(bl.example("iris")))
    >>> [trace.name for trace in figure.data[:2]]
    ['If independent', 'Measured']
    """
    steps = study.chain(*names)
    products = [study.independent(*steps.index[: count + 1]).bayes_error for count in range(len(steps))]
    return gains_figure(study, steps, products, named=True).editable()


def looks_figure(study: Study, found: Mapping[Names, Sequence[float]], chosen: int = 0) -> Figure:
    """Each set's floors from one look on. The last set is bold, with a ring at the number of looks `chosen`."""
    titles = ["together" if names[1:] else names[0] for names in found]
    traces: list[Json] = []
    for title, (names, values) in zip(titles, found.items(), strict=True):
        concept = concept_of(study.names, names)
        traces.append(_joined(values, short(title, 16), concept, 2.6 if len(traces) == len(found) - 1 else 1.4))
    if chosen:
        ring = {"symbol": "circle-open", "size": 17, "color": style.INK, "line": {"width": 1.5}}
        place = [chosen], [values[chosen - 1]]
        traces.append(style.points(*place, "Chosen", concept, marker=ring, cliponaxis=False, showlegend=False))
    most = max(map(len, found.values()))
    x = style.axis("Number of looks", (0.6, most + 0.4), tick0=1, dtick=1 + most // 13, showgrid=False)
    table = {
        "Source": np.repeat(titles, [*map(len, found.values())]),
        "Looks": [count + 1 for values in found.values() for count in range(len(values))],
        **Scale.of(study).column("Floor", np.concatenate([*found.values()])),
    }
    return style.figure(traces, x, _floor_axis(study), table=table, showlegend=True, legend={})


def looks(study: Study, most: int = MOST_LOOKS) -> go.Figure:
    """Draw the floor when several objects of one class are judged together, for each source and for all.

    Parameters
    ----------
    study : Study
    most : int
        The greatest number of looks.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.plots.looks(bl.analyze(bl.example("iris")), 3).data[0].x
    (1, 2, 3)
    """
    sets = source_sets(study.names).values()
    found = {names: [study.looks(count + 1, *names).bayes_error for count in range(most)] for names in sets}
    return looks_figure(study, found).editable()


def shares_figure(study: Study, shares: pd.DataFrame, unit: str) -> Figure:
    """The table of `Study.shares`, the largest first."""
    shares = shares.sort_values("information", ascending=False, kind="stable")
    scale = information(unit)
    colours = [style.style(concept_of(study.names, (name,))).colour for name in shares.index]
    bars: Json = {"type": "bar", "name": "Shapley share", "x": in_unit(shares["information"], unit)}
    table = {"Source": list(shares.index)} | scale.column("Information", shares["information"])
    table |= SHARE.column("Share", shares["share"])
    if "standard error" in shares:
        bars["error_x"] = {"array": 1.96 * in_unit(shares["standard error"], unit), "color": style.MUTED}
        table |= scale.column("Standard error", shares["standard error"])
    values = [f"{scale.text(row.information)} · {100 * row.share:.0f}\u00a0%" for row in shares.itertuples()]
    x = style.rate_axis(unit, 1.3 * max(shares["information"].max(), 0.01), "Added on average over the orders")
    return marks.rows_figure([bars | {"marker": {"color": colours}}], shares.index, values, x, table=table)
