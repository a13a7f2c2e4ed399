import io
import json
import pickle
import time
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform

import bmds

SAMPLE = Path(__file__).with_name("format-1.bmds")  # never regenerate: users have such files
SAMPLE_2 = SAMPLE.with_name("format-2.bmds")  # nor this


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if is_dataclass(ours):
        for field in fields(ours):
            assert_same(getattr(ours, field.name), getattr(theirs, field.name))
    elif isinstance(ours, dict):
        assert_same(tuple(ours.items()), tuple(theirs.items()))
    elif isinstance(ours, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert_array_equal(ours, theirs, strict=True)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def altered(folder, name, content, sample=SAMPLE):
    with zipfile.ZipFile(folder / "altered", "w") as archive:
        for member, data in (members(sample) | {name: content}).items():
            if data is not None:
                archive.writestr(member, data)
    return folder / "altered"


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def test_every_field_survives(any_fit, tmp_path):
    any_fit.save(tmp_path / "fit")
    assert_same(bmds.load(tmp_path / "fit"), any_fit)
    assert_same(pickle.loads(pickle.dumps(any_fit)), any_fit)


def test_pickles_leave_cached_tables_out(plain_fit):
    size = len(pickle.dumps(plain_fit))
    assert plain_fit.distance_mean.shape == (8, 8)
    assert len(pickle.dumps(plain_fit)) == size


def test_format_1_keeps_its_meaning():
    fit = bmds.load(SAMPLE)
    data = fit.model.observations
    assert fit.version == "0.1.0"
    assert fit.labels == ["Zürich", "=1+1", "東京", "007"]
    assert (fit.model.noise.name, fit.prior_sd, fit.coverage) == ("normal", 7, None)
    assert (fit.run.method, fit.run.seed, fit.chains, fit.run.burn_in) == ("slice", 5, 2, 50)
    assert (data.first.tolist(), data.second.tolist()) == ([0, 0, 0, 1, 2], [1, 2, 3, 2, 3])
    assert data.values.tolist() == [3, 5, 4, 4, 3]
    assert data.weights.tolist() == [0.5, 1.5, 1, 1, 1]
    assert {cause: at.tolist() for cause, at in fit.dropped.items()} == {"missing": [[1, 3]]}
    assert fit.model.lower[:2].tolist() == [[0, 0], [0, -np.inf]]
    assert fit.model.upper[:2].tolist() == [[0, 0], [np.inf, np.inf]]
    assert fit.draws.shape == (20, 4, 2)
    tau = fit.diagnostics.table().loc["tau"]
    assert (tau["mean"], tau["sd"]) == pytest.approx((fit.tau, fit.tau_draws.std(ddof=1)))
    distances_ess = np.percentile(fit.diagnostics.mixing.ess_bulk[:-2], 5)
    found = [*fit.positions[2], fit.sigma, fit.diagnostics.r_hat, distances_ess]
    assert found == pytest.approx([-0.81467382, 0.78058345, 0.19252388, 2.7523421, 5.6491507])


def test_format_1_serves_every_query_and_saves_again_whole(tmp_path):
    fit = bmds.load(SAMPLE)
    assert not fit.converged and "2 coordinates pinned" in " ".join(repr(fit).split())
    assert fit.predict("Zürich", "=1+1") == pytest.approx(3, rel=0.2)
    assert len(fit.summary()) == len(fit.worst_fitting()) == len(fit.ranks()) == 4
    assert np.isfinite([fit.stress, fit.nonmetric_stress, fit.residual_sd]).all()
    assert np.isfinite(fit.place([1.5, 1.5, 4.2, 4.2]).draws).all()
    fit.save(tmp_path / "again")
    assert_same(bmds.load(tmp_path / "again"), fit)


def rich_fit():
    """Raters, censored cells, a note and labels that are numbers, under `bmds.fit`."""
    rng, names = np.random.default_rng(0), [18, 15, 2, 7, 1, 40]
    distances = pdist(rng.normal(size=(6, 2)))
    raters = {
        name: pd.DataFrame(squareform(distances * rng.lognormal(0, 0.1, 15)), names, names)
        for name in ("A", "B", "C", "D", "É")
    }
    fit = bmds.fit(raters, n_samples=20, effort=1e-4)
    censored = np.array([-1, 1] + [0] * 13, np.int8)
    data = replace(fit.model.observations, censored=censored, notes=("One row was blank.",))
    return replace(fit, model=replace(fit.model, observations=data))


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_all_that_bmds_fit_adds_survives(tmp_path):
    fit = rich_fit()
    fit.save(tmp_path / "fit")
    loaded = bmds.load(tmp_path / "fit")
    assert_same(loaded, fit)
    assert repr(loaded) == repr(fit) and loaded.coverage.noun == "raters"
    assert loaded.index(1) == 4
    assert_array_equal(loaded.place(np.ones(6)).draws, fit.place(np.ones(6)).draws)


def test_format_2_keeps_its_meaning_and_is_still_what_is_written(tmp_path):
    fit = bmds.load(SAMPLE_2)
    data, draws = fit.model.observations, fit.parameters
    assert fit.labels == ["18", "15", "2", "7", "1", "40"] and fit.index(2) == 2
    assert (data.raters, data.notes) == (("A", "B", "C", "D", "É"), ("One row was blank.",))
    assert data.censored.tolist() == [-1, 1] + [0] * 13
    np.testing.assert_allclose(data.ratings.mean(axis=0), data.values)
    assert (fit.model.noise.name, fit.model.prior.name) == ("student", "learned")
    assert fit.coverage[1:] == ("raters", 5) and not fit.converged
    assert (draws["slopes"].shape, draws["specificity"].shape) == ((20, 4), (20, 6))
    found = [*fit.positions[2], fit.sigma, fit.predict(18, 40), fit.diagnostics.r_hat]
    assert found == pytest.approx([-0.30928752, 0.40873005, 0.11827186, 0.79328353, 1.7682178])
    fit.save(tmp_path / "again")
    assert members(tmp_path / "again") == members(SAMPLE_2)


def test_one_fit_always_gives_the_same_bytes(plain_fit, tmp_path, monkeypatch):
    plain_fit.save(tmp_path / "now")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    plain_fit.save(tmp_path / "later")
    assert (tmp_path / "now").read_bytes() == (tmp_path / "later").read_bytes()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("draws", lambda draws: draws * np.nan, "draws has values that are not finite"),
        ("tau", lambda tau: -tau, "tau has values that are not positive"),
        ("scale", lambda scale: 0 * scale, "scale has values that are not positive"),
        ("tau", lambda tau: tau[:, None], "tau has the wrong shape"),
        ("slopes", lambda slopes: slopes[:, :3], "slopes has the wrong shape"),
        ("axis_sd", lambda sds: sds[:, 0], "axis_sd has the wrong shape"),
        ("specificity", lambda own: own[:, 1:], "specificity has the wrong shape"),
        ("specificity", lambda own: own * np.inf, "specificity has values that are not finite"),
    ],
)
def test_impossible_draws_are_named(europe_fit, tmp_path, name, change, message):
    europe_fit.save(tmp_path / "fit")
    content = npy(change(np.load(tmp_path / "fit")[name]))
    with pytest.raises(ValueError, match=message):
        bmds.load(altered(tmp_path, f"{name}.npy", content, tmp_path / "fit"))


def test_a_file_cut_anywhere_is_called_truncated(tmp_path):
    whole = SAMPLE.read_bytes()
    for size in [*range(50, len(whole), 97), len(whole) - 1]:
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(ValueError, match="truncated or damaged"):
            bmds.load(tmp_path / "cut")


def test_a_changed_byte_never_changes_the_fit(tmp_path):
    whole, original = SAMPLE.read_bytes(), bmds.load(SAMPLE)
    for at in range(0, len(whole), 23):
        (tmp_path / "bad").write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            fit = bmds.load(tmp_path / "bad")
        except ValueError as error:
            assert str(tmp_path) in str(error)
        else:
            assert_same(fit, original)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bmds-fit.json", json.dumps({"format": 3, "bmds_version": "9.0"}), "bmds 9.0.*upgrade"),
        ("bmds-fit.json", None, "not a fit"),
        ("weights.npy", None, "damaged.*weights"),
        ("tau.npy", npy(np.ones(3)), "tau has the wrong shape"),
        ("first.npy", npy(np.arange(5)), "objects that do not exist"),
        ("tau.npy", npy(np.array([{}] * 20)), "damaged.*allow_pickle"),
    ],
    ids=["newer", "other zip", "incomplete", "shape", "index", "pickle"],
)
def test_altered_files(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        bmds.load(altered(tmp_path, name, content))


@pytest.mark.parametrize(("content", "message"), [(b"", "is empty"), (b"a,b\n0,1", "not a fit")])
def test_foreign_files(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        bmds.load(tmp_path / "file")
