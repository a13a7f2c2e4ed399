"""The warm-up of method="auto": annealing, and finding the ladder and the menu of jumps."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bmds.sampling.chain import Chain, Outcome, Stretch, work_per_sweep
from bmds.sampling.crew import Crew
from bmds.sampling.menu import Menu, no_jumps
from bmds.sampling.monitor import Monitor, Pace
from bmds.sampling.tempering import (
    Candidate,
    choose_chains,
    deficits,
    even_ladder,
    first_ladder,
    melting_tau,
    top_of_ladder,
)

PILOT_SWEEPS = 20
QUICK_SWEEPS = 60  # of annealing, when time is short
PROBE_SWEEPS = (192, 1024)  # over all chains; the longer probe runs only if the shorter fails
FLUID_ESS, FLUID_R_HAT = 20, 2.0  # that a probe must reach
PROBE_STEP = 1.5  # from one probed tau to the next
MOST_PROBES = 12
MOST_REPEATS = 6  # of the annealing
NEEDED_SHARE = 0.15  # of the work left, for the first repeat or one that must replace a chain
SPARE_SHARE = 0.003  # for all the others together
CHEAP_SWEEPS = 400_000  # if the work allows this many, a margin on the ladder is worth its cost
REMELTING_SWEEPS, SCORING_SWEEPS, TUNING_SWEEPS = 250, 30, 60
CROSSING_SWEEPS = 20  # times rungs^2: enough for maps to cross the ladder several times
FEW_JUMPS = 0.2  # of the usual number
HOLD = 1.0  # the cooling that leaves tau as it is


class WarmUp:
    """Prepares a crew's chains. Nothing that it runs is kept, so it may adapt freely."""

    def __init__(
        self,
        crew: Crew,
        monitor: Monitor,
        most_work: float,
        most_sweeps: float,
        rng: np.random.Generator,
    ) -> None:
        self.crew, self.monitor, self._rng = crew, monitor, rng
        self._most_work, self._most_sweeps = most_work, most_sweeps
        self.jumps, self._tuned = no_jumps(), 0
        self._run("Starting", int(min(PILOT_SWEEPS, most_sweeps / 4)))
        self._cold = float(np.median([chain.status["tau"][0] for chain in crew.chains]))

    @property
    def rungs(self) -> int:
        return len(self.crew.chains[0].x)

    @property
    def affordable(self) -> float:
        """How many more sweeps of the present ladders the work allows."""
        return (self._most_work - self.crew.work) / self.sweep_work

    @property
    def sweep_work(self) -> float:
        return len(self.crew.chains) * self.rungs * work_per_sweep(self.crew.target, self.jumps)

    @property
    def sweeps_left(self) -> float:
        """How many more sweeps may pass before the first kept draw."""
        return self._most_sweeps - self.crew.chains[0].sweeps

    def anneal_quickly(self) -> None:
        """Melt and cool each chain once, with no ladder, and then find a few jumps."""
        sweeps = int(min(QUICK_SWEEPS, self.sweeps_left * 2 / 3))
        if sweeps:
            hot = melting_tau(self.crew.target, self._cold)
            self._set_ladder(np.array([hot]))
            self._cool(hot, self._cold, sweeps)
        self._new_menu(FEW_JUMPS)
        self._tune(sweeps // 3)

    def anneal_thoroughly(self) -> None:
        """Cool until the chains begin to freeze, and from there on leave replicas behind.

        The annealing is repeated from the melt, and the chains are chosen from all the results.
        None is ever copied from another, so their agreement remains evidence.
        """
        self._new_menu()
        crew, hot = self.crew, self._freezing_tau()
        taus = first_ladder(crew.target, self._cold, hot)
        sweeps = int(min(16 * len(taus) ** 2, 0.4 * self.affordable, self.sweeps_left / 2))
        candidates = self._anneal(taus, sweeps)
        for repeat in range(MOST_REPEATS if len(taus) > 1 else MOST_REPEATS // 2):
            share = (sweeps + REMELTING_SWEEPS) / max(self.affordable, 1)
            too_few = np.sum(deficits(crew.target, candidates) == 0) < len(crew.chains)
            if share > (NEEDED_SHARE if too_few or not repeat else SPARE_SHARE / repeat):
                break
            if sweeps + REMELTING_SWEEPS > self.sweeps_left / 2:
                break
            self._remelt(taus[-1])
            candidates += self._anneal(taus, sweeps)

        rungs = np.arange(min(len(taus), self._most_rungs()))
        self._resume(choose_chains(crew.target, candidates, len(crew.chains)))
        self._set_ladder(taus[rungs], rungs)
        self._new_menu()
        self._tune(TUNING_SWEEPS)

    def burn_in(self, sweeps: int) -> None:
        """The sweeps just spent on tuning, at the posterior's own tau, count towards it."""
        self._run("Burn-in", max(sweeps - self._tuned, 0))
        self._tuned = 0

    def retune(self, outcomes: list[Outcome], pace: Pace, hotter: float = 1.0) -> None:
        """Learn from a run, and make the ladder `hotter` times as hot."""
        self._learn(outcomes, pace)
        self._cold = float(np.median([outcome.trace.tau for outcome in outcomes]))
        taus = self.crew.chains[0].status["tau"].copy()
        taus[0] = self._cold
        if len(taus) > 1 and taus[1] < taus[0]:
            rates = np.mean([2 * done.exchanges / done.sweeps for done in outcomes], axis=0)
            taus = even_ladder(taus, rates, hotter)
        else:
            taus = first_ladder(self.crew.target, self._cold, taus.min() / hotter)
        self._set_ladder(taus[: self._most_rungs()])

    def _most_rungs(self) -> int:
        """The longest ladder that maps can cross often enough with the work that is left."""
        return max(1, int(math.cbrt(max(self.affordable, 0) * self.rungs / CROSSING_SWEEPS)))

    def _freezing_tau(self) -> float:
        """Cool in steps while the chains still mix and agree. Infinite if they always do.

        Coming from the hot side shows a barrier even if all chains would end on one side of it.
        """
        hot = melting_tau(self.crew.target, self._cold)
        steps = min(math.ceil(math.log(self._cold / hot, PROBE_STEP)), MOST_PROBES)
        readings: list[tuple[float, float]] = []
        fluid: list[Chain] = []
        for tau in np.geomspace(hot, self._cold, steps + 1):
            self._set_ladder(np.array([tau]))
            is_fluid, ess = self._probe()
            readings.append((float(tau), ess))
            if not is_fluid:
                self._resume(fluid or self.crew.chains)
                return top_of_ladder(readings, margin=self.affordable > CHEAP_SWEEPS)
            fluid = self.crew.chains
        return math.inf

    def _probe(self) -> tuple[bool, float]:
        """Whether the chains mix and agree at their tau, and the ESS of a long probe."""
        ess = 1.0
        for total in PROBE_SWEEPS:
            draws, sweeps = (max(48, n // len(self.crew.chains)) for n in (PROBE_SWEEPS[0], total))
            if self.sweeps_left < 2 * (sweeps + TUNING_SWEEPS + SCORING_SWEEPS):
                break
            outcomes = self._run("Annealing", sweeps, draws, cooling=HOLD)
            pace = self.monitor.pace([outcome.trace for outcome in outcomes])
            self._learn(outcomes, pace)
            ess = pace.ess * math.sqrt(PROBE_SWEEPS[-1] / total)  # short runs overstate their ESS
            if pace.ess >= FLUID_ESS and pace.r_hat <= FLUID_R_HAT:
                return True, ess
        return False, ess

    def _anneal(self, taus: np.ndarray, sweeps: int) -> list[Candidate]:
        """Cool through a ladder, leaving a replica at each rung."""
        self._set_ladder(taus[-1:])
        rungs = [self.crew.chains]
        for step, (warmer, colder) in enumerate(pairwise(taus[::-1])):
            if step % 6 == 0:  # haunts move as the map sharpens
                self._new_menu()
            self._cool(warmer, colder, max(1, sweeps // (len(taus) - 1)))
            rungs.append(self.crew.chains)
        outcomes = self._run("Annealing", SCORING_SWEEPS, SCORING_SWEEPS, HOLD)
        return [
            Candidate(
                Chain.from_rungs(own[::-1]),
                -taus[0] / 2 * float(done.trace.misfit.mean()),
                self.monitor.portrait(done.trace),
            )
            for own, done in zip(zip(*rungs, strict=True), outcomes, strict=True)
        ]

    def _remelt(self, down_to: float) -> None:
        hot = min(melting_tau(self.crew.target, self._cold), down_to)
        self._set_ladder(np.array([hot]))
        self._cool(hot, down_to, REMELTING_SWEEPS)

    def _tune(self, sweeps: int) -> None:
        if sweeps >= 10:
            self._tuned = sweeps
            outcomes = self._run("Tuning", sweeps, draws=min(sweeps, 30))
            traces = [outcome.trace for outcome in outcomes]
            self.retune(outcomes, self.monitor.pace(traces))

    def _cool(self, start: float, end: float, sweeps: int) -> None:
        self._run("Annealing", sweeps, cooling=(end / start) ** (1 / sweeps))

    def _run(self, stage: str, sweeps: int, draws: int = 0, cooling: float = 0.0) -> list[Outcome]:
        return self.crew.run(stage, Stretch(self.jumps, sweeps, draws, True, cooling))

    def _resume(self, chains: list[Chain]) -> None:
        """Go on from earlier states. The sweeps since then still count."""
        self.crew.chains = [replace(chain, sweeps=self.crew.chains[0].sweeps) for chain in chains]

    def _new_menu(self, generosity: float = 1.0) -> None:
        if self.monitor.hubs.any():  # then the hubs set the pace, and jumps do not help them
            generosity = FEW_JUMPS
        self._menu = Menu(self.crew.target, self.crew.chains, generosity)
        self.jumps = self._menu.jumps

    def _learn(self, outcomes: list[Outcome], pace: Pace) -> None:
        slowness = np.where(self.monitor.hubs, pace.slowness.min() / 10, pace.slowness)
        self._menu.learn(outcomes, slowness)
        self.jumps = self._menu.jumps

    def _set_ladder(self, taus: np.ndarray, sources: np.ndarray | None = None) -> None:
        """By default, each new rung starts from the present replica nearest to it in tau."""
        chains = self.crew.chains
        if sources is None:
            sources = np.abs(np.log(taus[:, None] / chains[0].status["tau"])).argmin(axis=1)
            sources[0] = 0
        self.crew.chains = [chain.with_rungs(sources, taus, self._rng) for chain in chains]
