"""Known groups, such as parties or habitats: their centres, spreads, gaps and median members.

Each figure is computed in every draw. Its interval is for these very members, and carries the
uncertainty of their positions.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bmds.analysis.finding import Finding
from bmds.errors import InputError, Term
from bmds.posterior.queries import (
    axis_of,
    blocks,
    dimension_names,
    estimates,
    indices,
    object_table,
    tails,
    thinned,
)
from bmds.posterior.record import Posterior
from bmds.posterior.variables import as_classes, as_variable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_GROUPS = 100
MOST_DRAWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Finding):
    """The result of `Fit.groups`. Each estimate has columns `_lower` and `_upper` beside it.

    `table`, by group: its `size`, its centre `D1`, `D2`, ..., and its `spread`, the root mean
    squared distance of members from the centre.
    `gaps`, by pair of groups: the `gap` between centres, and their `overlap`. That is twice the
    share of pairs, one from each, that are in the wrong order along the line between the centres:
    0 for separate groups, and near 1 for mixed ones.
    `medians`, by group and object: as from `Fit.median_member`, on dimension 1.
    """

    fit: Posterior
    membership: pd.Series
    level: float
    table: pd.DataFrame
    gaps: pd.DataFrame
    medians: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"groups": self.table, "gaps": self.gaps, "medians": self.medians}

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """The map, with an outline around each group. Options are those of `bmds.plot.map`."""
        from bmds.plot import map

        groups = self.membership.astype("category")
        defaults = {"groups": groups, "outlines": True, "regions": False, "level": self.level}
        return map(self.fit, ax, **defaults | options)

    def _brief(self) -> tuple[str, list[pd.DataFrame]]:
        likeliest = self.medians.groupby(level="group", sort=False).head(1)
        summary = (
            f"Groups: centres and spreads, gaps, and likeliest median members on D1. "
            f"Intervals are {100 * self.level:g}%."
        )
        return summary, [table for table in (self.table, self.gaps, likeliest) if len(table)]


def describe_groups(fit: Posterior, groups: object, level: float) -> Groups:
    tails(level)
    membership = as_variable(groups, fit.labels, "groups")
    codes, classes = as_classes(membership)
    if not 1 <= len(classes) <= MOST_GROUPS:
        raise InputError(
            Term("groups"),
            f" must name 1 to {MOST_GROUPS} groups, not {len(classes):,}. For a numeric variable, "
            "use ",
            Term("arrows"),
            ".",
        )
    members = [np.flatnonzero(codes == code) for code in range(len(classes))]
    clouds = [thinned(fit.draws, MOST_DRAWS)[:, rows] for rows in members]
    centres = np.stack([fit.draws[:, rows].mean(axis=1) for rows in members], axis=1)
    spreads = np.column_stack([np.sqrt(x.var(axis=1).sum(axis=1)) for x in clouds])
    columns = {"size": np.array([len(rows) for rows in members])}
    for axis, name in enumerate(dimension_names(fit.model.n_dims)):
        columns |= estimates(name, centres[:, :, axis], level)
    table = pd.DataFrame(columns | estimates("spread", spreads, level), classes)

    pairs = np.array(list(combinations(range(len(classes)), 2)), int).reshape(-1, 2)
    gaps, overlaps = np.empty((2, len(clouds[0]), len(pairs)))
    for at, (i, j) in enumerate(pairs):
        gaps[:, at], overlaps[:, at] = _gap_and_overlap(clouds[i], clouds[j])
    index = pd.MultiIndex.from_arrays([classes[end] for end in pairs.T], names=["first", "second"])
    between = estimates("gap", gaps, level) | estimates("overlap", overlaps, level)
    medians = pd.concat([_medians(fit, rows, 0) for rows in members], keys=classes, names=["group"])
    return Groups(fit, membership, float(level), table, pd.DataFrame(between, index), medians)


def _gap_and_overlap(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    line = second.mean(axis=1) - first.mean(axis=1)
    along = np.concatenate([x @ line[:, :, None] for x in (first, second)], axis=1)[:, :, 0]
    of_second = np.argsort(along, axis=1) >= first.shape[1]
    reversed_pairs = np.sum(np.cumsum(of_second, axis=1) * ~of_second, axis=1)
    overlap = 2 * reversed_pairs / (first.shape[1] * second.shape[1])
    return np.linalg.norm(line, axis=1), np.minimum(overlap, 1)


def median_member(fit: Posterior, dim: int, among: object) -> pd.DataFrame:
    axis = axis_of(dim, fit.model.n_dims)
    if among is None:
        return _medians(fit, np.arange(fit.draws.shape[1]), axis)
    if np.asarray(among).dtype == bool:
        rows = np.flatnonzero(as_variable(among, fit.labels, "among"))
    else:
        rows = np.unique(indices(fit, among)[0])
    if not len(rows):
        raise InputError(Term("among"), " holds no object.")
    return _medians(fit, rows, axis)


def _medians(fit: Posterior, rows: np.ndarray, axis: int) -> pd.DataFrame:
    """Likeliest first. Of an even number, the two in the middle count half each."""
    middle, counts = [(len(rows) - 1) // 2, len(rows) // 2], np.zeros(len(rows))
    for at in blocks(fit.n_samples, len(rows)):
        found = np.argpartition(fit.draws[at, rows, axis], middle, axis=1)[:, middle]
        counts += np.bincount(found.ravel(), minlength=len(rows))
    columns = {"position": fit.positions[rows, axis], "probability": counts / counts.sum()}
    labels = fit.labels
    table = object_table(columns, [labels[i] for i in rows])
    return table[counts > 0].sort_values("probability", ascending=False, kind="stable")
