"""The published noise (Bakker and Poole 2013). For a pair of weight w at the distance d:

log delta ~ Normal(log d, 1 / (w tau)),   tau ~ Uniform(tau_min, tau_max)
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import ndtri

from bmds.data.observations import Observations
from bmds.kernels.lanes import get, like
from bmds.kernels.methods import method
from bmds.kernels.special import LN2, log2, rough_reciprocal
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
from bmds.moves.gamma import GammaDraw
from bmds.moves.move import Move


class LognormalKernel(NamedTuple):
    """Residuals are taken between base-2 logs of squares, which saves a root and a product."""

    n_pairs: int

    @method
    def constants(self, parameters: Any, x: Any) -> Any:
        """What `add_misfit` needs, in the precision of `x`. The first multiplies its sums."""
        return (like(x, get(parameters, TAU)) * (LN2 * LN2 / 8.0),)

    @method
    def add_misfit(
        self, constants: Any, squared: Any, observed: Any, root_weight: float, total: Any
    ) -> Any:
        """Add a pair's misfit to `total`, which is (a, b) and stands for a + log2(b)."""
        residual = self.residual(constants, squared, observed, root_weight)
        return residual * residual + total[0], total[1]

    @method
    def residual(self, constants: Any, squared: Any, observed: Any, root_weight: float) -> Any:
        """What a pair's misfit is about the square of."""
        return (log2(squared) - observed) * root_weight

    @method
    def slope(self, constants: Any, squared: Any, root_weight: float) -> Any:
        """About the residual's gradient, over the pair's gap."""
        return rough_reciprocal(squared * (LN2 / 2.0)) * root_weight

    @method
    def contrast(self, here: Any, there: Any) -> Any:
        """Of two squared distances, for `trade`."""
        return here / there

    @method
    def trade(self, constants: Any, contrast: Any, excess: Any, root_weight: float) -> Any:
        """The rise in misfit if two pairs trade distances. The first's datum is `excess` more."""
        return log2(contrast) * (excess * (2.0 * root_weight**2))

    @method
    def censored_misfit(self, constants: Any, squared: Any, ends: Any, root_weight: float) -> Any:
        return 0.0  # `interval` censors nothing

    @method
    def normaliser(self, parameters: Any) -> Any:
        """The rest of the likelihood's energy."""
        return -0.5 * LN2 * self.n_pairs * log2(get(parameters, TAU))


@dataclass(frozen=True)
class Lognormal:
    name: ClassVar[str] = "lognormal"
    takes_zeros: ClassVar[bool] = False
    takes_bounds: ClassVar[bool] = False
    sets_scale: ClassVar[bool] = True
    least_squares: ClassVar[bool] = True
    repels: ClassVar[bool] = True

    unit: float
    tau_max: float = 10.0
    tau_min: float = 0.0

    def parameters(self, sigma: float) -> tuple[Parameter, ...]:
        return (Parameter("tau", min(max(sigma**-2, self.tau_min), self.tau_max)),)

    def interval(self, values: np.ndarray, censored: np.ndarray | None = None) -> Interval:
        return values, values

    def encode(self, values: np.ndarray) -> np.ndarray:
        return 2 * np.log2(values / self.unit)

    def kernel(self, exact: Iterable[np.ndarray]) -> LognormalKernel:
        return LognormalKernel(sum(map(len, exact)))

    def moves(self, n_pairs: int, x: np.ndarray, slots: list[int]) -> list[Move]:
        return [GammaDraw(n_pairs, float(self.tau_min), float(self.tau_max))]

    def residuals(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        return np.log(pairs.values / fitted)

    def quantile(self, p: float | np.ndarray, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        return fitted * np.exp(ndtri(p) / np.sqrt(draws["tau"][:, None]))

    def log_density(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        precision, residuals = precisions(pairs, draws), np.log(pairs.values / fitted)
        return (np.log(precision / math.tau) - precision * residuals**2) / 2 - np.log(pairs.values)

    def stiffness(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        return precisions(pairs, draws) / fitted**2

    def rare_score(self, p: float) -> float:
        return float(-ndtri(p))

    def at_bound(self, residual_sd: float) -> bool:
        return residual_sd <= self.tau_max**-0.5

    def describe(self, draws: Parameters) -> dict[str, str]:
        return {"Sigma": f"{figure(np.mean(draws['tau'] ** -0.5))} (log scale)"}

    def describe_prior(self) -> str:
        return f"tau Uniform({self.tau_min:.3g}, {self.tau_max:g})"

    def jags(self, pairs: Observations) -> JagsNoise:
        return (
            [f"delta[p] ~ dlnorm(log(d[p]), {jags_precision(pairs)})"],
            [f"tau ~ dunif({number(self.tau_min)}, {number(self.tau_max)})"],
            {"delta": pairs.values},
        )
