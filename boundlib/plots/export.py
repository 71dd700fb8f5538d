"""Tables and curves as CSV that a spreadsheet reads as data, never as formulas."""

import csv
import html
import io
from numbers import Real

from boundlib.plots.style import Figure, Json
from boundlib.plots.view import Table, columns_of


def _safe(value: object) -> object:
    if value is None or isinstance(value, Real):
        return value if value == value else None
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def measured_traces(figure: Figure) -> list[Json]:
    """Those that hold numbers, as opposed to labels and shading."""
    return [trace for trace in figure["data"] if trace.get("hoverinfo") != "skip" and "x" in trace and "y" in trace]


def figure_table(figure: Figure) -> dict[str, list]:
    """The numbers behind a figure's curves, points, bars and heat maps: a row for each point."""
    rows: list[tuple] = []
    for trace in measured_traces(figure):
        name, xs, ys = trace.get("name", ""), trace["x"], trace["y"]
        if "z" in trace:
            rows += [
                (name, x, y, z) for y, zs in zip(ys, trace["z"], strict=False) for x, z in zip(xs, zs, strict=False)
            ]
        else:
            rows += [(name, x, y, None) for x, y in zip(xs, ys, strict=False)]
    # An axis marked in per cent holds shares of one.
    x_title, y_title = (
        figure["layout"].get(axis, {}).get("title", {}).get("text", "").replace("(%)", "(share of 1)")
        for axis in ("xaxis", "yaxis")
    )
    headings = ["series", f"x: {x_title}".rstrip(": "), f"y: {y_title}".rstrip(": ")]
    headings += ["value"] if any(row[3] is not None for row in rows) else []
    return {
        html.unescape(heading): [html.unescape(row[at]) if isinstance(row[at], str) else row[at] for row in rows]
        for at, heading in enumerate(headings)
    }


def to_csv(content: Table | Figure) -> str:
    """A table, or the numbers behind a figure, as CSV. Text that starts like a formula gets an apostrophe before it."""
    columns = columns_of(figure_table(content) if isinstance(content, Figure) else content)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_safe(heading) for heading, _ in columns)
    writer.writerows(map(_safe, row) for row in zip(*(column for _, column in columns), strict=True))
    return text.getvalue()
