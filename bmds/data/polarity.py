"""Whether large values mean far or near, judged from the values themselves."""

import numpy as np

from bmds.blas import single_threaded_blas
from bmds.data.observations import Observations

_SAMPLE = 200  # objects examined, however many there are
_LEAST_OBJECTS = 7  # among fewer, chance can draw any pattern
_LEAST_SKEW = 0.15  # in a large table a trivial skew is significant too
# Noise can hide a small map, so the evidence must be strong. But a map's distances differ widely
# in size: against values that do not, in a table that is not tiny, less will do.
_STRONG_Z, _FAIR_Z = 3.75, 2.5
_NARROW_SPREAD, _FEW_OBJECTS = 0.3, 8


def looks_like_similarities(observations: Observations) -> bool:
    """Whether the leading eigenvalues of the centred table have the wrong sign for distances.

    Less each object's own level, minus a table of distances has a few large positive
    eigenvalues, the axes of the map, and many small negative ones. Similarities have the reverse.
    The sum of the cubed eigenvalues tells which, and it is a sum over triangles of objects, so it
    needs no complete table. The values must say so, and their ranks too, which no outlier sways.
    """
    values = _sample(observations)
    if len(values) < _LEAST_OBJECTS or not (values > 0).any():
        return False
    values /= np.nanmax(values)
    z, skew = np.array([_skew(values), _skew(_ranks(values))]).T
    if skew.max() > -_LEAST_SKEW:
        return False
    narrow = np.nanstd(values) < _NARROW_SPREAD * np.nanmean(values)
    least = _FAIR_Z if narrow and len(values) > _FEW_OBJECTS else _STRONG_Z
    return bool(z.max() < -_FAIR_Z and z.mean() < -least)


def looks_like_thermometers(table: np.ndarray) -> bool:
    """Whether a respondents-by-stimuli table is on a scale from 0 to 100, and uses its warm end.

    Geometry cannot tell here: mirror the respondents, and ratings fit nearly as well as distances.
    Whole numbers below 0 or above 200 may be codes for no answer.
    """
    cells = table[np.isfinite(table)]
    off_scale = (cells < 0) | (cells > 100)
    others = np.unique(cells[off_scale])
    are_codes = len(others) < 10 and ((others % 1 == 0) & ((others < 0) | (others > 200))).all()
    return bool(are_codes and cells[~off_scale].max(initial=0) >= 80)


@single_threaded_blas()
def _skew(values: np.ndarray) -> tuple[float, float]:
    """The sum of cubed eigenvalues: in SDs of pure noise, and over the cube of their norm."""
    observed = ~np.isnan(values)
    cells = np.where(observed, values, 0)
    # Least squares for cell[i, j] = level[i] + level[j]; the ridge serves two-sided tables.
    normal = observed + np.diag(observed.sum(axis=1) + 1e-9)
    level = np.linalg.solve(normal, cells.sum(axis=1))
    centred = np.where(observed, level[:, None] + level - cells, 0)
    squares = centred**2
    cubes = (centred @ centred * centred).sum()  # each triangle six times
    variance = 6 * (squares @ squares * squares).sum()
    if variance == 0 or squares.max() < 1e-12:  # no triangles, or nothing but rounding
        return 0.0, 0.0
    density = observed.sum() / (len(values) * (len(values) - 1))
    return cubes / np.sqrt(variance), cubes / (squares.sum() * density) ** 1.5


def _ranks(values: np.ndarray) -> np.ndarray:
    observed = ~np.isnan(values)
    _, which, counts = np.unique(values[observed], return_inverse=True, return_counts=True)
    ranks = values.copy()
    ranks[observed] = (counts.cumsum() - counts / 2)[which] / len(which)
    return ranks


def _sample(observations: Observations) -> np.ndarray:
    """The square table of a few objects, zeros included, with NaN for unobserved pairs."""
    chosen = _choose_objects(observations)
    place = np.full(observations.n_objects, -1)
    place[chosen] = np.arange(len(chosen))
    table = np.full((len(chosen), len(chosen)), np.nan)
    zeros = observations.dropped.get("zero", np.empty((0, 2), np.int32))
    rows, columns = place[zeros[(place[zeros[:, 0]] >= 0) & (place[zeros[:, 1]] >= 0)]].T
    table[rows, columns] = 0
    starts, ends = np.searchsorted(observations.first, np.array([chosen, chosen + 1], np.int32))
    for row, pairs in enumerate(map(slice, starts, ends, strict=True)):
        columns = place[observations.second[pairs]]
        table[row, columns[columns >= 0]] = observations.values[pairs][columns >= 0]
    return np.fmax(table, table.T)


def _choose_objects(observations: Observations) -> np.ndarray:
    """Objects from all over a full table; from a sparse one, neighbours, which form triangles."""
    n = observations.n_objects
    if n <= _SAMPLE or observations.n_pairs > n * n / 20:
        return np.linspace(0, n - 1, min(n, _SAMPLE)).round().astype(int)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    starts = np.searchsorted(observations.first, np.arange(n + 1, dtype=np.int32))
    graph = csr_array((observations.values, observations.second, starts), shape=(n, n))
    order = breadth_first_order(graph, np.diff(starts).argmax(), False, return_predecessors=False)
    return order[:_SAMPLE]
