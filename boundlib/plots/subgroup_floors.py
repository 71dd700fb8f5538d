"""The floor in each part of the data."""

import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from boundlib.errors import InputError
from boundlib.plots import marks, style
from boundlib.plots.scales import Scale, estimates
from boundlib.plots.sources import floor_marks
from boundlib.plots.style import Columns, Figure
from boundlib.study.study import Study

_MOST_ROWS = 12


def subgroups_table(study: Study, found: pd.DataFrame) -> Columns:
    """The table of `Study.floors_by`."""
    scale = Scale.of(study)
    large = found[~found["too small"]]
    small = [None] * found["too small"].sum()
    table = {"Subgroup": list(found.index), "Rows": list(found["rows"])}
    table |= scale.column("Floor", [*estimates(large, "floor"), *small])
    if "excess" in found:
        table |= scale.column(f"The classifier's {scale.noun}", found["error"])
        table |= scale.column("Its excess", [*estimates(large, "excess"), *small], gaps=True)
    if small:
        table["Remark"] = ["too small to tell" if each else "" for each in found["too small"]]
    return table


def subgroups_figure(study: Study, found: pd.DataFrame) -> Figure | None:
    """The highest floors among the subgroups that are large enough, if any is."""
    shown = found[~found["too small"]].head(_MOST_ROWS)
    if shown.empty:
        return None
    scale = Scale.of(study)
    traces = floor_marks(estimates(shown, "floor"), ["exact"] * len(shown))
    if "error" in shown:
        traces.append(style.points(shown["error"], [], "The classifier", "classifier", cliponaxis=False))
    values = [f"{scale.text(row.floor)} · {row.rows:,} rows" for row in shown.itertuples()]
    right = 1.05 * shown.filter(["floor high", "error"]).to_numpy().max()
    across = scale.axis(right, "Floor, with its 95 % interval")
    return marks.rows_figure(traces, shown.index, values, across, table=subgroups_table(study, found), showlegend=True)


def subgroups(study: Study, values: str | ArrayLike, *names: str, classifier: object = None) -> go.Figure:
    """Draw the floor of each subgroup, with its 95 % interval, the highest first.

    Parameters
    ----------
    study : Study
    values : str or array-like
        A column's name, or each row's subgroup, as for `Study.floors_by`.
    *names : str
        The sources. None means all together.
    classifier : optional
        Whatever `Study.redundancy` takes. Its error in each subgroup is marked too.

    Returns
    -------
    plotly.graph_objects.Figure
        The 12 highest floors. Subgroups that are too small are left out.

    Examples
    --------
    >>> import boundlib as bl
    >>> study = bl.analyze(bl.example("iris"))
    >>> bl.plots.subgroups(study, ["setosa"] * 50 + ["the others"] * 100).data[1].y
    ('the others', 'setosa')
    """
    found = subgroups_figure(study, study.floors_by(values, *names, classifier=classifier))
    if found is None:
        raise InputError("every subgroup is too small for a floor of its own; merge them into a few")
    return found.editable()
