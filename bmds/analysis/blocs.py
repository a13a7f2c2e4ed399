"""Blocs: how many there are, who belongs together, and how sure that is.

The mixture in `mixture.py` is sampled on one draw of the map after another. The partitions thus
carry the map's uncertainty, while the map owes nothing to them (a cut posterior; Oh and Raftery
2007 fit both at once).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from bmds.analysis.finding import Finding
from bmds.analysis.mixture import sample_partitions
from bmds.data.checks import whole_number
from bmds.data.memory import require_memory
from bmds.posterior.queries import object_table
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAPS = 400  # each gives one partition
SWEEPS = 5  # on each map
WARM_UP = 40  # maps whose partitions are discarded
CANDIDATES = 30  # partitions tried for the best
OUTERMOST = 0.1  # the share of objects that have no say in the map's centre and size
FURTHEST = 1e3  # map sizes; objects beyond are brought in to here, against rounding error
MOST_WRITTEN = 2000  # objects for which `tables` includes `together`


@dataclass(frozen=True, eq=False, repr=False)
class Blocs(Finding):
    """The result of `Fit.blocs`."""

    fit: Posterior
    partitions: np.ndarray  # (count, n): draws of each object's bloc, numbered anew in each

    @cached_property
    def count_probabilities(self) -> pd.Series:
        """The probability of each number of blocs."""
        shares = np.bincount(self.partitions.max(axis=1)) / len(self.partitions)
        counts = pd.RangeIndex(1, len(shares) + 1, name="blocs")
        return pd.Series(shares, counts, name="probability")

    @property
    def count(self) -> int:
        """The likeliest number of blocs."""
        return int(self.count_probabilities.idxmax())

    @property
    def best(self) -> pd.Series:
        """Each object's bloc in the best single partition, numbered from the largest."""
        return self.table["bloc"]

    @cached_property
    def table(self) -> pd.DataFrame:
        """By object: its `bloc`, and the `probability` of being with another member of it.

        For a bloc of one, it is the probability of being alone.
        """
        best = _best_partition(self.partitions, self.count)
        affinities = _affinities(self.partitions, best)
        columns = {"bloc": best + 1, "probability": affinities[np.arange(len(best)), best]}
        return object_table(columns, self.fit.labels)

    @cached_property
    def together(self) -> pd.DataFrame:
        """The probability that each two objects share a bloc."""
        count, n = self.partitions.shape
        require_memory(16 * n * n, f"a table of {n:,} by {n:,} objects")
        shared = np.zeros((n, n))
        for bloc in range(self.partitions.max() + 1):
            members = (self.partitions == bloc).astype(np.float32)
            shared += members.T @ members
        shared /= count
        return pd.DataFrame(shared, self.table.index, self.fit.labels, copy=False)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"blocs": self.table, "bloc_counts": self.count_probabilities.to_frame()}
        return tables | ({"together": self.together} if len(self.table) <= MOST_WRITTEN else {})

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """The map, with an outline around each bloc. Options are those of `bmds.plot.map`."""
        from bmds.plot import map

        names = [f"Bloc {bloc}" for bloc in range(1, self.best.max() + 1)]
        groups = pd.Categorical.from_codes(self.best - 1, names)
        return map(self.fit, ax, **{"groups": groups, "outlines": True, "regions": False} | options)

    def _brief(self) -> tuple[str, list[pd.DataFrame]]:
        likely = self.count_probabilities.loc[lambda shares: shares >= 0.01]
        odds = ", ".join(f"{count} ({share:.0%})" for count, share in likely.items())
        surest = self.table.sort_values("probability", ascending=False, kind="stable")
        members = surest.reset_index().groupby("bloc")
        table = members.agg(
            size=("object", "size"),
            probability=("probability", "mean"),
            surest=("object", "first"),
            least_sure=("object", "last"),
        )
        return f"Number of blocs: {odds}.", [table]


def find_blocs(fit: Posterior, seed: int | None) -> Blocs:
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
    chosen = np.arange(-WARM_UP, MAPS) * fit.n_samples // MAPS
    maps = fit.draws[chosen]
    for x in maps:
        _standardise(x)
    start = np.zeros(maps.shape[1], int)
    return Blocs(fit, sample_partitions(maps, SWEEPS, start, rng)[WARM_UP:])


def _standardise(x: np.ndarray) -> None:
    """Centre one map and give its coordinates unit variance on average, far objects aside."""
    n, n_dims = x.shape
    inner = max(2, n - math.ceil(OUTERMOST * n))
    core = np.argpartition(np.linalg.norm(x - x.mean(axis=0), axis=1), inner - 1)[:inner]
    x -= x[core].mean(axis=0)
    x /= np.sqrt(np.sum(x[core] ** 2) / (inner * n_dims)) or 1.0
    x /= np.maximum(1, np.linalg.norm(x, axis=1, keepdims=True) / FURTHEST)


def _overlaps(partitions: np.ndarray, blocs: np.ndarray) -> np.ndarray:
    """The members that each bloc of each partition shares with each of `blocs`."""
    shape = len(partitions), int(partitions.max()) + 1, int(blocs.max()) + 1
    cells = (np.arange(shape[0])[:, None] * shape[1] + partitions) * shape[2] + blocs
    return np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)


def _best_partition(partitions: np.ndarray, count: int) -> np.ndarray:
    """The draw of `count` blocs with least expected variation of information, tidied.

    The loss is Wade and Ghahramani's (2018). In any one draw some doubtful objects sit in their
    less likely bloc, so each then joins the bloc that it is with most.
    """

    def loss(candidate: np.ndarray) -> float:
        shared, sizes = _overlaps(partitions, candidate), np.bincount(candidate)
        return xlogy(sizes, sizes).sum() - 2 * xlogy(shared, shared).sum() / len(partitions)

    candidates = partitions[partitions.max(axis=1) == count - 1]
    best = min(candidates[:: -(-len(candidates) // CANDIDATES)], key=loss)
    affinities = _affinities(partitions, best)
    tidied = np.where(np.bincount(best)[best] == 1, best, affinities.argmax(axis=1))
    if len(np.unique(tidied)) == count:
        best = tidied
    _, firsts, sizes = np.unique(best, return_index=True, return_counts=True)
    return np.argsort(np.lexsort([firsts, -sizes]))[best]


def _affinities(partitions: np.ndarray, blocs: np.ndarray) -> np.ndarray:
    """(n, blocs): how often each object is with another member of each bloc, on average."""
    own = np.eye(blocs.max() + 1)[blocs]
    met, alone = np.zeros_like(own), np.zeros(len(blocs))
    for partition, shared in zip(partitions, _overlaps(partitions, blocs), strict=True):
        met += shared[partition]
        alone += (shared.sum(axis=1) == 1)[partition]
    others = own.sum(axis=0) - own
    with_others = (met / len(partitions) - own) / np.maximum(others, 1)
    return np.where(others > 0, with_others, alone[:, None] / len(partitions))
