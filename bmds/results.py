"""`Fit`, the result that users hold: a thin face over the record and all that reads it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bmds.data.checks import whole_number
from bmds.data.labels import unique_labels
from bmds.errors import Spelling
from bmds.notebook import picture
from bmds.posterior import export, predicting, queries, report, residuals, saving, turning
from bmds.posterior.configuration import configuration
from bmds.posterior.fields import Fields
from bmds.posterior.outlines import outline_table, region_table
from bmds.posterior.record import Posterior
from bmds.posterior.shepard import Shepard, shepard_tables
from bmds.posterior.variables import as_variable

if TYPE_CHECKING:
    import pandas as pd

    from bmds.analysis.blocs import Blocs
    from bmds.analysis.groups import Groups
    from bmds.analysis.raters import Raters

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

    @cached_property
    def nonmetric_stress(self) -> float:
        """Kruskal's stress-1 of `configuration`."""
        return residuals.nonmetric_fit(self, self.configuration)[0]

    @cached_property
    def r_squared(self) -> float:
        """The share of the variance of its distances that follows the dissimilarities' order."""
        return residuals.nonmetric_fit(self, self.configuration)[1]

    def predict(self, i: object, j: object) -> np.ndarray | float:
        """The posterior predictive median of a pair's dissimilarity. Lists give an array."""
        return predicting.predict(self, i, j)

    def mistakes(self) -> "pd.DataFrame":
        """The pairs too far off for the noise: `observed`, `predicted`, and `score` in sigmas."""
        return residuals.mistake_table(self)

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

    @cached_property
    def configuration(self) -> np.ndarray:
        """The markers of a plot: one map (n, n_dims) whose distances match `distance_mean`."""
        return configuration(self)

    def regions(
        self, level: float = 0.95, dims: Sequence[int] = (1, 2), objects: object = True
    ) -> "pd.DataFrame":
        """Credible regions, as closed rings: object, piece, x, y. Fill them even-odd.

        `objects` is True for all, a list, or "auto" for those that `bmds.plot.map` would draw.
        """
        return region_table(self, self.configuration, level, dims, objects)

    def outlines(self, groups: object, dims: Sequence[int] = (1, 2)) -> "pd.DataFrame":
        """A closed ring around the markers of each group: group, x, y."""
        return outline_table(self.configuration, self.labels, groups, dims)

    def shepard(self, level: float = 0.95) -> Shepard:
        """The numbers of the Shepard diagram, as two tables: `.pairs` and `.curve`."""
        return shepard_tables(self, level)

    def blocs(self, seed: int | None = 42) -> "Blocs":
        """How many blocs there are, who belongs together, and how sure that is."""
        from bmds.analysis.blocs import find_blocs

        return find_blocs(self, seed)

    def groups(self, groups: object, level: float = 0.95) -> "Groups":
        """The centres, spreads, gaps and overlaps of known groups, such as parties.

        `groups` is a list in the objects' order, or a Series or dict by label.
        """
        from bmds.analysis.groups import describe_groups

        return describe_groups(self, groups, level)

    def median_member(self, dim: int = 1, among: object = None) -> "pd.DataFrame":
        """Who may be the median on a dimension, likeliest first: `position`, `probability`.

        `among` is a list of objects, or true or false for each. By default it is all of them.
        """
        from bmds.analysis.groups import median_member

        return median_member(self, dim, among)

    def arrows(
        self, covariates: object, level: float = 0.95, seed: int | None = 42
    ) -> "pd.DataFrame":
        """The direction in which each covariate rises, as from vegan's envfit.

        `covariates` is a DataFrame by label, a dict of columns, an array, or one column. The
        result has a row for each: the unit direction `D1`, `D2`, ...; `angle_error`, the degrees
        within which it holds at this level; `r2`, `r2_lower` and `r2_upper`; a permutation
        `p_value`; and `n`, the objects that have a value. `bmds.plot.map(arrows=)` draws it.
        """
        from bmds.analysis.arrows import fit_arrows

        return fit_arrows(self, covariates, level, seed)

    def raters(self, ratings: object = None, level: float = 0.95) -> "Raters":
        """How each rater stretches this map, as in INDSCAL.

        `ratings` is a list, dict or array of one matrix for each rater. A fit that was made from
        raters has its own.
        """
        from bmds.analysis.raters import describe_raters

        return describe_raters(self, ratings, level)

    def oriented(self, right: Any = None, up: Any = None, *, rotate: bool = True) -> "Fit":
        """The same fit, turned so that a named object lies due right of the centre, or due up.

        In place of an object, give a covariate, with a number for each object, and the axis will
        follow its arrow. With both, `up` only chooses which side is on top. `rotate=False` keeps
        the axes and only flips them, which leaves the objects on the right and upper sides.
        """
        return self._moved(*turning.pointing(self, right, up, rotate))

    def matched(self, target: Any) -> "Fit":
        """The same fit, shifted, rotated and reflected onto `target`, but never rescaled.

        `target` is an (n, n_dims) array, or a DataFrame, dict or Fit that places some of the
        objects by label.
        """
        return self._moved(
            *turning.matching(self.positions, self.model.observations.labels, target)
        )

    def renamed(self, names: object) -> "Fit":
        """The same fit with other labels: a list in the objects' order, or a dict by old label."""
        labels = unique_labels(as_variable(names, self.labels, "names"))
        model = replace(self.model, observations=replace(self.model.observations, labels=labels))
        monitor = replace(self.diagnostics.monitor, labels=labels)
        return replace(self, model=model, diagnostics=replace(self.diagnostics, monitor=monitor))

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
        """A DataTree, with chains cut to the shortest."""
        return export.to_arviz(self)

    def save(self, path: export.FilePath) -> None:
        """Write one file for `bmds.load`. A file already there is replaced whole or not at all."""
        saving.save(self, path)

    def report(self, spell: Spelling = str) -> str:
        """The printed report. `spell` writes the name of an option."""
        return report.as_text(self, self.configuration, spell)

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        page = report.as_html(self, self.configuration)
        return f"<div>{page}{picture(lambda plot, ax: plot.map(self, ax))}</div>"
