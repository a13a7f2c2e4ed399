"""The noise of Oh and Raftery (2001). For a pair of weight w at the distance d:

    delta ~ Normal(d, 1 / (w tau)), truncated to positive values
    tau ~ Gamma(1 / 2, rate (unit / 100)^2 / 2)

The unit is the root mean square dissimilarity, so that prior is worth one pair whose residual is
a hundredth of a typical dissimilarity.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from bmds.data.observations import Observations
from bmds.kernels.lanes import get, like, sqrt
from bmds.kernels.methods import method
from bmds.kernels.special import LN2, log2, minus_log_normal_cdf, rough_reciprocal
from bmds.kernels.state import TAU
from bmds.model.parts import (
    Interval,
    JagsNoise,
    Parameter,
    Parameters,
    figure,
    jags_precision,
    number,
    precisions,
)
from bmds.moves.move import Move
from bmds.moves.rescale import OF_NOISE, rescale

SHAPE, PARTS = 0.5, 100
RATE = SHAPE / PARTS**2  # in the unit


class NormalKernel(NamedTuple):
    half_pairs: float

    @method
    def constants(self, parameters: Any, x: Any) -> Any:
        return like(x, 1.0), sqrt(like(x, get(parameters, TAU)))

    @method
    def add_misfit(
        self, constants: Any, squared: Any, observed: Any, root_weight: float, total: Any
    ) -> Any:
        scale, distance = constants[1] * root_weight, sqrt(squared)
        residual = (distance - observed) * scale
        misfit = 0.5 * residual * residual - minus_log_normal_cdf(distance * scale)
        return misfit + total[0], total[1]

    @method
    def residual(self, constants: Any, squared: Any, observed: Any, root_weight: float) -> Any:
        return (sqrt(squared) - observed) * (constants[1] * root_weight * 0.5**0.5)

    @method
    def slope(self, constants: Any, squared: Any, root_weight: float) -> Any:
        return rough_reciprocal(sqrt(squared)) * (constants[1] * root_weight * 0.5**0.5)

    @method
    def contrast(self, here: Any, there: Any) -> Any:
        return sqrt(here) - sqrt(there)

    @method
    def trade(self, constants: Any, contrast: Any, excess: Any, root_weight: float) -> Any:
        scale = constants[1] * root_weight
        return contrast * excess * (scale * scale)

    @method
    def censored_misfit(self, constants: Any, squared: Any, ends: Any, root_weight: float) -> Any:
        return 0.0  # `interval` censors nothing

    @method
    def normaliser(self, parameters: Any) -> Any:
        return -LN2 * self.half_pairs * log2(get(parameters, TAU))

    @method
    def hyperprior(self, parameters: Any) -> Any:
        """The energy of the parameters' logarithms, which `Rescale` needs."""
        return RATE * get(parameters, TAU) - SHAPE * LN2 * log2(get(parameters, TAU))


@dataclass(frozen=True)
class Normal:
    name: ClassVar[str] = "normal"
    takes_zeros: ClassVar[bool] = True
    takes_bounds: ClassVar[bool] = False
    sets_scale: ClassVar[bool] = True
    least_squares: ClassVar[bool] = True
    repels: ClassVar[bool] = False

    unit: float

    def parameters(self, sigma: float) -> tuple[Parameter, ...]:
        return (Parameter("tau", sigma**-2, power=-2),)

    def interval(self, values: np.ndarray, censored: np.ndarray | None = None) -> Interval:
        return values, values

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values / self.unit

    def kernel(self, exact: Iterable[np.ndarray]) -> NormalKernel:
        return NormalKernel(sum(map(len, exact)) / 2)

    def moves(self, n_pairs: int, x: np.ndarray, slots: list[int]) -> list[Move]:
        return [rescale([(TAU, OF_NOISE)], 2)]

    def residuals(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        return pairs.values - fitted

    def quantile(self, p: float | np.ndarray, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        sigma = draws["tau"][:, None] ** -0.5
        return fitted - sigma * ndtri((1 - p) * ndtr(fitted / sigma))

    def log_density(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        precision = precisions(pairs, draws)
        untruncated = (np.log(precision / math.tau) - precision * (pairs.values - fitted) ** 2) / 2
        return untruncated - log_ndtr(fitted * np.sqrt(precision))

    def stiffness(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        return precisions(pairs, draws) * np.ones_like(fitted)

    def rare_score(self, p: float) -> float:
        return float(-ndtri(p))

    def at_bound(self, residual_sd: float) -> bool:
        return False

    def describe(self, draws: Parameters) -> dict[str, str]:
        sigma = figure(np.mean(draws["tau"] ** -0.5))
        return {"Sigma": f"{sigma} (normal noise, in the data's units)"}

    def describe_prior(self) -> str:
        return f"tau Gamma({SHAPE:g}, rate {figure(RATE * self.unit**2)})"

    def jags(self, pairs: Observations) -> JagsNoise:
        return (
            [f"delta[p] ~ dnorm(d[p], {jags_precision(pairs)}) T(0, )"],
            [f"tau ~ dgamma({number(SHAPE)}, {number(SHAPE * (self.unit / PARTS) ** 2)})"],
            {"delta": pairs.values},
        )
