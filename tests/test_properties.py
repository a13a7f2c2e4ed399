"""What must hold for any data: invariances, running sums, alignment, and finite answers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.data.prepare import observe
from bmds.model.flexible import flexible_model
from bmds.model.published import NOISES, published_model
from bmds.posterior.alignment import align
from bmds.sampling.layout import lay_out
from tests import harness, twins

pytestmark = pytest.mark.filterwarnings(
    "ignore::bmds.ConvergenceWarning", "ignore:The map's distances", "error::RuntimeWarning"
)

SHORT = {"n_samples": 12, "burn_in": 3, "chains": 2, "effort": 4e-6, "threads": 1}

rngs = st.integers(0, 2**32).map(np.random.default_rng)
dimensions = st.integers(1, 4)
noises = st.sampled_from(list(NOISES))
any_noises = noises | st.just("student")
methods = st.sampled_from(["auto", "slice"])


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking a fit takes many minutes
    )


def powers_of_ten(lowest, highest):
    return st.integers(lowest, highest).map(lambda power: 10.0**power)


def links(rng, n, density):
    """Which pairs are observed, in `pdist` order: a random tree, and a share of the rest."""
    linked = np.zeros((n, n), bool)
    linked[np.arange(1, n), rng.integers(np.arange(1, n))] = True
    return squareform(linked | linked.T) | (rng.random(n * (n - 1) // 2) < density)


def noisy_distances(rng, x, density=1.0):
    exact = pdist(x)
    return np.where(links(rng, len(x), density), exact * rng.lognormal(0, 0.3, exact.size), np.nan)


def moved_rigidly(rng, x):
    """Each map (..., n, n_dims) is turned, perhaps reflected, and shifted, on its own."""
    *maps, _, n_dims = x.shape
    turns = np.linalg.qr(rng.normal(size=(*maps, n_dims, n_dims)))[0]
    signs = rng.choice([-1, 1], (*maps, 1, n_dims))
    return x @ turns * signs + rng.normal(0, 3, (*maps, 1, n_dims))


# The likelihood


@st.composite
def problems(draw):
    """A model, a map near its data, and a generator. Sizes straddle the kernels' 16 lanes."""
    rng, n_dims = draw(rngs), draw(dimensions)
    n, density = draw(
        st.tuples(st.sampled_from([5, 15, 16, 17, 33]), st.sampled_from([1.0, 0.5, 0.0]))
        | st.tuples(st.sampled_from([65, 80]), st.sampled_from([0.2, 0.02]))
    )
    x = rng.normal(size=(n, n_dims))
    D = noisy_distances(rng, x, density)
    weights = rng.uniform(0.2, 3, D.size) if draw(st.booleans()) else None
    pairs, noise = observe(D, weights=weights, dissimilarities=True), draw(any_noises)
    if noise == "student":
        return flexible_model(pairs, n_dims), x, rng
    return published_model(pairs, n_dims, 10.0, noise=noise), x, rng


def states_at(model, x):
    return harness.states_near(model, x, np.random.default_rng(0), spread=0, own_spread=0)


def kernel_misfit(model, x):
    """The kernels' sum for a map, at a tau of 1 where tau is only a factor."""
    found = harness.evaluate(model, states_at(model, x))
    return found.misfits[0] / (found.values[0, 0] if model.noise.name == "lognormal" else 1)


@examples(60)
@given(problems())
def test_the_likelihood_ignores_translation_rotation_and_reflection(problem):
    model, x, rng = problem
    expected = pytest.approx(kernel_misfit(model, x), rel=1e-7, abs=1e-7)
    assert kernel_misfit(model, moved_rigidly(rng, x)) == expected


@examples(60)
@given(problems())
def test_the_likelihood_ignores_the_order_of_the_objects(problem):
    model, x, rng = problem
    seen, order = model.observations, rng.permutation(len(x))

    def reordered(values):
        matrix = np.zeros((len(x), len(x)))
        matrix[seen.first, seen.second] = values
        return (matrix + matrix.T)[np.ix_(order, order)]

    weights = None if seen.weights is None else reordered(seen.weights)
    pairs = observe(reordered(seen.values), weights=weights, dissimilarities=True)
    relabelled = replace(model, observations=pairs)
    assert kernel_misfit(relabelled, x[order]) == pytest.approx(kernel_misfit(model, x), rel=1e-9)


@examples(100)
@given(problems(), st.sampled_from([np.float32, np.float64]), st.booleans(), st.integers(1, 5))
def test_running_sums_match_the_twin_after_any_moves(problem, dtype, pinned, sweeps):
    model, x, rng = problem
    if pinned and model.prior.isotropic:  # one whole object, one coordinate, and another's sign
        lower, upper = model.bounds
        lower[0] = upper[0] = x[0]
        lower[1, -1] = upper[1, -1] = x[1, -1]
        (lower if x[2, 0] > 0 else upper)[2, 0] = 0
        model = replace(model, lower=lower, upper=upper)
    if model.noise.name == "student":
        model = harness.with_rounded_pieces(model)
    target, states = lay_out(model, dtype), harness.states_near(model, x, rng)
    bundle = harness.real_bundle(model, states.x[..., : model.n_dims], dtype)
    after = harness.run(target, bundle, states_at(model, x), [1, 0.8], sweeps=(0, sweeps))
    fresh = twins.log_likelihoods(model, *twins.by_name(model, after.x, after.values)).sum(axis=1)
    assert np.ptp(after.energies + fresh) < (0.01 if dtype is np.float32 else 1e-6)
    if model.constrained:
        places = after.x[..., : model.n_dims]
        assert ((target.lower <= places) & (places <= target.upper)).all()


# Whole fits


@examples(30)
@given(rngs, st.integers(3, 12), st.integers(1, 2), noises, methods, st.integers(-24, 24))
def test_a_change_of_units_only_rescales_the_fit(rng, n, n_dims, noise, method, doublings):
    """Powers of two round alike, so the very draws must match, and not only their law."""
    D, factor = noisy_distances(rng, rng.normal(size=(n, n_dims)), 0.8), 2.0**doublings
    options = {"noise": noise, "method": method, **SHORT}
    fit = bmds.bayesian_mds(D, n_dims, prior_sd=3, **options)
    scaled = bmds.bayesian_mds(D * factor, n_dims, prior_sd=3 * factor, **options)
    np.testing.assert_allclose(scaled.distance_mean / factor, fit.distance_mean, rtol=1e-6)
    assert scaled.sigma == pytest.approx(fit.sigma * (factor if noise == "normal" else 1))


@examples(40)
@given(problems(), st.floats(-7, 7))
def test_the_posterior_density_is_the_same_in_any_units(problem, exponent):
    model, x, _ = problem
    factor, seen = 10**exponent, model.observations
    pairs = replace(seen, values=seen.values * factor)
    if model.noise.name == "student":
        scaled = flexible_model(pairs, model.n_dims)
    else:
        scaled = published_model(pairs, model.n_dims, 10 * factor, noise=model.noise.name)
    assert kernel_misfit(scaled, x * factor) == pytest.approx(kernel_misfit(model, x), rel=1e-6)
    priors = (lay_out(each, np.float64).prior for each in (scaled, model))
    assert next(priors) == pytest.approx(next(priors), rel=1e-7)


@examples(25)
@given(rngs, st.integers(4, 12), methods)
def test_zero_negative_and_missing_are_the_same(rng, n, method):
    D = noisy_distances(rng, rng.normal(size=(n, 2)), 0.5)
    expected = bmds.bayesian_mds(D, method=method, **SHORT).draws
    for blank in (0.0, -2.5, rng.choice([0.0, -1.0, np.nan, np.inf], D.size)):
        blanked = squareform(np.where(np.isnan(D), blank, D))
        fit = bmds.bayesian_mds(blanked, method=method, **SHORT)
        np.testing.assert_array_equal(fit.draws, expected)


@st.composite
def awkward_data(draw):
    """Dissimilarities and weights, in `pdist` order, that are valid but far from any good map."""
    rng, n = draw(rngs), draw(st.sampled_from([2, 3, 4, 5, 8, 17, 66]))
    count = n * (n - 1) // 2
    shapes = {
        "exact": pdist(rng.normal(size=(n, 2))),
        "on a line": pdist(np.arange(n)[:, None]),
        "all equal": np.ones(count),
        "ties": rng.integers(1, 4, count).astype(float),
        "near duplicates": pdist(rng.integers(2, size=(n, 2)) + rng.normal(0, 1e-9, (n, 2))),
        "duplicates": pdist(np.arange(n)[:, None] % 2),
        "wide range": 10 ** rng.uniform(-5, 5, count),
        "one outlier": pdist(np.vstack([rng.normal(size=(n - 1, 2)), [1e7, 0]])),
    }
    D = shapes[draw(st.sampled_from(list(shapes)))] * draw(powers_of_ten(-7, 7))
    patterns = {
        "all": np.ones(count, bool),
        "some": links(rng, n, 0.2),
        "tree": links(rng, n, 0.0),
        "chain": pdist(np.arange(n)[:, None]) == 1,
        "star": np.arange(count) < n - 1,
    }
    if D.all():  # zeros have already left gaps
        D[~patterns[draw(st.sampled_from(list(patterns)))]] = np.nan
    spread = draw(st.sampled_from([0, 0, 1, 6]))
    weights = 10 ** rng.uniform(-spread, spread, count) if spread else None
    return {"D": D, "weights": weights, "n_dims": draw(st.integers(1, min(n - 1, 4)))}


awkward_options = st.fixed_dictionaries(
    {
        "n_samples": st.sampled_from([1, 2, 3, 7, 33, 101]),
        "burn_in": st.sampled_from([0, 1, 17]),
        "sigma_init": powers_of_ten(-12, 12),
        "chains": st.sampled_from([1, 2, 3, 5]),
        "effort": st.sampled_from([1e-12, 4e-7, 4e-6, 4e-5]),
        "prior_sd": st.just("auto") | powers_of_ten(-9, 9),
        "tau_max": st.just(10.0) | powers_of_ten(-6, 12),
        "noise": noises,
        "method": methods,
    }
)


@examples(200)
@given(awkward_data(), awkward_options)
def test_any_valid_input_gives_a_finite_and_coherent_fit(data, options):
    if options["prior_sd"] != "auto":  # others are refused
        least, most = np.min(data["D"][data["D"] > 0]), np.nanmax(data["D"])
        assume(1e-12 * least < options["prior_sd"] < 1e12 * most)
    fit = bmds.bayesian_mds(**data, **options, dissimilarities=True, threads=1)
    d = fit.distance_mean
    assert fit.draws.shape == (options["n_samples"], len(d), data["n_dims"])
    for name in ("draws", "positions", "distance_mean", "sigma", "tau", "sse_draws"):
        assert np.isfinite(getattr(fit, name)).all(), name
    if fit.n_samples > 1:
        assert np.isfinite(fit.positions_sd).all() and np.isfinite(fit.distance_sd).all()
    assert (fit.tau_draws > 0).all()
    if options["noise"] == "lognormal":
        assert (fit.tau_draws <= options["tau_max"]).all()
    np.testing.assert_array_equal(d, d.T)
    assert not d.diagonal().any()
    assert (d[:, None, :] <= (d[:, :, None] + d[None, :, :]) * (1 + 1e-12)).all()


@examples(100)
@given(awkward_data(), st.sampled_from([1, 2, 7, 101]), st.sampled_from([1, 2, 3, 5]))
def test_any_valid_input_gives_bmds_fit_a_finite_map_and_report(data, n_samples, chains):
    options = {"n_samples": n_samples, "chains": chains, "effort": 1e-6, "dissimilarities": True}
    fit = bmds.fit(data["D"], data["n_dims"], weights=data["weights"], **options)
    assert fit.draws.shape == (n_samples, len(fit.labels), data["n_dims"])
    for name, draws in {"draws": fit.draws, **fit.parameters}.items():
        assert np.isfinite(draws).all(), name
    assert np.isfinite(fit.predict(0, 1)) and "nan" not in repr(fit)


not_numbers = st.sampled_from([np.nan, np.inf, -np.inf, "two", [1, 2], 1j, {}])
not_positive = not_numbers | st.floats(max_value=0)
not_counts = not_numbers | st.integers(max_value=-1) | st.sampled_from([0.5, 2.5])
not_choices = st.sampled_from(["", "Auto", "gibbs", 3, ["auto"]])
BAD_OPTIONS = {
    "n_dims": not_counts | st.sampled_from([0, None]) | st.integers(min_value=5),
    "n_samples": not_counts | st.sampled_from([0, None]),
    "chains": not_counts | st.sampled_from([0, None]),
    "threads": not_counts | st.just(0),
    **dict.fromkeys(["burn_in", "seed"], not_counts),
    **dict.fromkeys(["sigma_init", "effort", "prior_sd", "tau_max"], not_positive),
    **dict.fromkeys(["method", "noise", "symmetrize", "progress", "executor"], not_choices),
}


@pytest.mark.parametrize("name", BAD_OPTIONS)
@examples(20)
@given(data=st.data())
def test_a_bad_option_is_refused_by_name(name, data):
    with pytest.raises((ValueError, TypeError), match=name):
        bmds.bayesian_mds(pdist(np.eye(5)), **{name: data.draw(BAD_OPTIONS[name])})


@examples(20)
@given(rngs, st.integers(4, 20))
def test_bad_data_are_refused_with_their_cause(rng, n):
    D = squareform(noisy_distances(rng, rng.normal(size=(n, 2))))
    group = rng.permutation(n)
    lopsided, wordy = D.copy(), D.astype(object)
    lopsided[group[0], group[1]] *= 1.1
    wordy[group[0], group[1]] = "far"
    for bad, cause in [
        (D[:-1], "square"),
        (np.append(squareform(D), 1.0), "condensed"),
        (lopsided, "symmetrize"),
        (wordy, "far"),
        (D.max() - D, "similarities"),
        (0 * D, "no usable"),
        (D * np.outer(group > 0, group > 0), "no usable pair for"),
        (D * np.equal.outer(group < 2, group < 2), "2 groups"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            bmds.bayesian_mds(bad)


# Alignment


@st.composite
def clouds(draw):
    """Draws (count, n, n_dims) scattered about one map, each in a frame of its own."""
    rng, n_dims = draw(rngs), draw(dimensions)
    shape = draw(st.integers(1, 30)), draw(st.integers(n_dims + 2, 15)), n_dims
    scatter = draw(st.sampled_from([0.0, 0.01, 0.2]))
    return moved_rigidly(rng, rng.normal(size=shape[1:]) + rng.normal(0, scatter, shape)), rng


def aligned(draws):
    return align(draws.transpose(0, 2, 1).copy())


@examples(60)
@given(clouds())
def test_alignment_preserves_distances(cloud):
    draws, _ = cloud
    for before, after in zip(draws, aligned(draws), strict=True):
        np.testing.assert_allclose(pdist(after), pdist(before), atol=1e-12)


@examples(60)
@given(clouds())
def test_alignment_is_idempotent(cloud):
    once = aligned(cloud[0])
    np.testing.assert_allclose(aligned(once), once, atol=1e-5)


@examples(60)
@given(clouds())
def test_alignment_undoes_any_rigid_motions(cloud):
    draws, rng = cloud
    np.testing.assert_allclose(aligned(moved_rigidly(rng, draws)), aligned(draws), atol=1e-9)
