"""Input past a limit is refused by a process that has little memory and little CPU time, and that then carries on."""

import io
import json
import re
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from boundlib.data import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

CAPPED = """
import json, resource, sys
import pyarrow.parquet, python_calamine, boundlib.data.pictures
from boundlib.data.files import load

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        print(json.dumps(f"read {len(load(path, 'last').labels)} rows"))
    except ValueError as error:
        print(json.dumps(str(error)))
"""


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def unpacks_to_too_much():
    """Only the directory claims the size, as the refusal must come before anything is unpacked."""
    data = bytearray(zipped([("data.csv", b"x,y\n")]))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, (limits.UNPACKED.most + 1) * limits.MEGABYTE)
    return bytes(data)


def huge_pictures():
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 0, 0, 0, 0), b"IDAT"]
    parts = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    png = b"\x89PNG\r\n\x1a\n" + b"".join(parts)
    return zipped([("a/1.png", png), ("b/1.png", png)])


def stray_cell():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(buffer)
    return buffer.getvalue()


def array_cut_short():
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    return buffer.getvalue()


CASES = {
    "rows": (lambda: b"x,y\n" + b"1,a\n" * (limits.ROWS.most + 1), "10,000,000 rows"),
    "parquet": (lambda: pd.DataFrame({"y": np.zeros(limits.ROWS.most + 1, bool)}).to_parquet(), "10,000,000 rows"),
    "columns": (lambda: (b"1," * limits.COLUMNS.most + b"1\n") * 3, "100,000 columns"),
    "one-line": (lambda: b"1," * 20_000_000, "100,000 columns"),
    "cells": (lambda: (b"1," * 5_000 + b"1\n") * 40 + b"1\n" * 200_000, "500,000,000 cells"),
    "classes": (lambda: "".join(f"{at / 7},c{at // 2}\n" for at in range(12_000)).encode(), "5,000 classes"),
    "sources": (lambda: zipped((f"{at}.csv", b"x,y\n1,a\n") for at in range(100)), "64 sources"),
    "unpacked": (unpacks_to_too_much, "2,000 MB once unpacked"),
    "members": (lambda: zipped((str(at), b"") for at in range(limits.MEMBERS.most + 1)), "250,000 files"),
    "pixels": (huge_pictures, "120,000,000 pixels"),
    "sheet": (stray_cell, "XFD1000000"),
    "array": (array_cut_short, "cut short"),
    "good": (lambda: b"x,y\n1.5,a\n2.5,b\n", "read 2 rows"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in CASES.items():
        (folder / name).write_bytes(content())
    run = subprocess.run([sys.executable, "-c", CAPPED, *CASES], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return dict(zip(CASES, map(json.loads, run.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_the_refusal_names_the_limit(answers, case):
    assert CASES[case][1] in answers[case]


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "your-data.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| ([\d,]+)(?: MB)? \|", page)
    assert sorted(stated) == sorted(f"{each.most:,}" for each in vars(limits).values() if type(each) is limits.Limit)
