"""What a section shows for one choice of settings, and its text and tables as HTML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup, escape
from plotly.basedatatypes import BaseFigure

from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots.style import Columns, Concept, Figure, Table, style

ROWS_SHOWN = 50
_FIGURE = re.compile(r"(?<![\d.,])(?:[\d.]+(?:\s%)? \()?[\d.]+(?:–[\d.]+(?:\s%)?\)?|\s%)")
"""'13.1 %', '11.2–15.6' or '13.1 % (11.2–15.6 %)'."""


class Block(NamedTuple):
    """One of a view's parts, ready for a page: a figure as JSON, a text or table as HTML, or a widget."""

    heading: str
    figure: Figure | None = None
    html: Markup | None = None
    table: Table | None = None
    """What it saves as CSV."""
    widget: Any = None


@dataclass(frozen=True)
class View:
    """An answer with its evidence. Every text is shown as text, unless made by `prose`.

    Parameters
    ----------
    answer : str
        A sentence or two. Blank lines part paragraphs.
    figures : dict
        Plotly figures or ipywidgets, by heading.
    tables : dict
        DataFrames or dicts of columns, by heading.
    details : dict
        Texts, tables and figures that are folded away until asked for.
    notes : sequence of str
        Remarks to show under the figures.
    code : str
        The few lines of Python that reproduce the view.

    Examples
    --------
    >>> import boundlib as bl
    >>> from boundlib.plots.view import View
    >>> view = View("A noisy coin.", {"Its curve": bl.plots.curve(bl.symmetric(2, 0.1))})
    >>> view.figure("Its curve").layout.xaxis.title.text
    'Error (%)'
    """

    answer: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    details: Mapping[str, str | Table | go.Figure] = field(default_factory=dict)
    notes: Sequence[str] = ()
    code: str = ""

    def figure(self, heading: str) -> go.Figure:
        """The figure under that heading, to edit."""
        parts = {**self.figures, **self.details}
        found = {title: each for title, each in parts.items() if isinstance(each, Figure | go.Figure)}
        if heading not in found:
            raise InputError(f"there is no figure headed {heading!r}; choose among {quoted(found)}")
        chosen = found[heading]
        return chosen.editable() if isinstance(chosen, Figure) else chosen

    def blocks(self, part: str, rows: int = ROWS_SHOWN) -> list[Block]:
        """The "figures", "tables" or "details", with so many `rows` of each table on show."""
        return [_block(heading, content, rows) for heading, content in getattr(self, part).items()]

    def __repr__(self) -> str:
        return escape(self.answer).striptags()

    def _ipython_display_(self) -> None:
        from IPython.display import HTML, display

        display(HTML(paragraphs_html(self.answer)))
        for heading, table in self.tables.items():
            display(HTML(Markup("<h4>{}</h4>{}").format(heading, table_html(table))))
        for heading, figure in self.figures.items():
            display(HTML(Markup("<h4>{}</h4>").format(heading)), figure)
        if self.notes:
            display(HTML(notes_html(self.notes)))


def _block(heading: str, content: Any, rows: int) -> Block:
    if isinstance(content, BaseFigure):
        content = Figure.of(content)
    if isinstance(content, Figure):
        return Block(heading, content, table=content.table or _points(content) or None)
    if isinstance(content, str):
        return Block(heading, html=paragraphs_html(content))
    if isinstance(content, pd.DataFrame | Mapping):
        return Block(heading, html=table_html(content, rows), table=content)
    return Block(heading, widget=content)


def _points(figure: Figure) -> Columns:
    """A row for each point of a figure that brings no table: one that is drawn from bare numbers."""
    rows: list[tuple] = []
    for trace in figure["data"]:
        if trace.get("hoverinfo") != "skip" and {"x", "y"} <= trace.keys():
            points: Iterable[tuple] = zip(trace["x"], trace["y"], strict=False)
            if "z" in trace:
                points = (
                    (x, y, z)
                    for y, zs in zip(trace["y"], trace["z"], strict=False)
                    for x, z in zip(trace["x"], zs, strict=False)
                )
            rows += [(trace.get("name", ""), *point) for point in points]
    titles = (figure["layout"].get(f"{axis}axis", {}).get("title", {}).get("text", "") for axis in "xy")
    headings = [f"{axis}: {title}".rstrip(": ") for axis, title in zip("xy", titles, strict=True)]
    headings = ["series", *(each.replace("(%)", "(share of 1)") for each in headings), "value"]
    return {
        unescape(heading): [unescape(cell) if isinstance(cell, str) else cell for cell in column]
        for heading, column in zip(headings, zip_longest(*rows), strict=False)
    }


def prose(template: str, *values: object, **named: object) -> Markup:
    """Our own HTML `template`, with the values escaped into its braces. Never put users' text in the template."""
    return Markup(template).format(*values, **named)


def strong(text: object, concept: Concept | None = None) -> Markup:
    """Bold text for `prose`, coloured like a concept's marks if one is named."""
    if concept is None:
        return prose("<b>{}</b>", str(text))
    return prose('<b style="color:{}">{}</b>', style(concept).colour, text)


def columns_of(table: Table) -> list[tuple[Any, Any]]:
    """A table's headings, each with its column."""
    if isinstance(table, pd.DataFrame) and (any(table.index.names) or table.index.dtype.kind not in "iu"):
        table = table.rename_axis([name or "" for name in table.index.names]).reset_index(allow_duplicates=True)
    return list(table.items())


def _tagged(tag: str, texts: Iterable[str]) -> str:
    """Each text escaped, in an element of its own. No line ends inside a percentage or an interval."""
    return "".join(f"<{tag}>{_FIGURE.sub(_unbroken, str(escape(text)))}</{tag}>" for text in texts)


def _unbroken(figure: re.Match) -> str:
    return f'<span style="white-space:nowrap">{figure[0]}</span>'


def cell_text(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:,.0f}" if abs(float(value)) >= 1e4 else f"{value:z.4g}"
    return "–" if value is None else str(value)


def table_html(table: Table, rows: int = ROWS_SHOWN) -> Markup:
    """The first `rows` rows of a table, with a line that counts the rest."""
    columns = columns_of(table)
    count = len(columns[0][1]) if columns else 0
    head = _tagged("th", (str(heading) for heading, _ in columns))
    shown = islice(zip(*(column for _, column in columns), strict=True), rows)
    body = "".join(f"<tr>{_tagged('td', map(cell_text, row))}</tr>" for row in shown)
    html = Markup(f'<table class="bl-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')
    return html + (prose('<p class="bl-more">The first {} of {:,} rows.</p>', rows, count) if count > rows else "")


def paragraphs_html(text: str) -> Markup:
    """Text as paragraphs, parted at blank lines."""
    return Markup(_tagged("p", escape(text).split("\n\n")))


def notes_html(notes: Sequence[str]) -> Markup:
    return Markup(f'<ul class="bl-notes">{_tagged("li", notes)}</ul>' if notes else "")
