"""How a study shows itself in a notebook: the verdict, a table and a figure."""

from typing import Any

from IPython.display import display

from boundlib.plots import marks, style
from boundlib.plots.floors import Floor, floors_table
from boundlib.plots.style import percent
from boundlib.plots.view import notes_html, prose, table_html
from boundlib.plots.wording import source_sets, ticks
from boundlib.study.study import Study

_WIDTH, _ROW, _LEFT, _RIGHT = 640, 26, 170, 560
_CSS = (
    ".bl-study{max-width:760px}.bl-study table{margin:8px 0}.bl-study table :is(th,td){text-align:left!important}"
    ".bl-study :is(th,td){padding:3px 20px 3px 4px}"
    ".bl-study svg{max-width:100%;height:auto}"
)


def show_study(study: Study) -> None:
    display(study_bundle(study), raw=True)


def study_bundle(study: Study, unit: str = "nats") -> dict[str, Any]:
    """Plain HTML with the figure inside it, as a front end shows only one kind of output, and needs no script."""
    page = prose(
        '<style>{}</style><div class="bl-study"><p><b>Study of {:,} rows in {:,} classes.</b> {}</p>{}{}{}</div>',
        _CSS,
        study.rows,
        len(study.classes),
        study.verdict().text,
        table_html(floors_table(study, unit), len(study.names) + 1),
        _figure([Floor.of(study, title, names) for title, names in source_sets(study).items()]),
        notes_html(study.notes),
    )
    return {"text/html": str(page), "text/plain": repr(study)}


def _figure(rows: list[Floor]) -> str:
    """Each floor with its interval, as SVG in the text colour of the notebook's theme."""
    top, bottom = marks.ceiling(max(row.floor.high for row in rows)), _ROW * len(rows) + 8

    def across(error: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * error / top, 1)

    def text(x: float, y: float, words: str, anchor: str) -> str:
        return prose('<text x="{}" y="{}" text-anchor="{}" fill="currentColor">{}</text>', x, y + 4, anchor, words)

    def line(ends: tuple[float, ...], colour: str, width: float) -> str:
        return prose('<path d="M{} {}L{} {}" stroke="{}" stroke-width="{}"/>', *ends, colour, width)

    parts = [text((_LEFT + _RIGHT) / 2, bottom + 32, "Floor, with its 95 % interval (%)", "middle")]
    for tick in (top * step / 5 for step in range(6)):
        parts.append(line((across(tick), 4, across(tick), bottom), "#8884", 1))
        parts.append(text(across(tick), bottom + 12, f"{100 * tick:.3g}", "middle"))
    for place, (row, name) in enumerate(zip(rows, ticks(row.title for row in rows), strict=True)):
        y, floor = 6 + _ROW * (place + 0.5), row.floor
        colour = "currentColor" if row.concept == "together" else style.style(row.concept).colour
        parts += [
            text(_LEFT - 12, y, name, "end"),
            line((across(floor.low), y, across(floor.high), y), colour, 2),
            prose('<circle cx="{}" cy="{}" r="5" fill="{}"/>', across(floor.value), y, colour),
            text(across(floor.high) + 9, y, percent(floor.value), "start"),
        ]
    frame = '<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-size="12.5" role="img">{2}</svg>'
    return prose(frame, _WIDTH, bottom + 44, prose("").join(parts))
