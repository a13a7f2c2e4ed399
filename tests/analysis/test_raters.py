from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

STRETCHES = np.array([[1.3, 0.4], [1, 1], [0.4, 1.3], [1.1, 0.9], [0.9, 1.1]])
TURN = np.array([[np.cos(0.5), -np.sin(0.5)], [np.sin(0.5), np.cos(0.5)]])


def rated(noise=0.0, seed=0):
    """A map, and ratings that stretch it along axes which are not the map's."""
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(14, 2))
    y = np.linalg.qr(y - y.mean(axis=0))[0]
    stretches = STRETCHES / np.sqrt(np.mean(STRETCHES**2, axis=1, keepdims=True))
    matrices = [squareform(pdist(y * s) * rng.lognormal(0, noise, 91)) for s in stretches]
    return y @ TURN.T, matrices, stretches / np.sqrt(np.mean(stretches**2, axis=0))


def test_stretches_and_their_axes_are_recovered(fit_around):
    x, matrices, truth = rated()
    matrices[1] = 10 * matrices[1]
    matrices[2][0, 1] = matrices[2][1, 0] = np.nan
    result = fit_around(x, 1e-6).raters(matrices)
    assert result.axes == pytest.approx(TURN, abs=1e-3)
    assert result.table[["D1", "D2"]].to_numpy() == pytest.approx(truth, abs=1e-3)
    assert result.table["r2"].to_numpy() == pytest.approx(1)
    assert result.table["size"].iloc[1] / result.table["size"].iloc[0] == pytest.approx(
        10, rel=1e-3
    )


def test_intervals_cover(fit_around):
    shares = []
    for seed in range(20):
        x, matrices, truth = rated(0.1, seed)
        table = fit_around(x, 1e-6).raters(matrices, level=0.9).table
        shares.append(
            np.mean((table["D1_lower"] < truth[:, 0]) & (truth[:, 0] < table["D1_upper"]))
        )
    assert np.mean(shares) == pytest.approx(0.9, abs=3 * np.std(shares, ddof=1) / 20**0.5)


def test_labelled_matrices_an_array_and_the_fits_own_agree(fit_around):
    x, matrices, _ = rated(0.1)
    fit = fit_around(x)
    expected = fit.raters(np.array(matrices)).table.to_numpy()
    frames = {f"r{r}": pd.DataFrame(m, fit.labels, fit.labels) for r, m in enumerate(matrices)}
    backwards = {name: frame.iloc[::-1, ::-1] for name, frame in frames.items()}
    first, second = np.triu_indices(14, 1)
    own = {"raters": tuple(frames), "ratings": np.array([squareform(m) for m in matrices])}
    data = replace(fit.model.observations, first=first, second=second, **own)
    for result in (
        fit.raters(backwards),
        replace(fit, model=replace(fit.model, observations=data)).raters(),
    ):
        assert list(result.table.index) == list(frames)
        assert result.table.to_numpy() == pytest.approx(expected)


def test_bad_ratings(fit_around):
    x, matrices, _ = rated()
    for ratings, message in [
        (None, "not made from several raters"),
        (matrices[:1], "at least 2 raters"),
        ([matrices[0], 1 - np.eye(14)], "Leave out '2'"),
        ([matrices[0], matrices[1][:5, :5]], "Rater '2' has objects that the fit lacks"),
        ("ratings.csv", "one matrix for each rater"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            fit_around(x).raters(ratings)
    with pytest.raises(ValueError, match="only one"):
        fit_around(x[:, :1]).raters(matrices)
