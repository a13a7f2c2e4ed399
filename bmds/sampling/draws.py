"""Recorded states, by name and in the data's units."""

from dataclasses import dataclass

import numpy as np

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
    """
    pairs = model.observations

    def distances(maps: np.ndarray, most: int) -> tuple[slice, np.ndarray]:
        at = slice(None, None, 1 + pairs.n_pairs // most)
        gaps = maps.take(pairs.first[at], axis=2) - maps.take(pairs.second[at], axis=2)
        return at, np.sqrt(np.einsum("skp,skp->sp", gaps, gaps)) + np.finfo(x.dtype).tiny

    logs = np.log(distances(x, SIZING_PAIRS)[1], dtype=np.float64)
    logs -= logs.mean(axis=0)
    weights = 1 / (logs.var(axis=0) + 1e-12)
    scales = np.exp(-logs @ weights / weights.sum())
    some = slice(None, None, 1 + len(x) // SIZING_DRAWS)
    at, lengths = distances(x[some], MOST_SAMPLED)
    values, (low, high) = pairs.values[at], model.noise.interval(pairs.values[at])
    usable = values > 0
    usable &= (high < 4 * low) | ~np.any(usable & (high < 4 * low))  # open intervals, if no others
    fitted = np.log(scales[some, None] * lengths[:, usable]).mean(axis=0)
    logs = np.log(values[usable] / model.noise.unit) - fitted
    return scales * np.exp(np.clip(logs, *np.quantile(logs, [0.1, 0.9])).mean())
