"""Recorded states, by name and in the data's units."""

from dataclasses import dataclass

import numpy as np

from bmds.data.observations import Observations
from bmds.diagnostics.mixing import chain_lengths
from bmds.kernels.state import TAU, Trace
from bmds.model.model import MOST_SAMPLED, Model
from bmds.model.parts import Parameter, Parameters

SIZING_PAIRS, SIZING_DRAWS = 300, 32


@dataclass(frozen=True, eq=False)
class Draws:
    """Unaligned, ladder after ladder, and so chain after chain."""

    x: np.ndarray  # (draws, n_dims, n), in the kernels' precision
    parameters: dict[str, np.ndarray]

    @classmethod
    def from_traces(
        cls, model: Model, parameters: tuple[Parameter, ...], traces: list[Trace]
    ) -> "Draws":
        x = np.concatenate([trace.x.reshape(-1, *trace.x.shape[2:]) for trace in traces])
        table = np.concatenate([trace.parameters for trace in traces]).reshape(len(x), -1)
        x, own = x[:, : model.n_dims], x[:, max(model.n_dims, 2) :]
        named = {} if model.noise.sets_scale else {"scale": _scales(model, x)}
        units, at = units_of(model, named, len(x)), 0
        named["sse"] = 2 * table[:, -1] / table[:, TAU] / units[:, 0] ** parameters[TAU].power
        for name, start, power, floor in parameters:
            columns = table[:, at : at + np.size(start)] * units**power + floor
            named[name], at = columns.reshape(len(x), *np.shape(start)), at + np.size(start)
        x *= units[:, None]
        return cls(x, named | model.prior.from_slots(named, own, units))

    def take(self, which: np.ndarray) -> "Draws":
        return Draws(self.x[which], {name: draws[which] for name, draws in self.parameters.items()})

    def thinned(self, n_samples: int, chains: int) -> "Draws":
        """Evenly spaced draws of each chain."""
        each = len(self.x) // chains
        lengths = enumerate(chain_lengths(n_samples, chains))
        return self.take(np.hstack([at * each + np.arange(k) * each // k for at, k in lengths]))


def units_of(model: Model, draws: Parameters, count: int) -> np.ndarray:
    """The length that kernels call 1, as (draws, 1)."""
    return model.noise.unit * draws.get("scale", np.ones(count))[:, None]


def kernel_parameters(
    parameters: tuple[Parameter, ...], draws: Parameters, units: np.ndarray
) -> np.ndarray:
    """The reverse of `from_traces`, as (count, draws)."""
    columns = [
        (draws[name].reshape(len(units), -1) - floor) / units**power
        for name, _, power, floor in parameters
    ]
    return np.hstack(columns).T


def _scales(model: Model, x: np.ndarray) -> np.ndarray:
    """Factors that give all draws one size, at which a typical pair has its dissimilarity.

    A learned transformation leaves the size of the map arbitrary. Its spread is no uncertainty.
    Long pairs count most, as they do to the eye, but a few far objects do not rule.
    """

    def log_distances(maps: np.ndarray, pairs: Observations) -> np.ndarray:
        gaps = maps.take(pairs.first, axis=2) - maps.take(pairs.second, axis=2)
        return (
            np.log(np.einsum("skp,skp->sp", gaps, gaps) + np.finfo(x.dtype).tiny, dtype=float) / 2
        )

    def weights_of(logs: np.ndarray) -> np.ndarray:
        means = logs.mean(axis=0)
        return np.exp(2 * np.minimum(means - np.quantile(means, 0.75), 0))

    every = model.observations
    logs = log_distances(x, every.select(slice(None, None, 1 + every.n_pairs // SIZING_PAIRS)))
    log_sizes = np.average(logs - logs.mean(axis=0), axis=1, weights=weights_of(logs))

    pairs = every.select(slice(None, None, 1 + every.n_pairs // MOST_SAMPLED))
    low, high = model.noise.interval(pairs.values, pairs.censored)
    usable = (pairs.values > 0) & (high < 4 * low)  # no open intervals, unless there are no others
    pairs = pairs.select(np.flatnonzero(usable if usable.any() else pairs.values > 0))
    some = slice(None, None, 1 + len(x) // max(SIZING_DRAWS, MOST_SAMPLED // pairs.n_pairs))
    logs = log_distances(x[some], pairs) - log_sizes[some, None]
    gaps = np.log(pairs.values / model.noise.unit) - logs.mean(axis=0)
    gaps = np.clip(gaps, *np.quantile(gaps, [0.1, 0.9]))
    return np.exp(np.average(gaps, weights=weights_of(logs)) - log_sizes)
