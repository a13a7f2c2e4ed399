"""The schedule's decisions, as pure functions of counts. No decision looks at a clock."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bmds.kernels.lanes import LANES

FIRST_SWEEPS = 16
MARGIN = 1.8  # on the verdict's ESS, since both the forecast and the verdict are estimates
WORST_SHARE = 0.25  # of that goal, which the very slowest quantity needs for its R-hat
LEGIBLE_ESS = 50  # a smaller one forecasts nothing
RUNG_GAP = 1.5  # between neighbouring log betas, times the root of the number of unknowns
# A round's sweeps for each squared rung, as replicas cross a ladder by diffusion: the first number
# over the unknowns, within the other two. Each rung of a large map heats it less.
CROSSING = 800, 4, 16
LEAST_HEATING = 1.5  # a ladder that cannot divide beta by this much is not worth its lanes
FULL_JUMP_SWEEPS = 128  # in a round
HOPELESS = 6.0  # SDs of the energy
MELTING_PRECISION = 30.0  # tau times an object's partners, at which objects pass each other


@dataclass(frozen=True)
class Plan:
    """One round."""

    sweeps: int
    rungs: int = 1
    kept: bool = False  # then nothing adapts, and its draws are judged
    melts: bool = False  # whether it begins by annealing the hotter half of each ladder afresh


@dataclass(frozen=True)
class Reading:
    """How a round mixed. Each ladder counts as a chain of its own."""

    ladders: int
    ess: float  # that 95% of the quantities reach
    least_ess: float  # that all but one in a thousand reach

    @property
    def stuck(self) -> bool:
        """Whether some quantity has under one effective draw in a ladder."""
        return not self.least_ess >= max(self.ladders, WORST_SHARE * LEGIBLE_ESS)

    @property
    def legible(self) -> bool:
        return self.ess >= max(1.5 * self.ladders, LEGIBLE_ESS) and not self.stuck


def next_plan(last: Plan, reading: Reading, goal: float, unknowns: int, most_rungs: int) -> Plan:
    """Once the chains' pace can be read, a round long enough to keep; until then, a longer trial.

    A ladder is doubled when replicas could cross the longer one often enough in the next round.
    That is so too if a round fell far short of its forecast, which is how a rare barrier shows.
    """
    growth = MARGIN * goal / min(reading.ess, reading.least_ess / WORST_SHARE)
    crossing = min(max(CROSSING[0] / unknowns, CROSSING[1]), CROSSING[2]) * (2 * last.rungs) ** 2
    longer = 2 * last.sweeps >= crossing and last.rungs < most_rungs
    if reading.legible and not (last.kept and longer and growth > 2 * MARGIN):
        return Plan(math.ceil(max(growth, 1.5 * last.kept) * last.sweeps), last.rungs, kept=True)
    rungs, apart = last.rungs * (1 + longer), reading.ess < 2 * reading.ladders
    sweeps = last.sweeps // 2 if last.kept and longer else 2 * last.sweeps
    return Plan(sweeps, rungs, melts=bool(longer or (rungs > 1 and apart)))


def within(plan: Plan, affordable: float, rungs: int) -> Plan:
    """A trial must leave work for a longer round. Otherwise the rest is kept, at `rungs`."""
    if plan.kept:
        return replace(plan, sweeps=int(min(plan.sweeps, affordable)))
    return plan if 4 * plan.sweeps <= affordable else Plan(int(affordable), rungs, kept=True)


def jump_share(sweeps: int) -> float:
    """Of the jumps' full work. A map that settles in a short round has few barriers to jump."""
    return min(1.0, sweeps / FULL_JUMP_SWEEPS)


def rescues(energies: np.ndarray, unknowns: int) -> np.ndarray:
    """For each of a chain's replicas, the one whose state it should go on from.

    That is itself, unless it has frozen into a map so much worse that no volume could make up
    for it. A near-normal posterior's energy has a variance of half its unknowns.
    """
    hopeless = energies > np.sort(energies)[1] + HOPELESS * (math.sqrt(unknowns / 2) + 2)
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
