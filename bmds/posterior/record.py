"""A sample from the posterior, as a plain record. Queries, reports, files and plots take one."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bmds.data.labels import find
from bmds.diagnostics.verdict import Diagnostics
from bmds.model.model import Model
from bmds.posterior.distances import distance_moments
from bmds.posterior.modes import has_two_positions
from bmds.sampling.sampler import Run
from bmds.version import __version__


class Coverage(NamedTuple):
    """How the draws were widened beyond the posterior; see widening.py."""

    design_effect: float  # on an object's variance given the others
    noun: str = ""  # what was resampled, such as "votes"
    columns: int = 0  # how many of them there were


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """The draws, with the model and the run that gave them."""

    model: Model
    run: Run
    draws: np.ndarray  # (n_samples, n, n_dims), aligned, chain after chain
    parameters: dict[str, np.ndarray]  # all other draws by name, each with the draw axis first
    diagnostics: Diagnostics
    coverage: Coverage | None = None  # None for the plain posterior
    version: str = __version__  # of the package that made the draws
    # Evenly spaced maps as they were before widening, for predictions. Their frame means nothing.
    unwidened: np.ndarray | None = None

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
    def tau_draws(self) -> np.ndarray:
        return self.parameters["tau"]

    @property
    def sse_draws(self) -> np.ndarray:
        """For normal noise, with the truncation term."""
        return self.parameters["sse"]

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
        return self.model.prior.sd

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
        return [
            labels[i] for i in np.flatnonzero(has_two_positions(self.draws, self.model.constrained))
        ]

    def index(self, key: object) -> int:
        """The row of an object, given by label or 0-based index."""
        if isinstance(key, str) and key in self._index_by_label:
            return self._index_by_label[key]
        return find(self.model.observations.labels, key)

    @cached_property
    def _index_by_label(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.model.observations.labels)}

    def __getstate__(self) -> dict[str, object]:
        """Leave out the cached tables, which can be far larger than the draws."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
