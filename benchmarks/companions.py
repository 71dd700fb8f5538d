"""`find_classes`: its false alarms, its power, and its time beside the same test built on scikit-learn."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import chi2
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from benchmarks.timing import cpu_seconds
from boundlib import find_classes


def two_classes(rows: int, columns: int, distance: float, seed: int) -> np.ndarray:
    """Two equally likely Gaussian classes, `distance` deviations apart, seen through a random linear map."""
    rng = np.random.default_rng([seed, rows, columns])
    features = rng.normal(size=(rows, columns))
    features[:, 0] += distance * rng.integers(2, size=rows)
    return features @ rng.normal(size=(columns, columns))


def scikit_learn_count(rows: np.ndarray) -> int:
    """The same sequential test, with the same early stop, from `GaussianMixture` at its defaults: one start a fit."""
    seeds = np.random.RandomState(0)

    def compare(sample: np.ndarray, count: int) -> tuple[GaussianMixture, float]:
        null, other = (GaussianMixture(k, covariance_type="tied", random_state=seeds) for k in (count, count + 1))
        return null, other.fit(sample).score(sample) - null.fit(sample).score(sample)

    for count in range(1, 12):
        null, statistic = compare(rows, count)
        reached = 0
        for _ in range(99):
            reached += compare(null.sample(len(rows))[0], count)[1] >= statistic
            if reached == 5:
                return count
    return 12


def run() -> Iterator[tuple[str, str, str]]:
    for rows, columns in (50, 1), (200, 2), (200, 10):
        tests = [find_classes(two_classes(rows, columns, 0, s), max_classes=2, seed=s).tests for s in range(1000)]
        alarms = np.mean([table["p-value"][0] <= 0.05 for table in tests])
        naive = np.mean([table["statistic"][0] > chi2.ppf(0.95, columns + 1) for table in tests])
        what = f"False alarms on one Gaussian, {rows} × {columns}, 1,000 samples"
        yield what, f"{alarms:.1%} (by χ²: {naive:.1%})", "5%"

    for rows, columns in (200, 2), (1000, 2), (200, 10):
        shares = [
            np.mean([find_classes(two_classes(rows, columns, apart, s), seed=s).count == 2 for s in range(100)])
            for apart in (2, 3, 4)
        ]
        what = f"Exactly two classes found, 2, 3 and 4 deviations apart, {rows:,} × {columns}, 100 samples"
        yield what, ", ".join(f"{share:.0%}" for share in shares), "95% at best"

    rows = make_blobs(600, 5, centers=4, random_state=1)[0]
    assert find_classes(rows).count == scikit_learn_count(rows) == 4
    ours, theirs = cpu_seconds(lambda: find_classes(rows), 3), cpu_seconds(lambda: scikit_learn_count(rows), 3)
    measured = f"{ours:.2f} s against {theirs:.2f} s"
    yield "find_classes beside GaussianMixture, four classes in 600 × 5, CPU time", measured, "faster"
