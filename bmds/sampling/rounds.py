"""The schedule of method="auto": one loop of rounds. `planning.py` makes its decisions.

Every replica is first melted and annealed on its own. Trial rounds then double in length, and
the ladders lengthen, until the chains' pace can be read. That fixes the length of a last round,
in which nothing adapts. Its draws are kept if the verdict is true or the work is spent.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bmds.diagnostics.mixing import ess
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import EXCUSED, FEWEST_SAMPLES, Diagnostics, diagnose, limits_for
from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU
from bmds.sampling import planning
from bmds.sampling.bundle import Stretch
from bmds.sampling.draws import Draws
from bmds.sampling.planning import FIRST_SWEEPS, Plan, Reading
from bmds.sampling.population import Population
from bmds.sampling.settings import Settings

# Work is in cells (see bundle.py). A core does about 5e8 a second.
MOST_WORK = 6e11  # at effort 1
SLIGHT_WORK = 2e6  # less than a round's overhead, so no round is shorter
RECORDED = 1024  # draws in a round, at least


class Rounds(NamedTuple):
    """What the schedule ended with."""

    draws: Draws
    diagnostics: Diagnostics
    plan: Plan
    round_trips: int
    anneals: int


def run_rounds(population: Population, monitor: Monitor, settings: Settings) -> Rounds:
    model, replicas = population.model, LANES * len(population.bundles)
    n, n_pairs = model.observations.n_objects, model.observations.n_pairs
    unknowns = n * model.n_dims + n * bool(model.prior.own_slots)
    most_rungs = planning.longest_ladder(unknowns, settings.chains // len(population.bundles))
    least_ess = limits_for(max(settings.n_samples, FEWEST_SAMPLES), settings.chains, 1).ess_bulk
    least_ess *= math.sqrt(max(settings.n_samples / 5000, 1))

    # A few sweeps from the start show roughly where the parameters lie.
    need, betas = np.ones(n), np.ones(1)
    population.survey(need)
    population.run(
        "Starting", Stretch(FIRST_SWEEPS // 2, betas, population.tether(), adapting=True)
    )
    slight = math.ceil(SLIGHT_WORK / population.sweep_work)
    plan, anneals = (
        Plan(max(FIRST_SWEEPS, slight, settings.burn_in * settings.chains // replicas)),
        0,
    )
    while True:
        if not plan.kept or len(betas) != plan.rungs:
            tether = population.tether()
            melted = planning.melting_beta(tether[1, TAU], 2 * n_pairs / n)
            betas = planning.ladder(plan.rungs, unknowns, melted)
            tuning = Stretch(max(plan.sweeps // 4, FIRST_SWEEPS // 2), betas, tether, adapting=True)
            if plan.rungs > 1 or not anneals:
                # Exchanges send replicas that froze badly to the hot end, where they start afresh.
                cooling = replace(tuning, sweeps=max(plan.sweeps // 2, FIRST_SWEEPS), melt=melted)
                population.run(
                    "Annealing", replace(cooling, first_melted=plan.rungs // 2), 2 * plan.sweeps
                )
                anneals += 1
            population.survey(need)
            outcomes = population.run("Tuning", tuning, 2 * plan.sweeps)
            if plan.rungs == 1:
                population.rescue(outcomes, settings.chains, unknowns)
            population.share_out()

        ladders = replicas // plan.rungs
        count = math.ceil(
            max(RECORDED, settings.draws_per_chain * settings.chains * plan.kept) / ladders
        )
        plan = replace(plan, sweeps=max(plan.sweeps, slight, count if plan.kept else 0))
        stretch = Stretch(plan.sweeps, betas, tether, min(count, plan.sweeps), not plan.kept)
        stage, to_follow = ("Sampling", 0) if plan.kept else ("Warming up", 4 * plan.sweeps)
        draws, round_trips = population.sample(stage, stretch, to_follow)

        blocks = monitor.values(draws.x, draws.parameters)
        sizes = np.concatenate([ess(block.reshape(len(block), ladders, -1)) for block in blocks])
        reading = Reading(ladders, *np.quantile(sizes, [EXCUSED, 0.001], method="lower"))
        need = monitor.by_object(np.median(sizes) / sizes)
        affordable = max(settings.effort * MOST_WORK - population.work, 0) / population.sweep_work
        if plan.kept:
            draws = draws.thinned(settings.n_samples, settings.chains)
            verdict = diagnose(monitor, draws.x, draws.parameters, settings.chains, reading.stuck)
            futile = reading.ess > 4 * settings.n_samples or settings.n_samples < FEWEST_SAMPLES
            if verdict.converged or futile or affordable < plan.sweeps:
                return Rounds(draws, verdict, plan, round_trips, anneals)
        plan = planning.within(planning.next_plan(plan, reading, least_ess, most_rungs), affordable)
