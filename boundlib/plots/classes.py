"""Which classes the best rule takes for which."""

import numpy as np
import plotly.graph_objects as go

from boundlib.plots import style
from boundlib.plots.names import ticks
from boundlib.plots.scales import SHARE
from boundlib.plots.style import Figure
from boundlib.study.study import Study
from boundlib.theory.channel import Channel

MOST_CLASSES = 12
_MOST_WITH_DECIMALS = 6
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
    look = {"colorscale": _SHADES, "zmin": 0, "zmax": 1, "xgap": 2, "ygap": 2, "hoverongaps": False}
    look["hovertemplate"] = "%{y} taken for %{x}: %{z:.2%}<extra></extra>"
    digits = 1 if len(shown) <= _MOST_WITH_DECIMALS else 0
    numbers = np.where(shares >= 0.005 / 10**digits, np.char.mod(f"%.{digits}f", 100 * shares), "")
    cells = style.heatmap(
        shares.round(5), names, names, name="Confusions", text=numbers, texttemplate="%{text}", **look
    )
    ends = [-0.5, len(names) - 0.5]
    some = "Class" if len(names) == len(channel.classes) else f"The {len(names)} most confused classes"
    x = style.name_axis("Taken for (% of the class)", range=ends, showline=False, dtick=1, ticks="")
    y = style.name_axis(some, range=ends[::-1], showline=False, dtick=1, ticks="")
    return style.figure([cells], x, y, table=table, showlegend=False)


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
