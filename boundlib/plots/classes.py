"""Which classes the best rule takes for which."""

import numpy as np
import plotly.graph_objects as go

from boundlib.plots import marks, style
from boundlib.plots.names import ticks
from boundlib.plots.scales import SHARE
from boundlib.plots.style import Figure, escape
from boundlib.study.study import Study
from boundlib.theory.channel import Channel

MOST_CLASSES = 12
_MOST_NUMBERS = 20
_SHADES = [[0, "#f7fafd"], [0.01, "#e3eff8"], [0.05, "#b5d5eb"], [0.2, "#5b9fcc"], [0.5, "#1669a0"], [1, "#00385a"]]


def _most_confused(joint: np.ndarray) -> list[int]:
    """The classes of the worst pairs, as many as a figure can name, in their own order."""
    worst = np.argsort(-np.triu(joint + joint.T, 1), axis=None, kind="stable")[: MOST_CLASSES**2]
    pairs = np.column_stack(np.unravel_index(worst, joint.shape))
    return sorted(list(dict.fromkeys(pairs.ravel().tolist()))[:MOST_CLASSES])


def confusion_figure(channel: Channel) -> Figure:
    """The Bayes rule's wrong decisions, on one fixed scale."""
    joint = channel.confusion()
    shown = _most_confused(joint)
    classes = [channel.classes[place] for place in shown]
    shares = (joint / np.maximum(channel.prior[:, None], 1e-300))[np.ix_(shown, shown)]
    table = {"Class": np.repeat(classes, len(shown)), "Taken for": classes * len(shown)}
    table |= SHARE.column("Share of the class", shares.flat)
    np.fill_diagonal(shares, np.nan)
    names = ticks(classes, 14)
    hover = "%{y} taken for %{x}: %{z:.2%}<extra></extra>"
    scale = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2, "hoverongaps": False}
    cells = style.heatmap(shares.round(5), names, names, name="Confusions", hovertemplate=hover, **scale)
    largest = np.argsort(-shares, axis=None)[:_MOST_NUMBERS]
    rows, columns = np.unravel_index(largest[shares.flat[largest] >= 0.0005], shares.shape)
    values = shares[rows, columns]
    numbers = marks.words(
        [escape(names[k]) for k in columns],
        [escape(names[k]) for k in rows],
        [f"{100 * value:.{int(value < 0.0995 or len(shown) <= 4)}f}" for value in values],
        "middle center",
        ["#fff" if value > 0.18 else style.INK for value in values],
    )
    ends = [-0.5, len(names) - 0.5]
    some = "Class" if len(names) == len(channel.classes) else f"The {len(names)} most confused classes"
    x = style.name_axis("Taken for (% of the class)", range=ends, showline=False, dtick=1, ticks="")
    y = style.name_axis(some, range=ends[::-1], showline=False, dtick=1, ticks="")
    return style.figure([cells, numbers], x, y, table=table, showlegend=False)


def confusion(study: Study, *names: str) -> go.Figure:
    """Draw the confusion matrix of the best possible rule: the share of each class that it takes for another.

    Parameters
    ----------
    study : Study
    *names : str
        The sources. None means all together.

    Returns
    -------
    plotly.graph_objects.Figure
        A heat map with an empty diagonal. Of more than 12 classes, it shows the most confused.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.plots.confusion(bl.analyze(bl.example("iris")), "sepal").data[0].x
    ('setosa', 'versicolor', 'virginica')
    """
    return confusion_figure(study.channel(*names)).editable()
