"""The BUGS "Dogs" example, through the slice update of `method="slice"`.

`dogs.csv` is from Solomon and Wynne (1953), as given in volume 1 of the BUGS examples: 30 dogs
by 25 trials, with 1 where the dog avoided the shock. From the second trial on, the log chance of
a shock is alpha * (avoidances so far) + beta * (shocks so far), with flat priors below zero.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np

from bmds.kernels.lanes import LANES
from bmds.kernels.stream import STREAM, new_stream
from bmds.moves.slice import slice_update_for
from validation.independent.judging import Result, judge, mean_and_error, with_spread

LOWER = -10.0
# The published bounds lie far from the posterior, so a second pair cuts through its middle.
UPPER_BOUNDS = {"published bounds": (-0.00001, -0.00001), "bounds that bind": (-0.25, -0.08)}
OPENBUGS_MEANS, OPENBUGS_ERRORS = np.array([-0.2452, -0.0783]), np.array([0.0009, 0.0004])
BURN_IN, DRAWS = 100, 20_000


def check_against_openbugs() -> Result:
    mean, error = mean_and_error(sample("published bounds"))
    z = (mean - OPENBUGS_MEANS) / np.hypot(error, OPENBUGS_ERRORS)
    return judge("Dogs: means against those published for OpenBUGS", z)


def check_against_quadrature(bounds: str) -> Result:
    expected = quadrature(bounds)
    mean, error = mean_and_error(with_spread(sample(bounds), expected[:2]))
    return judge(
        f"Dogs: means and variances against quadrature, {bounds}", (mean - expected) / error
    )


def read_trials() -> tuple[np.ndarray, np.ndarray]:
    """The avoidances and shocks before each trial, as (trials, 2), and whether it was a shock."""
    avoided = np.loadtxt(Path(__file__).with_name("dogs.csv"), delimiter=",")
    so_far = np.stack([avoided, 1 - avoided], axis=2).cumsum(axis=1)[:, :-1]
    return so_far.reshape(-1, 2), avoided[:, 1:].ravel() == 0


def quadrature(bounds: str) -> np.ndarray:
    """Both means and then both variances, by Gauss-Legendre. Next to nothing lies below -0.5."""
    history, shocked = read_trials()
    nodes, weights = np.polynomial.legendre.leggauss(80)
    axes = [-0.5 + (upper + 0.5) * (nodes + 1) / 2 for upper in UPPER_BOUNDS[bounds]]
    grid = np.stack(np.meshgrid(*axes), axis=2).reshape(-1, 2)
    chance = np.exp(grid @ history.T)
    mass = np.outer(weights, weights).ravel() * np.where(shocked, chance, 1 - chance).prod(axis=1)
    return np.average(with_spread(grid, np.average(grid, 0, mass)), 0, mass)


@cache
def sample(bounds: str) -> np.ndarray:
    streams = np.array([new_stream(np.random.default_rng(0))], STREAM)
    draws = np.empty((BURN_IN + DRAWS, 2))
    history, shocked = read_trials()
    distinct, which = np.unique(history, axis=0, return_inverse=True)
    counts = np.bincount(2 * which + shocked, minlength=2 * len(distinct)).reshape(-1, 2)
    _run_chain(distinct, counts, UPPER_BOUNDS[bounds], streams, np.array([-1.0, -1.0]), draws)
    return draws[BURN_IN:]


@numba.njit
def _log_conditional(context: Any, value: float) -> float:
    history, counts, theta, axis = context
    total = 0.0
    for at in range(len(history)):
        log_chance = value * history[at, axis] + theta[1 - axis] * history[at, 1 - axis]
        total += counts[at, 1] * log_chance + counts[at, 0] * math.log(1.0 - math.exp(log_chance))
    return total


@numba.njit
def _fill_energies(context: Any, values: Any, energies: Any) -> None:
    for lane in range(LANES):
        energies[lane] = -_log_conditional(context, values[lane])


_update = slice_update_for(_fill_energies)


@numba.njit
def _run_chain(history: Any, counts: Any, upper: Any, streams: Any, theta: Any, draws: Any) -> None:
    values, energies = np.empty(LANES), np.empty(LANES)
    for draw in range(len(draws)):
        for axis in range(2):
            context, bounds = (history, counts, theta, axis), (LOWER, upper[axis])
            theta[axis] = _update(context, streams[0], theta[axis], 0.2, bounds, values, energies)
            draws[draw, axis] = theta[axis]
