"""Judge a finished run: one verdict, and the figures behind it."""

from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from bmds.sampling.mixing import Mixing, mixing
from bmds.sampling.model import Model
from bmds.sampling.monitor import by_object, monitored, monitored_blocks
from bmds.sampling.settings import chain_lengths

if TYPE_CHECKING:
    import pandas as pd

MOST_R_HAT = 1.1  # for the very worst of hundreds or thousands of quantities
FEWEST_EFFECTIVE = 180  # for 95% of the distances, which leaves them good to 0.15 posterior SD
FEWEST_EFFECTIVE_WHEN_SHORT = 60  # under 400 draws cannot give that many, so ask for 45% of them


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Rank-normalised split R-hat, effective sample sizes and Monte Carlo errors.

    `mixing` has an entry for each of the monitored `pairs`, then for each free cell of a pinned
    map (`cells`), then for SSE and for tau. `table()` shows them with their names.
    """

    labels: tuple[str, ...]
    n_samples: int
    pairs: np.ndarray  # (count, 2) objects
    cells: np.ndarray  # (count, 2): object and axis
    mixing: Mixing

    @property
    def r_hat(self) -> float:
        """The worst of all quantities."""
        return float(self.mixing.r_hat.max())

    @property
    def ess_bulk(self) -> float:
        """What 95% of the distances reach."""
        return float(np.percentile(self.mixing.ess_bulk[:-2], 5))

    @property
    def ess_tail(self) -> float:
        """What 95% of the distances reach."""
        return float(np.percentile(self.mixing.ess_tail[:-2], 5))

    @property
    def error(self) -> float:
        """Twice the Monte Carlo error of the slowest 5% of distances, in posterior SDs."""
        return float(2 / np.sqrt(self.ess_bulk))

    @property
    def converged(self) -> bool:
        return self.r_hat <= self._most_r_hat and self.ess_bulk >= self._fewest_effective

    @property
    def unsettled(self) -> list[str]:
        """The objects whose distances mix too slowly, worst first."""
        if self.converged or np.isnan(self.r_hat):
            return []
        shortfall = np.maximum(
            (self.mixing.r_hat - 1) / (self._most_r_hat - 1),
            self._fewest_effective / self.mixing.ess_bulk,
        )
        blame = by_object(shortfall[:-2], self.pairs, self.cells, len(self.labels))
        worst = np.argsort(-blame, kind="stable")
        return [self.labels[i] for i in worst[: max(1, np.sum(blame > 1))]]

    @property
    def _fewest_effective(self) -> float:
        return min(FEWEST_EFFECTIVE, max(FEWEST_EFFECTIVE_WHEN_SHORT, 0.45 * self.n_samples))

    @property
    def _most_r_hat(self) -> float:
        return max(MOST_R_HAT, 1 + 20 / self.n_samples)  # independent draws can reach the latter

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        names = [f"{self.labels[i]} to {self.labels[j]}" for i, j in self.pairs]
        names += [f"{self.labels[i]} D{axis + 1}" for i, axis in self.cells]
        return pd.DataFrame(self.mixing._asdict(), index=[*names, "SSE", "tau"])

    def __repr__(self) -> str:
        return (
            f"Diagnostics(converged={self.converged}, r_hat={self.r_hat:.3f}, "
            f"ess_bulk={self.ess_bulk:.0f}, ess_tail={self.ess_tail:.0f}, error={self.error:.2f})"
        )


def by_chain(values: np.ndarray, chains: int) -> np.ndarray:
    """Split the last axis into (chains, draws), cutting chains to the shortest."""
    lengths = chain_lengths(values.shape[-1], chains)
    return np.take(values, np.cumsum(lengths)[:, None] - np.arange(lengths.min(), 0, -1), axis=-1)


def diagnose(
    model: Model, draws: np.ndarray, tau: np.ndarray, sse: np.ndarray, chains: int
) -> Diagnostics:
    pairs, cells = monitored(model)
    blocks = chain(monitored_blocks(draws.swapaxes(1, 2), pairs, cells), [np.stack([sse, tau])])
    parts = [mixing(by_chain(block, chains)) for block in blocks]
    whole = Mixing(*map(np.concatenate, zip(*parts, strict=True)))
    return Diagnostics(model.observations.labels, len(draws), pairs, cells, whole)
