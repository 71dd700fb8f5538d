"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from boundlib.data import limits
from boundlib.data.delimited import Reading
from boundlib.data.headers import filled, find_layout
from boundlib.data.labels import as_name, quoted
from boundlib.data.numbers import decimal_mark
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SAMPLE = 300


def from_workbook(name: str, data: bytes, reading: Reading, archive: zipfile.ZipFile | None = None) -> Table:
    """The sheet that `reading` names, or else the largest that is not hidden."""
    ods = archive is not None and "content.xml" in archive.namelist()
    if archive:
        _check_sheets(archive)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if reading.sheet not in (None, *book.sheet_names):
        raise InputError(f"it has no sheet {reading.sheet!r}; choose among {quoted(book.sheet_names)}")
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    titles = [reading.sheet] if reading.sheet else shown or book.sheet_names
    sheets = (book.get_sheet_by_name(title, load_merged_cells=not ods) for title in titles)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    grid = np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2)
    for (top, left), (bottom, right) in (
        _merged_in_ods(archive, sheet.name) if archive and ods else sheet.merged_cell_ranges
    ):
        if left == right < grid.shape[1] and top < len(grid):
            grid[top : bottom + 1, left] = grid[top, left]
    rows = [row for row in grid if filled(row[:1]) or filled(row)]
    layout = find_layout([[as_name(cell) for cell in row] for row in rows[:_SAMPLE]], reading.header)
    notes = list(layout.notes)
    if reading.sheet is None and (others := [title for title in book.sheet_names if title != sheet.name]):
        notes.append(f"Read the largest visible sheet, {sheet.name!r}, and not {quoted(others)}.")
    cells = pd.DataFrame(rows[layout.start :], dtype=object)
    decimal = reading.decimal or decimal_mark(cells.rename(columns=dict(enumerate(layout.names or ()))))
    cells = cells.mask(cells == "").infer_objects()
    whole = [
        at
        for at, column in cells.items()
        if column.dtype.kind == "f" and (column % 1 == 0).all() and column.abs().max() < 2**53
    ]
    return tidy(name, cells.astype(dict.fromkeys(whole, int)), layout.names, notes, decimal)


def _check_sheets(archive: zipfile.ZipFile) -> None:
    """A sheet is read as one rectangle, so a stray cell far away counts. Its corner is stated at the top."""
    for path in (path for path in archive.namelist() if path.startswith("xl/worksheets/")):
        if corner := re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(path).read(4096)):
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
            limits.SHEET_CELLS.check(columns * int(corner[2]), f"the range to {(corner[1] + corner[2]).decode()}")


def _merged_in_ods(archive: zipfile.ZipFile, title: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The corners of each merged range, which no reader of OpenDocument reports."""
    sheets = ElementTree.parse(archive.open("content.xml")).iter(f"{_ODS}table")
    top = 0
    for row in next(sheet for sheet in sheets if sheet.get(f"{_ODS}name") == title).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if _number(cell, "rows-spanned") > 1:
                yield (
                    (top, left),
                    (top + _number(cell, "rows-spanned") - 1, left + _number(cell, "columns-spanned") - 1),
                )
            left += _number(cell, "columns-repeated")
        top += _number(row, "rows-repeated")


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_ODS}number-{of}", 1))
