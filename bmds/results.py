"""`Fit`, the result that users hold: a thin face over the record and all that reads it."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bmds.data.checks import whole_number
from bmds.posterior import export, queries, report, residuals, saving, turning
from bmds.posterior.fields import Fields
from bmds.posterior.record import Posterior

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


class Fit(Posterior, Fields):
    """A sample from the posterior. The R function's eight fields are attributes and keys."""

    FIELDS = R_FIELDS

    @cached_property
    def residual_sd(self) -> float:
        """The root mean squared residual over pairs and draws, on sigma's scale."""
        return residuals.residual_sd(self)

    @property
    def sigma_at_bound(self) -> bool:
        """Whether the residuals are smaller than `tau_max` lets sigma be."""
        return residuals.sigma_at_bound(self)

    @cached_property
    def stress(self) -> float:
        """sqrt(sum w (delta - d)^2 / sum w delta^2), with d the distances between `positions`."""
        return residuals.stress(self)

    def summary(self, level: float = 0.95) -> "pd.DataFrame":
        """A row for each object: D1, D1_sd, D1_lower, D1_upper, and so on for each dimension."""
        return queries.position_table(self.draws, self.labels, level)

    def distances(self, i: Any, j: Any) -> np.ndarray:
        """Draws of the distance between two objects, given by label or 0-based index.

        With lists of objects the result is (n_samples, pairs).
        """
        return queries.distances(self, i, j)

    def distance_summary(self, i: Any, j: Any, level: float = 0.95) -> "pd.DataFrame":
        """The mean, sd, lower and upper of `distances(i, j)`, with a row for each pair."""
        return queries.distance_table(self, i, j, level)

    def probability_closer(self, a: Any, to: Any, than: Any) -> Any:
        """The probability that `a` is closer to one object than to another. Lists give an array."""
        return queries.probability_closer(self, a, to, than)

    def ranks(self, dim: int = 1, level: float = 0.95) -> "pd.DataFrame":
        """The objects in order along D1, D2, ..., with median rank (1 is lowest) and interval."""
        return queries.rank_table(self, dim, level)

    def worst_fitting(self, count: int | None = 10) -> "pd.DataFrame":
        """The objects with the largest residuals, worst first. None gives them all."""
        count = None if count is None else whole_number("count", count, 1)
        return residuals.misfit_table(self).iloc[:count]

    def oriented(self, right: Any = None, up: Any = None, *, rotate: bool = True) -> "Fit":
        """The same fit, turned so that a named object lies due right of the centre, or due up.

        With both, `up` only chooses which side is on top. `rotate=False` keeps the axes and
        only flips them, which leaves the objects on the right and upper sides.
        """
        right, up = (None if key is None else self.index(key) for key in (right, up))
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
        saving.save(self, path)

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_html_(self) -> str:
        return report.as_html(self)
