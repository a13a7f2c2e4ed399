"""The schedule of method="auto": one loop of rounds. `planning.py` makes its decisions.

Replicas are first melted and annealed, each on its own. Trial rounds then grow, each after a
search for better maps, until the chains' pace can be read. That fixes the length of a last round,
which goes on from the trial. Its draws are kept if the verdict is true or the work is spent.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import FEWEST_SAMPLES, Diagnostics, diagnose, limits_for
from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU, Trace
from bmds.sampling import planning
from bmds.sampling.bundle import Stretch, ending, joined
from bmds.sampling.draws import Draws
from bmds.sampling.planning import FIRST_SWEEPS, Plan
from bmds.sampling.population import Population
from bmds.sampling.reading import read
from bmds.sampling.settings import Settings

# Work is in cells (see bundle.py). A core does about 5e8 a second.
MOST_WORK = 6e11  # at effort 1
SLIGHT_WORK = 5e5  # less than a round's overhead, so no kept round is shorter
RECORDED = 1024  # draws in a round, at least
MANY_SAMPLES = 5000  # beyond them, the goal for ESS grows with their square root


class Rounds(NamedTuple):
    """What the schedule ended with."""

    draws: Draws
    diagnostics: Diagnostics
    plan: Plan
    round_trips: int
    anneals: int


def run_rounds(population: Population, monitor: Monitor, settings: Settings) -> Rounds:
    replicas, sharing = LANES * len(population.bundles), settings.chains // len(population.bundles)
    most_rungs = planning.longest_ladder(population.unknowns, sharing)
    goal = limits_for(max(settings.n_samples, FEWEST_SAMPLES), settings.chains, 1).ess_bulk
    goal *= math.sqrt(max(settings.n_samples / MANY_SAMPLES, 1))

    # A few sweeps from the start show roughly where the parameters lie.
    population.survey(np.ones(len(monitor.labels)), planning.jump_share(FIRST_SWEEPS))
    stretch = Stretch(FIRST_SWEEPS // 2, np.ones(1), population.tether(), adapting=True, rough=True)
    population.probe("Starting", stretch)
    slight = math.ceil(SLIGHT_WORK / population.sweep_work)
    burn_in = settings.burn_in * settings.chains // replicas
    plan, anneals = Plan(max(FIRST_SWEEPS, slight // 2, burn_in), search=1), 0
    need: np.ndarray | None = None
    traces: list[Trace] = []
    while True:
        if plan.tunes:
            stretch = _tune(population, plan, need, settings.chains)
            anneals += plan.melts
        ladders, wanted = replicas // plan.rungs, settings.draws_per_chain * settings.chains
        count = -(-max(RECORDED, 0 if plan.first else wanted) // ladders)
        plan = replace(plan, sweeps=max(plan.sweeps, plan.kept * max(slight, plan.begun + count)))
        traces, round_trips = _run(population, plan, replace(stretch, draws=count), traces)
        draws, lanes = population.draws_in(traces), np.vstack([trace.lanes for trace in traces])
        affordable = max(settings.effort * MOST_WORK - population.work, 0) / population.sweep_work
        if plan.kept:
            reading, _ = read(monitor, draws, lanes, to_plan=False)
            kept = draws.thinned(settings.n_samples, settings.chains)
            stuck = reading.stuck or reading.unsettled
            verdict = diagnose(monitor, kept.x, kept.parameters, settings.chains, stuck)
            too_few = settings.n_samples < max(FEWEST_SAMPLES, reading.ess / 4)  # to show it
            if verdict.converged or too_few or affordable < plan.sweeps:
                return Rounds(kept, verdict, plan, round_trips, anneals)
        reading, slowness = read(monitor, draws, lanes, to_plan=True)
        need = np.maximum(1.0 if need is None else np.sqrt(need), slowness)
        if plan.kept and settings.n_samples >= RECORDED / 2:
            reading = replace(reading, ess=min(reading.ess, verdict.ess_bulk, verdict.ess_tail))
        plan = planning.next_plan(plan, reading, goal, most_rungs)
        plan = planning.within(plan, affordable, len(stretch.betas))


def _run(
    population: Population, plan: Plan, stretch: Stretch, last: list[Trace]
) -> tuple[list[Trace], int]:
    """Each bundle's record of a round, which may begin in the `last`; and the round trips made."""
    count = min(stretch.draws, plan.sweeps)
    stage, ahead = ("Sampling", 0) if plan.kept else ("Warming up", 4 * plan.sweeps)
    traces, round_trips = [], 0
    if plan.begun:
        traces = [ending(trace, plan.begun, count * plan.begun // plan.sweeps) for trace in last]
    for start, stop in pairwise(sorted({plan.begun, max(plan.adapting, plan.begun), plan.sweeps})):
        draws = count * stop // plan.sweeps - (len(traces[0].sweeps) if traces else 0)
        part = replace(stretch, sweeps=stop - start, draws=draws, adapting=start < plan.adapting)
        outcomes = population.run(stage, part, ahead)
        new = [outcome.trace for outcome in outcomes]
        traces = list(map(joined, traces, new, strict=True)) if traces else new
        round_trips += sum(outcome.round_trips for outcome in outcomes)
    return traces, round_trips


def _tune(population: Population, plan: Plan, need: np.ndarray | None, chains: int) -> Stretch:
    """Set up a round's maps, ladder and jumps. `need` is how slowly each object has mixed."""
    observations, tether = population.model.observations, population.tether()
    partners = 2 * observations.n_pairs / observations.n_objects
    melted = planning.melting_beta(tether[1, TAU], partners)
    betas, long_ladder = (
        planning.ladder(max(rungs, 1), population.unknowns, melted)
        for rungs in (plan.rungs, plan.search)
    )
    sweeps = max(plan.sweeps // (8 if plan.kept else 4), FIRST_SWEEPS // 2)
    tuning = Stretch(sweeps, betas, tether, adapting=True)
    search, ahead = replace(tuning, sweeps=2 * tuning.sweeps, betas=long_ladder), 4 * plan.sweeps
    if plan.melts:
        # Exchanges send replicas that froze badly to the hot end, so those start afresh.
        population.run("Annealing", replace(search, melt=melted, rough=True), ahead)
    sharing = chains // len(population.bundles)  # which lengthens rounds, barriers or none
    share = planning.jump_share(plan.sweeps // sharing // (2 if plan.kept else 1))
    population.survey(need, share)
    if plan.search > plan.rungs:
        population.restart(population.run("Sorting", replace(search, draws=LANES), ahead), chains)
    else:
        outcomes = population.run("Tuning", tuning, ahead)
        if plan.rungs == 1:
            population.rescue(outcomes, chains)
            if plan.first and population.rescued:  # they had blurred the survey and the tuning
                population.survey(need, share)
                population.run("Tuning", tuning, ahead)
    population.share_out(share)
    return tuning
