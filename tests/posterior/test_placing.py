from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist, squareform

import bmds
from bmds.sampling import newcomers

NAMES = list("ABCDEFGHIJKLMNOPQRST")


def noisy(distances, rng, sigma=0.35):
    return distances * np.exp(sigma * rng.normal(size=distances.shape))


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20, 2))
    D = pd.DataFrame(squareform(noisy(pdist(x), rng)), NAMES, NAMES)
    rows = noisy(cdist(rng.normal(size=(3, 2)), x), rng)
    return bmds.bayesian_mds(D, threads=1), D, pd.DataFrame(rows, ["x", "y", "z"], NAMES)


def frozen(fit, x, tau, noise, count=4000):
    """A fit whose draws are all the map `x`, so that quadrature gives the exact answer."""
    model = replace(fit.model, noise=noise, tau_max=100.0, n_dims=x.shape[1])
    return replace(
        fit, model=model, draws=np.tile(x, (count, 1, 1)), parameters={"tau": np.full(count, tau)}
    )


@pytest.mark.parametrize("noise", ["lognormal", "normal"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_dims", [1, 2])
def test_draws_match_quadrature_when_there_are_two_sites(case, noise, weighted, n_dims):
    rng = np.random.default_rng(1)
    if n_dims == 2:  # objects nearly in line, and a newcomer on one side or the other
        x, at = rng.normal(size=(20, 2)) * [3, 0.08], [0.5, 3]
    else:  # objects in a huddle, and a newcomer to its left or right
        x, at = rng.normal(size=(20, 1)) * 0.07, [3]
    x -= x.mean(axis=0)
    row, tau = cdist([at], x)[0], 100.0 if noise == "lognormal" else 10.0
    weights = rng.uniform(0.2, 1, 20) if weighted else np.ones(20)
    fit = frozen(case[0], x, tau, noise)
    draws = fit.place(row, weights=weights if weighted else None).draws[:, 0]

    grid = np.stack(np.meshgrid(*[np.linspace(-5, 5, 400)] * n_dims), -1).reshape(-1, n_dims)
    d, sd = cdist(grid, x), (tau * weights) ** -0.5
    if noise == "lognormal":
        each = stats.norm.logpdf(np.log(row), np.log(d), sd)
    else:
        each = stats.norm.logpdf(row, d, sd) - stats.norm.logcdf(d / sd)
    density = np.exp(each.sum(axis=1) + stats.norm.logpdf(grid, 0, fit.prior_sd).sum(axis=1))
    density /= density.sum()
    assert 0.02 < density @ (grid[:, -1] < 0) < 0.4
    for quantity in (lambda p: p[:, -1] < 0, lambda p: p[:, 0], lambda p: np.abs(p[:, -1])):
        mean = density @ quantity(grid)
        variance = density @ (quantity(grid) - mean) ** 2
        assert abs(quantity(draws).mean() - mean) < 4 * np.sqrt(variance / len(draws))
        squares = (quantity(draws) - mean) ** 2
        assert abs(squares.mean() - variance) < 4 * stats.sem(squares)


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_90_percent_regions_cover_90_percent():
    rng, shares = np.random.default_rng(2), []
    for _ in range(20):
        x, new = rng.normal(size=(30, 2)), rng.normal(size=(15, 2))
        fit = bmds.bayesian_mds(noisy(pdist(x), rng), 2, 400, effort=0.002, tau_max=100, threads=1)
        draws = fit.place(noisy(cdist(new, x), rng), threads=1).draws
        left, _, right = np.linalg.svd((x - x.mean(axis=0)).T @ fit.positions)
        truth = (new - x.mean(axis=0)) @ left @ right
        gaps = np.concatenate([truth[None], draws]) - draws.mean(axis=0)
        precision = np.linalg.inv(np.einsum("sik,sil->ikl", gaps[1:], gaps[1:]))
        radii = np.einsum("sik,ikl,sil->si", gaps, precision, gaps)
        shares.append(np.mean(radii[0] <= np.quantile(radii[1:], 0.9, axis=0)))
    print(f"coverage {np.mean(shares):.3f}, standard error {stats.sem(shares):.3f}")
    assert abs(np.mean(shares) - 0.9) < 3 * stats.sem(shares)


def test_each_draw_follows_its_own_map_in_any_block(case, monkeypatch):
    fit = case[0]
    monkeypatch.setattr(newcomers, "BLOCK", 5000)
    x, at = fit.positions, np.array([0.2, 0.3])
    turns = stats.ortho_group.rvs(2, size=1000, random_state=0)
    turned = replace(frozen(fit, x, 100.0, "lognormal", 1000), draws=x @ turns)
    draws = turned.place(cdist([at], x)).draws[:, 0]
    assert np.abs(draws - at @ turns).max() < 0.2


def test_the_old_map_and_the_rows_stay_as_they_are(case):
    fit, _, rows = case
    before, cells = fit.draws.copy(), rows.to_numpy().copy()
    cells[0, 0] = 1e-12
    placed = fit.place(cells)
    assert placed.draws.shape == (1000, 3, 2)
    assert cells[0, 0] == 1e-12
    np.testing.assert_array_equal(fit.draws, before)


def test_a_row_gets_the_same_draws_however_it_arrives(case):
    fit, _, rows = case
    placed = fit.place(rows, threads=2)
    assert list(placed.summary().index) == placed.labels == ["x", "y", "z"]
    for same in (rows.loc["y"], rows.loc["y"][::-1], list(rows.loc["y"]), rows.iloc[1:, ::-1]):
        np.testing.assert_array_equal(fit.place(same, threads=1).draws[:, 0], placed.draws[:, 1])
    assert not np.array_equal(fit.place(rows, seed=1).draws, placed.draws)


def test_absent_missing_zero_and_weightless_pairs_are_left_out_alike(case):
    fit, _, rows = case
    expected = fit.place(rows.drop(columns="A")).draws
    for blank in (np.nan, 0, -1, np.inf):
        np.testing.assert_array_equal(fit.place(rows.assign(A=blank)).draws, expected)
    weights = np.ones((3, 20))
    weights[:, -1] = 0
    np.testing.assert_array_equal(fit.place(rows.iloc[:, ::-1], weights=weights).draws, expected)


def test_a_fitted_object_lands_on_itself(case):
    fit, D, _ = case
    np.testing.assert_array_equal(fit.place(D + 1e-9).draws, fit.draws)


def test_units_do_not_matter():
    D = bmds.datasets.eurodist()
    others = D.drop(index="Paris", columns="Paris")
    fit = bmds.bayesian_mds(others, threads=1)
    paris = fit.place(D.loc["Paris"].drop("Paris"))
    distances = cdist(paris.positions, fit.positions)[0]
    assert np.median(np.abs(np.log(distances / D.loc["Paris", others.index]))) < 0.15


def test_bad_rows_are_refused(case):
    fit, _, rows = case
    for message, bad, weights in [
        ("each of the 20 fitted objects", np.ones(19), None),
        ("include 'Z'", rows.rename(columns={"A": "Z"}), None),
        ("no usable dissimilarity above zero for 'y'", rows.mul([1, np.nan, 1], axis=0), None),
        ("weights has shape", rows, np.ones(20)),
        ("'x', 'A' has -1", rows, -np.ones((3, 20))),
    ]:
        with pytest.raises(ValueError, match=message):
            fit.place(bad, weights=weights)
