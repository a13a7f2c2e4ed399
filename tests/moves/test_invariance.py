"""Each move, alone, must leave the posterior as it is.

Exact draws of a five-object map and its parameters come from rejection sampling, with a weight for
the few that pass the ceiling. After a move, no statistic may have shifted by more than its Monte
Carlo error allows. The same check must fail when the move is given a wrong density.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from bmds.data.prepare import observe
from bmds.kernels.lanes import LANES
from bmds.model.fixed_prior import FixedPrior
from bmds.model.learned_prior import LearnedPrior
from bmds.model.lognormal import Lognormal
from bmds.model.model import Model
from bmds.model.normal import Normal
from bmds.model.student import Student
from bmds.moves.rescale import CARRYING, OF_NOISE, OF_PRIOR
from bmds.moves.slice import Slice
from bmds.sampling.layout import lay_out
from tests import harness, twins
from tests.harness import States, kind

N, DRAWS, FALSE_ALARM = 5, 12_000, 1e-4
FIRST, SECOND = np.triu_indices(N, 1)
DELTA = np.array([0.5, 1.3, 1.6, 1.0, 0.8, np.nan, 1.4, 0.6, 1.2, 0.9])
UNRULY = np.array([0.3, 1.3, 2.6, 1.0, 0.5, np.nan, 1.9, 0.4, 0.7, 2.2])  # keeps tau finite
PIECES = (-1.3, -0.6), (-0.6, -0.1), (-0.1, 0.4), (0.7, 1.0)
LOCAL = "Walk", "Newton"  # under least squares, a walk comes only with Newton's tries


class Case(NamedTuple):
    noise: str
    n_dims: int = 2
    variant: str = "plain"
    beta: float = 1.0

    def __str__(self):
        return "-".join(map(str, self))


@cache
def model_of(case):
    weights = np.linspace(0.4, 1.6, len(DELTA)) if case.variant == "weighted" else None
    pairs = observe(DELTA if case.noise == "lognormal" else UNRULY, weights=weights)
    if case.noise == "student":
        if case.variant == "weighted":
            pairs = replace(pairs, censored=np.array([-1, 0, 1, 0, 0, 0, 0, 0, 0], np.int8))
        return Model(pairs, case.n_dims, Student(1.0, PIECES, 0.1), LearnedPrior(0.7))
    noise = Lognormal(1.0, 2.5, 1.0) if case.noise == "lognormal" else Normal(1.0)
    model = Model(pairs, case.n_dims, noise, FixedPrior(0.7))
    lower, upper = model.bounds
    if case.variant == "bounded":
        lower[0, 0], upper[4, -1] = 0, 0.3
    elif "pin" in case.variant:
        lower[0] = upper[0] = 0.2
        lower[1, 0] = upper[1, 0] = 0.0
        if case.variant == "three pins":  # so that a mirror through two changes distances
            lower[2, 1] = upper[2, 1] = -0.4
    else:
        return model
    return replace(model, lower=lower, upper=upper)


def tether_of(case):
    """Shapes and means."""
    count = len(prior_draws(model_of(case), 1, np.random.default_rng(0))[0].values.T)
    return np.array([np.resize([4.0, 2.0, 0.5], count), np.resize([1.5, 0.7], count)])


def prior_draws(model, count, rng):
    """States, with the noise's parameters from a wide proposal, and their log weights."""
    x, of_prior = twins.draw_from_prior(model.prior, count, N, model.n_dims, rng)
    lower, upper = model.bounds
    x[..., : model.n_dims] = coordinates = np.where(lower == upper, lower, x[..., : model.n_dims])
    inside = ((lower <= coordinates) & (coordinates <= upper)).all(axis=(1, 2))
    starts = np.hstack([parameter.start for parameter in model.noise.parameters(0.8)])
    widths = np.resize([0.2 if model.noise.name == "lognormal" else 0.6, *[0.3] * 9], len(starts))
    steps = rng.logistic(size=(count, len(starts)))
    of_noise = starts * np.exp(widths * steps)
    logs = twins.log_noise_prior(model.noise, of_noise) - stats.logistic.logpdf(steps).sum(axis=1)
    return States(x, np.hstack([of_noise, of_prior])), np.where(inside, logs, -np.inf)


@cache
def exact_draws(case):
    model, rng, kept, ceiling = model_of(case), np.random.default_rng(0), [], None
    shapes, means = tether_of(case)
    while sum(len(weights) for *_, weights in kept) < DRAWS:
        (x, values, *_), logs = prior_draws(model, 40_000, rng)
        x, values, logs = (part[np.isfinite(logs)] for part in (x, values, logs))
        logs += case.beta * twins.log_likelihoods(model, *twins.by_name(model, x, values)).sum(1)
        logs += (1 - case.beta) * (np.log(values) - values / means) @ shapes
        ceiling = ceiling or np.sort(logs)[-400]
        chosen = np.log(rng.random(len(logs))) < logs - ceiling
        kept.append((x[chosen], values[chosen], np.exp(np.maximum(logs[chosen] - ceiling, 0))))
    x, values, weights = (np.concatenate(part)[:DRAWS] for part in zip(*kept, strict=True))
    return States(x.astype(np.float32).astype(float), values), weights


def statistics(case, states):
    model, x, logs = model_of(case), states.x, np.arcsinh(np.log(states.values))
    pairs = np.arcsinh(np.log(np.linalg.norm(x[:, FIRST, :3] - x[:, SECOND, :3], axis=-1) + 1e-9))
    fit = twins.log_likelihoods(model, *twins.by_name(model, x, states.values)).sum(axis=1)
    flat, columns = np.arcsinh(x).reshape(len(x), -1), []
    if model.prior.own_slots:
        scores = (x[..., -2] - np.log(states.values[:, -model.n_dims - 2, None])).T
        columns = [np.sum((scores / states.values[:, -model.n_dims - 1]) ** 2, axis=0)]
        columns += [
            np.sum((x[..., : model.n_dims] / states.values[:, None, -model.n_dims :]) ** 2, 1)
        ]
    sums = (flat**2).sum(axis=1)
    return np.column_stack([pairs, pairs**2, fit, flat, flat**2, sums, logs, logs**2, *columns])


def too_large(changes):
    """Rows are independent, and each column should have a mean of zero."""
    error = changes.std(axis=0) / np.sqrt(len(changes)) + 1e-4  # for what a move does not touch
    return np.max(abs(changes.mean(axis=0)) / error) > stats.norm.isf(FALSE_ALARM / 4 / len(error))


def shifted(case, before, after, weights, per_bundle=LANES):
    """Whether a mean has moved, or the lanes have come to depend on each other."""
    before, after = statistics(case, before), statistics(case, after)
    mean, sd = np.average(before, 0, weights), before.std(axis=0) + 1e-2
    before, after = (
        ((each - mean) / sd * weights[:, None]).reshape(-1, per_bundle, len(mean))
        for each in (before, after)
    )
    products = [(each.sum(1) ** 2 - (each**2).sum(1)) / per_bundle**2 for each in (before, after)]
    return too_large((after - before).mean(axis=1)) or too_large(products[1] - products[0])


@cache
def bundle_of(case):
    return harness.real_bundle(model_of(case), exact_draws(case)[0].x[:LANES, :, : case.n_dims])


def hinge_kinds(mirror):
    """What each candidate's hyperplane passes through."""
    sizes, (start, stop) = mirror.hinges[..., 1] - mirror.hinges[..., 0], mirror.sides.T[:2]
    is_own = mirror.hinges[:, 0, 0] == start
    kinds = [sizes[:, 0] == 0, is_own & (sizes[:, 1:].sum(1) == 0), is_own, stop - start == 1]
    return np.select(kinds, ["zero", "centre", "centres", "anchors"], "pins")


def alone(case, name, detail=None):
    """A bundle that makes many tries of one move in a sweep, and of no other."""

    def change(move):
        if kind(move) == "Newton":  # refusals of 1 give it all its tries, and every walk
            walk = move.walk._replace(tries=8 * (name == "Walk"))
            refusals = np.ones(N)
            return move._replace(walk=walk, refusals=refusals) if name in LOCAL else None
        if kind(move) != name:
            return None
        if hasattr(move, "rota"):
            chosen = hinge_kinds(move) == detail if detail else np.ones(len(move.rota.rates))
            return move._replace(rota=move.rota._replace(rates=12 * chosen / chosen.sum()))
        if name == "Walk":
            return move._replace(tries=8) if (move.first_slot > 0) == (detail == "own") else None
        if name == "Rescale":
            return move._replace(tries=7.5 * (move.updates[:, 1] == detail))
        if name == "Hamiltonian":
            common = (np.eye(7) + 1)[:, :, None] * np.linspace(1, 3, LANES)
            information = move.information * 0 + 3
            return move._replace(
                step=np.array([0.2]), information=information, common_information=common
            )
        return move

    return harness.with_moves(bundle_of(case), change)


def apply(case, bundle, beta_factor=1.0, prior_factor=1.0, tether_factor=1.0, sweeps=1):
    """Whether the draws shift, and the states after the move."""
    model, (before, weights) = model_of(case), exact_draws(case)
    model = replace(model, prior=replace(model.prior, sd=model.prior.sd * prior_factor))
    betas, tether = [case.beta * beta_factor], tether_of(case) * [[1], [tether_factor]]
    after = harness.run(lay_out(model, np.float32), bundle, before, betas, tether, (0, sweeps))
    if case.noise == "lognormal" and np.any(after.x != before.x):  # undo the draw of tau
        misfits = after.misfits * before.values[:, 0] / after.values[:, 0]
        after = after._replace(values=before.values, misfits=misfits)
    return shifted(case, before, after, weights), after


def check(case, bundle, sweeps=1):
    model, before = model_of(case), exact_draws(case)[0]
    has_shifted, after = apply(case, bundle, sweeps=sweeps)
    assert not has_shifted
    moved = abs(after.x - before.x).max(axis=(1, 2)) + abs(after.values / before.values - 1).max(1)
    assert np.mean(moved > 1e-3) > 0.3
    x = after.x[..., : case.n_dims]
    assert np.all((x >= model.bounds[0] - 1e-7) & (x <= model.bounds[1] + 1e-7))
    if model.prior.own_slots:
        np.testing.assert_allclose(
            after.x[..., -1], stats.logistic.cdf(after.x[..., -2]), atol=1e-5
        )


PUBLISHED = [
    *(Case("lognormal", n_dims) for n_dims in (1, 2, 3)),
    *(Case("lognormal", 2, variant) for variant in ("weighted", "bounded", "pinned")),
    Case("lognormal", beta=0.6),
    Case("normal", 2, "weighted"),
]
LEARNED = [Case("student", 1), Case("student"), Case("student", 3, "weighted", 0.6)]
OBJECT_MOVES = [
    (case, name, detail)
    for case in PUBLISHED + LEARNED
    for name, detail, applies in [
        *((name, None, True) for name in ("Walk", "Relocate", "Shift")),
        *((name, None, case.noise != "student") for name in ("Newton", "Swap")),
        ("Reinsert", None, case.noise == "lognormal"),
        ("Swing", None, case.noise == "student"),
        ("Walk", "own", case.noise == "student"),
        ("Turn", None, case.n_dims > 1),
        ("Mirror", "centre", True),
        ("Mirror", "centres", case.n_dims > 1),
        ("Mirror", "anchors", True),
        ("Mirror", "zero", case.variant in ("bounded", "pinned")),
    ]
    if applies
] + [(Case("lognormal", 2, "three pins"), "Mirror", "pins")]


@pytest.mark.parametrize(("case", "name", "detail"), OBJECT_MOVES, ids=str)
def test_a_move_of_objects_keeps_the_posterior_and_a_broken_one_does_not(case, name, detail):
    bundle = alone(case, name, detail)
    check(case, bundle)
    assert apply(case, bundle, beta_factor=0.1)[0]


@pytest.mark.parametrize("case", [*PUBLISHED[:2], *PUBLISHED[4:6], LEARNED[1]], ids=str)
def test_a_crossing_of_the_long_axis_keeps_the_posterior_and_a_broken_one_does_not(case):
    def crossings(move):
        if kind(move) != "Mirror":
            return None
        movers = [set(move.members[a:b]) for a, b in move.sides[:, :2]]
        marks = [set(move.members[a:b]) for a, b in move.hinges[:, 0]]
        chosen = np.array([steady == {1, 3} for steady in marks])
        assert all(not a & b for a, b, used in zip(movers, marks, chosen, strict=True) if used)
        return move._replace(rota=move.rota._replace(rates=12 * chosen / chosen.sum()))

    maps = np.zeros((LANES, N, case.n_dims))
    maps[:, :, 0] = [0, -3, 1, 3, 0.1]
    need = np.array([90, 1, 90, 1, 90])
    bundle = harness.with_moves(harness.real_bundle(model_of(case), maps, need=need), crossings)
    check(case, bundle)
    assert apply(case, bundle, beta_factor=0.1)[0]


@pytest.mark.parametrize("name", ["Newton", "Relocate", "Reinsert", "Shift"])
def test_a_move_that_forgets_the_prior_is_caught(name):
    assert apply(Case("lognormal"), alone(Case("lognormal"), name), prior_factor=100)[0]


@pytest.mark.parametrize("case", [case for case in PUBLISHED if case.beta == 1], ids=str)
def test_slices_keep_the_posterior_and_broken_ones_do_not(case):
    """All lanes hold one map, so each draw takes a whole bundle."""
    model, count = model_of(case), DRAWS // 3
    (x, values, *_), weights = exact_draws(case)
    before, still = States(x[:count], values[:count]), harness.with_moves(bundle_of(case))
    bundle = replace(still, object_moves=(Slice(4.0),))

    def after(model, beta):
        repeated = States(*(part.repeat(LANES, axis=0) for part in before[:2]))
        x = harness.run(lay_out(model, np.float32), bundle, repeated, [beta]).x
        assert np.array_equal(x[::LANES], x[LANES - 1 :: LANES])
        return before._replace(x=x[::LANES])

    right = after(model, 1.0)
    assert np.mean((right.x != before.x)[..., : case.n_dims][:, np.less(*model.bounds)]) > 0.99
    assert not shifted(case, before, right, weights[:count])
    assert shifted(case, before, after(model, 0.25), weights[:count])
    if case == Case("lognormal"):
        careless = replace(model, prior=FixedPrior(70))
        assert shifted(case, before, after(careless, 1.0), weights[:count])


PARAMETER_MOVES = [
    (Case("lognormal", 2, "weighted"), "GammaDraw", None),
    (Case("lognormal", beta=0.6), "GammaDraw", None),
    (Case("normal", 2, "weighted"), "Rescale", OF_NOISE),
    (Case("normal", beta=0.6), "Rescale", OF_NOISE),
    *((case, "Rescale", form) for case in LEARNED for form in (OF_NOISE, OF_PRIOR, CARRYING)),
    *((case, "Hamiltonian", None) for case in LEARNED),
]


@pytest.mark.parametrize(("case", "name", "form"), PARAMETER_MOVES, ids=str)
def test_a_move_of_parameters_keeps_the_posterior_and_a_broken_one_does_not(case, name, form):
    bundle = alone(case, name, form)
    check(case, bundle, sweeps=2)
    if form == OF_PRIOR:
        assert apply(case, bundle, prior_factor=5)[0]
    else:
        assert apply(case, bundle, beta_factor=0.1)[0]
    if case.beta < 1:
        assert apply(case, bundle, tether_factor=3)[0]


@pytest.mark.parametrize("case", LEARNED, ids=str)
def test_a_finely_cut_trajectory_keeps_its_energy(case):
    """A wrong force leaves the posterior as it is, and shows only in refusals."""
    bundle = alone(case, "Hamiltonian")
    move, *others = bundle.parameter_moves
    fine = move._replace(step=np.array([0.01]), leaps=50)
    before = States(*(part[: 20 * LANES] for part in exact_draws(case)[0][:2]))
    target, bundle = (
        lay_out(model_of(case), np.float32),
        replace(bundle, parameter_moves=(fine, *others)),
    )
    after = harness.run(target, bundle, before, [case.beta], tether_of(case))
    assert np.mean(after.values[:, 1] != before.values[:, 1]) > 0.97


@pytest.mark.parametrize("case", [PUBLISHED[1], PUBLISHED[-1], LEARNED[1]], ids=str)
def test_all_moves_together_keep_the_posterior_and_the_running_misfit(case):
    model, (before, weights) = model_of(case), exact_draws(case)
    after = harness.run(lay_out(model, np.float32), bundle_of(case), before, sweeps=(0, 6))
    assert not shifted(case, before, after, weights)
    fresh = harness.evaluate(model, after, np.float32)
    rescaled = fresh.misfits * after.values[:, 0] / fresh.values[:, 0]  # tau may be drawn anew
    np.testing.assert_allclose(after.misfits, rescaled, atol=0.01)


@pytest.mark.parametrize("cold", [PUBLISHED[1], PUBLISHED[-1], LEARNED[1]], ids=str)
@pytest.mark.parametrize("first", [0, 1], ids=["even", "odd"])
def test_exchanges_keep_both_posteriors_and_broken_ones_do_not(cold, first):
    """On an odd sweep, ladders of four rungs exchange their middle two."""
    cases = [cold, cold._replace(beta=0.3)]
    rungs = np.resize([0, 0, 1, 1] if first else [0, 1], DRAWS)
    (cold_states, cold_weights), (hot_states, hot_weights) = map(exact_draws, cases)
    hot_states, hot_weights = States(hot_states.x[::-1], hot_states.values[::-1]), hot_weights[::-1]
    before = States(
        *(np.where(rungs, h.T, c.T).T for h, c in zip(hot_states[:2], cold_states[:2], strict=True))
    )
    pairs = np.arange(DRAWS).reshape(-1, 2 + 2 * first)[:, first : first + 2]
    weights = cold_weights[pairs[:, 0]] * hot_weights[pairs[:, 1]]
    target = lay_out(model_of(cold), np.float32)
    still = harness.with_moves(bundle_of(cold))

    def exchange(hot_beta):
        betas = np.array([1.0, hot_beta])[rungs[: 2 + 2 * first]]
        after = harness.run(target, still, before, betas, tether_of(cold), (first, first + 1))
        traded = after.betas[pairs[:, 0]] < 1
        holders = np.where(traded[:, None], pairs[:, ::-1], pairs)
        old, new = (
            [States(states.x[at], states.values[at]) for at in lanes.T]
            for states, lanes in [(before, pairs), (after, holders)]
        )
        each = zip(cases, old, new, strict=True)
        return traded.mean(), [shifted(*rung, weights, per_bundle=4) for rung in each]

    rate, shifts = exchange(0.3)
    assert 0.2 < rate < 0.95 and shifts == [False, False]
    assert exchange(0.8)[1][0]
