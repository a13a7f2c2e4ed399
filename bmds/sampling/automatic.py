"""The schedule of method="auto"."""

import numpy as np

from bmds.kernels.state import Trace
from bmds.sampling.chain import Stretch
from bmds.sampling.crew import Crew
from bmds.sampling.menu import full_menu, no_jumps
from bmds.sampling.settings import Settings


def run_automatically(crew: Crew, settings: Settings, rng: np.random.Generator) -> list[Trace]:
    crew.run("Starting", Stretch(no_jumps(20.0), 50, adapt=True))
    jumps = full_menu(crew.target, crew.chains)
    crew.chains = [c.with_rungs([0], c.status["tau"] / 10, rng) for c in crew.chains]
    crew.run("Annealing", Stretch(jumps, 200, adapt=True, cooling=10 ** (1 / 200)))
    crew.run("Burn-in", Stretch(jumps, settings.burn_in, adapt=True))
    count = settings.draws_per_chain
    thin = 10 if len(crew.target.lower) < 200 else 1
    return [done.trace for done in crew.run("Sampling", Stretch(jumps, thin * count, count))]
