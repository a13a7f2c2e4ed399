"""The quantities by which mixing is judged. None depends on how a draw is turned."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from bmds.kernels.arrays import blocks
from bmds.model.model import Model

ENOUGH = 300  # distances, or entries of one parameter
HUB_PARTNERS = 5  # times the median number
TEMPORARIES = 4  # that a block of values is copied into


def monitored_pairs(n: int) -> np.ndarray:
    """All pairs if they are few; else the links of random cycles through every object."""
    if n * (n - 1) // 2 <= ENOUGH:
        return np.column_stack(np.triu_indices(n, 1))
    rng = np.random.default_rng(n)
    cycles = np.array([rng.permutation(n) for _ in range(-(-ENOUGH // n))])
    links = np.stack([cycles, np.roll(cycles, 1, axis=1)], axis=-1).reshape(-1, 2)
    return np.unique(np.sort(links, axis=1), axis=0)


@dataclass(frozen=True, eq=False)
class Monitor:
    """Distances, then the free coordinates of a pinned map, then the parameters."""

    labels: tuple[str, ...]
    pairs: np.ndarray  # (count, 2) objects
    cells: np.ndarray  # (count, 2): object and axis

    @classmethod
    def of(cls, model: Model) -> "Monitor":
        """Hubs, such as an unfolding's stimuli, have far more pairs than most objects.

        Their places are so exact that only the distances among them would show their drift.
        """
        free, partners = np.less(*model.bounds), model.observations.count_partners()
        hubs = np.flatnonzero(partners > HUB_PARTNERS * np.median(partners))
        pairs = monitored_pairs(len(free))
        if len(hubs) > 1:
            pairs = np.unique(np.vstack([pairs, hubs[monitored_pairs(len(hubs))]]), axis=0)
        pairs = pairs[free[pairs].any(axis=(1, 2))]  # two pins' distance is a constant
        return cls(model.observations.labels, pairs, np.argwhere(free & model.constrained))

    def __len__(self) -> int:
        """Without the parameters."""
        return len(self.pairs) + len(self.cells)

    def select(self, chosen: np.ndarray) -> "Monitor":
        """By a mask of the distances and coordinates."""
        of_pairs, of_cells = np.split(chosen, [len(self.pairs)])
        return replace(self, pairs=self.pairs[of_pairs], cells=self.cells[of_cells])

    def values(self, x: np.ndarray, parameters: Mapping[str, np.ndarray]) -> Iterator[np.ndarray]:
        """(quantities, draws), some at a time. The maps `x` are (draws, n_dims, n)."""
        by_object = np.ascontiguousarray(x.T)
        for at in blocks(len(self.pairs), TEMPORARIES * len(x)):
            gaps = by_object[self.pairs[at, 0]] - by_object[self.pairs[at, 1]]
            yield np.sqrt(np.einsum("pks,pks->ps", gaps, gaps))
        for at in blocks(len(self.cells), TEMPORARIES * len(x)):
            yield by_object[self.cells[at, 0], self.cells[at, 1]]
        yield np.array(list(scalars(parameters).values()))

    def names(self) -> list[str]:
        """Of the distances and coordinates."""
        distances = [f"{self.labels[i]} to {self.labels[j]}" for i, j in self.pairs]
        return distances + [f"{self.labels[i]} D{axis + 1}" for i, axis in self.cells]

    def by_object(self, values: np.ndarray) -> np.ndarray:
        """The geometric mean of each object's quantities; 1 if it has none.

        It singles out the object that is slow in all its pairs, and not its partners.
        """
        objects, n = np.concatenate([self.pairs.ravel(), self.cells[:, 0]]), len(self.labels)
        repeats = np.repeat([2, 1], [len(self.pairs), len(self.cells)])
        logs = np.repeat(np.log(values[: len(repeats)]), repeats)
        return np.exp(np.bincount(objects, logs, n) / np.maximum(np.bincount(objects, None, n), 1))


def scalars(parameters: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each parameter's draws, with vectors entry by entry, as "slopes[0]"."""
    named = {}
    for name, draws in parameters.items():
        if draws.ndim == 1:
            named["SSE" if name == "sse" else name] = draws
        else:
            entries = range(0, draws.shape[1], -(-draws.shape[1] // ENOUGH))
            named |= {f"{name}[{at}]": draws[:, at] for at in entries}
    return named
