"""Where a floor comes from: the classes, the pairs of classes and the rows."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundlib.plots import marks, style
from boundlib.plots.memory import remembered
from boundlib.plots.style import Figure, Json, escape, percent
from boundlib.plots.view import Table
from boundlib.plots.wording import in_per_cent, ticks
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.channel import Channel

MOST_CLASSES = 12
_MOST_NUMBERS = 20
_SHADES = [[0, "#f7fafd"], [0.01, "#e3eff8"], [0.05, "#b5d5eb"], [0.2, "#5b9fcc"], [0.5, "#1669a0"], [1, "#00385a"]]


class Decisions(NamedTuple):
    """What the Bayes rule decides."""

    classes: tuple
    shares: np.ndarray
    """P(it decides the column | the class is the row)."""
    missed: np.ndarray

    @classmethod
    def of(cls, channel: Channel) -> "Decisions":
        shares = channel.confusion() / np.maximum(channel.prior[:, None], 1e-300)
        return cls(channel.classes, shares, np.maximum(shares.sum(1) - shares.diagonal(), 0))


@remembered()
def worst_classes(study: Study, names: Names) -> list:
    """The classes of the most confused pairs, as many as a figure can name, in their own order."""
    if len(study.classes) <= MOST_CLASSES:
        return list(study.classes)
    pairs = study.confused_pairs(*names, most=MOST_CLASSES**2)[["class", "confused with"]]
    worst = list(dict.fromkeys(pairs.to_numpy().flat))[:MOST_CLASSES]
    return [name for name in study.classes if name in worst]


def confusion_figure(decisions: Decisions, shown: Sequence) -> Figure:
    """The wrong decisions among these classes, on one fixed scale."""
    places = [decisions.classes.index(name) for name in shown]
    shares = decisions.shares[np.ix_(places, places)]
    np.fill_diagonal(shares, np.nan)
    few = len(shown) <= 4
    names = ticks(shown, 28 if few else 16)
    hover = "%{y} taken for %{x}: %{z:.2%}<extra></extra>"
    scale = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2, "hoverongaps": False}
    cells = style.heatmap(shares.round(5), names, names, hovertemplate=hover, **scale)
    largest = np.argsort(-shares, axis=None)[:_MOST_NUMBERS]
    rows, columns = np.unravel_index(largest[shares.flat[largest] >= 0.0005], shares.shape)
    values = shares[rows, columns]
    numbers = marks.words(
        [escape(names[k]) for k in columns],
        [escape(names[k]) for k in rows],
        [percent(value) if few else f"{100 * value:.{int(value < 0.0995)}f}" for value in values],
        "middle center",
        ["#fff" if value > 0.18 else style.INK for value in values],
    )
    numbers["textfont"]["size"] = 14 if few else 12
    lines = [textwrap.wrap(name, 16) or [""] for name in names]
    longest, ends = max(len(line) for each in lines for line in each), [-0.5, len(names) - 0.5]
    slanted, tall = longest * len(names) > 30, 14 * (max(map(len, lines)) - 1)
    named: Json = {"tickvals": [*map(escape, names)], "ticktext": ["<br>".join(map(escape, each)) for each in lines]}
    x = style.name_axis("Taken for (% of the class)", automargin=False, range=ends, tickangle=-40 * slanted, **named)
    some = "Class" if len(names) == len(decisions.classes) else f"The {len(names)} most confused classes"
    y = style.name_axis(some, automargin=False, range=ends[::-1], **named)
    margin = {"l": 48 + int(7.5 * longest), "r": 16, "t": 14, "b": 48 + tall + int(4.6 * longest) * slanted}
    for axis in x, y:
        axis.update(showline=False, ticks="")
    return style.figure(
        [cells, numbers], x, y, height=marks.HEIGHT, margin=margin, plot_bgcolor="#fcfcfd", showlegend=False
    )


def class_figure(decisions: Decisions, shown: Sequence) -> Figure:
    """How often the Bayes rule misses each of these classes."""
    missed = decisions.missed[[decisions.classes.index(name) for name in shown]]
    names = ticks(shown, 20)
    bars = style.bars(names, missed, "Floor", "exact", flat=True) | {"width": min(0.1 * len(names), 0.65)}
    traces = [bars, marks.beside(names, missed, map(percent, missed))]
    across = style.error_axis(1.25, "Missed by the best rule", tickvals=[0, 0.5, 1], ticktext=["0%", "50%", "100%"])
    return style.figure(traces, across, marks.row_axis(names), showlegend=False, **marks.row_layout(names))


@remembered(8)
def cause_tables(study: Study, names: Names) -> dict[str, Table]:
    by_class = study.class_floors(*names).sort_values("floor", ascending=False, kind="stable")
    pairs = study.confused_pairs(*names, most=20)
    pairs = pairs[pairs["error"] >= 5e-5] if pairs["error"].max() >= 5e-5 else pairs[:1]
    rows: Table = "These sources share no rows. Choose one of them to see its own."
    if study.paired or len(names) == 1:
        rows = in_per_cent(study.ambiguous_rows(*names), "chance of error")
    return {
        "The floor of each class": in_per_cent(by_class, "prior", "floor", "share of floor"),
        "The pairs of classes that cause the floor": in_per_cent(pairs, "error", "share of floor"),
        "Rows that are ambiguous for any model": rows if len(rows) else "No row has a chance of error of 25 % or more.",
    }
