"""Shapes on the map as plain coordinates, for our plots and for other programs' graphics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bmds.errors import InputError, Term
from bmds.posterior.queries import axis_of, indices, tails
from bmds.posterior.record import Posterior
from bmds.posterior.regions import Region, credible_regions, signed_area
from bmds.posterior.variables import as_classes, as_variable

if TYPE_CHECKING:
    import pandas as pd

MOST_TRIED = 150  # objects whose regions are considered, spread over the map
TANGLED = 4.0  # other regions that the typical one meets, beyond which not all are drawn
MOST_SHOWN = 12  # of a tangle
MARGIN = 0.02  # between a group's markers and its outline, as a share of the map's width
ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)


def plane_of(dims: Sequence[int] | None, n_dims: int) -> list[int]:
    """The columns of the dimensions across and up."""
    dims = (1, 2) if dims is None else dims
    if np.shape(dims) != (2,) or dims[0] == dims[1]:
        raise InputError(Term("dims"), f" must be two different dimensions, not {dims!r}.")
    return [axis_of(dim, n_dims) for dim in dims]


class Shown(NamedTuple):
    objects: np.ndarray
    regions: list[Region]
    level: float

    @property
    def vertices(self) -> np.ndarray:
        return np.vstack([np.empty((0, 2)), *(r for region in self.regions for r in region.rings)])


def choose_regions(
    fit: Posterior, points: np.ndarray, plane: list[int], level: float | None, choice: object
) -> Shown:
    """The regions of all the objects at `points`, none, those listed, or as many as are legible."""
    if level is None or choice is False or choice is None:
        return Shown(np.empty(0, int), [], 0.0)
    automatic = isinstance(choice, str) and choice == "auto"
    if automatic:
        objects = np.sort(spread_out(points, MOST_TRIED))
    elif choice is True:
        objects = np.arange(len(points))
    else:
        objects = np.unique(indices(fit, choice)[0])
        objects = objects[objects < len(points)]
    regions = _regions_of(fit, objects, plane, level)
    if automatic:
        meets = _meetings(regions)
        if np.median(meets.sum(axis=1)) > TANGLED or len(objects) < len(points):
            apart = _typical_and_apart(regions, meets)
            objects, regions = objects[apart], [regions[at] for at in apart]
    return Shown(objects, regions, level)


def spread_out(points: np.ndarray, count: int) -> list[int]:
    """The objects at the edges, then again and again the one furthest from those chosen."""
    chosen = list(dict.fromkeys([*points.argmin(axis=0), *points.argmax(axis=0)]))
    nearest = np.linalg.norm(points[:, None] - points[chosen], axis=2).min(axis=1)
    nearest[chosen] = -1
    while len(chosen) < min(count, len(points)):
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, np.linalg.norm(points - points[chosen[-1]], axis=1))
        nearest[chosen[-1]] = -1
    return [int(i) for i in chosen]


def _meetings(regions: list[Region]) -> np.ndarray:
    """Whether each two regions overlap."""
    edges = [np.vstack(region.rings) for region in regions]
    corners = np.array([[edge.min(axis=0), edge.max(axis=0)] for edge in edges])
    near = np.all(corners[:, None, 0] < corners[:, 1], axis=2)
    meets = near & near.T & ~np.eye(len(regions), dtype=bool)
    rims = np.array([edge[np.linspace(0, len(edge) - 1, 36).astype(int)] for edge in edges])
    for row, region in zip(meets, regions, strict=True):
        row[row] = region.holds(rims[row].reshape(-1, 2)).reshape(-1, rims.shape[1]).any(axis=1)
    return meets | meets.T


def _typical_and_apart(regions: list[Region], meets: np.ndarray) -> list[int]:
    """Those nearest the median area come first: the smallest would fit best, and mislead."""
    sizes = np.log([abs(sum(map(signed_area, region.rings))) + 1e-300 for region in regions])
    apart: list[int] = []
    for at in np.argsort(np.abs(sizes - np.median(sizes)), kind="stable"):
        is_clear = len(apart) < MOST_SHOWN and not meets[at, apart].any()
        if is_clear and not any(_graze(regions[at], regions[other]) for other in apart):
            apart.append(at)
    return apart


def _graze(one: Region, other: Region) -> bool:
    """Whether they overlap at all, which the few points of `_meetings` can miss."""
    return any(a.holds(np.vstack(b.rings)).any() for a, b in [(one, other), (other, one)])


def _regions_of(
    fit: Posterior, objects: np.ndarray, plane: list[int], level: float
) -> list[Region]:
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


def region_table(
    fit: Posterior, points: np.ndarray, level: float, dims: Sequence[int], objects: object
) -> "pd.DataFrame":
    labels, plane = fit.labels, plane_of(dims, fit.model.n_dims)
    shown = choose_regions(fit, points[:, plane], plane, level, objects)
    pieces = [
        (labels[i], number, ring)
        for i, region in zip(shown.objects, shown.regions, strict=True)
        for number, ring in enumerate(region.rings, 1)
    ]
    owners, numbers, rings = zip(*pieces, strict=True) if pieces else ((), (), ())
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
