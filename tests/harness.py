"""Run the sampler's own compiled loop on given states, with any of its moves switched off.

The moves are always those of a real run, so no test costs a compilation of its own.
"""

from dataclasses import replace
from typing import NamedTuple

import numba
import numpy as np
from scipy import special

from bmds.kernels.lanes import LANES
from bmds.kernels.loop import advance
from bmds.sampling import bundle as bundles
from bmds.sampling.layout import lay_out
from bmds.sampling.population import Population


class States(NamedTuple):
    """In the kernels' unit."""

    x: np.ndarray  # (draws, n, slots)
    values: np.ndarray  # (draws, parameters)
    misfits: np.ndarray | None = None
    energies: np.ndarray | None = None  # what beta multiplies; needs a ladder
    betas: np.ndarray | None = None


def states_near(model, truth, rng, sigma=0.4, spread=0.1, own_spread=1.0):
    """16 states around a map that is in the data's units."""
    (n, n_dims), truth = truth.shape, truth / model.noise.unit
    x = np.zeros((LANES, n, max(n_dims, 2) + len(model.prior.own_slots)))
    x[..., :n_dims] = truth + spread * rng.normal(size=(LANES, n, n_dims))
    if model.prior.own_slots:
        x[..., -2] = rng.normal(-3, own_spread, (LANES, n))
        x[..., -1] = special.expit(x[..., -2])
    parameters = model.noise.parameters(sigma) + model.prior.parameters(truth)
    starts = np.hstack([parameter.start for parameter in parameters])
    return States(x, starts * rng.lognormal(0, 3 * spread, (LANES, len(starts))))


def with_rounded_pieces(model):
    """Kernels hold the ends of a transformation's pieces in float32, whatever their precision."""
    ends = np.float32(2 / np.log(2) * np.array(model.noise.pieces)).astype(float)
    return replace(model, noise=replace(model.noise, pieces=ends * np.log(2) / 2))


def real_bundle(model, maps, dtype=np.float32, need=1.0):
    """A bundle whose jumps were listed from 16 maps, as in a run."""
    parameters = model.noise.parameters(0.8) + model.prior.parameters(maps[0])
    population = Population(model, maps, parameters, None, np.random.default_rng(0))
    population.survey(need * np.ones(maps.shape[1]), 1.0)
    return bundles.in_precision(population.bundles[0], dtype)


def kind(move):
    return type(move).__name__


def silenced(move):
    if hasattr(move, "rota"):
        return move._replace(rota=move.rota._replace(rates=0 * move.rota.rates))
    match kind(move):
        case "Walk":
            return move._replace(tries=0)
        case "Newton":
            return move._replace(walk=move.walk._replace(objects=move.walk.objects[:0]))
        case "Rescale":
            return move._replace(tries=0 * move.tries)
        case "Hamiltonian":
            return move._replace(step=0 * move.step, leaps=1)
        case "GammaDraw":
            return move  # it has no switch, but it comes after the objects' moves
    raise NotImplementedError(f"Say here how to switch off {kind(move)}.")


def with_moves(bundle, change=lambda move: None):
    """`change` gives a move to use in place of each, or None to switch it off."""
    object_moves, parameter_moves = (
        tuple(change(move) or silenced(move) for move in moves)
        for moves in (bundle.object_moves, bundle.parameter_moves)
    )
    return replace(bundle, object_moves=object_moves, parameter_moves=parameter_moves)


def run(target, bundle, states, betas=(1.0,), tether=None, sweeps=(0, 1)):
    """Advance the states 16 at a time. Lane k starts on rung k of the ladders laid end to end."""
    tether = (
        np.array([[0.0], [1.0]]).repeat(states.values.shape[1], 1) if tether is None else tether
    )
    stretch = bundles.Stretch(1, np.array(betas, float), tether)
    bundle = replace(bundle, x=bundle.x.copy("C"), lanes=np.arange(LANES))
    state, ladders = (
        bundles.new_state(target, bundle, stretch),
        bundles._new_ladders(bundle, stretch),
    )
    trace, moves = bundles._new_trace(bundle, stretch, ladders), bundle.object_moves
    arguments = target, moves, bundle.parameter_moves, state, ladders, trace, sweeps, np.ones(LANES)
    compiled = advance.compile(tuple(map(numba.typeof, arguments)))  # typing takes the longest
    first_betas, ends = state.beta.copy(), []
    for at in range(0, len(states.x), LANES):
        state.x[:] = state.saved[:] = states.x[at : at + LANES].transpose(1, 2, 0)
        state.parameters[:], state.beta[:] = states.values[at : at + LANES].T, first_betas
        bundle.lanes[:] = np.arange(LANES)
        compiled(*arguments)
        assert np.array_equal(state.x, state.saved)
        parts = state.x.transpose(2, 0, 1), state.parameters.T, state.misfit
        ends.append([p.astype(float) for p in (*parts, ladders.energies.flat[:LANES], state.beta)])
    return States(*map(np.concatenate, zip(*ends, strict=True)))


def evaluate(model, states, dtype=np.float64, resampled=None):
    """The kernels' misfits and likelihood energies, at the states that are returned with them."""
    bundle = real_bundle(model, states.x[:LANES, :, : model.n_dims], dtype)
    still = with_moves(bundle)
    return run(lay_out(model, dtype, resampled), still, states, betas=(1.0, 1.0))
