"""How well maps reproduce the data. Only observed pairs are visited, a block at a time."""

import math
from typing import TYPE_CHECKING

import numpy as np

from bmds.data.observations import Observations
from bmds.posterior.queries import blocks, distance_draws, object_table
from bmds.posterior.record import Posterior
from bmds.sampling.model import Model

if TYPE_CHECKING:
    import pandas as pd

# Residuals are averaged over enough evenly spaced draws to give both of these counts.
ENOUGH_IN_ALL = 2**22
ENOUGH_PER_OBJECT = 1000


def stress(fit: Posterior) -> float:
    observations, positions = fit.model.observations, fit.positions
    misfit = size = 0.0
    for at in blocks(observations.n_pairs, 4):
        values, weights = observations.values[at], _weights(observations, at)
        fitted = distance_draws(positions[None], observations.first[at], observations.second[at])
        misfit += np.sum(weights * (values - fitted) ** 2)
        size += np.sum(weights * values**2)
    return math.sqrt(misfit / size)


def residual_sd(fit: Posterior) -> float:
    model, draws, sse_draws = fit.model, fit.draws, fit.sse_draws
    # Under normal noise the sampler's own sums include the truncation term.
    sse = sse_draws.mean() if model.noise == "lognormal" else _sse_by_object(model, draws).sum() / 2
    return math.sqrt(sse / model.observations.n_pairs)


def sigma_at_bound(fit: Posterior) -> bool:
    return fit.model.noise == "lognormal" and residual_sd(fit) <= fit.model.tau_max**-0.5


def misfit_table(fit: Posterior) -> "pd.DataFrame":
    model, draws = fit.model, fit.draws
    sse, partners = _sse_by_object(model, draws), model.observations.count_partners()
    columns = {"residual_sd": np.sqrt(sse / partners), "share": sse / sse.sum(), "pairs": partners}
    table = object_table(columns, model.observations.labels)
    return table.sort_values("residual_sd", ascending=False, kind="stable")


def _sse_by_object(model: Model, draws: np.ndarray) -> np.ndarray:
    """The posterior mean of the weighted squared residuals, summed over each object's pairs."""
    observations = model.observations
    wanted = max(ENOUGH_IN_ALL, ENOUGH_PER_OBJECT * observations.n_objects / 2)
    count = min(len(draws), math.ceil(wanted / observations.n_pairs))
    maps = draws[np.arange(count) * len(draws) // count]
    sums = np.zeros(observations.n_objects)
    for at in blocks(observations.n_pairs, count):
        first, second = observations.first[at], observations.second[at]
        fitted, values = distance_draws(maps, first, second), observations.values[at]
        residuals = np.log(fitted / values) if model.noise == "lognormal" else fitted - values
        squares = _weights(observations, at) * np.mean(residuals**2, axis=0)
        np.add.at(sums, first, squares)
        np.add.at(sums, second, squares)
    return sums


def _weights(observations: Observations, at: slice) -> np.ndarray | float:
    return 1.0 if observations.weights is None else observations.weights[at]
