import contextlib
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import bmds
from bmds.sampling import bundle, helpers, population

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")


def tempered(**options):
    fit = bmds.bayesian_mds(bmds.datasets.eurodist(), 1, chains=2, effort=5e-4, **options)
    assert fit.run.rungs > 1
    return fit.draws


def resampled(**options):
    table = np.random.default_rng(0).random((10, 12))
    return bmds.fit(table, metric="braycurtis", n_samples=100, effort=1e-4, **options).draws


@pytest.fixture(scope="module", params=[tempered, resampled])
def draws(request):
    return request.param


@pytest.fixture(scope="module")
def expected(draws):
    return draws(threads=1)


def test_draws_depend_on_the_seed(draws, expected):
    assert not np.allclose(draws(seed=1), expected)


@pytest.mark.parametrize("threads", [2, 5])
def test_but_not_on_threads(draws, expected, threads):
    assert np.array_equal(draws(threads=threads), expected)


@pytest.mark.parametrize("function", [bmds.bayesian_mds, bmds.fit])
def test_nor_on_threads_that_share_a_bundle(function, monkeypatch):
    def run(threads):
        return function(bmds.datasets.eurodist(), chains=1, effort=1e-4, threads=threads).draws

    started, attend = [], helpers._help
    monkeypatch.setattr(bundle, "CELLS_PER_SHARE", (4, 4))
    monkeypatch.setattr(helpers, "_help", lambda *seat: started.append(attend(*seat)))
    alone = run(1)
    assert not started
    for threads in 2, 3:
        assert np.array_equal(run(threads), alone)
    assert started


def test_helpers_end_when_their_bundle_fails(monkeypatch):
    monkeypatch.setattr(helpers, "PATIENCE", np.inf)
    before, started = set(threading.enumerate()), set()
    with contextlib.suppress(ZeroDivisionError), helpers.helped_by(2):
        started = set(threading.enumerate()) - before
        raise ZeroDivisionError
    for thread in started:
        thread.join(60)
    assert [thread.is_alive() for thread in started] == [False, False]


def test_nor_on_chunk_length(draws, expected, monkeypatch):
    monkeypatch.setattr(bundle, "CHUNK", 1e5)
    assert np.array_equal(draws(), expected)


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_nor_on_a_process_pool(draws, expected, pool):
    assert np.array_equal(draws(executor=pool), expected)


def test_nor_on_a_dask_cluster_whose_worker_dies(tmp_path):
    distributed = pytest.importorskip("distributed")
    grave, expected, calls = str(tmp_path / "died"), [tempered(), resampled()], itertools.count()

    def die_once(job, call):
        if call == 7 and not os.path.exists(grave):
            open(grave, "w").close()
            os._exit(1)
        return job()

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options) as client:
        assert np.array_equal(resampled(executor=client), expected[1])
        executor = client.get_executor(pure=False)
        submit = executor.submit
        executor.submit = lambda job: submit(die_once, job, next(calls))
        assert np.array_equal(tempered(executor=executor), expected[0])
    assert os.path.exists(grave)


def test_progress_shows_when_asked_and_not_in_a_pipe(capsys):
    tempered()
    assert capsys.readouterr().err == ""
    tempered(progress=True)
    assert "left" in capsys.readouterr().err


def test_an_error_in_a_chain_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(population, "run_stretch", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tempered()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(("method", "stage"), [("slice", b"Burn-in"), ("auto", b"Annealing")])
def test_ctrl_c_ends_a_run_of_hours(method, stage):
    bmds.bayesian_mds([1, 1.2, 1.5], method=method)  # compiles it
    code = f"""
import signal, bmds
signal.signal(signal.SIGINT, signal.default_int_handler)
bmds.bayesian_mds(bmds.datasets.senate109(), burn_in=10**9, method={method!r}, progress=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            shown = b""
            while stage not in shown:
                shown += (more := process.stderr.read1())
                assert more, shown
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_overlapping_fits_leave_the_blas_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda seed: bmds.bayesian_mds([1, 1.2, 1.5], seed=seed), range(6)))
        assert threadpool_info() == before
