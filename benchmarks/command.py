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
        rng = np.random.default_rng(0)
        table = pd.DataFrame(rng.normal(size=(10_000, 50)).round(4)).add_prefix("x")
        header, body = table.assign(label=rng.choice(["a", "b"], len(table))).to_csv(index=False).split("\n", 1)
        path = Path(folder, "large.csv")
        path.write_text(f"{header}\n{body * 100}")
        ours, theirs = seconds(partial(bl.load, path), 2), seconds(partial(pd.read_csv, path), 2)
        yield "`load` on a CSV of 1,000,000 rows × 50 columns", f"{ours:.1f} s; `pandas.read_csv` {theirs:.1f} s", ""
