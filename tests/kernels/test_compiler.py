import os
import subprocess
import sys

import numpy as np
import pytest

import bmds
from bmds.kernels.chain import advance


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_importing_loads_and_compiles_nothing():
    assert python("import bmds, sys; print({'numba', 'pandas'} & set(sys.modules))") == "set()"
    code = "import bmds.mds; from bmds.kernels.chain import advance; print(advance.signatures)"
    assert python(code) == "[]"


def test_a_later_process_loads_the_sampler_from_the_cache_and_needs_no_pandas():
    bmds.bayesian_mds([1, 1.2, 1.5])
    code = """
import sys, bmds
from bmds.kernels.chain import advance
bmds.bayesian_mds([1, 1.2, 1.5])
print(len(advance.stats.cache_hits), len(advance.stats.cache_misses), "pandas" in sys.modules)
"""
    assert python(code) == "1 0 False"


@pytest.mark.slow
def test_both_precisions_work_when_compiled_in_different_processes(tmp_path):
    """Their symbols must differ, or the later one links to the earlier one's code."""
    code = "import bmds; fit = bmds.bayesian_mds; D = [1, 1.2, 1.5]; print(fit(D).tau)"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    python(code, env=env)
    taus = python(code + "; print(fit(D, tau_max=1e4).tau)", env=env).split()
    assert 0 < float(taus[0]) < 10 < float(taus[1]) < 1e4


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_options_need_no_new_compilation():
    values = np.linspace(1, 2, 15)
    for options in [{"n_dims": 1}, {"noise": "normal"}, {"weights": values}, {"method": "slice"}]:
        bmds.bayesian_mds(values, **options)
    precisions = [signature[0][1].dtype for signature in advance.signatures]
    assert len(precisions) == len(set(precisions))
