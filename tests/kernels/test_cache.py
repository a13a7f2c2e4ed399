import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bmds

KERNEL = """
from bmds.kernels.compiler import entry
from bmds.moves_of_a_test import scaled

@entry
def total(values):
    return scaled(values[0] + values[1])
"""
CALLEE = """
from bmds.kernels.compiler import kernel

@kernel
def scaled(value):
    return 2 * value
"""
CALL = """
import numpy as np
from bmds.kernel_of_a_test import total
print(total(np.array([1, 2], {!r})), sum(total.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(bmds.__file__).parent, tmp_path / "bmds", ignore=ignore)
    (tmp_path / "bmds/kernel_of_a_test.py").write_text(KERNEL)
    (tmp_path / "bmds/moves_of_a_test.py").write_text(CALLEE)
    return tmp_path


def run(package, dtype="float64", before="", **variables):
    env = os.environ | {"NUMBA_CACHE_DIR": str(package / "cache")} | variables
    command = [sys.executable, "-c", before + CALL.format(dtype)]
    done = subprocess.run(command, cwd=package, env=env, capture_output=True, text=True)
    return done.stdout.strip() or done.stderr


def files(package):
    return {path for path in (package / "cache").rglob("*") if path.is_file()}


def test_an_edit_to_a_kernel_in_any_folder_replaces_the_file_and_other_edits_do_not(package):
    assert run(package) == "6.0 0"
    (package / "bmds/notes.py").write_text("# no kernel\n")
    assert run(package) == "6.0 1"
    (package / "bmds/moves_of_a_test.py").write_text(CALLEE.replace("2 *", "10 *"))
    assert run(package) == "30.0 0"
    assert len(files(package)) == 1


def test_a_damaged_file_is_compiled_again(package):
    run(package)
    (file,) = files(package)
    whole = file.read_bytes()
    for damaged in [b"", whole[:-100], whole[:500] + bytes(500) + whole[1000:]]:
        file.write_bytes(damaged)
        assert run(package) == "6.0 0"
    assert run(package) == "6.0 1"


def test_first_runs_that_cannot_see_each_other_write_different_files(package):
    run(package, "float32")
    (single,) = files(package)
    aside = single.rename(package / "aside")
    run(package, "float64")
    assert not single.exists()
    aside.rename(single)
    assert [run(package, "float32"), run(package, "float64")] == ["6.0 1", "6.0 1"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_only_costs_the_cache(package):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert run(package, before=full, PYTHONDONTWRITEBYTECODE="1") == "6.0 0"
    assert run(package) == "6.0 0"


def test_kernels_run_where_no_cache_can_be_written(package):
    blocked = package / "bmds/__pycache__"
    blocked.write_text("a file in the way stops even root")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "below"))
    assert [run(package, **places) for _ in range(2)] == ["6.0 0", "6.0 0"]


def test_a_disabled_compiler_is_a_clear_error(package):
    fit = "import bmds; bmds.bayesian_mds([1, 1.2, 1.5])"
    last_line = run(package, before=fit, NUMBA_DISABLE_JIT="1").splitlines()[-1]
    assert "bmds cannot run with NUMBA_DISABLE_JIT set" in last_line
