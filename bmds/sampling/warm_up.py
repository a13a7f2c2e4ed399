"""The warm-up of method="auto": annealing, and finding the ladder and the menu of jumps."""

import math

import numpy as np

from bmds.kernels.state import Trace
from bmds.sampling.chain import Chain, Outcome, Stretch, work_per_sweep
from bmds.sampling.crew import Crew
from bmds.sampling.menu import Menu, no_jumps
from bmds.sampling.monitor import measure_pace
from bmds.sampling.tempering import even_ladder, first_ladder, melting_tau

PILOT_SWEEPS = 24
QUICK_SWEEPS = 80  # of annealing, when the map is large
PROBE_SWEEPS = (256, 1280)  # over all chains; the longer probe runs only if the shorter fails
PROBE_ESS = 32  # that a probe must reach for the map to count as fluid
PROBE_STEP = 1.45  # from one probed tau to the next
TUNING_SWEEPS = 100
HOLD = 1.0  # the cooling that leaves tau as it is


class WarmUp:
    """Prepares a crew's chains. Nothing that it runs is kept, so it may adapt freely."""

    def __init__(
        self, crew: Crew, most_work: float, most_sweeps: float, rng: np.random.Generator
    ) -> None:
        self.crew, self._rng = crew, rng
        self._most_work, self._most_sweeps = most_work, most_sweeps
        self.jumps = no_jumps()
        self._run("Starting", PILOT_SWEEPS)
        self._cold = self._typical_tau()

    @property
    def affordable(self) -> float:
        """How many more sweeps of the present ladders the work allows."""
        replicas = sum(len(chain.x) for chain in self.crew.chains)
        sweep = replicas * work_per_sweep(self.crew.target, self.jumps)
        return (self._most_work - self.crew.work) / sweep

    @property
    def sweeps_left(self) -> float:
        return self._most_sweeps - self.crew.chains[0].sweeps

    def anneal_quickly(self) -> None:
        """Melt and cool each chain once, with few jumps and no ladder."""
        hot = melting_tau(self.crew.target, self._cold)
        self._set_ladder(np.array([hot]))
        self._cool(hot, self._cold, QUICK_SWEEPS)
        self._new_menu(generosity=0.25)
        self._tune(TUNING_SWEEPS // 5)

    def anneal_thoroughly(self) -> None:
        """Cool until the chains begin to freeze. From there on, leave replicas behind."""
        self._new_menu()
        hot, at_hot = self._coldest_fluid_tau()
        self._new_menu()
        if hot < self._cold:
            taus = first_ladder(self._cold, hot, at_hot)
            sweeps = min(20 * len(taus) ** 2, 0.3 * self.affordable, self.sweeps_left / 2)
            ladder = [self.crew.chains]
            for warmer, colder in zip(taus[:0:-1], taus[-2::-1], strict=True):
                outcomes = self._cool(warmer, colder, round(sweeps / (len(taus) - 1)))
                ladder.append(self.crew.chains)
            self.crew.chains = [Chain.from_rungs(rungs[::-1]) for rungs in zip(*ladder, strict=True)]
            self._set_ladder(taus)
            self._new_menu()
        self._tune(int(min(TUNING_SWEEPS, max(self.affordable / 10, 10))))

    def burn_in(self, sweeps: int) -> None:
        self.crew.run("Burn-in", Stretch(self.jumps, sweeps, adapt=True))

    def learn_from(self, outcomes: list[Outcome], sweeps: int, hotter: float = 1.0) -> None:
        """Retune the menu and the ladder after a run, making the ladder `hotter` times as hot."""
        traces = [outcome.trace for outcome in outcomes]
        self._menu.learn(outcomes, sweeps, measure_pace(self.crew.target, traces).slowness)
        self.jumps = self._menu.jumps
        self._cold = float(np.median([trace.tau for trace in traces]))
        taus = self.crew.chains[0].status["tau"][1:]
        if len(taus) and taus[0] < self._cold:
            taus = np.concatenate([[self._cold], taus])
            rates = np.mean([outcome.exchanges for outcome in outcomes], axis=0) / (sweeps / 2)
            self._set_ladder(even_ladder(taus, rates, taus[-1] / hotter))
        elif hotter > 1:
            hot = min([self._cold, *taus]) / hotter
            spread = np.sqrt(self.crew.target.lower.size / 2)
            self._set_ladder(np.geomspace(self._cold, hot, 2 + int(spread * np.log(self._cold / hot) / 1.65)))

    def _coldest_fluid_tau(self) -> tuple[float, list[Trace]]:
        """Cool in steps while the chains still mix and agree; leave them at the last such step.

        Coming from the hot side shows a barrier even if all chains would end on one side of it.
        """
        hot = melting_tau(self.crew.target, self._cold)
        steps = math.ceil(math.log(self._cold / hot, PROBE_STEP))
        fluid = None
        for tau in np.geomspace(hot, self._cold, min(steps, 16) + 1):
            self._set_ladder(np.array([tau]))
            self._run("Annealing", 10, cooling=HOLD)
            is_fluid, traces = self._probe()
            if is_fluid or fluid is None:
                fluid = float(tau), traces, self.crew.chains
            if not is_fluid:
                break
        assert fluid is not None
        sweeps = self.crew.chains[0].sweeps
        self.crew.chains = [Chain(c.x, c.status, c.mean_steps, sweeps) for c in fluid[2]]
        return fluid[0], fluid[1]

    def _probe(self) -> tuple[bool, list[Trace]]:
        for total in PROBE_SWEEPS:
            sweeps = max(64, total // len(self.crew.chains))
            outcomes = self._run("Annealing", sweeps, draws=64, cooling=HOLD)
            traces = [outcome.trace for outcome in outcomes]
            pace = measure_pace(self.crew.target, traces)
            self._menu.learn(outcomes, sweeps, pace.slowness)
            self.jumps = self._menu.jumps
            if pace.ess >= PROBE_ESS:
                return True, traces
        return False, traces

    def _tune(self, sweeps: int) -> None:
        outcomes = self._run("Tuning", sweeps, draws=min(sweeps, 50))
        self.learn_from(outcomes, sweeps)

    def _cool(self, start: float, end: float, sweeps: int) -> list[Outcome]:
        sweeps = max(sweeps, 1)
        return self._run("Annealing", sweeps, cooling=(end / start) ** (1 / sweeps))

    def _run(self, stage: str, sweeps: int, draws: int = 0, cooling: float = 0.0) -> list[Outcome]:
        return self.crew.run(stage, Stretch(self.jumps, sweeps, draws, True, cooling))

    def _new_menu(self, generosity: float = 1.0) -> None:
        self._menu = Menu(self.crew.target, self.crew.chains, generosity)
        self.jumps = self._menu.jumps

    def _set_ladder(self, taus: np.ndarray) -> None:
        """Each new rung starts from the present replica nearest to it in tau."""
        chains = self.crew.chains
        gaps = np.abs(np.log(taus[:, None] / chains[0].status["tau"]))
        self.crew.chains = [c.with_rungs(gaps.argmin(axis=1), taus, self._rng) for c in chains]

    def _typical_tau(self) -> float:
        return float(np.median([chain.status["tau"][0] for chain in self.crew.chains]))
