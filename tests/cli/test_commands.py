import inspect
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bmds
from bmds.cli import main, outputs

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
QUICK = "--method slice --n-samples 80"


def table(path):
    return pd.read_csv(path, index_col=0)


def listing(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)


def assert_is_fit_of(D, **options):
    expected = bmds.bayesian_mds(D, method="slice", n_samples=80, **options)
    fit = bmds.load("out/fit.bmds")
    np.testing.assert_allclose(fit.model.observations.values, expected.model.observations.values)
    np.testing.assert_allclose(fit.draws, expected.draws)
    return expected


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from bmds.cli import main\n"
        "for words in [[], *([name] for name in main.commands)]:\n"
        "    main([*words, '--help'], standalone_mode=False)\n"
        "assert not {'numba', 'numpy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_python_m_bmds():
    output = subprocess.check_output([sys.executable, "-m", "bmds", "--version"], text=True)
    assert bmds.__version__ in output


@pytest.mark.parametrize(
    ("command", "function"),
    [("fit", "bayesian_mds"), ("unfold", "bayesian_unfolding"), ("choose-dims", "choose_dims")],
)
def test_every_argument_has_a_flag_with_its_default(command, function):
    flags = {option.name: option.default for option in main.commands[command].params}
    for name, argument in inspect.signature(getattr(bmds, function)).parameters.items():
        if name not in ("D", "P", "executor", "dims"):
            assert name in flags
            assert not argument.default or flags[name] == argument.default


def test_fit_writes_what_python_gives(run, D):
    result = run(f"fit d.csv --out out --seed 3 {QUICK}")
    expected = assert_is_fit_of(D, seed=3)
    assert listing("out") == set(outputs.FIT_FILES)
    np.testing.assert_allclose(table("out/positions.csv"), expected.summary())
    np.testing.assert_allclose(table("out/mean_distances.csv"), expected.distance_mean)
    assert Path("out/report.txt").read_text() == result.stdout
    assert Path("out/map.png").read_bytes().startswith(b"\x89PNG")


def test_demo_needs_no_extra(run, no_plots):
    result = run("demo --out out")
    assert "102 objects" in result.stdout
    assert "OBAMA" in result.stdout
    assert "needs matplotlib" in result.stderr
    assert listing("out") == set(outputs.FIT_FILES) - {"map.png"}


def test_similarities_noise_and_weights(run, D, no_plots):
    similar, weights = (9 - D).round(2), 1 + D.round()
    similar.mask(np.eye(8, dtype=bool)).to_csv("s.csv", sep=";", decimal=",")
    weights.to_csv("w.csv", header=False, index=False)
    run(f"fit s.csv --similarities --maximum 9 --noise normal --weights w.csv --out out {QUICK}")
    assert_is_fit_of(9 - similar, noise="normal", weights=weights)


def test_voteview_with_names_groups_and_shared_votes(run):
    votes = bmds.datasets.senate109_votes().iloc[1::12, ::5]
    names, ids = list(votes.index), range(100, 100 + len(votes))
    casts = votes.set_axis(ids).set_axis(range(129), axis=1).stack()
    casts.loc[999, 0] = 1  # too few votes to be placed
    casts.rename_axis(["icpsr", "rollnumber"]).rename("cast_code").to_csv("v.csv")
    pd.DataFrame({"icpsr": ids, "bioname": names, "party": "x"})[::-1].to_csv("m.csv", index=False)
    line = f"fit v.csv --votes --weights shared --out out {QUICK}"
    assert "'999'" in run(line, 1).stderr
    run(f"{line} --exclude 999 --names m.csv bioname --groups m.csv party")
    assert_is_fit_of(bmds.from_votes(votes), weights=bmds.shared_votes(votes))
    assert list(table("out/positions.csv").index) == names


def test_right_and_up(run, D, no_plots):
    for label in "AB":
        run(f"fit d.csv --out {label} --right {label} --up {label} {QUICK}")
        assert (table(f"{label}/positions.csv").loc[label, ["D1", "D2"]] > 0).all()


def test_unnamed_objects_count_from_one_and_formulas_stay_text(run, D, no_plots):
    D.to_csv("bare.csv", header=False, index=False)
    run(f"fit bare.csv --out bare --exclude 1 {QUICK}")
    assert list(table("bare/positions.csv").index) == list(range(2, 9))
    D.rename(index={"A": "=A1"}, columns={"A": "=A1"}).to_csv("d.csv")
    run(f"fit d.csv --out out {QUICK}")
    assert table("out/mean_distances.csv").columns[0] == "'=A1"


@pytest.mark.parametrize(("limit", "value"), [("MOST_SQUARE", 7), ("SPARSE", 1.1)])
def test_large_or_sparse_fits_write_no_square_table(run, D, no_plots, monkeypatch, limit, value):
    monkeypatch.setattr(outputs, limit, value)
    run(f"fit d.csv --out out {QUICK}")
    listed = pd.read_csv("out/mean_distances.csv", index_col=[0, 1])
    assert len(listed) == 28
    assert listed.loc[("A", "C"), "mean"] == pytest.approx(
        bmds.load("out/fit.bmds").distance_mean[0, 2]
    )
    monkeypatch.setattr(outputs, "MOST_LISTED", 27)
    assert "too many" in run(f"fit d.csv --out out --overwrite {QUICK}").stderr
    assert "mean_distances.csv" not in listing("out")


def test_results_are_replaced_only_when_asked(run, D, no_plots):
    Path("out").mkdir()
    for name in ("positions.csv", "map.png", "notes.txt"):
        Path("out", name).write_text("old")
    assert "--overwrite" in run(f"fit d.csv --out out {QUICK}", 1).stderr
    run("fit d.csv --out out --overwrite --chains 0", 1)
    assert Path("out/positions.csv").read_text() == "old"
    run(f"fit d.csv --out out --overwrite {QUICK}")
    assert listing("out") == {*outputs.FIT_FILES, "notes.txt"} - {"map.png"}


def test_an_input_is_never_replaced(run, D):
    D.to_csv("mean_distances.csv")
    assert "the input" in run("fit mean_distances.csv --out . --overwrite", 1).stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("absent.csv --out out", 2, "does not exist"),
        ("d.csv", 2, "--out"),
        ("d.csv --out d.csv/out", 1, "Cannot write in"),
        ("d.csv --out out --weights absent.csv", 1, "absent.csv: No such file"),
        ("d.csv --out out --weights shared", 1, "needs --votes"),
        ("d.csv --out out --maximum 9", 1, "--maximum needs --similarities"),
        ("d.csv --out out --right Z", 1, "No object is labelled 'Z'"),
        ("d.csv --out out --groups d.csv party", 1, "no column named 'party'"),
        ("s.csv --out out", 1, "Convert it with --similarities"),
        ("s.csv --out out --similarities --conversion log", 1, "--conversion 'log' cannot"),
        ("km.csv --out out", 1, "--decimal ',' for 3313"),
        ("wide.csv --out out", 1, "use --votes"),
    ],
)
def test_errors_are_one_line_and_come_before_sampling(run, D, monkeypatch, line, status, message):
    monkeypatch.setattr(bmds, "bayesian_mds", None, raising=False)
    (1 - D).to_csv("s.csv")
    D[:3].to_csv("wide.csv")
    Path("km.csv").write_text(";A;B\nA;0;3.313\nB;3.313;0\n")
    (error,) = run(f"fit {line}", status).stderr.splitlines()
    assert message in error


def test_ctrl_c(run, D, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(bmds, "bayesian_mds", interrupt, raising=False)
    assert run("fit d.csv --out out", 130).stderr == "Interrupted.\n"
    assert not listing("out")


def test_choose_dims(run, D):
    assert "Best" in run("choose-dims d.csv --dims 1-2 --folds 2 --out out").stdout
    expected = bmds.choose_dims(D, [1, 2], folds=2).table
    np.testing.assert_allclose(table("out/dimensions.csv"), expected)
    assert "dimensions.png" in listing("out")


@pytest.mark.parametrize("header", [True, False])
def test_place(run, D, no_plots, header):
    D.iloc[:7, :7].to_csv("old.csv")
    D.iloc[7:, :7].to_csv("new.csv", header=header, index=header)
    run(f"fit old.csv --out out {QUICK}")
    run("place out/fit.bmds new.csv --out out")
    expected = bmds.load("out/fit.bmds").place(D.iloc[7:, :7])
    np.testing.assert_allclose(table("out/placed.csv")[["D1", "D2"]], expected.positions)


def test_unfold(run):
    ratings = pd.DataFrame(np.random.default_rng(0).uniform(0, 99, (9, 5)), columns=list("abcde"))
    ratings.iloc[2, 1:] = np.nan
    ratings.assign(age=300).to_csv("t.csv", index=False)
    run(f"unfold t.csv --thermometers --exclude age --out out {QUICK}")
    expected = bmds.bayesian_unfolding(ratings, thermometers=True, method="slice", n_samples=80)
    assert listing("out") == set(outputs.UNFOLDING_FILES)
    np.testing.assert_allclose(table("out/stimuli.csv")[["D1", "D2"]], expected.stimuli)
    np.testing.assert_allclose(table("out/ideal_points.csv")[["D1", "D2"]], expected.ideal_points)
    assert list(table("out/dropped.csv").index) == [3]


@pytest.mark.skipif(not shutil.which("jags"), reason="needs the jags program")
@pytest.mark.parametrize("pins", ["", "--pin A 0,0 --pin D NA,0 --pos-stims D --pos-stims E"])
@pytest.mark.parametrize(
    ("iterations", "status", "verdict"),
    [(100, 4, "inconclusive"), pytest.param(20_000, 0, "agree", marks=pytest.mark.slow)],
)
def test_check_jags(run, D, pins, iterations, status, verdict):
    result = run(f"check-jags d.csv {pins} --iterations {iterations}", status)
    assert result.stdout.endswith(f"Verdict: {verdict}\n")
    assert ("3 coordinates pinned" in result.stdout) == bool(pins)


def test_check_jags_without_jags(run, D, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install jags" in run("check-jags d.csv", 1).stderr
