"""Ladders of taus for annealing and parallel tempering, and which annealed chains to keep."""

from typing import NamedTuple

import numpy as np
from scipy.special import erfcinv

from bmds.kernels.state import Target
from bmds.sampling.chain import Chain

# Neighbouring rungs lie this many SDs of the log likelihood apart, so that a quarter of
# their exchanges are accepted.
RUNG_GAP = 1.65
MOST_RUNGS = 64
TOP_ESS, TOP_MARGIN = 25, 1.4


def melting_tau(target: Target, tau: float) -> float:
    """Hot enough for objects to wander past each other, while the map keeps its outline."""
    partners = 2 * target.n_pairs / len(target.lower)
    return min(tau / 4, 30 / partners)


def log_likelihood_sd(target: Target) -> float:
    """A normal posterior gives a variance of 1/2 for each coordinate; rugged maps a little more."""
    return float(np.sqrt(0.65 * target.lower.size))


class Candidate(NamedTuple):
    """An annealed chain, and what its coldest map is like."""

    chain: Chain
    log_likelihood: float
    portrait: np.ndarray  # the means of the monitored quantities


def deficits(target: Target, candidates: list[Candidate]) -> np.ndarray:
    """Zero for those near the best log likelihood. One far below is in a mode of no weight."""
    scores = np.array([candidate.log_likelihood for candidate in candidates])
    return np.maximum(scores.max() - max(10.0, 1.5 * log_likelihood_sd(target)) - scores, 0)


def choose_chains(target: Target, candidates: list[Candidate], count: int) -> list[Chain]:
    """The best, the good one least like it, and then the rest as they came, good ones first.

    So if annealing found two plausible modes, the chains start in both and must prove that they
    can pass between them.
    """
    behind = deficits(target, candidates)
    best = int(np.argmax([candidate.log_likelihood for candidate in candidates]))
    portraits = np.array([candidate.portrait for candidate in candidates])
    unlike = np.where(behind == 0, np.sum((portraits - portraits[best]) ** 2, axis=1), -1)
    order = dict.fromkeys([best, int(unlike.argmax()), *np.argsort(behind, kind="stable").tolist()])
    return [candidates[index].chain for index in list(order)[:count]]


def top_of_ladder(readings: list[tuple[float, float]], margin: bool) -> float:
    """The hottest rung, from the (tau, ESS) of each probe down to the first that froze.

    Probes are noisy, so the last three each extrapolate to a comfortable ESS, which falls about
    as tau^-1.5. The result is at least half a step hotter than the probe that froze.
    """
    log_tau, log_ess = np.log(readings[-3:]).T
    top = min(np.mean(log_tau + (log_ess - np.log(TOP_ESS)) / 1.5), log_tau[-2:].mean())
    return float(np.exp(max(top, log_tau[0]))) / (TOP_MARGIN if margin else 1)


def first_ladder(target: Target, cold: float, hot: float) -> np.ndarray:
    """Even steps in log tau, to be respaced once exchanges have been counted."""
    if hot >= cold:
        return np.array([cold])
    return np.geomspace(cold, hot, _rungs_for(log_likelihood_sd(target) * np.log(cold / hot)))


def even_ladder(taus: np.ndarray, exchange_rates: np.ndarray, hotter: float) -> np.ndarray:
    """Respace a ladder so that all exchanges are equally easy, and make it `hotter`."""
    heat = -np.log(taus)
    reach = np.concatenate([[0], np.cumsum(2 * erfcinv(exchange_rates.clip(0.01, 0.99)))])
    if hotter > 1:
        reach = np.append(reach, reach[-1] * (1 + np.log(hotter) / (heat[-1] - heat[0])))
        heat = np.append(heat, heat[-1] + np.log(hotter))
    return np.exp(-np.interp(np.linspace(0, reach[-1], _rungs_for(reach[-1])), reach, heat))


def _rungs_for(length: float) -> int:
    return int(np.clip(round(length / RUNG_GAP) + 1, 2, MOST_RUNGS))
