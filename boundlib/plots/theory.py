"""What the classes of a textbook channel look like."""

import math

import numpy as np

from boundlib.plots import marks, style
from boundlib.plots.scales import SHARE
from boundlib.plots.style import Figure
from boundlib.theory.channel import Channel

HEIGHT = 400
_LOOKS = 4


def room_for(classes: int) -> int:
    """The classes that the axes have room for. They move only when that doubles."""
    return 2 ** math.ceil(math.log2(classes))


def densities_figure(prior: np.ndarray, spread: float) -> Figure:
    """Each Gaussian density times its prior, scaled to a peak of one. The Bayes rule errs on the shaded area."""
    count = len(prior)
    room = max(room_for(count), _LOOKS)
    x = np.linspace(-2, room + 1, (40 if room < 9 else 12) * (room + 3) + 1).round(4)
    heights = (prior[:, None] / prior.max() * np.exp(-(((x - np.arange(count)[:, None]) / spread) ** 2) / 2)).round(4)
    traces = [style.band(x, 0, np.sort(heights, axis=0)[-2], "exact", 0.22)]
    for at, height in enumerate(heights):
        traces.append(style.line(x[height > 1e-3], height[height > 1e-3], f"Class {at + 1}", at % _LOOKS))
    traces.append(style.label(x[-1], 1.1, "Shaded: unavoidable errors", "exact", "top left"))
    if room <= 16:
        colours = [style.style(at % _LOOKS).colour for at in range(count)]
        traces.append(marks.words(range(count), heights.max(1) + 0.015, range(1, count + 1), "top center", colours))
    across = style.axis("Observation (steps between class means)", (x[0], x[-1]), showgrid=False)
    up = style.axis("Prior × density (peak = 1)", (0, 1.1))
    table = {"Observation": x} | {f"Class {at + 1} (peak = 1)": height for at, height in enumerate(heights)}
    return style.figure(traces, across, up, height=HEIGHT, table=table, showlegend=False)


def joint_figure(channel: Channel) -> Figure:
    """P(class, observation) as a heat map."""
    joint = channel.posterior.T * channel.weights
    count = len(channel.classes)
    names = [*range(1, count + 1), "blank"]
    seen = names[: joint.shape[1]] if joint.shape[1] >= count else ["blank"]
    words = {"texttemplate": "%{z:.1%}"} if count <= 6 else {}
    hover = "Class %{y} seen as %{x}: %{z:.2%}<extra></extra>"
    cells = style.heatmap(joint, seen, names[:count], zmin=0, zmax=channel.prior.max(), xgap=2, ygap=2, **words)
    x = style.name_axis("Observation (cells: % of all objects)", automargin=False)
    y = style.name_axis("Class", autorange="reversed", automargin=False)
    table = {"Class": np.repeat(names[:count], len(seen)), "Observation": seen * count}
    table |= SHARE.column("Share of all objects", joint.flat)
    return style.figure([cells | {"hovertemplate": hover}], x, y, height=HEIGHT, table=table)
