"""The numbers do not depend on where the fits run."""

import threading

import joblib
import pytest
from distributed import Client, LocalCluster, get_task_stream
from known import gaussians
from threadpoolctl import threadpool_limits

import boundlib as bl
from boundlib.workers import run_all, silent


def test_a_dask_cluster_gives_the_numbers_of_a_single_process():
    x, y = gaussians(600, noise=3)
    sources = {"a": x[:, :3], "b": x[:, 3:]}
    with joblib.parallel_config(n_jobs=1):
        alone = bl.analyze(sources, y).table()
    assert bl.analyze(sources, y).table().equals(alone)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
        get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        spread = bl.analyze(sources, y).table()
    assert len({task["worker"] for task in stream.data}) == 2
    assert spread.to_numpy() == pytest.approx(alone.to_numpy(), abs=1e-9)


def test_the_multiprocessing_backend_gives_them_too():
    x, y = gaussians(200)
    alone = bl.analyze(x, y).floor()
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        assert bl.analyze(x, y).floor() == alone


def test_threads_give_them_too():
    x, y = gaussians(3000, noise=20)
    with joblib.parallel_config(n_jobs=1):
        alone = bl.analyze(x, y).floor()
    with joblib.parallel_config(n_jobs=2):
        assert bl.analyze(x, y).floor() == alone


@pytest.mark.parametrize("limit", [1, 2])
def test_a_limit_on_threads_is_kept(limit):
    with threadpool_limits(limit):
        used = set(run_all(threading.get_ident, [()] * 8, silent, ""))
    assert (used == {threading.get_ident()}) == (min(limit, joblib.cpu_count()) == 1)
