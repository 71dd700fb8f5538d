"""CSV, TSV and their kin, in whatever encoding and dialect they were saved."""

import codecs
import csv
import io
import re
import warnings
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import chardet
import pandas as pd

from boundlib.data import limits
from boundlib.data.cells import is_gap
from boundlib.data.headers import Layout, filled, find_layout
from boundlib.data.numbers import decimal_mark
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1258)), "cp932", "gb18030"]
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_MARKER = re.compile(r"sep=.|```\w*")  # Excel's hint, and the fence of a table copied from a chat
_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 20_000


@dataclass(frozen=True)
class Reading:
    """What to say about a file where the reader's own judgement fails. None leaves it to the reader."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"there is no encoding {self.encoding!r}; try 'utf-8', 'cp1252' or 'cp1251'") from None
        if self.separator is not None and len(self.separator) != 1:
            raise InputError(f"the separator must be one character, not {self.separator!r}")


def read_delimited(name: str, data: bytes, reading: Reading) -> Table:
    """Judge the dialect and the layout from the first lines, then let pandas parse the rest."""
    lines = max(data.count(b"\n"), data.count(b"\r"))
    limits.ROWS.check(lines - 1, "it")
    known = _UNICODE + _CODE_PAGES
    encoding = reading.encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    if encoding is None:
        raise InputError("it is not text, nor any other format that can be read; save it as CSV, Excel or Parquet")
    text = io.TextIOWrapper(io.BytesIO(data), encoding)
    dialect = _dialect(text, reading.separator)
    rows, ends = _sample(text, dialect)
    layout = find_layout(rows, reading.header)
    body = rows[layout.start :]
    width = max(layout.width, len(layout.names or ()))
    limits.check_shape(lines - 1, width, "it")
    columns = list(zip_longest(*body, fillvalue=""))
    decimal = reading.decimal or decimal_mark(columns[:200], dialect["delimiter"])
    names = _names(layout, columns)
    text.seek(0)
    for _ in range(ends[layout.start]):
        text.readline()
    cells = _parse(text, dialect, decimal, columns[:width], width, ends[layout.start])
    notes = list(layout.notes)
    if reading.encoding is None and encoding.lower() not in _UNICODE:
        notes.append(f"The text was read as {encoding}. If names look wrong, give the option 'encoding'.")
    return tidy(name, cells, names, notes, decimal)


def _dialect(text: io.TextIOWrapper, separator: str | None) -> dict[str, Any]:
    """The dialect of the later lines of a sample, where no title can mislead. Spaces separate if nothing else does."""
    lines = [line for line in text.read(200_000).split("\n")[:300] if line.strip()]
    if not lines:
        raise InputError("it is empty")
    if hint := re.fullmatch(r'\ufeff?"?sep=(.)"?', lines[0]):
        separator = separator or hint[1]
    skip = max(len(lines) // 3, len(lines) - 40)
    while "".join(lines[:skip]).count('"') % 2 and skip < len(lines) - 1:  # do not start inside a quoted cell
        skip += 1
    lines = [line[:1000] for line in lines[skip:]]
    common = [mark for mark in _SEPARATORS if sum(mark in line.strip(" ") for line in lines) > len(lines) / 3]
    marks = [separator] if separator else [mark for mark in common if mark != " "]
    if len(marks) > 1 and not re.search(r"(?<!\d),|,(?!\d)", "\n".join(lines)):
        marks = [mark for mark in marks if mark != ","]  # commas that only ever stand between digits are decimal
    if len(marks) > 1 or "'" in "".join(lines) or "\\" in "".join(lines):
        import clevercsv  # slow to import, and most files leave no doubt

        found = clevercsv.Detector().detect("\n".join(lines), delimiters=marks or [","])
        if len(marks) > 1 and not (found and found.delimiter):
            options = " or by ".join(_SEPARATORS[mark] for mark in marks)
            raise InputError(f"its columns could be separated by {options}; say which with the option 'separator'")
        if found and found.delimiter:
            escape = "\\" if found.escapechar == "\\" else None
            return {"delimiter": found.delimiter, "quotechar": found.quotechar or '"', "escapechar": escape}
    widths = {len(re.findall(r'"[^"]*"|\S+', line)) for line in lines[1:-1]}
    spaced = " " in common and len(widths) <= 1 and re.search(r"\d\"? +\S| -?\d*\.\d", lines[len(lines) // 2])
    return {"delimiter": marks[0] if marks else " " if spaced else ",", "quotechar": '"', "escapechar": None}


def _sample(text: io.TextIOWrapper, dialect: dict[str, Any]) -> tuple[list[list[str]], list[int]]:
    """The first rows that are not blank, and the number of lines before each (and after the last)."""
    text.seek(0)

    def lines() -> Any:
        for line in text:
            limits.COLUMNS.check(line.count(dialect["delimiter"]) / 20, "it")  # before it is split
            yield line.replace("\0", "").strip(" \n") + "\n"

    reader = csv.reader(lines(), skipinitialspace=True, **dialect)
    rows: list[list[str]] = []
    ends = [0]
    for row in reader:
        limits.COLUMNS.check(len(row), "it")
        if filled(row) and not _MARKER.fullmatch(dialect["delimiter"].join(row)):
            rows.append(row)
            ends.append(0)
        ends[-1] = reader.line_num
        if len(rows) >= max(12, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(row)))):
            break
    if not rows:
        raise InputError("it is empty")
    return rows, ends


def _names(layout: Layout, columns: list[tuple[str, ...]]) -> list[str] | None:
    """A heading for each column. A header that is one short leaves out the row names, as R does, or an empty end."""
    names, width = layout.names, layout.width
    if names is None or len(names) >= width:
        return names
    if not any(filled(column) for column in columns[len(names) :]):
        return names + [""] * (width - len(names))
    if len(names) == width - 1 and len(set(columns[0])) == len(columns[0]):
        return ["", *names]
    raise InputError(
        f"its header has {len(names)} columns but its rows have {width}; "
        "if commas are both its separator and its decimal mark, save it with semicolons"
    )


def _may_be_codes(cells: tuple[str, ...], decimal: str) -> bool:
    """True for fractions that could be names, as sections 1.1 and 1.10 are: they repeat, or differ only by zeros."""
    fractions = {cell for cell in cells if decimal in cell.rstrip("0")[:-1]}
    return 0 < len(fractions) <= len(cells) / 30 or len({cell.rstrip("0") for cell in fractions}) < len(fractions)


def _parse(
    text: io.TextIOWrapper, dialect: dict[str, Any], decimal: str, columns: list[Any], width: int, skipped: int
) -> pd.DataFrame:
    """Columns that start as plain numbers are parsed as numbers; the others, and codes such as 007, stay as written."""
    plain = re.compile(rf"(?!0\d)[-+]?\d*[{decimal}]?\d*([eE][-+]?\d+)?")
    wordy = [not all(plain.fullmatch(cell) or is_gap(cell) for cell in column) for column in columns]
    if width <= 200:
        wordy = [words or _may_be_codes(column, decimal) for words, column in zip(wordy, columns, strict=True)]
    options = dialect | {"delimiter": r"\s+"} if dialect["delimiter"] == " " else dialect
    gaps = ["", "?", "NA", "NaN", "nan"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # words further down are read cell by cell
        warnings.simplefilter("error", pd.errors.ParserWarning)  # a first row that is too long
        try:
            return pd.read_csv(
                text,
                names=range(width),
                index_col=False,
                dtype={at: object for at, words in enumerate(wordy) if words},
                na_values={at: [""] if words else gaps for at, words in enumerate(wordy)} if any(wordy) else gaps,
                keep_default_na=False,
                skipinitialspace=True,
                decimal=decimal,
                **options,
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            if "EOF inside string" in str(error):
                raise InputError("a quotation mark is opened and never closed; close it or remove it") from None
            line = re.search(r"line (\d+)", str(error))
            raise InputError(
                f"line {skipped + (int(line[1]) if line else 1):,} has more than the {width} columns of the others; "
                "put quotation marks round any cell that holds the separator"
            ) from None
