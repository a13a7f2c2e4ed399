import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import bmds
from bmds.kernels.distances import fill_moments
from bmds.kernels.loop import advance
from bmds.kernels.rows import deal_cells
from bmds.sampling.newcomer_kernel import move_newcomer


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_importing_loads_and_compiles_nothing():
    assert python("import bmds, sys; print({'numba', 'pandas'} & set(sys.modules))") == "set()"
    code = "import bmds.mds; from bmds.kernels.loop import advance; print(advance.signatures)"
    assert python(code) == "[]"


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_a_later_process_loads_the_sampler_from_the_cache_and_needs_no_pandas():
    bmds.bayesian_mds([1, 1.2, 1.5])
    bmds.fit(np.linspace(1, 2, 15), n_samples=8, effort=1e-5)
    code = """
import sys, bmds
from bmds.kernels.loop import advance
bmds.bayesian_mds([1, 1.2, 1.5])
bmds.fit([1 + at / 14 for at in range(15)], n_samples=8, effort=1e-5)
print(len(advance.stats.cache_hits), len(advance.stats.cache_misses), "pandas" in sys.modules)
"""
    assert python(code) == "2 0 False"


@pytest.mark.slow
def test_both_precisions_work_when_compiled_in_different_processes(tmp_path):
    """Their symbols must differ, or the later one links to the earlier one's code."""
    code = "import bmds; fit = bmds.bayesian_mds; D = [1, 1.2, 1.5]; print(fit(D).tau)"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    python(code, env=env)
    taus = python(code + "; print(fit(D, tau_max=1e12).tau)", env=env).split()
    assert 0 < float(taus[0]) < 10 < float(taus[1]) < 1e12


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning", "ignore:The map's distances")
def test_options_need_no_new_compilation():
    """Only the noise, the precision and method="slice" may."""
    values, short = np.linspace(1, 2, 15), {"n_samples": 8, "effort": 1e-5}
    z = np.array([[0, 0], [0, np.nan], *[[np.nan] * 2] * 4])
    bmds.BMDS(3 - squareform(values), [3, 2], None, z, n_sample=4, effort=1e-5)
    bmds.fit(np.random.default_rng(0).random((6, 9)), metric="euclidean", **short)
    bmds.fit(np.ceil(3 * values), **short)
    for fitting in (bmds.bayesian_mds, bmds.fit):
        for options in [{"n_dims": 1}, {"n_dims": 3}, {"weights": values}, {"chains": 1}]:
            fit = fitting(values, **options, **short)
            fit.place(values[:6]), fit.place(values[:6], weights=values[:6]), fit.distance_sd
    for kernel, kind in [
        (
            advance,
            lambda target, moves, *_: (target[0].instance_class, target[4].dtype, len(moves)),
        ),
        (move_newcomer, lambda target, *_: (target[0].instance_class, target[4].dtype)),
        (deal_cells, lambda *_: None),
        (fill_moments, lambda *_: None),
    ]:
        kinds = [kind(*signature) for signature in kernel.signatures]
        assert len(kinds) == len(set(kinds)) > 0, kernel.signatures
