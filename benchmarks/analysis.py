"""The time of a default analysis, beside five-fold cross-validated boosting on the same rows."""

from collections.abc import Iterator
from functools import partial

import boundlib as bl
from benchmarks import problems
from benchmarks.baselines import boosting_error
from benchmarks.held_out import HELD_OUT
from benchmarks.timing import cpu_seconds, seconds


def run() -> Iterator[tuple[str, str, str]]:
    bl.analyze(bl.example("penguins"))  # loads the kernels
    cases = [(case.features, case.labels) for case in problems.problems(HELD_OUT, seed=4)]
    ours, theirs = (sum(cpu_seconds(partial(work, *case)) for case in cases) for work in (bl.analyze, boosting_error))
    yield f"`analyze` on {len(cases)} held-out problems, CPU", f"{ours:.1f} s; {theirs / ours:.1f}× boosting", "2×"
    for key in "penguins", "digits":
        yield (
            f"`analyze` on the {key}, every set of sources",
            f"{seconds(partial(bl.analyze, bl.example(key))):.1f} s",
            "",
        )
