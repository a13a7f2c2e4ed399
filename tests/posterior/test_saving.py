import io
import json
import pickle
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import bmds

SAMPLE = Path(__file__).with_name("format-1.bmds")  # never regenerate: users have such files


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


def altered(folder, name, content):
    with zipfile.ZipFile(folder / "altered", "w") as archive:
        for member, data in (members(SAMPLE) | {name: content}).items():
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
    assert (fit.model.noise, fit.prior_sd, fit.model.tau_max) == ("normal", 7, 20)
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
    found = [*fit.positions[2], fit.sigma, fit.diagnostics.r_hat, fit.diagnostics.ess_bulk]
    assert found == pytest.approx([-0.81467382, 0.78058345, 0.19252388, 2.7523421, 5.6491507])


def test_format_1_is_still_what_is_written(tmp_path):
    bmds.load(SAMPLE).save(tmp_path / "again")
    assert members(tmp_path / "again") == members(SAMPLE)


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
        ("bmds-fit.json", json.dumps({"format": 2, "bmds_version": "9.0"}), "bmds 9.0.*upgrade"),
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
