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
    clouds = [
        style.points(*rows[codes == at].T.round(3), name, at, size, opacity=0.8, hoverinfo="name")
        for at, name in enumerate(names)
    ]
    x, y = (style.axis(title, (-reach, reach), showgrid=False) for title in titles)
    return style.figure([*under, *clouds, *over], x, y, showlegend=True)
