"""Run independent fits through joblib: on threads by default, or on whatever backend the user has chosen."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is found too)
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from boundlib.data.dataset import Progress


def silent(share: float, text: str) -> None:
    """The progress callback of someone who is not watching."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """Progress for a step that covers this part of the whole."""
    return lambda share, text: progress(start + share * (stop - start), text)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def run_all(work: Callable[..., Any], tasks: Sequence[tuple], progress: Progress, text: str) -> list[Any]:
    """work(*task) for each task, in order. BLAS keeps to one thread, so the numbers never depend on the cores."""
    backend, jobs = get_active_backend()
    streams = backend.supports_return_generator  # all but "multiprocessing" do
    results = []
    progress(0, text)
    calls = (delayed(work)(*task) for task in tasks)
    with _blas().limit(limits=1):
        finished = Parallel(jobs or -1, prefer="threads", return_as="generator" if streams else "list")(calls)
        for result in finished:
            results.append(result)
            try:
                progress(len(results) / len(tasks), text)
            except BaseException as cancelled:
                if streams:
                    finished.throw(cancelled)  # stops the tasks that are waiting; merely dropping them would warn
                raise
    return results
