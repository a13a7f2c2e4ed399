"""The numbers of a Shepard diagram: the data against fitted distances, and the model's curve."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bmds.kernels.arrays import blocks
from bmds.posterior.predicting import fitted_distances, predictive_quantiles, some_draws
from bmds.posterior.queries import enough_draws, tails
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd

OPEN = 10  # an interval with one end this many times the other is only a bound


class Shepard(NamedTuple):
    """The result of `Fit.shepard`.

    `pairs`: `first`, `second`; the mean fitted `distance`, with any specificities; `observed`; and
    `censored`, -1 where the model takes the truth to be at most that, 1 where at least, else 0.
    `curve`: at each `distance`, the `median`, `lower` and `upper` of a new pair of average weight.
    """

    pairs: "pd.DataFrame"
    curve: "pd.DataFrame"


def shepard_tables(fit: Posterior, level: float) -> Shepard:
    import pandas as pd

    quantiles, data = [0.5, *tails(level)], fit.model.observations
    maps, draws = some_draws(fit, enough_draws(data.n_objects, data.n_pairs))
    fitted = np.concatenate(
        [
            fitted_distances(fit, maps, draws, data.first[at], data.second[at]).mean(axis=0)
            for at in blocks(data.n_pairs, len(maps))
        ]
    )
    low, high = fit.model.noise.interval(data.values, data.censored)
    sides = np.where(high > OPEN * low, np.where(low < data.values / OPEN, -1, 1), 0)
    sides[(data.values == 0) & (low < high)] = -1
    ends = {
        name: pd.Categorical.from_codes(objects, fit.labels)
        for name, objects in (("first", data.first), ("second", data.second))
    }
    pairs = pd.DataFrame(ends | {"distance": fitted, "observed": data.values, "censored": sides})
    grid = np.linspace(0.9 * fitted.min(), 1.03 * fitted.max(), 100)
    columns = [grid, *predictive_quantiles(fit, grid, quantiles)]
    names = ["distance", "median", "lower", "upper"]
    return Shepard(pairs, pd.DataFrame(dict(zip(names, columns, strict=True))))
