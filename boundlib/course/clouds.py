"""The scatter plot that several lessons share."""

from collections.abc import Iterable, Sequence

import numpy as np

from boundlib.plots import style
from boundlib.plots.style import Figure, Json


def cloud_figure(
    rows: np.ndarray,
    codes: np.ndarray,
    names: Sequence[object],
    reach: float,
    titles: tuple[str, str] = ("One measurement (deviations)", "Another (deviations)"),
    under: Iterable[Json] = (),
    over: Iterable[Json] = (),
) -> Figure:
    """Two columns, coloured by class, on axes from −`reach` to `reach`, between other traces."""
    size = 7 if len(rows) <= 200 else 5
    x, y = rows.round(3).T
    clouds = [
        style.points(x[codes == at], y[codes == at], name, at, size, opacity=0.8, hoverinfo="name")
        for at, name in enumerate(names)
    ]
    across, up = (style.axis(title, (-reach, reach), showgrid=False) for title in titles)
    return style.figure([*under, *clouds, *over], across, up, showlegend=True)
