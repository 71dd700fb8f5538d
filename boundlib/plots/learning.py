"""The learning curve: the error measured at three sizes, carried on towards the floor."""

import numpy as np

from boundlib.plots import marks, style
from boundlib.plots.style import Figure, percent
from boundlib.study.study import Study
from boundlib.study.subsets import Names


def learning_figure(study: Study, names: Names, original: Study, truth: float | None = None) -> Figure | None:
    """`study` is the `original`, or a degraded copy of it, which is drawn on the original's axes where it fits."""
    curve, frame = study.learning_curve(*names), original.learning_curve(*names)
    if curve is None or frame is None:
        return None
    floor, needed = study.floor(*names), study.verdict(*names).rows_needed
    left = max(min(frame.rows[0] / 12, curve.rows[0] / 1.2), 0.8)
    right = max(frame.rows[-1] * 12, 1.5 * (original.verdict(*names).rows_needed or 0))
    top = marks.ceiling(1.12 * max(*frame.error, *curve.error, floor.high, original.floor(*names).high))
    ahead = np.geomspace(curve.rows[-1], right, 24)
    measured = style.line(curve.rows, np.maximum(curve.error, 0), "Pooled model", "together", mode="lines+markers")
    carried = style.line(ahead, curve.projected(ahead), "If the trend holds", "together")
    # The lines meet at the floor, and often run together all the way, so a legend names them.
    traces = [
        style.band([left, right], floor.low, floor.high, "floor", 0.1),
        measured | {"marker": {"size": 8}, "cliponaxis": False},
        carried | {"line": carried["line"] | {"dash": "dash", "width": 1.6}},
        style.line([left, right], [floor.value] * 2, "Floor", "floor"),
        style.label(curve.rows[-1], curve.error[-1] + top / 50, f"{percent(curve.error[-1])} now", "together"),
    ]
    if truth is not None:
        traces.append(style.line([left, right], [truth] * 2, "True floor", "truth"))
    if needed and needed < right:
        traces.append(style.line([needed] * 2, [0, curve.projected(needed)], f"Need {needed:,} rows", "guide"))
    decades = [10**power for power in range(10) if left <= 10**power <= right]
    x = style.axis("Rows (log scale)", np.log10([left, right]).tolist(), type="log", tickvals=decades, tickformat=",d")
    return marks.legend_on_top(style.figure(traces, x, style.error_axis(top), height=marks.HEIGHT, showlegend=True))
