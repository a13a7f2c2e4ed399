import ast
import errno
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
from bmds.cli.options import PUBLISHED

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
QUICK = "--method slice --n-samples 80"


def table(path):
    return pd.read_csv(path, index_col=0)


def listing(folder):
    return {path.name for path in Path(folder).iterdir()}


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


def test_only_public_names_are_used():
    for path in Path(outputs.__file__).parent.glob("*.py"):
        tree = ast.parse(path.read_text())
        tree.body = [node for node in tree.body if not isinstance(node, ast.If)]  # types only
        modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        ours = {name.split(".")[1] for name in modules if name.startswith("bmds.")}
        assert ours <= {"cli", "errors"}, path


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("fit", "fit"),
        ("fit", "bayesian_mds"),
        ("unfold", "bayesian_unfolding"),
        ("choose-dims", "choose_dims"),
    ],
)
def test_every_argument_has_a_flag_with_its_default(command, function):
    flags = {option.name: option.default for option in main.commands[command].params}
    for name, argument in inspect.signature(getattr(bmds, function)).parameters.items():
        if name not in ("D", "P", "data", "executor", "dims"):
            assert name in flags
            assert not argument.default or name in PUBLISHED or flags[name] == argument.default


@pytest.mark.parametrize(
    ("flags", "function", "options"),
    [
        ("", "fit", {}),
        ("--model published", "bayesian_mds", {}),
        ("--tau-max 10", "bayesian_mds", {}),
        ("--noise normal", "bayesian_mds", {"noise": "normal"}),
    ],
)
def test_the_model_is_bmds_fits_unless_a_flag_is_the_published_ones(
    run, D, no_plots, flags, function, options
):
    run(f"fit d.csv --out out --effort 1e-5 {flags}")
    expected = getattr(bmds, function)(bmds.read_dissimilarities("d.csv"), effort=1e-5, **options)
    np.testing.assert_array_equal(bmds.load("out/fit.bmds").draws, expected.draws)


def test_raw_data_reach_the_fit_as_they_are(run, no_plots):
    votes = bmds.datasets.senate109_votes().iloc[1::12, ::5]
    (votes + 10).copy().assign(age=60).to_csv("v.csv")
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (9, 30)), list("abcdefghi"))
    counts.add_prefix("species ").to_csv("c.csv")
    for flags, data, metric in [
        ("v.csv --votes --yea 11 --nay 16 --ignore age", votes, "votes"),
        ("c.csv --metric Bray --exclude i", counts[:8], "braycurtis"),
    ]:
        run(f"fit {flags} --out out --overwrite --effort 1e-5")
        expected = bmds.fit(data, metric=metric, effort=1e-5)
        np.testing.assert_array_equal(bmds.load("out/fit.bmds").draws, expected.draws)


def test_a_failed_write_names_its_file_and_keeps_the_report(run, D, monkeypatch):
    def fill_the_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_the_disk)
    result = run(f"fit d.csv --out out {QUICK}", 1)
    assert "8 objects" in result.stdout
    assert "fit.bmds: No space left" in result.stderr
    assert not listing("out")


def test_members_with_one_name_keep_their_own_groups(run, no_plots):
    Path("v.csv").write_text(
        "name,party,a,b,c,d,e\nReed,Blue,1,1,0,0,1\nVale,Red,1,1,1,1,0\nLund,Green,0,0,1,1,1\n"
        "Reed,Green,0,1,1,0,0\nMarsh,Blue,1,0,0,0,1\n"
    )
    run(f"fit v.csv --votes --min-shared 3 --groups v.csv party --exclude Vale --out out {QUICK}")
    medians = pd.read_csv("out/group_medians.csv")
    assert dict(medians[["object", "group"]].to_numpy()) == {
        "Reed": "Blue",
        "Marsh": "Blue",
        "Lund": "Green",
        "Reed (2)": "Green",
    }


def test_fit_writes_what_python_gives(run, D):
    result = run(f"fit d.csv --out out --seed 3 {QUICK}")
    expected = assert_is_fit_of(D, seed=3)
    assert listing("out") == set(outputs.FIT_FILES)
    np.testing.assert_allclose(table("out/positions.csv"), expected.summary())
    np.testing.assert_allclose(table("out/mean_distances.csv"), expected.distance_mean)
    assert Path("out/report.txt").read_text() == result.stdout
    assert Path("out/map.png").read_bytes().startswith(b"\x89PNG")


def test_demo_prints_a_short_report_and_leaves_a_picture(run):
    report = run("demo").stdout
    assert "102 objects" in report
    assert len(report.splitlines()) < 25
    assert listing(".") == {"bmds-demo.png"}


def test_the_published_demo_runs_where_it_cannot_write(run):
    Path("bmds-demo.png").mkdir()
    result = run("demo --model published")
    assert "Prior" in result.stdout
    assert "No picture was written" in result.stderr


def test_demo_needs_no_extra(run, no_plots):
    result = run("demo --out out")
    assert "102 objects" in result.stdout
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
    assert "'999'" in run(f"{line} --names m.csv bioname --groups m.csv party").stdout
    assert_is_fit_of(bmds.from_votes(votes), weights=bmds.shared_votes(votes))
    assert list(table("out/positions.csv").index) == names


def test_right_and_up(run, D, no_plots):
    for label in "AB":
        run(f"fit d.csv --out {label} --right {label} --up {label} {QUICK}")
        assert (table(f"{label}/positions.csv").loc[label, ["D1", "D2"]] > 0).all()
    run(f"fit d.csv --out turned --right A --up B --rotate {QUICK}")
    turned = table("turned/positions.csv")
    assert abs(turned.D2["A"]) < 1e-9 < min(turned.D1["A"], turned.D2["B"])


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
    for name in ("positions.csv", "map.png", "notes.txt", "blocs.csv"):
        Path("out", name).write_text("old")
    assert "--overwrite" in run(f"fit d.csv --out out {QUICK}", 1).stderr
    run("fit d.csv --out out --overwrite --chains 0", 1)
    assert Path("out/positions.csv").read_text() == "old"
    assert "this fit: blocs.csv" in run(f"fit d.csv --out out --overwrite {QUICK}").stderr
    assert listing("out") == {*outputs.FIT_FILES, "notes.txt", "blocs.csv"} - {"map.png"}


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
        ("d.csv --out out --yea 1", 1, "--yea needs --votes"),
        ("d.csv --out out --votes --raters", 1, "not both"),
        ("d.csv --out out --raters --layout long", 1, "--layout does not go with --raters"),
        ("d.csv --out out --metric cosine --tau-max 5", 1, "takes dissimilarities"),
        ("d.csv --out out --rotate", 1, "needs --right"),
        ("d.csv --out out --arrows wide.csv", 1, "wide.csv lacks a row. No object is labelled 'D'"),
        ("d.csv --out out --right Z", 1, "No object is labelled 'Z'"),
        ("d.csv --out out --groups d.csv party", 1, "no column named 'party'"),
        ("s.csv --out out", 1, "Convert it with --similarities"),
        ("s.csv --out out --similarities --conversion log", 1, "--conversion log cannot"),
        ("km.csv --out out", 1, "--decimal , for 3313"),
        ("wide.csv --out out", 1, "--votes"),
    ],
)
def test_errors_are_one_line_and_come_before_sampling(run, D, monkeypatch, line, status, message):
    monkeypatch.setattr(bmds, "fit", None, raising=False)
    if line.startswith("s.csv"):
        line += " --right A"  # so that the data are checked before the call
    (1 - D).to_csv("s.csv")
    D[:3].to_csv("wide.csv")
    Path("km.csv").write_text(";A;B\nA;0;3.313\nB;3.313;0\n")
    (error,) = run(f"fit {line}", status).stderr.splitlines()
    assert message in error


def test_ctrl_c(run, D, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(bmds, "fit", interrupt, raising=False)
    assert run("fit d.csv --out out", 130).stderr == "Interrupted.\n"
    assert not listing("out")


def test_choose_dims(run, D):
    assert "Best" in run("choose-dims d.csv --dims 1-2 --folds 2 --out out").stdout
    expected = bmds.choose_dims(D, [1, 2], folds=2).table
    pd.testing.assert_frame_equal(table("out/dimensions.csv"), expected)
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
    assert "--no-thermometers" in run("unfold t.csv --exclude age --out out", 1).stderr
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
