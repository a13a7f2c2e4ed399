"""A map needs a chain of observed pairs from every object to every other."""

from collections.abc import Sequence

import numpy as np

from bmds.data.labels import quoted
from bmds.data.observations import Observations
from bmds.errors import InputError

_BLOCK_PAIRS = 2**19  # bounds the memory of the search, whatever the number of pairs


def require_connected(observations: Observations) -> None:
    """Raise an error naming any objects with no pair, or groups with no pair between them."""
    n = observations.n_objects
    if observations.n_pairs > (n - 1) * (n - 2) // 2:  # more than any split could hold
        return
    n_partners = observations.count_partners()
    if not n_partners.all():
        alone = [observations.labels[index] for index in np.flatnonzero(n_partners == 0)]
        raise InputError(
            f"There is no usable pair for {quoted(alone)}, and an object without one cannot be "
            "placed. Remove it, or give it a finite dissimilarity above zero to another object."
        )
    if n_partners.min() + n_partners.max() >= n - 1:  # all are within two steps of the busiest
        return
    group = _find_groups(observations)
    if group.any():
        raise InputError(
            f"The objects fall into {group.max() + 1:,} groups with no usable pair between them: "
            f"{name_groups(group, observations.labels)}. "
            "Fit each group alone, or add dissimilarities that link them."
        )


def name_groups(group: np.ndarray, labels: Sequence[str]) -> str:
    """The first few members of the smallest few groups, for a message."""
    sizes = np.bincount(group)
    members = (np.flatnonzero(group == which) for which in np.argsort(sizes, kind="stable")[:4])
    shown = [f"[{quoted([labels[i] for i in some.tolist()])}]" for some in members]
    return "; ".join(shown + ["..."] * (len(sizes) > len(shown)))


def _find_groups(observations: Observations) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_groups = observations.n_objects
    group = np.arange(n_groups, dtype=np.int32)
    for start in range(0, observations.n_pairs, _BLOCK_PAIRS):
        block = slice(start, start + _BLOCK_PAIRS)
        ends = group[observations.first[block]], group[observations.second[block]]
        links = coo_array((np.ones(len(ends[0])), ends), shape=(n_groups, n_groups))
        n_groups, merged = connected_components(links, directed=False)
        group = merged[group]
        if n_groups == 1:
            break
    return group
