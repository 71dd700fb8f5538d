"""Tables as CSV that a spreadsheet reads as data, never as formulas."""

import csv
import io
from numbers import Real

from boundlib.plots.scales import Cell
from boundlib.plots.style import Table
from boundlib.plots.view import columns_of


def _safe(value: object) -> object:
    if value is None or isinstance(value, Real):
        return value if value == value else None
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def to_csv(table: Table) -> str:
    """Numbers are written in full, and an interval takes two more columns.

    Text that starts like a formula gets an apostrophe before it.
    """
    columns: list[list] = []
    for heading, cells in columns_of(table):
        columns.append([heading, *(each.value if isinstance(each, Cell) else each for each in cells)])
        if any(isinstance(each, Cell) and each.low is not None for each in cells):
            columns += [[f"{heading} {end}", *(getattr(each, end, None) for each in cells)] for end in ("low", "high")]
    text = io.StringIO()
    csv.writer(text).writerows(map(_safe, row) for row in zip(*columns, strict=True))
    return text.getvalue()
