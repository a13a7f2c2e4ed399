"""Judge a run: one verdict, the figures behind it, and its limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import chdtri

from bmds.diagnostics.mixing import Mixing, by_chain, mixing
from bmds.diagnostics.monitor import Monitor, scalars

if TYPE_CHECKING:
    import pandas as pd

LEAST_ESS, MOST_COMMON_R_HAT, MOST_R_HAT = 400, 1.02, 1.05
EXCUSED = 0.05  # of the quantities, from the first two of those
EASIEST_R_HAT = 1.25  # one chain of four in a mode of its own gives about 1.5
FEWEST_SAMPLES = 100


class Limits(NamedTuple):
    ess_bulk: float
    ess_tail: float
    common_r_hat: float
    r_hat: float


def limits_for(n_samples: int, chains: int, n_quantities: int) -> Limits:
    """The stated limits, eased only where draws that have the least ESS would often miss them.

    Over m half chains, R-hat^2 - 1 is about (m / ESS) chi^2 / (m - 1) - m / n_samples.
    """
    if n_samples < FEWEST_SAMPLES:
        return Limits(np.inf, np.inf, MOST_COMMON_R_HAT, MOST_R_HAT)
    ess, halves = min(LEAST_ESS, 0.45 * n_samples - 20), 2 * chains
    spread = chdtri(halves - 1, [EXCUSED, 0.01 / n_quantities]) / (halves - 1)
    by_chance = np.sqrt(1 + halves * (spread / ess - 1 / min(n_samples, 1000)))
    usual = MOST_COMMON_R_HAT, MOST_R_HAT
    return Limits(ess, ess, *np.clip(by_chance, usual, EASIEST_R_HAT).tolist())


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Rank-normalised split R-hat, effective sample sizes and Monte Carlo errors.

    `mixing` has an entry for each quantity of the `monitor`, and then for each of `parameters`.
    `table()` shows them with their names.
    """

    monitor: Monitor
    parameters: tuple[str, ...]
    mixing: Mixing
    limits: Limits
    stuck: bool = False  # some replicas never forgot where they began, which R-hat can miss

    @property
    def r_hat(self) -> float:
        """The worst of all quantities."""
        return float(self.mixing.r_hat.max())

    @property
    def common_r_hat(self) -> float:
        """What 95% of the quantities stay within."""
        return float(np.quantile(self.mixing.r_hat, 1 - EXCUSED))

    @property
    def ess_bulk(self) -> float:
        """What 95% of the quantities reach."""
        return float(np.quantile(self.mixing.ess_bulk, EXCUSED))

    @property
    def ess_tail(self) -> float:
        """What 95% of the quantities reach."""
        return float(np.quantile(self.mixing.ess_tail, EXCUSED))

    @property
    def error(self) -> float:
        """Twice the Monte Carlo error of the slowest 5% of quantities, in posterior SDs."""
        return float(2 / np.sqrt(self.ess_bulk))

    @property
    def converged(self) -> bool:
        good = np.mean(self._shortfalls <= 1) >= 1 - EXCUSED
        return bool(good and self.r_hat <= self.limits.r_hat and not self.stuck)

    @property
    def unsettled(self) -> list[str]:
        """The objects whose distances mix too slowly, worst first."""
        if self.converged or not np.isfinite(self._shortfalls).all():
            return []
        blame = self.monitor.by_object(self._shortfalls)
        worst = np.argsort(-blame, kind="stable")
        return [self.monitor.labels[i] for i in worst[: max(1, np.sum(blame > 1))]]

    @property
    def _shortfalls(self) -> np.ndarray:
        """About how many times longer the run must be, for each quantity to be good."""
        mixing, limits = self.mixing, self.limits
        sizes = np.maximum(limits.ess_bulk / mixing.ess_bulk, limits.ess_tail / mixing.ess_tail)
        return np.maximum(sizes, (mixing.r_hat - 1) / (limits.common_r_hat - 1))

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.mixing._asdict(), index=[*self.monitor.names(), *self.parameters])

    def __repr__(self) -> str:
        return (
            f"Diagnostics(converged={self.converged}, r_hat={self.r_hat:.3f}, "
            f"ess_bulk={self.ess_bulk:.0f}, ess_tail={self.ess_tail:.0f}, error={self.error:.2f})"
        )


def diagnose(
    monitor: Monitor,
    x: np.ndarray,
    parameters: Mapping[str, np.ndarray],
    chains: int,
    stuck: bool = False,
) -> Diagnostics:
    """The maps `x` are (draws, n_dims, n), chain after chain."""
    parts = [mixing(by_chain(block, chains)) for block in monitor.values(x, parameters)]
    whole = Mixing(*(np.concatenate(part, dtype=np.float64) for part in zip(*parts, strict=True)))
    limits = limits_for(len(x), chains, len(whole.mean))
    return Diagnostics(monitor, tuple(scalars(parameters)), whole, limits, stuck)
