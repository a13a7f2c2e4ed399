"""The state of one chain, and how it is run for a stretch of sweeps."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from bmds.kernels.chain import advance
from bmds.kernels.jumps import LEAP, SWAP
from bmds.kernels.leap import LEAP_TRIES
from bmds.kernels.state import STATUS, Jumps, Replicas, Target, Trace
from bmds.kernels.stream import new_stream
from bmds.sampling.layout import aligned, padded

# Work is counted in cells, one pair in one row evaluation, so that it is the same in every run.
ROW_OVERHEAD = 100  # what starting and ending a row costs, in cells
ROWS_PER_UPDATE = 4.7  # of one coordinate, typically
CHUNK = 3e8  # cells between looks at the stop flag: some hundredths of a second
WORTH_SHARING = 3e6  # cells for each thread and sweep, below which waiting costs more than it saves


@dataclass(frozen=True)
class Chain:
    """Replicas of the map, coldest first. Only the coldest is a draw from the posterior."""

    x: np.ndarray  # (replicas, n, n_dims), in the kernels' unit and precision
    status: np.ndarray
    mean_steps: np.ndarray
    sweeps: int = 0

    @classmethod
    def starting_at(
        cls, x: np.ndarray, tau: float, target: Target, rng: np.random.Generator
    ) -> "Chain":
        status = np.zeros(1, STATUS)
        status["tau"], status["stream"] = tau, new_stream(rng)
        steps = np.full((1, len(x)), 0.25)  # too wide is cheap, and too narrow is not
        return cls(x[None].astype(target.observed.dtype), status, steps)

    @classmethod
    def from_rungs(cls, rungs: tuple["Chain", ...]) -> "Chain":
        """Stack the coldest replica of each. Follow it with `with_rungs`, for fresh streams."""
        x, status, mean_steps = (
            np.stack([getattr(rung, name)[0] for rung in rungs])
            for name in ("x", "status", "mean_steps")
        )
        return cls(x, status, mean_steps, max(rung.sweeps for rung in rungs))

    def with_rungs(
        self, sources: np.ndarray, taus: np.ndarray, rng: np.random.Generator
    ) -> "Chain":
        """A new ladder, each rung a copy of a present one, with a stream of its own."""
        status = self.status[sources]
        status["tau"], status["stream"] = taus, [new_stream(rng) for _ in sources]
        return replace(self, x=self.x[sources], status=status, mean_steps=self.mean_steps[sources])


@dataclass(frozen=True)
class Stretch:
    """What to do for a number of sweeps."""

    jumps: Jumps
    sweeps: int
    draws: int = 0  # to record, evenly spaced
    adapt: bool = False
    cooling: float = 0.0  # see `advance`


@dataclass(frozen=True)
class Outcome:
    chain: Chain
    trace: Trace
    accepted: np.ndarray = field(repr=False)  # (replicas, jumps)
    exchanges: np.ndarray  # accepted between each replica and the next
    sweeps: int
    work: float


def cells_per_row(target: Target) -> float:
    return ROW_OVERHEAD + target.observed.size / len(target.lower)


def rows_per_try(menu: np.ndarray) -> np.ndarray:
    """What each jump costs, in row evaluations."""
    kinds, movers, witnesses = menu[:, 0], menu[:, 2] - menu[:, 1], menu[:, 4] - menu[:, 3]
    motion = 2 * witnesses + movers // 5  # moving a point costs a fraction of a row
    return np.select([kinds == SWAP, kinds == LEAP], [2, 1 + LEAP_TRIES], motion)


def work_per_sweep(target: Target, jumps: Jumps) -> float:
    """An estimate for one replica."""
    some = jumps.rota[:: 1 + len(jumps.rota) // 1000]
    jump_rows = jumps.per_sweep * rows_per_try(jumps.menu[some]).mean() if jumps.per_sweep else 0
    return float((ROWS_PER_UPDATE * target.lower.size + jump_rows) * cells_per_row(target))


def run_stretch(
    target: Target,
    chain: Chain,
    stretch: Stretch,
    threads: int = 1,
    carry_on: Callable[[int], bool] = lambda sweeps_done: True,
) -> Outcome:
    """Run a copy of the chain, so that a task that is lost can simply be run again."""
    replicas = working_copy(chain, target, len(stretch.jumps.menu))
    start, stop = chain.sweeps, chain.sweeps + stretch.sweeps
    (n_rungs, n, n_dims), count = chain.x.shape, stretch.draws
    trace = Trace(
        start - 1 + np.arange(1, count + 1) * stretch.sweeps // max(count, 1),
        np.empty((count, n_dims, n), chain.x.dtype),
        np.empty(count),
        np.empty(count),
    )

    def run(sweeps: tuple[int, int], rungs: tuple[int, int], finish: bool) -> None:
        options = finish, stretch.adapt, float(stretch.cooling)
        advance(target, stretch.jumps, replicas, trace, sweeps, rungs, *options)

    sweep_cells = n_rungs * work_per_sweep(target, stretch.jumps)
    threads = int(max(1, min(threads, n_rungs, sweep_cells / WORTH_SHARING)))
    step = 1 if threads > 1 else max(1, int(CHUNK / sweep_cells))
    own, *others = pairwise(n_rungs * share // threads for share in range(threads + 1))
    with ThreadPoolExecutor(threads) as pool:
        for first in range(start, stop, step):
            sweeps = first, min(first + step, stop)
            tasks = [pool.submit(run, sweeps, rungs, False) for rungs in others]
            run(sweeps, own, not tasks)
            if tasks:
                for task in tasks:
                    task.result()
                run(sweeps, (0, 0), True)
            if not carry_on(sweeps[1] - start):
                break

    status = replicas.status
    x = replicas.x[:, :, :n].transpose(0, 2, 1)
    return Outcome(
        Chain(x, status, replicas.mean_steps, stop),
        trace,
        replicas.accepted,
        exchanges=(status["exchanges"] - chain.status["exchanges"])[:-1],
        sweeps=stretch.sweeps,
        work=float((status["rows"] - chain.status["rows"]).sum() * cells_per_row(target)),
    )


def working_copy(chain: Chain, target: Target, n_jumps: int) -> Replicas:
    (count, n, n_dims), dtype = chain.x.shape, chain.x.dtype
    x = aligned((count, n_dims, int(padded(n))), dtype)
    x[:, :, :n] = chain.x.transpose(0, 2, 1)
    longest_row = int(np.diff(target.row_starts).max())
    return Replicas(
        x,
        chain.status.copy(),
        chain.mean_steps.copy(),
        accepted=np.zeros((count, n_jumps), np.int64),
        gathered=aligned((count, n_dims, longest_row), dtype),
        along=aligned((count, longest_row), dtype),
        across=aligned((count, longest_row), dtype),
        saved=aligned(x.shape, dtype),
        frame=aligned((count, n_dims + 8, n_dims), np.float64),
    )
