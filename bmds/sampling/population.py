"""All the replicas of a run: which moves they make, and the work that they do."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU, Trace
from bmds.model.model import Model
from bmds.model.parts import Parameter
from bmds.moves.groups import find_tight_pairs
from bmds.moves.jump import Jump, Survey, looseness, share_out
from bmds.moves.mirror import mirror
from bmds.moves.move import Move
from bmds.moves.newton import Newton, newton
from bmds.moves.reinsert import reinsert
from bmds.moves.relocate import relocate
from bmds.moves.shift import shift, shift_tight_pairs
from bmds.moves.swap import swap
from bmds.moves.swing import swing
from bmds.moves.turn import turn
from bmds.moves.walk import Walk, walks
from bmds.sampling.bundle import (
    Bundle,
    Outcome,
    Stretch,
    from_draws,
    in_precision,
    rewound,
    run_stretch,
    with_lanes,
    work_per_sweep,
)
from bmds.sampling.draws import Draws
from bmds.sampling.layout import float_type, lay_out
from bmds.sampling.planning import rescues
from bmds.sampling.runner import Runner

# The most rows that each jump may evaluate, per object and sweep. A local move takes about 4.
JUMPS: dict[Callable[[Survey], Jump], float] = {
    swap: 4.0,
    swing: 1.5,
    relocate: 0.3,
    mirror: 1.5,
    turn: 0.35,
    shift: 0.5,
    shift_tight_pairs: 1.5,
    reinsert: 1.75,  # last, as it leaves `state.misfit` up to date
}


class Population:
    def __init__(
        self,
        model: Model,
        maps: np.ndarray,
        parameters: tuple[Parameter, ...],
        runner: Runner,
        rng: np.random.Generator,
    ) -> None:
        """`maps` is (replicas, n, n_dims), in the kernels' unit, and fills whole bundles."""
        self.model, self.parameters, self._runner = model, parameters, runner
        self.work, self.sweeps, self.rescued = 0.0, 0, 0
        (_, n, n_dims), own = maps.shape, model.prior.own_slots
        starts = np.hstack([parameter.start for parameter in parameters])
        self._logs = np.log(starts)[:, None]  # of the coldest replicas' recent parameters
        dtype = float_type(model, starts[TAU], np.abs(maps).max())
        self.targets = [lay_out(model, dtype)] * (len(maps) // LANES)
        self._bounds = model.bounds[0] / model.noise.unit, model.bounds[1] / model.noise.unit
        stiffness, self._tight_pairs = find_tight_pairs(model.observations, model.noise.unit)

        walk, *others = walks(np.less(*self._bounds), stiffness / n_dims, bool(own))
        moves: list[Move] = [newton(walk) if model.noise.least_squares else walk, *others]
        axes, self._n_walks, self.bundles = max(n_dims, 2), len(moves), []
        self._jumps = dict(JUMPS)
        if not model.noise.repels:
            del self._jumps[reinsert]
        if not model.noise.least_squares:
            del self._jumps[swap], self._jumps[shift_tight_pairs]
        if not own:
            del self._jumps[swing]
        slots = [*range(n_dims), *[axes] * bool(own)]
        self.unknowns = n * len(slots)
        for some in maps.reshape(-1, LANES, n, n_dims):
            x = np.zeros((n, axes + len(own), LANES), dtype)
            x[:, :n_dims], x[:, axes:] = some.transpose(1, 2, 0), np.reshape(own, (-1, 1))
            updates = model.noise.moves(model.observations.n_pairs, x, slots)
            updates += model.prior.moves(n_dims, model.n_noise_parameters)
            values = np.repeat(starts[:, None], LANES, axis=1)
            self.bundles.append(Bundle.starting_at(x, values, moves, updates, rng))

    @property
    def sweep_work(self) -> float:
        return len(self.bundles) * work_per_sweep(self.targets[0], self.bundles[0])

    def run(self, stage: str, stretch: Stretch, sweeps_to_follow: float = 0) -> list[Outcome]:
        work, threads = self.sweep_work, self._runner.threads_each(len(self.bundles))
        jobs = [
            partial(run_stretch, *task, stretch, work / len(self.bundles), threads)
            for task in zip(self.targets, self.bundles, strict=True)
        ]
        outcomes = self._runner.run(stage, jobs, stretch.sweeps * work, sweeps_to_follow * work)
        self.work, self.sweeps = self.work + stretch.sweeps * work, self.sweeps + stretch.sweeps
        self.bundles = [outcome.bundle for outcome in outcomes]
        coldest = [b.parameters[:, b.lanes[:: len(stretch.betas)]] for b in self.bundles]
        self._logs = np.log(np.hstack(coldest))
        return outcomes

    def probe(self, stage: str, stretch: Stretch) -> None:
        """Run to find the tether. Melting would not undo all that the maps have settled on."""
        start = self.bundles
        self.run(stage, stretch)
        self.bundles = list(map(rewound, self.bundles, start, strict=True))

    def draws_in(self, traces: list[Trace]) -> Draws:
        """Their later half also sets the next tether."""
        table = np.concatenate([trace.parameters[:, :, :-1] for trace in traces])
        self._logs = np.log(table[:, table.shape[1] // 2 :].reshape(-1, table.shape[2]).T)
        return Draws.from_traces(self.model, self.parameters, traces)

    def tether(self) -> np.ndarray:
        """Gamma densities with the means and spreads of the coldest replicas' parameters."""
        return np.array([1 / (self._logs.var(axis=1) + 1e-12), np.exp(self._logs.mean(axis=1))])

    def rescue(self, outcomes: list[Outcome], chains: int) -> None:
        """Replace hopeless replicas from within their own chain, so chains stay independent."""
        by_chain = np.reshape([outcome.energies for outcome in outcomes], (chains, -1))
        starts = np.arange(chains)[:, None] * by_chain.shape[1]
        sources = starts + [rescues(own, self.unknowns) for own in by_chain]
        sources = sources.reshape(-1, LANES) % LANES
        self.rescued += int(np.sum(sources != np.arange(LANES)))
        self.bundles = list(map(with_lanes, self.bundles, sources, strict=True))

    def restart(self, outcomes: list[Outcome], chains: int) -> None:
        """Put every replica at one of its own chain's later draws."""
        sharing = chains // len(self.bundles)
        self.bundles = [from_draws(each.bundle, each.trace, sharing) for each in outcomes]

    def set_moves(self, moves: list[Move]) -> None:
        self.bundles = [replace(bundle, object_moves=tuple(moves)) for bundle in self.bundles]

    def check_precision(self) -> None:
        """Go over to float64 if tau has grown too large for float32."""
        tau, reach = (
            self.tether()[1, TAU],
            max(np.abs(bundle.x[:, : self.model.n_dims]).max() for bundle in self.bundles),
        )
        if (
            self.bundles[0].x.dtype == np.float32
            and float_type(self.model, tau, reach) is np.float64
        ):
            self.targets = [lay_out(self.model, np.float64)] * len(self.bundles)
            self.bundles = [in_precision(bundle, np.float64) for bundle in self.bundles]

    def survey(self, need: np.ndarray | None, share: float) -> None:
        """List the jumps that suit the present maps, favouring the objects in `need`.

        Until a trial has measured that, their looseness stands in for it.
        """
        self.check_precision()
        model, tau = self.model, self.tether()[1, TAU]
        framed = model.constrained or not model.prior.isotropic
        maps = np.vstack(
            [b.x[:, : model.n_dims].transpose(2, 0, 1) for b in self.bundles], dtype=float
        )
        spreads = (tau * cast(Walk | Newton, self.bundles[0].object_moves[0]).stiffness) ** -0.5
        need = looseness(maps, spreads) if need is None else need
        survey = Survey(maps, tau, need, *self._bounds, framed, self._tight_pairs, spreads)
        jumps = tuple(build(survey) for build in self._jumps)
        self.bundles = [
            replace(bundle, object_moves=bundle.object_moves[: self._n_walks] + jumps)
            for bundle in self.bundles
        ]
        self.share_out(share)

    def share_out(self, share: float) -> None:
        """Set how often each candidate jump is tried, from how all bundles have fared with it."""
        n, first = self.model.observations.n_objects, self.bundles[0]
        steady = sum(
            move.rows(n) for move in first.object_moves[: self._n_walks] + first.parameter_moves
        )
        share *= math.sqrt(steady / (4 * n))  # costlier sweeps are fewer, so each needs more jumps
        for at, rows in enumerate(self._jumps.values(), self._n_walks):
            rotas = [cast(Jump, bundle.object_moves[at]).rota for bundle in self.bundles]
            tally = np.sum([rota.tally for rota in rotas], axis=0)
            rates = share_out(rotas[0], tally, share * rows * n)
            for rota in rotas:
                rota.rates[:] = rates
