"""The paper's figures: the bounds of each source and of the ensemble, and H(class) as sources are added."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from boundlib.pictures.paper import ENSEMBLE, Experiment
from boundlib.plots.curves import POINTS, closed_trace, curve_figure, exact_trace, floor_trace, shannon_trace
from boundlib.plots.style import Concept, Figure, amount, bars, figure, in_unit, name_axis, percent, points, rate_axis
from boundlib.plots.view import View, prose, strong

_ROWS = 1200  # of a channel, for drawing its exact curve
_NOTICED = 0.002  # a smaller difference of Bayes errors is within the sampling of an ensemble


def bounds_figure(experiment: Experiment, unit: str = "bits", curves: str = "exact") -> Figure:
    """Each source and the ensemble against Shannon's bound, by the paper's "closed" form or the "exact" curve."""
    together = experiment.channel()
    traces = [shannon_trace(together, unit)]
    for name, subset, concept in _subsets(experiment):
        channel = experiment.channel(*subset)
        if curves == "closed":
            form = channel.closed_form()
            end = points([form.error_min], [in_unit(form.information, unit)], name, concept, 9, showlegend=False)
            traces += [closed_trace(form, unit, name, concept), end | {"cliponaxis": False}]
        else:
            curve = channel.thinned(_ROWS).curve(POINTS)
            traces += [exact_trace(curve, unit, name, concept), floor_trace(curve, unit, name, concept)]
    return curve_figure(traces, unit, min(1.04 * together.chance_error, 1), 1.08 * together.class_entropy)


def entropy_figure(experiments: Sequence[Experiment], unit: str = "bits") -> Figure:
    """Bars of H(class), split into what each source adds and what is left, as sources are added."""
    names = experiments[0].chain().index
    places = [experiments[0].names.index(name) for name in names]
    rows, added, left = [], [], []
    for experiment in experiments:
        chain = experiment.chain()
        for count, name in enumerate(chain.index):
            rows.append(f"p = {experiment.p:g}: {'+ ' * (count > 0)}{name}")
            added.append(chain["adds"].iloc[: count + 1].reindex(names, fill_value=0.0))
            left.append(chain["left"].iloc[count])
    traces = [
        bars(rows, in_unit(column, unit), f"From {name}", place, flat=True)
        for place, name, column in zip(places, names, np.transpose(added), strict=True)
    ]
    traces.append(bars(rows, in_unit(np.array(left), unit), "Left: H(class | sources)", "together", flat=True))
    x = rate_axis(unit, experiments[0].channel().class_entropy, "H(class)")
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}
    y = name_axis(autorange="reversed")
    return figure(traces, x, y, height=100 + 34 * len(rows), wide=True, barmode="stack", legend=legend)


def paper_view(
    experiments: Sequence[Experiment],
    study: Any = None,
    *,
    unit: str = "bits",
    curves: str = "exact",
    samples: Mapping[str, Figure] | None = None,
    notes: Sequence[str] = (),
    code: str = "",
) -> View:
    """The paper's figures for experiments on the same data at different p, beside the `Study`'s own estimate."""
    kind = "closed form" if curves == "closed" else "exact curves"
    figures = {f"p = {each.p:g}: the model's {kind}": bounds_figure(each, unit, curves) for each in experiments}
    figures["H(class) within the model, as sources are added"] = entropy_figure(experiments, unit)
    remarks = [
        "The curves hold within the paper's distance model, which knows each class by one centre. "
        "The cross-fitted floor is the estimate for the data.",
        "p is the norm in which two trees are compared: L1 adds their differences, and L2 the squares of those.",
        *notes,
    ]
    if any(model.step is not None for model in experiments[0].models.values()):
        remarks.append(
            "The paper's rule sharpens the model without testing it on the labels, so δ decides its figures."
        )
    if curves == "closed":
        remarks.append("The closed form starts at its root ε_min, which is not the Bayes error.")
    return View(
        _answer(experiments, study),
        {**(samples or {}), **figures},
        {"The model beside the cross-fitted estimate": _table(experiments, study, unit)},
        {"How sharp the model is": _sharpness(experiments, unit)},
        remarks,
        code,
    )


def _subsets(experiment: Experiment) -> list[tuple[str, tuple[str, ...], Concept]]:
    alone: list[tuple[str, tuple[str, ...], Concept]] = [(name, (name,), i) for i, name in enumerate(experiment.names)]
    return alone if len(alone) == 1 else [*alone, (ENSEMBLE, experiment.names, "together")]


def _answer(experiments: Sequence[Experiment], study: Any) -> str:
    last = experiments[-1]
    errors = [
        prose(
            "{} for {}",
            strong(percent(last.channel(*subset).bayes_error), concept),
            name if len(subset) == 1 else "the ensemble",
        )
        for name, subset, concept in _subsets(last)
    ]
    listed = prose(", ").join(errors)
    answer = prose("Within the paper's model at p = {}, the Bayes error is {}.\n\n", f"{last.p:g}", listed)
    if len(last.names) > 1:
        gain = min(last.channel(name).bayes_error for name in last.names) - last.channel().bayes_error
        answer += "The ensemble beats each source. " if gain > _NOTICED else "The ensemble adds next to nothing. "
    if len(experiments) > 1:
        best, second, *_ = sorted(experiments, key=lambda each: each.channel().bayes_error)
        clear = second.channel().bayes_error - best.channel().bayes_error > _NOTICED
        answer += f"L{best.p:g} beats L{second.p:g}. " if clear else f"L{best.p:g} and L{second.p:g} do equally well. "
    if study is not None:
        scope = " with every source" * (len(study.names) > 1)
        answer += prose("Outside the model, the cross-fitted floor{} is {}.", scope, strong(study.floor()))
    return answer


def _table(experiments: Sequence[Experiment], study: Any, unit: str) -> dict[str, list]:
    rows = [(each.p, name, row) for each in experiments for name, row in each.table(study).iterrows()]
    return {
        "p": [f"{p:g}" for p, _, _ in rows],
        "Source": [name for _, name, _ in rows],
        "Model: I": [amount(row["information"], unit) for *_, row in rows],
        "Model: ε_min": [percent(row["error_min"]) for *_, row in rows],
        "Model: Bayes error": [percent(row["bayes_error"]) for *_, row in rows],
        "Its error on labels": [
            None if np.isnan(row["label_error"]) else percent(row["label_error"]) for *_, row in rows
        ],
        "Cross-fitted floor": [row.get("cross_fitted_floor") for *_, row in rows],
    }


def _sharpness(experiments: Sequence[Experiment], unit: str) -> dict[str, list]:
    rows = [(each.p, name, model) for each in experiments for name, model in each.models.items()]
    return {
        "p": [f"{p:g}" for p, _, _ in rows],
        "Source": [name for _, name, _ in rows],
        "Chosen by": ["held-out likelihood" if model.step is None else f"step s = {model.step}" for *_, model in rows],
        "Median v": [float(np.median(model.sharpness)) for *_, model in rows],
        f"R(ε_max) with ε_min from (11), {unit}": [in_unit(model.residual, unit) for *_, model in rows],
    }
