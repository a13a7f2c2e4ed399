"""Shapes on the map as plain coordinates, for our plots and for other programs' graphics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bmds.errors import InputError, Term
from bmds.posterior.queries import axis_of, tails
from bmds.posterior.record import Posterior
from bmds.posterior.regions import Region, credible_regions
from bmds.posterior.variables import as_classes, as_variable

if TYPE_CHECKING:
    import pandas as pd

MARGIN = 0.02  # between a group's markers and its outline, as a share of the map's width
ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)


def plane_of(dims: Sequence[int] | None, n_dims: int) -> list[int]:
    """The columns of the dimensions across and up."""
    dims = (1, 2) if dims is None else dims
    if np.shape(dims) != (2,) or dims[0] == dims[1]:
        raise InputError(Term("dims"), f" must be two different dimensions, not {dims!r}.")
    return [axis_of(dim, n_dims) for dim in dims]


def regions_of(fit: Posterior, objects: np.ndarray, plane: list[int], level: float) -> list[Region]:
    """The objects' credible regions, cut at any bounds on their coordinates."""
    tails(level)
    regions = credible_regions(fit.draws[:, objects[:, None], plane], level)
    if fit.model.constrained:
        lower, upper = (side[objects[:, None], plane] for side in fit.model.bounds)
        for region, low, high in zip(regions, lower, upper, strict=True):
            region.rings[:] = [ring.clip(low, high) for ring in region.rings]
    return regions


def hull(points: np.ndarray, margin: float) -> np.ndarray:
    """A closed ring around the points: their convex hull, widened and so rounded."""
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    ring = points[np.argmax(points @ directions.T, axis=0)] + margin * directions
    return np.vstack([ring, ring[:1]])


def hulls(points: np.ndarray, groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [hull(points[members], MARGIN * np.ptp(points, axis=0).max()) for members in groups]


def region_table(fit: Posterior, level: float, dims: Sequence[int]) -> "pd.DataFrame":
    labels = fit.labels
    regions = regions_of(fit, np.arange(len(labels)), plane_of(dims, fit.model.n_dims), level)
    pieces = [
        (label, number, ring)
        for label, region in zip(labels, regions, strict=True)
        for number, ring in enumerate(region.rings, 1)
    ]
    owners, numbers, rings = zip(*pieces, strict=True)
    return _ring_table({"object": owners, "piece": numbers}, rings)


def outline_table(
    points: np.ndarray, labels: Sequence[str], groups: object, dims: Sequence[int]
) -> "pd.DataFrame":
    codes, classes = as_classes(as_variable(groups, labels, "groups"))
    members = [np.flatnonzero(codes == code) for code in range(len(classes))]
    rings = hulls(points[:, plane_of(dims, points.shape[1])], members)
    return _ring_table({"group": list(classes)}, rings)


def _ring_table(keys: dict[str, Sequence[object]], rings: Sequence[np.ndarray]) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(keys).iloc[np.repeat(np.arange(len(rings)), [len(r) for r in rings])]
    x, y = np.vstack([np.empty((0, 2)), *rings]).T
    return table.reset_index(drop=True).assign(x=x, y=y)
