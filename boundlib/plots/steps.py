"""Observations as they arrive: the chain rule's steps, and the floor against the number of sources and of looks."""

from collections.abc import Sequence
from typing import NamedTuple

from boundlib.data.dataset import Progress
from boundlib.estimator.estimate import Estimate
from boundlib.plots import marks, style
from boundlib.plots.memory import drawn_curve, prior_of, remembered
from boundlib.plots.style import Figure, Json, in_unit, percent
from boundlib.plots.view import Table
from boundlib.plots.wording import concept_of, ticks, true_floor, with_span
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.curve import Curve

MOST_LOOKS = 6
_LETTERS = 15


class Step(NamedTuple):
    """One source's arrival."""

    name: str
    so_far: Names
    floor: Estimate
    gain: Estimate
    added: Estimate
    independent: float
    """The floor so far if the sources were independent given the class."""


def in_order(study: Study, names: Sequence[str]) -> Names:
    return tuple(name for name in study.names if name in names)


def best_first(study: Study, names: Names) -> list[str]:
    return sorted(names, key=lambda name: (study.floor(name).value, -study.information(name).value))


@remembered(1024)
def independent_curve(study: Study, names: Names) -> Curve:
    return drawn_curve(study.independent(*names))


@remembered(1024)
def looks_curve(study: Study, names: Names, looks: int) -> Curve:
    return drawn_curve(study.channel(*names).looks(looks, study.seed))


@remembered(1024)
def looks_floor(study: Study, names: Names, looks: int) -> float:
    return study.channel(*names).looks(looks, study.seed).bayes_error


@remembered(1024)
def _step(study: Study, name: str, before: Names) -> Step:
    names = in_order(study, [*before, name])
    gain, added = study.gain(name, given=before), study.information_gain(name, given=before)
    floor = study.floor(*names)
    product = independent_curve(study, names).error[0] if before and study.paired else floor.value
    return Step(name, names, floor, gain, added, product)


def steps_of(study: Study, order: Sequence[str], progress: Progress) -> list[Step]:
    steps = []
    for place, name in enumerate(order):
        progress(place / len(order), "Combining sources")
        steps.append(_step(study, name, in_order(study, order[:place])))
    return steps


def steps_table(study: Study, steps: Sequence[Step], unit: str) -> Table:
    """The first row is the guess, which the first source's gain is measured from."""
    before = [study.chance_error, *(step.independent for step in steps)]
    gains = [percent(max(was - step.independent, 0))[:-2] for was, step in zip(before, steps, strict=False)]
    measured = "Measured gain (points)" if study.paired else "Gain (points)"
    return {
        "Source added": ["none (guessing)", *(step.name for step in steps)],
        "Floor so far (%)": [percent(before[0])[:-2], *(with_span(step.floor) for step in steps)],
        measured: [None, *(with_span(step.gain) for step in steps)],
        **({"Gain if independent (points)": [None, *gains]} if study.paired else {}),
        f"Information added ({unit})": [None, *(with_span(step.added, unit) for step in steps)],
    }


def chain_figure(study: Study, steps: Sequence[Step], unit: str) -> Figure:
    """H(class), cut into what each source adds to those above it, and what is left."""
    whole = in_unit(prior_of(study).class_entropy, unit)
    added = [in_unit(step.added.value, unit) for step in steps]
    starts = [sum(added[:place]) for place in range(len(added) + 1)]
    sizes, rows = [*added, max(whole - starts[-1], 0)], ticks([*(step.name for step in steps), "still unknown"], 17)
    colours = [style.style(concept_of(study, (step.name,))).colour for step in steps] + ["#c5ccd6"]
    bars = style.bars(rows, sizes, "Information added", "information", flat=True)
    bars |= {"base": starts, "marker": {"color": colours, "line": {"color": colours, "width": 1.5}}}
    bars |= {
        "width": min(0.62, 0.13 * len(rows)),
        "customdata": sizes,
        "hovertemplate": "%{customdata:.3f}<extra></extra>",
    }
    texts = [f"+{size:z.2f}" for size in added] + [f"{sizes[-1]:z.2f}"]
    ends = [start + size for start, size in zip(starts, sizes, strict=True)]
    right = 1.24 * max(whole, starts[-1], 0.01)
    x = style.axis(f"Information ({unit}, of {whole:.2f})", (0, right))
    traces = [bars, marks.beside(rows, ends, texts)]
    return style.figure(traces, x, marks.row_axis(rows), showlegend=False, **marks.row_layout(rows))


def _floor_axis(study: Study) -> Json:
    return style.error_axis(1.14 * max(1e-3, *(study.floor(name).high for name in study.names)), "Floor")


def _count_axis(title: str, most: int) -> Json:
    return style.axis(title, (0.6, most + 0.4), tick0=1, dtick=1 + most // 13, showgrid=False)


def _joined(x: Sequence[int], y: Sequence[float], name: str, concept: style.Concept, width: float, size: int) -> Json:
    marker = style.points(x, y, name, concept, size)["marker"]
    trace = style.line(x, y, name, concept, mode="lines+markers", marker=marker, cliponaxis=False)
    return trace | {"line": trace["line"] | {"width": width}}


def count_figure(study: Study, steps: Sequence[Step], best: Sequence[Names]) -> Figure:
    """The floor as the sources arrive, beside what independence would give and the best set of each size."""
    counts, floors = range(1, len(steps) + 1), [step.floor for step in steps]
    traces, y = [], _floor_axis(study)
    if len(best) > 1:
        lowest = [study.floor(*names).value for names in best]
        traces.append(_joined([len(names) for names in best], lowest, "Best set", "guide", 1.4, 6))
    if study.paired and len(study.names) > 1:
        traces.append(_joined(counts, [step.independent for step in steps], "If independent", "independent", 2, 9))
    measured = _joined(
        counts, [each.value for each in floors], "Measured" if study.paired else "Product", "together", 2.6, 8
    )
    traces.append(measured | {"error_y": marks.whiskers(floors)})
    truths = [(count, true_floor(study, step.so_far)) for count, step in zip(counts, steps, strict=True)]
    if known := [each for each in truths if each[1] is not None]:
        traces.append(marks.truth(*zip(*known, strict=True)))
    told = [k for k in range(len(steps)) if len(study.names) <= 7 or k in (0, len(steps) - 1)]
    texts = [percent(floors[k].value) for k in told]
    falls = [k + 1 < len(steps) and floors[k].high - floors[k + 1].high > y["range"][1] / 12 for k in told]
    sides = ["top right" if fall else "top center" for fall in falls]
    traces.append(marks.words([k + 1 for k in told], [floors[k].high + y["range"][1] / 60 for k in told], texts, sides))
    x = _count_axis("Number of sources", len(study.names))
    return marks.legend_on_top(style.figure(traces, x, y, height=marks.HEIGHT, showlegend=True))


def looks_figure(study: Study, names: Names, looks: int, progress: Progress) -> Figure:
    """The strongest sources alone for every number of looks, and all together up to the number chosen."""
    singles = [(name,) for name in best_first(study, names)[: 6 if len(study.classes) <= 100 else 2]]
    traces, labels = [], []
    for place, each in enumerate(singles + [names] * (len(names) > 1)):
        floors, concept = [], concept_of(study, each)
        for count in range(1, 1 + (looks if len(each) > 1 else max(looks, MOST_LOOKS))):
            progress((place + count / MOST_LOOKS) / (len(singles) + 2), "Taking more looks")
            floors.append(looks_curve(study, each, count).error[0] if each[1:] else looks_floor(study, each, count))
        bold = each == names
        title = each[0] if len(each) == 1 else "together"
        traces.append(
            _joined(range(1, len(floors) + 1), floors, title, concept, 2.6 if bold else 1.4, 8 if bold else 6)
        )
        labels.append((floors[0], title, concept))
    chosen = style.points([looks], [floors[looks - 1]], "Looks chosen", concept, 17, cliponaxis=False, hoverinfo="skip")
    traces.append(chosen | {"marker": chosen["marker"] | {"symbol": "circle-open", "line": {"width": 1.5}}})
    y, items, most = _floor_axis(study), [], max(looks, MOST_LOOKS)
    top = y["range"][1]
    level = -0.03 * top
    for place, (floor, title, concept) in enumerate(sorted(labels, key=lambda label: label[0])):
        level = min(max(floor, level + 0.068 * top), top * (1 - 0.068 * (len(labels) - 1 - place)))
        items.append(marks.Callout(title, concept, (1, floor), (0.6, level), "middle left"))
    x = _count_axis("Number of looks" + f" (the best {len(singles)} sources)" * (len(singles) < len(names)), most)
    # The labels stand between the axis and the plot, in a gap of so many pixels at any width.
    gap = 10 + 7 * max(map(len, ticks(["together", *study.names], _LETTERS)))
    y |= {"anchor": "free", "position": 0, "shift": -gap, "ticks": "outside", "tickcolor": "#c5ccd6"}
    layout: Json = {"margin": {"l": 62 + gap, "r": 12, "t": 34, "b": 48}, "showlegend": False}
    return style.figure(traces + marks.callouts(items, _LETTERS), x, y, height=marks.HEIGHT, **layout)
