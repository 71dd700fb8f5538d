"""Run independent fits through joblib: on threads by default, or on whatever backend the user has chosen."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is found too)
import sklearn  # noqa: F401  (and OpenMP)
from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController

from boundlib.data.dataset import Progress

_SMALL = 100_000  # rows × columns × classes


def silent(share: float, text: str) -> None:
    """The progress callback of someone who is not watching."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """Progress for a step that covers this part of the whole."""
    return lambda share, text: progress(start + share * (stop - start), text)


@cache
def _pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


def _on_threads() -> bool:
    return isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend)


def _threads() -> int:
    """One for each core, within the limit set by OMP_NUM_THREADS or threadpoolctl, as in scikit-learn."""
    return min([cpu_count(), *(pool.num_threads for pool in _pools("openmp").lib_controllers)])


def sized_for(cells: int) -> AbstractContextManager:
    """Small fits spend their time in Python, where threads only wait for each other. A cluster still gets them."""
    return parallel_config(n_jobs=1) if cells < _SMALL and _on_threads() else nullcontext()


def run_all(work: Callable[..., Any], tasks: Sequence[tuple], progress: Progress, text: str) -> list[Any]:
    """work(*task) for each task, in order. BLAS keeps to one thread, so the numbers never depend on the cores."""
    backend, jobs = get_active_backend()
    jobs = jobs or (_threads() if _on_threads() else -1)
    streams = backend.supports_return_generator  # all but "multiprocessing" do
    results = []
    progress(0, text)
    calls = (delayed(work)(*task) for task in tasks)
    with _pools("blas").limit(limits=1):
        finished = Parallel(jobs, prefer="threads", return_as="generator" if streams else "list")(calls)
        for result in finished:
            results.append(result)
            try:
                progress(len(results) / len(tasks), text)
            except BaseException as cancelled:
                if streams:
                    finished.throw(cancelled)  # stops the tasks that are waiting; merely dropping them would warn
                raise
    return results
