"""Every stated limit on input, each set well above real use, and the check that refuses what is past one."""

from typing import NamedTuple

from boundlib.errors import InputError


class Limit(NamedTuple):
    """The most of something that is accepted, and what to do about having more."""

    most: int
    unit: str
    repair: str

    def check(self, count: float, subject: str = "the data") -> None:
        """Refuse a `count` past the limit. `subject` names what was counted, such as a file."""
        if count > self.most:
            raise InputError(f"{subject} has more than the limit of {self.most:,} {self.unit}; {self.repair}")


MEGABYTE = 2**20

ROWS = Limit(10_000_000, "rows", "analyse a random sample of the rows")
COLUMNS = Limit(100_000, "columns", "keep the columns that matter, or reduce them with PCA")
CELLS = Limit(500_000_000, "cells", "analyse a random sample of the rows")
SHEET_CELLS = Limit(30_000_000, "cells in a sheet", "delete stray cells, or save it as CSV or Parquet")
CLASSES = Limit(5_000, "classes", "check that the label is the right column, or merge rare classes")
SOURCES = Limit(64, "sources", "join related sources into one")
PIXELS = Limit(120_000_000, "pixels", "scale it down")
PICTURES = Limit(200_000, "pictures", "analyse a random sample of them")
UPLOAD = Limit(500, "MB in one upload", "use `boundlib report` or `boundlib.load`, which read files of any size")
UNPACKED = Limit(2_000, "MB once unpacked", "unpack it yourself, or save it without compression")
MEMBERS = Limit(250_000, "files in a zip", "unpack it and give the folder")


def check_shape(rows: int, columns: int, subject: str) -> None:
    """Refuse a table that is too long, too wide or too large."""
    ROWS.check(rows, subject)
    COLUMNS.check(columns, subject)
    CELLS.check(rows * columns, subject)
