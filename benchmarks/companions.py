"""`find_classes`: its false alarms, its power, and its time."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import chi2
from sklearn.datasets import make_blobs

from benchmarks.timing import cpu_seconds
from boundlib import find_classes


def two_classes(rows: int, columns: int, distance: float, seed: int) -> np.ndarray:
    """Two equally likely Gaussian classes, `distance` deviations apart, seen through a random linear map."""
    rng = np.random.default_rng([seed, rows, columns])
    features = rng.normal(size=(rows, columns))
    features[:, 0] += distance * rng.integers(2, size=rows)
    return features @ rng.normal(size=(columns, columns))


def run() -> Iterator[tuple[str, str, str]]:
    for rows, columns in (50, 1), (200, 2), (200, 10):
        tests = [find_classes(two_classes(rows, columns, 0, s), max_classes=2, seed=s).tests for s in range(400)]
        alarms = np.mean([table["p-value"][0] <= 0.05 for table in tests])
        naive = np.mean([table["statistic"][0] > chi2.ppf(0.95, columns + 1) for table in tests])
        what = f"False alarms on one Gaussian, {rows} × {columns}, 400 samples"
        yield what, f"{alarms:.1%} (by χ²: {naive:.1%})", "5%"

    for rows, columns in (200, 2), (1000, 2), (200, 10):
        shares = [
            np.mean([find_classes(two_classes(rows, columns, apart, s), seed=s).count == 2 for s in range(50)])
            for apart in (2, 3, 4)
        ]
        what = f"Exactly two classes found, 2, 3 and 4 deviations apart, {rows:,} × {columns}, 50 samples"
        yield what, ", ".join(f"{share:.0%}" for share in shares), "95% at best"

    rows = make_blobs(600, 5, centers=4, random_state=1)[0]
    yield "find_classes, four classes in 600 × 5, CPU time", f"{cpu_seconds(lambda: find_classes(rows), 3):.2f} s", ""
