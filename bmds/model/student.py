"""Heavy-tailed noise on a learned, monotone scale. For a pair of weight w, fitted distance d:

    g(log delta) ~ log d + b sigma sqrt(c / (4 w)) t_4,   times the Jacobian g'

The transformation g (Ramsay 1982) is continuous, and has the slope b_k on each of four pieces,
about the quarters of the data. Beyond the data and across wide gaps in them, where nothing could
test another slope, it has the slope 1. b is the slopes' geometric mean, which keeps sigma on the
scale of log delta, and c makes sigma the SD of errors that are in fact normal.

    log b_k ~ Normal(0, 0.5^2),   (b sigma / 0.75)^4 ~ Gamma(1 / 4, 1),   sigma >= 0.001

but for the first slope, where it is 2 b_1 - 1 that has this prior. A constant added to every
specificity can be undone by flatter slopes, and the floor of 1/2 ends that ridge. The prior
on b sigma is flat and then falls steeply, or clusters could be blown up and called noise.

A censored value gives the probability of its interval in place of a density.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import stdtr, stdtrit

from bmds.data.observations import Observations
from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU
from bmds.model.model import sorted_sample
from bmds.model.parts import Interval, JagsNoise, Parameter, Parameters, figure, number, precisions
from bmds.model.student_kernel import (
    PIECES,
    SLOPE_SD,
    SPREAD_SCALE,
    SQUARED_SCALE,
    TAU_MAX,
    StudentKernel,
)
from bmds.moves.hamiltonian import hamiltonian
from bmds.moves.move import Move
from bmds.moves.rescale import OF_NOISE, rescale

OPEN = 2.0**32  # an interval with one end reaches this many times farther, or nearer
SAME = 1e-9  # values this close, relatively, are tied
COARSE = 0.05  # a step of the scale that is less of a value than this is negligible
NEGLIGIBLE = 0.01  # of the median dissimilarity
WIDE_GAP = 1.0  # between neighbouring log values

LEAST_SLOPES = (0.5, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Student:
    name: ClassVar[str] = "student"
    takes_zeros: ClassVar[bool] = True
    takes_bounds: ClassVar[bool] = True
    sets_scale: ClassVar[bool] = False
    least_squares: ClassVar[bool] = False
    repels: ClassVar[bool] = False  # specificities keep fitted distances off the pole

    unit: float  # the median dissimilarity, which g leaves as it is
    pieces: tuple[tuple[float, float], ...]  # their ends, in log(delta / unit)
    floor: float  # a smaller value, such as zero, is only known to be at most this
    ceiling: float | None = None  # pairs tied at the top of the scale are at least this far
    step: float = 0.0  # between the points of a coarse scale

    @classmethod
    def suited_to(cls, observations: Observations) -> "Student":
        values = sorted_sample(observations.values)
        gaps = np.diff(values)
        gaps = gaps[gaps > SAME * values[1:]]
        step = float(gaps.min()) if 0 < len(gaps) < len(values) / 2 else 0.0
        least = float(observations.values.min(where=observations.values > 0, initial=np.inf))
        at_top = values >= values[-1] * (1 - SAME)
        # Two or three pairs may tie by chance or by symmetry.
        ceiling = float(values[-1]) if 3 < at_top.sum() < len(values) else None
        inner = values[(values > 0) & ~(at_top & bool(ceiling))]
        inner = inner if len(inner) else values[-1:]
        centre, floor = float(np.median(inner)), max(least - step / 2, least / 2)
        tiny = inner < NEGLIGIBLE * centre
        if 0 < tiny.mean() * observations.n_pairs < 0.75 * observations.n_objects:
            inner, floor = inner[~tiny], NEGLIGIBLE * centre  # near-duplicates, but not clusters
        return cls(centre, _pieces(np.log(inner / centre)), floor, ceiling, step)

    def parameters(self, sigma: float) -> tuple[Parameter, ...]:
        slopes = Parameter("slopes", tuple(1 - np.array(LEAST_SLOPES)), floor=LEAST_SLOPES)
        return Parameter("tau", min(sigma**-2, TAU_MAX)), slopes

    def interval(self, values: np.ndarray, censored: np.ndarray | None = None) -> Interval:
        half = np.where(self.step > COARSE * values, self.step / 2, 0)
        low, high = np.maximum(values - half, values / 2), values + half
        low, high = np.where(
            values >= self.floor, [low, high], np.c_[[self.floor / OPEN, self.floor]]
        )
        if self.ceiling:
            high = np.where(np.abs(values / self.ceiling - 1) <= SAME, high * OPEN, high)
        if censored is not None:
            stated = np.where(values > 0, values, self.floor)
            low = np.select([censored < 0, censored > 0], [stated / OPEN, stated], low)
            high = np.select([censored < 0, censored > 0], [stated, stated * OPEN], high)
        return low, high

    def encode(self, values: np.ndarray) -> np.ndarray:
        return 2 * np.log2(values / self.unit)

    def kernel(self, exact: Iterable[np.ndarray]) -> StudentKernel:
        ends, powers = 2 / math.log(2) * np.array(self.pieces), np.zeros((1 + PIECES, LANES))
        for block in exact:
            powers[TAU] += len(block) / 2
            for power, (low, high) in zip(powers[1:], ends, strict=True):
                power += np.sum((low <= block) & (block < high), axis=0) - len(block) / PIECES
        ends = ends.astype(np.float32)
        return StudentKernel(
            tuple(ends.ravel()), tuple(np.clip(0, *ends.T).tolist()), LEAST_SLOPES, powers
        )

    def moves(self, n_pairs: int, x: np.ndarray, slots: list[int]) -> list[Move]:
        return [hamiltonian(x, slots, PIECES), rescale([(TAU, OF_NOISE)], 3)]

    def transform(self, values: np.ndarray, draws: Parameters) -> np.ndarray:
        """The log fitted distance at which each value is the median."""
        logs, (low, high) = np.log(values / self.unit), np.array(self.pieces).T
        bends = np.clip(logs[:, None], low, high) - np.clip(0, low, high)
        return self._origin(draws) + logs + (draws["slopes"] - 1) @ bends.T

    def _origin(self, draws: Parameters) -> np.ndarray:
        return np.log(self.unit * draws["scale"][:, None])

    def _untransform(self, log_fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        knots = self.transform(self.unit * np.exp(np.ravel(self.pieces)), draws)[:, :, None]
        logs = log_fitted - self._origin(draws)
        for k, slope in enumerate(draws["slopes"].T):
            ends = knots[:, 2 * k], knots[:, 2 * k + 1]
            bend = np.clip(log_fitted, *ends) - np.clip(self._origin(draws), *ends)
            logs = logs + (1 / slope[:, None] - 1) * bend
        return self.unit * np.exp(logs)

    def residuals(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        """For a censored value, from the nearest point of its interval."""
        ends = self.interval(pairs.values, pairs.censored)
        low, high = (self.transform(end, draws) - np.log(fitted) for end in ends)
        return np.clip(0, low, high) / _mean_slope(draws)

    def quantile(self, p: float | np.ndarray, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        scale = _mean_slope(draws) * np.sqrt(SQUARED_SCALE / 4 / draws["tau"][:, None])
        values = self._untransform(np.log(fitted) + scale * stdtrit(4, p), draws)
        return np.minimum(values, self.ceiling or np.inf)

    def log_density(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        scale = _mean_slope(draws) * np.sqrt(SQUARED_SCALE / 4 / precisions(pairs, draws))
        ends = self.interval(pairs.values, pairs.censored)
        low, high = ((self.transform(end, draws) - np.log(fitted)) / scale for end in ends)
        logs, (starts, stops) = np.log(ends[0] / self.unit)[:, None], np.array(self.pieces).T
        log_slope = np.log(draws["slopes"]) @ ((starts <= logs) & (logs < stops)).T
        result = np.log(0.375 / scale / ends[0]) + log_slope - 2.5 * np.log1p(low**2 / 4)
        at = ends[0] < ends[1]
        side = np.where(low[:, at] > 0, -1, 1)  # the upper tail is exact only by symmetry
        result[:, at] = np.log(np.abs(stdtr(4, side * high[:, at]) - stdtr(4, side * low[:, at])))
        return result

    def stiffness(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        low, high = self.interval(pairs.values, pairs.censored)
        return (
            precisions(pairs, draws) / (_mean_slope(draws) * fitted) ** 2 * (high < OPEN / 2 * low)
        )

    def rare_score(self, p: float) -> float:
        return float(-stdtrit(4, p)) * math.sqrt(SQUARED_SCALE / 4)

    def at_bound(self, residual_sd: float) -> bool:
        return False

    def describe(self, draws: Parameters) -> dict[str, str]:
        low, high = np.quantile(draws["slopes"], [0.005, 0.995], axis=0)
        slopes = ", ".join(f"{slope:.2f}" for slope in np.median(draws["slopes"], axis=0))
        shape = "which is not linear" if np.any((low > 1) | (high < 1)) else "which may be linear"
        return {
            "Sigma": f"{figure(np.mean(draws['tau'] ** -0.5))} (log scale, with heavy tails)",
            "Scale": f"log distance rises by {slopes} per unit of log dissimilarity, from the "
            f"smallest quarter to the largest, {shape}",
        }

    def describe_prior(self) -> str:
        return ""

    def jags(self, pairs: Observations) -> JagsNoise:
        """By the ones trick: each pair is a success, with a chance in proportion to its density."""
        delta, top = self.interval(pairs.values, pairs.censored)
        t = f"0, sharpness{'' if pairs.weights is None else ' * weight[p]'}, 4"
        each = []
        for end, value in [("low", "log(delta[p] / unit)"), ("high", "log(top[p] / unit)")]:
            bend = f"min(max({value}, start[k]), stop[k]) - min(max(0, start[k]), stop[k])"
            each += [
                f"for (k in 1:{PIECES}) {{ {end}_bends[p, k] <- {bend} }}",
                f"{end}[p] <- {value} + inprod(slopes - 1, {end}_bends[p, ]) - log(d[p] / unit)",
            ]
        lines = [
            f"for (k in 1:{PIECES}) {{",
            f"  rise[k] ~ dlnorm(0, 1 / {number(SLOPE_SD)}^2)",
            "  slopes[k] <- least[k] + (1 - least[k]) * rise[k]",
            "}",
            f"sigma ~ dgen.gamma(0.25, prod(slopes)^0.25 / {SPREAD_SCALE}, 4) "
            f"T({number(TAU_MAX**-0.5)}, )",
            "tau <- 1 / sigma^2",
            f"sharpness <- 4 / {SQUARED_SCALE} * tau / prod(slopes)^(2 / {PIECES})",
        ]
        start, stop = np.array(self.pieces).T
        data = {"delta": delta, "top": top, "unit": np.array(self.unit), "start": start}
        data |= {"stop": stop, "least": np.array(LEAST_SLOPES), "ones": np.ones(len(delta))}
        if (delta == top).any():
            data["exact"] = 1 + np.flatnonzero(delta == top)
            lines += [
                "for (p in exact) {",
                "  piece[p, 1:length(start)] <- "
                "(start <= log(delta[p] / unit)) * (log(delta[p] / unit) < stop)",
                f"  ones[p] ~ dbern(dt(low[p], {t}) * (1 + inprod(slopes - 1, piece[p, ])) / 1e9)",
                "}",
            ]
        if (delta < top).any():
            data["censored"] = 1 + np.flatnonzero(delta < top)
            lines += [
                "for (p in censored) {  # it lies between delta[p] and top[p]",
                f"  ones[p] ~ dbern(pt(high[p], {t}) - pt(low[p], {t}))",
                "}",
            ]
        return each, lines, data


def _mean_slope(draws: Parameters) -> np.ndarray:
    return np.exp(np.log(draws["slopes"]).mean(axis=1, keepdims=True))


def _pieces(logs: np.ndarray) -> tuple[tuple[float, float], ...]:
    """The quarters of sorted values, each cut back to the run without wide gaps at its middle."""
    is_new = np.diff(logs, prepend=-np.inf) > SAME
    distinct, below = logs[is_new], np.append(np.flatnonzero(is_new), len(logs))
    # Ties are spread over the space between them, so that no knot falls on a heap of them.
    edges = np.concatenate(
        [distinct[:1] - 0.01, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + 0.01]
    )
    knots = np.interp(np.linspace(0, len(logs), PIECES + 1), below, edges)
    breaks = np.flatnonzero(np.diff(distinct) > WIDE_GAP)
    starts, stops = (
        distinct[np.append(0, breaks + 1)] - 0.01,
        distinct[np.append(breaks, -1)] + 0.01,
    )
    middles = logs[((np.arange(PIECES) + 0.5) / PIECES * len(logs)).astype(int)]
    run = np.searchsorted(stops, middles)
    low, high = (
        np.clip(ends, starts[run], stops[run]).tolist() for ends in (knots[:-1], knots[1:])
    )
    return tuple(zip(low, high, strict=True))
