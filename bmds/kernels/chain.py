"""The loop that advances a chain: sweeps, jumps, tau, exchanges and recording."""

from typing import Any

from bmds.kernels.compiler import entry, inlined, kernel, pasted
from bmds.kernels.jumps import jump
from bmds.kernels.pointer import pointer_to
from bmds.kernels.precision import update_tau
from bmds.kernels.rows import map_misfit
from bmds.kernels.state import LOGNORMAL, Jumps, Replicas, Target, Trace
from bmds.kernels.stream import accepts, uniform
from bmds.kernels.sweep import sweep

REFRESH_EVERY = 16  # sweeps; rounding would otherwise build up in the running misfit


@pasted
def one_replica(replicas: Any, rung: int) -> Replicas:
    return Replicas(
        replicas.x[rung],
        replicas.status[rung],
        replicas.mean_steps[rung],
        replicas.accepted[rung],
        replicas.gathered[rung],
        replicas.along[rung],
        replicas.across[rung],
        replicas.saved[rung],
        replicas.frame[rung],
    )


@kernel
def _swap_maps(colder: Any, hotter: Any) -> None:
    for k in range(colder.x.shape[0]):
        for i in range(colder.x.shape[1]):
            colder.x[k, i], hotter.x[k, i] = hotter.x[k, i], colder.x[k, i]


@kernel
def exchange(target: Any, colder: Any, hotter: Any) -> None:
    """Try to exchange the maps of two replicas. Each keeps its own tau."""
    cold, hot = colder.status, hotter.status
    cold_misfit, hot_misfit = hot.misfit, cold.misfit
    if target.noise != LOGNORMAL:  # then a map's misfit depends on tau
        _swap_maps(colder, hotter)
        cold_misfit, hot_misfit = map_misfit(target, colder), map_misfit(target, hotter)
        _swap_maps(colder, hotter)
    change = cold.tau * (cold_misfit - cold.misfit) + hot.tau * (hot_misfit - hot.misfit)
    if accepts(cold.stream, -0.5 * change):
        _swap_maps(colder, hotter)
        cold.misfit, hot.misfit = cold_misfit, hot_misfit
        cold.exchanges += 1


@inlined
def _record(replica: Any, trace: Trace, draw: int) -> None:
    trace.tau[draw], trace.misfit[draw] = replica.status.tau, replica.status.misfit
    for k in range(trace.x.shape[1]):
        for i in range(trace.x.shape[2]):
            trace.x[draw, k, i] = replica.x[k, i]


@entry
def advance(
    target_arrays: Target,
    jump_arrays: Jumps,
    replica_arrays: Replicas,
    trace: Trace,
    sweeps: tuple[int, int],
    rungs: tuple[int, int],
    finish: bool,
    adapt: bool,
    cooling: float,
) -> None:
    """Run a range of sweeps on a range of rungs.

    If `finish`, each sweep ends with exchanges and recording. Threads that share a ladder each
    move their own rungs without it, and then one finishes the sweep with no rungs.

    With `cooling` 0, the coldest replica samples its tau and the others keep theirs. Otherwise
    each tau is multiplied by `cooling` at each sweep.
    """
    target, jumps = pointer_to(target_arrays), pointer_to(jump_arrays)
    replicas = pointer_to(replica_arrays)
    draw = 0
    for number in range(sweeps[0], sweeps[1]):
        for rung in range(rungs[0], rungs[1]):
            replica = pointer_to(one_replica(replicas, rung))
            status = replica.status
            sweep(target, replica, jumps.width_in_steps, adapt)
            # Even strides through the rota keep like jumps together, which processors run faster.
            offset, stride = uniform(status.stream), jumps.rota.size / max(jumps.per_sweep, 1)
            for turn in range(jumps.per_sweep):
                place = min(int((turn + offset) * stride), jumps.rota.size - 1)
                jump(target, replica, jumps, jumps.rota[place])
            if number % REFRESH_EVERY == 0:
                status.misfit = map_misfit(target, replica)
            if cooling:
                status.tau *= cooling
            elif rung == 0:
                update_tau(target, replica)
        if not finish:
            continue
        # Alternating even and odd pairs carries maps along the ladder faster than random pairs.
        for rung in range(number % 2, replicas.status.size - 1, 2):
            colder = pointer_to(one_replica(replicas, rung))
            exchange(target, colder, pointer_to(one_replica(replicas, rung + 1)))
        while draw < trace.sweeps.size and trace.sweeps[draw] <= number:
            if trace.sweeps[draw] == number:
                _record(pointer_to(one_replica(replicas, 0)), trace, draw)
            draw += 1
