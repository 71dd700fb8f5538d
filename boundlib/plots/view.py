"""What a section shows for one choice of settings, and its text and tables as HTML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from boundlib.plots.style import Concept, Figure, style

Table = Any
"""A DataFrame, or a dict of columns. A DataFrame's index is shown if it has a name or holds text."""

ROWS_SHOWN = 50
_FIGURE = re.compile(r"(?<![\d.,])(?:[\d.]+(?:\s%)? \()?[\d.]+(?:–[\d.]+(?:\s%)?\)?|\s%)")
"""'13.1 %', '11.2–15.6' or '13.1 % (11.2–15.6 %)'."""


@dataclass(frozen=True)
class View:
    """An answer with its evidence. Keys are headings. Every text is shown as text, unless made by `prose`."""

    answer: str
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    details: Mapping[str, str | Table | Figure] = field(default_factory=dict)
    """Folded away until asked for."""
    notes: Sequence[str] = ()
    code: str = ""
    """The few lines of Python that reproduce the view."""

    def __repr__(self) -> str:
        return escape(self.answer).striptags()

    def _ipython_display_(self) -> None:
        from IPython.display import HTML, display

        display(HTML(paragraphs_html(self.answer)))
        for heading, figure in self.figures.items():
            display(HTML(Markup("<h4>{}</h4>").format(heading)), figure)
        for heading, table in self.tables.items():
            display(HTML(Markup("<h4>{}</h4>{}").format(heading, table_html(table))))
        if self.notes:
            display(HTML(notes_html(self.notes)))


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
    index = getattr(table, "index", None)
    if index is not None and (any(index.names) or index.dtype.kind not in "iu"):
        table = table.rename_axis([name or "" for name in index.names]).reset_index(allow_duplicates=True)
    return list(table.items())


def _tagged(tag: str, texts: Iterable[str]) -> str:
    """Each text escaped, in an element of its own. No line ends inside a percentage or an interval."""
    return "".join(f"<{tag}>{_FIGURE.sub(_unbroken, str(escape(text)))}</{tag}>" for text in texts)


def _unbroken(figure: re.Match) -> str:
    return f'<span style="white-space:nowrap">{figure[0]}</span>'


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:,.0f}" if abs(float(value)) >= 1e4 else f"{value:z.4g}"
    return "–" if value is None else str(value)


def table_html(table: Table, rows: int = ROWS_SHOWN) -> Markup:
    """The first `rows` rows of a table, with a line that counts the rest."""
    columns = columns_of(table)
    count = len(columns[0][1]) if columns else 0
    head = _tagged("th", (str(heading) for heading, _ in columns))
    shown = islice(zip(*(column for _, column in columns), strict=True), rows)
    body = "".join(f"<tr>{_tagged('td', map(_cell, row))}</tr>" for row in shown)
    html = Markup(f'<table class="bl-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')
    return html + (prose('<p class="bl-more">The first {} of {:,} rows.</p>', rows, count) if count > rows else "")


def paragraphs_html(text: str) -> Markup:
    """Text as paragraphs, parted at blank lines."""
    return Markup(_tagged("p", escape(text).split("\n\n")))


def notes_html(notes: Sequence[str]) -> Markup:
    return Markup(f'<ul class="bl-notes">{_tagged("li", notes)}</ul>' if notes else "")


def block_html(content: str | Table) -> Markup:
    """One of a view's tables or details, other than a figure."""
    return paragraphs_html(content) if isinstance(content, str) else table_html(content)
