"""The schedule's decisions, as pure functions of counts. No decision looks at a clock."""

import math
from dataclasses import dataclass

import numpy as np

from bmds.diagnostics.verdict import LEAST_ESS
from bmds.kernels.lanes import LANES
from bmds.sampling.reading import MOST_MEMORY, Reading

FIRST_SWEEPS = 16
MARGIN = 1.8  # on the verdict's ESS, since both the forecast and the verdict are estimates
WORST_SHARE = 0.2  # of that goal, which the very slowest quantity needs for its R-hat
LEGIBLE_ESS = 50  # a smaller one forecasts nothing
MOVED = 1.5  # effective draws in each ladder; one that never mixes shows about 1
RUNG_GAP = 1.5  # between neighbouring log betas, times the root of the number of unknowns
GROWTH = 3  # of a trial over the last
LONGEST_FORECAST = 8  # a kept round over its trial; beyond it, a search is likely to pay
# Replicas cross a ladder by diffusion, so these are a round's sweeps for each squared rung. A
# search only has to send the best maps down. A trial pays for its hot lanes with every draw.
SEARCH_CROSSING, TRIAL_CROSSING = 1, 12
LEAST_HEATING = 1.5  # a ladder that cannot divide beta by this much is not worth its lanes
FULL_JUMP_SWEEPS = 64  # in a round
HOPELESS = 6.0  # SDs of the energy
MELTING_PRECISION = 30.0  # tau times an object's partners, at which objects pass each other


@dataclass(frozen=True)
class Plan:
    """One round."""

    sweeps: int
    rungs: int = 1
    kept: bool = False  # then nothing adapts, and its draws are judged
    search: int = 0  # rungs of the ladders on which it first sorts the replicas, if it does
    tunes: bool = True  # whether it first lists the jumps and tunes the moves anew
    begun: int = 0  # of its sweeps, those that the end of the last round has already run

    @property
    def first(self) -> bool:
        return self.search == 1

    @property
    def adapting(self) -> int:
        """For how many sweeps the moves adapt. Only those that follow can be kept."""
        return 0 if self.kept else self.sweeps if self.first else self.sweeps // 2

    @property
    def melts(self) -> bool:
        """Whether it begins by annealing the hotter half of each ladder afresh."""
        return self.search > 0 and not self.kept


def legible(reading: Reading) -> bool:
    return reading.ess >= max(MOVED * reading.ladders, LEGIBLE_ESS) and not reading.stuck


def next_plan(last: Plan, reading: Reading, goal: float, most_rungs: int) -> Plan:
    """Once the chains' pace can be read, a round long enough to keep; until then, a longer trial.

    A kept round that fell far short of its forecast shows a rare barrier, so trials begin again.
    If only a few quantities are slow, jumps aimed at them may well do, so that round is kept.
    """
    usual = MARGIN * goal / reading.ess
    worst = max(goal * WORST_SHARE / reading.least_bulk, reading.memory / MOST_MEMORY)
    growth = max(usual, MARGIN * worst)
    most = 2 * MARGIN if last.kept else LONGEST_FORECAST * goal / LEAST_ESS
    foreseen = growth == usual or reading.least_bulk >= MOVED * reading.ladders
    if legible(reading) and foreseen and growth <= most:
        sweeps = math.ceil(max(growth, 1.5 * last.kept) * last.sweeps)
        begun = min(_settled(last, reading), sweeps // 2)
        return Plan(sweeps, last.rungs, kept=True, tunes=last.kept, begun=begun)
    kept = not last.kept and usual <= most
    sweeps = math.ceil(last.sweeps * (max(usual, 2) if kept else 1 if last.kept else GROWTH))
    rungs, search = (
        min(2 ** max(int(math.log2(sweeps / crossing) / 2), 0), most_rungs)
        for crossing in (TRIAL_CROSSING, SEARCH_CROSSING)
    )
    return Plan(sweeps, rungs, kept, search if search > 1 else 0)


def _settled(last: Plan, reading: Reading) -> int:
    """How many of its last sweeps may be kept: those after even the slowest quantity had moved.

    This is two-stage sampling (Stein 1945).
    """
    if last.kept and reading.drifted:
        return 0
    moving = math.ceil(last.sweeps * MOVED * reading.ladders / reading.least_bulk)
    return max(last.sweeps - max(moving, last.adapting), 0)


def within(plan: Plan, affordable: float, rungs: int) -> Plan:
    """A round that tunes must leave work for more. Otherwise the rest is kept, at `rungs`."""
    if plan.tunes and (2 if plan.kept else 4) * plan.sweeps <= affordable:
        return plan
    sweeps = min(plan.sweeps, plan.begun + affordable) if plan.kept else affordable
    return Plan(int(sweeps), rungs, True, 0, False, plan.begun)


def jump_share(sweeps: int) -> float:
    """Of the jumps' full work. A map that settles in a short round has few barriers to jump."""
    return min(1.0, sweeps / FULL_JUMP_SWEEPS)


def rescues(energies: np.ndarray, unknowns: int) -> np.ndarray:
    """For each of a chain's replicas, the one whose state it should go on from.

    That is itself, unless it has frozen into a map so much worse that no volume could make up
    for it. A near-normal posterior's energy has a variance of half its unknowns. A lone leader
    may be in a spike, so it is granted to be narrower by a factor of e in every unknown.
    """
    best, second = np.sort(energies)[:2]
    hopeless = energies > min(best + unknowns, second) + HOPELESS * (math.sqrt(unknowns / 2) + 2)
    sources = np.arange(len(energies))
    sources[hopeless] = np.resize(sources[~hopeless], hopeless.sum())
    return sources


def melting_beta(tau: float, partners: float) -> float:
    """Hot enough for objects to wander past each other, while the map keeps its outline.

    Each object keeps one pair's worth of likelihood, or heavy tails would let it stray for good.
    """
    return min(1 / 4, max(MELTING_PRECISION / tau, 1) / partners)


def longest_ladder(unknowns: int, chains_per_bundle: int) -> int:
    rungs = LANES // chains_per_bundle
    return rungs if ladder(LANES, unknowns, 0)[-1] <= 1 / LEAST_HEATING else 1


def ladder(rungs: int, unknowns: int, melted: float) -> np.ndarray:
    """Betas between which a third of exchanges succeed, or closer ones that end at `melted`."""
    hottest = math.exp(-RUNG_GAP * (rungs - 1) / math.sqrt(unknowns))
    return np.geomspace(1, max(hottest, melted), rungs)
