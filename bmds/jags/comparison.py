"""Compare two samples of one posterior in units of their Monte Carlo errors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtri

from bmds.diagnostics.mixing import by_chain, ess, mixing, split
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import LEAST_ESS, MOST_R_HAT
from bmds.model.model import Model

if TYPE_CHECKING:
    import pandas as pd


class Moments(NamedTuple):
    """Each quantity's posterior mean and SD, with their Monte Carlo errors and effective draws."""

    mean: np.ndarray
    mean_error: np.ndarray
    mean_ess: np.ndarray
    sd: np.ndarray
    sd_error: np.ndarray
    sd_ess: np.ndarray
    r_hat: np.ndarray

    @property
    def converged(self) -> bool:
        return bool(self.r_hat.max() <= MOST_R_HAT and self.mean_ess.min() >= LEAST_ESS / 2)


def moments(values: np.ndarray) -> Moments:
    """From draws shaped (quantities, chains, draws)."""
    mixed = mixing(values)
    squares = (values - mixed.mean[:, None, None]) ** 2
    sd_ess = ess(split(squares))
    sd_error = squares.std(axis=(1, 2)) / np.sqrt(sd_ess) / (2 * mixed.sd)  # the delta method
    mean_ess = (mixed.sd / mixed.mcse) ** 2
    return Moments(mixed.mean, mixed.mcse, mean_ess, mixed.sd, sd_error, sd_ess, mixed.r_hat)


def summarise(model: Model, draws: np.ndarray, tau_draws: np.ndarray, chains: int) -> Moments:
    """The moments of the quantities that `quantity_names` lists."""
    blocks = Monitor.of(model).values(draws.swapaxes(1, 2), {"tau": tau_draws})
    parts = [moments(by_chain(block, chains)) for block in blocks]
    return Moments(*map(np.concatenate, zip(*parts, strict=True)))


def quantity_names(model: Model) -> list[str]:
    """Distances (some 300 past 25 objects), then a pinned map's free coordinates, then tau."""
    return [*Monitor.of(model).names(), "tau"]


def z_limit(n_comparisons: int, false_alarm_rate: float) -> float:
    """Bonferroni's two-sided limit, which holds however the comparisons are correlated."""
    return float(-ndtri(false_alarm_rate / (2 * n_comparisons)))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Our moments less JAGS's, over their combined Monte Carlo error."""

    names: list[str]
    ours: Moments
    jags: Moments

    @property
    def mean_z(self) -> np.ndarray:
        return _z(*((side.mean, side.mean_error, side.mean_ess) for side in (self.ours, self.jags)))

    @property
    def sd_z(self) -> np.ndarray:
        return _z(*((side.sd, side.sd_error, side.sd_ess) for side in (self.ours, self.jags)))

    @property
    def n_comparisons(self) -> int:
        return 2 * len(self.names)

    @property
    def worst_z(self) -> float:
        return float(np.abs([self.mean_z, self.sd_z]).max())

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        means = {"mean": self.ours.mean, "jags_mean": self.jags.mean, "mean_z": self.mean_z}
        sds = {"sd": self.ours.sd, "jags_sd": self.jags.sd, "sd_z": self.sd_z}
        return pd.DataFrame(means | sds, index=self.names)


def _z(ours: tuple[np.ndarray, ...], theirs: tuple[np.ndarray, ...]) -> np.ndarray:
    """Each side is (estimate, error, effective draws).

    If both sample one posterior, a single draw has the same spread in both. The larger estimate
    of it is used, since a run that has missed a rare mode understates its own error.
    """
    (our_value, our_error, our_ess), (their_value, their_error, their_ess) = ours, theirs
    variance = np.maximum(our_error**2 * our_ess, their_error**2 * their_ess)
    return (our_value - their_value) / np.sqrt(variance * (1 / our_ess + 1 / their_ess))
