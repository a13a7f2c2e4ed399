"""Ladders of taus for parallel tempering."""

import numpy as np
from scipy.special import erfcinv

from bmds.kernels.state import Target, Trace

# Neighbouring rungs lie this many SDs of the log likelihood apart, so that a quarter of
# their exchanges are accepted.
RUNG_GAP = 1.65
MOST_RUNGS = 64


def melting_tau(target: Target, tau: float) -> float:
    """Hot enough for objects to wander past each other, while the map keeps its outline."""
    partners = 2 * target.n_pairs / len(target.lower)
    return min(tau / 4, 30 / partners)


def first_ladder(cold: float, hot: float, at_hot: list[Trace]) -> np.ndarray:
    """Even steps in log tau, sized by how much the log likelihood varied at the hot end."""
    spread = hot / 2 * np.sqrt(np.mean([trace.misfit.var() for trace in at_hot]))
    return np.geomspace(cold, hot, _rungs_for(spread * np.log(cold / hot)))


def even_ladder(taus: np.ndarray, exchange_rates: np.ndarray, hot: float) -> np.ndarray:
    """Respace a ladder so that every exchange is about as easy, and stretch it out to `hot`."""
    gaps = 2 * erfcinv(exchange_rates.clip(0.01, 0.99))
    heat, reach = -np.log(taus), np.concatenate([[0], np.cumsum(gaps)])
    if hot < taus[-1]:
        farther = reach[-1] * (-np.log(hot) - heat[0]) / (heat[-1] - heat[0])
        heat, reach = np.append(heat, -np.log(hot)), np.append(reach, farther)
    return np.exp(-np.interp(np.linspace(0, reach[-1], _rungs_for(reach[-1])), reach, heat))


def _rungs_for(length: float) -> int:
    return int(np.clip(round(length / RUNG_GAP) + 1, 2, MOST_RUNGS))
