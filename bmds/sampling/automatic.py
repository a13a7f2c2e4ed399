"""The schedule of method="auto": warm up, then sample for as long as the data need.

Every decision rests on counts and draws, never on the clock, so a seed fixes the result.
"""

import math

import numpy as np

from bmds.kernels.state import Trace
from bmds.sampling.chain import Outcome, Stretch, work_per_sweep
from bmds.sampling.crew import Crew
from bmds.sampling.menu import no_jumps
from bmds.sampling.monitor import Monitor, Pace
from bmds.sampling.settings import Settings
from bmds.sampling.warm_up import CROSSING_SWEEPS, WarmUp

# Work is in cells (see chain.py). A core does about 1e10 a second.
MOST_WORK = 4e11  # at effort 1
SLIGHT_WORK = 2.2e8  # spent freely, to make the draws of a small map nearly independent
TEMPERED_WORK = 3e9  # likewise if there is a ladder: a short run could miss a mode
GOAL_ESS = 250  # for 95% of the distances
# Those four hold for up to 1,000 draws, and grow with the square root of n_samples beyond.

GOAL_R_HAT, GOAL_HUB_R_HAT = 1.07, 1.015
LARGE_MAP, LARGE_GOAL_R_HAT = 1000, 1.095  # the worst of so many is higher by chance alone
HUB_PATIENCE = 5000  # sweeps; hubs drag their partners along, so they drift slowly even when free
LEAST_SWEEPS = 1000  # for each chain, that effort 1 allows however large the map
AMPLE_SWEEPS = 15_000  # for each chain; a map too large for these tries a quick warm-up first
LEAST_THOROUGH_SWEEPS = 1000
FAR_SHORT = 4.0  # a run that must be this many times longer is retuned and begun again
HOTTER = 1.4


def run_automatically(
    crew: Crew, monitor: Monitor, settings: Settings, rng: np.random.Generator
) -> list[Trace]:
    scale = math.sqrt(max(settings.n_samples / 1000, 1))
    most_sweeps = math.inf if settings.most_warm_up is None else settings.most_warm_up
    sweep_work = settings.chains * work_per_sweep(crew.target, no_jumps())
    most_work = settings.effort * scale * max(MOST_WORK, LEAST_SWEEPS * sweep_work)
    warm_up = WarmUp(crew, monitor, most_work, most_sweeps - settings.burn_in, rng)

    count, length = settings.draws_per_chain, 0.0
    ample = warm_up.affordable >= AMPLE_SWEEPS
    thorough = ample and warm_up.sweeps_left >= LEAST_THOROUGH_SWEEPS
    if ample:
        count = max(count, 1000 // settings.chains, 50)  # fewer would be too few to steer by
    if thorough:
        warm_up.anneal_thoroughly()
    else:
        warm_up.anneal_quickly()
    goal_ess = min(GOAL_ESS * scale, 0.65 * max(count, 8) * settings.chains)

    while True:
        warm_up.burn_in(settings.burn_in)
        least_work = SLIGHT_WORK if warm_up.rungs == 1 else TEMPERED_WORK
        slight = min(least_work * scale / warm_up.sweep_work, 20 * count)
        crossings = CROSSING_SWEEPS * (warm_up.rungs**2 - 1)
        length = min(max(length, slight, crossings), warm_up.affordable)
        run = _Sampling(warm_up, max(count, 8), int(length), goal_ess)
        while run.shortfall > 1 and warm_up.affordable > run.length / 5:
            # Beginning again is worth it only if the next run can be much longer.
            spare = min(warm_up.affordable / 2, warm_up.sweeps_left)
            if run.is_stuck and spare > max(2 * run.length, LEAST_THOROUGH_SWEEPS):
                break
            run.extend()
        else:
            return [_thin(trace, settings.draws_per_chain) for trace in run.traces]

        # The run becomes part of the warm-up, so no draw that is kept precedes an adaptation.
        rungs = warm_up.rungs
        if thorough:
            warm_up.retune(run.latest, run.pace, HOTTER)
        else:
            thorough = True
            warm_up.anneal_thoroughly()
        length = run.length * (1 if warm_up.rungs > rungs else 2)


class _Sampling:
    """A run with fixed moves. It keeps `count` evenly spaced draws however long it grows."""

    latest: list[Outcome]
    pace: Pace

    def __init__(self, warm_up: WarmUp, count: int, length: int, goal_ess: float) -> None:
        self._warm_up, self._count, self._goal_ess = warm_up, count, goal_ess
        self.length = 0
        self.traces: list[Trace] = []
        self._run(count * max(1, round(length / count)))

    @property
    def shortfall(self) -> float:
        """About how many times longer the run must be."""
        return max(
            self._common_shortfall, self._r_hat_shortfall(self.pace.hub_r_hat, GOAL_HUB_R_HAT)
        )

    @property
    def is_stuck(self) -> bool:
        if self._warm_up.monitor.hubs.any() and self.length < HUB_PATIENCE:
            return False
        return max(self._common_shortfall, self._r_hat_shortfall(self.pace.hub_r_hat)) > FAR_SHORT

    @property
    def _common_shortfall(self) -> float:
        goal = LARGE_GOAL_R_HAT if len(self.pace.slowness) >= LARGE_MAP else GOAL_R_HAT
        return max(self._goal_ess / self.pace.ess, self._r_hat_shortfall(self.pace.r_hat, goal))

    def _r_hat_shortfall(self, r_hat: float, goal: float = GOAL_R_HAT) -> float:
        by_chance = 1 + 15 / (self._count * len(self.traces))  # independent draws can reach this
        return (r_hat**2 - 1) / (max(goal, by_chance) ** 2 - 1)

    def extend(self) -> None:
        growth = min(max(1.1 * self.shortfall - 1, 0.25), 1.0)
        self._run(int(min(growth * self.length, self._warm_up.affordable)))

    def _run(self, sweeps: int) -> None:
        crew = self._warm_up.crew
        self.length += sweeps
        fresh = round(self._count * sweeps / self.length)
        self.latest = crew.run("Sampling", Stretch(self._warm_up.jumps, sweeps, fresh))
        traces = [outcome.trace for outcome in self.latest]
        for index, earlier in enumerate(self.traces):
            fields = zip(_thin(earlier, self._count - fresh), traces[index], strict=True)
            traces[index] = Trace(*map(np.concatenate, fields))
        self.traces = traces
        self.pace = self._warm_up.monitor.pace(traces, robust=True)


def _thin(trace: Trace, count: int) -> Trace:
    """Evenly spaced draws, ending with the last."""
    if count == len(trace.sweeps):
        return trace
    kept = np.arange(1, count + 1) * len(trace.sweeps) // count - 1
    return Trace(*(field[kept] for field in trace))
