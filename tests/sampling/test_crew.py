import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import bmds
from bmds.sampling import chain, crew

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")


def tempered(**options):
    fit = bmds.bayesian_mds(bmds.datasets.eurodist(), 1, chains=2, effort=0.01, **options)
    assert fit.run.rungs > 1
    return fit.draws


@pytest.fixture(scope="module")
def expected():
    return tempered(threads=1)


def test_draws_depend_on_the_seed(expected):
    assert not np.allclose(tempered(seed=1), expected)


@pytest.mark.parametrize("threads", [2, 5])
def test_but_not_on_threads(expected, threads):
    assert np.array_equal(tempered(threads=threads), expected)


def test_nor_on_chunk_length(expected, monkeypatch):
    monkeypatch.setattr(chain, "CHUNK", 1e6)
    assert np.array_equal(tempered(), expected)


def test_nor_on_spare_threads_sharing_a_ladder(expected, monkeypatch):
    monkeypatch.setattr(chain, "WORTH_SHARING", 1)
    advance, parts = chain.advance, set()
    monkeypatch.setattr(chain, "advance", lambda *args: parts.add(args[5]) or advance(*args))
    assert np.array_equal(tempered(threads=4), expected)
    assert any(first > 0 for first, _ in parts)


def test_nor_on_a_process_pool(expected):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert np.array_equal(tempered(executor=pool), expected)


def test_nor_on_a_dask_cluster_whose_worker_dies(expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    grave = str(tmp_path / "died")

    def die_once(function, parcel):
        if parcel.chain.sweeps > 100 and not os.path.exists(grave):
            open(grave, "w").close()
            os._exit(1)
        return function(parcel)

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options) as client:
        executor = client.get_executor(pure=False)
        choose = partial(bmds.choose_dims, np.linspace(1, 2, 28), dims=[1, 2], folds=2)
        assert choose(executor=executor).table.equals(choose().table)
        submit = executor.submit
        executor.submit = lambda *task: submit(die_once, *task)
        assert np.array_equal(tempered(executor=executor), expected)
    assert os.path.exists(grave)


def test_progress_shows_when_asked_and_not_in_a_pipe(capsys):
    tempered()
    assert capsys.readouterr().err == ""
    tempered(progress=True)
    assert "Sampling" in capsys.readouterr().err


def test_an_error_in_a_chain_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(crew, "run_stretch", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tempered()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_run_of_hours(expected):
    code = """
import signal, bmds
signal.signal(signal.SIGINT, signal.default_int_handler)
bmds.bayesian_mds(bmds.datasets.senate109(), burn_in=10**9, method="slice", progress=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            assert b"Burn-in" in process.stderr.read(12)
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
