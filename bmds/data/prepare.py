"""From any in-memory input to checked observations."""

from collections import defaultdict
from typing import Any

import numpy as np

from bmds.data.checks import one_of
from bmds.data.connectivity import require_connected
from bmds.data.labels import default_labels
from bmds.data.memory import require_memory
from bmds.data.observations import Observations
from bmds.data.symmetry import SYMMETRIZE_CHOICES, Symmetrizer
from bmds.data.tables import Table, as_table
from bmds.data.weights import Weights, find_weights

__all__ = ["observe", "require_connected"]

_CAUSES = ("missing", "infinite", "zero", "negative", "zero weight")

# Both are shares of a typical dissimilarity. Identical objects often come out 1e-16 apart, and
# the logarithm of that would rule the fit; a square root on the way makes it 0 against 1e-8.
_ROUNDS_TO_ZERO = 1e-13
_NEGLIGIBLE_ASYMMETRY = 1e-7


def observe(
    D: Any, *, weights: Any = None, symmetrize: str | None = None, keep_zeros: bool = False
) -> Observations:
    """Check dissimilarities and list their usable pairs.

    Parameters
    ----------
    D
        A square matrix or data frame, a condensed vector, a SciPy sparse matrix or `Pairs`.
        A triangle that is wholly blank or zero is ignored, and a pair with one blank cell
        takes the other. `Observations` are returned as they are.
    weights
        The relative precision of each pair, in any of the same forms.
    symmetrize
        What to do where the triangles disagree: take their "mean", or read only the "upper"
        or the "lower" one. By default that is an error.
    keep_zeros
        Whether zeros are data, as under normal noise.
    """
    one_of("symmetrize", symmetrize, SYMMETRIZE_CHOICES)
    if isinstance(D, Observations):
        if weights is not None:
            raise ValueError("weights cannot be added to Observations; give them with the data.")
        return D
    table = as_table(D, "D")
    if table.n_objects < 2:
        raise ValueError("D must hold at least 2 objects, but has 1.")
    if table.count_diagonal_peaks() > table.n_objects / 2:
        raise ValueError(
            "D looks like similarities: its diagonal holds the largest values, where "
            "dissimilarities have zeros. Convert it with bmds.from_similarities, or, if these "
            "are dissimilarities, set the diagonal to zero."
        )
    pair_weights = find_weights(weights, D, table, symmetrize)
    observations = _collect(table, pair_weights, symmetrize, keep_zeros)
    if not observations.values.any():
        counts = [f"{cause}: {len(pairs):,}" for cause, pairs in observations.dropped.items()]
        left_out = f" Pairs left out: {', '.join(counts)}." if counts else ""
        raise ValueError(f"D has no usable dissimilarity above zero.{left_out}")
    require_connected(observations)
    return observations


def _collect(
    table: Table, weights: Weights | None, symmetrize: str | None, keep_zeros: bool
) -> Observations:
    """Sort the pairs into kept and dropped, a block at a time so that little else is held."""
    dtypes = [np.int32, np.int32, np.float64, *([np.float64] if weights else [])]
    require_memory(table.n_pairs * (24 if weights else 16), f"the {table.n_pairs:,} pairs of D")
    columns = [np.empty(table.n_pairs, dtype) for dtype in dtypes]
    n_kept = 0
    dropped: dict[str, list[np.ndarray]] = defaultdict(list)
    labels = table.labels or default_labels(table.n_objects)
    typical = _typical_value(table, symmetrize)
    symmetrizer = Symmetrizer("D", symmetrize, floor=_NEGLIGIBLE_ASYMMETRY * typical)

    for first, second in table.blocks():
        values = symmetrizer.merge(first, second, *table.cells(first, second))
        values[np.abs(values) <= _ROUNDS_TO_ZERO * typical] = 0
        block = _drop([first, second, values], _find_unusable(values, keep_zeros), dropped)
        if weights:
            block.append(weights.read(block[0], block[1], labels))
            block = _drop(block, {"zero weight": block[3] == 0}, dropped)
        for column, part in zip(columns, block, strict=True):
            column[n_kept : n_kept + len(part)] = part
        n_kept += len(block[0])

    symmetrizer.require_agreement(labels)
    if weights:
        weights.symmetrizer.require_agreement(labels)
    for column in columns:
        column.resize(n_kept, refcheck=False)  # shrinks in place; no view of it is alive
    weighted = weights is not None and bool((columns[3] != columns[3][:1]).any())
    if weighted:
        columns[3] /= columns[3].mean()  # weights are relative: sigma is that of an average pair
    return Observations(
        labels,
        first=columns[0],
        second=columns[1],
        values=columns[2],
        weights=columns[3] if weighted else None,
        dropped={cause: np.concatenate(dropped[cause]) for cause in _CAUSES if cause in dropped},
    )


def _typical_value(table: Table, symmetrize: str | None) -> float:
    """Return the lower median of the first block's positive cells, as a yardstick for rounding."""
    for first, second in table.blocks():
        upper, lower = table.cells(first, second)
        cells = lower if symmetrize == "lower" else upper
        cells = np.sort(cells[(cells > 0) & (cells < np.inf)])
        if len(cells):
            return float(cells[(len(cells) - 1) // 2])
    return 0.0


def _find_unusable(values: np.ndarray, keep_zeros: bool) -> dict[str, np.ndarray]:
    if values.min() > 0 and values.max() < np.inf:
        return {}
    unusable = {
        "missing": np.isnan(values),
        "infinite": np.isinf(values),
        "negative": np.isfinite(values) & (values < 0),
    }
    return unusable if keep_zeros else {**unusable, "zero": values == 0}


def _drop(
    block: list[np.ndarray], unusable: dict[str, np.ndarray], dropped: dict[str, list[np.ndarray]]
) -> list[np.ndarray]:
    """Return the columns of ``block`` less the unusable pairs, which are added to ``dropped``."""
    found = {cause: mask for cause, mask in unusable.items() if mask.any()}
    if not found:
        return block
    for cause, mask in found.items():
        at = np.flatnonzero(mask)
        dropped[cause].append(np.stack([block[0][at], block[1][at]], axis=1, dtype=np.int32))
    kept = np.flatnonzero(~np.logical_or.reduce(list(found.values())))
    return [column[kept] for column in block]
