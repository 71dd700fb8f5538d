"""CSV, TSV and their kin, in whatever encoding and dialect they were saved."""

import csv
import io
import re
import warnings
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import chardet
import clevercsv
import pandas as pd
import pyarrow.compute as pc

from boundlib.data import limits
from boundlib.data.cells import is_gap
from boundlib.data.headers import Layout, filled, find_layout
from boundlib.data.numbers import decimal_mark, read_number
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError, Option

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ASIAN_PAGES = ["cp874", "cp932", "gb18030", "cp949", "big5"]
_WINDOWS_PAGES = [f"cp{page}" for page in range(1250, 1258)]
_MARKER = re.compile(r"sep=.|```\w*|[|: ]*---[-|: ]*")  # Excel's hint, and the fence and rule of Markdown
_PREAMBLE = re.compile(
    r'\A([^"\n]*\n){0,10}[ ,;\t|]*\n(?=.*\n.*\n)|\A(#.*\n)+'
)  # titles down to an empty row, or comments
_WORD = re.compile(r"(?!true|false|inf|nan)[^\W\d]|\d+[-/:]\d|$", re.IGNORECASE)
_FIELD = re.compile(r'"[^"]*"|\S+')
_SAMPLE_ROWS = 300
_DIALECT_LINES = 50
_SAMPLE_CELLS = 20_000
_SAMPLE_BYTES = 50_000
_NARROW = 200  # columns; in a wider table, numbers are not suspected of being codes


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
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"there is no encoding {self.encoding!r}; try 'utf-8', 'cp1252' or 'cp1251'") from None
        if self.separator is not None and not re.fullmatch(r'[^"\r\n\0\x80-\U0010ffff]', self.separator):
            raise InputError(f"the separator must be one plain character, not {self.separator!r}")


def as_utf8(data: bytes, given: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8 with plain line ends, and a note if its code page was a guess."""
    known = UNICODE + _WINDOWS_PAGES + ASIAN_PAGES
    plain = data.isascii()
    sample = data[:_SAMPLE_BYTES] if plain else data
    encoding = given or chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    if encoding is None:
        raise InputError("it is not text, nor any other format that can be read; save it as CSV, Excel or Parquet")
    try:
        text = "" if plain and encoding == "ascii" else data.decode(encoding)
    except UnicodeError:
        raise InputError(f"it is not all {encoding}; save it as UTF-8, or give ", Option("encoding")) from None
    if encoding not in ("ascii", "utf-8") or text.startswith("\ufeff"):
        data = text.lstrip("\ufeff").encode()
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    data = data.replace(b"\0", b"") if b"\0" in data else data  # fixed-width exports pad with these
    guess = f"The text was read as {encoding}. If names look wrong, give its encoding."
    return data, [] if given or encoding.lower() in UNICODE else [guess]


def read_delimited(name: str, data: bytes, reading: Reading) -> Table:
    """Judge the dialect and the layout from the first lines of UTF-8, then let pandas parse the rest."""
    lines = data.count(b"\n")
    limits.ROWS.check(lines - 1, "it")
    dialect = _dialect(data, reading.separator)
    rows, offsets = _sample(data, dialect)
    layout = find_layout(rows, reading.header)
    width = max(layout.width, len(layout.names or ()))
    limits.check_shape(lines - 1, width, "it")
    columns = list(zip_longest(*rows[layout.start :], fillvalue=""))
    names = _names(layout, columns)
    sample = pd.DataFrame(dict(zip(names or range(1, width + 1), columns[:_NARROW], strict=False)), dtype=object)
    decimal = reading.decimal or decimal_mark(sample, dialect["delimiter"])
    cells = _parse(data, offsets[layout.start], dialect, decimal, columns[:width], width)
    return tidy(name, cells, names, layout.notes, decimal)


def _dialect(data: bytes, separator: str | None) -> dict[str, Any]:
    """The detector chooses among the marks that are common. With none, spaces part numbers from their neighbours."""
    lines = _PREAMBLE.sub("", data[:_SAMPLE_BYTES].decode(errors="ignore").strip("\n")).split("\n")[:_DIALECT_LINES]
    sample = "\n".join(lines[:-1] or lines)  # the last line may be cut short
    fields = [_FIELD.findall(line) for line in lines[len(lines) // 2 : -1] or lines if line.strip()]
    spaced = len(set(map(len, fields))) == 1 and len(fields[0]) > 1 and any(map(read_number, fields[0]))
    marks = separator or [
        mark for mark in ",;\t|" if sample.count(mark) > len(lines) / 3 or ('"' in sample and not spaced)
    ]
    found = clevercsv.Detector().detect(sample, delimiters=marks or ",")
    if found is None and len(marks) > 1:
        raise InputError("it is not clear what parts its columns; say so with ", Option("separator"))
    delimiter = ((found and found.delimiter) or marks[0]) if marks else " " if spaced else ","
    apostrophes = '"' not in sample and re.search(
        rf"(?m)(^|{re.escape(delimiter)})'.*'($|{re.escape(delimiter)})", sample
    )
    return {
        "delimiter": delimiter,
        "quotechar": "'" if apostrophes and found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
        "quoting": csv.QUOTE_NONE if _has_stray_quotes(data, delimiter) else csv.QUOTE_MINIMAL,
        "skipinitialspace": delimiter == " " or delimiter + " " in sample,
    }


def _has_stray_quotes(data: bytes, delimiter: str) -> bool:
    """True where a quotation mark would swallow lines that are whole rows. Only between tabs is that usual."""
    pattern = rf'(?m)^([^\n]*\x{{{ord(delimiter):x}}})?"([^"\n]|"")*$'
    last = data.rfind(b'"')  # often only the header is quoted
    start = pc.find_substring_regex(data[: data.find(b"\n", last) + 1 or None], pattern).as_py() if last >= 0 else -1
    counts = {line.count(delimiter.encode()) for line in data[start:].split(b"\n") if line} if start >= 0 else set()
    stray = len(counts) == 1 and counts != {0}
    if stray and delimiter != "\t":
        line = data.count(b"\n", 0, start) + 1
        raise InputError(f"a quotation mark is opened in line {line:,} and not closed there; close it or remove it")
    return stray


def _sample(data: bytes, dialect: dict[str, Any]) -> tuple[list[list[str]], list[int]]:
    """The first rows that are not blank, and the offset of each (and of what follows the last)."""
    csv.field_size_limit(2**31 - 1)
    stream = io.BytesIO(data)
    rows: list[list[str]] = []
    offsets = [0]
    for row in csv.reader((line.decode().strip(" \n") + "\n" for line in stream), **dialect):
        limits.COLUMNS.check(len(row), "it")
        if filled(row) and not _MARKER.fullmatch(dialect["delimiter"].join(row)):
            rows.append(row)
            offsets.append(0)
        offsets[-1] = stream.tell()
        if len(rows) >= max(12, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(row)))):
            break
    return rows, offsets


def _names(layout: Layout, columns: list[tuple[str, ...]]) -> list[str] | None:
    """A heading for each column. A header that is one short leaves out the row names, as R does, or an empty end."""
    names, width = layout.names, layout.width
    if names is None or not any(filled(column) for column in columns[len(names) : width]):
        return names and names + [""] * (width - len(names))
    if len(names) == width - 1 and len(set(columns[0])) == len(columns[0]):
        return ["", *names]
    raise InputError(
        f"its header has {len(names)} columns but its rows have {width}; "
        "if commas are both its separator and its decimal mark, save it with semicolons"
    )


def _is_wordy(cells: tuple[str, ...], decimal: str, narrow: bool) -> bool:
    """True unless the cells are plain numbers. Codes such as 007 are not; nor are fractions that could be names, as
    sections 1.1 and 1.10 are: they repeat, or differ only by zeros."""
    plain = re.compile(rf"(?!0\d)[-+]?\d*([{decimal}]\d*)?([eE][-+]?\d+)?")
    fractions = {cell for cell in cells if decimal in cell.rstrip("0")[:-1]} if narrow else set()
    codes = 0 < len(fractions) <= len(cells) / 30 or len({cell.rstrip("0") for cell in fractions}) < len(fractions)
    return codes or not all(plain.fullmatch(cell) or is_gap(cell) for cell in cells)


def _parse(
    data: bytes, start: int, dialect: dict[str, Any], decimal: str, columns: list[Any], width: int
) -> pd.DataFrame:
    """Columns that start as plain numbers are parsed as numbers; the others stay as written."""
    wordy = {at for at, column in enumerate(columns) if _is_wordy(column, decimal, width <= _NARROW)}
    gaps = ["", "?", "NA", "NaN", "nan"]
    stream = io.BytesIO(data)
    stream.seek(start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # words further down are read cell by cell
        warnings.simplefilter("error", pd.errors.ParserWarning)  # a first row that is too long
        try:
            return pd.read_csv(
                stream,
                names=range(width),
                index_col=False,
                dtype={at: str for at in wordy if not all(map(_WORD.match, columns[at]))},  # words are quicker unforced
                na_values={at: [""] if at in wordy else gaps for at in range(width)} if wordy else gaps,
                keep_default_na=False,
                decimal=decimal,
                **dialect | ({"delimiter": r"\s+"} if dialect["delimiter"] == " " else {}),
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            if "EOF inside string" in str(error):
                raise InputError("a quotation mark is opened and never closed; close it or remove it") from None
            found = re.search(r"line (\d+)", str(error))
            line = data.count(b"\n", 0, start) + (int(found[1]) if found else 1)
            raise InputError(
                f"line {line:,} has more than the {width} columns of the others; "
                "put quotation marks round any cell that holds the separator, or give ",
                Option("separator"),
            ) from None
