"""Each move, alone, must leave the posterior as it is.

Exact posterior draws of a five-object map come from rejection sampling. A move is applied to each
many times, and no statistic may shift by more than its Monte Carlo error allows. The same check
must fail when the move's acceptance ratio is computed with the wrong tau or the wrong prior.
"""

from functools import cache

import numba
import numpy as np
import pytest
from scipy import special, stats

from bmds.data.prepare import observe
from bmds.kernels import jumps as kinds
from bmds.kernels.chain import exchange, one_replica
from bmds.kernels.jumps import jump
from bmds.kernels.pointer import pointer_to
from bmds.kernels.precision import update_tau
from bmds.kernels.rows import map_misfit
from bmds.kernels.state import STATUS, Jumps
from bmds.kernels.stream import below
from bmds.kernels.sweep import sweep
from bmds.sampling import layout
from bmds.sampling.chain import Chain, working_copy
from bmds.model.model import Model

N, TAU, DRAWS, FALSE_ALARM = 5, 1.5, 12_000, 1e-4
FIRST, SECOND = np.triu_indices(N, 1)
DELTA = np.array([0.5, 1.3, 1.6, 1.0, 0.8, np.nan, 1.4, 0.6, 1.2, 0.9])
JUMP, SWEEP, EXCHANGE, PRECISION = range(4)
MOVES = {
    "swap": (kinds.SWAP, [[0, 1], [1, 2], [0, 3], [2, 4], [1, 3]]),
    "hop": (kinds.HOP, [[i] for i in range(N)]),
    "leap": (kinds.LEAP, [[i] for i in range(N)]),
    "mirror": (kinds.MIRROR, [[0, 1], [2, 3, 4]]),
    "flip": (kinds.FLIP, [[0, 1], [2, 3, 4]]),
    "turn": (kinds.TURN, [[0, 1], [2, 3, 4]]),
    "pivot": (kinds.PIVOT, [[0, 1, 4], [2, 3, 4]]),
    "shift": (kinds.SHIFT, [[0, 1], [2, 3, 4]]),
    "negate": (kinds.NEGATE, [[1, 2], [2, 3, 4]]),
    "slice": (kinds.SWAP, [[0, 1]]),
}


@numba.njit(_nrt=False)
def apply(action, target_arrays, jump_arrays, replica_arrays, times):
    target, jumps = pointer_to(target_arrays), pointer_to(jump_arrays)
    replicas, count = pointer_to(replica_arrays), replica_arrays.status.size
    for index in range(count):
        replica = pointer_to(one_replica(replicas, index))
        replica.status.misfit = map_misfit(target, replica)
    for index in range(count):
        replica = pointer_to(one_replica(replicas, index))
        for _ in range(times):
            if action == JUMP:
                jump(target, replica, jumps, below(replica.status.stream, len(jumps.menu)))
            elif action == SWEEP:
                sweep(target, replica, jumps.width_in_steps, False)
            elif action == PRECISION:
                update_tau(target, replica)
            elif index < count // 2:
                exchange(target, replica, pointer_to(one_replica(replicas, index + count // 2)))


@cache
def model_of(n_dims, variant):
    weights = np.linspace(0.4, 1.6, len(DELTA)) if variant in ("weighted", "normal") else None
    lower, upper = None, None
    if variant == "bounded":
        lower, upper = np.full((N, n_dims), -np.inf), np.full((N, n_dims), np.inf)
        lower[0, 0], upper[4, -1] = 0, 0.3
    noise = "normal" if variant == "normal" else "lognormal"
    return Model(observe(DELTA, weights=weights), n_dims, 0.7, 10.0, noise, lower, upper)


def distances(x):
    return np.linalg.norm(x[:, FIRST] - x[:, SECOND], axis=-1)


def pair_log_likelihoods(model, d, tau):
    data = model.observations
    precision = tau * (1 if data.weights is None else data.weights)
    if model.noise == "lognormal":
        return -precision / 2 * np.log(d / data.values) ** 2
    return -precision / 2 * (d - data.values) ** 2 - special.log_ndtr(d * precision**0.5)


@cache
def exact_draws(model, tau=TAU):
    rng, kept = np.random.default_rng(0), []
    grid = np.linspace(1e-9, 5, 5000)[:, None]
    ceiling = pair_log_likelihoods(model, grid, tau).max(axis=0).sum() + 1e-3
    while sum(map(len, kept)) < DRAWS:
        x = rng.normal(0, model.prior_sd, (50_000, N, model.n_dims))
        x = x[((x >= model.bounds[0]) & (x <= model.bounds[1])).all(axis=(1, 2))]
        log_likelihood = pair_log_likelihoods(model, distances(x)[:, ~np.isnan(DELTA)], tau)
        kept.append(x[np.log(rng.random(len(x))) < log_likelihood.sum(axis=1) - ceiling])
    return np.concatenate(kept)[:DRAWS]


def run(action, model, x, tau, move="slice", times=12, prior_factor=1.0):
    assert layout.unit_of(model) == 1
    kind, groups = MOVES[move]
    menu, members = [], []
    for group in groups:
        witnesses = sorted(set(range(N)) - set(group)) if len(group) > 2 else group
        middle = len(members) + len(group)
        menu.append((kind, len(members), middle, middle, middle + len(witnesses)))
        members += group + witnesses
    haunts = np.array([[j for j in range(N) if j != i] for i in range(N)])
    scales = np.full(len(menu), 2.0 if move in ("turn", "pivot") else 0.8)
    jumps = Jumps(np.array(menu), np.array(members), haunts, scales, np.zeros(0, int), 0, 8.0)
    target = layout.lay_out(model)
    target = target._replace(prior_precision=prior_factor * target.prior_precision)
    status = np.zeros(len(x), STATUS)
    status["tau"] = tau
    for word in ("a", "b", "c"):
        status["stream"][word] = np.random.default_rng(ord(word)).integers(
            2**64, None, len(x), "u8"
        )
    chain = Chain(x.astype(np.float32), status, np.full((len(x), N), 0.3))
    replicas = working_copy(chain, target, len(menu))
    apply(action, target, jumps, replicas, times)
    return replicas.x[:, :, :N].transpose(0, 2, 1).astype(float), replicas.status


def shifted(before, after):
    """Whether any statistic has moved by more than chance allows."""

    def statistics(x):
        logs = np.log(distances(x) + 1e-9)
        misfit = np.nansum((logs - np.log(DELTA)) ** 2, axis=1)
        flat = x.reshape(len(x), -1)
        return np.column_stack([logs, logs**2, misfit, flat, flat**2, (flat**2).sum(axis=1)])

    change = statistics(after) - statistics(before.astype(np.float32).astype(float))
    error = change.std(axis=0) / np.sqrt(len(change)) + 1e-7  # for what a move does not touch
    return np.max(abs(change.mean(axis=0)) / error) > stats.norm.isf(FALSE_ALARM / 2 / len(error))


CASES = [
    (move, n_dims, variant)
    for move in MOVES
    for n_dims, variant in [
        *((n_dims, "plain") for n_dims in (1, 2, 3)),
        *((2, variant) for variant in ("weighted", "normal", "bounded", "sparse")),
    ]
    if n_dims > 1 or move not in ("mirror", "turn", "pivot")
]


@pytest.mark.parametrize(("move", "n_dims", "variant"), CASES)
def test_move_keeps_the_posterior_and_a_broken_one_does_not(move, n_dims, variant, monkeypatch):
    monkeypatch.setattr(layout, "is_sparse", lambda _: variant == "sparse")
    model = model_of(n_dims, "plain" if variant == "sparse" else variant)
    action, x = SWEEP if move == "slice" else JUMP, exact_draws(model)
    after, status = run(action, model, x, TAU, move)

    assert np.mean(abs(after - x).max(axis=(1, 2)) > 1e-3) > 0.3
    assert np.all((after >= model.bounds[0] - 1e-7) & (after <= model.bounds[1] + 1e-7))
    assert not shifted(x, after)
    np.testing.assert_allclose(
        status["misfit"], run(JUMP, model, after, TAU, times=0)[1]["misfit"], atol=0.01
    )
    assert shifted(x, run(action, model, x, TAU / 4, move)[0])


@pytest.mark.parametrize("move", ["hop", "leap", "shift", "slice"])
def test_a_move_that_forgets_the_prior_is_caught(move):
    model = model_of(2, "plain")
    action, x = SWEEP if move == "slice" else JUMP, exact_draws(model)
    assert shifted(x, run(action, model, x, TAU, move, prior_factor=0.0)[0])


@pytest.mark.parametrize("variant", ["plain", "normal"])
def test_exchange_keeps_both_posteriors_and_a_broken_one_does_not(variant):
    model, half = model_of(2, variant), DRAWS // 2
    x = np.concatenate([exact_draws(model)[:half], exact_draws(model, TAU / 4)[half:]])
    after, status = run(EXCHANGE, model, x, np.repeat([TAU, TAU / 4], half), times=1)
    assert 0.2 < status["exchanges"][:half].mean() < 0.95
    assert not shifted(x[:half], after[:half])
    assert not shifted(x[half:], after[half:])
    broken, _ = run(EXCHANGE, model, x, np.repeat([TAU, TAU / 1.5], half), times=1)
    assert shifted(x[:half], broken[:half])


@pytest.mark.parametrize("variant", ["weighted", "normal"])
def test_tau_follows_its_conditional_by_quadrature(variant):
    model = model_of(2, variant)
    x = exact_draws(model)[:1]
    shape, rate, bound = model.tau_prior
    grid = np.linspace(1e-6, min(bound, 60), 40_000)
    likelihood = pair_log_likelihoods(model, distances(x)[:, ~np.isnan(DELTA)], grid[:, None])
    taus = run(PRECISION, model, x.repeat(4000, axis=0), 1.0, times=30)[1]["tau"]

    def p_value(power):
        cdf = np.cumsum(np.exp(likelihood.sum(axis=1) - rate * grid) * grid**power)
        return stats.kstest(taus, lambda t: np.interp(t, grid, cdf / cdf[-1])).pvalue

    power = shape - 1 + model.observations.n_pairs / 2
    assert p_value(power) > FALSE_ALARM
    assert p_value(power - 1) < FALSE_ALARM
