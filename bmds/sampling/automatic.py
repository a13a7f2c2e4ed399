"""The schedule of method="auto": warm up, then sample for as long as the data need."""

import math
import os

import numpy as np

from bmds.kernels.state import Trace
from bmds.sampling.chain import Stretch
from bmds.sampling.crew import Crew
from bmds.sampling.monitor import Pace, measure_pace
from bmds.sampling.settings import Settings
from bmds.sampling.warm_up import WarmUp

# Work is in cells (see chain.py). A core does about 1e10 a second.
MOST_WORK = 4e11  # at effort 1 and 1,000 draws
SLIGHT_WORK = 1.5e9  # spent freely to make the draws nearly independent

GOAL_ESS = 250  # for 95% of the distances, at 1,000 draws
GOAL_R_HAT = 1.05
THOROUGH_SWEEPS = 15_000  # for each chain; a map too large for these tries a quick warm-up first
FAR_SHORT = 4.0  # a run that must be this many times longer is retuned and begun again

def log(*a):
    if os.environ.get("V"): print("     ",*a)

def run_automatically(crew: Crew, settings: Settings, rng: np.random.Generator) -> list[Trace]:
    scale = math.sqrt(max(settings.n_samples / 1000, 1))
    most_sweeps = math.inf if settings.most_warm_up is None else settings.most_warm_up
    warm_up = WarmUp(crew, MOST_WORK * settings.effort * scale, most_sweeps - settings.burn_in, rng)
    thorough = warm_up.affordable >= THOROUGH_SWEEPS
    count = settings.draws_per_chain
    if thorough:  # fewer draws would be too few to steer by
        count = max(count, 1000 // settings.chains, 50)
        warm_up.anneal_thoroughly()
    else:
        warm_up.anneal_quickly()

    def shortfall(pace: Pace) -> float:
        """How many times longer the run must be."""
        goal = min(GOAL_ESS * scale, count * settings.chains / 3)
        return max(goal / pace.ess, (pace.r_hat**2 - 1) / (GOAL_R_HAT**2 - 1))

    length, failures = 0, 0
    while True:
        warm_up.burn_in(settings.burn_in)
        rungs = len(crew.chains[0].x)
        slight = SLIGHT_WORK * scale / crew.work * crew.chains[0].sweeps
        length = max(2 * length, 150 * rungs * 4 // settings.chains if rungs > 1 else 0, min(slight, 16 * count) if thorough else 0)
        if 3 * length > warm_up.affordable and failures:
            length = warm_up.affordable
        length = int(max(count, min(length, warm_up.affordable)))
        log("begin", f"{crew.work:.2g}", crew.chains[0].sweeps, crew.chains[0].status["tau"].round(1), warm_up.jumps.per_sweep)
        outcomes = crew.run("Sampling", Stretch(warm_up.jumps, length, count))
        traces = [outcome.trace for outcome in outcomes]
        pace = measure_pace(crew.target, traces)
        short = shortfall(pace)
        log(length, round(pace.ess), round(pace.r_hat, 2), round(short, 1), [round(t.misfit.mean(), 1) for t in traces])
        while 1 < short and (short <= FAR_SHORT or warm_up.affordable < 3 * length) and warm_up.affordable > length / 5:
            more = int(min(length * min(max(1.1 * short - 1, 0.25), 1.0), warm_up.affordable))
            fresh = round(count * more / (length + more))
            outcomes_ = crew.run("Sampling", Stretch(warm_up.jumps, more, fresh))
            traces = [
                _join(_thin(trace, count - fresh), outcome.trace)
                for trace, outcome in zip(traces, outcomes_, strict=True)
            ]
            length += more
            pace = measure_pace(crew.target, traces)
            short = shortfall(pace)
            log("  ext", length, round(pace.ess), round(pace.r_hat, 2), round(short, 1))
            outcomes, last = outcomes_, more
        if short <= 1 or warm_up.affordable < 3 * length:
            return [_thin(trace, settings.draws_per_chain) for trace in traces]
        failures += 1
        if not thorough:
            thorough = True
            warm_up.anneal_thoroughly()
        else:
            ran = int(outcomes[0].trace.sweeps[-1] - outcomes[0].trace.sweeps[0]) + 1
            warm_up.learn_from(outcomes, ran, 1.4 if failures > 1 or rungs == 1 else 1.0)


def _thin(trace: Trace, count: int) -> Trace:
    """Evenly spaced draws, ending with the last."""
    if count == len(trace.sweeps):
        return trace
    kept = np.arange(1, count + 1) * len(trace.sweeps) // max(count, 1) - 1
    return Trace(*(field[kept] for field in trace))


def _join(early: Trace, late: Trace) -> Trace:
    return Trace(*map(np.concatenate, zip(early, late, strict=True)))
