"""The time of an analysis, and of what is asked of it afterwards, on a small table and a large one."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import boundlib as bl
from benchmarks.timing import seconds


def _table(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x").assign(region=rng.choice([*"NESW"], rows))
    return table, table.x0 + table.x1 * table.x2 + rng.normal(size=rows) > 2


def _texts(labels: np.ndarray) -> list[str]:
    words = np.random.default_rng(0).zipf(1.3, (len(labels), 20)) % 20_000 + np.outer(labels, np.arange(20) < 2)
    return [" ".join(f"w{word}s" for word in row) for row in words]


def _times(rows: int) -> dict[str, float]:
    table, labels = _table(rows)
    study = bl.analyze(table, labels)
    works = {
        "`analyze`, 13 columns": partial(bl.analyze, table, labels),
        "The same with one open question": partial(bl.analyze, table.assign(leak=labels.to_numpy()), labels),
        "`analyze`, texts of 20 words": partial(bl.analyze, _texts(labels), labels),
        "`verdict`": study.verdict,
        "`with_loss`, and its floor": lambda: study.with_loss({True: 20}).floor(),
        "`floors_by`": partial(study.floors_by, "region"),
        "`suspect_labels`": study.suspect_labels,
        "`auc`": study.auc,
    }
    return {title: seconds(work) for title, work in works.items()}


def run() -> Iterator[tuple[str, str, str]]:
    _times(300)  # loads the kernels
    small, large = _times(1000), _times(100_000)
    for title in small:
        yield f"{title}: 1,000 and 100,000 rows", f"{small[title]:.2f} s; {large[title]:.2f} s", ""
    for key in "penguins", "digits":
        took = seconds(partial(bl.analyze, bl.example(key)))
        yield f"`analyze` on the {key}, every set of sources", f"{took:.1f} s", ""
