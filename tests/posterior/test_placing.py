from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from scipy.spatial.distance import cdist, pdist, squareform

import bmds
from bmds.data.observations import Observations
from bmds.model.fixed_prior import FixedPrior
from bmds.model.learned_prior import LearnedPrior
from bmds.model.lognormal import Lognormal
from bmds.model.normal import Normal
from bmds.model.student import Student
from bmds.sampling import newcomers
from tests import twins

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


def frozen(fit, x, noise, parameters, count=4000):
    """A fit whose draws are all the map `x`, so that quadrature gives the exact answer."""
    prior = LearnedPrior(1.0) if "specificity" in parameters else FixedPrior(10.0)
    model = replace(fit.model, noise=noise, prior=prior, n_dims=x.shape[1])
    tiled = {name: np.array([value] * count) for name, value in parameters.items()}
    return replace(fit, model=model, draws=np.tile(x, (count, 1, 1)), parameters=tiled)


def setting(noise, n_dims):
    if noise != "student":
        published = {"lognormal": (Lognormal(2.0, 100), 100.0), "normal": (Normal(2.0), 10.0)}
        return published[noise][0], {"tau": published[noise][1]}
    pieces = (-1.0, -0.2), (-0.2, 0.3), (0.3, 0.8), (0.8, 1.5)
    return Student(2.0, pieces, 0.01), {
        **{"tau": 60.0, "slopes": [1.2, 0.9, 1.1, 0.8], "scale": 1.1, "axis_sd": [10.0] * n_dims},
        **{"specificity_odds": 0.1, "specificity_spread": 1.0, "specificity": [0.4] * 20},
    }


def exact_density(fit, row, weights, grid):
    """On a grid of the newcomer's coordinates, summed over its specificity if it has one."""
    ends = np.arange(20), np.full(20, 20)
    model = replace(fit.model, observations=Observations((*NAMES, "new"), *ends, row, weights))
    maps = np.hstack([fit.draws[:1].repeat(len(grid), axis=0), grid[:, None]])
    parameters, density = {name: draws[:1] for name, draws in fit.parameters.items()}, 0
    has_own = "specificity" in parameters
    for score in np.linspace(-6, 6, 13) if has_own else [0]:
        if has_own:
            own = 2.2 * np.sqrt(special.expit(np.log(0.1) + score))
            parameters["specificity"] = np.array([[0.4] * 20 + [own]])
        squares = np.sum((grid / 10) ** 2, axis=1) + score**2
        prior = (1 + squares / 20) ** (-(20 + grid.shape[1] + has_own) / 2)
        density += prior * np.exp(twins.log_likelihoods(model, maps, parameters).sum(axis=1))
    return density / density.sum()


@pytest.mark.parametrize("noise", ["lognormal", "normal", "student"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_dims", [1, 2])
def test_draws_match_quadrature_when_there_are_two_sites(case, noise, weighted, n_dims):
    rng = np.random.default_rng(1)
    if n_dims == 2:  # objects nearly in line, and a newcomer on one side or the other
        x, at = rng.normal(size=(20, 2)) * [3, 0.08], [0.5, 3]
    else:  # objects in a huddle, and a newcomer to its left or right
        x, at = rng.normal(size=(20, 1)) * 0.07, [3]
    x -= x.mean(axis=0)
    row, weights = cdist([at], x)[0], rng.uniform(0.2, 1, 20) if weighted else None
    fit = frozen(case[0], x, *setting(noise, n_dims))
    placed = fit.place(row, weights=weights)
    draws = placed.draws[:, 0]
    assert placed.converged

    axis = np.linspace(-5, 5, 400 if n_dims == 1 else 130)
    grid = np.stack(np.meshgrid(*[axis] * n_dims), -1).reshape(-1, n_dims)
    density = exact_density(fit, row, weights, grid)
    assert 0.02 < density @ (grid[:, -1] < 0) < 0.45
    for quantity in (lambda p: p[:, -1] < 0, lambda p: p[:, 0], lambda p: np.abs(p[:, -1])):
        mean = density @ quantity(grid)
        variance = density @ (quantity(grid) - mean) ** 2
        assert abs(quantity(draws).mean() - mean) < 4 * np.sqrt(variance / len(draws))
        squares = (quantity(draws) - mean) ** 2
        assert abs(squares.mean() - variance) < 4 * stats.sem(squares)


def coverage(fitting, maps):
    """The mean share of true places within 90% regions, and its standard error."""
    rng, shares = np.random.default_rng(2), []
    for _ in range(maps):
        x, new = rng.normal(size=(30, 2)), rng.normal(size=(15, 2))
        fit = fitting(noisy(pdist(x), rng), 2, n_samples=400, effort=0.002, threads=1)
        placed = fit.place(noisy(cdist(new, x), rng), threads=1)
        assert placed.converged
        left, sizes, right = np.linalg.svd((x - x.mean(axis=0)).T @ fit.positions)
        # A learned transformation leaves the map's size a convention.
        size = 1 if fit.model.noise.sets_scale else sizes.sum() / np.sum((x - x.mean(axis=0)) ** 2)
        truth, draws = size * (new - x.mean(axis=0)) @ left @ right, placed.draws
        gaps = np.concatenate([truth[None], draws]) - draws.mean(axis=0)
        precision = np.linalg.inv(np.einsum("sik,sil->ikl", gaps[1:], gaps[1:]))
        radii = np.einsum("sik,ikl,sil->si", gaps, precision, gaps)
        shares.append(np.mean(radii[0] <= np.quantile(radii[1:], 0.9, axis=0)))
    print(f"coverage {np.mean(shares):.3f}, standard error {stats.sem(shares):.3f}")
    return np.mean(shares), stats.sem(shares)


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_90_percent_regions_cover_90_percent():
    share, error = coverage(partial(bmds.bayesian_mds, tau_max=100), 20)
    assert abs(share - 0.9) < 3 * error


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_so_do_those_of_bmds_fit_which_may_be_widened():
    share, error = coverage(bmds.fit, 12)
    assert 0.9 - 3 * error < share < 0.99


def test_each_draw_follows_its_own_map(case):
    fit = case[0]
    x, at = fit.positions, np.array([0.2, 0.3])
    turns = stats.ortho_group.rvs(2, size=1000, random_state=0)
    turned = replace(frozen(fit, x, *setting("lognormal", 2), 1000), draws=x @ turns)
    draws = turned.place(cdist([at], x)).draws[:, 0]
    assert np.abs(draws - at @ turns).max() < 0.2


def test_a_row_like_a_fitted_one_lands_beside_it_and_converges(europe):
    placed = europe.place(1.01 * bmds.datasets.eurodist())
    assert placed.converged and placed.two_positions == []
    gaps = np.linalg.norm(placed.positions - europe.positions, axis=1)
    assert np.all(gaps < 2 * np.linalg.norm(placed.positions_sd, axis=1)) and gaps.max() < 150


@pytest.mark.parametrize("distance", [16_000, 1e6])
def test_the_prior_does_not_pull_a_far_newcomer_in(europe, distance):
    placed = europe.place(cdist([[-distance, 0]], europe.positions))
    assert 0.8 < np.median(np.linalg.norm(placed.draws, axis=2)) / distance < 1.2


def test_chains_that_cannot_mix_are_reported(case, monkeypatch):
    fit, _, rows = case
    monkeypatch.setattr(newcomers, "SWEEPS", (0,))
    with pytest.warns(bmds.ConvergenceWarning, match="'x', 'y', 'z' have not conv") as caught:
        placed = fit.place(rows)
    assert caught[0].filename == __file__
    assert not placed.converged and "have not converged" in repr(placed)


@pytest.mark.parametrize(("stuck", "verdict"), [(0, True), (0.6, False), (1, False)])
def test_the_verdict_sees_pilots_that_keep_to_their_sites(stuck, verdict):
    rng = np.random.default_rng(0)
    for _ in range(100):
        starts, ends = 20.0 * rng.integers(2, size=(2, newcomers.N_PILOTS, 1))
        ends = np.where(rng.random(ends.shape) < stuck, starts, ends)
        blurred = (sites + rng.normal(size=sites.shape) for sites in (starts, ends))
        assert newcomers.have_forgotten(*blurred) == verdict


def test_bounds_in_a_row_are_censored_data(europe_fit):
    row = 1.01 * bmds.datasets.eurodist().loc["Lisbon"].drop("Lisbon")
    bounded, taken_as_exact = (
        np.linalg.norm(europe_fit.place(one).positions - europe_fit.configuration[11])
        for one in (row.astype(object).where(row < 1500, ">1500"), row.clip(upper=1500))
    )
    assert bounded < 200 and taken_as_exact > 400


def test_it_shows_itself_as_a_table_in_which_labels_stay_text(case):
    fit, _, rows = case
    placed = fit.place(rows.rename({"x": "<b>R&D</b>"}))
    assert "3 new objects, with 1,000 draws. Converged." in repr(placed)
    assert f"{placed.positions[1, 0]:.3g}" in repr(placed)
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in placed._repr_html_()
    assert "<b>" not in placed._repr_html_()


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
        ("no rows|empty", rows.iloc[:0], None),
        ("weights has shape", rows, np.ones(20)),
        ("'x', 'A' has -1", rows, -np.ones((3, 20))),
    ]:
        with pytest.raises(ValueError, match=message):
            fit.place(bad, weights=weights)
