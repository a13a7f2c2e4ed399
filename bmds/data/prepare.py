"""From any in-memory input to checked observations."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bmds.data.censoring import spell_bound, split_bounds
from bmds.data.checks import one_of
from bmds.data.connectivity import require_connected
from bmds.data.labels import default_labels, note_repeats
from bmds.data.matrix import ONLY_FIT_TAKES_BOUNDS, is_data_frame, notes_of, square_or_condensed
from bmds.data.memory import require_memory
from bmds.data.observations import Observations
from bmds.data.pairs import Pairs
from bmds.data.polarity import looks_like_similarities
from bmds.data.symmetry import SYMMETRIZE_CHOICES, Symmetrizer
from bmds.data.tables import Table, as_table
from bmds.data.weights import Weights, find_weights, rescaled
from bmds.errors import InputError, Term

__all__ = ["collect", "observe", "require_connected"]

_CAUSES = ("missing", "infinite", "zero", "negative", "zero weight")

# Both are shares of a typical dissimilarity. Identical objects often come out 1e-16 apart, and
# the logarithm of that would rule the fit; a square root on the way makes it 0 against 1e-8.
_ROUNDS_TO_ZERO = 1e-13
_NEGLIGIBLE_ASYMMETRY = 1e-7


def observe(
    D: object,
    *,
    weights: object = None,
    symmetrize: str | None = None,
    keep_zeros: bool = False,
    keep_censored: bool = False,
    dissimilarities: bool = False,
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
    keep_censored
        Whether cells such as "<0.01" and ">100" are data. Otherwise they are an error.
    dissimilarities
        The user's word that `D` holds dissimilarities, however much it looks like similarities.
    """
    one_of("dissimilarities", dissimilarities, (False, True))
    if isinstance(D, Observations):
        if weights is not None:
            raise InputError(Term("weights"), " cannot be added now; give them with the data.")
        if D.censored is not None and D.censored.any() and not keep_censored:
            raise _censored_error(D)
        return D
    observations = collect(
        D,
        weights=weights,
        symmetrize=symmetrize,
        keep_zeros=keep_zeros,
        keep_censored=keep_censored,
        dissimilarities=dissimilarities,
    )
    if not observations.values.any():
        counts = [f"{cause}: {len(pairs):,}" for cause, pairs in observations.dropped.items()]
        left_out = f" Pairs left out: {', '.join(counts)}." if counts else ""
        raise InputError(Term("D"), f" has no usable dissimilarity above zero.{left_out}")
    if not dissimilarities and looks_like_similarities(observations):
        raise _similarities_error(
            "D",
            "its large values bind objects into groups, as only small ones can among distances "
            "(the leading eigenvalues of the centred table have the wrong sign)",
        )
    require_connected(observations)
    return observations


def collect(
    D: object,
    *,
    weights: object = None,
    symmetrize: str | None = None,
    keep_zeros: bool = False,
    keep_censored: bool = False,
    dissimilarities: bool = False,
    name: str = "D",
) -> Observations:
    """As `observe`, but the pairs need not make a map on their own, as one rater's need not."""
    one_of("symmetrize", symmetrize, SYMMETRIZE_CHOICES)
    notes = notes_of(D) + note_repeats(D.index if is_data_frame(D) else ())
    D, sides = split_bounds(D, name)
    table = as_table(D, name)
    if table.n_objects < 2:
        raise InputError(Term(name), " must hold at least 2 objects, but has 1.")
    if not dissimilarities and table.count_diagonal_peaks() > table.n_objects / 2:
        raise _similarities_error(name, "its diagonal holds the largest values, not zeros")
    pair_weights = find_weights(weights, D, table, symmetrize)
    observations = _sort_pairs(table, name, pair_weights, symmetrize, keep_zeros)
    censored = _find_censored(observations, D, sides, symmetrize)
    observations = replace(observations, censored=censored, notes=notes)
    if censored is not None and not keep_censored:
        raise _censored_error(observations)
    return observations


def _similarities_error(name: str, evidence: str) -> InputError:
    return InputError(
        *(Term(name), f" looks like similarities: {evidence}. Convert it with "),
        *(Term("from_similarities"), ", or overrule this with "),
        *(Term("dissimilarities", True), "."),
    )


def _censored_error(observations: Observations) -> InputError:
    assert observations.censored is not None
    at = np.flatnonzero(observations.censored)[0]
    one, other = (
        observations.labels[ends[at]] for ends in (observations.first, observations.second)
    )
    cell = spell_bound(observations.values[at], observations.censored[at])
    return InputError(f"The cell for {one!r} and {other!r} is {cell!r}.", *ONLY_FIT_TAKES_BOUNDS)


def _find_censored(
    observations: Observations, D: object, sides: object | None, symmetrize: str | None
) -> np.ndarray | None:
    """The side of each observed pair. The mean of a bound and a number is again a bound."""
    n = observations.n_objects
    if isinstance(D, Pairs) and D.censored is not None:
        listed = np.flatnonzero(D.censored)
        rows, columns = D.first[listed], D.second[listed]
        side, bound = D.censored[listed], D.values[listed]
    elif sides is not None:
        cells, values = (square_or_condensed(part, "D")[0] for part in (sides, D))
        side, bound = cells[cells != 0], values[cells != 0]
        square = (
            np.nonzero(cells) if cells.ndim == 2 else np.array(np.triu_indices(n, 1))[:, cells != 0]
        )
        rows, columns = square
    else:
        return None
    keys = observations.first.astype(np.int64) * n + observations.second
    wanted = np.minimum(rows, columns) * n + np.maximum(rows, columns)
    used = np.isin(wanted, keys)
    at, side, bound = np.searchsorted(keys, wanted[used]), side[used], bound[used]
    if symmetrize in ("upper", "lower"):  # the other triangle's bounds were not read
        read = observations.values[at] == bound
        at, side = at[read], side[read]
    censored = np.zeros(observations.n_pairs, np.int8)
    censored[at] = side
    for pair in at[censored[at] != side]:
        one, other = (observations.labels[i] for i in divmod(keys[pair], n))
        raise InputError(f"{one!r} and {other!r} have both a lower and an upper bound; keep one.")
    return censored if censored.any() else None


def _sort_pairs(
    table: Table, name: str, weights: Weights | None, symmetrize: str | None, keep_zeros: bool
) -> Observations:
    """Sort the pairs into kept and dropped, a block at a time so that little else is held."""
    dtypes = [np.int32, np.int32, np.float64, *([np.float64] if weights else [])]
    require_memory(table.n_pairs * (24 if weights else 16), f"the {table.n_pairs:,} pairs")
    columns = [np.empty(table.n_pairs, dtype) for dtype in dtypes]
    n_kept = 0
    dropped: dict[str, list[np.ndarray]] = defaultdict(list)
    labels = table.labels or default_labels(table.n_objects)
    typical = _typical_value(table, symmetrize)
    symmetrizer = Symmetrizer(name, symmetrize, floor=_NEGLIGIBLE_ASYMMETRY * typical)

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
    columns = [column[:n_kept] for column in columns]  # the rest, never written, takes no memory
    weighted = weights is not None and bool((columns[3] != columns[3][:1]).any())
    return Observations(
        labels,
        first=columns[0],
        second=columns[1],
        values=columns[2],
        weights=rescaled(columns[3]) if weighted else None,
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
