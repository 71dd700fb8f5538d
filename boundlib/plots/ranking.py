"""The best reachable ROC curve, and classifiers' own against it."""

from collections.abc import Iterable, Mapping
from typing import Any

import plotly.graph_objects as go

from boundlib.estimator.estimate import Estimate
from boundlib.plots import style
from boundlib.plots.names import short
from boundlib.plots.scales import SHARE
from boundlib.plots.style import Figure
from boundlib.study.ranking import Ranking
from boundlib.study.roc import Roc
from boundlib.study.study import Study


def roc_figure(best: Roc, rankings: Mapping[str, Ranking]) -> Figure:
    """A filled mark is where a classifier decides now, and an open one where it should."""
    x = best.false_alarms
    traces = [
        style.band(x, best.low, best.high, "exact", name="The best curve's band"),
        style.line([0, 1], [0, 1], "Guessing", "guide", showlegend=False, hoverinfo="skip"),
        style.line(x, best.recall, f"Best reachable, AUC {best.auc.value:.3f}", "exact", cliponaxis=False),
    ]
    table = SHARE.column("False alarms", x) | SHARE.column(
        "Best recall", map(Estimate, best.recall, best.low, best.high)
    )
    for place, (name, own) in enumerate(rankings.items(), 1):
        traces.append(style.line(x, own.recall, f"{short(name)}, AUC {own.auc.value:.3f}", place))
        ring = {"symbol": "circle-open", "size": 13, "color": style.style(place).colour, "line": {"width": 2}}
        marks = {"Its threshold": (own.point, {}), "The threshold to use": (own.best_point, {"marker": ring})}
        for title, ((alarms, recall), look) in marks.items():
            traces.append(
                style.points([alarms], [recall], title, place, cliponaxis=False, showlegend=place == 1) | look
            )
        table |= SHARE.column(f"Recall of {name}", own.recall)
    corner = {"x": 1, "y": 0.02, "xanchor": "right", "yanchor": "bottom", "bgcolor": "#fffc"}
    up = style.error_axis(1, f"Recall of {short(best.positive)}")
    return style.figure(
        traces, style.error_axis(1, "False alarms"), up, height=400, table=table, showlegend=True, legend=corner
    )


def roc(
    study: Study,
    classifiers: Mapping[str, Any] | None = None,
    *,
    sources: Iterable[str] | str = (),
    positive: object = None,
) -> go.Figure:
    """Draw the best ROC curve that the data allows, with its band, and your classifiers' curves against it.

    Parameters
    ----------
    study : Study
        Of two classes.
    classifiers : dict, optional
        Estimators or held-out scores, by name. Each has a mark at its own threshold, and a ring at the one to use.
    sources : str or list of str
        None means all together.
    positive : optional
        The class whose recall is drawn, as for `Study.roc`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import boundlib as bl
    >>> iris = bl.example("iris")
    >>> study = bl.analyze(iris.sources["sepal"], iris.labels == "virginica")
    >>> bl.plots.roc(study).layout.xaxis.title.text
    'False alarms (%)'
    """
    if not isinstance(classifiers, Mapping | None):
        classifiers = {"Your classifier": classifiers}
    names = (sources,) if isinstance(sources, str) else tuple(sources)
    own = {name: study.ranking(each, sources=names, positive=positive) for name, each in (classifiers or {}).items()}
    return roc_figure(study.roc(*names, positive=positive), own).editable()
