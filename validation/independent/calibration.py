"""Simulation-based calibration (Talts et al. 2018) of `bayesian_mds`, warm-up and all.

A map and a tau are drawn from the prior, and data from them. If the fit is a sample from the
posterior, the truth's rank among the draws is uniform, for any function of map, tau and data.
"""

import warnings
from dataclasses import dataclass
from unittest import mock

import numpy as np

import bmds
from bmds.sampling import warm_up
from validation.independent.judging import Result, judge
from validation.independent.oracle import PRIOR_SD, pair_distances


@dataclass(frozen=True)
class Design:
    name: str
    n_objects: int
    n_dims: int
    tau_max: float
    quick: int  # data sets
    thorough: int
    effort: float = 1.0
    fluid_ess: float = warm_up.FLUID_ESS


SMOOTH = Design("6 objects, 2 dimensions", 6, 2, 10.0, quick=80, thorough=800)
# Data from the model itself seldom need a ladder, so here every probe is made to fail.
RUGGED = Design("8 objects, 1 dimension, ladder forced", 8, 1, 100.0, 50, 400, 0.003, np.inf)
DESIGNS = (SMOOTH, RUGGED)


def check(design: Design, thorough: bool = False) -> Result:
    return judge_ranks(design, *simulate(design, design.thorough if thorough else design.quick))


def judge_ranks(design: Design, ranks: np.ndarray, tempered: np.ndarray) -> Result:
    """Test the ranks for a slope (a biased posterior) and a bowl (too narrow or too wide).

    The sampler never sees the truth, so the ranks of the fits that it chose to temper must be
    uniform too. They are also tested alone, where the others cannot hide them.
    """
    centred = 2 * ranks - 1
    # Legendre polynomials, scaled to mean 0 and variance 1 for uniform ranks.
    scores = np.hstack([np.sqrt(3) * centred, np.sqrt(5) * (3 * centred**2 - 1) / 2])
    groups = [group for group in (scores, scores[tempered]) if len(group) >= 20]
    z = np.array([group.sum(axis=0) / np.sqrt(len(group)) for group in groups])
    name = f"Calibration: {design.name} ({len(ranks):,} data sets, {tempered.sum()} tempered)"
    return judge(name, z, np.inf)


def simulate(
    design: Design, count: int, fitted_prior_sd: float = PRIOR_SD
) -> tuple[np.ndarray, np.ndarray]:
    """Ranks from 0 to 1, as (data sets, quantities), and which fits were tempered."""
    rng = np.random.default_rng(0)
    ranks, tempered = [], []
    for seed in range(count):
        x = rng.normal(0, PRIOR_SD, (1, design.n_objects, design.n_dims))
        tau = rng.uniform(0, design.tau_max, 1)
        delta = rng.lognormal(np.log(pair_distances(x)[0]), tau**-0.5)
        with (
            warnings.catch_warnings(action="ignore", category=bmds.ConvergenceWarning),
            mock.patch.object(warm_up, "FLUID_ESS", design.fluid_ess),
        ):
            fit = bmds.bayesian_mds(  # every fit counts, converged or not
                delta,
                design.n_dims,
                seed=seed,
                prior_sd=fitted_prior_sd,
                tau_max=design.tau_max,
                effort=design.effort,
                threads=1,
            )
        below = _quantities(fit.draws, fit.tau_draws, delta) < _quantities(x, tau, delta)
        ranks.append((below.sum(axis=0) + 0.5) / (fit.n_samples + 1))
        tempered.append(fit.run.rungs > 1)
    return np.array(ranks), np.array(tempered)


def _quantities(maps: np.ndarray, tau: np.ndarray, delta: np.ndarray) -> np.ndarray:
    """Those that involve the data expose a sampler that ignores some of it."""
    d = pair_distances(maps)
    sse = np.sum(np.log(delta / d) ** 2, axis=1)
    closest, farthest = d[:, delta.argmin()], d[:, delta.argmax()]
    return np.column_stack([tau, sse, tau * sse, d.mean(axis=1), d[:, 0], closest, farthest])
