"""The schedule of method="auto": one loop of rounds. `planning.py` makes its decisions.

Replicas are first melted and annealed, each on its own. Trial rounds then grow, each after a
search for better maps, until the chains' pace can be read. That fixes the length of a last round,
in which nothing adapts. Its draws are kept if the verdict is true or the work is spent.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmds.diagnostics.mixing import FEWEST_DRAWS, ess, mixing
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import FEWEST_SAMPLES, Diagnostics, diagnose, limits_for
from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU
from bmds.moves.jump import looseness
from bmds.sampling import planning
from bmds.sampling.bundle import Stretch
from bmds.sampling.draws import Draws
from bmds.sampling.planning import FIRST_SWEEPS, Plan, Reading
from bmds.sampling.population import Population
from bmds.sampling.settings import Settings

# Work is in cells (see bundle.py). A core does about 5e8 a second.
MOST_WORK = 6e11  # at effort 1
SLIGHT_WORK = 1e6  # less than a round's overhead, so no kept round is shorter
RECORDED = 1024  # draws in a round, at least
RANKED = 0.02  # of the quantities; to rank them all would take ten times as long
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
    need = np.ones(len(monitor.labels))
    population.survey(need, planning.jump_share(FIRST_SWEEPS))
    stretch = Stretch(FIRST_SWEEPS // 2, np.ones(1), population.tether(), adapting=True, rough=True)
    population.probe("Starting", stretch)
    slight = math.ceil(SLIGHT_WORK / population.sweep_work)
    burn_in = settings.burn_in * settings.chains // replicas
    plan, anneals = Plan(max(FIRST_SWEEPS, slight // 2, burn_in), search=1), 0
    while True:
        if plan.tunes:
            stretch = _tune(population, plan, need, settings.chains)
            anneals += plan.melts
        ladders = replicas // plan.rungs
        count = -(-max(RECORDED, settings.draws_per_chain * settings.chains * plan.kept) // ladders)
        plan = replace(plan, sweeps=max(plan.sweeps, plan.kept * max(slight, count)))
        stretch = replace(stretch, sweeps=plan.sweeps, draws=min(count, plan.sweeps))
        if plan.kept:
            outcomes = population.run("Sampling", replace(stretch, adapting=False))
        else:
            outcomes = population.run("Warming up", stretch, 4 * plan.sweeps)
        draws, round_trips = population.draws_in(outcomes), sum(o.round_trips for o in outcomes)
        del outcomes  # a second copy of the draws

        blocks = monitor.values(draws.x, draws.parameters)
        sizes, ranked, later = np.hstack([_sizes(block, ladders) for block in blocks])
        reading = Reading.of(ladders, sizes, ranked, later)
        need = np.maximum(np.sqrt(need), monitor.by_object(np.median(sizes) / sizes))
        affordable = max(settings.effort * MOST_WORK - population.work, 0) / population.sweep_work
        if plan.kept:
            draws = draws.thinned(settings.n_samples, settings.chains)
            verdict = diagnose(monitor, draws.x, draws.parameters, settings.chains, reading.stuck)
            too_few = settings.n_samples < max(FEWEST_SAMPLES, reading.ess / 4)  # to show it
            if verdict.converged or too_few or affordable < plan.sweeps:
                return Rounds(draws, verdict, plan, round_trips, anneals)
            if settings.n_samples >= RECORDED / 2:
                reading = replace(reading, ess=min(reading.ess, verdict.ess_bulk, verdict.ess_tail))
        plan = planning.next_plan(plan, reading, goal, most_rungs)
        plan = planning.within(plan, affordable, len(stretch.betas))


def _sizes(block: np.ndarray, ladders: int) -> np.ndarray:
    """Each quantity's ESS; the same with the slowest few rank-normalised; and the later half's."""
    draws = block.reshape(len(block), ladders, -1)
    whole, half = ess(draws), draws.shape[2] // 2
    sizes = np.array([whole, whole, ess(draws[:, :, half:]) if half >= FEWEST_DRAWS else whole])
    slowest = np.argsort(sizes[0])[: int(RANKED * len(block))]
    if len(slowest):
        sizes[1, slowest] = np.fmax(sizes[0, slowest], mixing(draws[slowest]).ess_bulk)
    return sizes


def _tune(population: Population, plan: Plan, need: np.ndarray, chains: int) -> Stretch:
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
    if plan.search == 1:  # no trial has measured it yet
        need = looseness(*population.maps_and_spreads())
    share = planning.jump_share(plan.sweeps // (2 if plan.kept else 1))
    population.survey(need, share)
    if plan.search > plan.rungs:
        population.restart(population.run("Sorting", replace(search, draws=LANES), ahead), chains)
    else:
        outcomes = population.run("Tuning", tuning, ahead)
        if plan.rungs == 1:
            population.rescue(outcomes, chains)
            if plan.search == 1 and population.rescued:  # they had blurred the survey
                population.survey(looseness(*population.maps_and_spreads()), share)
    population.share_out(share)
    return tuning
