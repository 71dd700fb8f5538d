"""One stopwatch for all the benchmarks."""

import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def seconds(work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """The best of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """CPU time over all threads, with BLAS and OpenMP on one so that no idle spinning is counted."""
    with threadpool_limits(1):
        return seconds(work, repeats, time.process_time)
