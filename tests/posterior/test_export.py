import csv
import errno
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import bmds
from bmds.diagnostics.mixing import chain_lengths
from bmds.posterior.export import atomic_write, spreadsheet_text, write_csv

AT_RISK = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1", " =A\n1", "'=A1", "007", "1.10", "1E5", "3-4"]
AT_RISK += ["12:30", "5%", "(12)", "SEPT2", "1-Mar", "TRUE", "1234567890123456789"]
HARMLESS = ["Zürich", "12", "0", "May", "Site 3", "A-1", "Marx 2", "'s-Hertogenbosch", 'a,"b"', ""]


def test_only_text_at_risk_is_marked():
    assert [spreadsheet_text(text) for text in AT_RISK] == [f"'{text}" for text in AT_RISK]
    assert [spreadsheet_text(text) for text in HARMLESS] == HARMLESS


def test_csv_guards_every_text_cell_and_no_number(tmp_path):
    index = pd.MultiIndex.from_tuples([("=a", "Zürich"), ('b,"c"', "007")], names=["=i", "j"])
    table = pd.DataFrame({"=x": [-1 / 3, 2.0], "group": pd.Categorical(["@g", "h"])}, index)
    before = table.copy()
    write_csv(table, tmp_path / "table.csv")
    text = (tmp_path / "table.csv").read_text("utf-8")
    assert text[0] == "\ufeff"
    assert list(csv.reader(text[1:].splitlines(), quoting=csv.QUOTE_NONNUMERIC)) == [
        ["'=i", "j", "'=x", "group"],
        ["'=a", "Zürich", -1 / 3, "'@g"],
        ['b,"c"', "'007", 2.0, "h"],
    ]
    pd.testing.assert_frame_equal(table, before)


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_failed_write_names_its_file(tmp_path):
    with pytest.raises(OSError) as caught, atomic_write(tmp_path / "result"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, str(tmp_path / "result"))
    assert not list(tmp_path.iterdir())
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_termination_leaves_nothing_behind(tmp_path):
    code = f"""
import signal
from bmds.posterior.export import atomic_write
with atomic_write({str(tmp_path / "result")!r}):
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_a_write_follows_links_and_keeps_a_file_private(tmp_path):
    path, link = tmp_path / "result", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "message"), [(".", "is a folder"), ("absent/a", "no folder")])
def test_impossible_paths(tmp_path, name, message):
    with pytest.raises(OSError, match=message):
        write_csv(pd.DataFrame(), tmp_path / name)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_gets_each_chain_and_agrees_on_its_mixing(any_fit):
    arviz = pytest.importorskip("arviz")
    data = any_fit.to_arviz()
    positions = data.posterior["positions"]
    assert positions.dims == ("chain", "draw", "object", "dimension")
    assert data.posterior.attrs["inference_library"] == "bmds"
    lengths = chain_lengths(any_fit.n_samples, any_fit.chains)
    chains = np.split(any_fit.draws[:, 2, 0], np.cumsum(lengths)[:-1])
    expected = [chain[-lengths.min() :] for chain in chains]
    assert_array_equal(positions.sel(object="C", dimension="D1"), expected)
    if any_fit.n_samples > 1:
        ours = any_fit.diagnostics.table().loc["tau", "r_hat"]
        assert float(arviz.rhat(data, var_names=["tau"])["tau"]) == pytest.approx(ours, abs=1e-3)
        assert len(arviz.summary(data)) == any_fit.positions.size + 2


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::bmds.ConvergenceWarning")
def test_arviz_gets_every_parameter_by_name():
    pytest.importorskip("arviz")
    fit = bmds.fit(bmds.datasets.eurodist().iloc[:8, :8], n_samples=100, effort=1e-5)
    data = fit.to_arviz()
    assert set(data.posterior.data_vars) == {*fit.parameters, "positions", "sigma"} - {"sse"}
    athens = data.posterior["specificity"].sel(object="Athens")
    assert_array_equal(np.ravel(athens), fit.parameters["specificity"][:, 0])
