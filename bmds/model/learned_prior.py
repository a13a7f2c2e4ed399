"""A prior that learns an SD for each axis, and a specificity for each object.

A specificity s_i (Winsberg and Carroll 1989) is how unlike all others an object is, in ways that
the map does not show. A pair's fitted distance is sqrt(d_ij^2 + s_i^2 + s_j^2). In the noise's
unit, a typical dissimilarity:

    x_ik ~ Normal(0, a_k^2),            a_k ~ Cauchy(0, sd), and at least sd / 10
    logit s_i^2 ~ Normal(log m, w^2),   m / (1 + m) ~ Beta(1 / 4, 1),   log w ~ Normal(0, 1 / 4)

So s_i is below the unit, and an object that is far from all others must be far on the map. Much
of m's prior lies near zero, where this is the plain model. The floor on a_k keeps a few tight
clusters from lining up, which would gain volume for each of their members.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from bmds.data.labels import quoted
from bmds.kernels.lanes import get, like, put, where
from bmds.kernels.methods import method
from bmds.kernels.special import LN2, exp2, log2
from bmds.model.parts import Parameter, Parameters, figure, number
from bmds.moves.move import Move
from bmds.moves.rescale import CARRYING, OF_PRIOR, rescale

LEVEL_SHAPE, SPREAD_PRECISION = 0.25, 4.0
THINNEST = 0.1  # of `sd`
FIRST_LOGIT = -1.0  # high, since a map that has set with small specificities can keep them small


class LearnedKernel(NamedTuple):
    """An object's last two slots hold logit s^2 and s^2. The parameters are m, w and each a_k."""

    first: int
    n_dims: int
    sd: float

    @method
    def n_own_slots(self) -> int:
        return 2

    @method
    def apart(self, x: Any, i: int, j: int) -> Any:
        return get(x, (i, x.shape[1] - 1)) + get(x, (j, x.shape[1] - 1))

    @method
    def settle(self, x: Any, i: int) -> None:
        put(x, (i, x.shape[1] - 1), 1.0 / (1.0 + exp2(get(x, (i, x.shape[1] - 2)) * (-1.0 / LN2))))

    @method
    def precision(self, parameters: Any, slot: int) -> Any:
        sd = get(parameters, self.first + (2 + slot if slot < self.n_dims else 1))
        return 1.0 / (sd * sd)

    @method
    def slot_mean(self, parameters: Any, slot: int) -> Any:
        return log2(get(parameters, self.first)) * (LN2 * (slot >= self.n_dims))

    @method
    def own_slope(self, x: Any, i: int) -> Any:
        """The derivative, by object i's own slot, of what it adds to `apart`."""
        square = get(x, (i, x.shape[1] - 1))
        return square * (1.0 - square)

    @method
    def usual_own_slope(self, level: Any) -> Any:
        """`own_slope` at the prior's centre, if m were `level`."""
        return level / ((1.0 + level) * (1.0 + level))

    @method
    def restoring(self, parameters: Any, p: int) -> Any:
        """The gradient of the hyperprior by log m or log w, and about its precision."""
        value = get(parameters, p)
        if p == self.first:
            return (1.0 + LEVEL_SHAPE) * value / (1.0 + value) - LEVEL_SHAPE, LEVEL_SHAPE
        return SPREAD_PRECISION * LN2 * log2(value), SPREAD_PRECISION

    @method
    def object_energy(self, parameters: Any, x: Any, i: int) -> Any:
        offset = get(x, (i, x.shape[1] - 2)) - LN2 * log2(like(x, get(parameters, self.first)))
        z = offset / like(x, get(parameters, self.first + 1))
        total = z * z
        for k in range(self.n_dims):
            z = get(x, (i, k)) / like(x, get(parameters, self.first + 2 + k))
            total = total + z * z
        return 0.5 * total

    @method
    def shared_energy(self, parameters: Any, n: int) -> Any:
        level, log_spread = get(parameters, self.first), LN2 * log2(get(parameters, self.first + 1))
        total = (1.0 + LEVEL_SHAPE) * log2(1.0 + level) - LEVEL_SHAPE * log2(level)
        for k in range(self.n_dims):
            ratio = get(parameters, self.first + 2 + k) / self.sd
            total = total + (n - 1.0) * log2(ratio) + log2(1.0 + ratio * ratio)
            total = where(ratio < THINNEST, math.inf, total)
        return LN2 * total + log_spread * (0.5 * SPREAD_PRECISION * log_spread + n)

    @method
    def carry(self, parameters: Any, x: Any, p: int, factor: Any) -> Any:
        """m shifts the logits, w stretches them about their mean, and a_k stretches an axis."""
        slot = p - self.first - 2 if p > self.first + 1 else x.shape[1] - 2
        log_factor, centre = LN2 * log2(factor), self.slot_mean(parameters, slot)
        for i in range(len(x)):
            old = get(x, (i, slot))
            put(
                x,
                (i, slot),
                old + log_factor if p == self.first else centre + (old - centre) * factor,
            )
            self.settle(x, i)
        return log_factor * (0.0 if p == self.first else 1.0 * len(x))


@dataclass(frozen=True)
class LearnedPrior:
    name: ClassVar[str] = "learned"
    isotropic: ClassVar[bool] = False
    own_slots: ClassVar[tuple[float, ...]] = (FIRST_LOGIT, float(expit(FIRST_LOGIT)))

    sd: float

    def parameters(self, x: np.ndarray) -> tuple[Parameter, ...]:
        spreads = np.sqrt(np.mean(x**2, axis=0))
        return (
            Parameter("specificity_odds", float(np.exp(FIRST_LOGIT))),
            Parameter("specificity_spread", 1.0),
            Parameter("axis_sd", tuple(np.maximum(spreads, max(spreads.max(), 1) / 4)), power=1),
        )

    def kernel(self, unit: float, n_dims: int, first: int) -> LearnedKernel:
        return LearnedKernel(first, n_dims, self.sd / unit)

    def moves(self, n_dims: int, first: int) -> list[Move]:
        own = range(first, first + 2 + n_dims)
        return [rescale([(p, form) for p in own for form in (OF_PRIOR, CARRYING)], 3)]

    def from_slots(
        self, draws: Parameters, slots: np.ndarray, units: np.ndarray
    ) -> dict[str, np.ndarray]:
        return {
            "axis_sd": -np.sort(-draws["axis_sd"]),  # the axes can trade places
            "specificity": units * np.sqrt(expit(slots[:, 0], dtype=np.float64)),
        }

    def to_slots(self, draws: Parameters, objects: np.ndarray, units: np.ndarray) -> np.ndarray:
        squares = np.clip((draws["specificity"][:, objects] / units) ** 2, 1e-30, 1 - 1e-7)
        return np.stack([logit(squares), squares], axis=1)

    def apart(self, draws: Parameters, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return draws["specificity"][:, first] ** 2 + draws["specificity"][:, second] ** 2

    def describe(self, draws: Parameters, labels: tuple[str, ...]) -> dict[str, str]:
        means, spreads = draws["specificity"].mean(axis=0), draws["axis_sd"]
        most = int(means.argmax())
        return {
            "Axes": f"SDs {', '.join(map(figure, spreads.mean(axis=0)))}",
            "Objects": f"specificity, which the map does not show: median "
            f"{figure(np.median(means))}, at most {figure(means[most])} ({quoted([labels[most]])})",
        }

    def describe_prior(self) -> str:
        return ""

    def jags(self, n: int, n_dims: int) -> tuple[str, str, list[str]]:
        return (
            "dnorm(0, 1 / axis_sd[k]^2)",
            " + apart[first[p]] + apart[second[p]]",
            [
                f"for (k in 1:{n_dims}) {{",
                f"  axis_sd[k] ~ dt(0, 1 / {number(self.sd)}^2, 1) "
                f"T({number(THINNEST * self.sd)}, )",
                "}",
                f"level ~ dbeta({LEVEL_SHAPE}, 1)",
                "specificity_odds <- level / (1 - level)",
                f"specificity_spread ~ dlnorm(0, {number(SPREAD_PRECISION)})",
                f"for (i in 1:{n}) {{",
                "  score[i] ~ dnorm(0, 1)",
                "  apart[i] <- unit^2 * ilogit(logit(level) + specificity_spread * score[i])",
                "  specificity[i] <- sqrt(apart[i])",
                "}",
            ],
        )
