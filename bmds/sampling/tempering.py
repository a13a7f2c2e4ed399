"""Ladders of taus for parallel tempering."""

import numpy as np
from scipy.special import erfcinv

from bmds.kernels.state import Target

# Neighbouring rungs lie this many SDs of the log likelihood apart, so that a quarter of
# their exchanges are accepted.
RUNG_GAP = 1.65
MOST_RUNGS = 64


def melting_tau(target: Target, tau: float) -> float:
    """Hot enough for objects to wander past each other, while the map keeps its outline."""
    partners = 2 * target.n_pairs / len(target.lower)
    return min(tau / 4, 30 / partners)


def log_likelihood_sd(target: Target) -> float:
    """A normal posterior gives a variance of 1/2 for each coordinate; rugged maps a little more."""
    return float(np.sqrt(0.65 * target.lower.size))


def choose_chains(target: Target, scores: list[float], count: int) -> tuple[np.ndarray, bool]:
    """The first `count` chains whose mean log likelihood is near the best, else the next best.

    Also whether all are near it. A chain far below is in a mode of no weight.
    """
    margin = max(10.0, 1.5 * log_likelihood_sd(target))
    deficits = np.maximum(max(scores) - margin - np.array(scores), 0)
    chosen = np.argsort(deficits, kind="stable")[:count]
    return chosen, not deficits[chosen].any()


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
