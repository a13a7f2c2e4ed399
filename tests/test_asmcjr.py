import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.special import gammainc

import bmds
from bmds.asmcjr import pinned_model
from bmds.diagnostics.mixing import mixing

pytestmark = pytest.mark.filterwarnings("error")

_ = np.nan
LABELS = list("ABCDEFGH")
POINTS = np.array([[0, 0], [4, 0], [1, 4], [-3, 3], [-2, -4], [3, -3], [5, 3], [-4, -1]], float)
Z = np.array([[0, 0], [_, 0]] + [[_, _]] * 6)


def similarities(points):
    distances = squareform(pdist(points))
    return 1.5 * distances.max() - distances


S = pd.DataFrame(similarities(POINTS), LABELS, LABELS)


def fit(data=S, posStims=(2, 3), negStims=(8, 5), z=Z, n_sample=500, **options):
    return bmds.BMDS(data, posStims, negStims, z, n_sample=n_sample, threads=1, **options)


def covers(result, points):
    table, truth = result.zhat_ci, points.T.ravel()
    return ((table.lower <= truth) & (truth <= table.upper)).all()


def changed(value, *cells):
    data = S.copy()
    for cell in cells:
        data.iloc[cell] = value
    return data


def test_the_result_has_asmcjrs_layout():
    result = fit(n_chains=3)
    table, draws = result["zhat.ci"], result["zhat"].reshape(-1, 16)
    assert result.zhat.shape == (3, 500, 16)
    assert result.columns[7:9] == ["z[8,1]", "z[1,2]"]
    np.testing.assert_array_equal(result.zhat[1, :, 10], result.fit.draws[500:1000, 2, 1])
    assert list(table) == ["stimulus", "idealpt", "sd", "lower", "upper"]
    assert list(table.stimulus[7:9]) == ["H D1", "A D2"]
    expected = draws.mean(0), draws.std(0, ddof=1), *np.percentile(draws, [2.5, 97.5], axis=0)
    np.testing.assert_allclose(table.iloc[:, 1:].T, expected)
    assert (draws[:, [0, 8, 9]] == 0).all()
    assert (draws[:, [1, 10]] >= 0).all() and (draws[:, [7, 12]] <= 0).all()
    assert covers(result, POINTS)
    assert dict(result)["tau"] == result.fit.tau
    assert result.converged and "3 x 500 draws" in repr(result)


def exact_posterior(delta, z, axes):
    """A grid over the free cells, and its probabilities, with tau integrated out."""
    free = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    x = np.repeat(z[None], len(free), axis=0)
    x[:, np.isnan(z)] = free
    first, second = np.triu_indices(len(z), 1)
    sse = np.sum(np.log(np.linalg.norm(x[:, first] - x[:, second], axis=2) / delta) ** 2, axis=1)
    shape = len(delta) / 2 + 1
    density = gammainc(shape, 5 * sse) / sse**shape * np.exp(-np.sum(free**2, axis=1) / 200)
    return free, density / density.sum()


HALF = np.arange(0.2, 40, 0.4)
WHOLE = np.concatenate([-HALF[::-1], HALF]) + 0.05


@pytest.mark.parametrize(
    ("points", "z", "signs", "axes"),
    [
        # The book's pattern, whose implicit 1/d prior this reproduces.
        ([[0, 0], [8, 0], [2, 6]], [[0, 0], [_, 0], [_, _]], ([2, 3], None), [HALF, WHOLE, HALF]),
        # A line, with a lesser mode on the other side of the pin.
        ([[0], [-9], [3]], [[0], [_], [_]], (None, 2), [-HALF, WHOLE]),
        # Three anchors in space, and a sign to choose the side of their plane.
        (
            [[1, 1, 0], [8, 0, 0], [0, 7, 0], [3, 2, -6]],
            [[1, 1, 0], [8, 0, 0], [0, 7, 0], [_, _, _]],
            (None, [None, None, 4]),
            [WHOLE[::2], WHOLE[::2], -HALF],
        ),
    ],
)
def test_the_posterior_matches_quadrature(points, z, signs, axes):
    z = np.array(z, float)
    result = fit(similarities(points), *signs, z, n_sample=10_000, prior_sd=10)
    free = result.fit.draws[:, np.isnan(z)].T
    values = np.vstack([free, free**2])
    errors = values.std(axis=1) / np.sqrt(mixing(values.reshape(len(values), 2, -1)).ess_bulk)
    grid, mass = exact_posterior(pdist(points), z, axes)
    assert (np.abs(values.mean(axis=1) - mass @ np.hstack([grid, grid**2])) < 4 * errors).all()


def test_every_seed_gives_a_mirror_mode_its_share():
    # The last object's mirror image, across the line of the first two, is a lesser mode.
    points = np.array([[0, 0], [8, 0], [3, 2.5], [4, 4]])
    z = np.vstack([points[:3], [_, _]])
    grid, mass = exact_posterior(pdist(points), z, [WHOLE / 2, WHOLE / 2])
    share = mass @ (grid[:, 1] < 0)
    assert 0.005 < share < 0.2
    start = np.vstack([points[:3], [4, -4]])
    fits = (
        fit(similarities(points), None, None, z, inits=start, prior_sd=10, seed=seed)
        for seed in range(20)
    )
    shares = np.array([(result.zhat[:, :, 7] < 0).mean(axis=1) for result in fits]).ravel()
    assert shares.min() > 0 and shares.max() < 3 * share
    assert abs(shares.mean() - share) < 4 * shares.std(ddof=1) / np.sqrt(len(shares))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 300), (1, -5e6), (1000, 0), (1e-4, 1)])
def test_an_anchored_map_is_found_wherever_it_lies(scale, offset):
    points = np.random.default_rng(0).normal(size=(40, 2)) * 3 * scale + offset
    z = np.where(np.arange(40)[:, None] < 10, points, _)
    result = fit(similarities(points), None, None, z)
    np.testing.assert_array_equal(result.zhat_ci.idealpt[:10], points[:10, 0])
    assert (result.fit.draws[:, :10] == points[:10]).all()
    assert covers(result, points)
    assert result.fit.positions_sd.max() < scale


def test_one_free_coordinate_is_enough():
    z = POINTS.copy()
    z[6, 1] = _
    assert covers(fit(z=z), POINTS)


def test_the_prior_is_asmcjrs_unless_the_pins_are_out_of_its_reach():
    z = np.where(np.arange(8)[:, None] < 3, POINTS, _)
    assert fit(S, None, None, z + 5).fit.prior_sd == 10
    with pytest.raises(ValueError, match=r"Subtract 1e\+06 from that column"):
        fit(S, None, None, z + 1e6)
    with pytest.warns(UserWarning, match="far outside the prior"):
        assert pinned_model(S, None, None, z + 100, prior_sd=10).prior.sd == 10


@pytest.mark.parametrize(
    ("value", "cells", "cause"),
    [(_, [(2, 3), (3, 2)], "missing"), (S.iloc[0, 0], [(2, 3), (3, 2)], "zero")],
)
def test_an_unusable_pair_is_the_only_one_left_out(value, cells, cause):
    result = fit(changed(value, *cells))
    assert {name: pairs.tolist() for name, pairs in result.fit.dropped.items()} == {cause: [[2, 3]]}
    assert covers(result, POINTS) and result.zhat_ci.sd.max() < 4


def test_the_maximum_is_that_of_the_whole_matrix():
    data = changed(20, (2, 3), (3, 2))
    data.iloc[0, 0] = _
    model = pinned_model(data, None, None, Z)
    assert model.observations.values[0] == 20 - S.iloc[0, 1]


def test_a_seed_fixes_the_result_and_names_are_optional():
    result = fit(S.to_numpy(), seed=1)
    assert result.zhat_ci.stimulus[0] == "1 D1"
    np.testing.assert_array_equal(result.zhat, fit(S, ["B", "C"], seed=1).zhat)
    assert not np.array_equal(result.zhat, fit(seed=2).zhat)


def test_chains_started_in_the_mirror_image_leave_it():
    mirrored = POINTS * [-1, 1]
    mirrored[[1, 7], 0] = _
    assert covers(fit(inits={"z": mirrored, "tau": 10}), POINTS)
    assert covers(fit(inits=np.zeros((8, 2))), POINTS)


@pytest.mark.parametrize("n_adapt", [0, 1, 10**9])
def test_the_warm_up_is_what_the_data_need_whatever_n_adapt_is(n_adapt):
    result = fit(n_adapt=n_adapt)
    assert result.converged and covers(result, POINTS)


@pytest.mark.filterwarnings("ignore::bmds.posterior.verdict.ConvergenceWarning")
def test_loose_pins_are_reported():
    with pytest.warns(UserWarning, match="free to flip") as caught:
        result = fit(S, 2, None)
    assert caught[0].filename == __file__
    assert result.free_motions == ["flip"] and "free to flip" in repr(result)
    with pytest.warns(UserWarning, match="free to slide and turn"):
        fit(z=np.full((8, 2), _))


def test_fname_receives_the_jags_model(tmp_path):
    result = fit(fname=tmp_path / "model.bug")
    assert (tmp_path / "model.bug").read_text() == bmds.jags.model_text(result.fit.model)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": squareform(pdist(POINTS))}, "data looks like dissimilarities"),
        ({"data": pdist(POINTS)}, "data looks like dissimilarities"),
        ({"data": S.mask(np.eye(8, dtype=bool))}, "diagonal of data is blank"),
        ({"data": S.iloc[1:]}, "data must be a square matrix"),
        ({"data": changed(1, (0, 1))}, "not symmetric.*'A' to 'B'.*symmetrize"),
        ({"data": changed(_, (0, slice(1, 8)), (slice(1, 8), 0))}, "'A'"),
        ({"data": np.ones((8, 8))}, "no usable dissimilarity"),
        ({"negStims": [2]}, "both name 'B'"),
        ({"z": None}, "z must be a matrix"),
        ({"n_sample": 0}, "n_sample must be at least 1"),
        ({"n_chains": 1.5}, "n_chains must be a whole number"),
        ({"n_adapt": -1}, "n_adapt must be at least 0"),
        ({"fname": 2500}, "fname must be a path"),
        ({"inits": [{"z": POINTS}] * 3}, "inits has values for 3 chains, not 2"),
        ({"inits": {"x": POINTS}}, "not 'x'"),
        ({"inits": POINTS[:, 0]}, "z in inits has shape"),
        ({"inits": -POINTS}, "inits starts 'B' on the side of dimension 1"),
        ({"inits": {"tau": 0}}, "tau in inits"),
    ],
)
def test_a_bad_call_is_refused_before_any_sampling(arguments, cause, monkeypatch):
    monkeypatch.setattr("bmds.asmcjr.fit_model", lambda *_: pytest.fail("sampled"))
    with pytest.raises((ValueError, TypeError), match=cause):
        fit(**arguments)
