"""The loop that advances a bundle: moves, exchanges along each ladder, and recording."""

import math
from typing import Any

import numpy as np

from bmds.kernels.compiler import entry, inlined
from bmds.kernels.lanes import LANES, get, lane_sum, put
from bmds.kernels.methods import run_each
from bmds.kernels.metropolis import tether_energy
from bmds.kernels.pointer import pointer_to
from bmds.kernels.rows import know_misfit
from bmds.kernels.state import Ladders, State, Target, Trace
from bmds.kernels.stream import uniform


@inlined
def _exchange(state: Any, ladders: Any, first: int) -> None:
    """Offer to trade rungs to the pairs (first, first + 1), (first + 2, first + 3), ...

    Alternating `first` carries replicas along in straight runs (Syed et al. 2022).
    """
    lanes, betas, journeys = ladders.lanes, ladders.betas, ladders.journeys
    energies = ladders.energies[0]
    for ladder in range(lanes.shape[0]):
        for rung in range(first, betas.size - 1, 2):
            cold, hot = lanes[ladder, rung], lanes[ladder, rung + 1]
            gain = (betas[rung] - betas[rung + 1]) * (energies[cold] - energies[hot])
            if uniform(state.stream[0]) < math.exp(gain):
                lanes[ladder, rung], lanes[ladder, rung + 1] = hot, cold
                state.beta[cold], state.beta[hot] = state.beta[hot], state.beta[cold]
        journeys[lanes[ladder, betas.size - 1]] |= 1
        journeys[lanes[ladder, 0]] += journeys[lanes[ladder, 0]] & 1


@inlined
def _record(state: Any, lanes: Any, trace: Any, draw: int) -> None:
    for ladder in range(lanes.shape[0]):
        lane, count = lanes[ladder, 0], state.parameters.shape[0]
        trace.lanes[ladder, draw] = lane
        for p in range(count):
            trace.parameters[ladder, draw, p] = state.parameters[p, lane]
        trace.parameters[ladder, draw, count] = state.misfit[lane]
        for i in range(state.x.shape[0]):
            for k in range(state.x.shape[1]):
                trace.x[ladder, draw, k, i] = state.x[i, k, lane]


@entry
def advance(
    target_arrays: Target,
    object_moves: tuple[Any, ...],
    parameter_moves: tuple[Any, ...],
    state_arrays: State,
    ladders: Ladders,
    trace: Trace,
    sweeps: tuple[int, int],
    cooling: np.ndarray,
) -> None:
    """Run a range of sweeps. Each first multiplies the betas by `cooling`, or else exchanges."""
    target, state = pointer_to(target_arrays), pointer_to(state_arrays)
    draw = np.intp(0)  # a plain 0 would have `_record` compiled twice
    for number in range(sweeps[0], sweeps[1]):
        put(state.beta, 0, get(state.beta, 0) * get(cooling, 0))
        put(state.misfit, 0, math.nan)
        run_each(object_moves, target, state)
        know_misfit(target, state)
        run_each(parameter_moves, target, state)
        energy = get(state.misfit, 0) + target.noise.normaliser(state.parameters)
        put(ladders.energies, 0, energy - tether_energy(state))
        put(ladders.energies, 1, energy)
        if ladders.betas.size > 1 and lane_sum(get(cooling, 0)) == LANES:
            _exchange(state, ladders, number & 1)
        while draw < trace.sweeps.size and trace.sweeps[draw] <= number:
            if trace.sweeps[draw] == number:
                _record(state, ladders.lanes, trace, draw)
            draw += 1
