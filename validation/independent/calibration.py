"""Simulation-based calibration (Talts et al. 2018) of the default sampler, warm-up and all.

The unknowns are drawn from the prior, and data from them. If the fit is a sample from the
posterior, the truth's rank among the draws is uniform, for any function of unknowns and data.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np

from bmds.best import SIGMA_START
from bmds.model.model import Model
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings
from validation.independent import simulating
from validation.independent.controls import FLEXIBLE_FAULTS, MODEL_FAULTS
from validation.independent.judging import Result, expect_failure, judge
from validation.independent.ladders import forced_ladder
from validation.independent.oracle import pair_distances

Parameters = dict[str, np.ndarray]


def _of_published(model: Model, maps: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Those that involve the data expose a sampler that ignores some of it."""
    d, delta, tau = pair_distances(maps), model.observations.values, parameters["tau"]
    sse = np.sum(np.log(delta / d) ** 2, axis=1)
    closest, farthest = d[:, delta.argmin()], d[:, delta.argmax()]
    return np.column_stack([tau, sse, tau * sse, d.mean(axis=1), d[:, 0], closest, farthest])


def _of_flexible(model: Model, maps: np.ndarray, parameters: Parameters) -> np.ndarray:
    d, delta = pair_distances(maps), model.observations.values
    fitted = simulating.fitted_distances(maps, parameters)
    shared = [parameters[name] for name in ("tau", "specificity_odds", "specificity_spread")]
    return np.column_stack(
        [
            *shared,
            parameters["slopes"],
            parameters["slopes"].prod(axis=1),
            np.sort(parameters["axis_sd"]),
            parameters["specificity"][:, 0],
            np.sum(maps.mean(axis=1) ** 2, axis=1),
            d.mean(axis=1),
            d[:, 0],
            fitted[:, [delta.argmin(), delta.argmax()]],  # often a zero, and a tie at the ceiling
            model.noise.log_density(
                model.observations, fitted, parameters | {"scale": np.ones(len(d))}
            ).sum(axis=1),
        ]
    )


@dataclass(frozen=True)
class Design:
    name: str
    draw: Callable[[np.random.Generator], simulating.Truth]
    quantities: Callable[[Model, np.ndarray, Parameters], np.ndarray]
    quick: int  # data sets
    thorough: int
    ladder: bool = False
    sigma_init: float = 1.0


SMOOTH = Design(
    "6 objects, 2 dimensions", partial(simulating.published, 6, 2, 10.0), _of_published, 80, 800
)
RUGGED = Design(
    "8 objects, 1 dimension, ladder forced",
    partial(simulating.published, 8, 1, 100.0),
    _of_published,
    quick=50,
    thorough=400,
    ladder=True,
)
FLEXIBLE = Design(
    "flexible model, 7 objects, 2 dimensions, censored pairs",
    partial(simulating.flexible, 7, 2),
    _of_flexible,
    quick=30,
    thorough=400,
    sigma_init=SIGMA_START,
)
DESIGNS = (SMOOTH, RUGGED, FLEXIBLE)
FAULTS = {
    "prior SD 3, not 10": (SMOOTH, 20),
    "the transformation's Jacobian left out": (FLEXIBLE, 20),
}
EFFORT = 0.002  # every fit counts, converged or not


def check(design: Design, thorough: bool = False) -> Result:
    return judge_ranks(design, *simulate(design, design.thorough if thorough else design.quick))


def check_fault(fault: str) -> Result:
    design, count = FAULTS[fault]
    result = judge_ranks(design, *simulate(design, count, (MODEL_FAULTS | FLEXIBLE_FAULTS)[fault]))
    return expect_failure(result._replace(name=f"Planted fault, against calibration: {fault}"))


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
    design: Design, count: int, change: Callable[[Model], Model] = lambda model: model
) -> tuple[np.ndarray, np.ndarray]:
    """Ranks from 0 to 1, as (data sets, quantities), and which fits used a whole ladder."""
    rng = np.random.default_rng(0)
    ranks, tempered = [], []
    for seed in range(count):
        model, *truth = design.draw(rng)
        settings = Settings(sigma_init=design.sigma_init, seed=seed, effort=EFFORT, threads=1)
        with forced_ladder() if design.ladder else nullcontext():
            samples = sample(change(model), settings)
        drawn = design.quantities(model, *simulating.unscaled(samples.draws))
        below = drawn < design.quantities(model, *truth)
        ranks.append((below.sum(axis=0) + 0.5) / (len(below) + 1))
        tempered.append(samples.run.round_trips > 0)
    return np.array(ranks), np.array(tempered)
