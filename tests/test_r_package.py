"""The R package in r/, checked in real R. BMDS_REQUIRE_R turns a skip into a failure."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

import pytest

import bmds

ROOT = Path(__file__).parents[1]
ARCHIVE = f"bmds_{bmds.__version__}.tar.gz"  # so the two versions must agree
NEEDS = """for (name in c("coda", "ggplot2", "Matrix", "pkgbuild", "posterior", "pscl", "remotes",
        "rmarkdown", "testthat", "vegan")) find.package(name)
    stopifnot(packageVersion("reticulate") >= "1.41", nzchar(Sys.which(c("git", "pandoc", "uv"))))
"""
FIT = "fit <- bmds::bayesian_mds(eurodist); cat(fit$converged, reticulate::py_exe())"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One in which R uses this Python, and asks CRAN for nothing."""
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", NEEDS], capture_output=True).returncode:
        give_up = pytest.fail if os.environ.get("BMDS_REQUIRE_R") else pytest.skip
        give_up("needs R on the PATH, and the packages that .ci/run installs")
    folder = tmp_path_factory.mktemp("repository")
    (folder / "src/contrib").mkdir(parents=True)
    (folder / "src/contrib/PACKAGES").touch()
    (folder / "profile.R").write_text(f'options(repos = c(CRAN = "{folder.as_uri()}"))\n')
    return os.environ | {
        "PYTHONPATH": "",
        "RETICULATE_PYTHON": sys.executable,
        "R_PROFILE_USER": str(folder / "profile.R"),
    }


@pytest.fixture(scope="module")
def checked(environment, tmp_path_factory):
    """The folder of R CMD check's results, which is also a library that holds the package."""
    folder = tmp_path_factory.mktemp("r")
    run("R", "CMD", "build", ROOT / "r", cwd=folder, env=environment)
    run("R", "CMD", "check", "--no-manual", ARCHIVE, cwd=folder, env=environment)
    return folder / "bmds.Rcheck"


@pytest.fixture(scope="module")
def installed(environment, checked):
    """An environment in which R finds the package."""
    return environment | {"R_LIBS": os.pathsep.join([str(checked), environment.get("R_LIBS", "")])}


def test_r_cmd_check_is_clean_and_runs_every_test(checked):
    log = (checked / "00check.log").read_text()
    assert "Status: OK" in log, log
    assert "FAIL 0 | WARN 0 | SKIP 0 | PASS" in (checked / "tests/testthat.Rout").read_text()
    assert (checked / "bmds/doc/bmds.html").exists()


def test_the_tarball_holds_the_python_source_and_no_caches(checked):
    with tarfile.open(checked.parent / ARCHIVE) as archive:
        assert archive.getmember("bmds/inst/python/bmds/r_bridge.py").isfile()
        assert [name for name in archive.getnames() if "__pycache__" in name] == []


@pytest.mark.parametrize("symlinks", ["true", "false"])  # git on Windows has none
def test_it_installs_from_a_git_url(environment, symlinks, tmp_path):
    origin, library = tmp_path / "origin", tmp_path / "library"
    for name in ["r", "bmds"]:
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, origin / name, symlinks=True, ignore=caches)
    shutil.copy(ROOT / "setup.cfg", origin)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@bmds.invalid"]
    for command in [["init"], ["add", "."], ["commit", "-m", "All"]]:
        run(*git, *command, cwd=origin)
    library.mkdir()
    script = f"""remotes::install_git("{origin.as_uri()}", subdir = "r", lib = "{library}",
            git = "external", dependencies = FALSE, force = TRUE, quiet = TRUE)
        library(bmds, lib.loc = "{library}")
        cat(format(bmds:::python_package()$`__file__`))"""
    setting = {"COUNT": "1", "KEY_0": "core.symlinks", "VALUE_0": symlinks}
    env = environment | {f"GIT_CONFIG_{name}": value for name, value in setting.items()}
    assert f"{library}/bmds/python/bmds/__init__.py" in run("Rscript", "-e", script, env=env)


def test_with_no_python_named_reticulate_sets_one_up(installed, tmp_path):
    env = {name: value for name, value in installed.items() if name != "VIRTUAL_ENV"}
    del env["RETICULATE_PYTHON"]
    # These spare the download of an interpreter, and the search for one.
    env["UV_PYTHON_PREFERENCE"] = "only-system"
    env["UV_PYTHON_SEARCH_PATH"] = str(Path(sys.base_prefix, "bin"))
    converged, python = run("Rscript", "-e", FIT, env=env, cwd=tmp_path).split(maxsplit=1)
    assert converged == "TRUE"
    assert Path(python).parent != Path(sys.executable).parent


def test_a_named_python_wins_and_its_own_bmds_is_not_used(installed, tmp_path):
    (tmp_path / "bmds.py").touch()
    env = installed | {"PYTHONPATH": str(tmp_path)}
    assert run("Rscript", "-e", FIT, env=env, cwd=tmp_path) == f"TRUE {sys.executable}"
    script = f'reticulate::import("bmds"); tryCatch({{{FIT}}}, error = conditionMessage)'
    assert "Another Python module named bmds" in run("Rscript", "-e", script, env=env)


def test_a_python_that_lacks_a_package_gets_directions(installed, tmp_path):
    venv.create(tmp_path)
    env = installed | {"RETICULATE_PYTHON": str(tmp_path / "bin/python")}
    message = run("Rscript", "-e", f"cat(tryCatch({{{FIT}}}, error = conditionMessage))", env=env)
    assert 'RETICULATE_PYTHON = "managed"' in message
    assert re.search(r'-m pip install .*"numba>=', message)


def test_every_method_works_in_a_new_session(installed, tmp_path):
    helpers = ROOT / "r/tests/testthat/helper-data.R"
    save = f"""library(bmds); source("{helpers}")
        fits <- one_of_each()
        saveRDS(list(fits = fits, answers = lapply(fits, every_method)), "fits.rds")"""
    # The package is not attached: reading the file must load it.
    read = f"""saved <- readRDS("fits.rds"); source("{helpers}")
        cat(identical(lapply(saved$fits, every_method), saved$answers))"""
    run("Rscript", "-e", save, env=installed, cwd=tmp_path)
    assert run("Rscript", "-e", read, env=installed, cwd=tmp_path) == "TRUE"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_a_fit_and_leaves_r_usable(installed):
    script = """suppressMessages(library(bmds))
        before <- bayesian_mds(eurodist)
        tryCatch(bayesian_mds(eurodist, burn_in = 1e9, progress = TRUE),
            interrupt = function(e) cat("interrupted "))
        cat(identical(bayesian_mds(eurodist), before))"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["Rscript", "-e", script], env=installed, **pipes) as process:
        try:
            process.stderr.read1()  # the progress bar: sampling has begun
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert output == b"interrupted TRUE", errors
