"""The directions that carry the classes, and what it costs to keep few of them."""

from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go

from boundlib.companions.separability import Separability
from boundlib.plots import style
from boundlib.plots.style import Columns, Figure, Json

_ROOTS_SHOWN = 20


def kept_features_figure(errors: pd.Series, marks: Iterable[Json]) -> Figure:
    """Held-out error against the number of discriminant features."""
    held_out = style.line(errors.index, errors, "Linear rule, held out", "classifier", mode="lines+markers")
    across = style.axis("Discriminant features kept", dtick=1 if errors.index[-1] <= 12 else None)
    return style.figure([held_out, *marks], across, style.error_axis(1.05 * errors.max()))


def spectrum_figure(found: Separability) -> Figure:
    roots = found.spectrum[: min(found.directions.shape[1], _ROOTS_SHOWN)]
    bars = style.bars(range(1, len(roots) + 1), roots, "Root", "information")
    across = style.name_axis("Discriminant feature", range=[-0.5, max(len(roots), 4) - 0.5])
    return style.figure([bars], across, style.axis("Variance between ÷ within classes"))


def spectrum(found: Separability) -> go.Figure:
    """Draw how far each discriminant feature sets the classes apart.

    Parameters
    ----------
    found : Separability
        From `separability` or `Study.separability`.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each of the first 20 features: its variance between classes over that within them.

    Examples
    --------
    >>> import boundlib as bl
    >>> iris = bl.example("iris")
    >>> bl.plots.spectrum(bl.separability(iris.sources["petal"], iris.labels)).data[0].x
    ('1', '2')
    """
    return spectrum_figure(found).editable()


def criteria_table(found: Separability) -> Columns:
    values = {
        "Trace": found.trace,
        "Determinant ratio": found.determinant_ratio,
        "Evenness (at most 1)": found.evenness,
        "Evenness if one feature carried everything": found.evenness_limits[0],
    }
    return {"Criterion": list(values), "Value": [float(f"{value:.4g}") for value in values.values()]}
