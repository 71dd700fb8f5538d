"""Large inputs. Each runs in a process of its own, so that its peak memory is its own."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import boundlib as bl


def _measure(rows: int, columns: int, classes: int, sources: int) -> tuple[float, float, float, float]:
    """Seconds, the longest silence between progress reports, peak bytes of the process, and the data's bytes."""
    bl.analyze(bl.example("penguins"))  # loads the kernels
    rng = np.random.default_rng(rows)
    labels, table = rng.integers(classes, size=rows), rng.normal(size=(rows, columns))
    useful = rng.choice(columns, min(columns, 30), replace=False)
    for column in useful:
        table[:, column] += rng.normal(size=classes)[labels] * 0.16 * np.log(classes)
    table[:, useful[0]] += table[:, useful[1]] * table[:, useful[2]] * (labels % 2)  # gives the slow models a chance
    parts = {f"source {k}": part for k, part in enumerate(np.array_split(table, sources, axis=1))}
    times = [time.perf_counter()]
    study = bl.analyze(parts, labels, progress=lambda *_: times.append(time.perf_counter()))
    if sources > 1:
        study.shares(progress=lambda *_: times.append(time.perf_counter()))
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return times[-1] - times[0], np.diff(times).max(), peak, table.nbytes


def _still_falling() -> tuple[float, str]:
    """Sixty sine waves in twelve columns, with one label in twenty flipped."""
    bl.analyze(bl.example("penguins"))
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1_000_000, 12))
    waves = np.sin(0.55 * table @ rng.normal(size=(12, 60))) @ rng.normal(size=60)
    labels = (waves > 0) ^ (rng.random(len(table)) < 0.05)
    start = time.perf_counter()
    floor = bl.analyze(table, labels).floor()
    return time.perf_counter() - start, str(floor)


def _apart(*shape: int) -> tuple[float, float, float, float]:
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:  # "spawn" inherits the parent's peak
        return pool.submit(_measure, *shape).result()


def run() -> Iterator[tuple[str, str, str]]:
    tenth, (seconds, _, peak, data) = _apart(100_000, 50, 10, 1)[0], _apart(1_000_000, 50, 10, 1)
    measured = f"{seconds:.0f} s; peak {peak / data:.1f}× the data; {seconds / tenth:.1f}× a tenth of the rows"
    yield "1,000,000 rows × 50 columns, 10 classes", measured, "45 s; 5×; 12×"
    seconds, floor = _still_falling()
    yield "1,000,000 rows × 12 columns, with a falling curve", f"{seconds:.0f} s; {floor} for a true 5 %", "120 s"
    for title, shape in {
        "1,000 classes × 50,000 rows × 50 columns": (50_000, 50, 1000, 1),
        "10,000 columns × 2,000 rows": (2000, 10_000, 5, 1),
        "20 sources × 5,000 rows, with Shapley shares": (5000, 100, 5, 20),
    }.items():
        seconds, silence, peak, _ = _apart(*shape)
        yield title, f"{seconds:.0f} s; {peak / 1e9:.1f} GB; progress at least every {max(silence, 1):.0f} s", "120 s"
