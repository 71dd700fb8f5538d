"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from boundlib.data import limits
from boundlib.data.delimited import Reading
from boundlib.data.headers import find_layout
from boundlib.data.labels import as_name, quoted
from boundlib.data.numbers import decimal_mark
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_sheets(archive: zipfile.ZipFile) -> None:
    """A sheet is read as one rectangle, so a stray cell far away counts. Its corner is stated at the top."""
    for path in archive.namelist():
        if corner := path.startswith("xl/worksheets/") and re.search(
            rb'dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(path).read(4096)
        ):
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
            limits.SHEET_CELLS.check(columns * int(corner[2]), f"the range to {(corner[1] + corner[2]).decode()}")


def from_workbook(name: str, data: bytes, reading: Reading) -> Table:
    """The sheet that `reading` names, or else the largest."""
    from python_calamine import CalamineError

    try:
        book = pd.ExcelFile(io.BytesIO(data), engine="calamine")
        titles = [str(title) for title in book.sheet_names]
        if reading.sheet not in (None, *titles):
            raise InputError(f"it has no sheet {reading.sheet!r}; choose among {quoted(titles)}")
        wanted = [reading.sheet] if reading.sheet else titles
        sheets = pd.read_excel(book, wanted, header=None, dtype=object, na_filter=False)
        largest = max(sheets, key=lambda title: sheets[title].size)
        grid = _unmerged(sheets[largest].to_numpy(copy=True), book, largest, data)
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(f"it is damaged, or locked with a password ({error}); save it again") from error
    rows = [row for row in grid if any(str(cell).strip() for cell in row)]
    if not rows:
        raise InputError("it is empty")
    layout = find_layout([[as_name(cell) for cell in row] for row in rows[:300]], reading.header)
    notes = list(layout.notes)
    if others := [title for title, sheet in sheets.items() if title != largest and sheet.size]:
        notes.append(f"Read the largest sheet, {largest!r}, and not {quoted(others)}; the option 'sheet' chooses.")
    cells = pd.DataFrame(rows[layout.start :], dtype=object)
    decimal = reading.decimal or decimal_mark(cells.iloc[:300, :200].to_numpy().T, "\t")
    return tidy(name, cells.mask(cells == "").infer_objects(), layout.names, notes, decimal)


def _unmerged(cells: np.ndarray, book: pd.ExcelFile, title: str, data: bytes) -> np.ndarray:
    """A cell that is merged down a column holds for each of its rows."""
    from python_calamine import MergedCellsNotSupported

    if (cells[len(cells) // 2 :] == "").any():  # finding the merged cells reads the sheet again
        try:
            merged = book.book.get_sheet_by_name(title, load_merged_cells=True).merged_cell_ranges
        except MergedCellsNotSupported:
            merged = _merged_in_ods(data, title)
        for (top, left), (bottom, right) in merged:
            if left == right < cells.shape[1] and top < len(cells):
                cells[top : bottom + 1, left] = cells[top, left]
    return cells


def _merged_in_ods(data: bytes, title: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The corners of each merged range, which calamine does not read from OpenDocument."""
    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    if not re.search(rb"number-rows-spanned=.(?!1\D)", content):
        return

    def number(element: ElementTree.Element, of: str) -> int:
        return int(element.get(f"{_ODS}number-{of}", 1))

    sheet, top = None, 0
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_ODS}table":
            sheet, top = element.get(f"{_ODS}name"), 0
        elif event == "end" and element.tag == f"{_ODS}table-row":
            left = 0
            for cell in element if sheet == title else ():
                if (rows := number(cell, "rows-spanned")) > 1:
                    yield (top, left), (top + rows - 1, left + number(cell, "columns-spanned") - 1)
                left += number(cell, "columns-repeated")
            top += number(element, "rows-repeated")
            element.clear()
