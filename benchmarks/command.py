"""Starting the command, a report on the penguins, and reading a large CSV file beside pandas."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

import boundlib as bl
from benchmarks.timing import seconds


def _python(*arguments: object) -> str:
    start = partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return f"{seconds(start, 4):.2f} s"


def _tables(rows: int = 1_000_000) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(rows, 50)).round(4)).add_prefix("x").assign(label=rng.choice([*"ab"], rows))
    narrow = wide.iloc[:, -11:].assign(city=rng.choice(["Oslo", "New York", "Köln"], rows))
    return {
        "50 numbers": wide,
        "10 numbers, a city and an ID": narrow.assign(id=[f"C{row:07}" for row in rng.permutation(rows)]),
        "10 numbers, a city and a time": narrow.assign(time=pd.to_datetime(rng.integers(10**9, size=rows), unit="s")),
    }


def run() -> Iterator[tuple[str, str, str]]:
    yield "`import boundlib`, in a new process", _python("-c", "import boundlib"), "0.3 s"
    yield "`boundlib --help`", _python("-m", "boundlib", "--help"), "0.3 s"
    report = ("-m", "boundlib", "report", files("boundlib") / "data/sets/penguins.csv")
    yield "`boundlib report` on the penguins", _python(*report), "3 s"
    with tempfile.TemporaryDirectory() as folder:
        yield "The same with `--html`", _python(*report, "--html", Path(folder, "report.html")), "3 s"
        fresh = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
        command = [sys.executable, *map(str, report), "--html", Path(folder, "first.html")]
        first, second = (
            seconds(partial(subprocess.run, command, env=fresh, check=True, capture_output=True)) for _ in "12"
        )
        yield "The same, for the first time after an install", f"{first:.1f} s; {first / second:.1f}× the second", "5×"
        for title, table in _tables().items():
            path = Path(folder, "large.csv")
            table.to_csv(path, index=False)
            ours, theirs = seconds(partial(bl.load, path), 3), seconds(partial(pd.read_csv, path), 3)
            yield f"`load`, 1,000,000 rows of {title}", f"{ours:.1f} s; {ours / theirs:.1f}× `pandas.read_csv`", "1.5×"
