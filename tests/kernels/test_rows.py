"""The kernels' likelihood and its gradient, against the NumPy twins."""

import platform
import re
from dataclasses import replace

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from bmds.data.observations import Observations
from bmds.data.prepare import observe
from bmds.kernels.gradient import fill_gradient
from bmds.kernels.lanes import LANES, put
from bmds.kernels.pointer import pointer_to
from bmds.kernels.rows import row_misfit
from bmds.model.flexible import flexible_model
from bmds.model.published import published_model
from bmds.moves.newton import _row_sums
from bmds.moves.swap import _rise
from bmds.sampling import bundle, layout
from bmds.sampling.bundle import Bundle, Stretch, new_state
from tests import harness, twins

KINDS = ["lognormal", "normal", "student", "censored", "ratings", "gaps"]


def problem(kind, n, n_dims, weighted, share=0.7):
    """A model of data in hundreds, and 16 states around the truth."""
    rng = np.random.default_rng([n, n_dims])
    truth = 100 * rng.normal(size=(n, n_dims))
    values = pdist(truth) * rng.lognormal(0, 0.3, n * (n - 1) // 2)
    if kind == "ratings":  # coarse, with zeros and a ceiling
        values = np.minimum(np.round(values / 60), 4) * 60
    values[n:][rng.random(len(values) - n) > share] = np.nan
    weights = rng.uniform(0.2, 3, len(values)) if weighted else None
    pairs = observe(values, weights=weights, keep_zeros=True, dissimilarities=True)
    if kind == "censored":
        pairs = replace(pairs, censored=rng.choice([-1, 0, 0, 1], pairs.n_pairs).astype(np.int8))
    if kind in ("lognormal", "normal"):
        model = published_model(pairs, n_dims, 100.0, noise=kind)
    else:
        model = flexible_model(pairs, n_dims)
        if kind == "gaps":  # values lie below, between and above the pieces
            pieces = tuple((0.7 * a + 0.3 * b, 0.3 * a + 0.7 * b) for a, b in model.noise.pieces)
            model = replace(model, noise=replace(model.noise, pieces=pieces))
        model = harness.with_rounded_pieces(model)
    return model, harness.states_near(model, truth, rng)


def energies(model, states):
    return -twins.log_likelihoods(model, *twins.by_name(model, states.x, states.values)).sum(1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "n_dims"), [(6, 1), (17, 2), (33, 4)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 0.01), (np.float64, 1e-6)])
def test_energies_differ_from_the_twins_by_a_constant(kind, n, n_dims, weighted, dtype, error):
    model, states = problem(kind, n, n_dims, weighted)
    found = harness.evaluate(model, states, dtype)
    assert np.ptp(found.energies - energies(model, found)) < error < np.ptp(found.energies) / 100


@pytest.mark.parametrize("kind", ["student", "censored"])
def test_each_lane_may_have_data_of_its_own(kind):
    (model, states), rng = problem(kind, 12, 2, True), np.random.default_rng(0)
    pairs = model.observations
    values = pairs.values[:, None] * rng.lognormal(0, 0.4, (pairs.n_pairs, LANES))
    # Which cells are censored follows the original data, so no lane may cross the floor.
    values = np.where(values > 0, np.maximum(values, model.noise.floor), 0)
    others = harness.States(np.roll(states.x, 1, axis=0), np.roll(states.values, 1, axis=0))
    found = [harness.evaluate(model, each, resampled=values) for each in (states, others)]
    for lane in range(LANES):
        own = replace(model, observations=replace(pairs, values=values[:, lane]))
        first, second = (each.energies[lane] - energies(own, each)[lane] for each in found)
        assert first == pytest.approx(second, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_noises_own_density_is_the_twins(kind, weighted):
    model, states = problem(kind, 12, 2, weighted)
    x, named = twins.by_name(model, states.x, states.values)
    named["scale"] = np.linspace(0.8, 1.3, LANES)
    ours = model.noise.log_density(
        model.observations, twins.fitted_distances(model, x, named), named
    )
    assert_allclose(ours, twins.log_likelihoods(model, x, named), atol=1e-9)


def test_rounding_never_gives_a_censored_pair_a_probability_above_one():
    pairs = observe(pdist(np.arange(8.0)[:, None]))
    model = flexible_model(pairs, 1)
    states = harness.states_near(model, np.arange(8.0)[:, None], np.random.default_rng(0))
    states.values[:, 1:3] = np.geomspace(1e3, 1e5, LANES)[:, None] ** [1, -1]
    assert np.all(harness.evaluate(model, states, np.float32).misfits >= 0)


def state_of(target, states):
    x = np.ascontiguousarray(states.x.transpose(1, 2, 0), target.observed.dtype)
    start = Bundle.starting_at(x, states.values.T.copy(), [], [], np.random.default_rng(0))
    return new_state(target, start, Stretch(1, np.ones(1), np.ones((2, len(states.values.T)))))


@numba.njit(_nrt=False)
def gradient_of(target, state, gradient, of_parameters):
    fill_gradient(pointer_to(target), pointer_to(state), gradient, of_parameters)


@pytest.mark.parametrize("kind", KINDS[2:])
@pytest.mark.parametrize(("n_dims", "weighted"), [(1, False), (2, False), (2, True), (3, False)])
def test_the_gradient_matches_finite_differences(kind, n_dims, weighted):
    model, (x, values, *_) = problem(kind, 8, n_dims, weighted)
    target = layout.lay_out(model, np.float64)
    state = state_of(target, harness.States(x, values))
    gradient, of_parameters = np.empty_like(state.x), np.empty_like(state.parameters)
    gradient_of(target, state, gradient, of_parameters)

    def slope(along_x, along_logs, h=1e-5):
        ends = (harness.States(x + t * along_x, values * np.exp(t * along_logs)) for t in (h, -h))
        return np.subtract(*(energies(model, end) for end in ends)) / (2 * h)

    for i in range(8):
        for k in [*range(n_dims), x.shape[2] - 2]:
            direction = np.zeros(x.shape[1:])
            direction[i, k] = 1
            assert_allclose(gradient[i, k], slope(direction, 0), 1e-5, 1e-5)
    for p in range(1, model.n_noise_parameters):
        assert_allclose(of_parameters[p], slope(0, np.eye(values.shape[1])[p]), 1e-5, 1e-5)


@pytest.mark.parametrize("kind", ["student", "gaps"])
def test_a_lane_with_data_of_its_own_has_the_gradient_of_those_data(kind):
    (model, states), rng = problem(kind, 12, 2, True), np.random.default_rng(0)
    pairs = model.observations
    values = pairs.values[:, None] * rng.lognormal(0, 0.4, (pairs.n_pairs, LANES))
    values = np.maximum(values, model.noise.floor)

    def gradients(target):
        state = state_of(target, states)
        found = np.zeros_like(state.x), np.zeros_like(state.parameters)
        gradient_of(target, state, *found)
        return np.vstack([part.reshape(-1, LANES) for part in found])

    together = gradients(layout.lay_out(model, np.float64, values))
    for lane in range(LANES):
        own = replace(model, observations=replace(pairs, values=values[:, lane]))
        alone = gradients(layout.lay_out(own, np.float64))
        assert_allclose(together[:, lane], alone[:, lane], 1e-8, 1e-8)


@numba.njit(_nrt=False)
def misfit_of_first(target, state):
    put(state.misfit, 0, row_misfit(pointer_to(target), pointer_to(state), 0))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [5, 21])  # in the first, some shares are empty
def test_cutting_the_sums_into_shares_changes_none(kind, n, monkeypatch):
    model, states = problem(kind, n, 2, True)
    target, found = layout.lay_out(model, np.float64), []
    for count in 1, 8:
        monkeypatch.setattr(bundle, "_shares", lambda _, count=count: (count, count))
        state = state_of(target, states)
        misfit_of_first(target, state)
        sums = [state.misfit, harness.evaluate(model, states).energies]
        if kind in KINDS[2:]:
            sums += np.zeros_like(state.x), np.zeros_like(state.parameters)
            gradient_of(target, state, *sums[2:])
        found.append(np.concatenate(sums, axis=None))
    assert_allclose(*found, 1e-9, 1e-9)


@numba.njit(_nrt=False)
def rise_by_swapping(target, state, i, j, shares):
    put(state.misfit, 0, _rise(state.seats, shares, (pointer_to(target), pointer_to(state), i, j)))


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize(("n_dims", "weighted"), [(1, False), (2, False), (2, True), (3, False)])
@pytest.mark.parametrize("observed", [0.2, 0.7, 1])
def test_one_pass_gives_what_a_swap_does_to_the_energy(kind, n_dims, weighted, observed):
    model, states = problem(kind, 11, n_dims, weighted, observed)
    if weighted:  # so that some partners have the same weight in both rows
        pairs = replace(model.observations, weights=np.ceil(model.observations.weights))
        model = replace(model, observations=pairs)
    state = state_of(target := layout.lay_out(model, np.float64), states)
    for i, j, shares in [(0, 1, 1), (0, 10, 8), (3, 7, 1), (4, 5, 2), (9, 10, 1)]:
        rise_by_swapping(target, state, i, j, shares)
        swapped = states._replace(x=states.x.copy())
        swapped.x[:, [i, j]] = states.x[:, [j, i]]
        assert_allclose(state.misfit, energies(model, swapped) - energies(model, states), atol=1e-7)


@numba.njit(_nrt=False)
def newtons_misfit_of_first(target, state):
    sums = _row_sums(state.seats, 1, (pointer_to(target), pointer_to(state), 0, (0, 1)))
    put(state.misfit, 0, sums[0] * target.noise.constants(state.parameters, state.x)[0])


def star(partners, sigma, noise="lognormal"):
    """One object observed against many: the longest row, without the rest of its matrix."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(partners + 1, 2)) / 2
    d, errors = np.linalg.norm(x[1:] - x[0], axis=1), sigma * rng.normal(size=partners)
    values = abs(d + errors) if noise == "normal" else d * np.exp(errors)
    second = np.arange(1, partners + 1, dtype=np.int32)
    pairs = Observations(tuple(map(str, range(partners + 1))), 0 * second, second, values)
    if noise == "student":
        return x, flexible_model(pairs, 2)
    return x, published_model(pairs, 2, 1.0, 1e12, noise)


def largest_single_tau(model, x):
    taus, reach = 2.0 ** np.arange(0, 40, 0.25), np.abs(x).max() / model.noise.unit
    return max(tau for tau in taus if layout.float_type(model, tau, reach) is np.float32)


@pytest.mark.parametrize(
    ("noise", "fill_misfit"),
    [(noise, misfit_of_first) for noise in KINDS[:3]] + [("lognormal", newtons_misfit_of_first)],
)
@pytest.mark.parametrize(
    ("partners", "error"), [(30, layout.MOST_ROUNDING), (3000, 0.01), (30000, layout.MOST_ROUNDING)]
)
def test_float32_decides_moves_within_its_stated_error_at_its_limit(
    noise, fill_misfit, partners, error
):
    x, model = star(partners, 0.3, noise)
    tau, rng = largest_single_tau(model, x), np.random.default_rng(1)
    x, model = star(partners, tau**-0.5, noise)
    target, errors = layout.lay_out(model, np.float32), []
    states = harness.states_near(model, x, rng, tau**-0.5, spread=0)
    states.x[..., 2:] = [-30, 0][: len(model.prior.own_slots)]
    for _ in range(20):  # positions that a move could reach: out to several conditional SDs
        moved = states.x.copy()
        moved[:, 0, :2] += 4 / np.sqrt(tau * partners) * rng.normal(size=(LANES, 2))
        rounded = states._replace(x=moved.astype(np.float32).astype(float))
        fill_misfit(target, state := state_of(target, rounded))
        errors += list(state.misfit - energies(model, rounded))
    assert np.ptp(errors) < error  # a move is decided by a difference of two densities


@pytest.mark.parametrize(("sigma", "tau"), [(0.3, 1e9), (5, 10)], ids=["high tau", "wide range"])
def test_float64_takes_over_beyond_it(sigma, tau):
    assert layout.float_type(star(100, 0.3)[1], 10, 3) is np.float32
    assert layout.float_type(star(100, sigma)[1], tau, 3) is np.float64


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_the_row_loop_is_vectorised():
    x, model = star(100, 0.3)
    target = layout.lay_out(model, np.float32)
    state = state_of(target, harness.states_near(model, x, np.random.default_rng(0)))
    misfit_of_first(target, state)
    assembly = misfit_of_first.inspect_asm((numba.typeof(target), numba.typeof(state)))
    assert re.search(r"cvtdq2ps\s.*[yz]mm", assembly)  # the logarithm's exponent, 8 or 16 at once
    assert re.search(r"vfmadd\d+ps\s.*[yz]mm", assembly)
    assert not re.search(r"\$_?log2?f?\b", assembly)
