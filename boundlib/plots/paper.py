"""The paper's figures: the bounds of each source and of the ensemble, and H(class) as sources are added."""

from collections.abc import Mapping, Sequence

import numpy as np

from boundlib.pictures.paper import ENSEMBLE, Experiment
from boundlib.plots.curves import closed_line, curves_figure, drawn_curve, exact_line, shannon_line
from boundlib.plots.names import Names, concept_of
from boundlib.plots.scales import SHARE, information
from boundlib.plots.style import Columns, Concept, Figure, bars, figure, in_unit, name_axis, percent, rate_axis
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study

_NOTICED = 0.002  # a smaller difference of Bayes errors is within the sampling of an ensemble


def bounds_figure(experiment: Experiment, unit: str = "bits", curves: str = "exact") -> Figure:
    """The ensemble and each source against Shannon's bound, by the paper's "closed" form or the "exact" curve."""
    together = experiment.channel()
    lines = []
    for name, subset in reversed(_subsets(experiment).items()):
        channel = experiment.channel(*subset)
        concept = concept_of(experiment.names, subset)
        if curves == "closed":
            lines.append(closed_line(channel.closed_form(), name, concept))
        else:
            lines.append(exact_line(drawn_curve(channel), name, concept))
    frame = min(1.04 * together.chance_error, 1), 1.08 * together.class_entropy
    return curves_figure([*lines, shannon_line(together)], SHARE, unit, frame, shaded=False)


def entropy_figure(experiments: Sequence[Experiment], unit: str = "bits") -> Figure:
    """Bars of H(class), split into what each source adds and what is left, as sources are added."""
    names = experiments[0].chain().index
    rows = {}
    for experiment in experiments:
        chain = experiment.chain()
        for count, name in enumerate(chain.index):
            added = chain["adds"].iloc[: count + 1].reindex(names, fill_value=0.0)
            rows[f"p = {experiment.p:g}: {'+ ' if count else ''}{name}"] = [*added, chain["left"].iloc[count]]
    parts: dict[str, Concept] = {f"From {name}": experiments[0].names.index(name) for name in names}
    parts["Left: H(class | sources)"] = "together"
    table = {"Sources so far": list(rows)}
    traces = []
    for (title, concept), column in zip(parts.items(), np.transpose([*rows.values()]), strict=True):
        traces.append(bars(rows, in_unit(column, unit), title, concept, flat=True))
        table |= information(unit).column(title, column)
    x = rate_axis(unit, experiments[0].channel().class_entropy, "H(class)")
    y = name_axis(autorange="reversed")
    return figure(traces, x, y, height=100 + 34 * len(rows), wide=True, table=table, barmode="stack")


def paper_view(
    experiments: Sequence[Experiment],
    study: Study | None = None,
    *,
    unit: str = "bits",
    curves: str = "exact",
    samples: Mapping[str, Figure] | None = None,
    notes: Sequence[str] = (),
    code: str = "",
) -> View:
    """Show the paper's figures for experiments on the same data at different p, beside a study's own estimate.

    Parameters
    ----------
    experiments : sequence of Experiment
        From `paper_experiment` and its `redone`.
    study : Study, optional
        Of the same data.
    unit : {"bits", "nats"}
    curves : {"exact", "closed"}
    samples, notes, code
        Figures to show first, further remarks, and the Python that reproduces the view.

    Returns
    -------
    View
        It shows itself in a notebook, and its `figure(heading)` gives a figure to edit.

    Examples
    --------
    >>> import boundlib as bl
    >>> from boundlib.plots.paper import paper_view
    >>> view = paper_view([bl.paper_experiment(bl.drawn(classes=3, per_class=6, size=32))])
    >>> [trace.name for trace in view.figure("p = 2: the model's exact curves").data]
    ['ensemble', 'signatures', 'faces', "Shannon's bound"]
    """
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


def _subsets(experiment: Experiment) -> dict[str, Names]:
    alone: dict[str, Names] = {name: (name,) for name in experiment.names}
    return alone if len(alone) == 1 else alone | {ENSEMBLE: experiment.names}


def _answer(experiments: Sequence[Experiment], study: Study | None) -> str:
    last = experiments[-1]
    errors = [
        prose(
            "{} for {}",
            strong(percent(last.channel(*subset).bayes_error), concept_of(last.names, subset)),
            "the ensemble" if subset[1:] else name,
        )
        for name, subset in _subsets(last).items()
    ]
    listed = prose(", ").join(errors)
    answer = prose("Within the paper's model at p = {}, the Bayes error is {}.\n\n", f"{last.p:g}", listed)
    if len(last.names) > 1:
        gain = min(last.channel(name).bayes_error for name in last.names) - last.channel().bayes_error
        answer += "The ensemble beats each source. " if gain > _NOTICED else "The ensemble adds next to nothing. "
    if len(experiments) > 1:
        best, second, *_ = sorted(experiments, key=lambda each: each.channel().bayes_error)
        clear = second.channel().bayes_error - best.channel().bayes_error > _NOTICED
        answer += "For the ensemble, " if last.names[1:] else ""
        answer += f"L{best.p:g} beats L{second.p:g}. " if clear else f"L{best.p:g} and L{second.p:g} do equally well. "
    if study is not None:
        scope = " with every source" if study.names[1:] else ""
        answer += prose("Outside the model, the cross-fitted floor{} is {}.", scope, strong(study.floor()))
    return answer


def _table(experiments: Sequence[Experiment], study: Study | None, unit: str) -> Columns:
    rows = [(each.p, name, row) for each in experiments for name, row in each.table(study).iterrows()]
    table = {"p": [p for p, _, _ in rows], "Source": [name for _, name, _ in rows]}
    table |= information(unit).column("Model: I", (row["information"] for *_, row in rows))
    titles = {
        "error_min": "Model: ε_min",
        "bayes_error": "Model: Bayes error",
        "label_error": "Its error on labels",
        "cross_fitted_floor": "Cross-fitted floor",
    }
    for column, title in titles.items():
        table |= SHARE.column(title, (row.get(column) for *_, row in rows))
    return table


def _sharpness(experiments: Sequence[Experiment], unit: str) -> Columns:
    rows = [(each.p, name, model) for each in experiments for name, model in each.models.items()]
    return {
        "p": [p for p, _, _ in rows],
        "Source": [name for _, name, _ in rows],
        "Chosen by": ["held-out likelihood" if model.step is None else f"step s = {model.step}" for *_, model in rows],
        "Median v": [float(np.median(model.sharpness)) for *_, model in rows],
        f"R(ε_max) with ε_min from (11), {unit}": [in_unit(model.residual, unit) for *_, model in rows],
    }
