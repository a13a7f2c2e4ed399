"""The result of a fit."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bmds import __version__
from bmds.data.checks import whole_number
from bmds.data.labels import find
from bmds.posterior import export, queries, report, residuals, turning
from bmds.posterior.diagnostics import Diagnostics
from bmds.posterior.distances import distance_moments
from bmds.posterior.fields import Fields
from bmds.posterior.modes import has_two_positions
from bmds.sampling.model import Model
from bmds.sampling.sampler import Run

if TYPE_CHECKING:
    import pandas as pd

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
class Fit(Fields):
    """A sample from the posterior. The R function's eight fields are attributes and keys."""

    FIELDS = R_FIELDS

    model: Model
    run: Run
    draws: np.ndarray  # (n_samples, n, n_dims), aligned, chain after chain
    tau_draws: np.ndarray
    sse_draws: np.ndarray  # for normal noise, with the truncation term
    diagnostics: Diagnostics
    version: str = __version__  # of the package that made the draws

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
        return [
            labels[i] for i in np.flatnonzero(has_two_positions(self.draws, self.model.constrained))
        ]

    @cached_property
    def residual_sd(self) -> float:
        """The root mean squared residual over pairs and draws, on sigma's scale."""
        return residuals.residual_sd(self.model, self.draws, self.sse_draws)

    @property
    def sigma_at_bound(self) -> bool:
        """Whether the residuals are smaller than `tau_max` lets sigma be."""
        return self.model.noise == "lognormal" and self.residual_sd <= self.model.tau_max**-0.5

    @cached_property
    def stress(self) -> float:
        """sqrt(sum w (delta - d)^2 / sum w delta^2), with d the distances between `positions`."""
        return residuals.stress(self.model.observations, self.positions)

    def summary(self, level: float = 0.95) -> "pd.DataFrame":
        """A row for each object: D1, D1_sd, D1_lower, D1_upper, and so on for each dimension."""
        return queries.position_table(self.draws, self.labels, level)

    def distances(self, i: Any, j: Any) -> np.ndarray:
        """Draws of the distance between two objects, given by label or 0-based index.

        With lists of objects the result is (n_samples, pairs).
        """
        first, second = self._indices(i, j)
        distances = queries.distance_draws(self.draws, first.ravel(), second.ravel())
        return distances.reshape(self.n_samples, *first.shape)

    def distance_summary(self, i: Any, j: Any, level: float = 0.95) -> "pd.DataFrame":
        """The mean, sd, lower and upper of `distances(i, j)`, with a row for each pair."""
        first, second = self._indices(i, j)
        labels = self.model.observations.labels
        return queries.distance_table(self.draws, labels, first.ravel(), second.ravel(), level)

    def probability_closer(self, a: Any, to: Any, than: Any) -> Any:
        """The probability that `a` is closer to one object than to another. Lists give an array."""
        a, to, than = self._indices(a, to, than)
        share = np.mean(self.distances(a, to) < self.distances(a, than), axis=0)
        return share if share.ndim else float(share)

    def ranks(self, dim: int = 1, level: float = 0.95) -> "pd.DataFrame":
        """The objects in order along D1, D2, ..., with median rank (1 is lowest) and interval."""
        return queries.rank_table(self.draws, self.labels, dim, level)

    def worst_fitting(self, count: int | None = 10) -> "pd.DataFrame":
        """The objects with the largest residuals, worst first. None gives them all."""
        count = None if count is None else whole_number("count", count, 1)
        return residuals.misfit_table(self.model, self.draws).iloc[:count]

    def oriented(self, right: Any = None, up: Any = None, *, rotate: bool = True) -> "Fit":
        """The same fit, turned so that a named object lies due right of the centre, or due up.

        With both, `up` only chooses which side is on top. `rotate=False` keeps the axes and
        only flips them, which leaves the objects on the right and upper sides.
        """
        right, up = (None if key is None else self._index(key) for key in (right, up))
        return self._moved(*turning.pointing(self.positions, right, up, rotate))

    def matched(self, target: Any) -> "Fit":
        """The same fit, shifted, rotated and reflected onto `target`, but never rescaled.

        `target` is an (n, n_dims) array, or a DataFrame, dict or Fit that places some of the
        objects by label.
        """
        return self._moved(*turning.matching(self.positions, self.labels, target))

    def _moved(self, turn: np.ndarray, shift: np.ndarray) -> "Fit":
        if self.model.constrained:
            raise ValueError("This fit cannot be turned: its pins and signs fix the frame.")
        draws = self.draws @ turn
        draws += shift
        return replace(self, draws=draws)

    def place(self, new_rows: Any, *args: Any, **options: Any) -> Any:
        """Place new objects on this map. `bmds.posterior.placing.place` has the options."""
        from bmds.posterior.placing import place

        return place(self, new_rows, *args, **options)

    def to_arviz(self) -> Any:
        """An InferenceData (ArviZ 0.x) or DataTree (1.x), with chains cut to the shortest."""
        return export.to_arviz(self)

    def save(self, path: export.FilePath) -> None:
        """Write one file for `bmds.load`. A file already there is replaced whole or not at all."""
        from bmds.posterior.saving import save

        save(self, path)

    def _indices(self, *groups: Any) -> tuple[np.ndarray, ...]:
        """Objects or lists of them, as arrays of one shape."""
        found = []
        for group in groups:
            keys = np.asarray(group, dtype=object)
            found.append(np.array([self._index(key) for key in keys.flat], int).reshape(keys.shape))
        try:
            return np.broadcast_arrays(*found)
        except ValueError:
            sizes = " and ".join(str(indices.size) for indices in found if indices.ndim)
            raise ValueError(f"Lists of objects must be equally long, not {sizes}.") from None

    def _index(self, key: Any) -> int:
        if isinstance(key, str) and key in self._index_by_label:
            return self._index_by_label[key]
        return find(self.model.observations.labels, key)

    @cached_property
    def _index_by_label(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.model.observations.labels)}

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_html_(self) -> str:
        return report.as_html(self)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cached tables, which can be far larger than the draws."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
