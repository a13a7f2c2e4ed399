"""Each object's haunts: the objects beside which it could plausibly stand."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from bmds.kernels.state import LOGNORMAL, Target

N_HAUNTS, N_NEAREST = 20, 10
MOST_SCORED = 1000  # objects; scoring every site for every object takes cubic time


def find_haunts(target: Target, maps: list[np.ndarray]) -> np.ndarray:
    """An (n, k) table of objects, from maps of shape (n, n_dims)."""
    n = len(target.lower)
    if n > MOST_SCORED or target.partners.size:
        side_by_side = np.hstack(maps)  # its distances are root mean squares over the maps
        near = KDTree(side_by_side).query(side_by_side, min(N_NEAREST + 1, n))[1]
        itself = near == np.arange(n)[:, None]
        itself[~itself.any(axis=1), -1] = True  # crowded out by objects at the same place
        return near[~itself].reshape(n, -1).astype(np.int64)
    misfits = np.min([_site_misfits(target, x) for x in maps], axis=0)
    np.fill_diagonal(misfits, np.inf)
    return np.argsort(misfits, axis=1)[:, : min(N_HAUNTS, n - 1)].astype(np.int64, order="C")


def _site_misfits(target: Target, x: np.ndarray) -> np.ndarray:
    """The misfit of object i's row if it stood beside object j, above its best such misfit.

    Second-best sites are often far away, on the other side of a cluster, where no local move
    would find them. This only guides proposals, so it may be rough.
    """
    n = len(x)
    observed = target.observed.reshape(n, -1)[:, :n].astype(float)
    weights = (~np.isnan(observed)).astype(float)
    if target.weights.size:
        weights *= target.weights.reshape(n, -1)[:, :n]
    squared = cdist(x, x, "sqeuclidean") + 1e-30
    np.fill_diagonal(squared, np.inf)
    np.fill_diagonal(squared, squared.min(axis=1))
    predicted = np.log2(squared) if target.noise == LOGNORMAL else np.sqrt(squared)
    misfits = weights @ predicted**2 - 2 * (weights * np.nan_to_num(observed)) @ predicted
    return misfits - misfits.min(axis=1, keepdims=True)
