"""The R package in r/, checked in real R. BMDS_REQUIRE_R turns a skip into a failure."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bmds

SOURCE = Path(__file__).parents[1] / "r"
NEEDS = """stopifnot(packageVersion("reticulate") >= "1.41", packageVersion("coda") > "0",
    packageVersion("testthat") >= "3.0")"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """Runs R CMD check. Returns its folder, and an environment in which R finds the package."""
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", NEEDS], capture_output=True).returncode:
        give_up = pytest.fail if os.environ.get("BMDS_REQUIRE_R") else pytest.skip
        give_up("needs R on the PATH, with reticulate 1.41 or later, coda and testthat")
    folder = tmp_path_factory.mktemp("r")
    # An empty repository keeps the check from asking CRAN for its index.
    (folder / "src/contrib").mkdir(parents=True)
    (folder / "src/contrib/PACKAGES").touch()
    (folder / "profile.R").write_text(f'options(repos = c(CRAN = "{folder.as_uri()}"))\n')
    env = os.environ | {
        "RETICULATE_PYTHON": sys.executable,
        "R_PROFILE_USER": str(folder / "profile.R"),
    }
    run("R", "CMD", "build", SOURCE, cwd=folder, env=env)
    archive = f"bmds_{bmds.__version__}.tar.gz"  # so the two versions must agree
    run("R", "CMD", "check", "--no-manual", archive, cwd=folder, env=env)
    results = folder / "bmds.Rcheck"
    return results, env | {"R_LIBS": os.pathsep.join([str(results), env.get("R_LIBS", "")])}


def test_r_cmd_check_is_clean_and_runs_every_test(checked):
    results, _ = checked
    log = (results / "00check.log").read_text()
    assert "Status: OK" in log, log
    assert "FAIL 0 | WARN 0 | SKIP 0 | PASS" in (results / "tests/testthat.Rout").read_text()


def test_another_module_named_bmds_gets_directions(checked, tmp_path):
    (tmp_path / "bmds.py").touch()
    script = "cat(tryCatch(bmds::bayesian_mds(eurodist), error = conditionMessage))"
    message = run("Rscript", "-e", script, env=checked[1] | {"PYTHONPATH": str(tmp_path)})
    assert "RETICULATE_PYTHON" in message
    assert "belongs to another package" in message


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_a_fit_and_leaves_r_usable(checked):
    script = """suppressMessages(library(bmds))
        before <- bayesian_mds(eurodist)
        tryCatch(bayesian_mds(eurodist, burn_in = 1e9, progress = TRUE),
            interrupt = function(e) cat("interrupted "))
        cat(identical(bayesian_mds(eurodist), before))"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["Rscript", "-e", script], env=checked[1], **pipes) as process:
        try:
            process.stderr.read1()  # the progress bar: sampling has begun
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert output == b"interrupted TRUE", errors
