"""The result of a fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bmds.data.labels import find
from bmds.posterior.diagnostics import Diagnostics
from bmds.posterior.distances import distance_moments
from bmds.posterior.modes import has_two_positions
from bmds.sampling.model import Model
from bmds.sampling.sampler import Run

R_FIELDS = (
    "positions",
    "positions_sd",
    "distance_mean",
    "sigma",
    "tau",
    "draws",
    "n_samples",
    "engine",
)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A sample from the posterior. The R function's eight fields are attributes and keys."""

    model: Model
    run: Run
    draws: np.ndarray  # (n_samples, n, n_dims), aligned, chain after chain
    tau_draws: np.ndarray
    sse_draws: np.ndarray  # for normal noise, with the truncation term
    diagnostics: Diagnostics

    @cached_property
    def positions(self) -> np.ndarray:
        return self.draws.mean(axis=0)

    @cached_property
    def positions_sd(self) -> np.ndarray:
        """With divisor n_samples - 1."""
        if self.n_samples == 1:
            return np.full_like(self.positions, np.nan)
        return self.draws.std(axis=0, ddof=1)

    @property
    def distance_mean(self) -> np.ndarray:
        """The posterior mean of every distance, which is not the distance between `positions`."""
        return self._distance_moments[0]

    @property
    def distance_sd(self) -> np.ndarray:
        return self._distance_moments[1]

    @cached_property
    def _distance_moments(self) -> np.ndarray:
        return distance_moments(self.draws)

    @property
    def sigma(self) -> float:
        return float(np.mean(self.tau_draws**-0.5))

    @property
    def tau(self) -> float:
        return float(self.tau_draws.mean())

    @property
    def n_samples(self) -> int:
        return len(self.draws)

    @property
    def engine(self) -> str:
        return f"bmds {self.run.method} (Numba)"

    @property
    def labels(self) -> list[str]:
        return list(self.model.observations.labels)

    @property
    def chains(self) -> int:
        return self.run.chains

    @property
    def prior_sd(self) -> float:
        return self.model.prior_sd

    @property
    def dropped(self) -> dict[str, np.ndarray]:
        """The pairs left out, by cause, as rows of two 0-based indices."""
        return self.model.observations.dropped

    @property
    def converged(self) -> bool:
        return self.diagnostics.converged

    @cached_property
    def two_positions(self) -> list[str]:
        """The objects with two separate likely positions, whose mean lies between them."""
        labels = self.model.observations.labels
        return [labels[i] for i in np.flatnonzero(has_two_positions(self.draws))]

    def distances(self, i: Any, j: Any) -> np.ndarray:
        """Draws of the distance between two objects, given by label or 0-based index.

        With lists of objects the result is (n_samples, pairs).
        """
        first, second = np.broadcast_arrays(self._indices(i), self._indices(j))
        return np.linalg.norm(self.draws[:, first] - self.draws[:, second], axis=-1)

    def _indices(self, objects: Any) -> np.ndarray:
        labels = self.model.observations.labels
        keys = np.asarray(objects, dtype=object)
        return np.array([find(labels, key) for key in keys.flat], int).reshape(keys.shape)

    def keys(self) -> tuple[str, ...]:
        return R_FIELDS

    def __iter__(self) -> Iterator[str]:
        return iter(R_FIELDS)

    def __getitem__(self, name: str) -> Any:
        if name not in R_FIELDS:
            raise KeyError(f"{name!r} is not one of {', '.join(R_FIELDS)}")
        return getattr(self, name)
